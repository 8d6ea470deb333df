import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { reviewOf, startInProcess } from '../cli/in-process.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';

const rig = await startInProcess(t);

const { call, review } = rig;
const plain = async (path) => (await fetch(`http://127.0.0.1:${rig.healthPort}${path}`)).status;
const inPublic = (id, routes) => ingress(id, routes, { group: 'public' });

await rig.apply([namespace('a'), namespace('b'), service('a/web', []), service('b/web', []), group('public')]);
await eventually(() => rig.apply(inPublic('a/x', ['shop.example.com/api', 'shop.example.com/cart'])));

t.test('until the caches are full it is alive, not ready, and says yes to nothing', async (t) => {
  rig.proxy.block();
  await rig.start({ wait: false });
  t.strictSame([await plain('/healthz'), await plain('/readyz')], [200, 503]);
  t.strictSame([(await call('/healthz')).status, (await call('/readyz')).status], [200, 503]);
  for (const path of ['/mutate', '/validate', '/validate-group']) {
    t.match(await call(path, reviewOf(inPublic('b/y', ['shop.example.com/api']))), { status: 503, body: /Try again/ });
  }
  rig.proxy.unblock();
  await rig.ready();
  t.equal((await call('/readyz')).status, 200);
});

t.test('a refusal is a 422 with one cause for each problem, and one log line', async (t) => {
  const response = await review('/validate', inPublic('b/y', ['shop.example.com/api', 'shop.example.com/cart/x']));
  const causes = [
    { field: /^spec\.rules\[0\]/, message: /^RouteTaken: .*a\/x/ },
    { field: /^spec\.rules\[1\]/, message: /^PathOverlap: / },
  ];
  const status = { code: 422, reason: 'Invalid', message: /RouteTaken.*PathOverlap/s };
  t.match(response, {
    uid: 'u',
    allowed: false,
    status: { ...status, details: { kind: 'Ingress', name: 'y', causes } },
  });
  const lines = rig.logged.filter(({ msg }) => msg === 'refused');
  t.equal(lines.length, 1);
  t.match(lines[0], { namespace: 'b', name: 'y', group: 'public', codes: ['RouteTaken', 'PathOverlap'] });
});

t.test('a missing Service is a warning', async (t) => {
  const response = await review('/validate', inPublic('b/y', [{ at: 'b.example.com/', to: 'nowhere' }]));
  t.match(response, { allowed: true, warnings: [/MissingService: .*nowhere/] });
});

t.test('the mutating webhook tags fragments and never refuses', async (t) => {
  t.match(await review('/mutate', inPublic('b/y', ['shop.example.com/api'])), {
    allowed: true,
    patchType: 'JSONPatch',
  });
  const unknown = ingress('b/y', ['b.example.com/'], { group: '../no such' });
  for (const object of [unknown, ingress('b/y', ['b.example.com/'], { className: 'nginx' }), { spec: 7 }]) {
    t.strictSame(await review('/mutate', object), { uid: 'u', allowed: true });
  }
});

t.test('other classes, other kinds and deletes pass, and an unreadable Ingress does not', async (t) => {
  const yes = { uid: 'u', allowed: true };
  t.strictSame(await review('/validate', ingress('b/y', ['shop.example.com/api'], { className: 'nginx' })), yes);
  t.strictSame(await review('/validate', {}, { kind: { group: '', kind: 'Pod' } }), yes);
  t.strictSame(await review('/validate', null, { operation: 'DELETE' }), yes);
  t.match(await review('/validate', { metadata: {}, spec: { rules: 7 } }), {
    allowed: false,
    status: { details: { causes: [{ field: 'spec.rules', message: /^Invalid: / }] } },
  });
});

t.test('a body that is no AdmissionReview is a 400, and one that is too large a 413', async (t) => {
  for (const path of ['/mutate', '/validate']) {
    for (const body of ['', '{', 'null', '[]', '{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}']) {
      t.match(await call(path, body), { status: 400, body: /AdmissionReview/ });
    }
  }
  t.match(await call('/validate', '<a/>', 'text/xml'), { status: 400 });
  const options = { method: 'POST', ca: rig.ca, agent: false };
  const headers = { 'content-type': 'application/json', 'content-length': 8 * 2 ** 20 + 1 };
  const response = await new Promise((resolve, reject) => {
    request(`https://127.0.0.1:${rig.port}/validate`, { ...options, headers }, resolve)
      .on('error', reject)
      .write('{');
  });
  t.equal(response.statusCode, 413);
  t.match(await text(response), /8 MiB/);
});

t.test('a namespace, group and Service that the caches have not seen cause no refusal and no warning', async (t) => {
  await rig.silenceWatches();
  const selective = group('fresh', { aliases: ['new'], namespaceSelector: { matchLabels: { tier: 'fresh' } } });
  await rig.apply([namespace('c', { tier: 'fresh' }), selective, service('c/web', [])]);
  const fragment = ingress('c/z', ['c.example.com/'], { group: 'new' });
  // On a busy machine the reads may time out, and the webhook then says to try again.
  const answer = await eventually(async () => {
    const response = await review('/validate', fragment);
    return !response.status?.message.includes('TryAgain') && response;
  });
  t.strictSame(answer, { uid: 'u', allowed: true });

  await rig.silenceWatches();
  await rig.apply(group('later'));
  const { patch } = await review('/mutate', ingress('c/z', ['c.example.com/'], { group: 'later' }));
  t.match(atob(patch), /"later"/);
});

t.test('a holder that has just been deleted refuses nobody', async (t) => {
  await rig.apply(inPublic('a/leaving', ['leaving.example.com/']));
  await rig.start();
  const rival = inPublic('b/y', ['leaving.example.com/']);
  t.match(await review('/validate', rival), { allowed: false });
  await rig.silenceWatches();
  await rig.api('DELETE', '/apis/networking.k8s.io/v1/namespaces/a/ingresses/leaving');
  t.match(await review('/validate', rival), { allowed: true });
});

t.test('with no API server, known namespaces are judged from the cache and unknown ones must retry', async (t) => {
  rig.proxy.block();
  t.match(await review('/validate', inPublic('b/y', ['shop.example.com/api'])), { status: { code: 422 } });
  t.match(await review('/validate', inPublic('d/y', ['d.example.com/'])), {
    allowed: false,
    status: { message: /TryAgain: .*"d"/ },
  });
});
