// Teams with ingress-nginx's manifests, allow-lists and cert-manager's Secrets, under a requirement. Beside them lives a
// namespace whose Secret is broken and whose rule AWS refuses, all the time.
import { ACM } from '@aws-sdk/client-acm';
import { inCheckout } from '../../rig/checkout.js';
import { group, ingress, namespace, service } from '../../rig/objects.js';
import { base64, tlsSecret } from '../../targets/alb/tls-secrets.js';
import { apply, applyAll, editGroup, insist, remove } from '../calls.js';
import { labelled, misdirected } from '../checks/answers.js';
import { attachedTo, staleCertificates, uncoveredHosts } from '../checks/certificates.js';
import { albOf } from '../checks/served.js';

const TEAMS = ['safe-0', 'safe-1', 'safe-2'];
const SABOTEUR = 'saboteur';
const OFFICES = ['10.1.0.0/16', '10.2.0.0/16', '10.1.0.0/16,10.2.0.0/16'];
const hostOf = (team) => `${team}.guard.test`;

/** Whether the call is the one that AWS always refuses. */
export const isSabotage = ({ operation, input }) =>
  operation === 'CreateRule' && JSON.stringify(input.Conditions).includes('/refused');

function fragment(team, name, path, { to = 'web', allowList } = {}) {
  const annotations = allowList && { 'nginx.ingress.kubernetes.io/whitelist-source-range': allowList };
  const object = ingress(`${team}/${name}`, [{ at: hostOf(team) + path, to }], { group: 'guarded', annotations });
  return { ...object, spec: { ...object.spec, tls: [{ hosts: [hostOf(team)], secretName: 'tls' }] } };
}

const secretOf = (team, contents) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: team, name: 'tls' },
  ...contents,
});
const BROKEN = {
  type: 'kubernetes.io/tls',
  data: { 'tls.crt': base64('no certificate'), 'tls.key': base64('no key') },
};

const GROUP = group('guarded', {
  dialect: 'nginx',
  requirements: [{ host: '**.guard.test', path: '/admin', sources: ['10.0.0.0/8'] }],
  alb: {
    listeners: [
      { port: 80, protocol: 'HTTP' },
      { port: 443, protocol: 'HTTPS' },
    ],
    importCertificates: true,
  },
});

/** A request from the internet never passes a guard, and none is served in the clear. */
const bypasses = (alb, team) =>
  ['/admin', '/admin/users', '/staff', '/staff/1'].flatMap((path) => [
    ...misdirected(alb, { port: 443, host: hostOf(team), path }, ['403', '503']),
    ...misdirected(alb, { port: 80, host: hostOf(team), path }, ['301', '403', '503']),
  ]);

const strays = (alb, team) => [
  ...misdirected(alb, { port: 443, host: hostOf(team), path: '/' }, [`${team}/web`]),
  ...misdirected(alb, { port: 80, host: hostOf(team), path: '/' }, ['301']),
];

export async function guards({ rig, tally }) {
  // Straight to moto, where no fault strikes.
  const acm = new ACM({ ...rig.aws.clientConfig, endpoint: rig.aws.motoEndpoint });
  const describe = async (CertificateArn) => (await acm.describeCertificate({ CertificateArn })).Certificate;
  async function inAcm() {
    const Includes = { keyTypes: ['RSA_2048', 'EC_prime256v1'] };
    const { CertificateSummaryList } = await acm.listCertificates({ Includes });
    const all = CertificateSummaryList.map(({ CertificateArn }) => describe(CertificateArn).catch(() => []));
    return (await Promise.all(all)).flat();
  }
  /** By ARN. A renewal in place keeps the names. */
  const names = new Map();
  /** By host, the days for which its last good Secret is valid. No two Secrets have the same. */
  const latest = new Map();
  let issued = 0;
  async function renewed(team, type) {
    latest.set(hostOf(team), 100 + ++issued);
    return secretOf(team, await tlsSecret([hostOf(team)], { by: 'private', days: 100 + issued, type }));
  }
  /** The name of the Ingress that has each team's /staff. */
  const staff = new Map(TEAMS.map((team) => [team, 'staff-a']));

  rig.aws.fail((call) => isSabotage(call) && (tally.add('rule refused'), true), 'ValidationError', { times: Infinity });
  await rig.kubectl(['apply', '-f', inCheckout('manifests/secret-access.yaml')]);
  await applyAll(rig, [
    [...TEAMS, SABOTEUR].map((team, at) => [
      namespace(team),
      ['web', 'api'].map((name, pod) => service(`${team}/${name}`, [`10.0.${30 + at}.${pod + 1}`])),
    ]),
    await Promise.all(TEAMS.map((team) => renewed(team))),
    secretOf(SABOTEUR, BROKEN),
    GROUP,
    fragment(SABOTEUR, 'refused', '/refused', { to: 'missing' }),
    TEAMS.map((team) => [
      fragment(team, 'staff-a', '/staff', { to: 'api', allowList: OFFICES[0] }),
      fragment(team, 'site', '/'),
    ]),
  ]);

  const guarded = ({ pick }, team, name, path) =>
    fragment(team, name, path, { to: pick(['web', 'api']), allowList: pick(OFFICES) });
  const unguarded = [];
  return {
    least: { 'rule refused': 1, renewed: 2, GuardRequired: 1, 'guard edited': 3 },
    moves: {
      editAdmin: (random) =>
        tally.attempt('guard edited', apply(rig, guarded(random, random.pick(TEAMS), 'admin', '/admin'))),
      removeAdmin: ({ pick }) => tally.attempt('left a scene', remove(rig, fragment(pick(TEAMS), 'admin', '/admin'))),
      async dropGuard({ pick }) {
        const team = pick(TEAMS);
        if (await tally.attempt('guard dropped', apply(rig, fragment(team, 'admin', '/admin')))) unguarded.push(team);
      },
      async renameStaff(random) {
        const team = random.pick(TEAMS);
        const from = staff.get(team);
        staff.set(team, from === 'staff-a' ? 'staff-b' : 'staff-a');
        await applyAll(rig, [guarded(random, team, staff.get(team), '/staff')]);
        await insist(() => remove(rig, fragment(team, from, '/staff')));
        tally.add('guard edited');
      },
      renew: async ({ pick }) =>
        tally.attempt('renewed', apply(rig, await renewed(pick(TEAMS), pick(['ec', 'ec', 'ec', 'rsa'])))),
      breakSecret: ({ pick }) => tally.attempt('Secret broken', apply(rig, secretOf(pick(TEAMS), BROKEN))),
      editGroup: ({ between, chance }) =>
        tally.attempt(
          'group edited',
          editGroup(rig, 'guarded', {
            quota: { rulesPerNamespace: between(20, 30) },
            blocks: chance(0.5) ? [{ path: '/metrics' }] : null,
          }),
        ),
    },

    async calm() {
      for (const team of TEAMS) {
        const open = fragment(team, staff.get(team), '/staff', { to: 'api', allowList: OFFICES[0] });
        await applyAll(rig, [await renewed(team), open]);
      }
    },

    async afterWrite(balancers) {
      const alb = albOf(balancers, 'guarded');
      const listener = alb?.listeners.find(({ port }) => port === 443);
      for (const arn of attachedTo(listener).filter((each) => !names.has(each)))
        names.set(arn, (await describe(arn)).SubjectAlternativeNames);
      return [
        ...labelled('guard', 'guarded', [
          ...TEAMS.flatMap((team) => bypasses(alb, team)),
          ...unguarded.splice(0).map((team) => `${team} was admitted with no guard on /admin`),
        ]),
        ...labelled('astray', 'guarded', [
          ...TEAMS.flatMap((team) => strays(alb, team)),
          ...uncoveredHosts(listener, TEAMS.map(hostOf), names),
        ]),
      ];
    },

    async unsettled(balancers) {
      const alb = albOf(balancers, 'guarded');
      const listener = alb?.listeners.find(({ port }) => port === 443);
      const fromOffice = (team) => ({ port: 443, host: hostOf(team), path: '/staff', sourceIp: '10.1.0.1' });
      return labelled('merge', 'guarded', [
        ...TEAMS.flatMap((team) => [
          ...bypasses(alb, team),
          ...strays(alb, team),
          ...misdirected(alb, fromOffice(team), [`${team}/api`]),
        ]),
        ...(listener ? staleCertificates(listener, latest, await inAcm(), Date.now()) : []),
      ]);
    },

    async leaks({ emptied }) {
      const { length } = await inAcm();
      return length > (emptied ? 0 : TEAMS.length) ? [`${length} certificates in ACM`] : [];
    },
  };
}
