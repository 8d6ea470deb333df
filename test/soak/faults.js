// What goes wrong. A fault resolves when it is over, and only if it was seen to strike.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../rig/eventually.js';
import { BRAID } from '../rig/checkout.js';

export const LEASE = '/apis/coordination.k8s.io/v1/namespaces/braid-system/leases/braid';
const PATIENCE = { timeout: 180_000 };

async function isLeading({ healthPort }) {
  const response = await fetch(`http://127.0.0.1:${healthPort}/metrics`, { signal: AbortSignal.timeout(15_000) });
  return /^braid_leader\S* 1$/m.test(await response.text());
}

const leaderOf = ({ controllers }) =>
  eventually(
    async () => {
      const leading = await Promise.all(controllers.map(isLeading));
      return controllers[leading.indexOf(true)];
    },
    { what: 'a leader', interval: 300, ...PATIENCE },
  );

async function kill(replica, whileDown) {
  const { signal, code } = await replica.kill();
  if (signal !== 'SIGKILL') throw new Error(`A replica had ended by itself, with status ${code}`);
  await whileDown();
  await replica.start();
}

/** Spares the wait for a dead leader's Lease to run out. It fails, harmlessly, if the Lease has changed hands. */
const freeLease = ({ api }, holder) =>
  api('PATCH', LEASE, [
    { op: 'test', path: '/spec/holderIdentity', value: holder },
    { op: 'replace', path: '/spec/holderIdentity', value: '' },
  ]).catch(() => undefined);

/**
 * Each takes `{rig, other, random, length}`, where `other` is the second cluster. `length(brief, long)` draws a time in ms. The long ones pass Braid's own timeouts,
 * and come only in later rounds.
 */
export const KILLS = {
  async 'leader killed'({ rig, length }) {
    const downMs = length(500, 20_000);
    const leader = await leaderOf(rig);
    const { spec } = await eventually(() => rig.api('GET', LEASE), PATIENCE);
    await kill(leader, async () => {
      await sleep(downMs);
      if (downMs <= 500 && leader.log().includes(spec.holderIdentity)) await freeLease(rig, spec.holderIdentity);
    });
  },
  async 'standby killed'({ rig, length }) {
    const leader = await leaderOf(rig);
    await kill(
      rig.controllers.find((controller) => controller !== leader),
      () => sleep(length(500, 5000)),
    );
  },
};

export const WEBHOOK_KILLS = {
  'webhook killed': ({ rig, random, length }) => kill(random.pick(rig.replicas), () => sleep(length(500, 5000))),
};

/** Each of the second cluster's replicas has both roles. */
export const UPGRADE = {
  async 'second cluster upgraded'({ other, length }) {
    for (const replica of other.replicas) {
      await replica.restart({ braid: BRAID });
      // Until the last one has restarted, two releases share the ledgers.
      await sleep(length(1000, 30_000));
    }
  },
};

export const NETWORK = {
  async 'watches stalled'({ rig, random, length }) {
    const { link } = random.pick([...rig.replicas, ...rig.controllers]);
    const before = link.withheld();
    const swallows = () => (link.silence(), link.withheld() > before);
    await eventually(swallows, { what: 'a stalled watch to miss something', interval: 500, ...PATIENCE });
    await sleep(length(3000, 45_000));
    link.block();
    link.unblock();
  },
  async 'leader cut off'({ rig, length }) {
    const { link } = await leaderOf(rig);
    link.block();
    await sleep(length(1000, 20_000));
    link.unblock();
  },
};

export const CONTROL_PLANE = {
  'API server restarted': ({ rig, length }) => rig.restartApiServer(() => sleep(length(200, 12_000))),
  'etcd restarted': ({ rig, length }) => rig.restartEtcd(() => sleep(length(500, 12_000))),
};

/** Strikes a share of the calls that `fit`, for a while, and then the next write if it has struck none. */
const awsFault = (begin, fits, fixed = {}) =>
  async function strike({ rig: { aws }, random, length, isOver = () => false }) {
    const { share = random.pick([0.2, 0.5, 0.9]), lastsMs = length(1500, 10_000) } = fixed;
    const struck = [];
    const dice = random.fork();
    let strikes = (call) => fits(call) && dice.chance(share);
    const fault = begin(aws, (call) => strikes(call) && struck.push(call) > 0, { times: Infinity });
    await sleep(lastsMs);
    // While most reads fail, Braid never gets as far as a write.
    strikes = ({ write }) => write;
    const hasStruck = () => isOver() || struck.some(({ write }) => write);
    await eventually(hasStruck, { what: 'an AWS write to strike', ...PATIENCE });
    fault.clear();
  };

const throttle = (aws, match, when) => aws.fail(match, 'Throttling', when);

/** Braid assumes that a read lags by less than five seconds. */
const LAG_MS = 3000;

export const LONG_THROTTLE = {
  'AWS throttled for minutes': awsFault(throttle, () => true, { share: 0.9, lastsMs: 150_000 }),
};

export const AWS = {
  /** Each read of ELB misses some of the latest writes. */
  async 'AWS lagged'({ rig: { aws }, random, length }) {
    const [dice, writtenAt] = [random.fork(), []];
    let staleReads = 0;
    function noteWrite({ service, write }) {
      if (service === 'elbv2' && write) writtenAt.push(Date.now());
    }
    const spy = aws.fail(noteWrite, 'never');
    aws.settings.lag = () => {
      const behind = dice.between(0, writtenAt.filter((at) => at > Date.now() - LAG_MS).length);
      staleReads += Math.sign(behind);
      return behind;
    };
    await sleep(length(3000, 30_000));
    await eventually(() => staleReads > 0, { what: 'a read to lag', ...PATIENCE });
    aws.settings.lag = undefined;
    spy.clear();
  },
  'AWS throttled': awsFault(throttle, () => true),
  'AWS failed': awsFault(
    (aws, match, when) => aws.fail(match, 'InternalFailure', { status: 500, ...when }),
    () => true,
  ),
  'AWS response dropped': awsFault(
    (aws, match, when) => aws.dropResponse(match, when),
    ({ write }) => write,
  ),
};

/** Each lane's faults once, in random order and with pauses. The lanes run side by side, so faults overlap. */
export function unleash(lanes, { random: parent, brief, pause = true, tally, note, ...context }) {
  return Promise.all(
    lanes.map(async (lane) => {
      const random = parent.fork();
      const length = (short, long) => random.between(0, brief || random.chance(0.75) ? short : long);
      for (const [name, fault] of random.shuffle(Object.entries(lane))) {
        if (pause) await sleep(random.between(500, brief ? 2500 : 8000));
        note(`Begins: ${name}`);
        await fault({ ...context, random, length });
        note(`Ends: ${name}`);
        tally.add(name);
      }
    }),
  );
}
