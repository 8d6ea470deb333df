// Keeps the objects that one merged Ingress depends on: bridge Services, copies of Secrets, and its adapter's objects.
import type { Definition } from '../../core/merge/definition.ts';
import type { Report } from '../../core/target/report.ts';
import type { TargetDeps } from '../../core/target/target.ts';
import { quote } from '../../group/problems.ts';
import { type Secret, secretSchema } from '../../kube/objects.ts';
import { SECRETS } from '../../kube/resources.ts';
import { routeId } from '../../routing/digest.ts';
import { type Backend, backendsOf, type Route } from '../../routing/route.ts';
import type { ControllerAdapter } from './adapter.io.ts';
import { Bridges } from './bridges.io.ts';
import {
  bridgeName,
  bridgeService,
  needsBridge,
  placeholderSlice,
  serviceNameOf,
  UNAVAILABLE_PORT_NAME,
  unavailableName,
  unavailableService,
} from './bridges.ts';
import { planCertificates, secretsToRead } from './certificates.ts';
import type { IngressInputs } from './compile.ts';
import type { ControllerNeeds } from './controller-needs.ts';
import { closeForIgnoredGuards } from './ignored-guards.ts';
import type { Manifest } from './manifests.ts';
import { ObjectCache, type OutputContext } from './object-cache.io.ts';
import { catchRefusal, isRefusedOrForbidden, reportRefusal, RETRY_MS } from './refusals.io.ts';
import { closeForMissingLogins } from './requirements.ts';
import { retentionMsOf, settingsOf } from './settings.ts';
import { NO_RETENTION, type Retention } from './unused-bridges.ts';

export interface Context extends OutputContext, TargetDeps {
  adapter: ControllerAdapter;
}

/** The API server's message for each refused object, by the `Backend.key` or `routeId` that needs the object. */
type Refusals = Map<string, string>;

function reportRefusals(report: Report, route: Route, refusals: Refusals): void {
  const own = refusals.get(routeId(route));
  if (own) reportRefusal(report, route, 'the copy of its certificate, so the route answers 503', own);
  for (const { key, service } of backendsOf(route)) {
    const message = refusals.get(key);
    if (message)
      reportRefusal(report, route, `the bridge to Service ${quote(service)}, so the route answers 503`, message);
  }
}

export class Dependents {
  readonly #context: Context;
  readonly #bridges: Bridges;
  /** The caches of Secrets and of the adapter's custom resources, by kind. */
  readonly #caches: Map<string, ObjectCache>;
  /** What the last `provide` made: Services and placeholder slices by name, and the rest by kind and name. */
  readonly #needed = new Set<string>();
  /** For how long unused bridges stay. The open bridge of a backend that has got a login, or is closed, goes at once. */
  #retention: Retention = NO_RETENTION;
  /** The certificates of the last `provide`, by the name of their copy. */
  #certificates: Map<string, Secret> | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#bridges = new Bridges(context);
    // A cluster may lack the adapter's custom resources, so they are not watched. While one is in use, each reconcile
    // lists them.
    const unwatched = { ...context, watch: () => undefined };
    this.#caches = new Map(
      [...context.adapter.resources, SECRETS].map((resource) => [
        resource.kind,
        new ObjectCache(resource === SECRETS ? context : unwatched, resource),
      ]),
    );
  }

  /**
   * Writes the objects, and returns what the Ingress is to be compiled from. Call it before the Ingress is written.
   * `tlsRoutes` are the routes that have a certificate, with those that have been served longest first.
   */
  async provide(definition: Definition, tlsRoutes: Route[], report: Report): Promise<IngressInputs> {
    const { scope, secretsOf, adapter } = this.#context;
    const { routes } = definition;
    const keys = secretsToRead(scope, tlsRoutes, { isGke: settingsOf(definition.group).profile === 'gce' });
    let secrets: Awaited<ReturnType<typeof secretsOf>> | undefined;
    const read = async (more: string[]) => (secrets = await secretsOf(scope.group, [...keys, ...more]));
    let needs = await adapter.prepare({ ...this.#context, secrets: read }, definition, report);
    const backendsWithIgnoredGuard =
      needs.knownController && closeForIgnoredGuards(needs.knownController, definition, report);
    if (backendsWithIgnoredGuard) {
      needs = { ...needs, closed: new Set([...needs.closed, ...backendsWithIgnoredGuard]) };
      // IngressClasses are not watched.
      report.recheckIn(RETRY_MS);
    }
    secrets ??= await read([]);
    if ([...secrets.values()].includes('forbidden')) report.recheckIn(RETRY_MS);

    this.#needed.clear();
    for (const { kind } of needs.objects) if (kind !== SECRETS.kind) this.#caches.get(kind)?.forget();
    const serving = this.#certificates ?? (keys.length > 0 ? await this.#readCertificates() : new Map());
    const inputs = { routes, tlsRoutes, secrets, serving, controller: needs.controller };
    const { tls, copies } = planCertificates(scope, inputs, report);
    this.#certificates = new Map(Array.from(copies, ([name, { secret }]) => [name, secret]));
    for (const [name, { manifest, route }] of copies) {
      const message = await this.#put(SECRETS.kind, manifest);
      if (!message) continue;
      reportRefusal(report, route, `the copy of Secret ${quote(route.tls?.secret ?? '')}`, message);
      for (const [host, secret] of tls) if (secret === name) tls.delete(host);
    }
    const refusals: Refusals = new Map();
    for (const { kind, manifest, neededBy } of needs.objects) {
      const message = await this.#put(kind, manifest);
      if (message) for (const key of neededBy) refusals.set(key, message);
    }
    const external = await this.#provideBridges(routes, needs, refusals);
    if (refusals.size > 0) for (const route of routes) reportRefusals(report, route, refusals);
    const withoutLogin = closeForMissingLogins(definition, needs, report);
    const closed = new Set([...needs.closed, ...refusals.keys(), ...withoutLogin]);
    const mustShut = (route: Route, { key }: Backend) =>
      needs.withLogin?.has(key) || closed.has(key) || closed.has(routeId(route));
    const shut = routes.flatMap((route) => backendsOf(route).filter((backend) => mustShut(route, backend)));
    const isClosedGuard = ({ isClosure, isGuarded, action }: Route) =>
      isClosure ?? (isGuarded && action.kind !== 'forward');
    this.#retention = {
      ms: retentionMsOf(definition.group),
      except: new Set(shut.map((backend) => bridgeName(scope, backend))),
      exceptNamespaces: new Set(routes.filter(isClosedGuard).map(({ namespace }) => namespace)),
    };
    return { routes, needs, tls, external, closed };
  }

  /** Deletes every object that the last `provide` did not need. Call it after the Ingress is written. */
  async prune(report?: Report): Promise<void> {
    const nextExpiryMs = await this.#bridges.keepOnly(this.#needed, this.#retention);
    if (nextExpiryMs !== undefined) report?.recheckIn(nextExpiryMs);
    for (const [kind, cache] of this.#caches) {
      const isNeeded = ({ name }: { name: string }) => this.#needed.has(`${kind} ${name}`);
      await catchRefusal(cache.prune(isNeeded), isRefusedOrForbidden);
    }
  }

  async remove(): Promise<void> {
    await this.forget();
    this.#needed.clear();
    this.#retention = NO_RETENTION;
    await this.prune();
  }

  syncEndpoints(): Promise<void> {
    return this.#bridges.sync();
  }

  forget(): Promise<void> {
    for (const cache of this.#caches.values()) cache.forget();
    return this.#bridges.forget();
  }

  /**
   * Returns a function that gives the namespace which a Service of the output namespace leads to. The one for 503 has
   * none.
   */
  async namespacesBehind(): Promise<(service: string) => string | undefined> {
    const bridges = await this.#bridges.namespaces();
    return (service) => (bridges.has(service) ? bridges.get(service) : this.#context.scope.namespace);
  }

  /** Reads the copies of Secrets that an earlier leader left. There are none if Braid has no right to read Secrets. */
  async #readCertificates(): Promise<Map<string, Secret>> {
    try {
      const copies = (await this.#caches.get(SECRETS.kind)?.all()) ?? [];
      return new Map(Array.from(copies, ([name, copy]) => [name, secretSchema.parse(copy)]));
    } catch (error) {
      if (isRefusedOrForbidden(error)) return new Map();
      throw error;
    }
  }

  #put(kind: string, manifest: Manifest): Promise<string | undefined> {
    const cache = this.#caches.get(kind);
    if (!cache) throw new Error(`no cache for ${kind}`);
    this.#needed.add(`${kind} ${manifest.metadata.name}`);
    return catchRefusal(cache.put(manifest), isRefusedOrForbidden);
  }

  /** Writes the bridges, and adds to `refusals`. Returns the keys of the backends whose Service is an ExternalName. */
  async #provideBridges(routes: Route[], needs: ControllerNeeds, refusals: Refusals): Promise<Set<string>> {
    const { scope, serviceOf } = this.#context;
    const putPlaceholder = async (service: string, portName: string) => {
      if (needs.controller !== 'traefik') return;
      const slice = placeholderSlice(scope, service, portName);
      await this.#bridges.putPlaceholder(slice);
      this.#needed.add(slice.metadata.name);
    };
    this.#needed.add(unavailableName(scope));
    await this.#bridges.put(unavailableService(scope, needs.serviceTemplate()));
    await putPlaceholder(unavailableName(scope), UNAVAILABLE_PORT_NAME);

    const backends = new Map<string, Backend>();
    for (const route of routes) backendsOf(route).forEach((each) => backends.set(each.key, each));
    const external = new Set<string>();
    const provide = async (backend: Backend) => {
      const source = serviceOf(backend.namespace, backend.service);
      const name = serviceNameOf(scope, backend, needs);
      if (needsBridge(scope, backend)) {
        await this.#bridges.put(bridgeService(scope, backend, source, needs.serviceTemplate(backend)), backend);
        this.#needed.add(name);
      }
      if (source?.spec.type === 'ExternalName') external.add(backend.key);
      else await putPlaceholder(name, backend.portName);
    };
    for (const [key, backend] of backends) {
      if (needs.closed.has(key) || refusals.has(key)) continue;
      const message = await catchRefusal(provide(backend));
      if (message) refusals.set(key, message);
    }
    return external;
  }
}
