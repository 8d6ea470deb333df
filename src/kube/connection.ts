// The only use of client-node: it reads the kubeconfig and runs whatever that says about authentication.
import { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
// The package's index would bring its whole generated API into the build.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';

/** Tokens and certificates rotate. Asking for them reads files, and may run a program. */
const CREDENTIALS_MS = 10_000;
const IDLE_SOCKET_MS = 30_000;

const identityOf = ({ ca, cert, key }: RequestOptions) => [ca, cert, key];

/** Where the API server is, who we are to it, and one pool of sockets. */
export class Connection {
  readonly server: URL;
  /** The context's. */
  readonly namespace: string | undefined;
  readonly #config = new KubeConfig();
  #current: RequestOptions = {};
  #agent: Agent | undefined;
  #fresh: { options: Promise<RequestOptions>; until: number } | undefined;

  /** With no file: $KUBECONFIG, then ~/.kube/config, then the Pod's service account. */
  constructor(kubeconfig?: string, context?: string) {
    if (kubeconfig === undefined) this.#config.loadFromDefault();
    else this.#config.loadFromFile(kubeconfig);
    if (context !== undefined) {
      if (!this.#config.getContextObject(context)) throw new Error(`it has no context "${context}"`);
      this.#config.setCurrentContext(context);
    }
    this.namespace = this.#config.getContextObject(this.#config.getCurrentContext())?.namespace;
    const cluster = this.#config.getCurrentCluster();
    if (!cluster) throw new Error('the kubeconfig has no current context with a cluster');
    // This is what client-node makes up when it finds nothing.
    if (cluster.server === 'http://localhost:8080' && this.#config.getCurrentContext() === 'loaded-context') {
      throw new Error('there is no kubeconfig, and this is not a Pod with a service account');
    }
    this.server = new URL(cluster.server);
  }

  options(): Promise<RequestOptions> {
    if (!this.#fresh || performance.now() > this.#fresh.until) {
      this.#fresh = { options: this.#authenticate(), until: performance.now() + CREDENTIALS_MS };
      this.#fresh.options.catch(() => this.forgetCredentials());
    }
    return this.#fresh.options;
  }

  forgetCredentials(): void {
    this.#fresh = undefined;
  }

  /** When one socket has died unnoticed, those that idled beside it probably have too. */
  dropIdleSockets(): void {
    for (const socket of Object.values(this.#agent?.freeSockets ?? {}).flat()) socket?.destroy();
  }

  close(): void {
    this.#agent?.destroy();
  }

  async #authenticate(): Promise<RequestOptions> {
    const options: RequestOptions = { timeout: IDLE_SOCKET_MS };
    await this.#config.applyToHTTPSOptions(options);
    // client-node makes an agent on each call, with the kubeconfig's proxy. One is kept until a certificate changes.
    const same = this.#agent && isDeepStrictEqual(identityOf(options), identityOf(this.#current));
    if (!same && options.agent instanceof Agent) {
      this.dropIdleSockets();
      this.#agent = Object.assign(options.agent, { keepAlive: true });
      this.#current = options;
    }
    return { agent: this.#agent ?? options.agent, headers: options.headers, auth: options.auth };
  }
}
