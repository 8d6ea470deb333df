# An update that opens a route to more clients is admitted with a warning. One that narrows it gets none.
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: public }
spec:
  alb: {}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: admin
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: '10.0.0.0/8'
spec:
  ingressClassName: braid
  rules:
    - host: 'x.example.com'
      http:
        paths:
          - { path: '/admin', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: admin
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: '10.1.0.0/16'
spec:
  ingressClassName: braid
  rules:
    - host: 'x.example.com'
      http:
        paths:
          - { path: '/admin', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: admin
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: '10.0.0.0/8'
spec:
  ingressClassName: braid
  rules:
    - host: 'x.example.com'
      http:
        paths:
          - { path: '/admin', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: admin
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'x.example.com'
      http:
        paths:
          - { path: '/admin', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
