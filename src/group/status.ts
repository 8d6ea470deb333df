// What the aggregator writes on an IngressGroup.
import * as z from 'zod';
import { createValueSharer } from '../routing/shared-values.ts';
import { requirement } from './fields.ts';

const condition = z.object({
  type: z.string().describe('Ready, or WeightsResolved.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string().describe('Why, in one word.'),
  message: z.string().describe('Why, in a sentence.'),
  lastTransitionTime: z.string().meta({ format: 'date-time' }).describe('When the status last changed.'),
  observedGeneration: z.int().optional().describe('The generation of the spec that this is about.'),
});

/**
 * The version of what this release stores. A release raises it if it serves some stored routes differently from the
 * last.
 */
export const FORMAT_VERSION = 2;

const routeList = (description: string) =>
  z
    .object({
      count: z.int().describe('How many there are.'),
      routes: z.array(z.string()).describe('The hosts and paths of the first 50.'),
    })
    .optional()
    .describe(description);

const capacityUse = z.object({
  resource: z.string().describe('What is limited.'),
  used: z.int().describe('How much is in use.'),
  limit: z.int().describe('How much the load balancer can hold.'),
  foreign: z.int().optional().describe("How much of that use is not this group's, such as rules made by hand."),
  closing: z.int().optional().describe('How much of that use keeps the paths of left-out guarded routes closed.'),
  draining: z.int().optional().describe('How much of that use is by hosts that have moved to another ALB.'),
  accountLimit: z.int().optional().describe("The AWS account's quota, if it is below the group's limit."),
});

const time = z.string().meta({ format: 'date-time' });

const balancer = z.object({
  number: z.int().describe('The first is 1.'),
  name: z.string().optional().describe('Its name in AWS.'),
  address: z.string().optional().describe('Its DNS name.'),
  hosts: z
    .array(z.string())
    .optional()
    .describe('With maxBalancers: the hosts that live on it. One of over 80 characters ends in ~ and a hash.'),
  draining: z
    .array(
      z.object({
        host: z.string().describe('The host.'),
        until: time.optional().describe('When its rules go. Absent until its Ingresses show the new address.'),
      }),
    )
    .optional()
    .describe('The hosts that have moved to another ALB, and are served here too for drainSeconds.'),
  deleteAt: time.optional().describe('When it will be deleted, if it stays empty.'),
  capacity: z.array(capacityUse).optional().describe('With maxBalancers: use against its limits.'),
});

export type CapacityUse = z.output<typeof capacityUse>;
export type BalancerStatus = z.output<typeof balancer>;

export const groupStatus = z.object({
  formatVersion: z.int().optional().describe('The format version of the release that serves the group. Absent: 1.'),
  observedGeneration: z.int().optional().describe('The generation of the spec that this status is about.'),
  conditions: z
    .array(condition)
    .optional()
    .describe(
      'Ready is True when the load balancer is active and has every served route. WeightsResolved is False while spec.alb.shared.weights names a cluster that is not on the ALB.',
    ),
  address: z
    .string()
    .optional()
    .describe("The load balancer's DNS name or IP address. Of several, it is the first one's."),
  fragments: z.int().optional().describe('How many Ingresses and Gateway routes are in the group.'),
  routes: z.int().optional().describe('How many routes are served.'),
  namespaces: z
    .array(
      z.object({
        name: z.string().describe('The namespace.'),
        routes: z.int().describe('Its routes that count against the quota.'),
        quota: z.int().optional().describe('Its quota, if it has one.'),
        capacity: z
          .array(
            z.object({
              resource: z.string().describe('rules, targetGroups or certificates.'),
              used: z.int().describe('How much the namespace uses.'),
              limit: z.int().optional().describe('How much it may use, if that is limited.'),
            }),
          )
          .overwrite(createValueSharer())
          .optional()
          .describe("Its use of the load balancer's own limits."),
      }),
    )
    .optional()
    .describe('Use against quota.'),
  capacity: z
    .array(capacityUse)
    .optional()
    .describe(
      "Use against the load balancer's limits. With maxBalancers, these are the sums for as many as are allowed.",
    ),
  balancers: z.array(balancer).optional().describe("The group's ALBs."),
  existing: z
    .object({
      arn: z.string().describe("The ALB's ARN."),
      name: z.string().describe('Its name.'),
      scheme: z.enum(['internal', 'internet-facing']).describe('Its scheme.'),
      ipAddressType: z.enum(['ipv4', 'dualstack', 'dualstack-without-public-ipv4']).describe('Which addresses it has.'),
      listeners: z
        .array(
          z.object({
            port: z.int().describe('The port.'),
            protocol: z.enum(['HTTP', 'HTTPS']).describe('HTTP or HTTPS.'),
            redirectTo: z.int().optional().describe('The HTTPS port to which its default action redirects.'),
          }),
        )
        .describe('Its listeners.'),
    })
    .optional()
    .describe('With spec.alb.existing: the ALB as it was read. Fragments are judged by this.'),
  importedCertificates: z
    .int()
    .optional()
    .describe('How many certificates the group has imported into ACM from Secrets.'),
  addedCertificates: z
    .array(
      z.object({
        listener: z.string().describe("The listener's ARN."),
        arn: z.string().describe("The certificate's ARN."),
      }),
    )
    .optional()
    .describe("With spec.alb.existing: the certificates that are not the owner's. Braid removes no others."),
  aws: z
    .object({
      identity: z.string().optional().describe('The IAM identity with which the controller writes the ALB.'),
      identityError: z.string().optional().describe('Why the controller could not learn its identity.'),
      region: z.string().optional().describe("The ALB's region."),
      holder: z.string().describe('CLUSTER/INSTANCE, as in the tags of what this install has made.'),
      loadBalancer: z.string().describe("The ALB's name."),
      vpcId: z.string().optional().describe("The ALB's VPC."),
      subnets: z.array(z.string()).optional().describe("The ALB's subnets."),
      denied: z
        .array(z.string())
        .describe('The actions that IAM has denied in the last 15 minutes, and not allowed since.'),
    })
    .optional()
    .describe('For an ALB: where it is, and what the controller may do there.'),
  controllerWarnings: z
    .array(
      z.object({ reason: z.string().describe("The Event's reason."), message: z.string().describe('Its message.') }),
    )
    .optional()
    .describe('The Warning Events of the last ten minutes on the merged Ingress (at most 10).'),
  backendsDown: z
    .array(
      z.object({
        namespace: z.string().describe('The namespace.'),
        reason: z.string().describe('NoEndpoints or TargetsUnhealthy.'),
        fragments: z.int().describe('How many of its Ingresses have that problem.'),
      }),
    )
    .optional()
    .describe('The namespaces with served routes whose backends cannot answer (the first 100).'),
  shared: z
    .object({
      members: z
        .array(
          z.object({
            cluster: z.string().describe('Its name.'),
            instance: z.string().describe('Its install.'),
            weight: z.int().describe('Its share of the requests.'),
            local: z.boolean().optional().describe('True for the install that wrote this status.'),
            missing: routeList('The routes that another member serves, and this one does not.'),
            unhealthy: routeList('The routes for which it has no healthy target.'),
          }),
        )
        .describe('The earliest first.'),
      absent: z
        .array(z.string())
        .optional()
        .describe('Clusters that spec.alb.shared.weights lists, and that are not on this ALB.'),
      loneRoutes: z
        .array(
          z.object({
            route: z.string().describe('The host and path.'),
            cluster: z.string().describe('Who serves it.'),
          }),
        )
        .describe('Routes that only one cluster serves, whatever its weight (the first 200).'),
    })
    .optional()
    .describe('The clusters on a shared ALB.'),
  shadowed: z
    .object({
      fragments: z.int().describe('How many of the fragments still have that class.'),
      problems: z
        .array(
          z.object({
            fragment: z.string().describe('namespace/name of the Ingress.'),
            code: z.string().describe('The problem code.'),
            field: z.string().describe('Where in the Ingress.'),
            message: z.string().describe('What is wrong, and a way out.'),
          }),
        )
        .describe('What their owners would have been told (the first 100, at most 5 of each Ingress).'),
      moreProblems: z.int().describe('How many problems are not listed.'),
    })
    .optional()
    .describe('The Ingresses of spec.shadowClass, to which Braid writes nothing.'),
  problems: z
    .object({
      byCode: z
        .array(
          z.object({
            code: z.string().describe('The problem code.'),
            objects: z.int().describe('How many objects have it.'),
          }),
        )
        .describe('The counts of all problems.'),
      items: z
        .array(
          z.object({
            kind: z.string().describe('Ingress, HTTPRoute or GRPCRoute.'),
            fragment: z.string().describe('namespace/name of the object.'),
            code: z.string().describe('The problem code.'),
            field: z.string().describe('Where in the object.'),
            message: z.string().describe('What is wrong, and a way out.'),
          }),
        )
        .describe('The first 100, at most 5 of each object.'),
    })
    .optional()
    .describe('For an admission-only group: what is wrong among the stored objects. Absent if nothing is.'),
  kept: z
    .array(
      z.object({
        fragment: z.string().describe('namespace/name of the Ingress that had the route.'),
        host: z.string().describe('Empty for a rule with no host.'),
        path: z.string().describe('The path, and whatever else the route matches on.'),
        guards: z.array(z.string()).describe('The guards that it is served with.'),
        movedTo: z
          .string()
          .optional()
          .describe('The group that the Ingress has moved to. Absent if the route was removed.'),
        until: time.optional().describe('When the route goes. Absent until the new group serves the Ingress.'),
      }),
    )
    .optional()
    .describe('Routes that are served only for graceSeconds or drainSeconds more (the first 500).'),
  enforcedRequirements: z
    .array(requirement)
    .optional()
    .describe('spec.requirements as the load balancer last had them. By this Braid tells which entries are new.'),
  unguarded: z
    .array(z.string())
    .optional()
    .describe(
      'Hashes of the routes that were served before a requirement came, and are still served without its guard.',
    ),
  unusedReservations: z
    .array(z.string())
    .optional()
    .describe('The hosts and paths of the reservations that name no existing namespace (the first 100).'),
  awaitingHandOver: z
    .array(z.string())
    .optional()
    .describe(
      'Hashes of the routes that stand by until their backends are healthy, and then take over from another namespace.',
    ),
  leftOut: z
    .array(
      z.object({
        fragment: z.string().describe('namespace/name of the Ingress.'),
        route: z.string().describe('The host and path.'),
        id: z.string().describe("A hash of the Ingress's uid and the match."),
        code: z.string().describe('The problem code.'),
      }),
    )
    .optional()
    .describe('Routes that are stored but not served (the first 500). They hold nothing against a new claim.'),
});

export type GroupStatus = z.output<typeof groupStatus>;
