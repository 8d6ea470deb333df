# Takes only admission-only groups. Braid then needs no AWS, and can write no Ingress, Service, EndpointSlice or team's Secret.
admissionOnly: false

# Required unless admissionOnly. Marks what this cluster creates in AWS: unique in the account, and never changed.
clusterName: ''

# The name of this install: unique in the cluster, and never changed. Objects are called braid-INSTANCE, or just braid.
instance: braid

# The ingress classes to serve. Empty: one, called as the objects are.
classes: []
# Turn off if the IngressClasses exist already.
createIngressClasses: true

# Confines the install, its webhooks and its rights to these namespaces, which must exist. Empty: the whole cluster.
watchNamespaces: []

certificate:
  # own: Braid makes and rotates it. cert-manager: the chart asks for one. secret: you supply the two values below.
  mode: own
  # A kubernetes.io/tls Secret in the release's namespace, for the name SERVICE.NAMESPACE.svc.
  secretName: ''
  # The PEM certificate of its CA. Leave empty only if something else sets the webhooks' caBundle.
  caBundle: ''

webhook:
  # The API server must reach the Pods on this port. The default firewall of a private GKE cluster admits 10250.
  port: 9443
  healthPort: 8080
  # Turn on where the API server cannot reach Pods' addresses, as on EKS with an overlay network. Both ports must then be
  # free on the nodes.
  hostNetwork: false

# Only the controller gets these.
aws:
  # Needed for ALB groups.
  region: ''
  # The cluster's name in EKS, if clusterName differs. Subnets and security groups are found by it.
  eksClusterName: ''
  # For IRSA. Leave empty for EKS Pod Identity, whose association is made in AWS.
  irsaRoleArn: ''

# Teams' Secrets, in every watched namespace. read: for OIDC and TLS. copy: also to write them in outputNamespaces.
secretAccess: none

# Where Braid may write merged Ingresses and their bridges. The namespaces must exist. ['*']: every watched namespace.
outputNamespaces: []

# Kubernetes groups that may list every IngressGroup and Ingress, such as [developers].
viewerGroups: []

image:
  repository: ingress-braid
  # Empty: the chart's appVersion.
  tag: ''
  # Such as sha256:0a1b…, to run exactly that image.
  digest: ''
  pullSecrets: []

# These five apply to each of the two Deployments: the webhook and the controller.
replicas: 2
# This memory is enough for 10,000 small fragments. docs/performance.md has the measurements.
resources:
  requests: { cpu: 100m, memory: 384Mi }
  limits: { memory: 1Gi }
nodeSelector: {}
tolerations: []
priorityClassName: ''
# May hold `replicas` and `resources`, which replace those above for the controller.
controller: {}

# Further flags of `braid serve` for both Deployments, such as --vpc-id=vpc-0a1b2c3d.
extraArgs: []
# A ConfigMap of environment variables. With it, clusterName may be $(CLUSTER_NAME). The controller gets them all, and the
# webhook only those that clusterName and extraArgs name.
envConfigMap: ''
