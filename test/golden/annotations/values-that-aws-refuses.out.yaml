# Made from values-that-aws-refuses.in.yaml by `npm run generate`.
verdicts:
  shop/claim:
    allowed: false
    problems:
      - 'metadata.annotations[alb.ingress.kubernetes.io/jwt-validation]: Invalid: alb.ingress.kubernetes.io/jwt-validation is malformed in additionalClaims.name: expected a claim other than exp, iss, nbf and iat, which AWS checks itself. Correct it, or remove it.'
  shop/scopes:
    allowed: false
    problems:
      - 'metadata.annotations[alb.ingress.kubernetes.io/jwt-validation]: Invalid: alb.ingress.kubernetes.io/jwt-validation is malformed in additionalClaims.values: expected each of the space-separated values as an item of its own. Correct it, or remove it.'
  shop/rewrite:
    allowed: false
    problems:
      - 'metadata.annotations[alb.ingress.kubernetes.io/transforms.web]: Invalid: alb.ingress.kubernetes.io/transforms.web is malformed in urlRewriteConfig.rewrites.regex: expected a regular expression without lookaround, which an ALB lacks. Correct it, or remove it.'
  shop/query:
    allowed: true
    warnings:
      - 'metadata.annotations[alb.ingress.kubernetes.io/conditions.web]: IgnoredAnnotation: alb.ingress.kubernetes.io/conditions.web has the query text "a b", with a character that a URL must escape, so AWS may refuse it or no request may match. Write that character as ?.'
groups:
  public:
    definition:
      - d.example.com/ (query) of shop/query -> shop/web:80
    rules:
      '443':
        - host-header d.example.com, query-string q=a b -> shop/web:80 x1
    targetGroups:
      shop/web:80: HTTP HTTP1, healthy if HTTP / gives 200
