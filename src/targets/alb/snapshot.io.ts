// Reads a group's ALB for `braid why` and `braid plan`. It uses the user's AWS credentials, and never writes.
import { pino } from 'pino';
import type { Group } from '../../group/group.ts';
import { accountOf } from './aws/accounts.io.ts';
import { type AwsClient, createAccountClients } from './aws/client.io.ts';
import { describeError } from './aws/errors.ts';
import { readIdentity } from './aws/identity.io.ts';
import { withTags } from './aws/tags.io.ts';
import { TargetGroupLister } from './backends/target-group-lister.io.ts';
import { describeTargetHealth } from './backends/target-health.io.ts';
import type { TargetStates } from './backends/target-health.ts';
import { CertificateCache } from './balancer/certificate-cache.io.ts';
import { readCertificateList } from './balancer/certificate-list.io.ts';
import { type Certificate, httpsPortsOf } from './balancer/certificate-needs.ts';
import type { Live, LiveListener } from './balancer/live.ts';
import { readWithListeners } from './balancer/observe.io.ts';
import { nameInArn } from './existing/facts.ts';
import { readListeners, readLoadBalancers } from './existing/observe.io.ts';
import { type Scope, scopeOf } from './ownership-tags.ts';
import { albSettingsOf } from './settings.ts';
import { readRules } from './rules/observe.io.ts';
import type { AlbSnapshot } from './snapshot.ts';

/** A person is waiting, so a silent AWS is soon given up on. */
const CLIENT_CONFIG = { maxAttempts: 3, timeoutMs: 5000, rate: 1 };
const log = pino({ level: 'silent' });
const now = (): number => performance.now();

/** `unread` says why something could not be read, as a clause. */
export type OrUnread<T> = T | { unread: string };

const orUnread = <T>(read: Promise<T>): Promise<OrUnread<T>> =>
  read.catch((error: unknown) => ({ unread: `you could not read it from AWS (${describeError(error)})` }));

export interface AlbReader {
  snapshot: AlbSnapshot;
  healthOf(targetGroupArn: string): Promise<OrUnread<{ states: TargetStates }>>;
  /** The ARNs of all the listener's certificates, and those of them that are issued in ACM. */
  certificatesOf(listener: LiveListener): Promise<OrUnread<{ arns: string[]; issued: Certificate[] }>>;
}

async function readExisting(aws: AwsClient, arn: string): Promise<Pick<Live, 'loadBalancer' | 'listeners'>> {
  const [loadBalancer] = await readLoadBalancers(aws, arn);
  return { loadBalancer, listeners: loadBalancer ? await readListeners(aws, arn) : [] };
}

async function readSnapshot(aws: AwsClient, scope: Scope, existingArn: string | undefined): Promise<AlbSnapshot> {
  const [{ loadBalancer, listeners }, listed] = await Promise.all([
    existingArn ? readExisting(aws, existingArn) : readWithListeners(aws, scope),
    new TargetGroupLister().list({ aws, scope, now }, { share: false }),
  ]);
  const withRules: AlbSnapshot['listeners'] = [];
  for (const listener of listeners) {
    const rules = await readRules({ aws, scope }, listener.arn, new Map());
    withRules.push({ ...listener, rules: rules.toSorted((a, b) => a.priority - b.priority) });
  }
  const tagged = await withTags(aws, listed, ({ arn }) => arn);
  const targetGroups = new Map(tagged.map(({ item, tags }) => [item.name, { ...item, tags }]));
  return {
    scope,
    name: existingArn ? nameInArn(existingArn) : scope.loadBalancer,
    loadBalancer,
    listeners: withRules,
    targetGroups,
  };
}

const listIssued = (aws: AwsClient) =>
  new CertificateCache().list({ aws, log, now, signal: new AbortController().signal }, 0);

async function readCertificates(aws: AwsClient, { arn, certificate }: LiveListener) {
  const arns = [...(await readCertificateList(aws, arn)), ...(certificate ? [certificate] : [])];
  const { issued, failure } = await listIssued(aws);
  if (!issued) throw new Error(failure);
  return { arns, issued: issued.filter((each) => arns.includes(each.arn)) };
}

/** Finds one of the group's ALBs by what the controller has written in the group's status. */
export async function openAlb(group: Group, number = 1): Promise<OrUnread<AlbReader>> {
  const { status } = group;
  if (albSettingsOf(group).existing && !status?.existing) return { unread: 'the controller has not found it' };
  if (!status?.aws?.identity) return { unread: 'the controller has not said in which AWS account it is' };
  const { identity, region, holder } = status.aws;
  const aws = createAccountClients({ ...CLIENT_CONFIG, region })(log);
  const own = await readIdentity(aws);
  if (!own.identity)
    return { unread: `you have no working AWS credentials, as from AWS_PROFILE (${own.identityError})` };
  if (accountOf(own.identity) !== accountOf(identity)) {
    return {
      unread: `it is in AWS account ${accountOf(identity)}, and your credentials are for ${accountOf(own.identity)}`,
    };
  }
  const [cluster = '', instance = ''] = holder.split('/');
  const snapshot = await orUnread(
    readSnapshot(aws, scopeOf({ cluster, instance }, group, number), status.existing?.arn),
  );
  if ('unread' in snapshot) return snapshot;
  const isMissing = (port: number): boolean => !snapshot.listeners.some((listener) => listener.port === port);
  if (!status.existing && httpsPortsOf({ group }).some(isMissing)) snapshot.issued = (await listIssued(aws)).issued;
  return {
    snapshot,
    healthOf: (arn) => orUnread(describeTargetHealth(aws, arn).then((states) => ({ states }))),
    certificatesOf: (listener) => orUnread(readCertificates(aws, listener)),
  };
}
