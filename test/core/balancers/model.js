// A group's ALBs as lists of routes, behind the real code that handles several. One ALB's rules change in one step here.
// The order of the writes within an ALB is tested in test/targets/alb.
import assert from 'node:assert/strict';
import { pino } from 'pino';
import { routeOwnersOf } from '../../../src/core/merge/definition.ts';
import { Usage } from '../../../src/core/usage.ts';
import { profileOf } from '../../../src/registry.ts';
import { GroupAlbs } from '../../../src/targets/alb/several/group-albs.io.ts';
import { securityGroupName, scopeOf, holderTags } from '../../../src/targets/alb/ownership-tags.ts';
import { inMemoryController } from '../../aggregator/in-memory.js';
import { compiledBalancer } from '../../aws/compiled.js';
import { evaluate } from '../../aws/evaluate.js';
import { Importer } from '../../../src/targets/alb/imported/importer.io.ts';

const OWNER = { cluster: 'blue', instance: 'braid' };
const GROUP = { metadata: { name: 'public' }, spec: {} };
const scopeOfNumber = (number) => scopeOf(OWNER, GROUP, number);
const addressOfNumber = (number) => `alb-${number}`;

export function modelWorld(spec, { beforeWrite = () => {}, afterWrite = () => {} } = {}) {
  /** By number: `{definition, compiled}`. */
  const albs = new Map();
  /** The fragments whose targets are not healthy yet, and the number of pods by Service name. */
  const unhealthy = new Set();
  const pods = new Map();
  /** By the number of an ALB, the step that throws: `observe` or `apply`. */
  const failing = new Map();
  let writes = 0;
  const slicesOf = (namespace, service) => [
    {
      addressType: 'IPv4',
      ports: ['', 'http'].map((name) => ({ name, port: 80 })),
      endpoints: Array.from({ length: pods.get(`${namespace}/${service}`) ?? 1 }, (_, n) => ({
        addresses: [`10.0.0.${n}`],
      })),
    },
  ];
  const textOf = (definition) =>
    JSON.stringify(
      definition?.routes.map(({ key, action, allowedCidrs, closedPorts }) => [
        key,
        action.status,
        action.to?.[0].backend.key,
        allowedCidrs,
        closedPorts,
      ]),
    );

  function write(number, definition) {
    beforeWrite();
    if (definition) albs.set(number, { definition });
    else albs.delete(number);
    writes++;
    afterWrite();
  }
  const albOf = (number) => ({
    name: scopeOfNumber(number).loadBalancer,
    mayWrite: true,
    certificateArns: [],
    get exists() {
      return albs.has(number);
    },
    get hasLoadBalancer() {
      return albs.has(number);
    },
    async observe() {
      assert.notEqual(failing.get(number), 'observe', 'AWS failed');
      return routeOwnersOf(albs.get(number)?.definition.routes ?? []);
    },
    async apply(definition) {
      assert.notEqual(failing.get(number), 'apply', 'AWS failed');
      const isNew = !albs.has(number);
      if (textOf(definition) !== textOf(albs.get(number)?.definition)) write(number, definition);
      const waits = (key) => unhealthy.has(key) && !definition.published.has(key);
      const waiting = definition.routes.map(({ namespace, name }) => `${namespace}/${name}`).filter(waits);
      const address = isNew ? undefined : { hostname: addressOfNumber(number) };
      return { address, waiting: new Map(waiting.map((key) => [key, 'a healthy target'])), problems: [] };
    },
    async remove() {
      if (albs.has(number)) write(number, undefined);
      return true;
    },
  });
  async function* paginateDescribeSecurityGroups() {
    const describe = (scope) => ({
      GroupId: 'sg',
      VpcId: 'vpc',
      GroupName: securityGroupName(scope),
      Tags: Object.entries(holderTags(scope)).map(([Key, Value]) => ({ Key, Value })),
    });
    yield { SecurityGroups: [...albs.keys()].map(scopeOfNumber).map(describe) };
  }
  function createTarget() {
    const aws = { read: async (call) => call({ ec2: { paginateDescribeSecurityGroups } }) };
    const account = { certificates: { list: async () => ({ issued: [] }) } };
    const context = {
      aws,
      account,
      scope: scopeOfNumber(1),
      slicesOf,
      secretsOf: async () => new Map(),
      log: pino({ level: 'silent' }),
      signal: new AbortController().signal,
    };
    const group = new GroupAlbs(context, albOf, new Importer(context));
    return { observe: (each) => group.observe(each, false, () => false), remove: (each) => group.remove(each) };
  }
  const controller = inMemoryController(spec, { createTarget, slicesOf, beforeWrite, afterWrite });

  return {
    ...controller,
    albs,
    unhealthy,
    failing,
    pods,
    writes: () => writes,
    async settle() {
      for (let round = 0; round < 4; round++) await controller.reconcile();
    },
    /** The number of the ALB whose address the fragment shows. */
    homeOf: (key) => Number(controller.addressOf(key)?.slice('alb-'.length)),
    /** What the ALB does with a request from outside every allow-list: `namespace/service`, or a status. */
    ask(number, url, sourceIp) {
      const alb = albs.get(number);
      if (!alb) return 'no ALB';
      alb.compiled ??= compiledBalancer(alb.definition);
      const { hostname, pathname } = new URL(`http://${url}`);
      const { status, rule } = evaluate(alb.compiled, { host: hostname, path: pathname, sourceIp });
      return status ?? /[-\w]+\/[-\w]+/.exec(rule.actions.at(-1).ForwardConfig.TargetGroups[0].TargetGroupArn)[0];
    },
    assertWithinLimits() {
      for (const [number, { definition }] of albs) {
        const profile = profileOf(definition.group);
        const usage = Usage.of([...profile.baseline, ...definition.routes.flatMap((route) => route.resourceRequests)]);
        for (const [resource, { limit }] of Object.entries(profile.limits))
          assert.ok(usage.used(resource) <= limit, `ALB ${number} has ${usage.used(resource)} ${resource}`);
      }
    },
  };
}
