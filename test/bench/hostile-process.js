// Argument: how many fuzzed inputs of each kind to try. Prints the ms of the longest verdict on those, and on crafted ones.
import fc from 'fast-check';
import { world } from '../admission-only/world.js';
import {
  coveredIngressOf,
  GATEWAY,
  gatewayObject,
  ingressOf,
  isReadable,
  regexIngress,
} from '../fuzz/parser-inputs.js';
import { nginxWorld } from '../nginx/world.js';
import { httpRoute } from '../rig/gateway-api.js';

const sampleOf = (arbitrary) => fc.sample(arbitrary, { seed: 1, numRuns: Number(process.argv[2]) });
const range = (length, make) => Array.from({ length }, (_, at) => make(at));

function msOf(work) {
  const began = performance.now();
  work();
  return performance.now() - began;
}

/** Times the Ingress in a served group and in an admission-only one, where another namespace has `held`. */
function ingressMs(written, held = { paths: ['/api'], keys: {} }) {
  const [served, covered] = [nginxWorld(), world({ dialect: 'nginx' })];
  served.applyObject(ingressOf('holder/web', held));
  covered.store(coveredIngressOf('holder/web', held));
  return Math.max(
    msOf(() => served.applyObject(ingressOf('tenant/web', written))),
    msOf(() => covered.review(coveredIngressOf('tenant/web', written))),
  );
}

function gatewayMs(object, held = httpRoute('holder/web', ['a.test'], ['/api'])) {
  const w = world();
  w.store(GATEWAY, held);
  return msOf(() => w.review(object));
}

/** Expressions that make a backtracking matcher explode, and the most and longest that an Ingress can hold. */
const CRAFTED_PATHS = [
  (at) => `/${at}(a+)+(a*)*(a|aa)+$`,
  (at) => `/${at}${'('.repeat(9)}a*${')*'.repeat(9)}b`,
  (at) => `/${'.*a'.repeat(30)}${at}`,
  (at) => `/${'(a|b)?'.repeat(20)}${at}`,
  (at) => `/${at}${'(a{99}){99}'.repeat(10)}`,
  (at) => `/${at}${'('.repeat(1000)}`,
];
const crafted = CRAFTED_PATHS.flatMap((pathAt) =>
  [{ 'use-regex': 'true' }, { 'rewrite-target': `/${'$1'.repeat(100)}` }].flatMap((keys) =>
    [60, 1000].map((count) =>
      ingressMs({ paths: range(count, pathAt), keys }, { paths: range(60, (at) => pathAt(count + at)), keys }),
    ),
  ),
);
/** The Gateway API allows 16 host names, and 128 matches. */
const widest = (id, from) =>
  httpRoute(
    id,
    range(16, (at) => `h${at}.test`),
    range(128, (at) => ({ path: { type: 'RegularExpression', value: CRAFTED_PATHS[2](from + at) } })),
  );
crafted.push(gatewayMs(widest('tenant/web', 0), widest('holder/web', 128)));

const fuzzed = [
  ...sampleOf(regexIngress).map((each) => ingressMs(each)),
  ...sampleOf(gatewayObject.filter(isReadable)).map((each) => gatewayMs(each)),
];
console.log(JSON.stringify({ fuzzed: Math.max(...fuzzed), crafted: Math.max(...crafted) }));
