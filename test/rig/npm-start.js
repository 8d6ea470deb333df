// `npm start`, from a fresh clone: whatever needs an npm package is imported after the install.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { prepareCheckout } from './checkout.js';
import { showOffline } from './offline.js';
import { findTools, MissingTools } from './tools.js';

const USAGE = `Usage: npm start -- [options]

Runs etcd, kube-apiserver, an AWS emulator, Traefik and Braid on loopback, until Ctrl-C.

  --dir DIR           where the env file, kubeconfig and logs go (default: a temporary folder)
  --empty             apply no examples, and start no Traefik
  --gateway-api       add small stand-ins for the Gateway API's CRDs, which validate nothing
  --replicas N        spread reviews over N webhook processes (default: 1), beside one controller
  --cluster NAME      the cluster's name (default: sandbox)
  --aws-endpoint URL  use another sandbox's emulator`;

function readOptions() {
  const { values } = parseArgs({
    options: {
      dir: { type: 'string' },
      empty: { type: 'boolean' },
      'gateway-api': { type: 'boolean' },
      replicas: { type: 'string', default: '1' },
      cluster: { type: 'string', default: 'sandbox' },
      'aws-endpoint': { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const { 'aws-endpoint': awsEndpoint, 'gateway-api': gatewayApi, replicas, ...rest } = values;
  if (!/^[1-9]\d?$/.test(replicas)) throw new Error('--replicas takes a number from 1 to 99');
  if (awsEndpoint !== undefined && !/^http:\/\/(localhost|127(\.\d+){3}|\[::1\]):\d+\/?$/.test(awsEndpoint)) {
    throw new Error("--aws-endpoint takes another sandbox's AWS_ENDPOINT_URL, such as http://127.0.0.1:4566");
  }
  // npm runs scripts at the package's root, wherever it was called from.
  const dir = values.dir && resolve(process.env.INIT_CWD ?? '.', values.dir);
  return { ...rest, dir, awsEndpoint, gatewayApi, replicas: Number(replicas) };
}

// The SDK is pinned, so its notice about future versions is only noise here.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

try {
  // The file says that all is ready, so one that a killed sandbox left must go first.
  if (options.dir) rmSync(join(options.dir, 'env'), { force: true });
  await prepareCheckout();
  const emulator = options.awsEndpoint ? [] : ['moto_server'];
  await findTools(['etcd', 'kube-apiserver', 'kubectl', 'openssl', 'traefik', ...emulator]);
  const { runSandbox } = await import('./sandbox.js');
  await runSandbox(options);
} catch (error) {
  console.error(error.message);
  // A script that asked for an empty cluster has no use for the examples.
  if (!(error instanceof MissingTools) || options.empty) process.exit(1);
  await showOffline();
}
