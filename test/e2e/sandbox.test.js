import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { descendantsOf, liveProcesses } from '../rig/process-table.js';
import { isolatedEnv, run, runOrThrow, startProcess } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';

t.setTimeout(300_000);

t.test('npm start shows the examples, hands over a shell, and leaves nothing on SIGTERM', async (t) => {
  const base = t.testdir({ 'own-kubeconfig': 'untouched' });
  const dir = join(base, 'a $trange folder');
  const sandbox = startProcess('npm', ['start', '--', '--dir', dir, '--replicas', '2', '--gateway-api'], {
    cwd: inCheckout(),
    env: isolatedEnv({ KUBECONFIG: join(base, 'own-kubeconfig'), npm_config_update_notifier: 'false' }),
    logFile: join(base, 'output'),
  });
  t.teardown(sandbox.stop);
  await sandbox.until(() => sandbox.log().includes('Ctrl-C'), 'the sandbox', 280_000);

  t.match(sandbox.log(), /The Ingress "login" is invalid: .*PathOverlap/);
  t.match(sandbox.log(), /The Ingress "reports" is invalid: .*QuotaExceeded/);
  t.match(sandbox.log(), /shop\.example\.com +\/api.* 10\.0\.\d+\.\d+:8080/, 'the ALB, read back');

  const shell = (command) => runOrThrow('sh', ['-c', `. "$0/env" && ${command}`, dir], { cwd: inCheckout() });
  t.match(readFileSync(join(dir, 'env'), 'utf8'), /^(export \w+=.*\n)+$/);
  t.match(await shell('kubectl get ingress -n shop'), /storefront .*\.elb\./);
  t.match(await shell('braid route http://api.example.com/v1 -f manifests/examples/accepted'), /gateway/);
  t.match(await shell('echo $AWS_ENDPOINT_URL $AWS_REGION $AWS_ACCESS_KEY_ID'), /^http:\/\/127\.0\.0\.1:\d+ \S+ \S+/);

  const [accepted, refused] = sandbox.log().match(/kubectl create ingress .*/g);
  t.match(await shell(accepted), /created/, 'the suggested commands do as they say');
  await t.rejects(shell(refused), /Reserved/);

  const { curl } = await findTools(['curl']);
  const requests = sandbox.log().match(/(?<=^ {2}curl ).*/gm);
  t.same(
    await Promise.all(requests.map((args) => shell(`"${curl}" ${args}`))),
    ['pr-1/web answers preview.example.net/pr-1\n', 'pr-2/web answers preview.example.net/pr-2\n'],
    'the suggested requests go through Traefik',
  );
  t.match(await shell('kubectl api-resources'), /HTTPRoute/);
  t.match(await shell('traefik version'), /Version: +3/);
  t.match(await shell('braid route http://preview.example.net/pr-2 -f manifests/examples/previews'), /pr-2/);

  const started = new Set(await descendantsOf(sandbox.pid));
  t.ok(started.size >= 8, 'the sandbox, etcd, the API server, moto, Traefik, two webhooks and a controller');
  t.match(await sandbox.stop(), { code: 0 });
  await t.resolves(eventually(async () => !(await liveProcesses()).some(({ pid }) => started.has(pid))));
  t.notOk(existsSync(join(dir, 'env')));
  t.equal(readFileSync(join(base, 'own-kubeconfig'), 'utf8'), 'untouched');
});

const start = (args, env) => run(process.execPath, [inCheckout('test/rig/npm-start.js'), ...args], { env });

t.test('with no programs and no installer, it says what to install and runs the examples offline', async (t) => {
  const bare = t.testdir();
  symlinkSync(process.execPath, join(bare, 'node'));
  for (const name of ['npm', 'sh']) {
    symlinkSync((await runOrThrow('sh', ['-c', `command -v ${name}`])).trim(), join(bare, name));
  }
  const env = { PATH: bare, BRAID_TOOLS_DIR: bare, npm_config_update_notifier: 'false' };
  const { code, stdout, stderr } = await start([], env);
  t.equal(code, 0);
  t.match(stderr, /^Install micromamba .*etcd.*kube-apiserver.*$/m);
  t.match(stdout, /PathOverlap[^]*QuotaExceeded[^]*braid route[^]*gateway/);
});

t.test('a wrong option is refused before anything starts', async (t) => {
  t.match(await start(['--replicas', 'none']), { code: 2, stderr: /^--replicas takes a number/ });
  t.match(await start(['--aws-endpoint', 'nonsense']), { code: 2, stderr: /^--aws-endpoint takes/ });
});
