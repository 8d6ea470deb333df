# In a merged Ingress only IAP can meet a requirement. A group that requires anything else is refused.
# request: https://shop.example.com/admin/users
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: gke }
spec:
  default: true
  requirements: [{ host: shop.example.com, path: /admin, login: true }, { host: '**.corp.example.org', login: true }]
  ingress: { namespace: edge, className: gce, profile: gce }
---
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: gke-sources }
spec:
  requirements: [{ host: example.com, sources: [10.0.0.0/8] }]
  ingress: { namespace: edge, className: gce, profile: gce }
---
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: generic }
spec:
  requirements: [{ host: example.com, login: true }]
  ingress: { namespace: edge, className: traefik }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: a }
spec: { selector: { app: web }, ports: [{ port: 80 }] }
---
apiVersion: v1
kind: Service
metadata: { name: iap, namespace: a, annotations: { cloud.google.com/backend-config: '{"default": "iap"}' } }
spec: { selector: { app: iap }, ports: [{ port: 80 }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'shop.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: open
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'wiki.corp.example.org'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: iap
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'wiki.corp.example.org'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: iap, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: wildcard
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: '*.example.org'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
