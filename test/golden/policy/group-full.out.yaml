# Made from group-full.in.yaml by `npm run generate`.
verdicts:
  press/site:
    allowed: true
  blog/site:
    allowed: false
    problems:
      - 'spec.rules: GroupFull: group "edge" uses 6 of its 9 rules, and this needs 4 more. Braid keeps 1 spare, to make changes in a safe order. In use by namespace: "press" (6). A route takes one rule, and more if it has inbound-cidrs or over 5 values in its conditions, on each of the ports 80, 443; listen-ports can name fewer. Make this Ingress need 2 fewer, name another group, or ask the platform team for room (raise spec.alb.maxBalancers, or raise the AWS quota of rules per ALB, and spec.alb.limits.rules with it).'
  press/more:
    allowed: false
    problems:
      - 'spec.rules: GroupFull: group "edge" uses 6 of its 9 rules, and this needs 4 more. Braid keeps 1 spare, to make changes in a safe order. In use by namespace: "press" (6). A route takes one rule, and more if it has inbound-cidrs or over 5 values in its conditions, on each of the ports 80, 443; listen-ports can name fewer. Make this Ingress need 2 fewer, free 2 in namespace "press", name another group, or ask the platform team for room (raise spec.alb.maxBalancers, or raise the AWS quota of rules per ALB, and spec.alb.limits.rules with it).'
  blog/secure:
    allowed: false
    problems:
      - 'spec.rules: GroupFull: group "edge" uses 6 of its 9 rules, and this needs 3 more. Braid keeps 1 spare, to make changes in a safe order. In use by namespace: "press" (6). A route takes one rule, and more if it has inbound-cidrs or over 5 values in its conditions, on each of the ports 80, 443; listen-ports can name fewer. Make this Ingress need 1 fewer, name another group, or ask the platform team for room (raise spec.alb.maxBalancers, or raise the AWS quota of rules per ALB, and spec.alb.limits.rules with it).'
groups:
  edge:
    definition:
      - news.example.org/a of press/site -> press/site:80
      - news.example.org/b of press/site -> press/site:80
      - news.example.org/ of press/site -> press/site:80
    rules:
      '80':
        - host-header news.example.org, path-pattern /a | /a/* -> press/site:80 x1
        - host-header news.example.org, path-pattern /b | /b/* -> press/site:80 x1
        - host-header news.example.org -> press/site:80 x1
      '443':
        - host-header news.example.org, path-pattern /a | /a/* -> press/site:80 x1
        - host-header news.example.org, path-pattern /b | /b/* -> press/site:80 x1
        - host-header news.example.org -> press/site:80 x1
    targetGroups:
      press/site:80: HTTP HTTP1, healthy if HTTP / gives 200
