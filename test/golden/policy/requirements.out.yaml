# Made from requirements.in.yaml by `npm run generate`.
verdicts:
  a/open:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: open.corp.example.com/ lies in **.corp.example.com, where group "public" requires a login or an allow-list inside 10.0.0.0/8, and this route has no such guard. Set alb.ingress.kubernetes.io/auth-type, set alb.ingress.kubernetes.io/inbound-cidrs to ranges inside those, or ask the platform team for an exception.'
  a/login:
    allowed: true
  a/optional-login:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: optional.corp.example.com/ lies in **.corp.example.com, where group "public" requires a login or an allow-list inside 10.0.0.0/8, and its login lets strangers through. Set auth-on-unauthenticated-request to authenticate, or ask the platform team for an exception.'
  a/office:
    allowed: true
  a/too-wide:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: wide.corp.example.com/ lies in **.corp.example.com, where group "public" requires a login or an allow-list inside 10.0.0.0/8, and its allow-list has 198.51.100.0/24. Set alb.ingress.kubernetes.io/auth-type, set alb.ingress.kubernetes.io/inbound-cidrs to ranges inside those, or ask the platform team for an exception.'
  a/allow-list-for-login:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: on shop.example.com/admin, group "public" requires a login, and this route has no such guard. Set alb.ingress.kubernetes.io/auth-type, or ask the platform team for an exception.'
  a/status:
    allowed: true
  a/solver:
    allowed: true
  a/office (update 1):
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: GuardRequired: office.corp.example.com/ lies in **.corp.example.com, where group "public" requires a login or an allow-list inside 10.0.0.0/8, and this route has no such guard. Set alb.ingress.kubernetes.io/auth-type, set alb.ingress.kubernetes.io/inbound-cidrs to ranges inside those, or ask the platform team for an exception.'
groups:
  public:
    definition:
      - office.corp.example.com/.well-known/acme-challenge/token of a/solver -> a/web:80
      - login.deep.corp.example.com/ of a/login -> a/web:80; cognito authentication
      - office.corp.example.com/ of a/office -> a/web:80; only from 10.1.0.0/16 10.2.0.0/16
      - status.corp.example.com/ of a/status -> a/web:80
    rules:
      '443':
        - host-header office.corp.example.com, path-pattern /.well-known/acme-challenge/token | /.well-known/acme-challenge/token/* -> a/web:80 x1
        - host-header login.deep.corp.example.com -> cognito, then a/web:80 x1
        - host-header office.corp.example.com, source-ip 10.1.0.0/16 | 10.2.0.0/16 -> a/web:80 x1
        - host-header office.corp.example.com -> 403
        - host-header status.corp.example.com -> a/web:80 x1
    targetGroups:
      a/web:80: HTTP HTTP1, healthy if HTTP / gives 200
