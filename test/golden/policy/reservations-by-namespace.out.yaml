# Made from reservations-by-namespace.in.yaml by `npm run generate`.
verdicts:
  pr-1/own:
    allowed: true
  pr-1/neighbours:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: Reserved: pr-2.preview.example.com/ falls under {namespace}.preview.example.com/, where group "public" lets namespace "pr-*" use only its own name. Use pr-1.preview.example.com/, or ask the platform team to reserve pr-2.preview.example.com/ for namespace "pr-1".'
  pr-1/all:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: Reserved: *.preview.example.com/ falls under {namespace}.preview.example.com/, where group "public" lets namespace "pr-*" use only its own name. Use pr-1.preview.example.com/, or ask the platform team to reserve *.preview.example.com/ for namespace "pr-1".'
  shop/unlisted:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: Reserved: shop.preview.example.com/ falls under {namespace}.preview.example.com/, where group "public" lets namespace "pr-*" use only its own name. Choose another host or path, or ask the platform team to reserve shop.preview.example.com/ for namespace "shop".'
  site/docs:
    allowed: true
  shop/own:
    allowed: true
  shop/neighbours:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: Reserved: apps.example.com/site falls under apps.example.com/{namespace}, where group "public" lets namespace "*" use only its own name. Use apps.example.com/shop, or ask the platform team to reserve apps.example.com/site for namespace "shop".'
  billing/pay:
    allowed: true
  shop/pay:
    allowed: false
    problems:
      - 'spec.rules[0].http.paths[0].path: Reserved: pay.example.com/x lies in pay.example.com/, which group "public" reserves for namespaces whose labels match "team=pay". Choose another host or path, or ask the platform team to reserve pay.example.com/x for namespace "shop".'
      - 'spec.rules[0].http.paths[0].path: PathOverlap: pay.example.com/x lies inside /, which Ingress billing/pay serves in group "public". Choose another host, have namespace "billing" add the annotation "ingressbraid.io/share-with: shop" to Ingress billing/pay, or ask the platform team to reserve /x for namespace "shop".'
groups:
  public:
    definition:
      - apps.example.com/shop/cart of shop/own -> shop/web:80
      - docs.preview.example.com/ of site/docs -> site/web:80
      - pay.example.com/ of billing/pay -> billing/web:80
      - pr-1.preview.example.com/ of pr-1/own -> pr-1/web:80
    rules:
      '80':
        - host-header apps.example.com, path-pattern /shop/cart | /shop/cart/* -> shop/web:80 x1
        - host-header docs.preview.example.com -> site/web:80 x1
        - host-header pay.example.com -> billing/web:80 x1
        - host-header pr-1.preview.example.com -> pr-1/web:80 x1
    targetGroups:
      shop/web:80: HTTP HTTP1, healthy if HTTP / gives 200
      site/web:80: HTTP HTTP1, healthy if HTTP / gives 200
      billing/web:80: HTTP HTTP1, healthy if HTTP / gives 200
      pr-1/web:80: HTTP HTTP1, healthy if HTTP / gives 200
