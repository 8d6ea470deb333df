// The course of a soak: rounds of tenants and faults, each followed by a calm in which everything is checked.
import assert from 'node:assert';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../rig/eventually.js';
import { endpointSlice, group, ingress } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { Auditor, MERGED_ADDRESS } from './auditor.js';
import { apply, editGroup, insist, pathOf, remove, Tally } from './calls.js';
import { judgeMemory, LEAST_SECONDS } from './checks/memory.js';
import { groupOf } from './checks/store.js';
import { addressOf, BYSTANDER, GROUPS, objectsAtStart, OUTPUT_NAMESPACE, SERVICES, TENANTS } from './estate.js';
import { AWS, CONTROL_PLANE, KILLS, LONG_THROTTLE, NETWORK, unleash, UPGRADE, WEBHOOK_KILLS } from './faults.js';
import { randomOf } from './random.js';
import { startScenes } from './scenes/all.js';
import { isSabotage } from './scenes/guards.js';
import { CLUSTERS, WATCHED } from './scenes/shared-alb.js';
import { createTenants } from './tenants.js';

const CLAIM_SECONDS = 60;
/** A run with fewer of these would prove little, so the first round lasts until all have come. */
const LEAST = { created: 20, edited: 10, deleted: 10, endpoints: 15, RouteTaken: 1, QuotaExceeded: 1, GroupFull: 1 };

/** Longer than any fault that can keep the soak's DNS or a controller's cache from following. */
const LINGER_SECONDS = 120;
const ROUNDS_PER_LONG_THROTTLE = 6;

const processesOf = ({ replicas, controllers }) => [...replicas, ...controllers];

async function moveIn({ rig, other, auditor, tally }) {
  for (const object of objectsAtStart()) await apply(rig, object);
  // The other controller's part.
  const status = { loadBalancer: { ingress: [{ hostname: MERGED_ADDRESS }] } };
  for (const name of Object.keys(GROUPS).filter((each) => GROUPS[each].target === 'ingress')) {
    const path = pathOf(ingress(`${OUTPUT_NAMESPACE}/${name}`, []));
    await eventually(() => rig.api('PATCH', `${path}/status`, { status }), { what: 'a merged Ingress' });
  }
  auditor.scenes = await startScenes({ rig, other, store: auditor.store, tally });
  await auditor.settle();
  auditor.isWatching = true;
}

/** Sets for how long the scenes' groups keep routes that have gone, and waits until the controller knows. */
async function setLingering({ rig, auditor }, seconds) {
  for (const name of auditor.scenes.flatMap(({ lingering = [] }) => lingering)) {
    await insist(() => editGroup(rig, name, { graceSeconds: seconds, drainSeconds: seconds }));
    const isObserved = ({ metadata, status }) => status.observedGeneration === metadata.generation;
    await eventually(async () => isObserved(await rig.api('GET', pathOf(group(name)))), { what: `an edit of ${name}` });
  }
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

async function playRound(run, tenants, { lanes, brief }) {
  const { rig, other, auditor, tally } = run;
  await setLingering(run, LINGER_SECONDS);
  for (const scene of auditor.scenes) scene.beginRound?.();
  auditor.followRequests();
  const calm = new AbortController();
  const working = Promise.all([tenants.work(calm.signal), auditor.keepUp(calm.signal)]);
  // A tenant's failure is thrown below, once the faults are over.
  working.catch(() => undefined);
  try {
    await unleash(lanes, { ...run, brief });
    const least = Object.assign({}, LEAST, ...auditor.scenes.map((scene) => scene.least));
    const lacking = () => Object.keys(least).filter((name) => !(tally.get(name) >= least[name]));
    await eventually(() => assert.deepEqual(lacking(), []) ?? true, { what: 'every outcome', timeout: 180_000 });
  } finally {
    calm.abort();
    await working;
  }
  await Promise.all([refill(run), ...auditor.scenes.map((scene) => scene.calm?.())]);
  await auditor.settle({ lingering: true });
  if (auditor.broken.length > 0) return;
  await setLingering(run, 0);
  await auditor.settle({ nudge: () => reviewInEachGroup(run) });
  if (![rig, other].flatMap(processesOf).every((each) => each.isRunning()))
    auditor.broken.push('crash: a replica ended by itself');
}

/** A process that remembers nothing must find nothing to write. It has been over a group once that has a status again. */
async function restartAfresh({ rig, auditor }) {
  for (const { code } of await Promise.all(processesOf(rig).map((each) => each.stop()))) {
    if (code !== 0) auditor.broken.push(`crash: after SIGTERM, a replica ended with status ${code}`);
  }
  // Where there are several ALBs, the status is the record of which has each host.
  const forgetful = [...auditor.store.groups.values()].filter(({ status }) => !status.balancers);
  for (const each of forgetful) await rig.api('PATCH', `${pathOf(each)}/status`, { status: null });
  await auditor.catchUp();
  const { revision } = auditor.store;
  const writes = [];
  const spy = rig.aws.fail((call) => call.write && !isSabotage(call) && writes.push(call.operation) < 0, 'never');
  await Promise.all(processesOf(rig).map((each) => each.start()));
  for (const each of forgetful)
    await eventually(async () => (await rig.api('GET', pathOf(each))).status?.conditions, { what: 'a status' });
  await auditor.settle();
  spy.clear();
  const { changes } = await rig.changesSince(revision);
  writes.push(...changes.map(({ key }) => key).filter((key) => key.includes(`/${OUTPUT_NAMESPACE}/`)));
  auditor.broken.push(...writes.map((write) => `merge: a fresh start wrote ${write}`));
}

async function moveOut(run) {
  const { rig, auditor } = run;
  auditor.isWatching = false;
  const fragments = [...auditor.store.ingresses.values()].filter(groupOf);
  const objects = run.random.shuffle([...fragments, ...auditor.store.groups.values()]);
  let isOver = false;
  const lanes = [{ 'AWS response dropped': AWS['AWS response dropped'] }, { 'AWS failed': AWS['AWS failed'] }];
  const faults = unleash(lanes, { ...run, tally: new Tally(), brief: true, pause: false, isOver: () => isOver });
  const leaving = auditor.scenes.map((scene) => scene.moveOut?.());
  for (const object of objects) await insist(() => remove(rig, object));
  await Promise.all(leaving);
  await auditor.settle({ emptied: true });
  isOver = true;
  await faults;
}

function memoryOf({ rig, other, auditor }, since) {
  const roles = { webhook: rig.replicas, controller: rig.controllers, 'confined replica': other.replicas };
  return Object.entries(roles).flatMap(([role, processes]) =>
    processes.map((each, index) => {
      const file = join(rig.dir, `heap-${each.pid()}.jsonl`);
      const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
      const { summary, wrong } = judgeMemory(lines.map((line) => JSON.parse(line)).filter(({ at }) => at >= since));
      auditor.broken.push(...wrong.map((text) => `memory: ${role} ${index} has ${text}`));
      return `${role} ${index}: ${summary}`;
    }),
  );
}

/** The first cluster has two webhooks and two controllers. The second is confined, and begins on the build `release`. */
async function startClusters({ dir, release, progress }, undo) {
  const probe = new URL(`heap-probe.js?${new URLSearchParams({ to: dir })}`, import.meta.url);
  const common = { replicas: 2, history: true, asInImage: true, nodeArgs: ['--expose-gc', `--import=${probe}`] };
  const rig = await startRig({ ...common, cluster: CLUSTERS[0], controllers: 2, links: true, dir, progress });
  undo.push(rig.stop);
  progress('Starting the second cluster');
  const other = await startRig({
    ...common,
    cluster: CLUSTERS[1],
    awsEndpoint: rig.aws.endpoint,
    braid: release,
    // The rig's own probe is made in `default`.
    braidArgs: ['default', ...WATCHED].map((name) => `--watch-namespace=${name}`),
    dir: join(dir, 'second'),
  });
  undo.push(other.stop);
  return { rig, other };
}

/** Plays rounds, and gives the time of the last restart. A leak shows only in a process that lives, so none comes after midway. */
async function playRounds(run, { seed, seconds, step }) {
  const { rig, auditor, tally } = run;
  const tenants = createTenants({ rig, seed, tally, scenes: auditor.scenes });
  const began = Date.now();
  const elapsed = () => (Date.now() - began) / 1000;
  let upgradedAt;
  // The margin is for the time between samples.
  const memoryNeedsMore = () => seconds >= 2 * LEAST_SECONDS && Date.now() - upgradedAt < (LEAST_SECONDS + 15) * 1000;
  const goesOn = () => !upgradedAt || elapsed() < seconds || memoryNeedsMore();
  for (let round = 1; auditor.broken.length === 0 && goesOn(); round++) {
    const upgrades = !upgradedAt && elapsed() >= seconds / 2;
    const lanes = [
      NETWORK,
      CONTROL_PLANE,
      round % ROUNDS_PER_LONG_THROTTLE === 2 ? LONG_THROTTLE : AWS,
      ...(upgradedAt ? [] : [KILLS, WEBHOOK_KILLS]),
      ...(upgrades ? [UPGRADE] : []),
    ];
    const title = `Round ${round}${upgrades ? ', with the upgrade' : ''}${upgradedAt ? ', with no kills' : ''}`;
    await step(title, () => playRound(run, tenants, { lanes, brief: round === 1 }));
    if (upgrades) upgradedAt = Date.now();
    tally.add('rounds');
  }
  return upgradedAt ?? Date.now();
}

/**
 * Begins rounds for `seconds`, and plays at least one. Stops at the first round that breaks an invariant. Gives
 * `{broken, counts, memory}`, and throws if the soak itself cannot go on. Logs go to `dir`. `release` is the main.js of the
 * build to upgrade from, and by default today's.
 */
export async function soak({ seed, seconds, dir, release, progress = () => {} }) {
  const undo = [];
  try {
    const { rig, other } = await startClusters({ dir, release, progress }, undo);
    const tally = new Tally();
    const note = (text) => appendFileSync(join(dir, 'soak.log'), `${new Date().toISOString()} ${text}\n`);
    const auditor = new Auditor(rig, tally, note);
    undo.push(() => auditor.stop());
    const run = { rig, other, auditor, tally, note, random: randomOf(seed, 'faults') };
    const step = (what, work) => auditor.broken.length === 0 && (progress(what), note(what), work());

    await step('Moving in', () => moveIn(run));
    const memory = memoryOf(run, await playRounds(run, { seed, seconds, step }));
    if (seconds >= CLAIM_SECONDS) {
      await step('Waiting for claims to expire', () => auditor.settle({ expired: true }));
    }
    await step('Starting afresh', () => restartAfresh(run));
    await step('Deleting everything', () => moveOut(run));
    return { broken: auditor.broken, counts: Object.fromEntries(tally), memory };
  } finally {
    for (const step of undo.toReversed()) await step();
  }
}
