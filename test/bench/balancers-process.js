// Grows one group to the given number of previews, with the real reconciler and SDK against the emulator, and prints what
// that took as JSON. Braid and the emulator both keep to AWS's request rates, on a clock that runs faster.
import { pino } from 'pino';
import { RATES } from '../../src/targets/alb/aws/rates.ts';
import { createAlbTarget } from '../../src/targets/alb/target.io.ts';
import { inMemoryController } from '../aggregator/in-memory.js';
import { startAws } from '../aws/emulator.js';

const SPEED = 40;
/** The default of `--aws-rate`. */
const SHARE_OF_RATES = 0.5;
for (const rate of Object.values(RATES)) rate.perSecond *= SPEED;
const previews = Number(process.argv[2]);

const aws = await startAws({
  throttle: true,
  throttleClock: () => performance.now() * SPEED,
  provisioningMs: 0,
  initialMs: 0,
});
const slicesOf = (namespace) => [
  {
    addressType: 'IPv4',
    ports: [{ name: '', port: 8080 }],
    endpoints: [{ addresses: [`10.0.${Number(namespace.slice(3)) >> 7}.${(Number(namespace.slice(3)) % 128) + 10}`] }],
  },
];
let term = new AbortController();
function createTarget() {
  term.abort();
  term = new AbortController();
  return createAlbTarget({
    owner: { cluster: 'bench', instance: 'braid' },
    clusterId: () => 'bench',
    slicesOf,
    secretsOf: async () => new Map(),
    nodes: async () => [],
    wake() {},
    signal: term.signal,
    log: pino({ level: 'silent' }),
    clientConfig: { ...aws.clientConfig, rate: SHARE_OF_RATES },
  });
}
const controller = inMemoryController({ alb: { maxBalancers: 20 } }, { createTarget, slicesOf });

let count = 0;
async function growTo(total) {
  const keys = [];
  while (count < total) {
    keys.push(`pr-${count}/web`);
    if (!controller.apply(keys.at(-1), `pr-${count++}.example.com/`).allowed) throw new Error('a preview was refused');
  }
  for (let round = 0; !keys.every(controller.addressOf); round++) {
    if (round === 5000) throw new Error('some previews never got an address');
    const delayMs = await controller.reconcile();
    await new Promise((resolve) => setTimeout(resolve, Math.min(delayMs ?? 0, 500)));
  }
  await controller.reconcile();
}

async function callsOf(work) {
  const from = aws.calls.length;
  await work();
  return aws.calls.slice(from);
}

try {
  await growTo(50);
  const atFew = await callsOf(() => growTo(51));
  await growTo(previews - 1);
  const atMany = await callsOf(() => growTo(previews));
  controller.restart();
  const restart = await callsOf(() => controller.reconcile(true));
  const operations = (calls) => calls.map(({ operation }) => operation).toSorted();
  console.log(
    JSON.stringify({
      albs: aws.snapshot().length,
      atFew: operations(atFew),
      atMany: operations(atMany),
      restartWrites: restart.filter(({ write }) => write).length,
      throttled: aws.calls.filter(({ error }) => error === 'Throttling').length,
    }),
  );
} finally {
  term.abort();
  await aws.stop();
}
