// Tells which addresses are outside a VPC, as those of peered or hybrid pods are. AWS takes such a target only with the
// availability zone `all`. Most installs have none, so a VPC's ranges are read only once AWS has refused a target.
import { inRange } from '../../../routing/request.ts';
import type { AwsClient } from '../aws/client.io.ts';

/** A VPC can gain a range at any time, but one bad address must not cause a read with each sync. */
const FRESH_MS = 60_000;

export class VpcRanges {
  readonly #byVpc = new Map<string, { cidrs: string[]; readAt: number }>();

  /** Returns undefined while the VPC's ranges have not been read. */
  isOutside(vpcId: string, address: string): boolean | undefined {
    return this.#byVpc.get(vpcId)?.cidrs.every((cidr) => !inRange(address, cidr));
  }

  async refresh(aws: AwsClient, vpcId: string, now: number): Promise<void> {
    if (now - (this.#byVpc.get(vpcId)?.readAt ?? -Infinity) < FRESH_MS) return;
    const { Vpcs: [vpc] = [] } = await aws.read(({ ec2 }) => ec2.describeVpcs({ VpcIds: [vpcId] }), 'change');
    const cidrs = [
      ...(vpc?.CidrBlockAssociationSet ?? []).map(({ CidrBlock, CidrBlockState }) => [
        CidrBlock,
        CidrBlockState?.State,
      ]),
      ...(vpc?.Ipv6CidrBlockAssociationSet ?? []).map((each) => [each.Ipv6CidrBlock, each.Ipv6CidrBlockState?.State]),
    ].flatMap(([cidr, state]) => (cidr && state === 'associated' ? cidr : []));
    if (cidrs.length > 0) this.#byVpc.set(vpcId, { cidrs, readAt: now });
  }
}
