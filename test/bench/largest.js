// Creates with 100,000 fragments stored. Those are put straight into etcd, and only the webhook runs.
import { eventually } from '../rig/eventually.js';
import { stream } from './creates.js';
import { counted, inParallel, median, ratioRow } from './figures.js';
import { mergedGroups } from './layouts.js';
import { memoryRow } from './memory.js';
import { onStage } from './stage.js';

const STORED = 100_000;
const [ROUNDS, BLOCK_MS] = [3, 2000];
const LAYOUT = mergedGroups(10);

export const largest = ({ progress }) =>
  onStage({ layout: LAYOUT }, async (stage) => {
    const { rig } = stage;
    const [webhook] = rig.replicas;
    await Promise.all([webhook, ...rig.controllers].map((each) => each.stop()));
    progress(`Storing ${counted(STORED)} fragments`);
    await inParallel({ to: STORED, clients: 16 }, (at) => stage.restore(LAYOUT.stored(at)[0]));
    await webhook.start();
    const theft = { ...LAYOUT.stored(STORED - 1)[0] };
    theft.metadata = { ...theft.metadata, namespace: 'team-0' };
    const isRefused = () =>
      stage.create(theft).then(
        () => false,
        ({ message }) => message.includes('RouteTaken'),
      );
    await eventually(isRefused, { what: 'the last fragment to hold its host' });
    progress('Timing creates');
    const [braid, writes] = [[], []];
    // The first round only lets the compiler see the work.
    for (let round = -1; round < ROUNDS; round++) {
      const ours = await stream(stage, (at) => LAYOUT.added(at, 'braid'), BLOCK_MS);
      const theirs = await stage.suspending([webhook], () =>
        stream(stage, (at) => LAYOUT.added(at, 'yes', true), BLOCK_MS),
      );
      await stage.comeToRest([webhook]);
      if (round < 0) continue;
      braid.push(...ours);
      writes.push(...theirs);
    }
    const where = `${counted(STORED)} in 10 groups`;
    return [
      ratioRow(`A create at ${where}, with no controller, against the two writes: p50`, median(braid), median(writes)),
      memoryRow(`The webhook's memory at ${where}`, webhook),
    ];
  });
