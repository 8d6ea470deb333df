{{/* What admission-only groups cover. Braid reads the Gateway API's kinds only once a group names a Gateway. */}}
{{- define "braid.coveredRules" }}
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, listenersets, httproutes, grpcroutes]
    verbs: [get, list, watch]
{{- end }}

{{/* What the webhook needs wherever fragments live. */}}
{{- define "braid.reviewRules" }}
  {{- include "braid.coveredRules" . }}
  {{- if not .Values.admissionOnly }}
  - apiGroups: ['']
    resources: [services]
    verbs: [get, list, watch]
  {{- end }}
  {{- if ne .Values.secretAccess "none" }}
  # When two namespaces bring a TLS Secret for one host, a review lists each by its name and compares the certificates.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [list]
  {{- end }}
{{- end }}

{{/* What the controller needs wherever fragments live. */}}
{{- define "braid.fragmentRules" }}
  {{- include "braid.coveredRules" . }}
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
  {{- if not .Values.admissionOnly }}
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
  {{- if ne .Values.secretAccess "none" }}
  # Braid watches each Secret by its name, but RBAC cannot say that.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [list, watch]
  {{- end }}
  {{- end }}
{{- end }}

{{/* What the controller needs, besides, in the namespace of a merged Ingress. */}}
{{- define "braid.outputRules" }}
  # A merged Ingress, and its bridges to other namespaces.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [create, patch, delete]
  - apiGroups: ['']
    resources: [services]
    verbs: [create, patch, delete]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [create, patch, delete]
  # The other controller's warnings about the merged Ingress.
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch]
  # Groups with the gce profile copy these beside the merged Ingress.
  - apiGroups: [cloud.google.com]
    resources: [backendconfigs]
    verbs: [create, patch, delete]
  - apiGroups: [networking.gke.io]
    resources: [managedcertificates]
    verbs: [create, patch, delete]
  {{- if eq .Values.secretAccess "copy" }}
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, create, patch, delete]
  {{- end }}
{{- end }}
