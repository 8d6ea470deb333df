# With {namespace}, each namespace has a host or a path of its own, and one that is spelt out comes first.
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: public }
spec:
  reservations:
    - { host: '{namespace}.preview.example.com', namespaces: ['pr-*'] }
    - { host: docs.preview.example.com, namespaces: [site] }
    - { host: apps.example.com, path: '/{namespace}', namespaces: ['*'] }
    - { host: pay.example.com, namespaceSelector: { matchLabels: { team: pay } } }
  alb: {}
---
apiVersion: v1
kind: Namespace
metadata: { name: billing, labels: { team: pay } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: own
  namespace: pr-1
spec:
  ingressClassName: braid
  rules:
    - host: 'pr-1.preview.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: neighbours
  namespace: pr-1
spec:
  ingressClassName: braid
  rules:
    - host: 'pr-2.preview.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: all
  namespace: pr-1
spec:
  ingressClassName: braid
  rules:
    - host: '*.preview.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: unlisted
  namespace: shop
spec:
  ingressClassName: braid
  rules:
    - host: 'shop.preview.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: docs
  namespace: site
spec:
  ingressClassName: braid
  rules:
    - host: 'docs.preview.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: own
  namespace: shop
spec:
  ingressClassName: braid
  rules:
    - host: 'apps.example.com'
      http:
        paths:
          - { path: '/shop/cart', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: neighbours
  namespace: shop
spec:
  ingressClassName: braid
  rules:
    - host: 'apps.example.com'
      http:
        paths:
          - { path: '/site', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: pay
  namespace: billing
spec:
  ingressClassName: braid
  rules:
    - host: 'pay.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: pay
  namespace: shop
spec:
  ingressClassName: braid
  rules:
    - host: 'pay.example.com'
      http:
        paths:
          - { path: '/x', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
