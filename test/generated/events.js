// The codes that only the aggregator can give, each reported by the function that reports it in a cluster.
import { noEndpointsMessage } from '../../src/core/endpoints.ts';
import * as charges from '../../src/core/target/problems.ts';
import { reportAcceleratorUnhealthy } from '../../src/targets/alb/accelerator/problems.ts';
import { reportRefusal } from '../../src/targets/alb/refusals.ts';
import { world } from '../core/world.js';
import { backend } from '../targets/alb/definitions.js';

/** Charges what the merge tells `auth/login`, once `change` has been made to a served group. */
const merged = (stored, change, facts) => (report, route) => {
  const w = world({ contact: '#platform' });
  for (const each of stored) w.store(...each);
  w.serve();
  change(w);
  const [problem] = w.serve('public', facts).fragments.find(({ key }) => key === 'auth/login').problems;
  report.addProblem(route, problem.code, problem.message);
};
const WEB = { ...backend('web'), namespace: 'auth' };
const allowListed = { annotations: { 'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8' } };

export const EVENTS = {
  ClosedForGuard: {
    todo: 'It recovers when the guarded route is served, or gone. See [Guards](security.md#guards).',
    story:
      '`auth/admin`, with an allow-list, is stored while the webhook is off, and the ALB has no room for any rule.',
    charge: merged([['auth/login', 'auth.example.com/']], (w) => {
      w.group('public', { alb: { limits: { rules: 2 } } });
      w.store('auth/admin', 'auth.example.com/admin', allowListed);
    }),
  },
  HandOverWaiting: {
    todo: 'See [Handing a host over](changes.md#handing-a-host-over).',
    story:
      '`shop.example.com`, which `shop/store` serves, is reserved for `auth`. The pods of `auth/login` are not ready.',
    charge: merged(
      [['shop/store', 'shop.example.com/']],
      (w) => {
        w.group('public', { reservations: [{ host: 'shop.example.com', namespaces: ['auth'] }] });
        w.store('auth/login', 'shop.example.com/');
      },
      { backends: { hasEndpoints: () => false, healthyProbes: new Set() } },
    ),
  },
  NoCertificate: {
    todo: 'Other hosts are served meanwhile.',
    story: 'The group has an HTTPS listener, and ACM has nothing for `shop.example.com`.',
    charge: (report, route) => charges.reportNoCertificate(report, route, 'shop.example.com', 'none in ACM covers it'),
  },
  MissingSecret: {
    todo: 'The route recovers by itself when the Secret appears.',
    story: '`auth/login` asks for OIDC with the Secret `sso`, which has not been created.',
    charge: (report, route) => charges.reportMissingSecret(report, route, 'sso', 'missing', 'the route answers 503'),
  },
  NoEndpoints: {
    todo: 'The problem goes when a pod is ready.',
    story: 'The pods behind `auth/login` keep crashing.',
    charge: (report, route) =>
      report.addProblem(
        route,
        'NoEndpoints',
        noEndpointsMessage(WEB, () => []),
      ),
  },
  TargetsUnhealthy: {
    todo: 'The problem goes when a target turns healthy. See [When a backend is down](alb-targets.md#when-a-backend-is-down).',
    story: 'The pods behind `auth/login` are ready, and answer 404 on `/`.',
    charge: (report, route) => charges.reportUnhealthy(report, route, WEB, 'AWS says Target.ResponseCodeMismatch'),
  },
  AcceleratorUnhealthy: {
    todo: 'The route stays, and the problem goes when a target turns healthy.',
    story: 'The group is behind Global Accelerator, and the Service of `auth/login` has been scaled to zero.',
    charge: (report, route) => reportAcceleratorUnhealthy(report, route, 'web'),
  },
  TargetUnreachable: {
    todo: 'Requests reach it only if some other rule lets them.',
    story: 'An endpoint of `auth/login` has an address that belongs to no network interface of the VPC.',
    charge: (report, route) => charges.reportUnreachable(report, route, 'web', '10.0.9.9 has no network interface'),
  },
  NearLimit: {
    todo: 'Past it, AWS refuses new targets for everybody in the group.',
    story: 'Thirty Services use instance targets on thirty nodes.',
    charge: (report, route) => charges.reportNearTargetLimit(report, route, 900, 1000),
  },
  ProviderRefused: {
    todo: "Read the provider's words, and change the route or have the account's limit raised. Other fragments go on.",
    story: "`auth/login` was admitted, but the account's quota of rules is lower than the group says.",
    charge: (report, route) =>
      reportRefusal(report, route, 'the route "shop.example.com/login"', { code: 'TooManyRules', message: '' }),
  },
};
