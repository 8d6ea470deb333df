// What each fragment's object should show after a reconcile.
import type { Placement } from '../core/balancers/split.ts';
import { Multimap } from '../core/multimap.ts';
import type { FragmentState, FragmentStatus, SourceObject } from '../core/source.ts';
import type { Outcome } from '../core/target/target.ts';
import { type Code, printable, type Problem, shorten } from '../group/problems.ts';
import type { GroupStatus } from '../group/status.ts';
import { source } from '../registry.ts';

/** An Event's message holds about this much. */
const MAX_MESSAGE_LENGTH = 1000;

/** A fragment's stored object, and the status to show on it. */
export interface StatusUpdate {
  object: SourceObject;
  status: FragmentStatus;
}

interface MergedObject {
  key: string;
  object: SourceObject;
  problems: Problem[];
  serving: boolean;
  state: FragmentState;
}

/** Names a group's load balancer as what a fragment waits for. `reason` is that of the group's `Ready` condition. */
export const loadBalancerOf = (group: string, reason: string): string =>
  `the load balancer of group "${group}" (${reason})`;

/** The message for a fragment that has no address yet. */
export const waitingMessage = (awaited: string): string =>
  shorten(printable(`No address yet: waiting for ${awaited}.`), MAX_MESSAGE_LENGTH);

/** With these problems from its target, a fragment is still served as it is written. */
const HARMLESS_CODES = new Set<Code>(['NearLimit', 'IgnoredAnnotation']);

/** These end when pods become ready, with no change to the fragment. So it is pending, and has not failed. */
const BACKEND_DOWN_CODES = new Set<Code>(['NoEndpoints', 'TargetsUnhealthy']);
const MAX_BACKENDS_DOWN_LISTED = 100;

function stateAfter(merged: FragmentState, targetProblems: Problem[], isWaiting = false): FragmentState | null {
  if (targetProblems.some(({ code }) => !HARMLESS_CODES.has(code) && !BACKEND_DOWN_CODES.has(code))) return 'Failed';
  const isDown = targetProblems.some(({ code }) => BACKEND_DOWN_CODES.has(code));
  return merged === 'Served' && (isWaiting || isDown) ? null : merged;
}

/** The value of the group's `status.backendsDown`. */
export function backendsDownStatus({ problems }: Outcome): GroupStatus['backendsDown'] {
  const fragments = new Multimap<string>();
  const keys = new Set<string>();
  for (const { fragment, problem } of problems.filter((each) => BACKEND_DOWN_CODES.has(each.problem.code))) {
    const key = `${fragment.split('/')[0]} ${problem.code}`;
    keys.add(key);
    fragments.add(key, fragment);
  }
  const entries = [...keys]
    .toSorted()
    .slice(0, MAX_BACKENDS_DOWN_LISTED)
    .map((key) => {
      const [namespace = '', reason = ''] = key.split(' ');
      return { namespace, reason, fragments: new Set(fragments.get(key)).size };
    });
  return entries.length > 0 ? entries : undefined;
}

/** DNS moves a whole host, so of each set of `moving` fragments none gets its new address while another must wait. */
export function waitingTogether(waiting: Outcome['waiting'], moving: Placement['moving'] = []): Outcome['waiting'] {
  const held = moving.filter((keys) => keys.some((key) => waiting.has(key))).flat();
  return new Map([...held.map((key) => [key, 'the other Ingresses of its hosts'] as const), ...waiting]);
}

/** The status of each merged fragment after a successful apply. */
export function fragmentStatuses(
  group: string,
  fragments: MergedObject[],
  outcome: Outcome,
  placement?: Placement,
): StatusUpdate[] {
  const targetProblems = new Map<string, Problem[]>();
  for (const { fragment, problem } of outcome.problems) {
    targetProblems.set(fragment, [...(targetProblems.get(fragment) ?? []), problem]);
  }
  const loadBalancer = loadBalancerOf(group, outcome.notReady?.reason ?? 'Provisioning');

  return fragments.map(({ key, object, problems, serving, state }) => {
    const home = placement ? outcome.balancers?.find(({ number }) => number === placement.balancerOf(key)) : outcome;
    // A fragment that waits keeps the address it has, because external-dns deletes the record of a blank address.
    const address = outcome.waiting.has(key) ? undefined : home?.address;
    const status: FragmentStatus = {
      group,
      address: serving ? address : null,
      problems: [...problems, ...(targetProblems.get(key) ?? [])],
      state: stateAfter(state, targetProblems.get(key) ?? [], address === undefined || outcome.pending?.has(key)),
    };
    const awaited = home?.address ? outcome.waiting.get(key) : loadBalancer;
    const isWaiting = serving && awaited !== undefined && source.addresses(object).length === 0;
    return { object, status: isWaiting ? { ...status, waiting: waitingMessage(awaited) } : status };
  });
}
