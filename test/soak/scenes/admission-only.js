// Tenants race for the same few routes with Ingresses and HTTPRoutes that another controller serves.
import { eventually } from '../../rig/eventually.js';
import { gateway, httpRoute, installGatewayApi } from '../../rig/gateway-api.js';
import { admissionOnlyGroup, ingress } from '../../rig/objects.js';
import { apply, applyAll, remove } from '../calls.js';
import { conflictsAmong } from '../checks/admitted.js';
import { labelled } from '../checks/answers.js';
import { routesOf, routesOfHttpRoute } from '../checks/routes.js';
import { TENANTS } from '../estate.js';

const RIVALS = TENANTS.slice(0, 4);
const HOSTS = ['a.judged.test', 'b.judged.test'];
const PATHS = ['/one', '/two', '/three'];
const KINDS = [
  (id, host, path) => ingress(id, [host + path], { className: 'nginx' }),
  (id, host, path) => httpRoute(id, [host], [path]),
];

export async function admissionOnly({ rig, store, tally }) {
  await installGatewayApi(rig);
  const covered = { ingressClassNames: ['nginx'], gateways: [{ namespace: 'edge', name: 'public' }] };
  await applyAll(rig, [
    gateway('edge/public'),
    admissionOnlyGroup('judged', covered, { dialect: 'nginx', sharing: 'Route' }),
    KINDS[0](`${RIVALS[0]}/first`, 'first.judged.test', '/'),
  ]);
  // The controller registers the group's webhooks, and the API server takes them up a moment later.
  for (const kind of KINDS) {
    const theft = () => apply(rig, kind(`${RIVALS[1]}/thief`, 'first.judged.test', '/'), '&dryRun=All');
    const isRefused = () =>
      theft().then(
        () => false,
        ({ status }) => status === 422,
      );
    await eventually(isRefused, { what: 'the admission-only webhooks' });
  }

  return {
    least: { judged: 3 },
    moves: {
      race({ pick, shuffle }) {
        const [host, path] = [pick(HOSTS), pick(PATHS)];
        const objects = shuffle(RIVALS).map((rival) => pick(KINDS)(`${rival}/judged`, host, path));
        return Promise.all(objects.map((object) => tally.attempt('judged', apply(rig, object))));
      },
      leave: ({ pick }) => tally.attempt('left a scene', remove(rig, pick(KINDS)(`${pick(RIVALS)}/judged`, '', '/'))),
    },
    afterRevision() {
      const ingresses = [...store.ingresses.values()].filter(({ spec }) => spec.ingressClassName === 'nginx');
      const routes = [...ingresses.flatMap(routesOf), ...[...store.httpRoutes.values()].flatMap(routesOfHttpRoute)];
      return labelled('conflict', 'judged', conflictsAmong(routes, { sharing: 'Route' }));
    },
  };
}
