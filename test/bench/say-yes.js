// Starts the program that only says yes, and has the API server send it the reviews of the classes `yes` and `yes-once`.
// The first gets both of Braid's webhooks, and the second only the validating one.
import assert from 'node:assert';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { freePort } from '../rig/ports.js';
import { startServiceProxy } from '../rig/service-proxy.js';
import { findTools } from '../rig/tools.js';
import { launch } from './programs.js';

const [MUTATING, VALIDATING] = ['mutating', 'validating'].map(
  (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`,
);

const calledAt = (port, webhooks) =>
  webhooks.map(({ clientConfig: { service, url, caBundle }, ...webhook }) => ({
    ...webhook,
    clientConfig: { url: `https://127.0.0.1:${port}${service?.path ?? new URL(url).pathname}`, caBundle },
  }));

/** With Braid's own certificate, the program can stand in for Braid under the same `caBundle`. */
async function copyCertificate(rig) {
  const folder = join(rig.dir, 'say-yes');
  mkdirSync(folder);
  const { data } = await rig.api('GET', '/api/v1/namespaces/braid-system/secrets/braid-certificates');
  for (const file of ['tls.crt', 'tls.key']) writeFileSync(join(folder, file), data[file], 'base64');
  return folder;
}

async function startPrograms(rig, undo) {
  const [folder, { node }] = await Promise.all([copyCertificate(rig), findTools(['node'])]);
  const kubeconfigs = [rig.kubeconfig, await rig.kubeconfigFor('braid-system', 'braid-webhook')];
  const ports = await Promise.all(rig.replicas.map(freePort));
  const programs = [];
  for (const port of ports) {
    const command = [node, inCheckout('test/bench/say-yes-process.js'), folder, String(port), ...kubeconfigs];
    programs.push(await launch(rig.dir, `say-yes-${port}`, command));
    undo.push(programs.at(-1).kill);
  }
  const { pid } = programs[0];
  if (ports.length === 1) return { pid, port: ports[0] };
  const port = await freePort();
  const proxy = await startServiceProxy({ host: '127.0.0.1', port, readyPorts: () => ports });
  undo.push(() => proxy.stop());
  return { pid, port };
}

export async function startSayYes(rig, undo) {
  const { pid, port } = await startPrograms(rig, undo);
  for (const path of [MUTATING, VALIDATING]) {
    const { apiVersion, kind, webhooks } = await rig.api('GET', `${path}/braid`);
    const ofIngresses = JSON.stringify(webhooks.filter(({ rules }) => rules[0].resources.includes('ingresses')));
    assert.match(ofIngresses, /\['braid'\]/);
    const copies = JSON.parse(
      ofIngresses.replaceAll("['braid']", path === MUTATING ? "['yes']" : "['yes', 'yes-once']"),
    );
    await rig.api('POST', path, { apiVersion, kind, metadata: { name: 'say-yes' }, webhooks: calledAt(port, copies) });
    // A single replica is called directly: a proxy would add the same time to both sides, and so flatter their ratio.
    if (rig.replicas.length === 1)
      await rig.api('PATCH', `${path}/braid`, { webhooks: calledAt(rig.replicas[0].port, webhooks) });
  }

  return {
    pid: () => pid,

    /**
     * Answers in Braid's place during the work, which shows what Braid would cost if judging cost nothing. `dryRun` makes
     * a dry run that Braid would admit. The program refuses dry runs, and so they show whom the API server calls.
     */
    async standingIn(dryRun, work) {
      const paths = [`${MUTATING}/braid`, `${VALIDATING}/braid`, `${VALIDATING}/braid.admission-only`];
      const before = await Promise.all(paths.map((path) => rig.api('GET', path)));
      async function point(change, expected) {
        for (const [at, { webhooks = [] }] of before.entries())
          await rig.api('PATCH', paths[at], { webhooks: change(webhooks) });
        const answer = () =>
          dryRun().then(
            () => 'Braid admits it',
            ({ message }) => message,
          );
        await eventually(async () => (await answer()).includes(expected), { what: 'the other webhook to be called' });
      }
      await point((webhooks) => calledAt(port, webhooks), 'only says yes');
      const result = await work();
      await point((webhooks) => webhooks, 'Braid admits it');
      return result;
    },
  };
}
