// `check` and `plan` as a gate for pull requests, and `audit`. The last test runs the workflow that the manual gives.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import t from 'tap';
import { admitAll } from '../../src/cli/admit.ts';
import { auditRoutes } from '../../src/cli/audit/report.ts';
import { readInput } from '../../src/cli/deployed.ts';
import { clusterOf } from '../../src/cli/live.ts';
import { countFailures, diffClusters } from '../../src/cli/plan/diff.ts';
import { inCheckout } from '../rig/checkout.js';
import { writeCommands } from '../rig/install.js';
import { run, runOrThrow } from '../rig/processes.js';
import { documents, folder, group, ingress } from './files.js';
import { braid } from './program.js';

t.setTimeout(300_000);

const LBC = 'alb.ingress.kubernetes.io/';
const from = (cidrs, more) => ({ annotations: { [`${LBC}inbound-cidrs`]: cidrs, ...more } });
const OFFICE = from('10.0.0.0/8');
const PUBLIC = { scheme: 'internet-facing' };

/** Lays `after` over the base `before`, with `--prune`. Both are lists of documents. */
async function laidOver(before, after) {
  const root = folder(t, { 'base.yaml': documents(...before), 'next.yaml': documents(...after) });
  const options = { namespace: 'default', base: [join(root, 'base.yaml')], prune: true };
  const { manifests, live, remaining } = await readInput([join(root, 'next.yaml')], options, {
    getOptionValueSource: () => 'default',
  });
  return { live, admission: admitAll(manifests, remaining, { inAnyOrder: true }) };
}

async function failuresOf(before, after) {
  const { live, admission } = await laidOver(before, after);
  const counts = countFailures(diffClusters(clusterOf(live), admission.cluster));
  return Object.keys(counts)
    .filter((kind) => counts[kind] > 0)
    .join();
}

t.test('a theft is blamed on the change, whichever file sorts first', async (t) => {
  const base = { 'group.yaml': group(), 'z/api.yaml': ingress('z/api', '/api') };
  const next = folder(t, { ...base, 'a/thief.yaml': ingress('a/thief', '/api') });
  const { code, stdout } = await braid(['check', '--base', folder(t, base), next]);
  t.equal(code, 1);
  t.match(stdout, /refused +a\/thief.*RouteTaken.*admitted +z\/api/s);
});

t.test('one change can pass a path between two teams, by an edit or by a deletion', async (t) => {
  const before = [group(), ingress('z/api', '/api')];
  for (const rest of [[ingress('z/api', '/other')], []]) {
    const { admission } = await laidOver(before, [ingress('a/api', '/api'), ...rest]);
    t.ok(admission.results.every(({ allowed }) => allowed));
  }
});

t.test('a change that deletes a group warns its fragments', async (t) => {
  const { admission } = await laidOver([group(), ingress('a/web', '/')], [ingress('a/web', '/')]);
  t.match(admission.results, [{ warnings: [{ code: 'GroupDeleted' }] }]);
});

t.test('--strict fails for a warning, but not for one that the base has', async (t) => {
  const tuned = (key) =>
    ingress(key, `/${key}`, { annotations: { 'nginx.ingress.kubernetes.io/proxy-read-timeout': '5' } });
  const base = folder(t, { 'all.yaml': documents(group(), tuned('a/old')) });
  const next = folder(t, { 'all.yaml': documents(group(), tuned('a/old'), tuned('a/new')) });
  const runs = [[base], ['--strict', base], ['--strict', '--base', base, base], ['--strict', '--base', base, next]];
  const results = await Promise.all(runs.map((args) => braid(['check', ...args])));
  t.strictSame(
    results.map(({ code }) => code),
    [0, 1, 0, 1],
  );
  t.match(results[3].stdout, /1 warning\./);
});

t.test('--exclude passes over what it names, and never over the folders above the one that is given', async (t) => {
  const root = folder(t, {
    'charts/repo/ok.yaml': ingress('a/web', '/'),
    'charts/repo/x/charts/t.yaml': 'apiVersion: v1\nkind: [broken',
    'charts/repo/.y': '',
  });
  const repo = join(root, 'charts/repo');
  for (const glob of ['charts', 'charts/', 'x/charts', '**/charts/**', 't.y*', `${repo}/x`]) {
    const { manifests } = await readInput([repo], { namespace: 'a', exclude: [glob] }, { getOptionValueSource() {} });
    t.equal(manifests.ingresses.length, 1, glob);
  }
  await t.rejects(readInput([repo], { namespace: 'a', exclude: ['chart'] }, { getOptionValueSource() {} }), /t\.yaml/);
});

t.test('--fail-on tells what goes from what opens', async (t) => {
  const open = group({ alb: PUBLIC });
  const web = ingress('a/web', '/');
  const admin = ingress('a/admin', '/admin', OFFICE);
  const guarded = { ...PUBLIC, inboundCidrs: ['10.0.0.0/8'] };
  const accelerator = { globalAccelerator: [{ acceleratorTags: { a: 'b' }, listenerPort: 80 }] };
  const named = (name) => ingress('a/web', '/', { annotations: { 'ingressbraid.io/group': name } });
  const adminIn = (name) => ingress('a/admin', '/admin', from('10.0.0.0/8', { 'ingressbraid.io/group': name }));
  const condition = [{ field: 'source-ip', sourceIpConfig: { values: ['10.0.0.0/8'] } }];
  const byCondition = { annotations: { [`${LBC}conditions.web`]: JSON.stringify(condition) } };
  const two = [open, group({}, 'office')];
  const cases = {
    'a new route': ['', [open, admin], [open, admin, ingress('a/new', '/new')]],
    'a rename': ['', [open, admin], [open, ingress('a/renamed', '/admin', OFFICE)]],
    'a narrower allow-list': ['', [open, admin], [open, ingress('a/admin', '/admin', from('10.1.0.0/16'))]],
    'narrower inboundCidrs': ['', [open, web], [group({ alb: guarded }), web]],
    'a move to an internal group': ['', [...two, named('public')], [...two, named('office')]],
    'a deletion': ['removed', [open, admin], [open]],
    'an eviction': ['removed', [open, web], [group({ alb: PUBLIC, hosts: ['x.io'], enforcement: 'Evict' }), web]],
    'a deleted guard over a wider route': ['removed,exposed', [open, web, admin], [open, web]],
    'a guard that moves out from under a wider route': [
      'exposed',
      [...two, named('public'), adminIn('public')],
      [...two, named('public'), adminIn('office')],
    ],
    'a deleted source-ip condition': [
      'removed,exposed',
      [open, ingress('a/admin', '/admin', byCondition)],
      [open, ingress('a/admin', '/admin')],
    ],
    'a block over a route': ['removed', [open, admin], [group({ alb: PUBLIC, blocks: [{ path: '/admin' }] }), admin]],
    'a wider allow-list': ['exposed', [open, admin], [open, ingress('a/admin', '/admin', from('0.0.0.0/1'))]],
    'an open route inside a guarded one': ['exposed', [open, admin], [open, admin, ingress('a/in', '/admin/in')]],
    'a move to a public group': ['exposed', [...two, named('office')], [...two, named('public')]],
    'wider inboundCidrs': ['exposed', [group({ alb: guarded }), web], [open, web]],
    'an accelerator': ['exposed', [group(), web], [group({ alb: accelerator }), web]],
    'a block that goes': ['exposed', [group({ blocks: [{ path: '/metrics' }] }), web], [group(), web]],
    'a new exception': [
      'exposed',
      [group({ requirements: [{ path: '/admin', sources: ['10.0.0.0/8'] }] }), web],
      [group({ requirements: [{ path: '/admin', sources: ['10.0.0.0/8'] }, { host: 'shop.example.com' }] }), web],
    ],
  };
  for (const [name, [wanted, before, after]] of Object.entries(cases))
    t.equal(await failuresOf(before, after), wanted, name);
});

t.test('options that need something to compare with say so', async (t) => {
  const root = folder(t, { 'all.yaml': group() });
  const runs = [
    ['--prune'],
    ['--fail-on', 'removed'],
    ['--base', root, '--fail-on', 'gone'],
    ['--base', root, '--cluster'],
  ];
  const results = await Promise.all(runs.map((args) => braid(['plan', ...args, '-f', root])));
  t.match(
    results,
    [/needs --cluster or --base/, /needs --cluster or --base/, /Give removed/, /cannot be used with/].map((stderr) => ({
      code: 2,
      stderr,
    })),
  );
});

t.test('audit says who can reach each route, and errs toward open', async (t) => {
  const inGroup = (name, key, options = {}) =>
    ingress(key, '/', {
      host: `${key.replace('/', '.')}.io`,
      annotations: { 'ingressbraid.io/group': name, ...options.annotations },
    });
  const { admission } = await laidOver(
    [group({ alb: PUBLIC })],
    [
      group({}, 'office'),
      group({ alb: { globalAccelerator: [{ acceleratorTags: { a: 'b' }, listenerPort: 80 }] } }, 'fast'),
      group({ alb: { ...PUBLIC, inboundCidrs: ['198.51.100.0/24'] } }, 'partners'),
      group({ alb: undefined, ingress: { namespace: 'edge', className: 'other' } }, 'merged'),
      inGroup('public', 'a/open'),
      inGroup('public', 'a/guarded', OFFICE),
      inGroup('public', 'a/sham', from('0.0.0.0/1, 128.0.0.0/1')),
      ...['office', 'fast', 'partners', 'merged'].map((name) => inGroup(name, `b/${name}`)),
    ],
  );
  const rows = auditRoutes(admission.cluster, () => new Map()).map((route) => [
    route.ingress,
    [route.public, route.open, ...route.guards],
  ]);
  t.strictSame(Object.fromEntries(rows), {
    fast: [true, true],
    merged: [true, true],
    office: [false, false],
    partners: [true, false, 'group only from 198.51.100.0/24'],
    guarded: [true, false, 'only from 10.0.0.0/8'],
    open: [true, true],
    sham: [true, true],
  });
});

t.test("the manual's workflow passes a harmless pull request, and stops a theft and a deletion", async (t) => {
  const [, workflow] = /```yaml\n(.*?)```/s.exec(readFileSync(inCheckout('docs/pipelines.md'), 'utf8'));
  const [checkOut, ...gates] = load(workflow).jobs.braid.steps.slice(-3);
  const bin = await writeCommands(folder(t, {}));

  async function exitCodesFor(file, content) {
    const cwd = folder(t, {
      'clusters/prod/group.yaml': group(),
      'clusters/prod/z.yaml': ingress('z/api', '/api'),
      'clusters/prod/charts/templates/t.yaml': '{{ broken',
    });
    const env = { PATH: `${bin}:${process.env.PATH}`, RUNNER_TEMP: folder(t, {}), HOME: cwd };
    const commit = 'git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change';
    await runOrThrow('bash', ['-ec', `git init -q && ${commit}`], { cwd, env });
    writeFileSync(join(cwd, 'clusters/prod', file), content);
    await runOrThrow('bash', ['-ec', `${commit} && ${checkOut.run}`], { cwd, env });
    return Promise.all(gates.map(async (step) => (await run('bash', ['-ec', step.run], { cwd, env })).code));
  }

  t.strictSame(await exitCodesFor('a.yaml', ingress('a/web', '/web')), [0, 0]);
  t.strictSame(await exitCodesFor('a.yaml', ingress('a/thief', '/api/login')), [1, 1]);
  t.strictSame(await exitCodesFor('z.yaml', ''), [0, 1]);
});
