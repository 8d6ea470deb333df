// Finds the security group of each target, by reading the network interface that has its address.
import type { Filter, NetworkInterface as Described } from '@aws-sdk/client-ec2';
import { chunks, MaxResults, readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { required } from '../aws/errors.ts';
import { fromTags } from '../aws/tags.io.ts';
import type { Context } from '../context.io.ts';
import { clusterTag, otherClustersHint, type Tags } from '../ownership-tags.ts';
import { chooseGroup, indexInterfaces, isInstance, type NetworkInterface } from './interfaces.ts';

/** EC2 takes 200 values in all of a call's filters together, and one of them names the VPC. */
export const VALUES_PER_FILTER = 199;
/** EC2 may not show a new interface at once. The wait doubles with each miss. */
const FIRST_RETRY_MS = 15_000;
const MAX_RETRY_MS = 3_600_000;
/** One would do, but a Node can outlive its instance. */
const NODES_ASKED_FOR_VPC = 10;

/** A target: an IP address or an instance id, and the name of its node if that is known. */
interface TargetAddress {
  id: string;
  node?: string;
}

type SecurityGroupResult = { securityGroup: string } | { why: string };

const toInterface = (found: Described): NetworkInterface => ({
  id: required(found.NetworkInterfaceId, "a network interface's id"),
  addresses: [
    ...(found.PrivateIpAddresses ?? []).flatMap(({ PrivateIpAddress }) => PrivateIpAddress ?? []),
    ...(found.Ipv6Addresses ?? []).flatMap(({ Ipv6Address }) => Ipv6Address ?? []),
  ],
  prefixes: [
    ...(found.Ipv4Prefixes ?? []).flatMap(({ Ipv4Prefix }) => Ipv4Prefix ?? []),
    ...(found.Ipv6Prefixes ?? []).flatMap(({ Ipv6Prefix }) => Ipv6Prefix ?? []),
  ],
  primaryOf: found.Attachment?.DeviceIndex === 0 ? found.Attachment.InstanceId : undefined,
  securityGroups: (found.Groups ?? []).flatMap(({ GroupId }) => GroupId ?? []),
});

/** Without `IncludeManagedResources`, EC2 hides the interfaces of EKS Auto Mode's nodes. */
const describeInterfaces = (aws: AwsClient, Filters: Filter[]): Promise<Described[]> =>
  readAll(
    aws,
    ({ ec2 }) => ec2.paginateDescribeNetworkInterfaces({ Filters, MaxResults, IncludeManagedResources: true }),
    (page) => page.NetworkInterfaces,
  );

const instanceIdIn = (providerId: string): string[] => /(?:^|\/)(i-\w+)$/.exec(providerId)?.slice(1) ?? [];

/** Finds the VPC of the cluster's nodes. Returns undefined if none is an EC2 instance, as on Fargate. */
export async function vpcOfNodes({ nodes, clusterAws }: Context): Promise<string | undefined> {
  const Values = (await nodes()).flatMap(({ spec }) => instanceIdIn(spec.providerID)).slice(0, NODES_ASKED_FOR_VPC);
  if (Values.length === 0) return undefined;
  const found = await describeInterfaces(clusterAws, [{ Name: 'attachment.instance-id', Values }]);
  return found.find(({ Attachment }) => Attachment?.DeviceIndex === 0)?.VpcId;
}

/** Caches whole network interfaces, so that other pods on the same interface cost no call. */
export class InterfaceCache {
  readonly #context: Context;
  readonly #aws: AwsClient;
  /** The interfaces by id. The one that was read longest ago comes first. */
  readonly #interfaces = new Map<string, NetworkInterface>();
  readonly #tags = new Map<string, Tags>();
  #misses = new Map<string, { retryAt: number; waitMs: number }>();

  constructor(context: Context) {
    this.#context = context;
    this.#aws = context.clusterAws;
  }

  /** When a target that has no interface is next looked for. */
  get retryAt(): number {
    return [...this.#misses.values()].reduce((soonest, { retryAt }) => Math.min(soonest, retryAt), Infinity);
  }

  /** Reads again the interfaces that were read longest ago, as many as one call can name. */
  async refresh(vpcId: string): Promise<void> {
    const ids = [...this.#interfaces.keys()].slice(0, VALUES_PER_FILTER);
    const before = ids.map((id) => this.#interfaces.get(id));
    await this.#read(vpcId, 'network-interface-id', ids);
    for (const [at, id] of ids.entries()) if (this.#interfaces.get(id) === before[at]) this.#interfaces.delete(id);
  }

  /** Returns, by each target's id, its security group or the reason why none was found. */
  async find(
    vpcId: string,
    targets: TargetAddress[],
    { resync }: { resync: boolean },
  ): Promise<Map<string, SecurityGroupResult>> {
    const { now, eksCluster } = this.#context;
    const withoutInterface = (some: TargetAddress[], index = this.#index()) => some.filter(({ id }) => !index(id));
    const before = this.#index();
    const due = withoutInterface(targets, before).filter(({ id }) => (this.#misses.get(id)?.retryAt ?? 0) <= now());
    const addresses = due.map(({ id }) => id).filter((id) => !isInstance(id));
    const v4 = addresses.filter((id) => !id.includes(':'));
    const v6 = addresses.filter((id) => id.includes(':'));
    await this.#read(vpcId, 'addresses.private-ip-address', v4);
    await this.#read(vpcId, 'ipv6-addresses.ipv6-address', v6);
    // No filter matches an address inside a delegated prefix, so those are found through their node.
    await this.#read(vpcId, 'attachment.instance-id', await this.#instancesOf(withoutInterface(due)));

    const interfaceOf = due.length > 0 ? this.#index() : before;
    const tried = new Set(due.map(({ id }) => id));
    this.#misses = new Map(
      withoutInterface(targets, interfaceOf).map(({ id }) => {
        const last = this.#misses.get(id);
        const waitMs = last ? Math.min(last.waitMs * 2, MAX_RETRY_MS) : FIRST_RETRY_MS;
        return [id, last && !tried.has(id) ? last : { retryAt: now() + waitMs, waitMs }];
      }),
    );
    const used = new Set(targets.flatMap(({ id }) => interfaceOf(id) ?? []));
    // Unused interfaces are forgotten: a pod's own interface is deleted with it, and its address may reappear on
    // another.
    for (const each of this.#interfaces.values()) if (!used.has(each)) this.#interfaces.delete(each.id);

    const groupOf = (each: NetworkInterface) => chooseGroup(each, eksCluster, (id) => this.#tags.get(id));
    const undecided = [...used].filter((each) => !groupOf(each)).flatMap(({ securityGroups }) => securityGroups);
    await this.#readTags(undecided.filter((id) => resync || !this.#tags.has(id)));

    const findingOf = (id: string): SecurityGroupResult => {
      const found = interfaceOf(id);
      if (!found) return { why: `${id} has no network interface in ${vpcId}` };
      const securityGroup = groupOf(found);
      if (securityGroup) return { securityGroup };
      const hint = otherClustersHint(
        eksCluster,
        found.securityGroups.map((each) => this.#tags.get(each) ?? {}),
      );
      return {
        why: `no security group of ${found.id} (${id}) has the tag ${clusterTag(eksCluster)}${hint && `. ${hint}`}`,
      };
    };
    return new Map(targets.map(({ id }) => [id, findingOf(id)]));
  }

  #index() {
    return indexInterfaces([...this.#interfaces.values()]);
  }

  async #instancesOf(targets: TargetAddress[]): Promise<string[]> {
    const names = new Set(targets.flatMap(({ id, node }) => (isInstance(id) ? [] : (node ?? []))));
    const nodes = names.size > 0 ? await this.#context.nodes() : [];
    const hosts = nodes.filter(({ metadata }) => names.has(metadata.name)).map(({ spec }) => spec.providerID);
    return [...targets.map(({ id }) => id), ...hosts].flatMap(instanceIdIn);
  }

  async #read(vpcId: string, Name: string, values: string[]): Promise<void> {
    for (const Values of chunks([...new Set(values)], VALUES_PER_FILTER)) {
      const Filters = [
        { Name: 'vpc-id', Values: [vpcId] },
        { Name, Values },
      ];
      for (const each of (await describeInterfaces(this.#aws, Filters)).map(toInterface)) {
        this.#interfaces.delete(each.id);
        this.#interfaces.set(each.id, each);
      }
    }
  }

  async #readTags(ids: string[]): Promise<void> {
    for (const Values of chunks([...new Set(ids)], VALUES_PER_FILTER)) {
      const Filters = [{ Name: 'group-id', Values }];
      const found = await readAll(
        this.#aws,
        ({ ec2 }) => ec2.paginateDescribeSecurityGroups({ Filters, MaxResults }),
        (page) => page.SecurityGroups,
      );
      for (const id of Values) this.#tags.set(id, fromTags(found.find(({ GroupId }) => GroupId === id)?.Tags));
    }
  }
}
