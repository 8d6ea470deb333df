// Asks the API server whether Braid may write a merged Ingress in a namespace. An install grants that for each one.
import * as z from 'zod';
import type { Client } from '../../kube/client.ts';
import { apiGroupOf, ENDPOINT_SLICES, INGRESSES, type Resource, SERVICES } from '../../kube/resources.ts';

const ACCESS_REVIEWS: Resource = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SelfSubjectAccessReview',
  plural: 'selfsubjectaccessreviews',
};
const VERBS = ['create', 'patch', 'delete'];
/** Groups of one output namespace that ask within this time share an answer. */
const CACHE_MS = 1000;

const reviewSchema = z.object({ status: z.object({ allowed: z.boolean() }) });

export class OutputRights {
  readonly #client: Client;
  readonly #signal: AbortSignal;
  readonly #answers = new Map<string, Promise<string | undefined>>();

  constructor(client: Client, signal: AbortSignal) {
    this.#client = client;
    this.#signal = signal;
  }

  /**
   * Returns a message that names the rights which Braid lacks in the namespace and how to grant them, if it lacks any.
   */
  missingIn(namespace: string): Promise<string | undefined> {
    const answer =
      this.#answers.get(namespace) ??
      this.#ask(namespace).finally(() => setTimeout(() => this.#answers.delete(namespace), CACHE_MS).unref());
    this.#answers.set(namespace, answer);
    return answer;
  }

  async #ask(namespace: string): Promise<string | undefined> {
    const missing: string[] = [];
    for (const resource of [INGRESSES, SERVICES, ENDPOINT_SLICES]) {
      const allowed = await Promise.all(VERBS.map((verb) => this.#isAllowed(namespace, resource, verb)));
      const verbs = VERBS.filter((_, at) => !allowed[at]);
      if (verbs.length > 0) missing.push(`${resource.plural} (${verbs.join(', ')})`);
    }
    if (missing.length === 0) return undefined;
    return `Braid lacks these rights in namespace "${namespace}", so it changes nothing there: ${missing.join(', ')}. Add "${namespace}" to the chart's outputNamespaces, or apply manifests/output-namespace.yaml in that namespace.`;
  }

  async #isAllowed(namespace: string, resource: Resource, verb: string): Promise<boolean> {
    const review = {
      spec: { resourceAttributes: { namespace, group: apiGroupOf(resource), resource: resource.plural, verb } },
    };
    const answer = await this.#client.create(ACCESS_REVIEWS, {}, review, { signal: this.#signal });
    return reviewSchema.parse(answer).status.allowed;
  }
}
