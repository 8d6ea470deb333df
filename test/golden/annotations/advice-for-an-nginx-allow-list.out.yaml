# Made from advice-for-an-nginx-allow-list.in.yaml by `npm run generate`.
verdicts:
  a/on-alb:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/whitelist-source-range]: Unsupported: nginx.ingress.kubernetes.io/whitelist-source-range is "10.0.0.0/8", which Braid cannot honour on an ALB. Without it, every client would be let in. Remove it, and list the ranges in alb.ingress.kubernetes.io/inbound-cidrs. Or name a group with the dialect nginx, or keep this Ingress with its own controller.'
  a/on-merged:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/whitelist-source-range]: Unsupported: nginx.ingress.kubernetes.io/whitelist-source-range is "10.0.0.0/8", but a merged Ingress cannot carry it for one fragment, and group "merged" does not set it in spec.ingress.annotations. Without it, every client would be let in. Remove it if you can do without it, or ask the platform team for a group that has this value, or keep this Ingress with its own controller.'
  a/on-gce:
    allowed: false
    problems:
      - 'metadata.annotations[nginx.ingress.kubernetes.io/whitelist-source-range]: Unsupported: nginx.ingress.kubernetes.io/whitelist-source-range is "10.0.0.0/8", but a merged Ingress cannot carry it for one fragment, and group "gce" does not set it in spec.ingress.annotations. Without it, every client would be let in. Remove it, and give the Service a BackendConfig with a securityPolicy. Or keep this Ingress with its own controller.'
groups:
  gce:
    definition: []
    rules:
      - placeholder.ingressbraid.invalid/ (Prefix) -> 503
  merged:
    definition: []
    rules:
      - placeholder.ingressbraid.invalid/ (Prefix) -> 503
