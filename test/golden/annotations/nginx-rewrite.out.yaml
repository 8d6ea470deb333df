# Made from nginx-rewrite.in.yaml by `npm run generate`.
verdicts:
  press/feed:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/rewrite-target]: Unsupported: nginx.ingress.kubernetes.io/rewrite-target is "/$2", which Braid cannot honour on an ALB. Without it, the backend would get the path as the client sent it. Remove it, and write a url-rewrite in alb.ingress.kubernetes.io/transforms.<service>, with a Prefix path. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
    warnings:
      - 'spec.rules[0].http.paths[0].path: NeverMatches: path "/feed(/|$)(.*)" looks like a regular expression, but is read as a glob in which only * and ? are special. Write it as a glob, or as several paths.'
