# Made from src/registry.ts by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ingressgroups.ingressbraid.io
spec:
  group: ingressbraid.io
  scope: Cluster
  names:
    kind: IngressGroup
    listKind: IngressGroupList
    plural: ingressgroups
    singular: ingressgroup
    shortNames:
      - ig
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Class
          type: string
          jsonPath: .spec.ingressClassName
        - name: Sharing
          type: string
          jsonPath: .spec.sharing
        - name: Fragments
          type: integer
          jsonPath: .status.fragments
        - name: Routes
          type: integer
          jsonPath: .status.routes
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Address
          type: string
          jsonPath: .status.address
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Enforcement
          type: string
          jsonPath: .spec.enforcement
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: One load balancer, and the policy under which Ingresses of many namespaces share it.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                ingressClassName:
                  default: braid
                  description: The install that lists this class serves the group. Immutable.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                shadowClass:
                  description: Also serves this class's Ingresses that name the group in an annotation, and never writes to them. With the dialect nginx, a default group serves them all.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                default:
                  description: Takes the fragments that name no group, when several groups select their namespace.
                  type: boolean
                aliases:
                  description: Other names that fragments' annotations may use.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                dialect:
                  description: Whose rules say what a path and an annotation mean, and which route wins. alb is the AWS Load Balancer Controller's. With admissionOnly, absent is generic. An ALB group takes alb, which is the default, or nginx.
                  type: string
                  enum:
                    - generic
                    - nginx
                    - alb
                    - traefik
                contact:
                  description: Whom a refused developer should ask. Quoted in refusals.
                  type: string
                  maxLength: 120
                namespaceSelector:
                  description: 'The namespaces that may join. Absent: all of them.'
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that must all have these values.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                    matchExpressions:
                      description: Requirements that must all hold.
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            minLength: 1
                            maxLength: 317
                            description: The label.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label relates to the values.
                          values:
                            description: For In and NotIn.
                            maxItems: 1000
                            type: array
                            items:
                              type: string
                              maxLength: 63
                        required:
                          - key
                          - operator
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                            message: In and NotIn need values; Exists and DoesNotExist take none
                hosts:
                  description: 'The hosts that fragments may use: *. stands for one label, and **. for one or more. When set, a wildcard host or a rule with no host needs a reservation.'
                  maxItems: 1000
                  type: array
                  items:
                    type: string
                    maxLength: 253
                    pattern: ^(\*\*?\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                sharing:
                  default: Subtree
                  description: 'What a namespace holds against the others: a whole host, everything under its path, or only the very same match.'
                  type: string
                  enum:
                    - Host
                    - Subtree
                    - Route
                reservations:
                  description: Hosts and paths kept for some namespaces. The most specific one governs a route, so a longer path delegates part of a shorter.
                  maxItems: 1000
                  type: array
                  items:
                    type: object
                    properties:
                      host:
                        description: 'A host, or a pattern: *. stands for one label, **. for one or more, and {namespace} for the name of the namespace that may use it.'
                        type: string
                        maxLength: 253
                        pattern: ^(\*\*?\.)?(([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*([a-z0-9][-a-z0-9]*)?\{namespace\}([-a-z0-9]*[a-z0-9])?\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      hostless:
                        description: "In place of host: rules with no host, and the group's default backend."
                        type: boolean
                      path:
                        default: /
                        description: A path prefix. One segment may have {namespace}.
                        type: string
                        maxLength: 1024
                        pattern: ^\/[^*? ]*$
                      namespaces:
                        description: 'Who may use it: names, or globs such as pr-*. An empty list keeps everybody out.'
                        maxItems: 256
                        type: array
                        items:
                          type: string
                          maxLength: 63
                          pattern: ^[-a-z0-9*?]{1,63}$
                      namespaceSelector:
                        description: Who may use it, by their labels, besides those in namespaces.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must all have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                          matchExpressions:
                            description: Requirements that must all hold.
                            maxItems: 64
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  minLength: 1
                                  maxLength: 317
                                  description: The label.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  description: For In and NotIn.
                                  maxItems: 1000
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                    x-kubernetes-validations:
                      - rule: has(self.namespaces) || has(self.namespaceSelector)
                        message: a reservation needs namespaces or a namespaceSelector
                      - rule: has(self.host) != (has(self.hostless) && self.hostless)
                        message: 'a reservation needs either host or hostless: true'
                requirements:
                  description: Hosts and paths whose routes must have a guard. The most specific entry decides, and one with neither login nor sources is an exception.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      host:
                        description: 'A host, or a pattern: *. stands for one label, and **. for one or more. Absent: every host.'
                        type: string
                        maxLength: 253
                        pattern: ^(\*\*?\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      path:
                        default: /
                        description: A path prefix.
                        type: string
                        maxLength: 1024
                        pattern: ^\/[^*? ]*$
                      login:
                        description: A route with a login meets the requirement.
                        type: boolean
                      sources:
                        description: A route with an allow-list inside these ranges meets the requirement.
                        minItems: 1
                        maxItems: 60
                        type: array
                        items:
                          type: string
                          maxLength: 64
                          pattern: ^((0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){3}|[0-9a-fA-F]*:[0-9a-fA-F:]+)\/(0|[1-9][0-9]*)$
                          format: cidr
                evictedNamespaces:
                  description: Namespaces, by name or glob, whose routes are removed at once and refused, whatever the enforcement.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    maxLength: 63
                    pattern: ^[-a-z0-9*?]{1,63}$
                graceSeconds:
                  description: 'How long a removed route is still served, unless somebody claims it. Absent: 10.'
                  type: integer
                  minimum: 0
                  maximum: 3600
                drainSeconds:
                  description: 'How long this group still serves a fragment that has moved to another, once that one serves it. With several ALBs, also how long one serves a host that has left it, and stays when empty. Absent: 4200.'
                  type: integer
                  minimum: 0
                  maximum: 604800
                quota:
                  description: 'Limits on what each namespace may use. Absent: none.'
                  type: object
                  properties:
                    rulesPerNamespace:
                      description: How many routes (a host and a path) each namespace may have in the group.
                      type: integer
                      minimum: 0
                      maximum: 1000000
                    overrides:
                      description: Other quotas, by namespace name or glob. A name wins over a glob, and a longer glob over a shorter.
                      type: object
                      additionalProperties:
                        type: integer
                        minimum: 0
                        maximum: 1000000
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches('^[-a-z0-9*?]{1,63}$'))
                          message: each key must be a namespace name, or a glob such as pr-*
                      maxProperties: 1000
                    capacity:
                      description: "What one namespace may use of the load balancer's own limits. By default, for each route of its quota: two rules on each listener that has routes, two target groups and one certificate."
                      type: object
                      properties:
                        rules:
                          description: Listener rules of an ALB.
                          type: integer
                          minimum: 0
                          maximum: 1000000
                        targetGroups:
                          description: Target groups of an ALB.
                          type: integer
                          minimum: 0
                          maximum: 1000000
                        certificates:
                          description: Certificates of an ALB, or of GKE.
                          type: integer
                          minimum: 0
                          maximum: 1000000
                        overrides:
                          description: Other values, by namespace name or glob. A name wins over a glob, and a longer glob over a shorter.
                          type: object
                          additionalProperties:
                            type: object
                            properties:
                              rules:
                                description: Listener rules of an ALB.
                                type: integer
                                minimum: 0
                                maximum: 1000000
                              targetGroups:
                                description: Target groups of an ALB.
                                type: integer
                                minimum: 0
                                maximum: 1000000
                              certificates:
                                description: Certificates of an ALB, or of GKE.
                                type: integer
                                minimum: 0
                                maximum: 1000000
                          x-kubernetes-validations:
                            - rule: self.all(key, key.matches('^[-a-z0-9*?]{1,63}$'))
                              message: each key must be a namespace name, or a glob such as pr-*
                          maxProperties: 1000
                blocks:
                  description: Requests that get a fixed answer, whatever any fragment says.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      host:
                        description: 'A host, or *. and a domain. Absent: every host.'
                        type: string
                        maxLength: 100
                        pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      path:
                        default: /
                        description: A path prefix.
                        type: string
                        maxLength: 100
                        pattern: ^\/[-\w.~/$@:+&]*$
                      status:
                        default: 403
                        description: The answer. A merged Ingress always gives 503.
                        type: integer
                        minimum: 400
                        maximum: 599
                allow:
                  description: "What is off unless listed. ForeignEndpoints: Services with no selector and ExternalName Services, which can point at anybody's addresses. TargetGroupArns: actions that forward to a target group by its ARN. DnsAnnotations: external-dns's target annotation on a host that another namespace uses."
                  maxItems: 8
                  type: array
                  items:
                    type: string
                    enum:
                      - ForeignEndpoints
                      - TargetGroupArns
                      - DnsAnnotations
                enforcement:
                  default: Deny
                  description: 'Warn: conflicts, reservations, requirements, hosts and the quota only warn. Deny: they refuse, but a route that is already served stays. Evict: such a route is removed too.'
                  type: string
                  enum:
                    - Warn
                    - Deny
                    - Evict
                deletionPolicy:
                  default: Delete
                  description: Whether the load balancer goes when the group does.
                  type: string
                  enum:
                    - Delete
                    - Retain
                alb:
                  type: object
                  properties:
                    name:
                      description: The ALB's name. By default it is derived from the cluster, instance and group. Immutable.
                      type: string
                      maxLength: 32
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$
                      x-kubernetes-validations:
                        - rule: "!self.startsWith('internal-')"
                          message: AWS refuses a name that starts with "internal-"
                    scheme:
                      default: internal
                      description: Whether the ALB has private or public addresses. Immutable.
                      type: string
                      enum:
                        - internal
                        - internet-facing
                    subnets:
                      description: By default, those tagged kubernetes.io/role/elb or kubernetes.io/role/internal-elb.
                      type: object
                      properties:
                        ids:
                          description: One subnet in each of at least two zones.
                          minItems: 2
                          maxItems: 32
                          type: array
                          items:
                            type: string
                            maxLength: 64
                        tags:
                          description: Subnets that have each tag, with one of its values.
                          type: object
                          additionalProperties:
                            minItems: 1
                            maxItems: 32
                            type: array
                            items:
                              type: string
                              maxLength: 256
                          maxProperties: 30
                          minProperties: 1
                      x-kubernetes-validations:
                        - rule: '!(has(self.ids) && has(self.tags))'
                          message: give ids or tags, not both
                    listeners:
                      default:
                        - port: 80
                          protocol: HTTP
                      description: Fragments pick among them with listen-ports.
                      minItems: 1
                      maxItems: 50
                      type: array
                      items:
                        type: object
                        properties:
                          port:
                            type: integer
                            minimum: 1
                            maximum: 65535
                            description: The port.
                          protocol:
                            type: string
                            enum:
                              - HTTP
                              - HTTPS
                            description: HTTP or HTTPS.
                          redirectTo:
                            description: 'For HTTP: send every request to the HTTPS listener of this port. It costs no rules.'
                            type: integer
                            minimum: 1
                            maximum: 65535
                          attributes:
                            description: The listener's attributes, by AWS's keys.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 1024
                            maxProperties: 30
                        required:
                          - port
                          - protocol
                      x-kubernetes-validations:
                        - rule: self.all(a, self.exists_one(b, b.port == a.port))
                          message: each listener needs a port of its own
                        - rule: self.all(a, !has(a.redirectTo) || (a.protocol == 'HTTP' && self.exists(b, b.port == a.redirectTo && b.protocol == 'HTTPS')))
                          message: redirectTo belongs on an HTTP listener, and must be the port of an HTTPS listener
                    certificates:
                      description: ARNs for the HTTPS listeners; the first is the default. Others are found in ACM by host.
                      maxItems: 100
                      type: array
                      items:
                        type: string
                        maxLength: 256
                        pattern: '^arn:[-a-z]+:(acm|iam):'
                    certificateTypes:
                      description: The types of ACM certificate that may be found by host, best first. By default all three, in this order.
                      maxItems: 3
                      type: array
                      items:
                        type: string
                        enum:
                          - AMAZON_ISSUED
                          - IMPORTED
                          - PRIVATE
                    importCertificates:
                      description: Import the Secrets of fragments' spec.tls into ACM, and renew and delete them there. Needs rights to both.
                      type: boolean
                    sslPolicy:
                      description: The TLS policy of the HTTPS listeners.
                      type: string
                      maxLength: 128
                    inboundCidrs:
                      description: Who may connect, for the security group that Braid manages. By default everybody.
                      minItems: 1
                      maxItems: 60
                      type: array
                      items:
                        type: string
                        maxLength: 64
                        pattern: ^((0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){3}|[0-9a-fA-F]*:[0-9a-fA-F:]+)\/(0|[1-9][0-9]*)$
                        format: cidr
                    securityGroups:
                      description: Your own security groups, by id or name, in place of the rules that Braid would manage.
                      maxItems: 4
                      type: array
                      items:
                        type: string
                        maxLength: 255
                    ipAddressType:
                      default: ipv4
                      description: Which addresses the ALB has.
                      type: string
                      enum:
                        - ipv4
                        - dualstack
                        - dualstack-without-public-ipv4
                    attributes:
                      description: The load balancer's attributes, by AWS's keys.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 1024
                      maxProperties: 30
                    tags:
                      description: Tags for the load balancer, its listeners, its security group and its target groups.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 256
                      maxProperties: 30
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('aws:') && !key.startsWith('ingressbraid.io/') && !key.startsWith('kubernetes.io/cluster/') && !key.startsWith('elbv2.k8s.aws/') && !key.startsWith('ingress.k8s.aws/'))
                          message: keys that start with aws:, ingressbraid.io/, kubernetes.io/cluster/, elbv2.k8s.aws/, ingress.k8s.aws/ are reserved
                    wafAclArn:
                      description: A WAFv2 web ACL to put before the ALB.
                      type: string
                      maxLength: 2048
                      pattern: ^arn:[-a-z]+:wafv2:[^:]+:[0-9]+:regional\/webacl\/
                    targetType:
                      default: ip
                      description: 'For fragments that do not say: pods, or the node ports of nodes.'
                      type: string
                      enum:
                        - ip
                        - instance
                    publishWhen:
                      default: TargetsHealthy
                      description: 'When a fragment gets the address: once each of its backends has a healthy target, or once the ALB is active.'
                      type: string
                      enum:
                        - TargetsHealthy
                        - Active
                    maxBalancers:
                      description: How many ALBs the group may grow to; by default 1. With more, each host needs a DNS record of its own.
                      type: integer
                      minimum: 1
                      maximum: 50
                    existing:
                      description: An ALB that somebody else owns. Braid adds only rules, target groups and certificates.
                      type: object
                      properties:
                        arn:
                          description: The ALB's ARN.
                          type: string
                          maxLength: 256
                          pattern: ^arn:[-a-z]+:elasticloadbalancing:[^:]+:[0-9]{12}:loadbalancer\/app\/[^/]+\/[^/]+$
                        tags:
                          description: Tags that just this ALB has, in place of arn.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 256
                          minProperties: 1
                          maxProperties: 10
                        priorities:
                          type: object
                          properties:
                            from:
                              type: integer
                              minimum: 1
                              maximum: 50000
                              description: The lowest number.
                            to:
                              type: integer
                              minimum: 1
                              maximum: 50000
                              description: The highest number.
                          required:
                            - from
                            - to
                          x-kubernetes-validations:
                            - rule: self.from < self.to
                              message: from must be less than to
                          description: The priorities that Braid's rules may have, on each listener.
                      required:
                        - priorities
                      x-kubernetes-validations:
                        - rule: has(self.arn) != has(self.tags)
                          message: give either arn or tags
                    shared:
                      description: Lets the clusters that have this group, with the same ALB name, share one ALB.
                      type: object
                      properties:
                        weights:
                          description: By cluster name. Each cluster reads its own, which is 0 if it is not listed.
                          type: object
                          additionalProperties:
                            type: integer
                            minimum: 0
                            maximum: 999
                          maxProperties: 16
                    globalAccelerator:
                      description: Global Accelerator endpoint groups to add the ALB to.
                      maxItems: 10
                      type: array
                      items:
                        type: object
                        properties:
                          endpointGroupArn:
                            description: An existing endpoint group in the ALB's region.
                            type: string
                            maxLength: 256
                            pattern: ^arn:[-a-z]+:globalaccelerator::[0-9]{12}:accelerator\/[-0-9a-z]+\/listener\/[0-9a-z]+\/endpoint-group\/[0-9a-z]+$
                          acceleratorTags:
                            description: 'In place of the ARN: tags that exactly one accelerator of the account has.'
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 256
                            minProperties: 1
                            maxProperties: 10
                          listenerPort:
                            description: "With acceleratorTags: a port of the TCP listener whose endpoint group in the ALB's region is meant."
                            type: integer
                            minimum: 1
                            maximum: 65535
                          weight:
                            default: 128
                            description: The ALB's weight in the endpoint group.
                            type: integer
                            minimum: 0
                            maximum: 255
                          publishAddress:
                            description: Publishes this accelerator's DNS name in place of the ALB's. Of several, the first counts.
                            type: boolean
                        x-kubernetes-validations:
                          - rule: has(self.endpointGroupArn) != has(self.acceleratorTags)
                            message: give either endpointGroupArn, or acceleratorTags and listenerPort
                          - rule: has(self.acceleratorTags) == has(self.listenerPort)
                            message: acceleratorTags and listenerPort go together
                    roleArn:
                      description: A role to assume, for an ALB in another account. Immutable.
                      type: string
                      maxLength: 2048
                      pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role\/.+$
                    limits:
                      description: The AWS account's quotas for one ALB, where they have been raised.
                      default: {}
                      type: object
                      properties:
                        rules:
                          default: 100
                          description: Rules on all listeners together.
                          type: integer
                          minimum: 1
                          maximum: 10000
                        certificates:
                          default: 25
                          description: Certificates, not counting the default ones.
                          type: integer
                          minimum: 1
                          maximum: 10000
                        targets:
                          default: 1000
                          description: Targets in all target groups together.
                          type: integer
                          minimum: 1
                          maximum: 100000
                  x-kubernetes-validations:
                    - rule: '!has(self.inboundCidrs) || !has(self.securityGroups) || size(self.securityGroups) == 0'
                      message: 'inboundCidrs would have no effect beside securityGroups: give only one of them'
                    - rule: self.ipAddressType != 'dualstack-without-public-ipv4' || self.scheme == 'internet-facing'
                      message: dualstack-without-public-ipv4 needs the scheme internet-facing
                    - rule: '!has(self.maxBalancers) || self.maxBalancers == 1 || !(has(self.shared) || has(self.existing) || has(self.globalAccelerator) && size(self.globalAccelerator) > 0)'
                      message: maxBalancers above 1 cannot be set with shared, existing or globalAccelerator, which need one address
                    - rule: '!has(self.existing) || !(has(self.name) || has(self.subnets) || has(self.sslPolicy) || has(self.inboundCidrs) || has(self.securityGroups) || has(self.attributes) || has(self.wafAclArn) || has(self.shared) || has(self.globalAccelerator))'
                      message: 'the owner of an existing ALB decides on these, so they cannot be set with existing: name, subnets, sslPolicy, inboundCidrs, securityGroups, attributes, wafAclArn, shared, globalAccelerator'
                    - rule: has(self.existing) == has(oldSelf.existing)
                      message: 'existing cannot be added or removed, because that would replace the load balancer: create another group'
                    - rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)
                      message: 'name cannot change, because that would replace the load balancer: create another group'
                    - rule: has(self.scheme) == has(oldSelf.scheme) && (!has(self.scheme) || self.scheme == oldSelf.scheme)
                      message: 'scheme cannot change, because that would replace the load balancer: create another group'
                    - rule: has(self.roleArn) == has(oldSelf.roleArn) && (!has(self.roleArn) || self.roleArn == oldSelf.roleArn)
                      message: 'roleArn cannot change, because that would replace the load balancer: create another group'
                  description: Merge the group into one AWS Application Load Balancer.
                ingress:
                  type: object
                  properties:
                    namespace:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: Where the merged Ingress and its bridges go. Immutable.
                    name:
                      description: The merged Ingress's name. By default the group's. Immutable.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    className:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: The other controller's class, never one of Braid's own. Immutable.
                    profile:
                      default: generic
                      description: gce for GKE's Ingress controller. Immutable.
                      type: string
                      enum:
                        - generic
                        - gce
                    labels:
                      description: The merged Ingress's labels.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                    annotations:
                      description: The merged Ingress's annotations.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 16384
                    bridgeRetentionSeconds:
                      description: For how long a bridge outlives its last route, while the other controller catches up. By default 600 for gce, and otherwise 0.
                      type: integer
                      minimum: 0
                      maximum: 86400
                    limits:
                      description: What the other controller can hold. A fragment that would pass a limit is refused.
                      type: object
                      properties:
                        routes:
                          description: Routes in all. By default, as many as fit in one Ingress.
                          type: integer
                          minimum: 1
                          maximum: 10000000
                        hosts:
                          description: 'Only for gce: host rules. By default 1000.'
                          type: integer
                          minimum: 1
                          maximum: 10000000
                        paths:
                          description: 'Only for gce: paths of the URL map, where a Prefix is two. By default 1000.'
                          type: integer
                          minimum: 1
                          maximum: 10000000
                        certificates:
                          description: 'Only for gce: certificates of every kind. By default 15.'
                          type: integer
                          minimum: 1
                          maximum: 10000000
                        urlMapBytes:
                          description: "Only for gce: the URL map's estimated size. By default 64000."
                          type: integer
                          minimum: 1
                          maximum: 10000000
                  required:
                    - namespace
                    - className
                  x-kubernetes-validations:
                    - rule: self.profile == 'gce' || !has(self.limits) || !(has(self.limits.hosts) || has(self.limits.paths) || has(self.limits.certificates) || has(self.limits.urlMapBytes))
                      message: 'of the limits, only routes has an effect without profile: gce'
                    - rule: has(self.__namespace__) == has(oldSelf.__namespace__) && (!has(self.__namespace__) || self.__namespace__ == oldSelf.__namespace__)
                      message: 'namespace cannot change, because that would replace the load balancer: create another group'
                    - rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)
                      message: 'name cannot change, because that would replace the load balancer: create another group'
                    - rule: has(self.className) == has(oldSelf.className) && (!has(self.className) || self.className == oldSelf.className)
                      message: 'className cannot change, because that would replace the load balancer: create another group'
                    - rule: has(self.profile) == has(oldSelf.profile) && (!has(self.profile) || self.profile == oldSelf.profile)
                      message: 'profile cannot change, because that would replace the load balancer: create another group'
                  description: Merge the group into one Ingress for another controller.
                admissionOnly:
                  type: object
                  properties:
                    ingressClassNames:
                      description: The classes whose Ingresses are judged.
                      maxItems: 32
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    gateways:
                      description: The Gateways whose HTTPRoutes and GRPCRoutes are judged, with those of their ListenerSets.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        properties:
                          namespace:
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The Gateway's namespace.
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The Gateway's name.
                        required:
                          - namespace
                          - name
                  x-kubernetes-validations:
                    - rule: (has(self.ingressClassNames) && size(self.ingressClassNames) > 0) || (has(self.gateways) && size(self.gateways) > 0)
                      message: admissionOnly needs ingressClassNames or gateways
                  description: Build nothing, and judge the Ingresses and Gateway routes that other controllers serve.
              x-kubernetes-validations:
                - rule: '[has(self.alb), has(self.ingress), has(self.admissionOnly)].exists_one(isSet, isSet)'
                  message: 'set exactly one of alb, ingress and admissionOnly (alb: {} takes the defaults)'
                - rule: has(self.alb) == has(oldSelf.alb) && has(self.ingress) == has(oldSelf.ingress) && has(self.admissionOnly) == has(oldSelf.admissionOnly)
                  message: 'alb, ingress and admissionOnly cannot change places, because that would replace the load balancer: create another group'
                - rule: "!has(self.dialect) || self.dialect != 'nginx' || !has(self.alb) || !has(self.alb.shared)"
                  message: dialect cannot be nginx with alb.shared
                - rule: '!has(self.ingress) || self.ingress.className != self.ingressClassName'
                  message: ingress.className must be the other controller's class, not Braid's
                - rule: "!has(self.ingress) || !has(self.ingress.annotations) || !('kubernetes.io/ingress.class' in self.ingress.annotations) || self.ingress.annotations['kubernetes.io/ingress.class'] == self.ingress.className"
                  message: kubernetes.io/ingress.class in ingress.annotations must be the same as ingress.className
                - rule: "!has(self.admissionOnly) || self.enforcement != 'Evict'"
                  message: 'enforcement cannot be Evict with admissionOnly, because Braid serves nothing there: use Warn or Deny'
                - rule: '!has(self.admissionOnly) || !has(self.shadowClass)'
                  message: shadowClass cannot be set with admissionOnly, because Braid serves nothing there
                - rule: '!has(self.admissionOnly) || !has(self.blocks)'
                  message: blocks cannot be set with admissionOnly, because Braid serves nothing there
                - rule: '!has(self.admissionOnly) || !has(self.requirements)'
                  message: requirements cannot be set with admissionOnly, because Braid serves nothing there
                - rule: '!has(self.admissionOnly) || !has(self.evictedNamespaces)'
                  message: evictedNamespaces cannot be set with admissionOnly, because Braid serves nothing there
                - rule: '!has(self.admissionOnly) || !has(self.admissionOnly.ingressClassNames) || !(self.ingressClassName in self.admissionOnly.ingressClassNames)'
                  message: admissionOnly.ingressClassNames must be other controllers' classes; ingressClassName only picks the install of Braid
                - rule: "!has(self.dialect) || has(self.admissionOnly) || (has(self.alb) && self.dialect in ['alb', 'nginx'])"
                  message: dialect needs admissionOnly, or is alb or nginx in a group with alb
                - rule: '!has(self.shadowClass) || self.shadowClass != self.ingressClassName'
                  message: shadowClass must be the other controller's class, not the group's own
                - rule: has(self.ingressClassName) == has(oldSelf.ingressClassName) && (!has(self.ingressClassName) || self.ingressClassName == oldSelf.ingressClassName)
                  message: 'ingressClassName cannot change, because that would replace the load balancer: create another group'
              description: Who may use the load balancer, and how it is set up.
            status:
              type: object
              properties:
                formatVersion:
                  description: 'The format version of the release that serves the group. Absent: 1.'
                  type: integer
                observedGeneration:
                  description: The generation of the spec that this status is about.
                  type: integer
                conditions:
                  description: Ready is True when the load balancer is active and has every served route. WeightsResolved is False while spec.alb.shared.weights names a cluster that is not on the ALB.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, or WeightsResolved.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                          - Unknown
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, in a sentence.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                      observedGeneration:
                        description: The generation of the spec that this is about.
                        type: integer
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                address:
                  description: The load balancer's DNS name or IP address. Of several, it is the first one's.
                  type: string
                fragments:
                  description: How many Ingresses and Gateway routes are in the group.
                  type: integer
                routes:
                  description: How many routes are served.
                  type: integer
                namespaces:
                  description: Use against quota.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The namespace.
                      routes:
                        type: integer
                        description: Its routes that count against the quota.
                      quota:
                        description: Its quota, if it has one.
                        type: integer
                      capacity:
                        description: Its use of the load balancer's own limits.
                        type: array
                        items:
                          type: object
                          properties:
                            resource:
                              type: string
                              description: rules, targetGroups or certificates.
                            used:
                              type: integer
                              description: How much the namespace uses.
                            limit:
                              description: How much it may use, if that is limited.
                              type: integer
                          required:
                            - resource
                            - used
                    required:
                      - name
                      - routes
                capacity:
                  description: Use against the load balancer's limits. With maxBalancers, these are the sums for as many as are allowed.
                  type: array
                  items:
                    type: object
                    properties:
                      resource:
                        type: string
                        description: What is limited.
                      used:
                        type: integer
                        description: How much is in use.
                      limit:
                        type: integer
                        description: How much the load balancer can hold.
                      foreign:
                        description: How much of that use is not this group's, such as rules made by hand.
                        type: integer
                      closing:
                        description: How much of that use keeps the paths of left-out guarded routes closed.
                        type: integer
                      draining:
                        description: How much of that use is by hosts that have moved to another ALB.
                        type: integer
                      accountLimit:
                        description: The AWS account's quota, if it is below the group's limit.
                        type: integer
                    required:
                      - resource
                      - used
                      - limit
                balancers:
                  description: The group's ALBs.
                  type: array
                  items:
                    type: object
                    properties:
                      number:
                        type: integer
                        description: The first is 1.
                      name:
                        description: Its name in AWS.
                        type: string
                      address:
                        description: Its DNS name.
                        type: string
                      hosts:
                        description: 'With maxBalancers: the hosts that live on it. One of over 80 characters ends in ~ and a hash.'
                        type: array
                        items:
                          type: string
                      draining:
                        description: The hosts that have moved to another ALB, and are served here too for drainSeconds.
                        type: array
                        items:
                          type: object
                          properties:
                            host:
                              type: string
                              description: The host.
                            until:
                              description: When its rules go. Absent until its Ingresses show the new address.
                              type: string
                              format: date-time
                          required:
                            - host
                      deleteAt:
                        description: When it will be deleted, if it stays empty.
                        type: string
                        format: date-time
                      capacity:
                        description: 'With maxBalancers: use against its limits.'
                        type: array
                        items:
                          type: object
                          properties:
                            resource:
                              type: string
                              description: What is limited.
                            used:
                              type: integer
                              description: How much is in use.
                            limit:
                              type: integer
                              description: How much the load balancer can hold.
                            foreign:
                              description: How much of that use is not this group's, such as rules made by hand.
                              type: integer
                            closing:
                              description: How much of that use keeps the paths of left-out guarded routes closed.
                              type: integer
                            draining:
                              description: How much of that use is by hosts that have moved to another ALB.
                              type: integer
                            accountLimit:
                              description: The AWS account's quota, if it is below the group's limit.
                              type: integer
                          required:
                            - resource
                            - used
                            - limit
                    required:
                      - number
                existing:
                  description: 'With spec.alb.existing: the ALB as it was read. Fragments are judged by this.'
                  type: object
                  properties:
                    arn:
                      type: string
                      description: The ALB's ARN.
                    name:
                      type: string
                      description: Its name.
                    scheme:
                      type: string
                      enum:
                        - internal
                        - internet-facing
                      description: Its scheme.
                    ipAddressType:
                      type: string
                      enum:
                        - ipv4
                        - dualstack
                        - dualstack-without-public-ipv4
                      description: Which addresses it has.
                    listeners:
                      type: array
                      items:
                        type: object
                        properties:
                          port:
                            type: integer
                            description: The port.
                          protocol:
                            type: string
                            enum:
                              - HTTP
                              - HTTPS
                            description: HTTP or HTTPS.
                          redirectTo:
                            description: The HTTPS port to which its default action redirects.
                            type: integer
                        required:
                          - port
                          - protocol
                      description: Its listeners.
                  required:
                    - arn
                    - name
                    - scheme
                    - ipAddressType
                    - listeners
                importedCertificates:
                  description: How many certificates the group has imported into ACM from Secrets.
                  type: integer
                addedCertificates:
                  description: "With spec.alb.existing: the certificates that are not the owner's. Braid removes no others."
                  type: array
                  items:
                    type: object
                    properties:
                      listener:
                        type: string
                        description: The listener's ARN.
                      arn:
                        type: string
                        description: The certificate's ARN.
                    required:
                      - listener
                      - arn
                aws:
                  description: 'For an ALB: where it is, and what the controller may do there.'
                  type: object
                  properties:
                    identity:
                      description: The IAM identity with which the controller writes the ALB.
                      type: string
                    identityError:
                      description: Why the controller could not learn its identity.
                      type: string
                    region:
                      description: The ALB's region.
                      type: string
                    holder:
                      type: string
                      description: CLUSTER/INSTANCE, as in the tags of what this install has made.
                    loadBalancer:
                      type: string
                      description: The ALB's name.
                    vpcId:
                      description: The ALB's VPC.
                      type: string
                    subnets:
                      description: The ALB's subnets.
                      type: array
                      items:
                        type: string
                    denied:
                      type: array
                      items:
                        type: string
                      description: The actions that IAM has denied in the last 15 minutes, and not allowed since.
                  required:
                    - holder
                    - loadBalancer
                    - denied
                controllerWarnings:
                  description: The Warning Events of the last ten minutes on the merged Ingress (at most 10).
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        description: The Event's reason.
                      message:
                        type: string
                        description: Its message.
                    required:
                      - reason
                      - message
                backendsDown:
                  description: The namespaces with served routes whose backends cannot answer (the first 100).
                  type: array
                  items:
                    type: object
                    properties:
                      namespace:
                        type: string
                        description: The namespace.
                      reason:
                        type: string
                        description: NoEndpoints or TargetsUnhealthy.
                      fragments:
                        type: integer
                        description: How many of its Ingresses have that problem.
                    required:
                      - namespace
                      - reason
                      - fragments
                shared:
                  description: The clusters on a shared ALB.
                  type: object
                  properties:
                    members:
                      type: array
                      items:
                        type: object
                        properties:
                          cluster:
                            type: string
                            description: Its name.
                          instance:
                            type: string
                            description: Its install.
                          weight:
                            type: integer
                            description: Its share of the requests.
                          local:
                            description: True for the install that wrote this status.
                            type: boolean
                          missing:
                            description: The routes that another member serves, and this one does not.
                            type: object
                            properties:
                              count:
                                type: integer
                                description: How many there are.
                              routes:
                                type: array
                                items:
                                  type: string
                                description: The hosts and paths of the first 50.
                            required:
                              - count
                              - routes
                          unhealthy:
                            description: The routes for which it has no healthy target.
                            type: object
                            properties:
                              count:
                                type: integer
                                description: How many there are.
                              routes:
                                type: array
                                items:
                                  type: string
                                description: The hosts and paths of the first 50.
                            required:
                              - count
                              - routes
                        required:
                          - cluster
                          - instance
                          - weight
                      description: The earliest first.
                    absent:
                      description: Clusters that spec.alb.shared.weights lists, and that are not on this ALB.
                      type: array
                      items:
                        type: string
                    loneRoutes:
                      type: array
                      items:
                        type: object
                        properties:
                          route:
                            type: string
                            description: The host and path.
                          cluster:
                            type: string
                            description: Who serves it.
                        required:
                          - route
                          - cluster
                      description: Routes that only one cluster serves, whatever its weight (the first 200).
                  required:
                    - members
                    - loneRoutes
                shadowed:
                  description: The Ingresses of spec.shadowClass, to which Braid writes nothing.
                  type: object
                  properties:
                    fragments:
                      type: integer
                      description: How many of the fragments still have that class.
                    problems:
                      type: array
                      items:
                        type: object
                        properties:
                          fragment:
                            type: string
                            description: namespace/name of the Ingress.
                          code:
                            type: string
                            description: The problem code.
                          field:
                            type: string
                            description: Where in the Ingress.
                          message:
                            type: string
                            description: What is wrong, and a way out.
                        required:
                          - fragment
                          - code
                          - field
                          - message
                      description: What their owners would have been told (the first 100, at most 5 of each Ingress).
                    moreProblems:
                      type: integer
                      description: How many problems are not listed.
                  required:
                    - fragments
                    - problems
                    - moreProblems
                problems:
                  description: 'For an admission-only group: what is wrong among the stored objects. Absent if nothing is.'
                  type: object
                  properties:
                    byCode:
                      type: array
                      items:
                        type: object
                        properties:
                          code:
                            type: string
                            description: The problem code.
                          objects:
                            type: integer
                            description: How many objects have it.
                        required:
                          - code
                          - objects
                      description: The counts of all problems.
                    items:
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            type: string
                            description: Ingress, HTTPRoute or GRPCRoute.
                          fragment:
                            type: string
                            description: namespace/name of the object.
                          code:
                            type: string
                            description: The problem code.
                          field:
                            type: string
                            description: Where in the object.
                          message:
                            type: string
                            description: What is wrong, and a way out.
                        required:
                          - kind
                          - fragment
                          - code
                          - field
                          - message
                      description: The first 100, at most 5 of each object.
                  required:
                    - byCode
                    - items
                kept:
                  description: Routes that are served only for graceSeconds or drainSeconds more (the first 500).
                  type: array
                  items:
                    type: object
                    properties:
                      fragment:
                        type: string
                        description: namespace/name of the Ingress that had the route.
                      host:
                        type: string
                        description: Empty for a rule with no host.
                      path:
                        type: string
                        description: The path, and whatever else the route matches on.
                      guards:
                        type: array
                        items:
                          type: string
                        description: The guards that it is served with.
                      movedTo:
                        description: The group that the Ingress has moved to. Absent if the route was removed.
                        type: string
                      until:
                        description: When the route goes. Absent until the new group serves the Ingress.
                        type: string
                        format: date-time
                    required:
                      - fragment
                      - host
                      - path
                      - guards
                enforcedRequirements:
                  description: spec.requirements as the load balancer last had them. By this Braid tells which entries are new.
                  type: array
                  items:
                    type: object
                    properties:
                      host:
                        description: 'A host, or a pattern: *. stands for one label, and **. for one or more. Absent: every host.'
                        type: string
                        maxLength: 253
                        pattern: ^(\*\*?\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      path:
                        default: /
                        description: A path prefix.
                        type: string
                        maxLength: 1024
                        pattern: ^\/[^*? ]*$
                      login:
                        description: A route with a login meets the requirement.
                        type: boolean
                      sources:
                        description: A route with an allow-list inside these ranges meets the requirement.
                        minItems: 1
                        maxItems: 60
                        type: array
                        items:
                          type: string
                          maxLength: 64
                          pattern: ^((0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){3}|[0-9a-fA-F]*:[0-9a-fA-F:]+)\/(0|[1-9][0-9]*)$
                          format: cidr
                unguarded:
                  description: Hashes of the routes that were served before a requirement came, and are still served without its guard.
                  type: array
                  items:
                    type: string
                unusedReservations:
                  description: The hosts and paths of the reservations that name no existing namespace (the first 100).
                  type: array
                  items:
                    type: string
                awaitingHandOver:
                  description: Hashes of the routes that stand by until their backends are healthy, and then take over from another namespace.
                  type: array
                  items:
                    type: string
                leftOut:
                  description: Routes that are stored but not served (the first 500). They hold nothing against a new claim.
                  type: array
                  items:
                    type: object
                    properties:
                      fragment:
                        type: string
                        description: namespace/name of the Ingress.
                      route:
                        type: string
                        description: The host and path.
                      id:
                        type: string
                        description: A hash of the Ingress's uid and the match.
                      code:
                        type: string
                        description: The problem code.
                    required:
                      - fragment
                      - route
                      - id
                      - code
              description: What Braid has built, and what is in use.
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: the name must be at most 63 characters, because it becomes a label on each fragment
