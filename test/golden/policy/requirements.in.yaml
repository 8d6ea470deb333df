# A route inside a requirement needs its login or its allow-list. An exception and a solver need neither.
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: public }
spec:
  requirements:
    - { host: '**.corp.example.com', login: true, sources: [10.0.0.0/8] }
    - { host: shop.example.com, path: /admin, login: true }
    - { host: shop.example.com, path: /admin/health }
    - { host: status.corp.example.com }
  alb: { listeners: [{ port: 443, protocol: HTTPS }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: open
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'open.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: login
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/auth-type: 'cognito'
    alb.ingress.kubernetes.io/auth-idp-cognito: '{"userPoolARN": "arn:aws:cognito-idp:us-east-1:123456789012:userpool/p", "userPoolClientID": "c", "userPoolDomain": "d"}'
spec:
  ingressClassName: braid
  rules:
    - host: 'login.deep.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: optional-login
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/auth-type: 'cognito'
    alb.ingress.kubernetes.io/auth-idp-cognito: '{"userPoolARN": "arn:aws:cognito-idp:us-east-1:123456789012:userpool/p", "userPoolClientID": "c", "userPoolDomain": "d"}'
    alb.ingress.kubernetes.io/auth-on-unauthenticated-request: 'allow'
spec:
  ingressClassName: braid
  rules:
    - host: 'optional.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: office
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: '10.1.0.0/16, 10.2.0.0/16'
spec:
  ingressClassName: braid
  rules:
    - host: 'office.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: too-wide
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: '10.1.0.0/16, 198.51.100.0/24'
spec:
  ingressClassName: braid
  rules:
    - host: 'wide.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: allow-list-for-login
  namespace: a
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: '10.1.0.0/16'
spec:
  ingressClassName: braid
  rules:
    - host: 'shop.example.com'
      http:
        paths:
          - { path: '/admin', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: status
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'status.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: solver
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'office.corp.example.com'
      http:
        paths:
          - {
              path: '/.well-known/acme-challenge/token',
              pathType: Prefix,
              backend: { service: { name: web, port: { number: 80 } } },
            }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: office
  namespace: a
spec:
  ingressClassName: braid
  rules:
    - host: 'office.corp.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
