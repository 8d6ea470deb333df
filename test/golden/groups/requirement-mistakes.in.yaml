# Requirements and reservations that cannot do what their author means.
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: twice }
spec:
  requirements: [{ host: x.io, path: /a, sources: [10.0.0.0/8] }, { host: x.io, path: /a/ }]
  alb: {}
---
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: doubtful }
spec:
  hosts: [x.io]
  requirements:
    [{ host: y.io, login: true }, { path: /a, sources: [0.0.0.0/1, 128.0.0.0/1] }, { path: /b, login: true }]
  alb: {}
---
apiVersion: ingressbraid.io/v1alpha1
kind: IngressGroup
metadata: { name: placeholders }
spec:
  hosts: ['*.preview.x.io']
  reservations:
    - { host: '{namespace}.preview.x.io', path: '/{ns}', namespaces: ['*'] }
    - { host: '{namespace}.preview.y.io', namespaces: ['*'] }
  alb: {}
