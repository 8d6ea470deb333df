// The SDK's clients. Each package is loaded when it is first needed, since many installs need few of them, or none.
import type { ACM } from '@aws-sdk/client-acm';
import type {
  ElasticLoadBalancingV2,
  ElasticLoadBalancingV2ClientConfig,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { GlobalAccelerator } from '@aws-sdk/client-global-accelerator';
import type { STS } from '@aws-sdk/client-sts';
import type { WAFV2 } from '@aws-sdk/client-wafv2';
import type { Ec2 } from './ec2.io.ts';

export type SdkConfig = Pick<ElasticLoadBalancingV2ClientConfig, 'region' | 'credentials' | 'maxAttempts'> & {
  endpoint?: string;
  /** How long to wait for the answer to a call. */
  timeoutMs?: number;
};

export interface Clients {
  elb: ElasticLoadBalancingV2;
  ec2: Ec2;
  sts: () => Promise<STS>;
  acm: () => Promise<ACM>;
  waf: () => Promise<WAFV2>;
  ga: () => Promise<GlobalAccelerator>;
}

/** Wraps each try of each call, retries included. */
export type CallWrapper = <T>(service: string, operation: string, send: () => Promise<T>) => Promise<T>;

type Middleware = <A, R>(next: (args: A) => Promise<R>, context: { commandName?: string }) => (args: A) => Promise<R>;

interface Client {
  middlewareStack: { add(middleware: Middleware, options: { step: 'deserialize'; priority: 'high' }): void };
}

const TIMEOUT_MS = 15_000;

export function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

export async function loadClients(
  { timeoutMs = TIMEOUT_MS, ...given }: SdkConfig,
  around: CallWrapper,
): Promise<Clients> {
  // The SDK is pinned to a version that runs on Node 20, and its notice about later ones would break up the JSON log.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  // By default the SDK waits for ever, and one silent connection would stop its group.
  const requestHandler = { connectionTimeout: 5000, requestTimeout: timeoutMs, throwOnRequestTimeout: true };
  // A client's middleware never changes after its first call, so the SDK need not sort it again for each.
  const config = { maxAttempts: 5, requestHandler, cacheMiddleware: true, ...given };
  function wrapped<C extends Client>(service: string, client: C): C {
    const middleware: Middleware =
      (next, { commandName = '' }) =>
      (args) =>
        around(service, commandName.replace(/Command$/, ''), () => next(args));
    // The middleware runs inside the SDK's retries, and outside the step that turns a response into an error.
    client.middlewareStack.add(middleware, { step: 'deserialize', priority: 'high' });
    return client;
  }
  const [elb, { createEc2 }] = await Promise.all([
    import('@aws-sdk/client-elastic-load-balancing-v2'),
    import('./ec2.io.ts'),
  ]);
  return {
    elb: wrapped('elb', new elb.ElasticLoadBalancingV2(config)),
    ec2: wrapped('ec2', createEc2(config)),
    sts: lazy(async () => wrapped('sts', new (await import('@aws-sdk/client-sts')).STS(config))),
    acm: lazy(async () => wrapped('acm', new (await import('@aws-sdk/client-acm')).ACM(config))),
    waf: lazy(async () => wrapped('waf', new (await import('@aws-sdk/client-wafv2')).WAFV2(config))),
    ga: lazy(async () => {
      const { GlobalAccelerator } = await import('@aws-sdk/client-global-accelerator');
      // Global Accelerator's API is in one region, wherever its endpoints are.
      return wrapped('ga', new GlobalAccelerator({ ...config, region: 'us-west-2' }));
    }),
  };
}
