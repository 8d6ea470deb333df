{{- $name := include "braid.name" . }}
{{- $namespace := quote .Release.Namespace -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "braid.webhookMetadata" . }}
webhooks:
  - name: mutate.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: {{ $namespace }}, name: {{ $name }}, port: 9443, path: /mutate }
      {{- include "braid.caBundle" . }}
    rules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingresses]
        operations: [CREATE, UPDATE]
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    reinvocationPolicy: IfNeeded
    {{- include "braid.onlyFragments" . }}
  # Readiness gates, in namespaces that ask for them. While Braid is down, pods are created without one.
  - name: pods.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: {{ $namespace }}, name: {{ $name }}, port: 9443, path: /mutate-pod }
      {{- include "braid.caBundle" . }}
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    namespaceSelector:
      matchExpressions:
        - { key: ingressbraid.io/pod-readiness-gate-inject, operator: In, values: [enabled] }
        {{- include "braid.watched" . }}
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 2
  # The same, for the AWS Load Balancer Controller's label. Braid's own label, with any value, overrides it.
  - name: pods-elbv2.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: {{ $namespace }}, name: {{ $name }}, port: 9443, path: /mutate-pod }
      {{- include "braid.caBundle" . }}
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    namespaceSelector:
      matchExpressions:
        - { key: elbv2.k8s.aws/pod-readiness-gate-inject, operator: In, values: [enabled] }
        - { key: ingressbraid.io/pod-readiness-gate-inject, operator: DoesNotExist }
        {{- include "braid.watched" . }}
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 2
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "braid.webhookMetadata" . }}
  {{- if .Values.admissionOnly }}
  # By this, braid doctor knows which rights the install needs.
  labels: { ingressbraid.io/admission-only: 'true' }
  {{- end }}
webhooks:
  - name: validate.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: {{ $namespace }}, name: {{ $name }}, port: 9443, path: /validate }
      {{- include "braid.caBundle" . }}
    rules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingresses]
        operations: [CREATE, UPDATE]
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    {{- include "braid.onlyFragments" . }}
  # While Braid is down or starting, groups are stored unjudged. Status, finalizers and deletions never reach it.
  - name: groups.ingressbraid.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: {{ $namespace }}, name: {{ $name }}, port: 9443, path: /validate-group }
      {{- include "braid.caBundle" . }}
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
          object.spec.ingressClassName in {{ include "braid.classes" . | replace "\"" "'" }}
      - name: changes-the-spec
        expression: oldObject == null || object.spec != oldObject.spec
---
# The controller fills this with webhooks for what admission-only groups cover. It is here so that uninstalling removes it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}.admission-only
