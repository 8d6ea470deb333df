// Today's build starts on what each released format version stored, in Kubernetes and in AWS, and rebuilds nothing.
// The fixtures are never edited: record.js makes one from a released build.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { startAws } from '../aws/emulator.js';
import { evaluate } from '../aws/evaluate.js';
import { eventually } from '../rig/eventually.js';
import { ingress } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { CLUSTER, FIXTURES, GROUPS, prepareCluster, reconcileAll } from './cluster.js';

const isClusterId = ([{ Key, Value }, ...more]) =>
  more.length === 0 && Key === `ingressbraid.io/holder/${CLUSTER}/braid` && /^v=1 id=[-0-9a-f]{36}$/.test(Value);

/**
 * The only writes to AWS that an upgrade may make, each as `{why, allows(call, before)}`. A call is `{service, operation, input}`.
 * Allow as little as will do: the operation, and the tag's key or the rule's action.
 */
const ALLOWED_WRITES = [
  {
    why: 'a guard that a wildcard host follows is made anew, for every spelling of its host, and its old rule goes',
    allows: ({ operation, input }, { guardRules }) =>
      (operation === 'CreateRule' && JSON.stringify(input.Conditions).includes('[sS][hH]')) ||
      (operation === 'DeleteRule' && guardRules.includes(input.RuleArn)),
  },
  {
    why: "a load balancer's security group loses the tag by which Karpenter would give it to nodes",
    allows: ({ operation, input }) =>
      operation === 'DeleteTags' && input.Tag.every(({ Key }) => Key.startsWith('kubernetes.io/cluster/')),
  },
  {
    why: 'the target groups of a weighted action get the tag that Argo Rollouts looks for',
    allows: ({ operation, input }) =>
      operation === 'AddTags' && input.Tags.every(({ Key }) => Key === 'ingress.k8s.aws/resource'),
  },
  {
    why: "a load balancer that is not shared records its cluster's id",
    allows: ({ operation, input }) =>
      operation === 'AddTags' && input.ResourceArns[0].includes(':loadbalancer/') && isClusterId(input.Tags),
  },
  {
    why: "so does each load balancer's security group",
    allows: ({ operation, input }) =>
      operation === 'CreateTags' && input.ResourceId[0].startsWith('sg-') && isClusterId(input.Tag),
  },
];

/** The kinds that Braid makes for a merged Ingress. */
const OUTPUT_PATHS = [
  '/apis/networking.k8s.io/v1/namespaces/edge/ingresses',
  '/api/v1/namespaces/edge/services',
  '/api/v1/namespaces/edge/secrets',
  '/apis/discovery.k8s.io/v1/namespaces/edge/endpointslices',
  '/apis/cloud.google.com/v1/namespaces/edge/backendconfigs',
  '/apis/networking.gke.io/v1/namespaces/edge/managedcertificates',
];

const list = async ({ api }, path) => (await api('GET', path)).items;
const byName = (objects, view) =>
  Object.fromEntries(objects.map((each) => [`${each.metadata.namespace ?? ''}/${each.metadata.name}`, view(each)]));

/** The resource version of each generated object, which any change to it would raise. For a bridge, it is what must stay. */
async function generatedVersions(plane) {
  // A bridge for GKE gets another targetPort, so that no pod of the output namespace sets its health check.
  const versionOf = ({ metadata, spec }) =>
    spec?.type === 'NodePort'
      ? [metadata.uid, spec.ports.map(({ name, port, nodePort }) => [name, port, nodePort])]
      : metadata.resourceVersion;
  const configMaps = await list(plane, '/api/v1/namespaces/braid-system/configmaps');
  const served = configMaps.filter(({ metadata }) => metadata.name.startsWith('braid-served-'));
  const versions = { served: byName(served, versionOf) };
  for (const path of OUTPUT_PATHS) versions[path] = byName(await list(plane, path), versionOf);
  return versions;
}

/** What users and other controllers read from groups and fragments. The wording of messages may change. */
async function published(plane) {
  return {
    groups: byName(await list(plane, GROUPS), ({ metadata, status }) => ({
      finalizers: metadata.finalizers,
      address: status.address,
      routes: status.routes,
      leftOut: status.leftOut?.map(({ id, code }) => ({ id, code })),
      members: status.shared?.members?.length,
    })),
    fragments: byName(await list(plane, '/apis/networking.k8s.io/v1/ingresses'), ({ metadata, status }) => ({
      labels: metadata.labels,
      hasProblem: metadata.annotations?.['ingressbraid.io/problem'] !== undefined,
      status,
    })),
  };
}

/** The ARNs of all load balancers, listeners, rules and target groups, and the load balancers' DNS names. */
function awsIdentities(aws) {
  const balancers = aws.snapshot();
  const listeners = balancers.flatMap((balancer) => balancer.listeners);
  const resources = [
    ...balancers,
    ...listeners,
    ...listeners.flatMap(({ rules }) => rules),
    ...aws.snapshotTargetGroups(),
  ];
  return [...resources.map(({ arn }) => arn), ...balancers.map(({ dnsName }) => dnsName)];
}

/** The ARNs of the rules of the fixture's guards on shop.example.com: an allow-list, and a login with its redirect to HTTPS. */
const guardRulesOf = (aws) =>
  aws
    .snapshot()
    .flatMap(({ listeners }) => listeners.flatMap(({ rules }) => rules))
    .filter((rule) =>
      /shop\.example\.com.*(\/office|\/admin|"403")/.test(JSON.stringify([rule.conditions, rule.actions])),
    )
    .map(({ arn }) => arn);

/** Resolves once Braid has looked for drift: it has read every listener's rules, security groups and the accelerator. */
function resynced(aws) {
  const start = aws.calls.length;
  const listeners = aws.snapshot().flatMap((balancer) => balancer.listeners);
  return eventually(
    () => {
      const calls = aws.calls.slice(start);
      const wasRead = ({ arn }) =>
        calls.some(({ operation, input }) => operation === 'DescribeRules' && input.ListenerArn === arn);
      const operations = new Set(calls.map(({ operation }) => operation));
      return (
        listeners.every(wasRead) &&
        operations.has('DescribeSecurityGroupRules') &&
        operations.has('DescribeEndpointGroup')
      );
    },
    { what: 'a resync' },
  );
}

for (const version of readdirSync(FIXTURES)) {
  t.test(`an upgrade from ${version}`, { timeout: 300_000 }, async (t) => {
    const fixture = (file) => JSON.parse(readFileSync(join(FIXTURES, version, file), 'utf8'));
    // The fixture's times are another machine's, so nothing may depend on how long ago they were.
    const aws = await startAws({ saved: fixture('aws.json'), provisioningMs: -Infinity, initialMs: -Infinity });
    t.teardown(aws.stop);
    const before = { identities: awsIdentities(aws), guardRules: guardRulesOf(aws) };

    async function restore(plane) {
      await prepareCluster(plane);
      for (const [key, object] of Object.entries(fixture('kubernetes.json'))) await plane.restore(key, object);
      before.versions = await generatedVersions(plane);
      before.published = await published(plane);
    }
    const rig = await startRig({
      cluster: CLUSTER,
      awsEndpoint: aws.endpoint,
      braidArgs: ['--resync=2'],
      beforeBraid: restore,
    });
    t.teardown(rig.stop);

    await reconcileAll(rig, 'the upgraded platform team');
    // The second resync begins only when the first has made its writes.
    await resynced(aws);
    await resynced(aws);

    const forbidden = aws.calls.filter(
      (call) => call.write && !ALLOWED_WRITES.some(({ allows }) => allows(call, before)),
    );
    t.strictSame(
      forbidden.map(({ operation, input }) => ({ operation, input })),
      [],
      'AWS gets no write but the allowed ones',
    );
    const stamps = aws.calls.filter(({ input }) => input.Tags ?? input.Tag).map(({ input }) => JSON.stringify(input));
    t.strictSame(stamps, [...new Set(stamps)], 'no tag is written twice');
    const identities = awsIdentities(aws);
    t.strictSame(
      before.identities.filter((each) => !identities.includes(each) && !before.guardRules.includes(each)),
      [],
      'every ARN and DNS name stays',
    );
    for (const [path, versions] of Object.entries(before.versions))
      t.not(Object.keys(versions).length, 0, `the fixture has ${path}`);
    t.strictSame(await generatedVersions(rig), before.versions, 'no generated object is written');
    t.strictSame(await published(rig), before.published, 'groups and fragments show what they did');
    t.strictSame((await rig.api('GET', `${GROUPS}/public`)).metadata.finalizers, ['ingressbraid.io/load-balancer']);
    t.strictSame(aws.failures, [], 'the emulator has not failed');

    const fragment = (id, route) => ingress(id, [route], { group: 'public' });
    await eventually(() => rig.apply(fragment('blog/news', 'news.example.com/')), {
      what: 'the old ledger to take a claim',
    });
    await t.rejects(
      rig.apply(fragment('blog/rival', 'shop.example.com/')),
      /RouteTaken|HostTaken/,
      'a stored route is still held',
    );
    function isServed() {
      const balancer = aws.snapshot().find(({ scheme }) => scheme === 'internet-facing');
      const { targetGroups } = evaluate(balancer, { port: 443, host: 'news.example.com', path: '/' });
      return targetGroups[0].targets.some(({ id }) => id === '10.0.2.1');
    }
    await t.resolves(eventually(isServed), 'a new fragment is served');
  });
}
