// What route, plan and status say about guards, and about paths that are closed because their route is not served.
import t from 'tap';
import { tablesOf } from '../../src/cli/plan/table.ts';
import { answer } from '../../src/cli/route/answer.ts';
import { answerJson, explain } from '../../src/cli/route/output.ts';
import { parseRequest } from '../../src/cli/route/request.ts';
import { reportOf } from '../../src/cli/status/report.ts';
import { reportLines } from '../../src/cli/status/text.ts';
import { traceRequest } from '../../src/cli/why/trace.ts';
import { routeOwnersByStatus } from '../../src/core/merge/route-owners.ts';
import { world } from '../core/world.js';

const LBC = 'alb.ingress.kubernetes.io/';
const HTTP = { port: 80, protocol: 'HTTP' };
const ALLOW_LIST = { [`${LBC}inbound-cidrs`]: '10.0.0.0/8' };

const textOf = (lines) => lines.map(({ text }) => text).join('\n');

/** `results` are the verdicts on the files that the command was given. */
function route(cluster, url, results = []) {
  const request = parseRequest(url, { method: 'GET' });
  const found = answer({ cluster }, (group) => routeOwnersByStatus(cluster, group), ['public'], request);
  return { json: answerJson(found), text: textOf(explain({ cluster, results, groupResults: [] }, request, found)) };
}

/** In `text`, each leaf of the tree is on one line, however it was wrapped. */
function status(cluster) {
  const report = reportOf(cluster, {}, ['a']);
  const [json] = report.groups;
  const entryAt = (path) => json.hosts.flatMap(({ routes }) => routes).find((entry) => entry.path === path);
  return { json, entryAt, text: textOf(reportLines(report, {})).replaceAll(/\n[ │]{9}/g, ' ') };
}

/** A cluster in which the quota leaves out the guarded /admin, inside a served catch-all. */
function withLeftOutGuard(spec, annotations) {
  const w = world({ ...spec, quota: { rulesPerNamespace: 1 }, blocks: [{ path: '/metrics' }] });
  w.store('a/site', 'a.test/');
  w.store('a/admin', 'a.test/admin', { annotations });
  w.serve();
  return w.cluster;
}

t.test('closed paths and blocks answer 503 on a merged Ingress, in route, plan and status', async (t) => {
  const cluster = withLeftOutGuard(
    { ingress: { namespace: 'edge', className: 'traefik' } },
    { 'nginx.ingress.kubernetes.io/whitelist-source-range': '10.0.0.0/8' },
  );
  t.match(route(cluster, 'a.test/admin').json, { ingress: 'admin', status: 503 });
  const [{ blocks, routes }] = tablesOf(cluster, () => new Map());
  t.strictSame(
    [...blocks, ...routes].map(({ action }) => action),
    ['status 503', 'status 503', 'a/web:80'],
  );
  const { entryAt } = status(cluster);
  t.equal(entryAt('/metrics').status, 503);
  t.strictSame(entryAt('/admin').closure, { status: 503 });
});

t.test('the status tree shows that the path of a left-out guarded route is closed', async (t) => {
  const { entryAt, text } = status(withLeftOutGuard({}, ALLOW_LIST));
  t.match(entryAt('/admin'), { state: 'leftOut', closure: { status: 403, ports: [80] } });
  t.match(text, 'a/admin [left out: QuotaExceeded] [closed on port 80: status 403]');
});

t.test('a guarded route whose listener is gone answers 403, in route and in status', async (t) => {
  const w = world({ alb: { listeners: [HTTP, { port: 8443, protocol: 'HTTPS' }] } });
  w.store('a/site', 'a.test/');
  w.store('a/admin', 'a.test/admin', { annotations: { ...ALLOW_LIST, [`${LBC}listen-ports`]: '[{"HTTPS":8443}]' } });
  w.group('public', { alb: { listeners: [HTTP] } }, w.serve().status);

  const asked = route(w.cluster, 'http://a.test/admin');
  t.equal(asked.json.status, 403);
  t.notMatch(asked.text, 'served only on port 80');
  t.match(asked.text, 'is not served on port 80, so its path is closed');
  const { json, text } = status(w.cluster);
  t.strictSame(json.refused[0].closed, []);
  t.notMatch(text, '503');
  t.match(text, 'a/admin [no listener on port 8443] [closed on port 80: status 403]');
});

t.test('the status tree shows allow-lists and logins', async (t) => {
  const w = world({ alb: { listeners: [{ port: 443, protocol: 'HTTPS' }] } });
  const login = {
    [`${LBC}auth-type`]: 'cognito',
    [`${LBC}auth-idp-cognito`]: JSON.stringify({
      userPoolARN: 'arn:aws:cognito-idp:us-east-1:123456789012:userpool/us-east-1_a',
      userPoolClientID: 'client',
      userPoolDomain: 'login',
    }),
  };
  w.store('a/site', 'a.test/');
  w.store('a/admin', 'a.test/admin', { annotations: ALLOW_LIST });
  w.store('a/me', 'a.test/me', { annotations: login });
  const { entryAt, text } = status(w.cluster);
  t.strictSame(
    ['/', '/admin', '/me'].map((path) => entryAt(path).guards),
    [undefined, ['only from 10.0.0.0/8'], ['cognito authentication']],
  );
  t.match(text, 'a/admin -> web:80 [only from 10.0.0.0/8]');
  t.match(text, 'a/me -> web:80 [cognito authentication]');
});

t.test('the status tree shows a route that answers 503 for the sake of a guard', async (t) => {
  const w = world({ sharing: 'Route', quota: { rulesPerNamespace: 1 } });
  w.store('a/site', 'a.test/');
  w.store('a/admin', 'a.test/admin', { annotations: ALLOW_LIST });
  // A closure of /admin would take /admin/a.pub from namespace b, so the catch-all is closed instead.
  w.store('b/keys', 'a.test/*.pub');
  t.equal(route(w.cluster, 'http://a.test/').json.status, 503);
  const { entryAt, text } = status(w.cluster);
  t.strictSame(entryAt('/').unavailablePorts, [80]);
  t.match(text, 'a/site -> web:80 [on port 80: status 503]');
});

t.test('route names the annotation that makes a route answer 503', async (t) => {
  const w = world();
  w.store('a/web', 'a.test/', { annotations: { [`${LBC}inbound-cidrs`]: 'the office' } });
  t.match(route(w.cluster, 'a.test/').text, /status 503[^]*warning +Invalid: .*inbound-cidrs/);
});

t.test('route mentions the redirect to HTTPS only if the request could meet it', async (t) => {
  const w = world({ alb: { listeners: [HTTP, { port: 443, protocol: 'HTTPS' }] } });
  w.apply('a/web', 'a.test/', { annotations: { [`${LBC}ssl-redirect`]: '443' } });
  const mentions = (url) => route(w.cluster, url).text.includes('HTTP is redirected');
  t.strictSame(['https://a.test/', 'http://a.test/', 'a.test/'].map(mentions), [false, true, true]);
});

t.test('route names a route that would get the request but is not served', async (t) => {
  const w = world({ quota: { rulesPerNamespace: 1 } });
  w.store('a/site', 'a.test/');
  w.store('a/cart', 'a.test/cart');
  w.store('a/other', 'b.test/');
  w.serve();
  t.match(route(w.cluster, 'a.test/cart').text, /a\/site[^]*a\/cart would get the request, .* QuotaExceeded/);
  t.match(route(w.cluster, 'b.test/').text, /status 404[^]*a\/other would get the request/);
  t.notMatch(route(w.cluster, 'a.test/').text, 'not served');
});

t.test("route on files, and why, say that a route answers 503 for the sake of another's guard", async (t) => {
  const w = world({ sharing: 'Route', quota: { rulesPerNamespace: 1 } });
  w.store('a/site', 'a.test/');
  w.store('a/admin', 'a.test/admin', { annotations: ALLOW_LIST });
  w.store('b/keys', 'a.test/*.pub');
  const { cluster } = w;
  const fromFile = {
    allowed: true,
    object: cluster.object('a/site'),
    warnings: [],
    placeOf: () => ({ file: 'a.yaml' }),
  };
  t.match(route(cluster, 'a.test/', [fromFile]).text, /status 503[^]*a\.yaml[^]*warning +ClosedForGuard/);

  const groups = cluster.groups();
  const request = parseRequest('a.test/admin', { method: 'GET' });
  const { step } = traceRequest({ cluster, groups }, { groups, ingresses: [] }, request);
  t.match(step, { ok: false, message: 'so Ingress a/site gets the request and answers 503. QuotaExceeded' });
});

t.test('route answers although a stored regular expression is malformed', async (t) => {
  const w = world({ dialect: 'nginx' });
  w.store('a/site', 'a.test/');
  w.store('a/broken', 'a.test/x/*(', { annotations: { 'nginx.ingress.kubernetes.io/use-regex': 'true' } });
  t.match(route(w.cluster, 'a.test/x/y').json, { ingress: 'site', service: 'web' });
});

t.test("behind a listener's redirect, route names a left-out route only if no served one outranks it", async (t) => {
  const listeners = [
    { ...HTTP, redirectTo: 443 },
    { port: 443, protocol: 'HTTPS' },
  ];
  const w = world({ alb: { listeners }, quota: { rulesPerNamespace: 1 } });
  w.store('a/cart', 'a.test/cart');
  w.store('a/site', 'a.test/');
  w.serve();
  const [cart, other] = ['cart', 'other'].map((path) => route(w.cluster, `http://a.test/${path}`).text);
  t.match(cart, 'status 301');
  t.notMatch(cart, 'not served');
  t.match(other, 'a/site would get the request');
});
