// Previews that come, grow and go in a group of several small ALBs, so that hosts must move between those.
import { group, ingress, namespace, service } from '../../rig/objects.js';
import { apply, applyAll, remove } from '../calls.js';
import { albInDns, labelled, misdirected } from '../checks/answers.js';
import { addressShownBy, albsOf } from '../checks/served.js';

const TEAMS = Array.from({ length: 7 }, (_, at) => `pr-${at}`);
/** These are never deleted, so their hosts must always be served where DNS says. */
const LASTING = TEAMS.slice(0, 4);
const hostOf = (team) => `${team}.preview.test`;

const preview = (team, hasApi) =>
  ingress(`${team}/preview`, [`${hostOf(team)}/`, ...(hasApi ? [{ at: `${hostOf(team)}/api`, to: 'api' }] : [])], {
    group: 'previews',
  });

export async function previews({ rig, store, tally }) {
  const reservations = [{ host: '{namespace}.preview.test', namespaces: ['pr-*'] }];
  await applyAll(rig, [
    TEAMS.map((team, at) => [
      namespace(team),
      ['web', 'api'].map((name, pod) => service(`${team}/${name}`, [`10.0.${50 + at}.${pod + 1}`])),
    ]),
    group('previews', { reservations, alb: { maxBalancers: 8, limits: { rules: 5 } } }),
    LASTING.map((team) => preview(team, false)),
  ]);
  const addresses = new Map();
  const atItsAddress = (balancers, team, path, backend) =>
    misdirected(albInDns(balancers, store, `${team}/preview`), { host: hostOf(team), path }, [`${team}/${backend}`]);

  return {
    least: { 'preview applied': 6, 'host moved': 1 },
    lingering: ['previews'],
    moves: {
      open: ({ pick, chance }) => tally.attempt('preview applied', apply(rig, preview(pick(TEAMS), chance(0.5)))),
      close: ({ pick }) => tally.attempt('left a scene', remove(rig, preview(pick(TEAMS.slice(LASTING.length))))),
    },

    afterRevision() {
      for (const team of LASTING) {
        const address = addressShownBy(store.ingresses.get(`${team}/preview`));
        if (addresses.get(team) && addresses.get(team) !== address) tally.add('host moved');
        addresses.set(team, address);
      }
      return [];
    },

    afterWrite: (balancers) =>
      labelled('astray', 'previews', [
        ...LASTING.flatMap((team) => atItsAddress(balancers, team, '/', 'web')),
        ...albsOf(balancers, 'previews')
          .filter(({ listeners }) => listeners.length > 0)
          .flatMap((alb) => TEAMS.flatMap((team) => misdirected(alb, { host: hostOf(team) }, [`${team}/web`, '404']))),
      ]),

    unsettled: (balancers) =>
      labelled(
        'merge',
        'previews',
        store
          .routesIn('previews')
          .flatMap(({ namespace: team, path, backend }) => atItsAddress(balancers, team, path, backend.split('/')[1])),
      ),

    leaks: ({ balancers }) =>
      albsOf(balancers, 'previews')
        .filter(({ dnsName }) => dnsName !== store.groups.get('previews')?.status?.address)
        .filter(({ listeners }) => listeners.every(({ rules }) => rules.length === 0))
        .map(({ name }) => `the empty load balancer ${name}`),
  };
}
