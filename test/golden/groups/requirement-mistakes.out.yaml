# Made from requirement-mistakes.in.yaml by `npm run generate`.
verdicts:
  IngressGroup twice:
    allowed: false
    problems:
      - 'spec.requirements[1]: Invalid: an earlier entry has the same host and path. Make the two into one.'
  IngressGroup doubtful:
    allowed: true
    warnings:
      - 'spec.requirements[0].host: NeverMatches: "y.io" is outside spec.hosts, so this guards no host that the group admits. Check the spelling.'
      - 'spec.requirements[1].sources: Invalid: these ranges are every address, so an allow-list that admits everybody meets this entry. List fewer.'
      - 'spec.requirements[2].login: NeverMatches: a login needs an HTTPS listener, and the group has none, so no route can meet this entry. Add one.'
  IngressGroup placeholders:
    allowed: false
    problems:
      - 'spec.reservations[1].host: HostNotAllowed: "{namespace}.preview.y.io" is outside spec.hosts, so no namespace could use this reservation. Correct the host, or add it to spec.hosts.'
      - 'spec.reservations[0].path: Invalid: "/{ns}" has braces, and Braid fills in only one {namespace}. Correct the path.'
