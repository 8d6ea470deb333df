# Made from nginx-canary.in.yaml by `npm run generate`.
verdicts:
  press/next:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/canary]: Unsupported: nginx.ingress.kubernetes.io/canary is "true", which Braid cannot honour on an ALB. Without it, a backend would get all of the requests or none, and not its share. Remove it, and write one Ingress with a weighted forward in alb.ingress.kubernetes.io/actions.<name>, as Argo Rollouts'' ALB mode does. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
      - 'metadata.annotations[nginx.ingress.kubernetes.io/canary-weight]: Unsupported: nginx.ingress.kubernetes.io/canary-weight goes with nginx.ingress.kubernetes.io/canary, which Braid cannot honour here. Remove both.'
  press/site:
    allowed: true
  blog/site:
    allowed: true
  blog/site-canary:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/canary]: Unsupported: nginx.ingress.kubernetes.io/canary is "true", but a merged Ingress cannot carry it for one fragment, and group "merged" does not set it in spec.ingress.annotations. Without it, a backend would get all of the requests or none, and not its share. Remove it, and split by replicas behind one Service (Argo Rollouts with no trafficRouting), switch all at once (Flagger''s provider "kubernetes"), or join an ALB group and write a weighted forward in alb.ingress.kubernetes.io/actions.<name>. Or keep this Ingress with its own controller.'
      - 'metadata.annotations[nginx.ingress.kubernetes.io/canary-weight]: Unsupported: nginx.ingress.kubernetes.io/canary-weight goes with nginx.ingress.kubernetes.io/canary, which Braid cannot honour here. Remove both.'
    warnings:
      - 'spec.rules[0].http.paths[0].path: Duplicate: blog.example.org/ is also in Ingress blog/site. The one being served stays, unless the other has a lower group.order, and the other takes over when it goes. Remove one, unless this is a rename or a standby.'
groups:
  edge:
    definition:
      - news.example.org/ of press/site -> press/site:80
    rules:
      '80':
        - host-header news.example.org -> press/site:80 x1
    targetGroups:
      press/site:80: HTTP HTTP1, healthy if HTTP / gives 200
  merged:
    definition:
      - blog.example.org/ of blog/site -> blog/site:80
    rules:
      - blog.example.org/ (Prefix) -> braid-541b4ec9cc6aae3b
requests:
  http://news.example.org/: press/site, service site, port 80, path /
