// `braid check` on folders as repositories really have them, with other controllers' objects and no IngressGroup.
import { dirname } from 'node:path';
import { load } from 'js-yaml';
import t from 'tap';
import { gateway, httpRoute } from '../rig/gateway-api.js';
import { admissionOnlyGroup } from '../rig/objects.js';
import { isolatedEnv } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';
import { documents, folder, ingress } from './files.js';
import { braid } from './program.js';

t.setTimeout(300_000);
const { kubectl } = await findTools(['kubectl']);
const nginx = (key, path, more) => ingress(key, path, { className: 'nginx', ...more });
const json = (object) => `${JSON.stringify(object, null, 2)}\n`;

const run = (t, files, args, PATH = dirname(kubectl)) =>
  braid(args, { cwd: folder(t, files), env: isolatedEnv({ PATH }) });

/** Gives the exit code, each result as `KEY GROUP CODES`, and the files that were passed over. */
async function check(t, files, PATH) {
  const { code, stdout, stderr } = await run(t, files, ['check', '.', '-o', 'json'], PATH);
  if (code === 2) return [code, stderr];
  const { results, passedOver = [] } = JSON.parse(stdout);
  const lines = results.map(({ namespace, name, group, problems }) =>
    [`${namespace}/${name}`, group ?? '-', ...problems.map((each) => each.code)].join(' '),
  );
  return [code, lines, passedOver.map(({ file }) => file)];
}

t.test('each class is audited by itself, in its dialect', async (t) => {
  const alb = (key, annotations) => ingress(key, '/', { className: 'alb', annotations });
  const classless = (key) => ingress(key, '/').replace('  ingressClassName: braid\n', '');
  const objects = documents(
    nginx('a/n', '/api', { annotations: { 'nginx.ingress.kubernetes.io/auth-url': 'https://x' } }),
    nginx('b/n', '/apiary'),
    ingress('a/t', '/api', { className: 'traefik' }),
    ingress('b/t', '/apiary', { className: 'traefik' }),
    ...['a/own', 'b/own'].map((key) => alb(key)),
    ...['a/shared', 'b/shared'].map((key) => alb(key, { 'alb.ingress.kubernetes.io/group.name': 'web' })),
    ...['a/none', 'b/none'].map(classless),
  );
  t.strictSame(await check(t, { 'all.yaml': objects }), [
    1,
    [
      'a/n nginx',
      'b/n nginx',
      'a/t traefik',
      'b/t traefik PathOverlap',
      'a/own -',
      'b/own -',
      'a/shared web',
      'b/shared web RouteTaken',
      'a/none no-class',
      'b/none no-class RouteTaken',
    ],
    [],
  ]);
});

t.test('templates and other files are listed and passed over, unless they are named or plainly broken', async (t) => {
  const others = {
    'chart/templates/ingress.yaml': '{{- if .Values.enabled }}\nkind: Ingress\napiVersion: v1\n{{- end }}\n',
    'chart/templates/quoted.yaml': nginx('a/{{ .Release.Name }}', '/'),
    'envsubst.yaml': nginx('b/x', '/', { host: '${HOST}' }),
    'stack.yaml': 'Resources:\n  Bucket: a: b\n',
    'tsconfig.json': '{\n  // a comment\n  "a": [1,,]\n',
  };
  const files = { ...others, 'web.yaml': nginx('a/web', '/') };
  t.strictSame(await check(t, files), [0, ['a/web nginx'], Object.keys(others)]);
  t.match(await run(t, files, ['check', '.', '--strict']), {
    code: 1,
    stderr: /ingress.yaml: passed over, because it is a template/,
  });
  t.match(await run(t, files, ['check', 'chart/templates/ingress.yaml']), { code: 2 });
  const snippet = { annotations: { 'nginx.ingress.kubernetes.io/configuration-snippet': 'return 301 ${uri};' } };
  t.match(await check(t, { 'a.yaml': nginx('a/x', '/', snippet).replace('pathType', 'pathTyp') }), [
    2,
    /a.yaml:13: .*unknown field/,
  ]);
  t.match(await check(t, { 'a.yaml': nginx('a/x', '/').replace('      http:', '     http:') }), [
    2,
    /a.yaml:\d+: not valid YAML/,
  ]);
});

t.test('overlays are rendered, and their base is not counted again', async (t) => {
  const overlay = (namespace, more = '') => `namespace: ${namespace}\nresources: [../base]\n${more}`;
  const patch = 'patches:\n- target: {kind: Ingress}\n  path: host.yaml\n';
  const files = {
    'base/kustomization.yaml': 'resources: [ingress.yaml]\n',
    'base/ingress.yaml': nginx('default/web', '/'),
    'a/kustomization.yaml': overlay('a'),
    'b/kustomization.yaml': overlay('b'),
    'c/kustomization.yaml': overlay('c', patch),
    'c/host.yaml': '- {op: replace, path: /spec/rules/0/host, value: c.example.com}\n',
  };
  t.strictSame(await check(t, files), [1, ['a/web nginx', 'b/web nginx RouteTaken', 'c/web nginx'], []]);
  t.strictSame(
    await check(t, files, '/nowhere'),
    [
      1,
      ['a/web nginx', 'b/web nginx RouteTaken', 'c/web nginx RouteTaken'],
      ['a', 'b', 'c'].map((name) => `${name}/kustomization.yaml`),
    ],
    'with no kubectl, only the namespaces are applied',
  );
});

t.test('a kustomization never loses its namespace in silence', async (t) => {
  const checkWith = (kustomization) =>
    check(t, { 'kustomization.yaml': kustomization, 'web.yaml': nginx('default/web', '/') });
  const plain = 'namespace: a\nresources: [web.yaml]\n';
  t.match(await checkWith(Buffer.from(`\uFEFF${plain}`, 'utf16le')), [0, ['a/web nginx']]);
  t.match(await checkWith(plain.replace(' ', '\u00A0')), [2, /kustomization.yaml:\d: .*no-break space/]);
  t.match(await checkWith('namespace: a\nresources: web.yaml\n'), [2, /kustomization.yaml:2: .*resources/]);
  t.strictSame(await checkWith('namespace: {{ team }} x\n'), [0, ['default/web nginx'], ['kustomization.yaml']]);
});

t.test('the commands read Gateways and their routes', async (t) => {
  const files = {
    '0.json': json(gateway('edge/public', [{ hostname: '*.example.com' }], { gatewayClassName: 'istio' })),
    'a.json': json(httpRoute('a/r', [], ['/'])),
    'b.json': json(
      httpRoute('b/r', ['shop.example.com'], [{ path: { value: '/api' }, headers: [{ name: 'V', value: '2' }] }]),
    ),
    'istio.yaml': 'apiVersion: networking.istio.io/v1\nkind: Gateway\nmetadata: {name: x}\nspec: {servers: []}\n',
  };
  t.strictSame(await check(t, files), [1, ['a/r edge-public', 'b/r edge-public PathOverlap'], []]);
  t.match(
    (await run(t, files, ['check', '.'])).stdout,
    /refused {3}HTTPRoute b\/r .*b.json:\d+: error: spec.rules\[0\].matches\[0\].*HTTPRoute b\/r with HTTPRoute a\/r/s,
  );
  const route = async (...args) =>
    JSON.parse(
      (await run(t, files, ['route', 'http://shop.example.com/api', ...args, '-o', 'json', '-f', '.'])).stdout,
    );
  t.match(
    [await route(), await route('-H', 'v: 2')],
    [{ namespace: 'a', kind: 'HTTPRoute', service: 'web' }, { namespace: 'b' }],
  );
  t.match((await run(t, files, ['plan', '.'])).stdout, /shop.example.com\/api \(header v\).*b\/HTTPRoute\/r/);

  const imported = (await run(t, files, ['import', '--admission-only', '.'])).stdout;
  t.match(await run(t, { ...files, 'group.yaml': imported }, ['check', '.']), {
    code: 0,
    stdout: /admitted {2}HTTPRoute b\/r.*\n.*PathOverlap.*\n\n2 Gateway routes: 2 admitted, 0 refused, 1 warning/,
  });
  t.match(await check(t, { 'a.json': files['a.json'].replace('"matches"', '"match"') }), [
    2,
    /a.json:\d+: HTTPRoute "r".*match/,
  ]);
});

t.test('with --base, only the change is blamed, and a deleted route frees its path', async (t) => {
  const group = json(admissionOnlyGroup('g', { gateways: [{ namespace: 'edge', name: 'public' }] }));
  const [a, b] = ['a', 'b'].map((name) => json(httpRoute(`${name}/r`, ['x.io'], ['/'])));
  const files = { 'base/g.json': group, 'base/b.json': b, 'new/g.json': group, 'new/a.json': a };
  t.match(await run(t, files, ['check', '--base', 'base', 'new']), { code: 1, stdout: /refused {3}HTTPRoute a\/r/ });
  t.match(await run(t, files, ['plan', '--base', 'base', '--prune', 'new']), { code: 0, stdout: /1 moved/ });
});

t.test("a cluster's objects are judged oldest first, and Braid's merged Ingress is left out", async (t) => {
  const dated = (key, path, second, labels) => {
    const object = load(nginx(key, path));
    Object.assign(object.metadata, { creationTimestamp: `2026-01-01T00:00:0${second}Z`, labels });
    return object;
  };
  const merged = dated('edge/merged', '/blog', 0, { 'ingressbraid.io/output-of': 'previews' });
  const items = [merged, dated('news/web', '/blog', 2), dated('store/web', '/', 1)];
  const files = { 'all.json': json({ apiVersion: 'v1', kind: 'List', items }) };
  t.same(await check(t, files), [1, ['edge/merged -', 'news/web nginx PathOverlap', 'store/web nginx'], []]);
  t.notMatch((await run(t, files, ['import', '--admission-only', '.'])).stdout, /edge/);
});

t.test('check, plan and import blame the same file, and every pair in conflict is listed', async (t) => {
  const files = { 'all.yaml': documents(nginx('b/b', '/b'), nginx('c/c', '/c'), nginx('a/a', '/')) };
  t.match((await run(t, files, ['check', '.'])).stdout, /Conflicts:\n {2}a\/a with [bc].*\n {2}a\/a with [bc]/);
  t.match((await run(t, files, ['plan', '-f', '.'])).stdout, 'Would be refused, but its controller serves it: a/a');
  const { notes } = JSON.parse((await run(t, files, ['import', '--admission-only', '.', '-o', 'json'])).stdout);
  t.same(
    notes.flatMap((note) => note.ingress ?? []),
    ['a/a'],
  );
});
