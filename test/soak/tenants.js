// Tenants who apply, edit and delete at random, and take whatever answer they get.
import { setTimeout as sleep } from 'node:timers/promises';
import { endpointSlice, ingress, service } from '../rig/objects.js';
import { apply, editGroup, pathOf } from './calls.js';
import { addressOf, BYSTANDER, FICKLE, FRAGMENTS, GROUPS, HOSTS, PATHS, SERVICES, TENANTS } from './estate.js';
import { randomOf } from './random.js';

const CLIENTS = 4;
const GROUP_NAMES = Object.keys(GROUPS);

/** What one client can do. `stored` has each fragment as it was last known to be stored. */
function movesOf({ rig, random, stored, tally }) {
  const { pick, between, chance, shuffle } = random;
  const anyId = (tenant = pick(TENANTS)) => `${tenant}/${pick(FRAGMENTS)}`;
  function anyRoute() {
    const { path, pathType } = pick(PATHS);
    return { at: pick(HOSTS) + path, pathType, to: pick(SERVICES) };
  }
  const anyFragment = () => ({ group: pick(GROUP_NAMES), routes: Array.from({ length: between(1, 2) }, anyRoute) });

  const attempt = (outcome, call) => tally.attempt(outcome, call);
  async function put(id, { group, routes }) {
    const distinct = [...new Map(routes.map((route) => [route.at + route.pathType, route])).values()];
    const call = apply(rig, ingress(id, distinct, { group })).then(() => stored.set(id, { group, routes: distinct }));
    await attempt(stored.has(id) ? 'edited' : 'created', call);
  }
  async function remove(id) {
    await attempt('deleted', rig.api('DELETE', pathOf(ingress(id, []))));
    stored.delete(id);
  }
  /** Draws the same choices whatever is stored. */
  function edit(change) {
    const [id, otherwise, route, group] = [anyId(), anyFragment(), anyRoute(), pick(GROUP_NAMES)];
    const before = stored.get(id);
    return put(id, before ? { ...before, ...change(before.routes, route, group) } : otherwise);
  }
  const setEndpoints = (id, addresses) => attempt('endpoints', apply(rig, endpointSlice(id, addresses)));
  const somePods = () => shuffle([1, 2, 3, 4]).slice(0, between(0, 3));

  return {
    replace: () => put(anyId(), anyFragment()),
    addRoute: () => edit((routes, route) => ({ routes: [...routes, route] })),
    swapRoute: () => edit((routes, route) => ({ routes: [...routes.slice(1), route] })),
    switchBackend: () => edit(([first, ...rest], { to }) => ({ routes: [{ ...first, to }, ...rest] })),
    changeGroup: () => edit((_routes, _route, group) => ({ group })),
    remove: () => remove(anyId()),
    removeTwo: () => Promise.all([remove(anyId()), remove(anyId())]),
    raceForRoute() {
      const [wanted, rivals] = [anyFragment(), shuffle(TENANTS).slice(0, 3)];
      return Promise.all(rivals.map((tenant) => put(anyId(tenant), wanted)));
    },
    raceForQuota() {
      const [tenant, group] = [pick(TENANTS), pick(GROUP_NAMES)];
      return Promise.all(FRAGMENTS.map((name) => put(`${tenant}/${name}`, { ...anyFragment(), group })));
    },
    /** As Helm does it, while another tenant goes for any room that comes free. */
    async rename() {
      const tenant = pick(TENANTS);
      const [from, to] = shuffle(FRAGMENTS).map((name) => `${tenant}/${name}`);
      const [otherwise, rival, route] = [anyFragment(), anyId(), anyRoute()];
      const fragment = stored.get(from) ?? otherwise;
      await Promise.all([put(to, fragment), remove(from), put(rival, { group: fragment.group, routes: [route] })]);
    },
    scale() {
      const [tenant, name] = [pick(TENANTS), pick(SERVICES)];
      return setEndpoints(
        `${tenant}/${name}`,
        somePods().map((pod) => addressOf(tenant, name, pod)),
      );
    },
    scaleBystander: () =>
      setEndpoints(BYSTANDER.backend, [BYSTANDER.address, ...somePods().map((pod) => `10.0.201.${pod}`)]),
    /** The webhooks and the controller read all of the group's fragments again, while reviews go on. */
    editGroup: () => attempt('group edited', editGroup(rig, pick(GROUP_NAMES), { contact: `#desk-${between(1, 99)}` })),
    toggleService() {
      const [object] = service(`${pick(TENANTS)}/${FICKLE}`, []);
      return attempt('services', chance(0.4) ? rig.api('DELETE', pathOf(object)) : apply(rig, object));
    },
  };
}

/** `work(signal)` resolves after the signal, once every call has had its answer. Outcomes are counted in `tally`. */
export function createTenants({ rig, seed, tally, scenes }) {
  const stored = new Map();
  const clients = [
    ...Array.from({ length: CLIENTS }, (_, index) => {
      const random = randomOf(seed, `client ${index}`);
      return { random, moves: movesOf({ rig, random, stored, tally }), pauseMs: 250 };
    }),
    ...scenes.map(({ moves }, index) => ({ random: randomOf(seed, `scene ${index}`), moves, pauseMs: 1000 })),
  ];
  return {
    work: (signal) =>
      Promise.all(
        clients.map(async ({ random, moves, pauseMs }) => {
          while (!signal.aborted) {
            await random.pick(Object.values(moves))(random);
            await sleep(random.between(0, pauseMs));
          }
        }),
      ),
  };
}
