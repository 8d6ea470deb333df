# Made from manifests/chart by `npm run generate`.
# Lets the Braid of install.yaml write merged Ingresses in one namespace. Apply it to each group's spec.ingress.namespace:
#   kubectl apply --namespace edge -f output-namespace.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: braid:output
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: braid:output
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: 'braid:output' }
subjects:
  - { kind: ServiceAccount, namespace: 'braid-system', name: braid }
