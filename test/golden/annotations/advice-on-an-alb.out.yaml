# Made from advice-on-an-alb.in.yaml by `npm run generate`.
verdicts:
  a/force-ssl-redirect:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/force-ssl-redirect]: Unsupported: nginx.ingress.kubernetes.io/force-ssl-redirect is "true", which Braid cannot honour on an ALB. Without it, the route could be served over plain HTTP. Remove it, and set alb.ingress.kubernetes.io/ssl-redirect to the port of the group''s HTTPS listener, such as "443", in a group that has one. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
  a/permanent-redirect:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/permanent-redirect]: Unsupported: nginx.ingress.kubernetes.io/permanent-redirect is "https://blog.example.com", which Braid cannot honour on an ALB. Without it, nobody would be redirected. Remove it, and write a redirect in alb.ingress.kubernetes.io/actions.<name>, for a path whose backend is <name> with the port name use-annotation. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
  a/rewrite-target:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/rewrite-target]: Unsupported: nginx.ingress.kubernetes.io/rewrite-target is "/", which Braid cannot honour on an ALB. Without it, the backend would get the path as the client sent it. Remove it, and write a url-rewrite in alb.ingress.kubernetes.io/transforms.<service>, with a Prefix path. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
  a/canary:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/canary]: Unsupported: nginx.ingress.kubernetes.io/canary is "true", which Braid cannot honour on an ALB. Without it, a backend would get all of the requests or none, and not its share. Remove it, and write one Ingress with a weighted forward in alb.ingress.kubernetes.io/actions.<name>, as Argo Rollouts'' ALB mode does. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
