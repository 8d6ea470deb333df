# Made from host-in-another-group.in.yaml by `npm run generate`.
verdicts:
  press/site:
    allowed: true
  taker/rule:
    allowed: false
    problems:
      - 'spec.rules[0].host: HostTaken: this Ingress would have DNS send news.example.org to group "inside", but Ingress press/site serves it in group "edge". Choose another host, have namespace "press" add the annotation "ingressbraid.io/share-with: taker" to that Ingress, or ask the platform team to reserve news.example.org for namespace "taker".'
  taker/name:
    allowed: false
    problems:
      - 'metadata.annotations[external-dns.alpha.kubernetes.io/hostname]: HostTaken: this Ingress would have DNS send news.example.org to group "inside", but Ingress press/site serves it in group "edge". Choose another host, have namespace "press" add the annotation "ingressbraid.io/share-with: taker" to that Ingress, or ask the platform team to reserve news.example.org for namespace "taker".'
  taker/tls:
    allowed: false
    problems:
      - 'spec.tls[0].hosts[0]: HostTaken: this Ingress would have DNS send news.example.org to group "inside", but Ingress press/site serves it in group "edge". Choose another host, have namespace "press" add the annotation "ingressbraid.io/share-with: taker" to that Ingress, or ask the platform team to reserve news.example.org for namespace "taker".'
  blog/site:
    allowed: true
  taker/target:
    allowed: false
    problems:
      - "metadata.annotations[external-dns.alpha.kubernetes.io/target]: HostTaken: this annotation would have DNS send blog.example.org elsewhere, and Ingress blog/site serves that host too. Remove it, or ask the platform team to add DnsAnnotations to the group's spec.allow."
  taker/own:
    allowed: true
  press/admin:
    allowed: true
    warnings:
      - 'spec.rules[0].host: HostInOtherGroup: news.example.org is also served by group "edge". Its DNS record decides which load balancer gets the requests. If that is not meant, have one group take both.'
  api/docs:
    allowed: true
    warnings:
      - 'spec.rules[0].host: HostInOtherGroup: news.example.org is also served by group "edge". Its DNS record decides which load balancer gets the requests. If that is not meant, have one group take both.'
groups:
  edge:
    definition:
      - blog.example.org/posts of blog/site -> blog/site:80
      - taker.example.org/c of taker/own -> taker/web:80
      - news.example.org/ of press/site -> press/site:80
    rules:
      '80':
        - host-header blog.example.org, path-pattern /posts | /posts/* -> blog/site:80 x1
        - host-header taker.example.org, path-pattern /c | /c/* -> taker/web:80 x1
        - host-header news.example.org -> press/site:80 x1
      '443':
        - host-header blog.example.org, path-pattern /posts | /posts/* -> blog/site:80 x1
        - host-header taker.example.org, path-pattern /c | /c/* -> taker/web:80 x1
        - host-header news.example.org -> press/site:80 x1
    targetGroups:
      blog/site:80: HTTP HTTP1, healthy if HTTP / gives 200
      taker/web:80: HTTP HTTP1, healthy if HTTP / gives 200
      press/site:80: HTTP HTTP1, healthy if HTTP / gives 200
  inside:
    definition:
      - news.example.org/admin of press/admin -> press/admin:80
      - news.example.org/docs of api/docs -> api/docs:80
    rules:
      '80':
        - host-header news.example.org, path-pattern /admin | /admin/* -> press/admin:80 x1
        - host-header news.example.org, path-pattern /docs | /docs/* -> api/docs:80 x1
      '443':
        - host-header news.example.org, path-pattern /admin | /admin/* -> press/admin:80 x1
        - host-header news.example.org, path-pattern /docs | /docs/* -> api/docs:80 x1
    targetGroups:
      press/admin:80: HTTP HTTP1, healthy if HTTP / gives 200
      api/docs:80: HTTP HTTP1, healthy if HTTP / gives 200
