# Made from move-to-another-group.in.yaml by `npm run generate`.
verdicts:
  a/web:
    allowed: true
    group: internal
  b/web:
    allowed: true
    warnings:
      - 'spec.rules[0].host: HostInOtherGroup: shop.example.com is also served by group "internal". Its DNS record decides which load balancer gets the requests. If that is not meant, have one group take both.'
    group: edge
  b/web (update 1):
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: RouteTaken: shop.example.com/ is a route that Ingress a/web serves in group "internal". Choose another host or path, have namespace "a" remove it, or ask the platform team to reserve shop.example.com/ for namespace "b" in place of "a".'
    group: internal
  c/web:
    allowed: true
    group: edge
  c/web (update 1):
    allowed: true
    group: internal
groups:
  edge:
    definition:
      - shop.example.com/ of b/web -> b/web:80
    rules:
      '80':
        - host-header shop.example.com -> b/web:80 x1
    targetGroups:
      b/web:80: HTTP HTTP1, healthy if HTTP / gives 200
  internal:
    definition:
      - blog.example.com/ of c/web -> c/web:80
      - shop.example.com/ of a/web -> a/web:80
    rules:
      '80':
        - host-header blog.example.com -> c/web:80 x1
        - host-header shop.example.com -> a/web:80 x1
    targetGroups:
      c/web:80: HTTP HTTP1, healthy if HTTP / gives 200
      a/web:80: HTTP HTTP1, healthy if HTTP / gives 200
