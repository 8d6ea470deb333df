// Creates the load balancer itself, and updates its subnets, security groups, attributes and tags.
import { vpcOfNodes } from '../access/interfaces.io.ts';
import { codeOf, describeError, toAwsError } from '../aws/errors.ts';
import { toTags, withTags } from '../aws/tags.io.ts';
import { clusterTag, resourceTags, type Tags } from '../ownership-tags.ts';
import { albSettingsOf } from '../settings.ts';
import { identityTags } from './cluster-identity.ts';
import { authorizeMissing, desiredPermissions, revokeSurplus } from './ip-permissions.io.ts';
import type { LiveLoadBalancer } from './live.ts';
import { firstMemberTags, type Joiner, retryJoinSoon } from './membership.io.ts';
import { membershipOf } from './membership.ts';
import type { NotReadyReason } from './not-ready-reason.ts';
import { fromLoadBalancer, readSubnets } from './observe.io.ts';
import {
  chooseSubnets,
  existingPlacement,
  findUnownedConflict,
  nameTaken,
  type Placement,
  subnetFilters,
} from './placement.ts';
import {
  isRefusedSetting,
  isSharing,
  otherPrimary,
  providerRefused,
  type ReconcileContext,
  reportStuck,
  tryChange,
} from './reconcile-context.io.ts';
import { recordFor, recordTag, withRecord } from './records.ts';
import { ensureManagedSecurityGroup, resolveCustomSecurityGroups, syncSecurityGroups } from './security-groups.io.ts';
import { ensureTags, removeTags, setDeletionProtection, syncAttributes, syncTags } from './tags-and-attributes.io.ts';

async function desiredPlacement(context: ReconcileContext, vpcId?: string): Promise<Placement | NotReadyReason> {
  const { aws, eksCluster, group, live, cache } = context;
  const filters = subnetFilters(group);
  const cacheKey = JSON.stringify(filters);
  const found = await cache.subnets.get(cacheKey, () =>
    readSubnets(aws, { ...filters, ...(vpcId && { 'vpc-id': [vpcId] }) }),
  );
  const placement = chooseSubnets(eksCluster, group, found, live.loadBalancer?.subnets);
  if (!('reason' in placement)) return placement;
  cache.subnets.forget(cacheKey);
  return vpcId ? { ...placement, message: `${placement.message} Braid looked in ${vpcId}.` } : placement;
}

/** The VPC in which to look for subnets. With a role or with subnet ids, the ALB may be in another than the cluster's. */
const defaultVpcOf = async (context: ReconcileContext): Promise<string | undefined> =>
  context.role || albSettingsOf(context.group).subnets?.ids ? undefined : vpcOfNodes(context);

function initialTags(context: ReconcileContext, customSecurityGroups: string[]): Tags {
  const { scope, group, clusterUid } = context;
  return {
    ...withRecord(albSettingsOf(group).tags),
    ...(customSecurityGroups.length > 0 && { [recordTag('security-groups')]: recordFor(customSecurityGroups) }),
    ...resourceTags(scope),
    ...identityTags(scope, {}, clusterUid),
    ...(isSharing(context) && firstMemberTags(context)),
  };
}

async function create(context: ReconcileContext, { vpcId, subnets }: Placement): Promise<NotReadyReason | undefined> {
  const { aws, scope, live, group, clusterUid } = context;
  const { scheme, ipAddressType, attributes } = albSettingsOf(group);
  const custom = await resolveCustomSecurityGroups(context, vpcId);
  if ('reason' in custom) return custom;
  const managed = await ensureManagedSecurityGroup(context, vpcId);
  await ensureTags(context, managed, identityTags(scope, managed.tags, clusterUid));
  const permissions = desiredPermissions(context, managed);
  await authorizeMissing(context, managed, permissions);
  // The security group may be left from a load balancer that somebody deleted, and admit more than it should.
  await revokeSurplus(context, managed, permissions);

  const logFields = { loadBalancer: scope.loadBalancer, scheme, subnets };
  const { LoadBalancers = [] } = await aws.write('CreateLoadBalancer', logFields, ({ elb }) =>
    elb.createLoadBalancer({
      Name: scope.loadBalancer,
      Type: 'application',
      Scheme: scheme,
      IpAddressType: ipAddressType,
      Subnets: subnets,
      SecurityGroups: [managed.id, ...custom],
      Tags: toTags(initialTags(context, custom)),
    }),
  );
  // CreateLoadBalancer also succeeds if somebody else has just made one with the same settings, so the tags are checked.
  const [created] = await withTags(aws, LoadBalancers, (balancer) => balancer.LoadBalancerArn);
  if (!created || membershipOf(scope, group, created.tags, clusterUid) !== 'member') {
    if (created && isSharing(context)) return retryJoinSoon(context);
    throw new Error(`load balancer ${scope.loadBalancer} lacks our tags`);
  }
  live.loadBalancer = fromLoadBalancer(created.item, created.tags);
  if (isSharing(context)) await setDeletionProtection(context, live.loadBalancer, true);
  await syncAttributes(context, live.loadBalancer, attributes);
  return undefined;
}

/** If both the subnets and the address type change, one call sets the two, because each can depend on the other. */
async function syncSubnetsAndAddressType(context: ReconcileContext, balancer: LiveLoadBalancer): Promise<void> {
  const { aws, group } = context;
  const placement = await desiredPlacement(context, balancer.vpcId);
  if ('reason' in placement) reportStuck(context, placement);
  const { subnets } = 'reason' in placement ? balancer : placement;
  const { ipAddressType } = albSettingsOf(group);
  const input = { LoadBalancerArn: balancer.arn, IpAddressType: ipAddressType };
  if (subnets.length !== balancer.subnets.length || subnets.some((id) => !balancer.subnets.includes(id))) {
    await aws.write('SetSubnets', { subnets, ipAddressType }, ({ elb }) =>
      elb.setSubnets({ ...input, Subnets: subnets }),
    );
  } else if (ipAddressType !== balancer.ipAddressType) {
    await aws.write('SetIpAddressType', { ipAddressType }, ({ elb }) => elb.setIpAddressType(input));
  }
  balancer.subnets = subnets;
  balancer.ipAddressType = ipAddressType;
}

async function update(context: ReconcileContext, balancer: LiveLoadBalancer): Promise<void> {
  const { scope, group, clusterUid, signal, log } = context;
  const managed = await ensureManagedSecurityGroup(context, balancer.vpcId);
  // The uid on the load balancer outranks the one on the security group, so it is written first.
  for (const resource of [balancer, managed]) {
    await tryChange(context, "record the cluster's id", () =>
      ensureTags(context, resource, identityTags(scope, resource.tags, clusterUid)),
    );
  }
  // Format version 1 gave the security group the cluster's tag, by which Karpenter would attach it to nodes.
  await tryChange(context, 'untag the security group', () => removeTags(context, managed, [clusterTag(scope.cluster)]));
  // A secondary member changes only its own security group.
  if (otherPrimary(context)) {
    await syncSecurityGroups(context, balancer, 'before the rules');
    await syncTags(context, managed);
    return;
  }
  try {
    await syncSecurityGroups(context, balancer, 'before the rules');
  } catch (error) {
    // The listeners' rules carry guards too, so they must not wait for EC2. The security groups are synced again after
    // the rules, and a failure then ends the reconcile.
    signal.throwIfAborted();
    log.warn({ error: describeError(error) }, 'could not narrow the security groups before the rules');
  }
  await tryChange(context, 'set the subnets or the address type', () => syncSubnetsAndAddressType(context, balancer));
  await syncAttributes(context, balancer, albSettingsOf(group).attributes);
  await syncTags(context, balancer);
  await syncTags(context, managed);
}

/** Creates, joins or updates the load balancer. Returns a reason if there is still none that this cluster can use. */
export async function ensureLoadBalancer(
  context: ReconcileContext,
  joiner: Joiner,
  vpcId?: string,
): Promise<NotReadyReason | undefined> {
  const { scope, group, live } = context;
  const placement = live.loadBalancer
    ? existingPlacement(scope, group, live.loadBalancer)
    : await desiredPlacement(context, vpcId ?? (await defaultVpcOf(context)));
  if ('reason' in placement) return placement;
  const conflict = findUnownedConflict(scope, group, live, placement.vpcId);
  if (conflict) return conflict;
  try {
    if (!live.loadBalancer) return await create(context, placement);
    const notJoined = await joiner.sync(context, live.loadBalancer);
    if (!notJoined) await update(context, live.loadBalancer);
    return notJoined;
  } catch (error) {
    if (codeOf(error) === 'DuplicateLoadBalancerName') {
      return isSharing(context) ? retryJoinSoon(context) : nameTaken(scope, 'has other settings');
    }
    if (!isRefusedSetting(error)) throw error;
    return providerRefused('set up the load balancer', toAwsError(error));
  }
}
