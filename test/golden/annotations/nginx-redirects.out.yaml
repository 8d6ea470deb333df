# Made from nginx-redirects.in.yaml by `npm run generate`.
verdicts:
  press/moved:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/permanent-redirect]: Unsupported: nginx.ingress.kubernetes.io/permanent-redirect is "https://news.example.org", which Braid cannot honour on an ALB. Without it, nobody would be redirected. Remove it, and write a redirect in alb.ingress.kubernetes.io/actions.<name>, for a path whose backend is <name> with the port name use-annotation. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
  press/site:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/force-ssl-redirect]: Unsupported: nginx.ingress.kubernetes.io/force-ssl-redirect is "true", which Braid cannot honour on an ALB. Without it, the route could be served over plain HTTP. Remove it, and set alb.ingress.kubernetes.io/ssl-redirect to the port of the group''s HTTPS listener, such as "443", in a group that has one. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
