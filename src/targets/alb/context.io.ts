// What every part of one group's ALB is given to work with.
import type { Logger } from 'pino';
import type { TargetDeps } from '../../core/target/target.ts';
import type { AwsClient } from './aws/client.io.ts';
import type { CallerIdentity } from './aws/identity.io.ts';
import type { TargetGroupLister } from './backends/target-group-lister.io.ts';
import type { VpcRanges } from './backends/vpc-ranges.io.ts';
import type { CertificateCache } from './balancer/certificate-cache.io.ts';
import type { Scope } from './ownership-tags.ts';
import type { ImportState } from './imported/state.ts';

export interface Context extends TargetDeps {
  /** The client of the load balancer's account. */
  aws: AwsClient;
  /** The client of the cluster's own account, which has the nodes. */
  clusterAws: AwsClient;
  /** Set if `aws` is reached by assuming a role. With no `clusterVpcId`, the cluster is in the load balancer's VPC. */
  role?: { arn: string; account: string; clusterVpcId?: string };
  /** The caches that all groups with the same credentials share. */
  account: {
    targetGroups: TargetGroupLister;
    certificates: CertificateCache;
    vpcRanges: VpcRanges;
    identity: CallerIdentity;
  };
  scope: Scope;
  /** The state of the group's imported certificates, as of the present reconcile. */
  imports: () => ImportState;
  /** The name in the `kubernetes.io/cluster/` tags that EKS and its tools put on subnets and security groups. */
  eksCluster: string;
  /**
   * Returns the uid of the kube-system namespace, which tells apart two clusters of one name. Nothing is written while
   * it returns undefined. `braid evict` acts for another cluster and leaves this out, so that the name alone counts.
   */
  clusterId?: () => string | undefined;
  log: Logger;
  /** Aborts when this replica stops leading. Work in the background must then end. */
  signal: AbortSignal;
  /** Milliseconds on a clock that only goes forward. */
  now: () => number;
}

/**
 * How much of its cache a part should read again from AWS. It reads `all` at the start and after a failure. On a
 * `routine` resync it looks for drift, within a small budget of reads. When only the cluster has changed, it reads
 * `none`.
 */
export type RefreshMode = 'all' | 'routine' | 'none';
