// Reviews one fragment in one group: its own problems, its routes and guards, its hosts in DNS, its certificates and the quota.
// A problem that the stored object already had only warns, so that an object can always be edited for another reason.
import { dedupeProblems, type Findings, problemIdentity } from '../../group/problems.ts';
import { keyOf, type Route, type RouteClaim } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import { derivedRoutesIn } from '../derived-routes.ts';
import type { Fragment } from '../fragment.ts';
import { hostConflicts, type HostReview, routeOnHost } from '../host-claims.ts';
import { groupBeingDeleted } from '../messages.ts';
import { canHold, newRouteIndex, onlyWarns } from '../policy.ts';
import { reviewGuards } from './guards.ts';
import { quotaProblems, type Write } from './quota.ts';
import { reachesFurther, type ReviewFinding, reviewRoutes } from './routes.ts';
import { type Certificates, tlsConflicts } from './tls.ts';

export interface FragmentReview extends Write {
  certificates: Certificates;
}

export interface Verdict extends Findings {
  /** The group's name. It is absent if the object is not for this install, or has no group. */
  group?: string;
  allowed: boolean;
  /** Set if the object has the group's `shadowClass`, so that all that would refuse it only warns. */
  shadowed?: true;
  /**
   * The routes to record in the group's ledger: those that are new, need other resources of the target, or bring another
   * TLS Secret.
   */
  claim: RouteClaim[];
  /** The object's fragment in this group, as it is stored and as it would be. */
  fragments?: { before?: Fragment; after: Fragment };
  /** The `namespace/name` of each stored fragment whose routes refuse this one. */
  holders: string[];
  /** The `namespace/name` of each Secret whose certificate, once read, could lift a `TlsConflict`. */
  secrets?: string[];
}

/** Whether the fragment adds routes, all of which derive from routes that its namespace has. */
function addsOnlyDerivedRoutes({ groupIndex, fragment, before }: Write): boolean {
  if (!groupIndex.policy.profile.coverage) return false;
  const storedKeys = new Set(before?.routes.map(({ key }) => key));
  const added = fragment.routes.filter(({ key }) => !storedKeys.has(key));
  const asDerived = derivedRoutesIn(groupIndex, before?.routes);
  return added.length > 0 && added.every((route) => asDerived(route) !== undefined);
}

/** The problems that the source found in the fragment alone. */
function ownFindings({ groupIndex, fragment, before }: Write, isDerived: boolean): ReviewFinding[] {
  // ingress-nginx drops an Ingress as soon as its class changes, so one that Braid cannot serve as written must stay.
  const leavesNginx =
    groupIndex.policy.profile.dialect === 'nginx' && before?.isShadowed === true && !fragment.isShadowed;
  const known = new Set((fragment.isTruncated ?? leavesNginx) ? [] : before?.problems.map(problemIdentity));
  const findings = fragment.problems.map((problem) => ({ problem, isNew: !known.has(problemIdentity(problem)) }));
  if (!fragment.excluded) return findings;
  const storedKeys = new Set(before?.routes.map(({ key }) => key));
  const addsRoute = !before || fragment.routes.some(({ key }) => !storedKeys.has(key));
  return [{ problem: fragment.excluded, isNew: addsRoute && !isDerived }, ...findings];
}

function dnsFindings({ groupIndex, fragment, before }: Write, cluster: Cluster): ReviewFinding[] {
  const review: HostReview = {
    cluster,
    own: groupIndex,
    hasHost: (host) => routeOnHost(groupIndex, host, (route) => keyOf(route) !== fragment.key) !== undefined,
  };
  const conflicts = hostConflicts(review, fragment);
  const known = new Set(before && conflicts.length > 0 ? hostConflicts(review, before).map(({ id }) => id) : []);
  return conflicts.map(({ problem, id, holder }) => ({ problem, isNew: !known.has(id), holder }));
}

function claimOf(route: Route): RouteClaim {
  const { key, match, ports, namespace, name, resourceRequests, shareWith, solver, tls } = route;
  const { apiKind, rank, addressKey, hostWideKeys, hidesWiderHosts, isCanary } = route;
  return {
    key,
    match,
    ...(ports && { ports }),
    namespace,
    name,
    resourceRequests,
    ...(shareWith && { shareWith }),
    ...(solver && { solver }),
    ...(tls && { tls }),
    ...((rank ?? hidesWiderHosts ?? isCanary) && {
      apiKind,
      rank,
      addressKey,
      hostWideKeys,
      hidesWiderHosts,
      isCanary,
    }),
  };
}

function newClaims({ groupIndex: { policy }, fragment, before }: Write): RouteClaim[] {
  // Under Warn, an admission-only group has no race to decide.
  if (policy.profile.coverage && policy.group.spec.enforcement === 'Warn') return [];
  const storedRoutes = new Map(before?.routes.map((route) => [route.key, route]));
  const isNewOrChanged = (route: Route): boolean => {
    const { key, resourceRequests, tls } = route;
    const stored = storedRoutes.get(key);
    if (stored && route.rank && reachesFurther(route, stored)) return true;
    const bringsOtherSecret = tls !== undefined && tls.secret !== stored?.tls?.secret;
    return (
      bringsOtherSecret ||
      route.isCanary !== stored?.isCanary ||
      JSON.stringify(stored?.resourceRequests) !== JSON.stringify(resourceRequests)
    );
  };
  return fragment.routes.filter(isNewOrChanged).map(claimOf);
}

export function reviewFragment(cluster: Cluster, review: FragmentReview): Verdict {
  const { policy, heldRoutes } = review.groupIndex;
  const { group } = policy;
  const inFlight = newRouteIndex(policy);
  for (const claim of review.claims) if (canHold(policy, { ...claim, field: '' })) inFlight.add(claim);
  const isDerived = addsOnlyDerivedRoutes(review);

  const routes = reviewRoutes(review, inFlight, cluster);
  const guards = reviewGuards(review);
  const dns = dnsFindings(review, cluster);
  const tls = tlsConflicts({ ...review, group, stored: heldRoutes, inFlight });
  const findings: ReviewFinding[] = [
    ...ownFindings(review, isDerived),
    ...routes.findings,
    ...guards.findings,
    ...dns,
    ...tls.map(({ problem, holder }) => ({ problem, holder, isNew: true })),
    ...quotaProblems(review).map((problem) => ({ problem, isNew: !isDerived })),
  ];

  const refuses = ({ problem, isNew }: ReviewFinding): boolean => isNew && !onlyWarns(policy, problem.code);
  const problems = findings.filter(refuses).map(({ problem }) => problem);
  const warnings = [
    ...findings.filter((finding) => !refuses(finding)).map(({ problem }) => problem),
    ...guards.warnings,
    ...review.fragment.warnings,
    ...(group.metadata.deletionTimestamp ? [groupBeingDeleted(group)] : []),
    // A conflict over DNS says all that `HostInOtherGroup` would.
    ...routes.warnings.filter(({ code }) => code !== 'HostInOtherGroup' || dns.length === 0),
  ];
  const secrets = new Set(tls.flatMap((conflict) => conflict.secrets));
  return {
    group: group.metadata.name,
    allowed: problems.length === 0,
    problems: dedupeProblems(problems),
    warnings: dedupeProblems(warnings),
    claim: newClaims(review),
    fragments: { before: review.before, after: review.fragment },
    holders: [
      ...new Set(
        findings.flatMap(({ holder, furtherHolders = [] }) => (holder ? [holder, ...furtherHolders].map(keyOf) : [])),
      ),
    ],
    ...(secrets.size > 0 && { secrets: [...secrets] }),
  };
}
