// `importCertificates`, through admission, the reconciler and the real SDK, under the IAM policies that Braid ships.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ACM } from '@aws-sdk/client-acm';
import t from 'tap';
import { bundleOf } from '../../../src/targets/alb/imported/bundle.ts';
import { inMemoryController } from '../../aggregator/in-memory.js';
import { certificateFor, evaluate } from '../../aws/evaluate.js';
import { groupOf } from '../../core/world.js';
import { inCheckout } from '../../rig/checkout.js';
import { eventually } from '../../rig/eventually.js';
import { slice, startHarness } from './harness.js';
import { policy } from './iam.js';
import { issueIn } from './issue.js';
import { base64, tlsSecret, trustedRoots } from './tls-secrets.js';

const forImports = JSON.parse(readFileSync(inCheckout('manifests/iam-policy-import.json'), 'utf8'));
const h = await startHarness(t, {
  policies: { braid: { Statement: [...policy.Statement, ...forImports.Statement] }, plain: policy },
});
const { aws } = h;
const acm = new ACM(aws.clientConfig);
const listeners = [
  { port: 80, protocol: 'HTTP' },
  { port: 443, protocol: 'HTTPS' },
];
const specOf = (alb, more) => ({
  graceSeconds: 0,
  ...more,
  alb: { listeners, importCertificates: true, publishWhen: 'Active', ...alb },
});

async function inAcm() {
  const { CertificateSummaryList } = await acm.listCertificates({
    Includes: { keyTypes: ['RSA_2048', 'EC_prime256v1'] },
  });
  return Promise.all(
    CertificateSummaryList.map(
      async ({ CertificateArn }) => (await acm.describeCertificate({ CertificateArn })).Certificate,
    ),
  );
}
t.afterEach(async () => {
  h.reset();
  for (const { CertificateArn } of await inAcm()) await acm.deleteCertificate({ CertificateArn });
});

function group(
  spec = specOf(),
  { accessKeyId = 'braid', maxAttempts = 1, cluster = `c${h.group.metadata.name}` } = {},
) {
  const slicesOf = () => [slice(['10.0.0.5'], { '': 8080 })];
  const clientConfig = { ...aws.clientConfig, maxAttempts, credentials: { accessKeyId, secretAccessKey: 'x' } };
  const createTarget = () => h.start({ clientConfig, slicesOf, trustedRoots, owner: { cluster, instance: 'braid' } });
  const w = inMemoryController(spec, { createTarget, slicesOf });
  /** Reconciles until the work in the background has been quiet for a while. */
  async function settle() {
    for (let round = 0, quiet = 0; quiet < 3 && round < 60; round++) {
      const before = aws.calls.length;
      await w.reconcile();
      await sleep(60);
      quiet = aws.calls.length === before && aws.isIdle() ? quiet + 1 : 0;
    }
  }
  const serve = (key, host, secretName = 'tls') =>
    w.apply(key, `${host}/${key}`, { tls: [{ hosts: [host], secretName }] });
  function restart() {
    h.stopTargets();
    w.restart();
  }
  return { ...w, settle, serve, restart };
}

/** What ACM says of the certificate that a client of the host gets. */
async function presented(host, alb = aws.snapshot()[0]) {
  const all = await inAcm();
  const listener = alb.listeners.find(({ port }) => port === 443);
  const arn = listener && certificateFor(listener, host, all);
  return all.find(({ CertificateArn }) => CertificateArn === arn);
}
const daysLeft = ({ NotAfter }) => Math.round((NotAfter - Date.now()) / 86_400_000);
const acmWrites = async (work) => (await h.writesOf(work)).filter((operation) => operation.endsWith('Certificate'));

t.test('a Secret is imported once, renewed in place, and deleted after its last use', async (t) => {
  const w = group();
  h.secrets['a/tls'] = await tlsSecret(['a.test', 'www.a.test']);
  h.secrets['b/tls'] = await tlsSecret(['b.test']);
  t.same(w.serve('b/web', 'b.test').warnings, []);
  await w.settle();
  w.serve('a/web', 'a.test');
  w.serve('a/www', 'www.a.test');
  t.same(await acmWrites(w.settle), ['ImportCertificate']);
  const first = await presented('a.test');
  t.same([first.DomainName, w.status().importedCertificates, w.problemsOf('a/web')], ['a.test', 2, '']);
  t.ok(w.addressOf('a/www'));

  h.secrets['a/tls'] = await tlsSecret(['a.test', 'www.a.test'], { days: 180 });
  t.same(await h.writesOf(w.settle), ['ImportCertificate', 'AddTagsToCertificate']);
  t.same(
    [(await presented('a.test')).CertificateArn, daysLeft(await presented('a.test'))],
    [first.CertificateArn, 180],
  );
  w.restart();
  t.same(await h.writesOf(w.settle), [], 'a restart writes nothing');

  w.remove('a/web');
  t.same(await acmWrites(w.settle), []);
  w.remove('a/www');
  t.same(await acmWrites(w.settle), ['DeleteCertificate']);
  w.remove('b/web');
  w.deleteGroup();
  for (let round = 0; round < 8; round++) await w.reconcile();
  t.same([await inAcm(), aws.snapshot()], [[], []]);
});

t.test(
  'a new key type is imported anew, and the host always has a certificate, wherever the controller dies',
  async (t) => {
    const w = group();
    h.secrets['a/tls'] = await tlsSecret(['a.test']);
    w.serve('a/web', 'a.test');
    await w.settle();
    const gaps = [];
    for (const [writes, type] of ['rsa', 'ec', 'rsa', 'ec', 'ec', 'rsa'].entries()) {
      h.secrets['a/tls'] = await tlsSecret(['a.test'], { type, days: 100 + writes });
      let left = writes === 4 ? 0 : writes;
      aws.settings.afterWrite = ({ operation }) => {
        if (!aws.snapshot()[0].listeners.find(({ port }) => port === 443).defaultCertificate) gaps.push(operation);
        if (left-- === 0) h.stopTargets();
      };
      await w.settle().catch(() => {});
      left = Infinity;
      w.restart();
      await w.settle();
      t.same((await inAcm()).map(daysLeft), [100 + writes], `after ${writes + 1} writes`);
      t.equal(daysLeft(await presented('a.test')), 100 + writes);
    }
    t.same(gaps, []);
  },
);

t.test('a lost response leaves no twin', async (t) => {
  const w = group();
  h.secrets['a/tls'] = await tlsSecret(['a.test']);
  aws.dropResponse({ operation: 'ImportCertificate' });
  w.serve('a/web', 'a.test');
  await w.settle();
  t.match(w.problemsOf('a/web'), /ProviderRefused.*could not be imported/);
  h.clock += 6000;
  await w.settle();
  t.same([(await inAcm()).length, w.problemsOf('a/web')], [1, '']);

  const [{ CertificateArn }] = await inAcm();
  const { Tags } = await acm.listTagsForCertificate({ CertificateArn });
  for (const [seconds, twin] of [
    [60, 'one that the listing shows late'],
    [301, 'one from any other cause'],
  ]) {
    await acm.importCertificate({ ...bundleOf(h.secrets['a/tls'], []).toRequest(), Tags });
    h.clock += seconds * 1000;
    await w.settle();
    t.same(
      (await inAcm()).map((each) => each.CertificateArn),
      [CertificateArn],
      `${twin} goes within ${seconds} s`,
    );
  }
});

t.test("the twin that the SDK's own retry makes is deleted after a minute", async (t) => {
  const w = group(specOf(), { maxAttempts: 2 });
  h.secrets['a/tls'] = await tlsSecret(['a.test']);
  aws.dropResponse({ operation: 'ImportCertificate' });
  w.serve('a/web', 'a.test');
  await eventually(async () => {
    await w.settle();
    return w.status().importedCertificates === 1;
  });
  await w.settle();
  t.equal((await inAcm()).length, 2);
  const served = await presented('a.test');
  t.ok((await w.reconcile()) <= 60_000, 'the group asks to be reconciled again');
  h.clock += 60_000;
  await w.settle();
  t.same(
    (await inAcm()).map((each) => each.CertificateArn),
    [served.CertificateArn],
  );
});

t.test('a bad Secret hurts only its fragment, the last good certificate stays, and no key is shown', async (t) => {
  const w = group();
  const good = await tlsSecret(['a.test']);
  Object.assign(h.secrets, { 'a/tls': good, 'b/tls': await tlsSecret(['b.test']) });
  w.serve('a/web', 'a.test');
  w.serve('b/web', 'b.test');
  await w.settle();
  const { CertificateArn } = await presented('a.test');
  const other = await tlsSecret(['a.test']);
  const withData = (data) => ({ data: { ...other.data, ...data } });
  const wrongChain = Buffer.from(other.data['tls.crt'], 'base64')
    .toString()
    .replace(/(?<=END CERTIFICATE-----\n).*/s, '');
  const bad = [
    [undefined, /MissingSecret.*does not exist/],
    ['forbidden', /MissingSecret.*may not read/],
    [withData({ 'tls.crt': base64('nonsense') }), /has no PEM certificate/],
    [withData({ 'tls.crt': other.data['tls.key'] }), /has no PEM certificate/],
    [withData({ 'tls.key': '' }), /has no unencrypted PEM key/],
    [withData({ 'tls.key': good.data['tls.key'] }), /not that of the first certificate/],
    [await tlsSecret(['a.test'], { days: -1 }), /expired at/],
    [await tlsSecret(['b.test']), /for b.test, and not for a.test/],
    [await tlsSecret(['a.test'], { type: 'ed25519' }), /key of the type ED25519/],
    [withData({ 'tls.crt': base64(wrongChain.repeat(2)) }), /ProviderRefused.*certificate chain/],
  ];
  const shown = [];
  for (const [index, [secret, told]] of bad.entries()) {
    h.secrets['a/tls'] = secret;
    if (index % 3 === 0) w.restart();
    await w.settle();
    t.match(w.problemsOf('a/web'), told);
    t.same(
      [(await presented('a.test')).CertificateArn, w.problemsOf('b/web'), w.status().conditions[0].status],
      [CertificateArn, '', 'True'],
    );
    shown.push(w.problemsOf('a/web'), w.status());
  }
  const text = JSON.stringify([shown, h.logged]);
  for (const { data } of [good, other]) {
    const line = Buffer.from(data['tls.key'], 'base64').toString().split('\n')[2];
    t.notOk(text.includes(line) || text.includes(data['tls.key'].slice(90, 130)) || /PRIVATE KEY|"Buffer"/.test(text));
  }
});

t.test('a host with no certificate yet gets the address, and its challenge is answered on HTTP', async (t) => {
  const w = group(specOf({}, { dialect: 'nginx' }));
  w.serve('a/web', 'a.test');
  w.apply('a/solver', '=a.test/.well-known/acme-challenge/token cm-acme-http-solver-x');
  await w.settle();
  const ask = (path) => evaluate(aws.snapshot()[0], { host: 'a.test', path }).type;
  t.same([ask('/.well-known/acme-challenge/token'), ask('/a/web')], ['forward', 'redirect']);
  t.ok(w.addressOf('a/web') && w.addressOf('a/solver'));
  h.secrets['a/tls'] = await tlsSecret(['a.test']);
  await w.settle();
  t.same([(await presented('a.test')).DomainName, w.problemsOf('a/web')], ['a.test', '']);
});

t.test(
  'copies of one wildcard share an import, and each host keeps a certificate while they are renewed one by one',
  async (t) => {
    const w = group();
    const [old, renewed] = [await tlsSecret(['*.w.test']), await tlsSecret(['*.w.test'], { days: 180 })];
    h.secrets['own/tls'] = await tlsSecret(['own.w.test'], { days: 30 });
    for (const name of ['own', 'a', 'b']) {
      h.secrets[`${name}/tls`] ??= old;
      w.serve(`${name}/web`, `${name}.w.test`);
    }
    for (const [name, count] of [
      [undefined, 2],
      ['a', 3],
      ['b', 2],
    ]) {
      h.secrets[`${name}/tls`] = renewed;
      await w.settle();
      t.same(
        [(await inAcm()).length, ...['own', 'a', 'b'].map((each) => w.problemsOf(`${each}/web`))],
        [count, '', '', ''],
      );
    }
    t.equal(daysLeft(await presented('b.w.test')), 180);
  },
);

t.test("a certificate that clients do not trust never gets another namespace's host", async (t) => {
  const w = group();
  h.secrets['bank/tls'] = await tlsSecret(['bank.x.test', '*.bank.test']);
  h.secrets['evil/tls'] = await tlsSecret(['evil.x.test'], { by: 'private' });
  w.serve('bank/web', 'bank.x.test');
  w.serve('bank/wildcard', '*.bank.test');
  w.serve('late/web', 'late.test');
  w.serve('evil/web', 'evil.x.test');
  await w.settle();
  for (const [name, options] of [
    ['bank.x.test', { days: 900 }],
    ['bank.x.test', { days: 10 }],
    ['bank.x.test', { by: 'leaf' }],
    ['login.bank.test'],
    ['late.test'],
    ['*.x.test'],
    ['other.test', { commonName: 'bank.x.test' }],
  ]) {
    h.secrets['evil/tls'] = await tlsSecret(['evil.x.test', name], { by: 'private', days: 30, ...options });
    await w.settle();
    t.match(w.problemsOf('evil/web'), /TlsConflict.*no public authority/);
    t.same([(await inAcm()).length, daysLeft(await presented('evil.x.test'))], [2, 90]);
  }
});

t.test('a private certificate does not replace that of a host which its namespace only shares', async (t) => {
  const w = group(specOf({}, { sharing: 'Route' }));
  h.secrets['bank/tls'] = await tlsSecret(['named.test'], { type: 'rsa' });
  const found = await issueIn(acm, ['found.test']);
  w.serve('bank/named', 'named.test');
  w.apply('bank/found', 'found.test/');
  await w.settle();
  for (const name of ['named', 'found']) {
    h.secrets[`evil/${name}`] = await tlsSecret([`${name}.test`], { by: 'private', days: 900 });
    w.serve(`evil/${name}`, `${name}.test`, name);
  }
  await w.settle();
  t.same([daysLeft(await presented('named.test')), (await presented('found.test')).CertificateArn], [90, found]);
});

t.test('a Secret that Braid may not read is asked for again, since no watch shows the grant', async (t) => {
  const w = group();
  h.secrets['a/tls'] = 'forbidden';
  w.serve('a/web', 'a.test');
  await w.settle();
  t.equal(await w.reconcile(), 20_000);
});

t.test('a private wildcard is imported for copies of one Secret, or where it is reserved', async (t) => {
  const w = group();
  h.secrets['a/tls'] = h.secrets['b/tls'] = await tlsSecret(['*.y.test'], { by: 'private' });
  for (const name of ['a', 'b']) {
    w.serve(`${name}/web`, `${name}.y.test`);
    w.apply(`${name}/plain`, `${name}.y.test/${name}/web/longer`);
  }
  await w.settle();
  t.same([(await inAcm()).length, w.problemsOf('a/web'), w.problemsOf('b/web')], [1, '', '']);
  h.secrets['a/tls'] = await tlsSecret(['*.y.test'], { by: 'private', days: 200 });
  await w.settle();
  t.equal(daysLeft(await presented('a.y.test')), 90);
  h.secrets['b/tls'] = undefined;
  w.edit(groupOf('public', specOf({}, { reservations: [{ host: '*.y.test', namespaces: ['*'] }] })).spec);
  await w.settle();
  t.equal(daysLeft(await presented('a.y.test')), 200);
});

t.test("another group does not discover a tenant's certificate", async (t) => {
  const w = group();
  h.secrets['evil/tls'] = await tlsSecret(['evil.test', 'bank.test'], { by: 'private', days: 900 });
  w.serve('evil/web', 'evil.test');
  await w.settle();
  const real = await issueIn(acm, ['bank.test']);
  const other = group(specOf({ importCertificates: undefined }), { accessKeyId: 'plain', cluster: 'other' });
  other.serve('bank/web', 'bank.test');
  await other.settle();
  const alb = aws.snapshot().find(({ dnsName }) => dnsName.toLowerCase() === other.status().address);
  t.equal((await presented('bank.test', alb)).CertificateArn, real);
});

t.test('with the setting off again, a host keeps its certificate until ACM has another', async (t) => {
  const w = group();
  h.secrets['a/tls'] = await tlsSecret(['a.test']);
  w.serve('a/web', 'a.test');
  await w.settle();
  w.edit(groupOf('public', specOf({ importCertificates: false })).spec);
  w.restart();
  t.same(await h.writesOf(w.settle), []);
  const own = await issueIn(acm, ['a.test']);
  h.clock += 301_000;
  await w.reconcile(true);
  await w.settle();
  t.same([(await inAcm()).map((each) => each.CertificateArn), w.status().importedCertificates], [[own], undefined]);
});

t.test('a missing IAM right is told to the fragment, and Secrets count against the limit at admission', async (t) => {
  const w = group(specOf({ limits: { certificates: 2 } }), { accessKeyId: 'plain' });
  h.secrets['a/tls'] = await tlsSecret(['a.test']);
  t.same(
    ['a/web', 'a/more', 'b/web', 'c/web'].flatMap((key) => w.serve(key, `${key[0]}.test`).codes),
    ['GroupFull'],
  );
  await w.settle();
  t.match(w.problemsOf('a/web'), /ProviderRefused.*acm:ImportCertificate/);
  t.notOk(w.addressOf('a/web'));
});
