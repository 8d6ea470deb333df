import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { load, loadAll } from 'js-yaml';
import { BRAID, USER_NODE, inCheckout } from '../rig/checkout.js';
import { startControlPlane } from '../rig/control-plane.js';
import { freePort } from '../rig/ports.js';
import { isolatedEnv, run, runOrThrow, startProcess, temporaryFolder } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';
import { followDockerfile } from './dockerfile.js';

t.setTimeout(600_000);
const read = (path) => readFileSync(inCheckout(path), 'utf8');
const podsOf = (objects) => objects.filter(({ kind }) => kind === 'Deployment').map(({ spec }) => spec.template.spec);
const { name, version } = JSON.parse(read('package.json'));
const MANIFESTS = `${read('manifests/crd.yaml')}---\n${read('manifests/install.yaml')}`;

const tools = await findTools(['node', 'actionlint', 'kubectl']);
const folder = temporaryFolder();
const dir = folder.path;
chmodSync(dir, 0o755);
cpSync(inCheckout('manifests/examples'), join(dir, 'examples'), { recursive: true });

/** npm keeps its registry, CAs, proxy and cache, but must find nothing of the checkout. */
function npmEnv(node) {
  const kept = Object.entries(process.env).filter(
    ([key]) => !/^(npm_(package_|config_local_prefix)|NODE_(ENV|PATH)$)/.test(key),
  );
  const path = process.env.PATH.split(delimiter).filter((entry) => !entry.includes('node_modules'));
  return {
    ...Object.fromEntries(kept),
    PATH: [dirname(node), ...path].join(delimiter),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  };
}

/** Copies the files that a commit would have to a new folder. */
async function copyOfCheckout(folderName) {
  const clone = join(dir, folderName);
  const listed = await runOrThrow('git', ['ls-files', '-zco', '--exclude-standard'], { cwd: inCheckout() });
  for (const file of listed.split('\0').filter((path) => path && existsSync(inCheckout(path)))) {
    cpSync(inCheckout(file), join(clone, file));
  }
  return clone;
}

/** Gives the folder of a project that has installed Braid from a repository. */
async function installFromGit() {
  const repository = await copyOfCheckout('repository');
  const git = (...args) => runOrThrow('git', args, { cwd: repository });
  await git('init', '--quiet');
  await git('add', '--all');
  await git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message=All');
  const project = join(dir, 'project');
  const options = { env: npmEnv(USER_NODE), timeout: 500_000, cwd: dir };
  await runOrThrow('npm', ['install', '--prefix', project, `git+${pathToFileURL(repository)}`], options);
  return project;
}

async function packAndInstall() {
  const clone = await copyOfCheckout('clone');
  symlinkSync(inCheckout('node_modules'), join(clone, 'node_modules'));
  mkdirSync(join(clone, 'dist'));
  writeFileSync(join(clone, 'dist/stale.js'), '');
  const options = { env: npmEnv(USER_NODE), timeout: 280_000 };
  await runOrThrow('npm', ['pack', '--pack-destination', dir], { ...options, cwd: clone });
  const tarball = join(dir, `${name}-${version}.tgz`);
  await runOrThrow('npm', ['install', '--global', '--prefix', join(dir, 'global'), tarball], { ...options, cwd: dir });
  return { tarball, bin: join(dir, 'global/bin') };
}

/** The command that runs the image's Node as `user`, or as the caller if that is not root. */
async function nodeAs(user) {
  if (process.getuid() !== 0) return [tools.node];
  const [uid, gid] = user.split(':');
  const as = [`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'];
  if ((await run('setpriv', [...as, 'env', tools.node, '--version'])).code === 0) return ['setpriv', ...as, tools.node];
  // Root's home is closed to others. They get a copy of Node and of the libraries beside it, without its OpenSSL settings.
  const script =
    'mkdir -p node/bin node/lib && cp "$0" node/bin && find "$1" -maxdepth 1 -name "*.so*" -exec cp -P {} node/lib \\;';
  await runOrThrow('sh', ['-c', script, tools.node, join(dirname(tools.node), '../lib')], { cwd: dir });
  return ['setpriv', ...as, 'env', 'OPENSSL_CONF=/dev/null', join(dir, 'node/bin/node')];
}

const building = followDockerfile(dir, npmEnv(tools.node));
const installing = packAndInstall();
// Each is awaited, and so reported, by its own test.
const settled = Promise.allSettled([building, installing]);
const plane = await startControlPlane();
t.teardown(async () => {
  await Promise.all([plane.stop(), settled]);
  await runOrThrow('chmod', ['-R', 'u+w', dir]);
  folder.remove();
});

/** Checks files, installs what the command prints, and serves as that install's Deployments would. */
async function works(t, [command, ...first], { cwd, env: extra }) {
  const env = isolatedEnv({ HOME: cwd, TMPDIR: cwd, ...extra });
  const braid = (...args) => run(command, [...first, ...args], { cwd, env });
  const [accepted, refused, printed] = await Promise.all([
    braid('check', join(dir, 'examples/accepted')),
    braid('check', join(dir, 'examples/accepted'), join(dir, 'examples/refused/conflict.yaml')),
    braid('manifests'),
  ]);
  t.equal(accepted.code, 0, 'check passes good files', accepted);
  t.match(refused, { code: 1, stdout: /conflict\.yaml/ }, 'and refuses a conflict');
  t.equal(printed.stdout, MANIFESTS);

  const apply = [`--kubeconfig=${plane.kubeconfig}`, `--cache-dir=${join(dir, 'kubectl')}`, 'apply', '-f', '-'];
  await runOrThrow(tools.kubectl, apply, { input: printed.stdout });

  async function serve({ serviceAccountName, containers }) {
    const kubeconfig = join(dir, `${serviceAccountName}.kubeconfig`);
    cpSync(await plane.kubeconfigFor('braid-system', serviceAccountName), kubeconfig);
    chmodSync(kubeconfig, 0o644);
    const health = await freePort();
    const args = [
      ...containers[0].args.map((arg) => arg.replace('$(CLUSTER_NAME)', 'test')),
      `--kubeconfig=${kubeconfig}`,
      '--bind=127.0.0.1',
      `--port=${await freePort()}`,
      `--health-port=${health}`,
    ];
    const serving = startProcess(command, [...first, ...args], {
      cwd,
      env: { ...env, AWS_ENDPOINT_URL: `http://127.0.0.1:${await freePort()}` },
      logFile: join(dir, `serve-${health}.log`),
    });
    t.teardown(() => serving.kill());
    const ready = async () => (await fetch(`http://127.0.0.1:${health}/readyz`, { method: 'HEAD' })).ok;
    await t.resolves(
      serving.until(() => ready().catch(() => false), 'readiness'),
      `serve turns ready as ${serviceAccountName}`,
    );
    t.notMatch(serving.log(), /^\(node:\d+\)/m, 'with no warning from Node');
  }
  await Promise.all(podsOf(loadAll(printed.stdout)).map(serve));
}

t.test('the package, the chart and the image have one version', async (t) => {
  t.has(load(read('manifests/chart/Chart.yaml')), { version, appVersion: version });
  for (const { containers } of podsOf(loadAll(MANIFESTS))) t.equal(containers[0].image, `${name}:${version}`);
});

t.test('braid manifests', async (t) => {
  const manifests = (...args) => run(process.execPath, [BRAID, 'manifests', ...args]);
  t.equal((await manifests('--crd')).stdout, read('manifests/crd.yaml'));
  const image = `registry.example.com:5000/a/braid:v2@sha256:${'0'.repeat(64)}`;
  const items = loadAll(MANIFESTS.replaceAll(`${name}:${version}`, image));
  const { stdout } = await manifests('--image', image, '-o', 'json');
  t.strictSame(JSON.parse(stdout), { apiVersion: 'v1', kind: 'List', items });
  t.match(await manifests('--image', "a'\nb: c"), { code: 2, stdout: /^$/, stderr: /An image is/ });
  t.match(await manifests('--crd', '--image', 'a'), { code: 2, stderr: /cannot be used with/ });
});

t.test('the workflow passes actionlint, runs every check and builds the image', async (t) => {
  const file = '.github/workflows/ci.yaml';
  t.same(await run(tools.actionlint, [inCheckout(file)]), { code: 0, stdout: '', stderr: '' });
  const commands = Object.values(load(read(file)).jobs).flatMap(({ steps }) => steps.map((step) => step.run ?? ''));
  t.match(commands.join('\n'), /^\.ci\/run$[^]*^docker build /m);
});

t.test('the packed tarball, installed', async (t) => {
  const { tarball, bin } = await installing;
  const listing = await runOrThrow('tar', ['-tvzf', tarball]);
  const files = listing.match(/(?<= package\/).*/g);
  const wanted = /^(dist\/.*\.js|manifests\/.*|package\.json|README\.md|LICENSE)$/;
  t.same(
    files.filter((file) => !wanted.test(file) || file === 'dist/stale.js'),
    [],
  );
  t.match(listing, /^-rwxr-xr-x .* package\/dist\/cli\/main\.js$/m);
  const env = isolatedEnv({ PATH: [bin, process.env.PATH].join(delimiter) });
  t.match(await runOrThrow(tools.kubectl, ['braid', '--help'], { env }), /^Usage: kubectl braid/);
  await works(t, [join(bin, 'braid')], { cwd: dir });
});

t.test('the git URL, installed in a project', async (t) => {
  const project = await installFromGit();
  const braid = (...args) => run(join(project, 'node_modules/.bin/braid'), args, { cwd: project, env: isolatedEnv() });
  const examples = ['accepted', 'refused/conflict.yaml'].map((path) => join(dir, 'examples', path));
  t.match(await braid('check', ...examples), { code: 1, stdout: /conflict\.yaml/ });
  t.equal((await braid('manifests')).stdout, MANIFESTS);
});

t.test("the Dockerfile's steps and entry point", async (t) => {
  const stages = await building;
  const { root, WORKDIR, USER, ENTRYPOINT, env } = stages.at(-1);
  const cwd = join(root, WORKDIR);
  for (const { base } of stages) t.match(base, /^node:24\b/);
  t.equal(USER, '1000:1000');
  const dev = Object.entries(JSON.parse(read('package-lock.json')).packages).filter(([, it]) => it.dev);
  t.ok(dev.length > 0);
  t.same(
    dev.map(([path]) => path).filter((path) => existsSync(join(cwd, path))),
    [],
    'no dev package is left',
  );

  await runOrThrow('chmod', ['-R', 'a-w', root]);
  const [program, ...flags] = JSON.parse(ENTRYPOINT);
  const script = flags.pop();
  t.equal(program, 'node');
  const node = await nodeAs(USER);
  const write = await run(node[0], [...node.slice(1), '-e', 'fs.writeFileSync("probe", "")'], { cwd });
  t.match(write.stderr, /EACCES/, 'it cannot write to its folder');
  await works(t, [...node, ...flags, join(root, script)], { cwd, env });
});
