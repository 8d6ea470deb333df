// Whether an IngressGroup may be stored: the checks that its CRD's schema cannot make.
import { type Group, NAMESPACE_PLACEHOLDER } from '../../group/group.ts';
import { type Code, dedupeProblems, type Findings, type Problem, problem, quote } from '../../group/problems.ts';
import { admitsEveryone } from '../../routing/cidr.ts';
import { coveringPatterns } from '../../routing/host.ts';
import { describeMatch } from '../../routing/match.ts';
import { prefixPath } from '../../routing/path.ts';
import { blockOver, blocksOf } from '../blocks.ts';
import type { GroupFinding, Profile } from '../profile.ts';
import { isException } from '../requirements.ts';
import { Usage } from '../usage.ts';
import { clashesBetween, groupWarning } from './group-clashes.ts';

export interface GroupReview {
  group: Group;
  /** The object that an update replaces. */
  stored?: Group;
  /** The cluster's groups, of every class. One with the same name as `group` is ignored. */
  groups: readonly Group[];
  profileOf: (group: Group) => Profile;
}

export interface GroupVerdict extends Findings {
  allowed: boolean;
}

/** Gives a test of whether a host, or a pattern, has any host in common with the group's `hosts`. */
function overlapsHostsOf({ spec: { hosts } }: Group): (pattern: string) => boolean {
  if (!hosts) return () => true;
  const listed = new Set(hosts);
  const wider = new Set(hosts.flatMap(coveringPatterns));
  return (pattern) => wider.has(pattern) || coveringPatterns(pattern).some((each) => listed.has(each));
}

/** Gives a pattern that covers a reserved host for every name in the place of its `{namespace}`. */
const withoutPlaceholder = (host: string): string => host.replace(/^.*\{namespace\}[^.]*/, '**');

/** A path may have braces of its own, but `{Namespace}` or `{ns}` is a slip that would reserve nothing. */
const misspeltPlaceholders = ({ spec }: Group): GroupFinding[] =>
  (spec.reservations ?? []).flatMap(({ path }, at) => {
    if (!/[{}]/.test(path.replace(NAMESPACE_PLACEHOLDER, ''))) return [];
    const message = `${quote(path)} has braces, and Braid fills in only one ${NAMESPACE_PLACEHOLDER}. Correct the path.`;
    const found = problem('Invalid', `spec.reservations[${at}].path`, message);
    return [{ id: `placeholder in ${path}`, refuses: true, problem: found }];
  });

function reservationsOutsideHosts(group: Group): GroupFinding[] {
  const isInside = overlapsHostsOf(group);
  return (group.spec.reservations ?? []).flatMap(({ host, path }, at) => {
    if (host === undefined || isInside(withoutPlaceholder(host))) return [];
    const message = `${quote(host)} is outside spec.hosts, so no namespace could use this reservation. Correct the host, or add it to spec.hosts.`;
    const found = problem('HostNotAllowed', `spec.reservations[${at}].host`, message);
    return [{ id: `reservation outside hosts ${host}${prefixPath(path).value}`, refuses: true, problem: found }];
  });
}

function blockedReservations(group: Group): GroupFinding[] {
  const blocks = blocksOf(group);
  const onEveryHost = blocks.filter(({ match }) => match.host === '');
  return (group.spec.reservations ?? []).flatMap(({ host = '', path, namespaces }, at) => {
    const match = { host, path: prefixPath(path), conditions: [] };
    // A block's *. is one label, so it never covers all of a **. pattern.
    const block = blockOver(host.startsWith('**.') ? onEveryHost : blocks, match);
    if (!block || namespaces?.length === 0) return [];
    const message = `${describeMatch(match)} lies inside the block of ${describeMatch(block.match)}, so every request for it gets a ${block.status}. Remove the reservation, or narrow the block.`;
    return [groupWarning(problem('NeverMatches', `spec.reservations[${at}]`, message))];
  });
}

function blocksOutsideHosts(group: Group): GroupFinding[] {
  const { blocks = [], reservations = [], enforcement } = group.spec;
  // In these two cases the group can serve a host that it does not list.
  if (enforcement === 'Warn' || reservations.some(({ hostless }) => hostless)) return [];
  const isInside = overlapsHostsOf(group);
  return blocks.flatMap(({ host }, at) => {
    if (host === undefined || isInside(host)) return [];
    const message = `${quote(host)} is outside spec.hosts, so this block closes no host that the group admits. Check the spelling.`;
    return [groupWarning(problem('NeverMatches', `spec.blocks[${at}].host`, message))];
  });
}

function requirementFindings(group: Group, { enforces, noun, listeners }: Profile): GroupFinding[] {
  const isInside = overlapsHostsOf(group);
  const places = new Set<string>();
  const hasOnlyHttp = listeners.length > 0 && listeners.every(({ protocol }) => protocol === 'HTTP');
  return (group.spec.requirements ?? []).flatMap((entry, at) => {
    const { host = '', path, login, sources } = entry;
    const field = `spec.requirements[${at}]`;
    const place = host + prefixPath(path).value;
    const refusal = (code: Code, message: string) => [
      { id: `requirement ${code} ${place}`, refuses: true, problem: problem(code, field, message) },
    ];
    if (places.has(place))
      return refusal('Invalid', 'an earlier entry has the same host and path. Make the two into one.');
    places.add(place);
    if (isException(entry)) return [];
    if (!(login && enforces) && !(sources && enforces?.sources)) {
      const can = enforces
        ? 'can have a login (IAP), and no allow-list. Set login: true'
        : 'can have no guard that Braid could check. Remove the entry';
      return refusal('Unsupported', `a route of this ${noun} ${can}, or use a group with an ALB.`);
    }
    if (host !== '' && !isInside(host)) {
      const message = `${quote(host)} is outside spec.hosts, so this guards no host that the group admits. Check the spelling.`;
      return [groupWarning(problem('NeverMatches', `${field}.host`, message))];
    }
    if (sources && admitsEveryone(sources)) {
      const message =
        'these ranges are every address, so an allow-list that admits everybody meets this entry. List fewer.';
      return [groupWarning(problem('Invalid', `${field}.sources`, message))];
    }
    const message =
      'a login needs an HTTPS listener, and the group has none, so no route can meet this entry. Add one.';
    return !sources && hasOnlyHttp ? [groupWarning(problem('NeverMatches', `${field}.login`, message))] : [];
  });
}

function baselineOverLimits({ specKey, baseline, limits }: Profile): GroupFinding[] {
  const usage = Usage.of(baseline);
  return Object.entries(limits).flatMap(([resource, { limit, noun, remedy }]) => {
    const used = usage.used(resource);
    if (used <= limit) return [];
    const cause = resource === 'certificates' ? 'certificates' : 'blocks';
    const message = `with no Ingress at all, the group's own ${cause} need ${used} ${noun}, and the limit is ${limit}. Remove some${remedy ? `, or ${remedy}` : ''}.`;
    const field = `spec.${specKey}.limits.${resource}`;
    return [{ id: `limit ${resource}`, refuses: true, problem: problem('GroupFull', field, message) }];
  });
}

function findingsOf(group: Group, { groups, profileOf }: GroupReview): GroupFinding[] {
  const profile = profileOf(group);
  const others = groups.filter(({ metadata }) => metadata.name !== group.metadata.name);
  return [
    ...others.flatMap((other) => [
      ...((profile.coverage ?? profileOf(other).coverage) ? [] : clashesBetween(group, other)),
      ...profile.clashesWith(other),
    ]),
    ...reservationsOutsideHosts(group),
    ...misspeltPlaceholders(group),
    ...requirementFindings(group, profile),
    ...profile.checkSettings(),
    ...baselineOverLimits(profile),
    ...blockedReservations(group),
    ...blocksOutsideHosts(group),
  ];
}

/** A problem that the stored object already had only warns, so a group can always be edited for another reason. */
export function groupVerdict(review: GroupReview): GroupVerdict {
  const { group, stored } = review;
  const had = new Set(stored && findingsOf(stored, review).map(({ id }) => id));
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  for (const found of findingsOf(group, review)) {
    (found.refuses && !had.has(found.id) ? problems : warnings).push(found.problem);
  }
  return { allowed: problems.length === 0, problems: dedupeProblems(problems), warnings: dedupeProblems(warnings) };
}
