import t from 'tap';
import { inCheckout } from '../rig/checkout.js';
import { run } from '../rig/processes.js';

const soak = (args) => run(process.execPath, [inCheckout('test/soak/run.js'), ...args]);

t.test('a bad flag is named, with the usage, and nothing starts', async (t) => {
  const cases = [
    [['--seed', '1.5'], '--seed takes a whole number'],
    [['--seconds=-1'], '--seconds takes a whole number from 0 to 86400'],
    [['--seconds', '86401'], '--seconds takes a whole number from 0 to 86400'],
    [['--dir='], '--dir takes the path of a folder'],
    [['--dir', inCheckout('package.json')], '--dir takes the path of a folder'],
    [['--dir', inCheckout('package.json/logs')], '--dir takes the path of a folder'],
    [['--rounds', '3'], "'--rounds'"],
    [['60'], "'60'"],
  ];
  for (const [args, said] of cases) {
    const { code, stdout, stderr } = await soak(args);
    t.strictSame({ code, stdout }, { code: 2, stdout: '' }, String(args));
    t.ok(stderr.includes(said) && stderr.includes('Usage: npm run soak'), said);
  }
});

t.test('--help gives the usage', async (t) => {
  t.match(await soak(['--help']), { code: 0, stdout: /^Usage: npm run soak/ });
});
