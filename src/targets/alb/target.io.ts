// Implements the core's `Target` for ALBs, with one `GroupAlbs` for each group, for as long as this replica leads.
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Owner, SecretsOf, Target, TargetDeps } from '../../core/target/target.ts';
import type { Group } from '../../group/group.ts';
import { Alb, type AlbOptions } from './alb.io.ts';
import { accountOf, createAccounts } from './aws/accounts.io.ts';
import type { AwsClient, ClientConfig } from './aws/client.io.ts';
import { CallerIdentity } from './aws/identity.io.ts';
import { TargetGroupLister } from './backends/target-group-lister.io.ts';
import { VpcRanges } from './backends/vpc-ranges.io.ts';
import { CertificateCache } from './balancer/certificate-cache.io.ts';
import type { NotReadyReason } from './balancer/not-ready-reason.ts';
import type { Context } from './context.io.ts';
import type { PodTargets } from './gates/gates.io.ts';
import type { PodTarget } from './gates/state.ts';
import { fitsInTags, type Scope, scopeOf, targetGroupPrefix } from './ownership-tags.ts';
import { albSettingsOf } from './settings.ts';
import { GroupAlbs } from './several/group-albs.io.ts';
import { podTargetsOf } from './targets-in-use.ts';
import type { X509Certificate } from 'node:crypto';
import { Importer } from './imported/importer.io.ts';

export interface AlbTargetOptions extends TargetDeps, AlbOptions {
  owner: Owner;
  /** The cluster's name in EKS, if that differs from `owner.cluster`. */
  eksClusterName?: string;
  /** Returns the uid that tells this cluster from another of the same name. */
  clusterId?: () => string | undefined;
  log: Logger;
  /** No call to AWS begins once this has aborted, not even a retry. */
  signal: AbortSignal;
  now?: () => number;
  /** Replaces the public certificate authorities. */
  trustedRoots?: () => X509Certificate[];
  /** Settings for the SDK's clients, which otherwise configure themselves from the environment. */
  clientConfig?: ClientConfig;
}

const INVALID_CLUSTER_NAME: NotReadyReason = {
  reason: 'InvalidClusterName',
  message:
    "The cluster's and the instance's names go into AWS tags. Use only letters, digits and . _ - and at most 103 characters for the two together.",
};

/**
 * Makes a client refuse writes while `mayWrite` is false. Work in the background, such as registering targets, must
 * also stop once another cluster holds the load balancer.
 */
const withWriteGuard = (client: AwsClient, mayWrite: () => boolean): AwsClient => ({
  ...client,
  async write(operation, details, call) {
    if (!mayWrite()) throw new Error(`${operation} was not sent: the load balancer may be another cluster's`);
    return client.write(operation, details, call);
  },
});

export function createAlbTarget(options: AlbTargetOptions): Target & PodTargets {
  const { owner, signal, clientConfig, now = () => performance.now() } = options;
  const clientFor = createAccounts(clientConfig, `${owner.instance}@${owner.cluster}`, signal);
  const byGroup = new Map<string, GroupAlbs>();
  /** The role that each entry was made with. A group that is deleted by force and created again may name another. */
  const roleArns = new WeakMap<GroupAlbs, string | undefined>();
  const accounts = new Map<string | undefined, Context['account']>();

  function scopeFor(group: Group, number = 1): Scope {
    const scope = scopeOf(owner, group, number);
    return albSettingsOf(group).existing ? { ...scope, clusterUid: options.clusterId?.() } : scope;
  }

  function contextOf(group: Group, number: number, mayWrite: () => boolean, imports: Context['imports']): Context {
    const scope = scopeFor(group, number);
    const arn = albSettingsOf(group).roleArn;
    const log = options.log.child({ group: scope.group, ...(number > 1 && { balancer: number }) });
    const aws = withWriteGuard(clientFor(log, arn), mayWrite);
    const role = arn === undefined ? undefined : { arn, account: accountOf(arn), clusterVpcId: options.vpcId };
    const account = accounts.get(arn) ?? {
      targetGroups: new TargetGroupLister(),
      certificates: new CertificateCache(),
      vpcRanges: new VpcRanges(),
      identity: new CallerIdentity(),
    };
    accounts.set(arn, account);
    const clusterAws = role ? withWriteGuard(clientFor(log), mayWrite) : aws;
    // Each call replaces the Secrets that are watched for its part, so each ALB needs a part of its own.
    const secretsOf: SecretsOf = (name, keys, part = `ALB ${number}`) => options.secretsOf(name, keys, part);
    const eksCluster = options.eksClusterName ?? owner.cluster;
    return { ...options, scope, eksCluster, log, now, aws, role, account, clusterAws, secretsOf, imports };
  }

  function albsOf(group: Group): GroupAlbs {
    const known = byGroup.get(group.metadata.name);
    const { roleArn, existing } = albSettingsOf(group);
    const isSameAlb = isDeepStrictEqual(known?.first.scope, scopeFor(group));
    if (known && isSameAlb && roleArns.get(known) === roleArn) return known;
    const imports = () => albs.imports;
    function create(number: number): Alb {
      const context = contextOf(group, number, () => alb.mayWrite, imports);
      const alb: Alb = new Alb(context, roleArn ? { ...options, vpcId: undefined } : options, existing !== undefined);
      return alb;
    }
    const context = contextOf(group, 1, () => albs.first.mayWrite, imports);
    const albs: GroupAlbs = new GroupAlbs(context, create, new Importer(context, options.trustedRoots));
    roleArns.set(albs, roleArn);
    byGroup.set(group.metadata.name, albs);
    return albs;
  }

  return {
    async observe(group, { resync, isAwaited = () => false }) {
      if (!fitsInTags(owner))
        return {
          routeOwners: new Map(),
          apply: async () => ({ notReady: INVALID_CLUSTER_NAME, waiting: new Map(), problems: [] }),
        };
      return albsOf(group).observe(group, resync, isAwaited);
    },

    syncEndpoints: async (group) => byGroup.get(group.metadata.name)?.syncEndpoints(),

    statusOf: ({ metadata }) => ({ aws: byGroup.get(metadata.name)?.first.awsStatus() }),

    podTargets() {
      const byPod = new Map<string, PodTarget[]>();
      for (const [group, albs] of byGroup) {
        for (const [pod, podTarget] of albs.all().flatMap(({ backends }) => podTargetsOf(group, backends.targets())))
          byPod.set(pod, [...(byPod.get(pod) ?? []), podTarget]);
      }
      return byPod;
    },

    async healthOf({ group, targetGroup }) {
      const albs = byGroup.get(group)?.all();
      const alb = albs?.find(({ scope }) => targetGroup.startsWith(targetGroupPrefix(scope)));
      return (await alb?.backends.checkedTargets(targetGroup)) ?? new Map();
    },

    async remove(group) {
      if (!fitsInTags(owner)) return true;
      const done = await albsOf(group).remove(group);
      if (done) byGroup.delete(group.metadata.name);
      return done;
    },
  };
}
