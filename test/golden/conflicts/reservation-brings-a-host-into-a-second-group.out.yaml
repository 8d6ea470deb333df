# Made from reservation-brings-a-host-into-a-second-group.in.yaml by `npm run generate`.
verdicts:
  a/site:
    allowed: true
  b/web:
    allowed: true
    warnings:
      - 'spec.rules[0].host: HostInOtherGroup: shop.example.com is also served by group "edge". Its DNS record decides which load balancer gets the requests. If that is not meant, have one group take both.'
  b/web (update 1):
    allowed: false
    problems:
      - 'spec.rules[0].host: HostTaken: this Ingress would have DNS send blog.example.com to group "inside", but Ingress a/site serves it in group "edge". Choose another host, have namespace "a" add the annotation "ingressbraid.io/share-with: b" to that Ingress, or ask the platform team to reserve blog.example.com for namespace "b".'
groups:
  edge:
    definition:
      - shop.example.com/ of a/site -> a/web:80
      - blog.example.com/ of a/site -> a/web:80
    rules:
      '80':
        - host-header shop.example.com -> a/web:80 x1
        - host-header blog.example.com -> a/web:80 x1
    targetGroups:
      a/web:80: HTTP HTTP1, healthy if HTTP / gives 200
  inside:
    definition:
      - shop.example.com/ of b/web -> b/web:80
    rules:
      '80':
        - host-header shop.example.com -> b/web:80 x1
    targetGroups:
      b/web:80: HTTP HTTP1, healthy if HTTP / gives 200
