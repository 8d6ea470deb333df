// Reads an Ingress into a `Fragment`: the routes that it asks of its group, and its problems that concern no other
// Ingress.
import { checkBackendKeys } from '../../annotations/backend-keys.ts';
import { type FragmentSettings, readFragmentSettings } from '../../annotations/fragment-settings.ts';
import { annotationField, CLASS_ANNOTATION, LOAD_BALANCER_NAME, NAMING_ANNOTATIONS } from '../../annotations/keys.ts';
import { readRouteOptions } from '../../annotations/route-options.ts';
import { checkSuccessCodes } from '../../annotations/success-codes.ts';
import { sortedSet } from '../../annotations/values.ts';
import { fitToTarget } from '../../core/fit.ts';
import type { Fragment } from '../../core/fragment.ts';
import { duplicate } from '../../core/messages.ts';
import { exclusionOf, type Policy } from '../../core/policy.ts';
import type { DraftRoute } from '../../core/profile.ts';
import type { Lister } from '../../core/source.ts';
import { GROUP_LABEL } from '../../group/keys.ts';
import { type Findings, type Problem, problem, quote } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { isDenyRule } from '../../routing/guards.ts';
import { matchKey } from '../../routing/match.ts';
import { requiresLogin } from '../../routing/route-options.ts';
import { keyOf, UNAVAILABLE } from '../../routing/route.ts';
import type { BackendScope } from './backends.ts';
import { type Destination, destinationOf, httpsRedirectDestination, ownDestination } from './destinations.ts';
import { readDnsClaims } from './dns-claims.ts';
import { isShadowed } from './membership.ts';
import { checkRoutes } from './route-checks.ts';
import { addressesOf } from './status.ts';
import { checkTls, TLS_FIELD, tlsByHost } from './tls-checks.ts';
import { plainHttpOf } from './tls-redirect.ts';
import { isChallenge, MAX_ROUTES, type WrittenRoute } from './written-routes.ts';
import { nginxReading } from './nginx/reading.ts';
import { standardReading } from './reading.ts';

/**
 * A problem in these fields never evicts a stored Ingress. One names the load balancer that it has moved from, and the
 * other asks for TLS that no listener ever served.
 */
const NEVER_EVICTING_FIELDS = [annotationField(LOAD_BALANCER_NAME), TLS_FIELD];

function checkClass({ metadata, spec }: Ingress, findings: Findings): void {
  const annotated = metadata.annotations[CLASS_ANNOTATION];
  if (!annotated || !spec.ingressClassName || annotated === spec.ingressClassName) return;
  findings.problems.push(
    problem(
      'Invalid',
      annotationField(CLASS_ANNOTATION),
      `the class annotation says ${quote(annotated)} and spec.ingressClassName says ${quote(spec.ingressClassName)}, so two controllers could serve this Ingress. Remove the one that is wrong.`,
    ),
  );
}

/** Makes one route for each match, with all that the annotations ask for it. */
function draftRoutes(ingress: Ingress, written: WrittenRoute[], scope: BackendScope, settings: FragmentSettings) {
  const { namespace, name } = ingress.metadata;
  const { routeOptions, reader, findings, profile } = scope;
  const tlsHosts = sortedSet(ingress.spec.tls.flatMap(({ hosts }) => hosts));
  const hasCidrsKey = reader.text('inbound-cidrs') !== undefined;
  const tlsOf = tlsByHost(ingress);
  const drafts = new Map<string, DraftRoute>();
  const destinations = new Map<string, Destination>();
  for (const each of written) {
    const { match, field, backend, backendField, failClosed, toHttps, extra } = each;
    const solver = isChallenge(match);
    const destinationKey = `${backendField} ${solver} ${toHttps !== undefined}`;
    const destination =
      (each.action && ownDestination(scope, each.action)) ??
      destinations.get(destinationKey) ??
      (toHttps && httpsRedirectDestination(scope, toHttps)) ??
      destinationOf(scope, backend, backendField, solver);
    if (!each.action) destinations.set(destinationKey, destination);
    const isClosed = failClosed || settings.failClosed || (reader.failed && !solver);
    const hasAllowList = routeOptions.allowedCidrs !== undefined || (reader.failed && hasCidrsKey);
    const hasLogin = destination.isGuarded === true || requiresLogin(destination.auth);
    const hasGuard = hasLogin || isDenyRule(destination) || hasAllowList;
    const action = isClosed ? UNAVAILABLE : destination.action;
    const draft: DraftRoute = {
      key: matchKey(match),
      match,
      namespace,
      name,
      ...(solver ? routeOptions.tags && { tags: routeOptions.tags } : routeOptions),
      ...(match.host === '' && tlsHosts.length > 0 && { tlsHosts }),
      ...extra,
      ...(isClosed ? { action: UNAVAILABLE } : destination),
      ...((failClosed || settings.lostGuard || (hasGuard && !solver)) && { isGuarded: true }),
      ...(action === UNAVAILABLE && hasLogin && { hasPendingLogin: true }),
      ...(settings.shareWith && { shareWith: settings.shareWith }),
      field,
      written: each.written,
      ...(profile.tlsFrom === 'secrets' && tlsOf(match)),
      ...(settings.carried && { carried: settings.carried }),
      order: settings.order,
      position: drafts.size,
      ...(solver && { solver: true }),
    };
    const earlier = drafts.get(draft.key);
    if (!earlier) drafts.set(draft.key, draft);
    else if (!draft.impliedBy && !earlier.impliedBy) findings.warnings.push(duplicate({ ...earlier, field }, earlier));
  }
  return [...drafts.values()];
}

/** `lostName` is the `UnknownGroup` of a fragment that stays in the group by its label alone. */
export function readFragment(ingress: Ingress, policy: Policy, lister: Lister, lostName?: Problem): Fragment {
  const { group, profile } = policy;
  const { namespace, name, uid, creationTimestamp, annotations } = ingress.metadata;
  const findings: Findings = { problems: [], warnings: [] };
  checkClass(ingress, findings);
  const reading =
    profile.dialect === 'nginx'
      ? nginxReading(ingress, policy, lister, findings)
      : standardReading(ingress, profile, findings);
  const { reader, written, redirect, isRedirected } = reading;
  const hasOrphanedGuard = profile.loadBalancer !== undefined && checkBackendKeys(ingress, reader);
  const redirected = written.filter(({ match }) => !isChallenge(match)).map(({ match }) => isRedirected(match));
  const routeOptions = readRouteOptions(reader, policy, {
    byAction: redirect,
    allHostsHaveTls: !redirected.includes(false),
  });
  const plainHttp = profile.loadBalancer && plainHttpOf(profile.listeners, routeOptions, redirected);
  const settings = readFragmentSettings(ingress, policy, findings, plainHttp);

  const services = new Set<string>();
  const scope: BackendScope = {
    group,
    profile,
    namespace,
    findings,
    reader,
    routeOptions,
    annotationsByService: new Map(),
    service(serviceName) {
      const key = keyOf({ namespace, name: serviceName });
      services.add(key);
      return lister.findService(key);
    },
  };
  const override = hasOrphanedGuard && { failClosed: true, lostGuard: true };
  const drafts = reading.finish(
    draftRoutes(ingress, written.slice(0, MAX_ROUTES), scope, { ...settings, ...override }),
    scope,
  );
  const writtenDrafts = drafts.filter(({ isCopy }) => !isCopy);
  if (Math.max(written.length, drafts.length) > MAX_ROUTES) {
    const message = `this Ingress has more than ${MAX_ROUTES} routes. Split it into several.`;
    findings.problems.push(problem('Invalid', 'spec.rules', message));
  }
  checkSuccessCodes(reader, scope.annotationsByService);
  checkRoutes(policy, writtenDrafts, findings);
  checkTls(ingress, policy, writtenDrafts, findings);
  const dns = readDnsClaims(ingress, policy, writtenDrafts, findings);

  return {
    key: keyOf(ingress.metadata),
    ref: { kind: 'Ingress', namespace, name, uid },
    createdAt: creationTimestamp,
    isShadowed: isShadowed(group, ingress),
    addresses: addressesOf(ingress),
    groupAnnotation: NAMING_ANNOTATIONS.find((key) => annotations[key]) ?? GROUP_LABEL,
    neverEvictingFields: NEVER_EVICTING_FIELDS,
    ...fitToTarget(drafts, policy, findings),
    excluded: exclusionOf(group, namespace, lister.labelsOf(namespace)) ?? lostName,
    services: [...services],
    ...(dns && { dns }),
    ...(reading.hostSettings && { hostSettings: reading.hostSettings() }),
    ...findings,
  };
}
