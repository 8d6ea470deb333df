// Braid's verdict and OPA's unique-host policy, on the same objects. Neither's time includes reading them.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../rig/checkout.js';
import { runOrThrow, temporaryFolder } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';
import { counted, rounded } from './figures.js';
import { ONE_GROUP, SIZES, THIEF } from './layouts.js';
import { runOnSource } from './programs.js';

function inventoryOf(size) {
  const namespace = {};
  for (let at = 0; at < size; at++) {
    const [ingress] = ONE_GROUP.stored(at);
    namespace[ingress.metadata.namespace] ??= { 'networking.k8s.io/v1': { Ingress: {} } };
    namespace[ingress.metadata.namespace]['networking.k8s.io/v1'].Ingress[ingress.metadata.name] = ingress;
  }
  return { inventory: { namespace } };
}

async function askOpa(size) {
  const { opa } = await findTools(['opa']);
  const folder = temporaryFolder();
  const [data, input] = ['data.json', 'input.json'].map((name) => join(folder.path, name));
  async function ask(command, ingress) {
    writeFileSync(input, JSON.stringify(ingress));
    const files = ['-d', inCheckout('test/bench/unique-host.rego'), '-d', data, '-i', input];
    // With this flag the data is converted once, and not in each evaluation, which is OPA at its fastest.
    const args = [command, '--format=json', '--optimize-store-for-read-speed', ...files, 'data.uniquehost.refusals'];
    return JSON.parse(await runOrThrow(opa, args, { timeout: 300_000 }));
  }
  const allows = async (ingress) => (await ask('eval', ingress)).result[0].expressions[0].value.length === 0;
  try {
    writeFileSync(data, JSON.stringify(inventoryOf(size)));
    const newcomer = ONE_GROUP.added(0, 'braid');
    const { Extra } = await ask('bench', newcomer);
    const ms = Extra.histogram_timer_rego_query_eval_ns_median / 1e6;
    return { allowed: [await allows(newcomer), await allows(THIEF)], ms };
  } finally {
    folder.remove();
  }
}

export async function againstOpa({ progress, plot }) {
  let braid, opa;
  for (const size of SIZES) {
    progress(`Judging against ${counted(size)} fragments`);
    [braid, opa] = [await runOnSource('verdict-process.js', size), await askOpa(size)];
    for (const { allowed } of [braid, opa]) assert.deepEqual(allowed, [true, false]);
    plot("Braid's verdict alone", size, braid.ms);
    plot("OPA's unique-host policy alone", size, opa.ms);
  }
  const times = opa.ms / braid.ms;
  return [
    {
      figure: `The verdict alone at ${counted(SIZES.at(-1))}, against OPA`,
      result: `${rounded(times)} times faster (${rounded(braid.ms)} against ${rounded(opa.ms)} ms)`,
      target: 'at least 1,000 times',
      holds: times >= 1000,
    },
  ];
}
