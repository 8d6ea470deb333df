// The property that every dialect must have: under Deny, no admitted change takes a request from another namespace's route,
// unless that namespace agrees, or its route has no host. Who really gets a request is asked of an oracle that shares no code
// with Braid.
import fc from 'fast-check';
import { scaled } from '../fuzz/check.js';
import { other, sharingWith, world } from './world.js';

/** Whom each namespace agrees to lose requests to. */
const SHARES = { a: [], b: ['c'], c: ['a', 'b'] };
export const NAMESPACES = Object.keys(SHARES);

const HOSTS = ['a.DOMAIN', 'a-long-label.DOMAIN', 'b.a.DOMAIN', '*.DOMAIN'];
const REQUEST_HOSTS = ['a', 'a-long-label', 'b.a', 'www.a', 'z'];
const PATHS = ['/', '/a', '/a/', '/ab', '/a/b', '/b', '/b/a-long-path'];
const REQUEST_PATHS = ['/', '/a', '/a/', '/A', '/ab', '/a/b', '/b', '/b/a', '/b/a-long-path', '/c'];

export const anyHost = fc.constantFrom(...HOSTS);
export const anyPath = fc.constantFrom(...PATHS);
export const anyId = fc
  .tuple(fc.constantFrom(...NAMESPACES), fc.constantFrom('one', 'two'))
  .map((parts) => parts.join('/'));
export const consentOf = (id) => (SHARES[id[0]].length > 0 ? sharingWith(SHARES[id[0]].join()) : {});
/** Most objects have none of the annotations. */
export const sometimes = (...annotations) => fc.oneof(fc.constant({}), fc.constantFrom({}, ...annotations));

export function anyIngress({
  annotations = fc.constant({}),
  hosts = fc.oneof({ arbitrary: anyHost, weight: 9 }, fc.constant('')),
} = {}) {
  const route = fc
    .tuple(hosts, anyPath, fc.constantFrom('Prefix', 'Prefix', 'Exact', 'ImplementationSpecific'))
    .map(([host, path, pathType]) => ({ at: host + path, pathType }));
  return fc
    .tuple(anyId, fc.array(route, { minLength: 1, maxLength: 2 }), annotations)
    .map(([id, routes, more]) => other(id, routes, { ...consentOf(id), ...more }));
}

const STEPS = 8;

/** Each history has a domain of its own, so that several can run side by side in one controller. */
export const historiesOf = (anyObject, runs) =>
  fc
    .sample(fc.array(anyObject, { minLength: STEPS, maxLength: STEPS }), { seed: 18, numRuns: scaled(runs) })
    .map((history, at) => {
      const domain = `d${at}.test`;
      const changes = JSON.parse(JSON.stringify(history).replaceAll('DOMAIN', domain));
      for (const { metadata } of changes) metadata.name += `-${at}`;
      const requests = REQUEST_HOSTS.flatMap((label) =>
        REQUEST_PATHS.map((path) => ({ host: `${label}.${domain}`, path })),
      );
      return { changes, requests };
    });

/**
 * Runs the histories in step. `ask(objects, requests)` gives, for each request, the `{namespace, isHostless}` of the route that
 * gets it, or undefined. `objects` are the stored ones, oldest first. Gives the thefts, and how many changes were admitted.
 */
async function theftsIn(histories, ask, { spec, stored = [], admitsAll = false }) {
  const runs = histories.map((history) => ({ ...history, world: world(spec), owners: [] }));
  for (const run of runs) run.world.store(...stored);
  const objects = new Map();
  const thefts = [];
  let admitted = 0;
  for (let step = 0; step < STEPS; step++) {
    for (const { changes, world: w } of runs) {
      const { kind, metadata } = changes[step];
      if (!admitsAll && w.apply(changes[step]) !== 'admitted') continue;
      admitted++;
      objects.set(`${kind} ${metadata.namespace}/${metadata.name}`, changes[step]);
    }
    const answers = await ask(
      [...objects.values()],
      runs.flatMap(({ requests }) => requests),
    );
    for (const run of runs) {
      const actor = run.changes[step].metadata.namespace;
      const owners = answers.splice(0, run.requests.length);
      for (const [at, before] of run.owners.entries()) {
        if (!before || before.isHostless || before.namespace === actor || SHARES[before.namespace].includes(actor))
          continue;
        if (owners[at]?.namespace !== before.namespace)
          thefts.push({ ...run.requests[at], before, history: run.changes.slice(0, step + 1) });
      }
      run.owners = owners;
    }
  }
  return { thefts, admitted };
}

/** Also shows that the histories have thefts when nothing is refused. `together` runs them all in one controller. */
export async function assertNoTheft(t, histories, ask, { together = false, ...options }) {
  async function runAll(admitsAll) {
    const batches = together ? [histories] : histories.map((history) => [history]);
    const total = { thefts: [], admitted: 0 };
    for (const batch of batches) {
      const { thefts, admitted } = await theftsIn(batch, ask, { ...options, admitsAll });
      total.thefts.push(...thefts);
      total.admitted += admitted;
      if (admitsAll && total.thefts.length > 0) break;
    }
    return total;
  }
  const { thefts, admitted } = await runAll(false);
  t.strictSame(
    thefts.slice(0, 1).map((theft) => JSON.stringify(theft)),
    [],
    `no theft in ${admitted} admitted changes`,
  );
  t.ok(admitted > (histories.length * STEPS) / 3, 'most changes are admitted');
  t.ok((await runAll(true)).thefts.length > 0, 'with no group, requests are taken');
}
