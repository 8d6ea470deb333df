# Two teams' Ingresses for ingress-nginx, from before Braid came. The second takes /search from the first.
apiVersion: v1
kind: Namespace
metadata: { name: docs }
---
apiVersion: v1
kind: Namespace
metadata: { name: search }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: docs, namespace: docs }
spec:
  ingressClassName: nginx
  rules:
    - host: docs.example.org
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: search, namespace: search }
spec:
  ingressClassName: nginx
  rules:
    - host: docs.example.org
      http:
        paths:
          - { path: /search, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
