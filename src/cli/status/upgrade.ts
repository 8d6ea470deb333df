// Lists what will change in a group that a release of format version 1 serves, once this release takes it over.
import { LBC } from '../../annotations/keys.ts';
import { leftOutId } from '../../core/group-index.ts';
import type { Candidate } from '../../core/merge/candidates.ts';
import type { Merged, MergedFragment } from '../../core/merge/merge.ts';
import { Multimap } from '../../core/multimap.ts';
import type { Group } from '../../group/group.ts';
import { PROBLEM_ANNOTATION } from '../../group/keys.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { profileOf } from '../../registry.ts';
import { describeMatch } from '../../routing/match.ts';
import { type Route, keyOf } from '../../routing/route.ts';
import type { AlbGroup } from '../../targets/alb/settings.ts';
import { answers503 } from '../fixed-responses.ts';
import { cidrContains } from '../../routing/cidr.ts';

type StoredFragment = MergedFragment & { object: Ingress };

export interface UpgradeChange {
  /** The Ingress's `namespace/name`, or null for a change to the group itself. */
  ingress: string | null;
  change:
    | 'Redirected'
    | 'AllowListed'
    | 'Closed'
    | 'Unavailable'
    | 'TakesOver'
    | 'LeftOut'
    | 'Served'
    | 'Flagged'
    | 'OutputNamespace';
  message: string;
}

type Change = [UpgradeChange['change'], string];

/** Format version 1 built no rule for an allow-list that admits all whom the group's security group admits. */
function gainsAllowList({ spec }: AlbGroup, { allowedCidrs }: Route): boolean {
  const admitted = spec.alb?.inboundCidrs;
  if (!allowedCidrs || !admitted) return false;
  return admitted.every((inner) => allowedCidrs.some((outer) => cidrContains(outer, inner)));
}

function routeChanges(group: Group, candidate: Candidate, wasLeftOut: boolean): Change[] {
  const { route, chosen, served, incumbent, leftOut } = candidate;
  const name = describeMatch(route.match);
  if (leftOut) return wasLeftOut ? [] : [['LeftOut', `${name} will not be served (${leftOut.code}).`]];
  if (!chosen) return [];
  const changes: (Change | false)[] = [
    wasLeftOut && ['Served', `${name} is left out today, and will be served.`],
    served &&
      !incumbent &&
      route.isGuarded === true && ['TakesOver', `${name} will be served in place of its duplicate that has no guard.`],
    route.redirectsForTls === true && [
      'Redirected',
      `${name} will redirect HTTP to HTTPS, as its host is in spec.tls. To keep it in the clear, name HTTP in ${LBC}listen-ports.`,
    ],
    gainsAllowList(group, route) && ['AllowListed', `${name} will get rules of its own for its inbound-cidrs.`],
  ];
  return changes.filter((change) => change !== false);
}

/** The problems that the running release has not written on the fragment. */
function newProblems(group: Group, { object, problems }: StoredFragment, own: readonly Candidate[]): Change[] {
  const reported = object.metadata.annotations[PROBLEM_ANNOTATION] ?? '';
  const fresh = problems.filter(({ field, code }) => !reported.includes(`${field}: ${code}: `));
  if (fresh.length === 0) return [];
  const { listeners } = profileOf(group);
  const closed = own.flatMap(({ chosen }) => chosen ?? []).filter((route) => answers503(route, listeners));
  return [
    ...closed.map(({ match }): Change => ['Unavailable', `${describeMatch(match)} will answer 503.`]),
    ...fresh.map(({ code, field, message }): Change => ['Flagged', `${code} at ${field}: ${message}`]),
  ];
}

/** Undefined unless a release of format version 1 wrote the group's status. */
export function upgradeChanges(group: Group, merged: Merged, fragments: StoredFragment[]): UpgradeChange[] | undefined {
  const { status } = group;
  if (status?.routes === undefined || status.formatVersion !== undefined) return undefined;
  const leftOutToday = new Set(status.leftOut?.map(({ id }) => id));
  const candidates = new Multimap<Candidate>();
  for (const candidate of merged.candidates) candidates.add(candidate.fragment.key, candidate);
  const closures = new Multimap<Route>();
  for (const route of merged.definition.routes) if (route.isClosure) closures.add(keyOf(route), route);

  const ofFragments = fragments.flatMap((fragment) => {
    const own = candidates.get(fragment.key);
    const changes: Change[] = [
      ...own.flatMap((each) => routeChanges(group, each, leftOutToday.has(leftOutId(each.fragment, each.route)))),
      ...closures.get(fragment.key).map(({ match, ports }): Change => {
        const where = ports ? ` on port ${ports.join(', ')}` : '';
        return ['Closed', `${describeMatch(match)} will be refused${where}, where it falls to a wider route today.`];
      }),
      ...newProblems(group, fragment, own),
    ];
    return changes.map(([change, message]) => ({ ingress: fragment.key, change, message }));
  });
  const { output } = profileOf(group);
  if (!output) return ofFragments;
  const message = `Braid needs the right to write in namespace "${output.namespace}". List it in the chart's outputNamespaces.`;
  return [{ ingress: null, change: 'OutputNamespace', message }, ...ofFragments];
}
