# Made from requirements-wider-routes.in.yaml by `npm run generate`.
verdicts:
  shop/web:
    allowed: true
    warnings:
      - 'spec.rules[0].http.paths[0].path: PartlyClosed: shop.example.com/ answers 403 on shop.example.com/admin, where group "public" requires a guard that this route lacks. To serve those requests, add a route for them that has the guard.'
      - 'spec.rules[1].http.paths[0].path: PartlyClosed: shop.example.com/*.png answers 403 on shop.example.com/admin/*.png, where group "public" requires a guard that this route lacks. To serve those requests, add a route for them that has the guard.'
  shop/reports:
    allowed: true
  edge/docs:
    allowed: true
    warnings:
      - 'spec.rules[0].http.paths[0].path: PartlyClosed: /docs (no host) answers 403 on **.corp.example.com/docs, where group "public" requires a guard that this route lacks. To serve those requests, add a route for them that has the guard.'
      - 'spec.rules[0].http.paths[0].path: NoCertificate: a rule with no host is served on HTTPS only, and nothing says with which certificate: group "public" has none of its own. Give the rule a host, list hosts in spec.tls, or set alb.ingress.kubernetes.io/certificate-arn.'
      - 'spec.rules[0].http.paths[0].path: Overlap: /docs (no host) overlaps shop.example.com/ of Ingress shop/web. Theirs is more specific, and gets the requests that match both. If that is not meant, choose another host or path.'
groups:
  public:
    definition:
      - shop.example.com/admin/reports of shop/reports -> shop/reports:80; cognito authentication
      - shop.example.com/*.png of shop/web -> shop/images:80; closed on shop.example.com/admin/*.png
      - shop.example.com/ of shop/web -> shop/web:80; closed on shop.example.com/admin
      - /docs (no host) of edge/docs -> edge/web:80; closed on **.corp.example.com/docs
    rules:
      '443':
        - host-header shop.example.com, path-pattern /admin/reports | /admin/reports/* -> cognito, then shop/reports:80 x1
        - host-header shop.example.com, path-pattern /admin/health/*.png -> shop/images:80 x1
        - host-header ~ ^[sS][hH][oO][pP]\.[eE][xX][aA][mM][pP][lL][eE]\.[cC][oO][mM](:[0-9]+)?$, path-pattern /admin/*.png -> 403
        - host-header shop.example.com, path-pattern /*.png -> shop/images:80 x1
        - host-header shop.example.com, path-pattern /admin/health | /admin/health/* -> shop/web:80 x1
        - host-header ~ ^[sS][hH][oO][pP]\.[eE][xX][aA][mM][pP][lL][eE]\.[cC][oO][mM](:[0-9]+)?$, path-pattern /admin | /admin/* -> 403
        - host-header shop.example.com -> shop/web:80 x1
        - host-header status.corp.example.com, path-pattern /docs | /docs/* -> edge/web:80 x1
        - host-header ~ ^.+\.[cC][oO][rR][pP]\.[eE][xX][aA][mM][pP][lL][eE]\.[cC][oO][mM](:[0-9]+)?$, path-pattern /docs | /docs/* -> 403
        - path-pattern /docs | /docs/* -> edge/web:80 x1
    targetGroups:
      shop/reports:80: HTTP HTTP1, healthy if HTTP / gives 200
      shop/images:80: HTTP HTTP1, healthy if HTTP / gives 200
      shop/web:80: HTTP HTTP1, healthy if HTTP / gives 200
      edge/web:80: HTTP HTTP1, healthy if HTTP / gives 200
requests:
  https://shop.example.com/cart: shop/web, service web, port 80, path /cart
  https://shop.example.com/admin/users: shop/web, status 403, guards ["requirement"]
  https://shop.example.com/admin/health: shop/web, service web, port 80, path /admin/health
  https://shop.example.com/admin/reports: shop/reports, service reports, port 80, path /admin/reports, guards ["cognito authentication"]
  https://shop.example.com/admin/logo.png: shop/web, status 403, guards ["requirement"]
  https://a.b.corp.example.com/docs: edge/docs, status 403, guards ["requirement"]
  https://status.corp.example.com/docs: edge/docs, service web, port 80, path /docs
  https://other.example.com/docs: edge/docs, service web, port 80, path /docs
