// What `npm start` applies and prints before it hands the sandbox over. docs/walkthrough.md goes on from there.
import { formatLoadBalancers, readLoadBalancers } from '../aws/read-back.js';
import { startBackend } from './backend.js';
import { inCheckout } from './checkout.js';
import { eventually } from './eventually.js';
import { endpointSlice } from './objects.js';
import { startTraefik } from './traefik.js';

const PREVIEW_HOST = 'preview.example.net';

const heading = (text) => console.log(`\n== ${text}`);

async function show(rig, args, shown = args) {
  console.log(`$ kubectl ${shown.join(' ')}`);
  const { code, stdout, stderr } = await rig.kubectl(args);
  console.log((stdout + stderr).trimEnd());
  return code;
}

async function applyExample(rig, file, { refused = false } = {}) {
  const path = `manifests/examples/${file}`;
  const code = await show(rig, ['apply', '-f', inCheckout(path)], ['apply', '-f', path]);
  if ((code !== 0) !== refused) throw new Error(`${path} should have been ${refused ? 'refused' : 'accepted'}`);
}

/** Does the work of the EndpointSlice controller, for Pods that do not exist. */
async function addEndpoints(rig) {
  const { items } = await rig.api('GET', '/api/v1/services');
  const teams = items
    .map(({ metadata }) => metadata)
    .filter(({ namespace }) => !/^(default|braid-system)$/.test(namespace));
  await rig.apply(teams.map(({ namespace, name }, at) => endpointSlice(`${namespace}/${name}`, [`10.0.1.${at + 10}`])));
}

async function allHaveAddresses(rig) {
  const { items } = await rig.api('GET', '/apis/networking.k8s.io/v1/ingresses');
  return items.every(({ status }) => status.loadBalancer?.ingress?.length > 0);
}

/** Applies the examples, and prints kubectl's answers and the ALB that results. */
export async function showExamples(rig) {
  heading('The platform team writes one policy');
  await applyExample(rig, 'accepted/platform.yaml');

  heading('Three teams apply ordinary Ingresses, each in its own namespace');
  for (const team of ['api', 'auth']) await applyExample(rig, `accepted/team-${team}.yaml`);
  console.log("\nThe shop's / lies around the API team's /api, so it agrees: ingressbraid.io/share-with: api");
  await applyExample(rig, 'accepted/team-shop.yaml');
  await addEndpoints(rig);

  heading("A path inside another team's is refused, unless that team agrees");
  await applyExample(rig, 'refused/conflict.yaml', { refused: true });

  heading('So is going over the quota');
  await applyExample(rig, 'refused/quota.yaml', { refused: true });

  heading('Each Ingress gets the same address, once the ALB is active');
  await eventually(() => allHaveAddresses(rig), { what: 'every Ingress to get its address', interval: 250 });
  await show(rig, ['get', 'ingressgroups,ingresses', '-A']);

  heading("The merged ALB, read back from the emulator through AWS's API");
  console.log(formatLoadBalancers(await readLoadBalancers(rig.aws.endpoint)));
}

/** Starts a server that no Service uses yet, and puts its port and Traefik's in a ConfigMap for the walkthrough. */
async function prepareWalkthrough(rig, traefik) {
  const spare = await startBackend('pr-3/web', 'the spare server');
  await rig.apply({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { namespace: 'default', name: 'sandbox' },
    data: { traefikPort: String(traefik.ports.http), sparePort: String(spare.slice.ports[0].port) },
  });
  return spare;
}

/**
 * Applies the second group and sends requests through Traefik. Returns a curl command for each request, and adds the
 * servers that the caller must stop to `started`.
 */
export async function showPreviews(rig, started) {
  heading('A second group merges its namespaces into one Ingress, for Traefik');
  const teams = ['pr-1', 'pr-2'];
  for (const file of ['platform', ...teams]) await applyExample(rig, `previews/${file}.yaml`);
  const backends = await Promise.all(teams.map((team) => startBackend(`${team}/web`)));
  started.push(...backends);
  await rig.apply(backends.map(({ slice }) => slice));
  const traefik = await startTraefik(rig);
  started.push(traefik);
  started.push(await prepareWalkthrough(rig, traefik));
  await eventually(() => allHaveAddresses(rig), { what: "the previews to get Traefik's address", interval: 250 });
  await show(rig, ['get', 'ingresses,services', '-n', 'edge']);

  heading("Real requests reach each namespace's own Service");
  const commands = [];
  for (const team of teams) {
    const answer = async () => {
      const { status, body } = await traefik.get(`http://${PREVIEW_HOST}/${team}`);
      return status === 200 && body;
    };
    const body = await eventually(answer, { what: `Traefik to serve ${team}` });
    console.log(`GET http://${PREVIEW_HOST}/${team}\n${body.trimEnd()}`);
    commands.push(`curl -H 'Host: ${PREVIEW_HOST}' http://127.0.0.1:${traefik.ports.http}/${team}`);
  }
  return commands;
}

/** Puts a third group over Ingresses that another controller would serve, and shows the conflict that it finds. */
export async function showAdmissionOnly(rig) {
  heading("A third group builds nothing, and only judges another controller's Ingresses");
  for (const file of ['teams', 'platform']) await applyExample(rig, `admission-only/${file}.yaml`);
  const events = async () => (await rig.api('GET', '/api/v1/namespaces/search/events')).items.length > 0;
  await eventually(events, { what: 'the conflict to be reported' });
  await show(rig, ['events', '-n', 'search']);
}
