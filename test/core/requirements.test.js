// What becomes of stored routes as a group's requirements and a Service's login come and go.
import t from 'tap';
import { excerptOf } from '../../src/core/excerpt.ts';
import { editWarnings } from '../../src/core/merge/group-edit.ts';
import { profileOf, source } from '../../src/registry.ts';
import { GUARDS } from './merge/histories.js';
import { groupOf, world } from './world.js';

const LBC = 'alb.ingress.kubernetes.io/';
const LOGIN = GUARDS.login;
const alb = { listeners: [{ port: 443, protocol: 'HTTPS' }] };
const requirements = [{ host: 'x.io', path: '/admin', login: true, sources: ['10.0.0.0/8'] }];
const from = (cidrs) => ({ annotations: { [`${LBC}inbound-cidrs`]: cidrs } });
const edit = (w, spec) => w.group('public', { alb, ...spec }, w.cluster.group('public').status);

function withService(spec, annotations) {
  const w = world({ alb, ...spec }, { assumeServices: false });
  w.service('a/web', {}, annotations);
  return w;
}

t.test('a served route that breaks a new entry follows the enforcement', async (t) => {
  for (const [enforcement, table] of [
    ['Warn', ['x.io/admin a/admin']],
    ['Deny', ['x.io/admin a/admin']],
    ['Evict', []],
  ]) {
    const w = withService();
    w.apply('a/admin', 'x.io/admin');
    w.serve();
    edit(w, { requirements, enforcement });
    for (const when of ['at once', 'later']) {
      t.hasStrict(w.serve(), { told: { 'a/admin': ['GuardRequired'] } }, `${enforcement}, ${when}`);
      t.strictSame(w.serve().table, table);
    }
  }
});

t.test('an excused route can be edited, but not opened further, nor opened again once it has the guard', async (t) => {
  const w = withService();
  w.apply('a/admin', 'x.io/admin', from('192.168.0.0/16'));
  w.serve();
  edit(w, { requirements });
  w.serve();
  t.match(w.apply('a/admin', ['x.io/admin', 'y.io/'], from('192.168.1.0/24')), {
    allowed: true,
    warned: ['GuardRequired'],
  });
  t.strictSame(w.apply('a/admin', 'x.io/admin').codes, ['GuardRequired']);
  t.strictSame(w.apply('a/admin', 'x.io/admin', from('10.1.0.0/16')).warned, ['GuardRemoved']);
  t.strictSame(w.serve().status.unguarded, []);
  w.store('a/admin', 'x.io/admin');
  t.strictSame(w.serve().table, []);
});

t.test('taking the login off a Service, which no webhook sees, does not open the route', async (t) => {
  const w = withService({ requirements }, LOGIN);
  t.strictSame(w.apply('a/admin', 'x.io/admin').codes, []);
  t.strictSame(w.serve().table, ['x.io/admin a/admin']);
  w.cluster.setService('a/web', undefined);
  t.strictSame(w.serve().table, ['x.io/admin a/admin 503']);
  w.service('a/web');
  t.match(w.serve().status, { routes: 0, leftOut: [{ code: 'GuardRequired' }] });
  w.service('a/web', {}, LOGIN);
  t.strictSame(w.serve().table, ['x.io/admin a/admin']);
});

t.test('a route that answered 503 when the entry came gets no excuse', async (t) => {
  const w = world({ alb }, { assumeServices: false });
  w.apply('a/admin', 'x.io/admin');
  w.serve();
  edit(w, { requirements });
  w.serve();
  w.service('a/web');
  t.strictSame(w.serve().table, []);
});

t.test("before its Service exists, a route is judged by the Ingress's own guard", async (t) => {
  const w = world({ alb, requirements }, { assumeServices: false });
  t.strictSame(w.apply('a/admin', 'x.io/admin', from('0.0.0.0/0')).codes, ['GuardRequired']);
  t.strictSame(w.apply('a/admin', 'x.io/admin', { annotations: LOGIN }).codes, []);
});

t.test('the warning for an edit counts the routes that it flags and closes in part', async (t) => {
  const w = world({ alb });
  w.apply('a/web', ['x.io/', 'x.io/admin', 'x.io/shop']);
  w.serve();
  const warnings = editWarnings(excerptOf(w.cluster, 'public'), groupOf('public', { alb, requirements }), {
    source,
    profileOf,
    assumeServices: true,
  });
  t.match(warnings, [{ message: /closes part of 1 served route/ }, { message: /flags 1 served route/ }]);
});

t.test('a fragment that would have to be closed in too many places is refused', async (t) => {
  const many = Array.from({ length: 100 }, (_, at) => ({ host: `h${at}.io`, login: true }));
  const w = world({ alb: { ...alb, limits: { rules: 10_000 } }, requirements: many });
  const paths = (length) => Array.from({ length }, (_, at) => `/p${at}`);
  t.strictSame(w.apply('a/web', paths(10)).codes, []);
  t.strictSame(w.apply('a/web', paths(1000)).codes, ['Invalid']);
});
