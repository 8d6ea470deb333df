// `npx tsx test/upgrade/record.js PATH/dist/cli/main.js NAME` runs that build on the manifests of estate.js, and saves what
// it stored as test/upgrade/fixtures/NAME. The build runs under this checkout's CRD, rights and arguments.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ACM } from '@aws-sdk/client-acm';
import { GlobalAccelerator } from '@aws-sdk/client-global-accelerator';
import { format, resolveConfig } from 'prettier';
import { startAws } from '../aws/emulator.js';
import { REGION } from '../aws/settings.js';
import { eventually } from '../rig/eventually.js';
import { startRig } from '../rig/rig.js';
import { CLUSTER, FIXTURES, GROUPS, prepareCluster, reconcileAll } from './cluster.js';
import { RESERVATIONS, albEstate, mergedEstate, sharedEstate } from './estate.js';

/** Longer than the ten seconds in which each member of a shared ALB reads it again. */
const QUIET_MS = 15_000;

/** By their keys in etcd. A shared ALB's tags hold the uid of kube-system. */
const SAVED_KEYS = [
  /^namespaces\/(shop|blog|docs|edge|kube-system)$/,
  /^ingressbraid\.io\//,
  /^configmaps\/braid-system\/braid-(ledger|served)-/,
  /\/(shop|blog|docs|edge)\/[^/]+$/,
];

async function issueCertificate(aws, DomainName) {
  const acm = new ACM(aws.clientConfig);
  const { CertificateArn } = await acm.requestCertificate({ DomainName });
  await acm.describeCertificate({ CertificateArn });
  return CertificateArn;
}

async function createAccelerator(aws) {
  const client = new GlobalAccelerator({ ...aws.clientConfig, region: 'us-west-2' });
  const { Accelerator } = await client.createAccelerator({ Name: 'edge', Tags: [{ Key: 'app', Value: 'edge' }] });
  const ports = { Protocol: 'TCP', PortRanges: [{ FromPort: 443, ToPort: 443 }] };
  const { Listener } = await client.createListener({ AcceleratorArn: Accelerator.AcceleratorArn, ...ports });
  await client.createEndpointGroup({ ListenerArn: Listener.ListenerArn, EndpointGroupRegion: REGION });
}

async function deploy(rig, estates) {
  await rig.apply(estates.map(({ base }) => base));
  // Braid refuses a fragment until it has seen the group.
  const applied = await eventually(() => rig.apply(estates.map(({ fragments }) => fragments)));
  process.stderr.write(applied.stderr);
  await reconcileAll(rig, 'the platform team');
}

/** Plays the controllers of the merged Ingresses. */
async function giveAddresses({ api }) {
  for (const [name, ip] of Object.entries({ front: '203.0.113.1', gke: '203.0.113.2' })) {
    const path = `/apis/networking.k8s.io/v1/namespaces/edge/ingresses/${name}/status`;
    await eventually(() => api('PATCH', path, { status: { loadBalancer: { ingress: [{ ip }] } } }));
  }
}

function awsFallsQuiet(aws) {
  let writes;
  let since;
  return eventually(() => {
    const now = aws.calls.filter(({ write }) => write).length;
    if (now !== writes) since = performance.now();
    writes = now;
    return performance.now() - since > QUIET_MS;
  });
}

/** By key in etcd, without the bookkeeping of kubectl and of server-side apply, which would double the size. */
async function storedObjects(rig) {
  const latest = new Map((await rig.changesSince(0)).changes.map(({ key, object }) => [key, object]));
  const isSaved = (key) => latest.get(key) && !key.startsWith('events/') && SAVED_KEYS.some((each) => each.test(key));
  const keys = [...latest.keys()].filter(isSaved).toSorted();
  for (const { metadata } of keys.map((key) => latest.get(key))) {
    delete metadata.managedFields;
    delete metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration'];
  }
  return Object.fromEntries(keys.map((key) => [key, latest.get(key)]));
}

async function writeJson(filepath, value) {
  writeFileSync(filepath, await format(JSON.stringify(value), { ...(await resolveConfig(filepath)), filepath }));
}

const [program, name] = process.argv.slice(2);
if (!program || !name) {
  console.error('Usage: npx tsx test/upgrade/record.js PATH/dist/cli/main.js NAME');
  process.exit(2);
}

const aws = await startAws();
const rigs = [];
try {
  const options = { braid: resolve(program), awsEndpoint: aws.endpoint, history: true, beforeBraid: prepareCluster };
  for (const cluster of [CLUSTER, 'green']) rigs.push(await startRig({ ...options, cluster }));
  const [blue, green] = rigs;

  const certificateArn = await issueCertificate(aws, '*.example.com');
  await issueCertificate(aws, '*.example.org');
  await createAccelerator(aws);
  await Promise.all([deploy(blue, [sharedEstate(1), albEstate(certificateArn), mergedEstate()]), giveAddresses(blue)]);
  await deploy(green, [sharedEstate(101)]);
  await blue.api('PATCH', `${GROUPS}/public`, { spec: { reservations: RESERVATIONS } });
  await awsFallsQuiet(aws);

  const folder = join(FIXTURES, name);
  mkdirSync(folder, { recursive: true });
  await writeJson(join(folder, 'kubernetes.json'), await storedObjects(blue));
  await writeJson(join(folder, 'aws.json'), await aws.save());
} finally {
  for (const rig of rigs) await rig.stop();
  await aws.stop();
}
