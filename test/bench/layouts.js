// How the benchmarks spread fragments. Each has a host of its own, and there are 100 namespaces.
import { group, ingress, namespace, service } from '../rig/objects.js';

export const SIZES = [100, 1000, 10_000];
const NAMESPACES = 100;
const teamOf = (at) => `team-${at % NAMESPACES}`;
const range = (length) => Array.from({ length }, (_, at) => at);
const namespaces = () => range(NAMESPACES).map((at) => namespace(teamOf(at)));
const addressesOf = (at) => [1, 2].map((pod) => `10.0.${((at * 2 + pod) >> 8) % 256}.${(at * 2 + pod) % 256}`);

const fragment = (at, name, options, to) =>
  ingress(`${teamOf(at)}/${name}`, [{ at: `${name}.example.com/`, to }], options);

/** No ALB holds 10,000 rules, so one large group is a merged Ingress. Each namespace has one Service. */
export const ONE_GROUP = {
  name: 'one group',
  base: () => [
    namespace('edge'),
    ...namespaces(),
    group('all', { ingress: { namespace: 'edge', className: 'other' } }),
    ...range(NAMESPACES).flatMap((at) => service(`${teamOf(at)}/web`, addressesOf(at))),
  ],
  stored: (at) => [fragment(at, `app-${at}`, { group: 'all' })],
  added: (at, className) => fragment(at, `new-${at}`, { group: 'all', className }),
};

/** It asks for the host of a fragment that another namespace has stored. */
export const THIEF = fragment(1, 'app-0', { group: 'all' });

/** Each stored fragment has a Service of its own, so at 100 fragments an ALB has all the target groups that it can hold. */
export function fullAlbs(groups) {
  // A namespace has fragments in many groups, and a group has fragments of many namespaces.
  const groupOf = (at) => `alb-${(at + Math.floor(at / groups)) % groups}`;
  return {
    name: `${groups} groups`,
    usesAws: true,
    base: () => [
      ...namespaces(),
      ...range(groups).map((at) => group(`alb-${at}`, { alb: { limits: { rules: 200 } } })),
    ],
    stored: (at) => [
      ...service(`${teamOf(at)}/app-${at}`, addressesOf(at)),
      fragment(at, `app-${at}`, { group: groupOf(at) }, `app-${at}`),
    ],
    added(at, className) {
      const like = at % NAMESPACES;
      return fragment(like, `new-${at}`, { group: groupOf(like), className }, `app-${like}`);
    },
  };
}

export const MANY_GROUPS = fullAlbs(100);
