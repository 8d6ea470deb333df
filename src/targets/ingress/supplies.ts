import { SECRETS } from '../../kube/resources.ts';
import type { Definition } from '../../merge/definition.ts';
import { quote } from '../../policy/problems.ts';
import { routeId } from '../../routing/digest.ts';
import { type Backend, type Route, backendsOf } from '../../routing/route.ts';
import { oneStep, visit } from '../../routing/steps.ts';
import type { Report } from '../report.ts';
import type { Sources } from '../target.ts';
import { Bridges } from './bridges.ts';
import type { Dialect } from './dialect.ts';
import { certificatesOf, secretsToCopy } from './model/certificates.ts';
import {
  type Extras,
  type Manifest,
  type Parts,
  bridgeOf,
  needsBridge,
  unavailableName,
  unavailableOf,
} from './model/compile.ts';
import { STUCK_MS, chargeRefusal, isBarred, refusalOf } from './refusals.ts';
import { type Place, Shelf } from './shelf.ts';

export interface Context extends Place, Sources {
  dialect: Dialect;
}

/** The cluster's words, by `Backend.key` or `routeId`. */
type Refusals = Map<string, string>;

function chargeRefusals(report: Report, route: Route, refusals: Refusals): void {
  const own = refusals.get(routeId(route));
  if (own) chargeRefusal(report, route, 'the copy of its certificate, so the route answers 503', own);
  for (const { key, service } of backendsOf(route)) {
    const words = refusals.get(key);
    if (words) chargeRefusal(report, route, `the bridge to Service ${quote(service)}, so the route answers 503`, words);
  }
}

/** All that one merged Ingress names: bridges, copies of Secrets, and the objects of its dialect. */
export class Supplies {
  readonly #context: Context;
  readonly #bridges: Bridges;
  /** Secrets, and the dialect's kinds. */
  readonly #shelves: Map<string, Shelf>;
  /** What the last `provide` made: Services by name, and the rest by kind and name. */
  readonly #needed = new Set<string>();

  constructor(context: Context) {
    this.#context = context;
    this.#bridges = new Bridges(context);
    this.#shelves = new Map(
      [...context.dialect.resources, SECRETS].map((resource) => [resource.kind, new Shelf(context, resource)]),
    );
  }

  /** Before the Ingress is written. `seniors` has the routes with a certificate, those served longest first. */
  async provide(definition: Definition, seniors: Route[], report: Report): Promise<Parts> {
    const { scope, secretsOf, dialect, pace } = this.#context;
    const { routes } = definition;
    const keys = secretsToCopy(scope, seniors);
    let secrets: Awaited<ReturnType<typeof secretsOf>> | undefined;
    const read = async (more: string[]) => (secrets = await secretsOf(scope.group, [...keys, ...more]));
    const extras = await dialect.prepare({ ...this.#context, secrets: read }, definition, report);
    secrets ??= await read([]);
    if ([...secrets.values()].includes('forbidden')) report.recheckIn(STUCK_MS);

    this.#needed.clear();
    const { tls, copies } = await pace(certificatesOf(scope, seniors, secrets, report));
    for (const [name, { manifest, route }] of copies) {
      const words = await this.#put(SECRETS.kind, manifest);
      if (!words) continue;
      chargeRefusal(report, route, `the copy of Secret ${quote(route.tls?.secret ?? '')}`, words);
      for (const [host, secret] of tls) if (secret === name) tls.delete(host);
    }
    const refusals: Refusals = new Map();
    for (const { kind, manifest, neededBy } of extras.objects) {
      const words = await this.#put(kind, manifest);
      if (words) for (const key of neededBy) refusals.set(key, words);
    }
    await this.#provideBridges(routes, extras, refusals);
    if (refusals.size > 0) await pace(visit(routes, (route) => chargeRefusals(report, route, refusals)));
    return { routes, extras, tls, closed: new Set([...extras.closed, ...refusals.keys()]) };
  }

  /** After the Ingress is written: deletes all that the last `provide` did not make. */
  async prune(): Promise<void> {
    await this.#bridges.keepOnly(this.#needed);
    for (const [kind, shelf] of this.#shelves) {
      const isNeeded = ({ name }: { name: string }) => this.#needed.has(`${kind} ${name}`);
      await refusalOf(shelf.prune(isNeeded), isBarred);
    }
  }

  async remove(): Promise<void> {
    await this.forget();
    this.#needed.clear();
    await this.prune();
  }

  syncEndpoints(): Promise<void> {
    return this.#bridges.sync();
  }

  forget(): Promise<void> {
    for (const shelf of this.#shelves.values()) shelf.forget();
    return this.#bridges.forget();
  }

  #put(kind: string, manifest: Manifest): Promise<string | undefined> {
    const shelf = this.#shelves.get(kind);
    if (!shelf) throw new Error(`no shelf for ${kind}`);
    this.#needed.add(`${kind} ${manifest.metadata.name}`);
    return refusalOf(shelf.put(manifest), isBarred);
  }

  async #provideBridges(routes: Route[], extras: Extras, refusals: Refusals): Promise<void> {
    const { scope, serviceOf, pace } = this.#context;
    this.#needed.add(unavailableName(scope));
    await this.#bridges.put(unavailableOf(scope, extras.dress()));
    const backends = new Map<string, Backend>();
    await pace(visit(routes, (route) => backendsOf(route).forEach((each) => backends.set(each.key, each))));
    for (const [key, backend] of backends) {
      if (!needsBridge(scope, backend) || extras.closed.has(key) || refusals.has(key)) continue;
      const build = () =>
        bridgeOf(scope, backend, serviceOf(backend.namespace, backend.service), extras.dress(backend));
      const bridge = await pace(oneStep(build));
      const words = await refusalOf(this.#bridges.put(bridge, backend));
      if (words) refusals.set(key, words);
      else this.#needed.add(bridge.metadata.name);
    }
  }
}
