import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { elbOperations } from './elb/operations.js';
import { createState } from './elb/state.js';
import { AwsError, check } from './errors.js';
import { createFaults } from './faults.js';
import { createAcceleratorState } from './global-accelerator.js';
import { authorize } from './iam.js';
import { startMoto } from './moto.js';
import { createNeighbours } from './neighbours.js';
import { withAliases } from './saved/aliases.js';
import { loadFront, saveFront } from './saved/front.js';
import { loadMoto, saveMoto } from './saved/moto.js';
import { createServices } from './services.js';
import { ACCOUNT, REGION, withDefaults } from './settings.js';
import { surveyLoadBalancers, surveyTargetGroups } from './survey.js';
import { createBuckets } from './throttle.js';
import { errorResponse, parseRequest } from './wire.js';

/**
 * AWS on loopback: a strict ELBv2 and Global Accelerator kept in this process, and moto behind it for every other service.
 * `given` overrides the settings of settings.js. With `saved`, it starts with what an earlier emulator's `save()` gave.
 * `policies` has IAM policies by access key. A key that has none may do anything.
 */
export async function startAws({ port = 0, saved, ...given } = {}) {
  const plainMoto = await startMoto();
  const moto = saved ? await withAliases(plainMoto) : plainMoto;
  const settings = withDefaults(given);
  const scripts = { loadBalancers: new Map(), health: undefined };
  const faults = createFaults();
  const answer = createServices(moto.endpoint);
  const scopes = new Map();
  const calls = [];
  const unanswered = new Set();
  const failures = [];

  function scope({ account = ACCOUNT, region = REGION } = {}) {
    const key = `${account} ${region}`;
    if (!scopes.has(key)) {
      const neighbours = createNeighbours(moto.endpoint, account, region);
      scopes.set(key, {
        state: createState(account, region),
        accelerators: createAcceleratorState(),
        inRegion: (other) => scope({ account, region: other }),
        neighbours,
        settings,
        scripts,
        past: [],
        admits: createBuckets(),
      });
    }
    return scopes.get(key);
  }

  function elbScope(call) {
    const context = scope(call);
    const { state, past, admits } = context;
    check(!settings.throttle || admits(call.operation, settings.throttleClock()), 'Rate exceeded', 'Throttling');
    if (!settings.lag) return context;
    if (call.write) context.past = [structuredClone(state), ...past].slice(0, 8);
    const behind = call.write ? 0 : Math.min(settings.lag(call) ?? 0, past.length);
    return behind > 0 ? { ...context, state: past[behind - 1] } : context;
  }

  /** Resolves with nothing when the response is to be lost. */
  async function respond(request) {
    const { json, ...parsed } = parseRequest(request.headers, request.body);
    const account = settings.accounts[parsed.accessKey] ?? ACCOUNT;
    const write = !/^(Describe|List|Get|AssumeRole)/.test(parsed.operation);
    const call = { ...parsed, account, write, error: undefined };
    const fault = faults.strike(call);
    calls.push(call);
    unanswered.add(call);
    let response;
    try {
      check(call.service && call.operation, 'The request is not a signed API call', 'MissingAuthenticationToken');
      await fault?.before?.(call);
      const policy = settings.policies?.[call.accessKey];
      if (policy) await authorize(policy, call, scope(call));
      response = await answer(call, request, call.service === 'elbv2' ? elbScope(call) : scope(call));
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      call.error = error.code;
      response = errorResponse({ service: call.service, json }, error);
    } finally {
      unanswered.delete(call);
    }
    if (write && !call.error) await settings.afterWrite?.(call);
    return fault?.drop ? undefined : response;
  }

  const server = createServer(async (request, reply) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const response = await respond({ headers: request.headers, body }).catch((error) => {
      failures.push(error);
      // Not a 500: the SDK would retry it, and hide the failure.
      return errorResponse({}, new AwsError('EmulatorFailure', error.stack));
    });
    if (response) reply.writeHead(response.status, response.headers).end(response.body);
    else reply.destroy();
  });
  // Closing an idle connection would race with a client's reuse of it.
  server.keepAliveTimeout = 0;

  async function stop() {
    server.close();
    server.closeAllConnections();
    for (const { neighbours } of scopes.values()) neighbours.close();
    await moto.stop();
  }

  function peek(survey, where) {
    const context = {
      ...scope(where),
      settings: { ...settings, pageSize: undefined, shuffle: false },
      unobserved: true,
    };
    let step = survey.next();
    while (!step.done) step = survey.next(elbOperations[step.value.operation](step.value.input, context));
    return step.value;
  }

  let network;
  try {
    network = await scope().neighbours.seedVpc();
    if (saved) {
      await loadMoto(moto, network, saved.moto);
      loadFront(scope, saved.front);
      network = saved.moto.network;
    }
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    await stop();
    throw error;
  }
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };

  return {
    endpoint,
    motoEndpoint: moto.endpoint,
    isIdle: () => unanswered.size === 0,
    clientConfig: { endpoint, region: REGION, credentials },
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: REGION,
      AWS_DEFAULT_REGION: REGION,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    /** `vpcId`, and `subnets: {public, internal}`, each three ids in zone order. */
    ...network,
    /** `{service, operation, input, write, accessKey, account, region, error}`, in order of arrival. */
    calls,
    /** What `afterWrite`, or the front itself, has thrown. The caller got `EmulatorFailure`. */
    failures,
    settings,
    ...faults.controls,

    /** What read-back.js would return, at once and without a call. `where` is `{account, region}`. */
    snapshot: (where) => peek(surveyLoadBalancers(), where),
    snapshotTargetGroups: (where) => peek(surveyTargetGroups(), where),

    /** The default account's resources, as JSON. */
    save: async () => ({ moto: await saveMoto(moto, network), front: saveFront(scope) }),

    /** The same VPC and subnets in another account or region. */
    seedVpc: (where) => scope(where).neighbours.seedVpc(),

    /** Pins the state of a load balancer, present or future, by name or `*`. With no code, lets it go on unaided. */
    setLoadBalancerState: (name, code) => void scripts.loadBalancers.set(name, code),

    /** `decide({id, port, group, tags})` gives the state of a target in use, or nothing to leave it unaided. */
    setTargetHealth: (decide) => void (scripts.health = decide),

    /** Forgets the resources kept here, the calls, faults and scripts. Settings and moto's resources stay. */
    reset() {
      for (const context of scopes.values()) {
        const { account, region } = context.state;
        Object.assign(context, { state: createState(account, region), past: [], admits: createBuckets() });
        context.accelerators = createAcceleratorState();
      }
      calls.length = 0;
      failures.length = 0;
      faults.controls.clearFaults();
      scripts.loadBalancers.clear();
      scripts.health = undefined;
    },

    stop,
  };
}
