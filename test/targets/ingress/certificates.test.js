// Which certificates a merged Ingress carries, when their names reach other namespaces' hosts.
import t from 'tap';
import { Report } from '../../../src/core/target/report.ts';
import { planCertificates } from '../../../src/targets/ingress/certificates.ts';
import { certificateSecret } from './certificate.js';

const scope = { instance: 'braid', group: 'public', namespace: 'edge', name: 'public' };
const issue = (...names) => certificateSecret('any/tls', names);

/** Each call is one pass over `[namespace, host, Secret]`, oldest first. It gives the Secret of each host, and who is told. */
function passes({ controller = 'traefik' } = {}) {
  let serving = new Map();
  return (...wanted) => {
    const routes = wanted.map(([namespace, host, secret]) => ({
      namespace,
      name: 'web',
      match: { host },
      ...(secret && { tls: { secret: 'tls', hosts: [host] } }),
    }));
    const secrets = new Map(wanted.flatMap(([namespace, , secret]) => (secret ? [[`${namespace}/tls`, secret]] : [])));
    const report = new Report();
    const inputs = { routes, tlsRoutes: routes.filter(({ tls }) => tls), secrets, serving, controller };
    const { tls, copies } = planCertificates(scope, inputs, report);
    serving = new Map(Array.from(copies, ([name, { secret }]) => [name, secret]));
    return {
      hosts: Object.fromEntries(Array.from(tls, ([host, copy]) => [host, serving.get(copy)])),
      told: report.outcome.problems.map(({ fragment, problem }) => `${fragment} ${problem.code}`),
    };
  };
}

const wildcard = issue('*.x.test');
const ofA = issue('a.x.test');
const ofB = issue('b.x.test');
const grasping = issue('b.x.test', 'A.x.test');
const TOLD_B = ['b/web TlsConflict'];

t.test("a certificate that names another namespace's host is left out, whichever route is older", async (t) => {
  const a = ['a', 'a.x.test', wildcard];
  const b = ['b', 'b.x.test', grasping];
  t.strictSame(passes()(a, b), { hosts: { 'a.x.test': wildcard }, told: TOLD_B });
  const pass = passes();
  pass(a);
  t.strictSame(pass(b, a), { hosts: { 'a.x.test': wildcard }, told: TOLD_B });
  t.strictSame(passes()(['a', 'a.x.test'], b), { hosts: {}, told: TOLD_B }, 'a host with no certificate');
  t.strictSame(passes()(['a', '*.x.test'], b), { hosts: {}, told: TOLD_B }, 'a name under a wildcard host');
});

t.test('a renewal that adds such a host leaves the earlier certificate in use', async (t) => {
  const pass = passes();
  pass(['b', 'b.x.test', ofB], ['a', 'a.x.test', ofA]);
  for (let again = 0; again < 2; again++) {
    t.strictSame(pass(['b', 'b.x.test', grasping], ['a', 'a.x.test', ofA]), {
      hosts: { 'b.x.test': ofB, 'a.x.test': ofA },
      told: TOLD_B,
    });
  }
});

t.test('copies of one certificate are no conflict, even while only one is renewed', async (t) => {
  const pass = passes();
  t.strictSame(pass(['a', 'a.x.test', wildcard], ['b', 'b.x.test', wildcard]).told, []);
  t.strictSame(pass(['a', 'a.x.test', issue('*.x.test')], ['b', 'b.x.test', wildcard]).told, []);
});

t.test("a wildcard may stand beside a host's precise certificate, if that is sure to be chosen", async (t) => {
  const withApex = issue('x.test', '*.x.test');
  const told = (secret, options) => passes(options)(['a', 'a.x.test', ofA], ['b', 'b.x.test', secret]).told;
  t.strictSame(told(wildcard), []);
  t.strictSame(told(withApex, { controller: 'standard' }), []);
  t.strictSame(told(withApex), TOLD_B);
});

t.test('a newcomer costs nobody a certificate', async (t) => {
  const pass = passes();
  const a = ['a', 'a.x.test', wildcard];
  pass(a);
  t.strictSame(pass(a, ['b', 'b.x.test']), { hosts: { 'a.x.test': wildcard }, told: [] });
  t.strictSame(pass(a, ['b', 'b.x.test', issue('*.x.test')]), { hosts: { 'a.x.test': wildcard }, told: TOLD_B });
});
