// What the steps that reconcile a load balancer share: their context, a cache of reads, and the handling of refusals.
import type { Report } from '../../../core/target/report.ts';
import type { Group } from '../../../group/group.ts';
import { type AwsError, catchRefusal, codeOf, formatError, isRefusal } from '../aws/errors.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { STUCK_MS } from '../delays.ts';
import type { AddedCertificates } from '../existing/added-certificates.ts';
import type { Tags } from '../ownership-tags.ts';
import { albSettingsOf } from '../settings.ts';
import type { Member } from '../shared/members.ts';
import type { Drift } from './drift.ts';
import type { Live } from './live.ts';
import { otherMembersOf, otherPrimaryOf } from './membership.ts';
import type { Subnet } from './placement.ts';
import type { NotReadyReason } from './not-ready-reason.ts';

/** A step that writes to AWS makes the same change to `live` or `cache`, so that the next reconcile needs no reads. */
export interface ReconcileContext extends Context {
  group: Group;
  report: Report;
  live: Live;
  cache: ReadCache;
  drift: Drift;
  /** The uid of the cluster's namespace kube-system. */
  clusterUid?: string;
  /** Set for an existing ALB: the certificates that are the group's, and the hosts of the rules that are not. */
  addedCertificates?: AddedCertificates;
  ownersHosts?: string[];
}

const REREADS_PER_RESYNC = 2;

/**
 * Remembers the answers that each cost a call of their own. A resync forgets only the oldest few, so that it makes few
 * calls and yet every answer is checked in turn.
 */
export class ReadCache {
  /** For each entry of every table, oldest first, the function that forgets it. */
  readonly #entries = new Map<string, () => void>();

  /** The attributes of the load balancer or of a listener, by its ARN. */
  readonly attributes = this.#table<Tags>('attributes');
  /** The ARNs in a listener's certificate list, by the listener's ARN. */
  readonly certificateLists = this.#table<Set<string>>('certificateLists');
  /** The associated web ACL, by the load balancer's ARN. */
  readonly webAcls = this.#table<{ arn?: string }>('webAcls');
  /** The subnets that match some filters. */
  readonly subnets = this.#table<Subnet[]>('subnets');
  /** For each entry of `spec.alb.securityGroups`, the IDs that match it. */
  readonly securityGroupIds = this.#table<string[][]>('securityGroupIds');

  expire(refresh: RefreshMode): void {
    const count = { all: Infinity, routine: REREADS_PER_RESYNC, none: 0 }[refresh];
    for (const forget of [...this.#entries.values()].slice(0, count)) forget();
  }

  #table<T extends object>(name: string) {
    const values = new Map<string, T>();
    const forget = (key: string): void => {
      values.delete(key);
      this.#entries.delete(`${name} ${key}`);
    };
    const get = async (key: string, read: () => Promise<T>): Promise<T> => {
      const value = values.get(key) ?? (await read());
      values.set(key, value);
      this.#entries.set(`${name} ${key}`, () => forget(key));
      return value;
    };
    return { get, forget };
  }
}

export const otherMembers = ({ scope, live }: ReconcileContext): Member[] =>
  otherMembersOf(scope, live.loadBalancer?.tags ?? {});

/** The primary member of a shared load balancer, or undefined if this cluster is the primary or is alone. */
export const otherPrimary = ({ scope, live }: ReconcileContext): string | undefined =>
  otherPrimaryOf(scope, live.loadBalancer?.tags ?? {});

/** Whether the group asks to share the load balancer, or other members are still on it. */
export const isSharing = (context: ReconcileContext): boolean =>
  albSettingsOf(context.group).shared !== undefined || otherMembers(context).length > 0;

const BAD_SETTING_CODES =
  /^((Certificate|SSLPolicy|Subnet)NotFound|Unsupported|InvalidSecurityGroup|InvalidParameterValue|RulesPerSecurityGroup|TagLimitExceeded|AvailabilityZoneNotSupported)/;

/** Whether AWS objects to something that the group's settings ask for. */
export const isRefusedSetting = (error: unknown): boolean => isRefusal(error) || BAD_SETTING_CODES.test(codeOf(error));

/** `action` completes "AWS refused to ...". */
export const providerRefused = (action: string, error: AwsError): NotReadyReason => ({
  reason: 'ProviderRefused',
  message: `AWS refused to ${action} (${formatError(error)}). Mend that in the group or the account; Braid keeps trying.`,
});

/** Marks the group as not ready for a reason that only a person can mend, and schedules a slow retry. */
export function reportStuck({ report }: ReconcileContext, { reason, message }: NotReadyReason): void {
  report.notReady(reason, message);
  report.recheckIn(STUCK_MS);
}

/** Makes a change. If AWS refuses it, reports that on the group and returns false, so that the reconcile goes on. */
export async function tryChange(
  context: ReconcileContext,
  action: string,
  change: () => Promise<unknown>,
): Promise<boolean> {
  const refusal = await catchRefusal(change(), isRefusedSetting);
  if (refusal) reportStuck(context, providerRefused(action, refusal));
  return !refusal;
}
