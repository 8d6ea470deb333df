// Two clusters share an ALB behind Global Accelerator, and shift their weights. The second cluster's install is confined to
// some namespaces.
import { GlobalAccelerator } from '@aws-sdk/client-global-accelerator';
import { REGION } from '../../aws/settings.js';
import { group, ingress, namespace, service } from '../../rig/objects.js';
import { apply, applyAll, editGroup, insist, remove } from '../calls.js';
import { conflictsAmong } from '../checks/admitted.js';
import { labelled, misdirected, sharesOf } from '../checks/answers.js';
import { albOf } from '../checks/served.js';
import { Store } from '../checks/store.js';

export const CLUSTERS = ['blue', 'green'];
export const WATCHED = ['shop', 'blog'];
const UNWATCHED = 'elsewhere';
/** Each is a path, and the Service that it leads to. */
const PAGES = ['one', 'two', 'three'];
const [STEADY, BUSY, HIDDEN] = ['steady', 'busy', 'hidden'].map((name) => `${name}.shared.test`);

const page = (team, name) => ingress(`${team}/${name}`, [{ at: `${BUSY}/${name}`, to: name }], { group: 'shared' });
/** The third number of a pod's address tells its cluster. */
const subnetOf = (cluster) => 70 + CLUSTERS.indexOf(cluster);

const specOf = ({ weights, weight }) => ({
  sharing: 'Route',
  alb: {
    name: 'shared',
    shared: { weights },
    globalAccelerator: [{ acceleratorTags: { app: 'soak' }, listenerPort: 80, weight }],
  },
});

async function createEndpointGroup(client) {
  const { Accelerator } = await client.createAccelerator({ Name: 'soak', Tags: [{ Key: 'app', Value: 'soak' }] });
  const ports = { Protocol: 'TCP', PortRanges: [{ FromPort: 80, ToPort: 80 }] };
  const { ListenerArn } = (await client.createListener({ AcceleratorArn: Accelerator.AcceleratorArn, ...ports }))
    .Listener;
  return (await client.createEndpointGroup({ ListenerArn, EndpointGroupRegion: REGION })).EndpointGroup;
}

const objectsOf = (cluster, wanted) => [
  [...WATCHED, UNWATCHED].map((team, at) => [
    namespace(team),
    ['web', ...PAGES].map((name, pod) =>
      service(`${team}/${name}`, [`10.0.${subnetOf(cluster)}.${at * 10 + pod + 1}`]),
    ),
  ]),
  // The first release cannot read the fields that `group` adds.
  { ...group('shared'), spec: specOf(wanted) },
  ingress('shop/steady', [`${STEADY}/`], { group: 'shared' }),
];

export async function sharedAlb({ rig, other, store, tally }) {
  const client = new GlobalAccelerator({ ...rig.aws.clientConfig, region: 'us-west-2' });
  const { EndpointGroupArn } = await createEndpointGroup(client);
  const endpoints = async () =>
    (await client.describeEndpointGroup({ EndpointGroupArn })).EndpointGroup.EndpointDescriptions;
  const members = [
    { cluster: CLUSTERS[0], rig, store },
    { cluster: CLUSTERS[1], rig: other, store: new Store() },
  ];
  let wanted = { weights: { blue: 50, green: 50 }, weight: 100 };
  for (const member of members) await applyAll(member.rig, objectsOf(member.cluster, wanted));
  // The confined install must neither serve this Ingress, nor let it hold a route.
  await applyAll(other, [
    ingress(`${UNWATCHED}/hidden`, [`${HIDDEN}/`, `${BUSY}/one`], { group: 'shared' }),
    page('shop', 'one'),
  ]);

  const routesIn = (member) => member.store.routesIn('shared').filter((route) => route.namespace !== UNWATCHED);
  const conflictsIn = (member) =>
    labelled('conflict', `${member.cluster}'s shared`, conflictsAmong(routesIn(member), { sharing: 'Route' }));
  const editBoth = () =>
    Promise.all(members.map((member) => insist(() => editGroup(member.rig, 'shared', specOf(wanted)))));
  const strays = (alb) => [
    ...misdirected(alb, { host: STEADY }, ['shop/web']),
    ...misdirected(alb, { host: HIDDEN }, ['404']),
    ...PAGES.flatMap((name) =>
      misdirected(alb, { host: BUSY, path: `/${name}` }, [...WATCHED.map((team) => `${team}/${name}`), '404', '503']),
    ),
  ];

  /** Each route is served by the clusters that have it, in the proportion of their weights. */
  function wrongShares(alb, host, path) {
    const serving = members.filter((member) =>
      routesIn(member).some((route) => route.host + route.path === host + path),
    );
    const total = serving.reduce((sum, { cluster }) => sum + wanted.weights[cluster], 0);
    const shares = sharesOf(alb, { host, path }, (address) => Number(address.split('.')[2]));
    return members.flatMap((member) => {
      const [got = 0, due] = [
        shares.get(subnetOf(member.cluster)),
        serving.includes(member) ? wanted.weights[member.cluster] / total : 0,
      ];
      return Math.abs(got - due) < 0.01 ? [] : `${member.cluster} gets ${got} of ${host}${path}, not ${due}`;
    });
  }

  return {
    least: { 'shared page': 4, 'weights shifted': 1 },
    moves: {
      race({ pick }) {
        const [member, name] = [pick(members), pick(PAGES)];
        return Promise.all(WATCHED.map((team) => tally.attempt('shared page', apply(member.rig, page(team, name)))));
      },
      leave: ({ pick }) => tally.attempt('left a scene', remove(pick(members).rig, page(pick(WATCHED), pick(PAGES)))),
      async shift({ chance, between }) {
        const blue = between(1, 9) * 10;
        const next = { weights: { blue, green: 100 - blue }, weight: between(1, 255) };
        if (!chance(0.3)) return;
        wanted = next;
        await editBoth();
        tally.add('weights shifted');
      },
    },

    afterRevision: () => conflictsIn(members[0]),

    async catchUp() {
      const [, second] = members;
      const { revision, changes } = await other.changesSince(second.store.revision);
      const wrong = changes.flatMap((change) =>
        second.store.take(change)?.kind === 'ingresses' ? conflictsIn(second) : [],
      );
      second.store.revision = revision;
      return wrong;
    },

    afterWrite: (balancers, { operation }) =>
      labelled('astray', 'shared', [
        ...strays(albOf(balancers, 'shared')),
        ...(operation === 'RemoveEndpoints' ? ['the ALB left its accelerator'] : []),
      ]),

    async unsettled(balancers) {
      const alb = albOf(balancers, 'shared');
      const joined = (await endpoints()).map(({ EndpointId, Weight }) => `${EndpointId} at ${Weight}`).join();
      return labelled('merge', 'shared', [
        ...strays(alb),
        ...wrongShares(alb, STEADY, '/'),
        ...PAGES.flatMap((name) => wrongShares(alb, BUSY, `/${name}`)),
        ...(joined === `${alb?.arn} at ${wanted.weight}` ? [] : [`the accelerator has [${joined}]`]),
      ]);
    },

    async leaks({ emptied }) {
      if (!emptied) return [];
      const left = await endpoints().catch(() => [{ EndpointId: 'that cannot be read' }]);
      return [
        ...left.map(({ EndpointId }) => `the accelerator's endpoint ${EndpointId}`),
        ...[...members[1].store.groups.keys()].map((name) => `IngressGroup ${name} of the second cluster`),
      ];
    },

    async moveOut() {
      for (const object of [...members[1].store.fragmentsIn('shared'), group('shared')])
        await insist(() => remove(other, object));
    },
  };
}
