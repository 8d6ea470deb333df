{{- $name := print (include "braid.name" .) ":viewer" -}}
# Lets a refused developer see who holds a route. It shows every team's Ingresses, so whom to bind it to is your choice:
#   kubectl create clusterrolebinding {{ $name }} --clusterrole={{ $name }} --group=GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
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
{{- with .Values.viewerGroups }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }} }
subjects:
  {{- range . }}
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ quote . }} }
  {{- end }}
{{- end }}
