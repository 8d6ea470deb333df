# Made from guard-removed.in.yaml by `npm run generate`.
verdicts:
  a/admin:
    allowed: true
  a/admin (update 1):
    allowed: true
  a/admin (update 2):
    allowed: true
    warnings:
      - 'spec.rules[0].http.paths[0].path: GuardRemoved: this update opens x.example.com/admin to more clients of group "public": its guard goes from "only from 10.1.0.0/16" to "only from 10.0.0.0/8". If that is not meant, put the guard back.'
  a/admin (update 3):
    allowed: true
    warnings:
      - 'spec.rules[0].http.paths[0].path: GuardRemoved: this update opens x.example.com/admin to more clients of group "public": its guard goes from "only from 10.0.0.0/8" to none. If that is not meant, put the guard back.'
groups:
  public:
    definition:
      - x.example.com/admin of a/admin -> a/web:80
    rules:
      '80':
        - host-header x.example.com, path-pattern /admin | /admin/* -> a/web:80 x1
    targetGroups:
      a/web:80: HTTP HTTP1, healthy if HTTP / gives 200
