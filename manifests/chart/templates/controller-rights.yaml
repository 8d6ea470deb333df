{{- $name := include "braid.name" . }}
{{- $namespace := quote .Release.Namespace }}
{{- $own := eq .Values.certificate.mode "own" -}}
# The controller's account, which IRSA, Pod Identity and tenants' RoleBindings name. Its rights include the webhook's,
# so one process can run both roles under it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  {{- with .Values.aws.irsaRoleArn }}
  annotations:
    eks.amazonaws.com/role-arn: {{ quote . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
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
  {{- if not .Values.watchNamespaces }}
  {{- include "braid.fragmentRules" . }}
  {{- end }}
  # get is to notice that they are gone. update is to set the caBundle, and is not needed with --tls-cert.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get{{ if $own }}, update{{ end }}]
  # The controller fills this one for admission-only groups.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ $name }}.admission-only]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, namespace: {{ $namespace }}, name: {{ $name }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
rules:
  {{- if $own }}
  # The webhook's certificate. Not needed with --tls-cert.
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [{{ $name }}-certificates]
    verbs: [get, create, patch]
  {{- end }}
  # The record of whom each merged Ingress serves and, for a process with both roles, the ledgers.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, create, update, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, namespace: {{ $namespace }}, name: {{ $name }} }
{{- if eq .Values.secretAccess "none" }}
# Braid can read no team's Secrets. For OIDC, grant it one Secret in the namespace that needs it:
#   kubectl -n TEAM create role {{ $name }}-oidc --verb=list,watch --resource=secrets --resource-name=SECRET
#   kubectl -n TEAM create rolebinding {{ $name }}-oidc --role={{ $name }}-oidc --serviceaccount={{ .Release.Namespace }}:{{ $name }}
{{- end }}
{{- range .Values.watchNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}:fragments
  namespace: {{ quote . }}
rules:
  {{- include "braid.fragmentRules" $ }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}:fragments
  namespace: {{ quote . }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: '{{ $name }}:fragments' }
subjects:
  - { kind: ServiceAccount, namespace: {{ $namespace }}, name: {{ $name }} }
{{- end }}
