// One group that grows to 1,000 previews, each with a host and a Service of its own.
import { runOnSource } from './programs.js';

export async function balancers({ progress }) {
  progress('Growing one group to 1,000 previews');
  const { albs, atFew, atMany, restartWrites, throttled } = await runOnSource('balancers-process.js', 1000);
  return [
    {
      figure: "ALBs for 1,000 previews, under AWS's rates",
      result: `${albs} (${throttled} calls throttled)`,
      target: 'at most 11',
      holds: albs <= 11,
    },
    {
      figure: "A new preview's calls to AWS, at 1,000 against 50",
      result: `${atMany.length} against ${atFew.length}`,
      target: 'the same calls',
      holds: atMany.join() === atFew.join(),
    },
    {
      figure: 'A restart with those ALBs: writes to AWS',
      result: String(restartWrites),
      target: '0',
      holds: restartWrites === 0,
    },
  ];
}
