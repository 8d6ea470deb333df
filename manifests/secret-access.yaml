# Lets Braid read the Secrets that fragments name (TLS, and OIDC for an ALB), and copy them to the
# namespace of a merged Ingress. Braid watches each by its name, but RBAC cannot say that: this grants every Secret.
# The webhook only reads: it compares the certificates when two namespaces bring a TLS Secret for one host.
# To grant less, leave out the ClusterRoleBindings, and bind each role with a RoleBinding in just the namespaces that need it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: braid-read-secrets
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: braid-copy-secrets
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: braid-read-secrets
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: braid-read-secrets }
subjects:
  - { kind: ServiceAccount, namespace: braid-system, name: braid }
  - { kind: ServiceAccount, namespace: braid-system, name: braid-webhook }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: braid-copy-secrets
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: braid-copy-secrets }
subjects:
  - { kind: ServiceAccount, namespace: braid-system, name: braid }
