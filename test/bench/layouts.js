// How the benchmarks spread fragments. Each has a host of its own, and there are 100 namespaces.
import { gateway, httpRoute } from '../rig/gateway-api.js';
import { admissionOnlyGroup, group, ingress, namespace, service } from '../rig/objects.js';

export const SIZES = [100, 1000, 10_000];
const NAMESPACES = 100;
const teamOf = (at) => `team-${at % NAMESPACES}`;
const range = (length) => Array.from({ length }, (_, at) => at);
const namespaces = () => range(NAMESPACES).map((at) => namespace(teamOf(at)));
const addressesOf = (at) => [1, 2].map((pod) => `10.0.${((at * 2 + pod) >> 8) % 256}.${(at * 2 + pod) % 256}`);

const fragment = (at, name, options, to) =>
  ingress(`${teamOf(at)}/${name}`, [{ at: `${name}.example.com/`, to }], options);

/** With `withWrites`, the webhooks that say yes make Braid's two writes first. */
const newcomer = (className, withWrites) => ({ className, ...(withWrites && { labels: { writes: 'yes' } }) });

/** No ALB holds 10,000 rules, so a large group is a merged Ingress. Each namespace has one Service. */
export function mergedGroups(groups) {
  const groupOf = (at) => `merged-${Math.floor(at / NAMESPACES) % groups}`;
  return {
    name: groups === 1 ? 'one group' : `${groups} groups`,
    base: () => [
      namespace('edge'),
      ...namespaces(),
      ...range(groups).map((at) => group(`merged-${at}`, { ingress: { namespace: 'edge', className: 'other' } })),
      ...range(NAMESPACES).flatMap((at) => service(`${teamOf(at)}/web`, addressesOf(at))),
    ],
    stored: (at) => [fragment(at, `app-${at}`, { group: groupOf(at) })],
    added: (at, ...how) => fragment(at, `new-${at}`, { group: groupOf(0), ...newcomer(...how) }),
  };
}

export const ONE_GROUP = mergedGroups(1);

/** It asks for the host of a fragment that another namespace has stored. */
export const THIEF = fragment(1, 'app-0', { group: 'merged-0' });

const OFFICE = '10.0.0.0/8';

/** Of every ten ALB groups, one has the dialect nginx, and one requires an allow-list on every host. */
export function mixed(number) {
  if (number % 10 === 1)
    return { spec: { dialect: 'nginx' }, annotations: { 'nginx.ingress.kubernetes.io/affinity': 'cookie' } };
  if (number % 10 !== 2) return {};
  return {
    spec: { requirements: [{ host: '**.example.com', sources: [OFFICE] }] },
    annotations: { 'alb.ingress.kubernetes.io/inbound-cidrs': OFFICE },
  };
}

/** Each stored fragment has a Service of its own, so at 100 fragments an ALB has all the target groups that it can hold. */
export function fullAlbs(groups, flavourOf = () => ({})) {
  // A namespace has fragments in many groups, and a group has fragments of many namespaces.
  function joining(at) {
    const number = (at + Math.floor(at / groups)) % groups;
    return { group: `alb-${number}`, annotations: flavourOf(number).annotations };
  }
  return {
    name: `${groups} groups`,
    usesAws: true,
    base: () => [
      ...namespaces(),
      ...range(groups).map((at) => group(`alb-${at}`, { ...flavourOf(at).spec, alb: { limits: { rules: 300 } } })),
    ],
    stored: (at) => [
      ...service(`${teamOf(at)}/app-${at}`, addressesOf(at)),
      fragment(at, `app-${at}`, joining(at), `app-${at}`),
    ],
    added(at, ...how) {
      const like = at % NAMESPACES;
      return fragment(like, `new-${at}`, { ...joining(like), ...newcomer(...how) }, `app-${like}`);
    },
  };
}

const HTTP_ROUTES = 500;

/** Beside the ALBs, an admission-only group covers some HTTPRoutes. */
export const MANY_GROUPS = {
  ...fullAlbs(100, mixed),
  usesGateways: true,
  routesInBase: HTTP_ROUTES,
  base: () => [
    ...fullAlbs(100, mixed).base(),
    namespace('edge'),
    gateway('edge/public'),
    ...range(HTTP_ROUTES).map((at) => httpRoute(`${teamOf(at)}/route-${at}`, [`route-${at}.example.com`], ['/'])),
    admissionOnlyGroup('gateway', { gateways: [{ namespace: 'edge', name: 'public' }] }),
  ],
};
