# A route that is wider than a requirement answers 403 to the requests that the requirement decides on.
# request: https://shop.example.com/cart
# request: https://shop.example.com/admin/users
# request: https://shop.example.com/admin/health
# request: https://shop.example.com/admin/reports
# request: https://shop.example.com/admin/logo.png
# request: https://a.b.corp.example.com/docs
# request: https://status.corp.example.com/docs
# request: https://other.example.com/docs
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
  name: web
  namespace: shop
spec:
  ingressClassName: braid
  rules:
    - host: 'shop.example.com'
      http:
        paths:
          - { path: '/', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
    - host: 'shop.example.com'
      http:
        paths:
          - {
              path: '/*.png',
              pathType: ImplementationSpecific,
              backend: { service: { name: images, port: { number: 80 } } },
            }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: reports
  namespace: shop
  annotations:
    alb.ingress.kubernetes.io/auth-type: 'cognito'
    alb.ingress.kubernetes.io/auth-idp-cognito: '{"userPoolARN": "arn:aws:cognito-idp:us-east-1:123456789012:userpool/p", "userPoolClientID": "c", "userPoolDomain": "d"}'
spec:
  ingressClassName: braid
  rules:
    - host: 'shop.example.com'
      http:
        paths:
          - { path: '/admin/reports', pathType: Prefix, backend: { service: { name: reports, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: docs
  namespace: edge
spec:
  ingressClassName: braid
  rules:
    - http:
        paths:
          - { path: '/docs', pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
