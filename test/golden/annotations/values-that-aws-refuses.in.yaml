# What AWS would refuse is refused at admission, and what it may refuse gets a warning.
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: public }
spec:
  alb: { listeners: [{ port: 443, protocol: HTTPS }] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: claim
  namespace: shop
  annotations:
    alb.ingress.kubernetes.io/jwt-validation: '{"jwksEndpoint": "https://id.example.com/keys", "issuer": "id", "additionalClaims": [{"format": "single-string", "name": "exp", "values": ["1"]}]}'
spec:
  ingressClassName: braid
  rules:
    - host: a.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: scopes
  namespace: shop
  annotations:
    alb.ingress.kubernetes.io/jwt-validation: '{"jwksEndpoint": "https://id.example.com/keys", "issuer": "id", "additionalClaims": [{"format": "space-separated-values", "name": "scope", "values": ["read write"]}]}'
spec:
  ingressClassName: braid
  rules:
    - host: b.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rewrite
  namespace: shop
  annotations:
    alb.ingress.kubernetes.io/transforms.web: '[{"type": "url-rewrite", "urlRewriteConfig": {"rewrites": [{"regex": "^/(?!api)(.*)", "replace": "/$1"}]}}]'
spec:
  ingressClassName: braid
  rules:
    - host: c.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: query
  namespace: shop
  annotations:
    alb.ingress.kubernetes.io/conditions.web: '[{"field": "query-string", "queryStringConfig": {"values": [{"key": "q", "value": "a b"}]}}]'
spec:
  ingressClassName: braid
  rules:
    - host: d.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
