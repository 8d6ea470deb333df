// One client creates objects back to back, in alternating blocks: fragments that Braid serves, and Ingresses and HTTPRoutes
// that admission-only groups cover. Each of the three groups has 1,000 objects stored.
import { eventually } from '../rig/eventually.js';
import { gateway, httpRoute } from '../rig/gateway-api.js';
import { admissionOnlyGroup } from '../rig/objects.js';
import { FLOOR, stream } from './creates.js';
import { median, ratioRow } from './figures.js';
import { ONE_GROUP } from './layouts.js';
import { onStage } from './stage.js';

const STORED = 1000;
const ROUNDS = 3;
const BLOCK_MS = 2000;

/** Each kind has hosts of its own. */
function named(kind, at) {
  const name = `${kind}-${at}`;
  const object = JSON.parse(JSON.stringify(ONE_GROUP.added(at, kind)).replaceAll(`new-${at}`, name));
  return kind === 'route' ? httpRoute(`${object.metadata.namespace}/${name}`, [`${name}.example.com`], ['/']) : object;
}

const LAYOUT = {
  usesGateways: true,
  base: () => [
    ...ONE_GROUP.base(),
    gateway('edge/public'),
    admissionOnlyGroup(
      'denying',
      { ingressClassNames: ['deny'], gateways: [{ namespace: 'edge', name: 'public' }] },
      { dialect: 'nginx' },
    ),
    admissionOnlyGroup('warning', { ingressClassNames: ['warn'] }, { dialect: 'nginx', enforcement: 'Warn' }),
  ],
  stored: (at) => [named(['braid', 'warn', at % 2 ? 'deny' : 'route'][at % 3], STORED * 100 + at)],
};

export async function admissionOnly({ progress }) {
  return onStage({ layout: LAYOUT }, async (stage) => {
    const { api, replicas, controllers } = stage.rig;
    // The controller takes the webhook's address from the first of the install's webhooks, which the stage has pointed at the replica.
    const configuration = () =>
      api('GET', '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/braid.admission-only');
    await eventually(async () => JSON.stringify(await configuration()).split(`:${replicas[0].port}/`).length === 4);
    progress('Storing the objects');
    await stage.fillTo(3 * STORED);
    progress('Timing creates');
    const times = { braid: [], deny: [], route: [], warn: [], floor: [], 'yes-once': [] };
    const suspended = { 'yes-once': [...replicas, ...controllers] };
    // The first round only lets the compiler see the work.
    for (let round = -1; round < ROUNDS; round++) {
      for (const [kind, all] of Object.entries(times)) {
        const added = (at) => named(kind === 'floor' ? 'warn' : kind, at);
        const creates = () => stream(stage, added, BLOCK_MS);
        const block = await (kind === 'floor'
          ? stage.unjudged(added(0), creates)
          : stage.suspending(suspended[kind] ?? [], creates));
        if (round >= 0) all.push(...block);
        await stage.settle();
      }
    }
    const row = (what, kind) =>
      ratioRow(
        `An admission-only create of ${what}, against a served one: p50`,
        median(times[kind]),
        median(times.braid),
        1,
      );
    return [
      row('an Ingress under Deny', 'deny'),
      row('an HTTPRoute under Deny', 'route'),
      ratioRow(
        'An admission-only create under Warn, against one webhook saying yes: p50',
        median(times.warn),
        median(times['yes-once']),
        1.2,
      ),
      ratioRow(FLOOR, median(times.floor), median(times['yes-once'])),
    ];
  });
}
