# Made from path-reservation-moves-no-host.in.yaml by `npm run generate`.
verdicts:
  shop/web:
    allowed: true
  api/by-path:
    allowed: false
    problems:
      - 'spec.rules[0].host: HostTaken: this Ingress would have DNS send shop.example.com to group "other", but Ingress shop/web serves it in group "edge". Choose another host, have namespace "shop" add the annotation "ingressbraid.io/share-with: api" to that Ingress, or ask the platform team to reserve shop.example.com for namespace "api".'
  api/by-host:
    allowed: true
    warnings:
      - 'spec.rules[0].host: HostInOtherGroup: blog.example.com is also served by group "edge". Its DNS record decides which load balancer gets the requests. If that is not meant, have one group take both.'
groups:
  edge:
    definition:
      - shop.example.com/cart of shop/web -> shop/web:80
      - blog.example.com/cart of shop/web -> shop/web:80
    rules:
      '80':
        - host-header shop.example.com, path-pattern /cart | /cart/* -> shop/web:80 x1
        - host-header blog.example.com, path-pattern /cart | /cart/* -> shop/web:80 x1
    targetGroups:
      shop/web:80: HTTP HTTP1, healthy if HTTP / gives 200
  other:
    definition:
      - blog.example.com/api of api/by-host -> api/web:80
    rules:
      '80':
        - host-header blog.example.com, path-pattern /api | /api/* -> api/web:80 x1
    targetGroups:
      api/web:80: HTTP HTTP1, healthy if HTTP / gives 200
