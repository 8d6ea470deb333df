import { CLASS_ANNOTATION, annotationField } from '../annotations/keys.ts';
import { Reader } from '../annotations/reader.ts';
import { httpsPortsOf, readServing } from '../annotations/serving.ts';
import { readSettings } from '../annotations/settings.ts';
import { sortedSet } from '../annotations/values.ts';
import { type Match, describeMatch, matchKey } from '../routing/match.ts';
import { type Route, keyOf } from '../routing/route.ts';
import { Expander } from './annotated-routes.ts';
import { type BackendScope, UNAVAILABLE } from './backends.ts';
import { blockOver } from './blocks.ts';
import { type Destination, destinationOf } from './destinations.ts';
import type { Group } from './group.ts';
import { contactOf, duplicate, nameOf, namespaceNotAllowed } from './messages.ts';
import { overtakenDenials } from './overtaken.ts';
import type { Ingress, Service } from './objects.ts';
import type { Policy } from './policy.ts';
import { type Findings, type Problem, problem, quote } from './problems.ts';
import type { DraftRoute } from './profile.ts';
import { selects } from './selector.ts';
import { tlsByHost, unservedTls } from './tls.ts';
import { MOST_ROUTES, writtenRoutes } from './written-routes.ts';

/** An Ingress as its group reads it. The findings are those that do not depend on other fragments. */
export interface Fragment extends Findings {
  /** `namespace/name`. */
  key: string;
  ingress: Ingress;
  /** One for each match that the target can express. */
  routes: Route[];
  /** Set if the group does not select the namespace. */
  excluded?: Problem;
  /** `namespace/name` of each Service that it refers to, whether or not it exists. */
  services: string[];
}

/** What a fragment refers to. */
export interface Surroundings {
  labelsOf(namespace: string): Record<string, string>;
  findService(key: string): Service | 'assumed' | undefined;
}

/** One token of a cert-manager HTTP-01 challenge. */
export const isChallenge = ({ host, path, conditions }: Match): boolean =>
  host !== '' &&
  path.kind !== 'glob' &&
  conditions.length === 0 &&
  path.value.startsWith('/.well-known/acme-challenge/');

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

function checkTls({ spec: { tls } }: Ingress, group: Group, findings: Findings): void {
  if (tls.length === 0 || !group.spec.alb) return;
  const warn = (message: string) => findings.warnings.push(problem('IgnoredAnnotation', 'spec.tls', message));
  if (httpsPortsOf(group).length === 0) {
    warn(
      'the load balancer has no HTTPS listener, so these hosts are served over HTTP only. Remove spec.tls, or keep this Ingress with a controller that serves HTTPS.',
    );
  } else if (tls.some(({ secretName }) => secretName)) {
    warn(
      'an ALB ignores secretName, and takes its certificates from ACM. Remove secretName, and see that ACM has a certificate for these hosts.',
    );
  }
}

export function readFragment(ingress: Ingress, { group, profile, blocks }: Policy, around: Surroundings): Fragment {
  const { namespace, name, annotations } = ingress.metadata;
  const findings: Findings = { problems: [], warnings: [] };
  checkClass(ingress, findings);
  checkTls(ingress, group, findings);
  const settings = readSettings(annotations, group, findings);
  const reader = new Reader(group.spec.alb ? annotations : {}, findings);
  const expander = new Expander(reader);
  const written = writtenRoutes(ingress, profile.plainPath, findings, (route, pathless) =>
    expander.expand(route, pathless),
  );
  const serving = readServing(reader, group, expander.idiom);
  const tlsHosts = sortedSet(ingress.spec.tls.flatMap(({ hosts }) => hosts));

  const services = new Set<string>();
  const scope: BackendScope = {
    group,
    namespace,
    findings,
    reader,
    serving,
    known: new Map(),
    service(service) {
      const key = keyOf({ namespace, name: service });
      services.add(key);
      return around.findService(key);
    },
  };

  if (written.length > MOST_ROUTES) {
    findings.problems.push(
      problem('Invalid', 'spec.rules', `this Ingress has more than ${MOST_ROUTES} routes. Split it into several.`),
    );
  }
  const tlsOf = tlsByHost(ingress);
  const routes = new Map<string, Route>();
  const destinations = new Map<string, Destination>();
  for (const { match, field, backend, backendField, closed, written: asWritten } of written.slice(0, MOST_ROUTES)) {
    const solver = isChallenge(match);
    const place = `${backendField} ${solver}`;
    const destination = destinations.get(place) ?? destinationOf(scope, backend, backendField, solver);
    destinations.set(place, destination);
    const draft: DraftRoute = {
      key: matchKey(match),
      match,
      namespace,
      name,
      ...(solver ? serving.tags && { tags: serving.tags } : serving),
      ...(match.host === '' && tlsHosts.length > 0 && { tlsHosts }),
      ...(closed || settings.closed || (reader.failed && !solver) ? { action: UNAVAILABLE } : destination),
      field,
      ...(group.spec.ingress && { written: asWritten, ...tlsOf(match) }),
      ...(settings.carried && { carried: settings.carried }),
      order: settings.order,
      position: routes.size,
      ...(solver && { solver: true }),
    };
    const block = blockOver(blocks, match);
    if (block) {
      const message = `${describeMatch(match)} lies inside ${describeMatch(block.match)}, which ${nameOf(group)} blocks with a ${block.status}. Choose another path, or ask ${contactOf(group)} to change the group's spec.blocks.`;
      findings.warnings.push(problem('NeverMatches', field, message));
    }
    const twin = routes.get(draft.key);
    const beyond = profile.inspect(draft);
    findings.problems.push(...beyond);
    if (twin) findings.warnings.push(duplicate({ ...twin, field }, twin));
    else if (beyond.length === 0) routes.set(draft.key, { ...draft, demands: profile.demands(draft) });
  }

  findings.warnings.push(...overtakenDenials([...routes.values()]));
  if (group.spec.ingress) findings.warnings.push(...unservedTls(ingress, [...routes.values()]));
  const selected = selects(group.spec.namespaceSelector ?? {}, around.labelsOf(namespace));
  return {
    key: keyOf(ingress.metadata),
    ingress,
    routes: [...routes.values()],
    excluded: selected ? undefined : namespaceNotAllowed(group, namespace),
    services: [...services],
    ...findings,
  };
}
