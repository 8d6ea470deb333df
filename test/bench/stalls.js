// How long a review waits for its process. The mutating webhook is asked directly, and answers from memory.
import assert from 'node:assert';
import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { counted, percentile, rounded, timed } from './figures.js';
import { peakRow } from './memory.js';

const GAP_MS = 25;
const RECONCILES = 3;
const WEBHOOKS = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/braid';

function ask({ port, agent }, object) {
  const { namespace, name } = object.metadata;
  const kind = { group: 'networking.k8s.io', kind: 'Ingress' };
  const review = { uid: 'probe', kind, operation: 'CREATE', namespace, name, object };
  const options = { host: '127.0.0.1', port, path: '/mutate', method: 'POST', agent };
  return new Promise((resolve, reject) => {
    request({ ...options, headers: { 'content-type': 'application/json' } }, (response) => resolve(json(response)))
      .on('error', reject)
      .end(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: review }));
  });
}

/** The time of each review that was asked for during the work. */
async function reviewsDuring({ rig }, object, work) {
  const { webhooks } = await rig.api('GET', WEBHOOKS);
  const agent = new Agent({ keepAlive: true, ca: Buffer.from(webhooks[0].clientConfig.caBundle, 'base64') });
  const review = async () => assert((await ask({ port: rig.replicas[0].port, agent }, object)).response.patch);
  const times = [];
  await review();
  const state = { working: true };
  async function keepAsking() {
    while (state.working) {
      times.push(await timed(review));
      await sleep(GAP_MS);
    }
  }
  await Promise.all([keepAsking(), work().finally(() => (state.working = false))]).finally(() => agent.destroy());
  return times;
}

export async function editGroup(stage, layout, spec) {
  const { metadata } = layout.base().find(({ kind }) => kind === 'IngressGroup');
  await stage.rig.api('PATCH', `/apis/ingressbraid.io/v1alpha1/ingressgroups/${metadata.name}`, { spec });
  await stage.settle();
}

/** Rows for a stage that holds `size` fragments. */
export async function stalls(stage, layout, size) {
  const probe = layout.added(1, 'braid');
  const during = await reviewsDuring(stage, probe, async () => {
    for (let round = 0; round < RECONCILES; round++) {
      const object = layout.added(0, 'braid');
      await stage.create(object);
      await stage.settle(1);
      await stage.remove(object);
      await stage.settle();
    }
  });
  const where = `${counted(size)} in ${layout.name}`;
  let contactPeak;
  const afterEdit = await reviewsDuring(stage, probe, async () => {
    // Either edit has every fragment read again. For the second, the webhook also counts the routes that it affects.
    await editGroup(stage, layout, { contact: `edited at ${Date.now()}` });
    contactPeak = peakRow(`The webhook's memory at ${where}, in an edit of the contact`, stage.rig.replicas[0]);
    await editGroup(stage, layout, { quota: { rulesPerNamespace: 5000 } });
  });
  const [longest, edited] = [during, afterEdit].map((times) => percentile(times, 1));
  return [
    {
      figure: `A review during reconciles of ${where}`,
      result: `p99 ${rounded(percentile(during, 0.99))} ms, longest ${rounded(longest)} ms`,
      target: 'longest under 100 ms',
      holds: longest < 100,
    },
    {
      figure: `A review after an edit of the group, ${where}`,
      result: `longest ${rounded(edited)} ms`,
      target: 'under 100 ms',
      holds: edited < 100,
    },
    contactPeak,
  ];
}
