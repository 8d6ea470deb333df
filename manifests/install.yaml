# Made from manifests/chart by `npm run generate`.
# Braid for Kubernetes 1.30 or later. Apply crd.yaml first. The Pods start once they also have their settings:
#   kubectl -n braid-system create configmap braid --from-literal=CLUSTER_NAME=prod --from-literal=AWS_REGION=eu-west-1
# AWS credentials come from IRSA or EKS Pod Identity, on the controller's service account, braid.
apiVersion: v1
kind: Namespace
metadata:
  name: braid-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: braid-controller
  namespace: 'braid-system'
spec:
  maxUnavailable: 1
  # A replica that is not ready does no work, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: braid-controller
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: braid
  namespace: 'braid-system'
spec:
  maxUnavailable: 1
  # A replica that is not ready does no work, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: braid
---
# The controller's account, which IRSA, Pod Identity and tenants' RoleBindings name. Its rights include the webhook's,
# so one process can run both roles under it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: braid
  namespace: 'braid-system'
---
# The webhook's account reads, and writes only ledgers. Give it no AWS role.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: braid-webhook
  namespace: 'braid-system'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: braid
rules:
  - apiGroups: ['']
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  # To see which controller will read a merged Ingress.
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [get]
  # patch is for the finalizer.
  - apiGroups: [ingressbraid.io]
    resources: [ingressgroups]
    verbs: [get, list, watch, patch]
  - apiGroups: [ingressbraid.io]
    resources: [ingressgroups/status]
    verbs: [patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, listenersets, httproutes, grpcroutes]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
  - apiGroups: ['']
    resources: [services]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch]
  # This reaches a fragment's address, labels and annotations, but never its spec.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses/status]
    verbs: [patch]
  # Groups with the gce profile read these beside a fragment.
  - apiGroups: [cloud.google.com]
    resources: [backendconfigs]
    verbs: [get, list]
  - apiGroups: [networking.gke.io]
    resources: [managedcertificates]
    verbs: [get, list]
  # For readiness gates. Braid asks only for the pods that it has labelled.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [pods/status]
    verbs: [patch]
  # get is to notice that they are gone. update is to set the caBundle, and is not needed with --tls-cert.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [braid]
    verbs: [get, update]
  # The controller fills this one for admission-only groups.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [braid.admission-only]
    verbs: [get, update]
---
# Lets a refused developer see who holds a route. It shows every team's Ingresses, so whom to bind it to is your choice:
#   kubectl create clusterrolebinding braid:viewer --clusterrole=braid:viewer --group=GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: braid:viewer
rules:
  - apiGroups: [ingressbraid.io]
    resources: [ingressgroups]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, listenersets, httproutes, grpcroutes]
    verbs: [get, list, watch]
  # Their labels and ports decide which group a fragment joins, and where its routes lead.
  - apiGroups: ['']
    resources: [namespaces, services]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: braid:webhook
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [ingressbraid.io]
    resources: [ingressgroups]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, listenersets, httproutes, grpcroutes]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [services]
    verbs: [get, list, watch]
  # The webhook notices when they are gone, and serves a new certificate only once their caBundle trusts it.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [braid]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: braid
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: braid }
subjects:
  - { kind: ServiceAccount, namespace: 'braid-system', name: braid }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: braid:webhook
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'braid:webhook' }
subjects:
  - { kind: ServiceAccount, namespace: 'braid-system', name: braid-webhook }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: braid
  namespace: 'braid-system'
rules:
  # The webhook's certificate. Not needed with --tls-cert.
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [braid-certificates]
    verbs: [get, create, patch]
  # The record of whom each merged Ingress serves and, for a process with both roles, the ledgers.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, create, update, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [braid]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: braid:webhook
  namespace: 'braid-system'
rules:
  # The certificate that the controller issues. Not needed with --tls-cert.
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [braid-certificates]
    verbs: [get]
  # One ledger for each group. The ValidatingAdmissionPolicy refuses writes to other ConfigMaps.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: braid
  namespace: 'braid-system'
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: braid }
subjects:
  - { kind: ServiceAccount, namespace: 'braid-system', name: braid }
# Braid can read no team's Secrets. For OIDC, grant it one Secret in the namespace that needs it:
#   kubectl -n TEAM create role braid-oidc --verb=list,watch --resource=secrets --resource-name=SECRET
#   kubectl -n TEAM create rolebinding braid-oidc --role=braid-oidc --serviceaccount=braid-system:braid
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: braid:webhook
  namespace: 'braid-system'
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'braid:webhook' }
subjects:
  - { kind: ServiceAccount, namespace: 'braid-system', name: braid-webhook }
---
apiVersion: v1
kind: Service
metadata:
  name: braid
  namespace: 'braid-system'
spec:
  selector:
    app.kubernetes.io/name: braid
  ports:
    - { name: webhook, port: 9443, targetPort: webhook }
---
# The controller's elected leader writes the load balancers. Unless it is given --tls-cert, which it does not read, the
# controller also issues the webhook's certificate.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: braid-controller
  namespace: 'braid-system'
  labels:
    app.kubernetes.io/name: braid-controller
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      app.kubernetes.io/name: braid-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: braid-controller
        app.kubernetes.io/component: controller
        app.kubernetes.io/part-of: braid
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '8080'
        prometheus.io/path: /metrics
    spec:
      serviceAccountName: braid
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      # A preference, so that a cluster with one node or zone still runs every replica.
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: braid-controller
          matchLabelKeys: [pod-template-hash]
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: braid-controller
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: braid
          # No image is published. Build the Dockerfile, push it to your registry, and name it in both Deployments.
          image: 'ingress-braid:0.1.0'
          args:
            - serve
            - --role=controller
            - --cluster-name=$(CLUSTER_NAME)
            - --instance=braid
            - --namespace=braid-system
            - --class=braid
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 384Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          envFrom:
            - configMapRef: { name: 'braid' }
          ports:
            - { name: health, containerPort: 8080 }
---
# The webhook answers admission reviews. It has no AWS credentials.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: braid
  namespace: 'braid-system'
  labels:
    app.kubernetes.io/name: braid
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      app.kubernetes.io/name: braid
  template:
    metadata:
      labels:
        app.kubernetes.io/name: braid
        app.kubernetes.io/component: webhook
        app.kubernetes.io/part-of: braid
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '8080'
        prometheus.io/path: /metrics
    spec:
      serviceAccountName: braid-webhook
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      # A preference, so that a cluster with one node or zone still runs every replica.
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: braid
          matchLabelKeys: [pod-template-hash]
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: braid
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: braid
          # No image is published. Build the Dockerfile, push it to your registry, and name it in both Deployments.
          image: 'ingress-braid:0.1.0'
          args:
            - serve
            - --role=webhook
            - --cluster-name=$(CLUSTER_NAME)
            - --instance=braid
            - --namespace=braid-system
            - --class=braid
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 384Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # Only the variables that the arguments name, so that no AWS setting reaches the webhook.
          env:
            - name: 'CLUSTER_NAME'
              valueFrom:
                configMapKeyRef: { name: 'braid', key: 'CLUSTER_NAME' }
          ports:
            - { name: webhook, containerPort: 9443 }
            - { name: health, containerPort: 8080 }
          lifecycle:
            # The API server goes on dialling a Pod for a moment after it has left the Service.
            preStop:
              sleep: { seconds: 5 }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: 'braid'
spec:
  controller: ingressbraid.io/braid
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: braid
webhooks:
  - name: mutate.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: 'braid-system', name: braid, port: 9443, path: /mutate }
    rules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingresses]
        operations: [CREATE, UPDATE]
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    reinvocationPolicy: IfNeeded
    # Braid being down blocks only changes to its own fragments. Other Ingresses and finalizer updates never reach it.
    matchConditions:
      - name: has-or-had-our-class
        expression: >-
          [object, oldObject].exists(ingress, ingress != null &&
          (ingress.metadata.?annotations[?'kubernetes.io/ingress.class'].orValue('') != ''
          ? ingress.metadata.annotations['kubernetes.io/ingress.class']
          : ingress.?spec.?ingressClassName.orValue('')) in ['braid'])
      - name: changes-what-braid-reads
        expression: >-
          oldObject == null ||
          object.?spec.orValue({}) != oldObject.?spec.orValue({}) ||
          object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({}) ||
          object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({})
  # Readiness gates, in namespaces that ask for them. While Braid is down, pods are created without one.
  - name: pods.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: 'braid-system', name: braid, port: 9443, path: /mutate-pod }
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    namespaceSelector:
      matchExpressions:
        - { key: ingressbraid.io/pod-readiness-gate-inject, operator: In, values: [enabled] }
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 2
  # The same, for the AWS Load Balancer Controller's label. Braid's own label, with any value, overrides it.
  - name: pods-elbv2.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: 'braid-system', name: braid, port: 9443, path: /mutate-pod }
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    namespaceSelector:
      matchExpressions:
        - { key: elbv2.k8s.aws/pod-readiness-gate-inject, operator: In, values: [enabled] }
        - { key: ingressbraid.io/pod-readiness-gate-inject, operator: DoesNotExist }
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 2
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: braid
webhooks:
  - name: validate.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: 'braid-system', name: braid, port: 9443, path: /validate }
    rules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingresses]
        operations: [CREATE, UPDATE]
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    # Braid being down blocks only changes to its own fragments. Other Ingresses and finalizer updates never reach it.
    matchConditions:
      - name: has-or-had-our-class
        expression: >-
          [object, oldObject].exists(ingress, ingress != null &&
          (ingress.metadata.?annotations[?'kubernetes.io/ingress.class'].orValue('') != ''
          ? ingress.metadata.annotations['kubernetes.io/ingress.class']
          : ingress.?spec.?ingressClassName.orValue('')) in ['braid'])
      - name: changes-what-braid-reads
        expression: >-
          oldObject == null ||
          object.?spec.orValue({}) != oldObject.?spec.orValue({}) ||
          object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({}) ||
          object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({})
  # While Braid is down or starting, groups are stored unjudged. Status, finalizers and deletions never reach it.
  - name: groups.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: 'braid-system', name: braid, port: 9443, path: /validate-group }
    rules:
      - apiGroups: [ingressbraid.io]
        apiVersions: [v1alpha1]
        resources: [ingressgroups]
        operations: [CREATE, UPDATE]
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 5
    matchConditions:
      - name: has-our-class
        expression: >-
          object.spec.ingressClassName in ['braid']
      - name: changes-the-spec
        expression: oldObject == null || object.spec != oldObject.spec
---
# The controller fills this with webhooks for what admission-only groups cover. It is here so that uninstalling removes it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: braid.admission-only
---
# RBAC cannot grant ConfigMaps by a prefix of their name. Without this policy the webhook could rewrite the ConfigMap
# that holds the controller's environment, and so reach its AWS role.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: braid-webhook
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: 'braid-system' }
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE] }
  matchConditions:
    - name: is-the-webhook
      expression: request.userInfo.username == 'system:serviceaccount:braid-system:braid-webhook'
  validations:
    # The prefix must agree with groupObjectOf in src/kube/install.ts.
    - expression: object.metadata.name.startsWith('braid-ledger-')
      message: Braid's webhook may write only its ledgers
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: braid-webhook
spec:
  policyName: braid-webhook
  validationActions: [Deny]
