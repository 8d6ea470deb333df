// Judges an ALB that somebody else owns, and says what Braid records of it.
import { listOf } from '../../../group/problems.ts';
import type { GroupStatus } from '../../../group/status.ts';
import type { LiveListener, LiveLoadBalancer } from '../balancer/live.ts';
import type { NotReadyReason } from '../balancer/not-ready-reason.ts';
import { GROUP_TAG } from '../ownership-tags.ts';
import type { ExistingSettings } from './settings.ts';

export interface ExistingListener extends LiveListener {
  /** The target groups that its default action forwards to. */
  defaultTargetGroups: string[];
}

export interface ExistingAlb {
  loadBalancer: LiveLoadBalancer;
  listeners: ExistingListener[];
}

/** The tags by which a controller marks an ALB, all of whose rules it takes to be its own. */
const MANAGERS = [
  { tag: 'elbv2.k8s.aws/cluster', name: 'the AWS Load Balancer Controller' },
  { tag: 'ingress.k8s.aws/stack', name: 'the AWS Load Balancer Controller' },
  { tag: 'ingress.eks.amazonaws.com/stack', name: 'EKS Auto Mode' },
  { tag: GROUP_TAG, name: 'another IngressGroup' },
];

export const nameInArn = (arn: string): string => arn.split('/').at(-2) ?? arn;

export const isNamedBy = ({ arn, tags = {} }: ExistingSettings, balancer: LiveLoadBalancer): boolean =>
  arn ? balancer.arn === arn : Object.entries(tags).every(([key, value]) => balancer.tags[key] === value);

export function notFound({ arn }: ExistingSettings, found: LiveLoadBalancer[]): NotReadyReason {
  if (found.length > 1) {
    const names = listOf(found.map((each) => nameInArn(each.arn)).toSorted());
    return {
      reason: 'AmbiguousLoadBalancer',
      message: `Several ALBs have spec.alb.existing.tags (${names}). Add a tag, or give the arn.`,
    };
  }
  const sought = arn ? `the ALB ${arn}` : 'an ALB with spec.alb.existing.tags';
  return {
    reason: 'LoadBalancerNotFound',
    message: `The account and region do not have ${sought}. Create it, or correct spec.alb.existing.`,
  };
}

export function whyUnusable({ loadBalancer, listeners }: ExistingAlb): NotReadyReason | undefined {
  const name = nameInArn(loadBalancer.arn);
  const manager = MANAGERS.find(({ tag }) => tag in loadBalancer.tags);
  if (manager) {
    return {
      reason: 'ManagedByOthers',
      message: `The ALB "${name}" has the tag ${manager.tag}, so ${manager.name} manages it, and could delete this group's rules. Braid writes nothing to it. Name another ALB.`,
    };
  }
  return listeners.length > 0
    ? undefined
    : { reason: 'NoListeners', message: `The ALB "${name}" has no listener. Have its owner add one.` };
}

/** The value of `status.existing`. A listener whose default is a redirect to HTTPS gets no rules, which would undo that. */
export function existingStatus({ loadBalancer, listeners }: ExistingAlb): NonNullable<GroupStatus['existing']> {
  const { arn, scheme, ipAddressType } = loadBalancer;
  const httpsPorts = listeners.filter(({ protocol }) => protocol === 'HTTPS').map(({ port }) => port);
  return {
    arn,
    name: nameInArn(arn),
    scheme: scheme === 'internal' ? scheme : 'internet-facing',
    ipAddressType:
      ipAddressType === 'dualstack' || ipAddressType === 'dualstack-without-public-ipv4' ? ipAddressType : 'ipv4',
    listeners: listeners
      .toSorted((a, b) => a.port - b.port)
      .map(({ port, protocol, defaultAction }) => {
        if (protocol === 'HTTPS') return { port, protocol };
        const redirectTo = httpsPorts.find((each) => each === defaultAction);
        return { port, protocol: 'HTTP', ...(redirectTo && { redirectTo }) };
      }),
  };
}
