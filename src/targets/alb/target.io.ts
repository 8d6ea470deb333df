// Implements the core's `Target` for ALBs, with one `Alb` for each group, for as long as this replica leads.
import type { Logger } from 'pino';
import type { Owner, Target, TargetDeps } from '../../core/target/target.ts';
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
import { fitsInTags, scopeOf } from './ownership-tags.ts';
import { albSettingsOf } from './settings.ts';
import { podTargetsOf } from './targets-in-use.ts';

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
  const albs = new Map<string, Alb>();
  /** The role that each `Alb` was made with. A group that is deleted by force and created again may name another. */
  const roleArns = new WeakMap<Alb, string | undefined>();
  const accounts = new Map<string | undefined, Context['account']>();

  function albOf(group: Group): Alb {
    const scope = scopeOf(owner, group);
    const known = albs.get(scope.group);
    const arn = albSettingsOf(group).roleArn;
    if (known?.scope.loadBalancer === scope.loadBalancer && roleArns.get(known) === arn) return known;
    const log = options.log.child({ group: scope.group });
    const mayWrite = (): boolean => alb.mayWrite;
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
    const context = {
      ...options,
      scope,
      eksCluster: options.eksClusterName ?? owner.cluster,
      log,
      now,
      aws,
      role,
      account,
      clusterAws,
    };
    const alb = new Alb(context, role ? { ...options, vpcId: undefined } : options);
    roleArns.set(alb, arn);
    albs.set(scope.group, alb);
    return alb;
  }

  return {
    async observe(group, { resync, isAwaited = () => false }) {
      if (!fitsInTags(owner))
        return {
          routeOwners: new Map(),
          apply: async () => ({ notReady: INVALID_CLUSTER_NAME, waiting: new Map(), problems: [] }),
        };
      const alb = albOf(group);
      return { routeOwners: await alb.observe(group, resync, isAwaited), apply: (definition) => alb.apply(definition) };
    },

    syncEndpoints: async (group) => albs.get(group.metadata.name)?.syncEndpoints(),

    statusOf: ({ metadata }) => ({ aws: albs.get(metadata.name)?.awsStatus() }),

    podTargets() {
      const byPod = new Map<string, PodTarget[]>();
      for (const [group, { backends }] of albs) {
        for (const [pod, podTarget] of podTargetsOf(group, backends.targets()))
          byPod.set(pod, [...(byPod.get(pod) ?? []), podTarget]);
      }
      return byPod;
    },

    healthOf: async ({ group, targetGroup }) =>
      (await albs.get(group)?.backends.checkedTargets(targetGroup)) ?? new Map(),

    async remove(group) {
      if (!fitsInTags(owner)) return true;
      const done = await albOf(group).remove(group);
      if (done) albs.delete(group.metadata.name);
      return done;
    },
  };
}
