# Made from requirements-merged.in.yaml by `npm run generate`.
verdicts:
  IngressGroup gke-sources:
    allowed: false
    problems:
      - 'spec.requirements[0]: Unsupported: a route of this merged Ingress can have a login (IAP), and no allow-list. Set login: true, or use a group with an ALB.'
  IngressGroup generic:
    allowed: false
    problems:
      - 'spec.requirements[0]: Unsupported: a route of this merged Ingress can have no guard that Braid could check. Remove the entry, or use a group with an ALB.'
  a/shop:
    allowed: true
    warnings:
      - 'spec.rules[0].http.paths[0].path: PartlyClosed: shop.example.com/ answers 503 on shop.example.com/admin, where group "gke" requires a guard that this route lacks. To serve those requests, add a route for them that has the guard.'
  a/open:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: wiki.corp.example.org/ lies in **.corp.example.org, where group "gke" requires a login, and this route has no such guard. Turn IAP on in the Service''s BackendConfig, or ask the platform team for an exception.'
  a/iap:
    allowed: true
  a/wildcard:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: *.example.org/ would get requests of **.corp.example.org, where group "gke" requires a login, and this route has no such guard. Turn IAP on in the Service''s BackendConfig, name one host, or ask the platform team for an exception.'
groups:
  generic:
    definition: []
    rules:
      - placeholder.ingressbraid.invalid/ (Prefix) -> 503
  gke:
    definition:
      - shop.example.com/ of a/shop -> a/web:80; closed on shop.example.com/admin
      - wiki.corp.example.org/ of a/iap -> a/iap:80
    rules:
      - shop.example.com/admin (Prefix) -> 503
      - shop.example.com/ (Prefix) -> braid-941d5a298efb6acd
      - wiki.corp.example.org/ (Prefix) -> braid-f18ace2b965403e8
  gke-sources:
    definition: []
    rules:
      - placeholder.ingressbraid.invalid/ (Prefix) -> 503
requests:
  https://shop.example.com/admin/users: a/shop, status 503, guards ["requirement"]
