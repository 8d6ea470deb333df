// The course of a soak: rounds of tenants and faults, each followed by a calm in which everything is checked.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../rig/eventually.js';
import { endpointSlice, group, ingress } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { Auditor, MERGED_ADDRESS } from './auditor.js';
import { judgeMemory, LEAST_SECONDS } from './checks/memory.js';
import { groupOf } from './checks/store.js';
import { addressOf, apply, BYSTANDER, GROUPS, objectsAtStart, OUTPUT_NAMESPACE, pathOf } from './estate.js';
import { SERVICES, TENANTS } from './estate.js';
import { AWS, CONTROL_PLANE, KILLS, NETWORK, unleash } from './faults.js';
import { randomOf } from './random.js';
import { createTenants } from './tenants.js';

const CLAIM_SECONDS = 60;
/** A run with fewer of these would prove little, so the first round lasts until all have come. */
const LEAST = { created: 20, edited: 10, deleted: 10, endpoints: 15, RouteTaken: 1, QuotaExceeded: 1, GroupFull: 1 };

class Tally extends Map {
  add(name) {
    this.set(name, (this.get(name) ?? 0) + 1);
  }
}

/** For calls that a fault may have struck. What is not there needs no deleting or patching. */
const insist = (call) =>
  eventually(() =>
    call().then(
      () => true,
      (error) => error.status === 404 || Promise.reject(error),
    ),
  );

async function moveIn({ rig, auditor }) {
  for (const object of objectsAtStart()) await apply(rig, object);
  // The other controller's part.
  const status = { loadBalancer: { ingress: [{ hostname: MERGED_ADDRESS }] } };
  for (const name of Object.keys(GROUPS).filter((each) => GROUPS[each].target === 'ingress')) {
    const path = pathOf(ingress(`${OUTPUT_NAMESPACE}/${name}`, []));
    await eventually(() => rig.api('PATCH', `${path}/status`, { status }), { what: 'a merged Ingress' });
  }
  await auditor.settle();
}

/** An ALB waits five minutes for a backend that has no pod, so each Service gets one. */
async function refill({ rig, auditor }) {
  await auditor.catchUp();
  for (const tenant of TENANTS) {
    for (const name of SERVICES.filter((each) => auditor.store.addressesOf(`${tenant}/${each}`).length === 0)) {
      await insist(() => apply(rig, endpointSlice(`${tenant}/${name}`, [addressOf(tenant, name, 1)])));
    }
  }
}

/** A replica sweeps a ledger from its first review in that group. These write nothing. */
function reviewInEachGroup({ rig }) {
  const review = (name) => ingress(`${BYSTANDER.namespace}/${name}`, ['review.invalid/'], { group: name });
  return Promise.allSettled(Object.keys(GROUPS).map((name) => apply(rig, review(name), '&dryRun=All')));
}

async function playRound(run, { kills, brief }) {
  const { rig, auditor, tenants, tally } = run;
  auditor.followRequests();
  const calm = new AbortController();
  const working = tenants.work(calm.signal);
  try {
    await unleash([kills ? KILLS : {}, NETWORK, CONTROL_PLANE, AWS], { ...run, brief });
    const isEnough = () => Object.entries(LEAST).every(([name, least]) => tally.get(name) >= least);
    await eventually(isEnough, { what: `the outcomes ${JSON.stringify(LEAST)}`, timeout: 180_000 });
  } finally {
    calm.abort();
    await working;
  }
  await refill(run);
  await auditor.settle({ nudge: () => reviewInEachGroup(run) });
  if (!rig.replicas.every((replica) => replica.isRunning())) auditor.broken.push('crash: a replica ended by itself');
}

/** A process that remembers nothing must find nothing to write. It has been over a group once that has a status again. */
async function restartAfresh({ rig, auditor }) {
  for (const { code } of await Promise.all(rig.replicas.map((replica) => replica.stop()))) {
    if (code !== 0) auditor.broken.push(`crash: after SIGTERM, a replica ended with status ${code}`);
  }
  for (const name of Object.keys(GROUPS)) await rig.api('PATCH', `${pathOf(group(name))}/status`, { status: null });
  await auditor.catchUp();
  const { revision } = auditor.store;
  const writes = [];
  rig.aws.fail((call) => call.write && writes.push(call.operation) < 0, 'never');
  await Promise.all(rig.replicas.map((replica) => replica.start()));
  await auditor.settle();
  rig.aws.clearFaults();
  const { changes } = await rig.changesSince(revision);
  writes.push(...changes.map(({ key }) => key).filter((key) => key.includes(`/${OUTPUT_NAMESPACE}/`)));
  auditor.broken.push(...writes.map((write) => `merge: a fresh start wrote ${write}`));
}

async function moveOut(run) {
  const { rig, auditor } = run;
  const fragments = [...auditor.store.ingresses.values()].filter(groupOf);
  const objects = run.random.shuffle([...fragments, ...Object.keys(GROUPS).map((name) => group(name))]);
  let isOver = false;
  const lanes = [{ 'AWS response dropped': AWS['AWS response dropped'] }, { 'AWS failed': AWS['AWS failed'] }];
  const faults = unleash(lanes, { ...run, tally: new Tally(), brief: true, pause: false, isOver: () => isOver });
  for (const object of objects) await insist(() => rig.api('DELETE', pathOf(object)));
  await auditor.settle({ emptied: true });
  isOver = true;
  await faults;
}

function memoryOf({ rig, auditor }, since) {
  return rig.replicas.map((replica) => {
    const file = join(rig.dir, `heap-${replica.pid()}.jsonl`);
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    const { summary, wrong } = judgeMemory(lines.map((line) => JSON.parse(line)).filter(({ at }) => at >= since));
    auditor.broken.push(...wrong.map((text) => `memory: ${text}`));
    return summary;
  });
}

/**
 * Begins rounds for `seconds`, and plays at least one. Stops at the first round that breaks an invariant. Gives
 * `{broken, counts, memory}`, and throws if the soak itself cannot go on. Logs go to `dir`.
 */
export async function soak({ seed, seconds, dir, progress = () => {} }) {
  const probe = new URL(`heap-probe.js?${new URLSearchParams({ to: dir })}`, import.meta.url);
  const nodeArgs = ['--expose-gc', `--import=${probe}`];
  const rig = await startRig({ replicas: 2, links: true, history: true, nodeArgs, dir, progress });
  const tally = new Tally();
  const auditor = new Auditor(rig, tally);
  const note = (text) => appendFileSync(join(dir, 'soak.log'), `${new Date().toISOString()} ${text}\n`);
  const run = {
    rig,
    auditor,
    tally,
    note,
    random: randomOf(seed, 'faults'),
    tenants: createTenants({ rig, seed, tally }),
  };
  const isSound = () => auditor.broken.length === 0;
  const step = (what, work) => isSound() && (progress(what), note(what), work());
  try {
    await step('Moving in', () => moveIn(run));
    const began = Date.now();
    const elapsed = () => (Date.now() - began) / 1000;
    let lastKill = began;
    // The last round with kills runs into the second half. The margin is for the time between samples.
    const memoryNeedsMore = () => seconds >= 2 * LEAST_SECONDS && Date.now() - lastKill < (LEAST_SECONDS + 15) * 1000;
    for (let round = 1; isSound() && (round === 1 || elapsed() < seconds || memoryNeedsMore()); round++) {
      // A leak shows only in a process that lives, so the second half has no kills.
      const kills = round === 1 || elapsed() < seconds / 2;
      await step(`Round ${round}${kills ? '' : ', with no kills'}`, () =>
        playRound(run, { kills, brief: round === 1 }),
      );
      if (kills) lastKill = Date.now();
      tally.add('rounds');
    }
    const memory = memoryOf(run, lastKill);
    if (seconds >= CLAIM_SECONDS) {
      await step('Waiting for claims to expire', () => auditor.settle({ expired: true }));
    }
    await step('Starting afresh', () => restartAfresh(run));
    await step('Deleting everything', () => moveOut(run));
    return { broken: auditor.broken, counts: Object.fromEntries(tally), memory };
  } finally {
    auditor.stop();
    await rig.stop();
  }
}
