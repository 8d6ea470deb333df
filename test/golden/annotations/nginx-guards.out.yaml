# Made from nginx-guards.in.yaml by `npm run generate`.
verdicts:
  press/snippet:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/server-snippet]: Unsupported: nginx.ingress.kubernetes.io/server-snippet is "location /private { return 403; }", which Braid cannot honour on an ALB. Without it, any login, allow-list or deny rule in it would be lost. Remove it, and say what it does with alb.ingress.kubernetes.io/inbound-cidrs, auth-type, actions.<name> or transforms.<service>, or set headers in the backend. Or keep this Ingress with its own controller.'
  press/ranges:
    allowed: false
    problems:
      - 'metadata.annotations[ingress.kubernetes.io/whitelist-source-range]: Unsupported: ingress.kubernetes.io/whitelist-source-range is "10.8.0.0/16", which Braid cannot honour on an ALB. Without it, every client would be let in. Remove it, and list the ranges in alb.ingress.kubernetes.io/inbound-cidrs. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
  press/login:
    allowed: false
    problems:
      - 'metadata.annotations[ingress.kubernetes.io/auth-url]: Unsupported: ingress.kubernetes.io/auth-url is "https://id.example.org/verify", which Braid cannot honour on an ALB. Without it, nobody would be asked to log in. Remove it, and use alb.ingress.kubernetes.io/auth-type (oidc or cognito) or alb.ingress.kubernetes.io/jwt-validation, or put a proxy that asks for the login before the backend. Or keep this Ingress with its own controller.'
  press/waf:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/enable-modsecurity]: Unsupported: nginx.ingress.kubernetes.io/enable-modsecurity is "true", which Braid cannot honour on an ALB. Without it, no firewall would check the requests. Remove it, and join a group whose spec.alb.wafAclArn has the rules. Or keep this Ingress with its own controller.'
groups:
  edge:
    definition:
      - two.example.org/ of press/ranges -> status 503
    rules:
      '80':
        - host-header two.example.org -> 503
    targetGroups: {}
requests:
  http://two.example.org/: press/ranges, status 503
