import { hasStatus, messageOf } from '../../kube/errors.ts';
import type { Install } from '../../kube/install.ts';
import { SECRETS } from '../../kube/resources.ts';
import type { Definition, Served } from '../../merge/definition.ts';
import type { Group } from '../../policy/group.ts';
import { quote, shorten } from '../../policy/problems.ts';
import { routeId } from '../../routing/digest.ts';
import { type Route, backendsOf, keyOf } from '../../routing/route.ts';
import { Report } from '../report.ts';
import type { Outcome, Sources } from '../target.ts';
import { Bridges } from './bridges.ts';
import type { Dialect } from './dialect.ts';
import { certificatesOf, secretsToCopy } from './model/certificates.ts';
import {
  type Extras,
  type Parts,
  bridgeOf,
  mergedIngress,
  needsBridge,
  unavailableName,
  unavailableOf,
  writtenRoutesOf,
} from './model/compile.ts';
import { Output, isRefusal } from './output.ts';
import { ServedRecord } from './record.ts';
import { NameTaken, type Place, Shelf } from './shelf.ts';
import { findCulprits } from './suspects.ts';

/** For what only a person can mend, and no watch would show. */
const STUCK_MS = 10_000;

export interface Context extends Place, Sources {
  install: Install;
  dialect: Dialect;
}

/** The server's words if it refuses. Any other failure is thrown. */
async function refusalOf(write: Promise<void>, refuses = isRefusal): Promise<string | undefined> {
  try {
    await write;
    return undefined;
  } catch (error) {
    if (refuses(error) || error instanceof NameTaken) return messageOf(error).replace(/^[^:]*: \d+ /, '');
    throw error;
  }
}

/** The install may grant no right to Secrets, and the cluster may lack a dialect's kinds. */
const isBarred = (error: unknown): boolean => isRefusal(error) || hasStatus(error, 403, 404);

function chargeRefusal(report: Report, route: Route, thing: string, words: string): void {
  report.charge(
    route,
    'ProviderRefused',
    `the cluster refused ${thing} (${shorten(words, 400)}). Change it, or ask the platform team; Braid keeps trying.`,
  );
  report.recheckIn(STUCK_MS);
}

/** One group's merged Ingress and all that it names. What it names is made before it is written, and deleted after. */
export class Merged {
  readonly #context: Context;
  readonly #output: Output;
  readonly #record: ServedRecord;
  readonly #bridges: Bridges;
  /** Secrets, and the dialect's kinds. */
  readonly #shelves: Map<string, Shelf>;
  #served: Served = new Map();
  #sound = false;

  constructor(context: Context) {
    const { client, signal, install, scope, slicesOf, dialect } = context;
    this.#context = context;
    this.#output = new Output(context);
    this.#record = new ServedRecord(client, signal, install, scope.group);
    this.#bridges = new Bridges(context, slicesOf);
    this.#shelves = new Map(
      [...dialect.resources, SECRETS].map((resource) => [resource.kind, new Shelf(context, resource)]),
    );
  }

  async observe(resync: boolean): Promise<Served> {
    if (resync || !this.#sound) await this.#forget();
    await this.#output.read();
    return (this.#served = await this.#record.read());
  }

  async apply(definition: Definition): Promise<Outcome> {
    const { scope } = this.#context;
    const report = new Report();
    const where = `Ingress ${keyOf(scope)}`;
    if (this.#output.standing === 'foreign') {
      report.notReady(
        'NameTaken',
        `${where} exists and is not Braid's, so it is left alone. Remove it, or create the group again with another spec.ingress.name.`,
      );
      report.recheckIn(STUCK_MS);
      return report.outcome;
    }
    this.#sound = false;
    const { parts, keep } = await this.#provide(definition, report);
    const routes = await this.#write(definition, parts, report);
    const written = new Set(routes);
    const refused = new Set(parts.routes.filter((route) => !written.has(route)));
    await this.#record.write(definition.routes.filter((route) => !refused.has(route)));
    await this.#prune(keep);
    this.#sound = true;

    report.outcome.address = this.#output.address;
    if (!this.#output.address)
      report.notReady(
        'WaitingForController',
        `${where} is written, and the controller of its class has yet to give it an address.`,
      );
    return report.outcome;
  }

  syncEndpoints(): Promise<void> {
    return this.#bridges.sync();
  }

  /** False: call again soon. */
  async remove({ spec }: Group): Promise<boolean> {
    await this.#context.secretsOf(this.#context.scope.group, []);
    if (spec.deletionPolicy !== 'Retain') {
      if (!(await this.#output.remove())) return false;
      await this.#forget();
      await this.#prune(new Set());
    }
    await this.#record.remove();
    return true;
  }

  async #forget(): Promise<void> {
    for (const part of [this.#record, ...this.#shelves.values()]) part.forget();
    await this.#bridges.forget();
  }

  async #prune(keep: ReadonlySet<string>): Promise<void> {
    await this.#bridges.keepOnly(keep);
    for (const [kind, shelf] of this.#shelves)
      await refusalOf(
        shelf.prune(({ name }) => keep.has(`${kind} ${name}`)),
        isBarred,
      );
  }

  /** Makes all that the Ingress will name. `keep` has Services by name, and the rest by kind and name. */
  async #provide(definition: Definition, report: Report): Promise<{ parts: Parts; keep: Set<string> }> {
    const { scope, secretsOf, dialect } = this.#context;
    const routes = writtenRoutesOf(definition);
    const keys = secretsToCopy(scope, routes);
    let secrets: Awaited<ReturnType<typeof secretsOf>> | undefined;
    const read = async (more: string[]) => (secrets = await secretsOf(scope.group, [...keys, ...more]));
    const extras = await dialect.prepare({ ...this.#context, secrets: read }, { ...definition, routes }, report);
    secrets ??= await read([]);
    if ([...secrets.values()].includes('forbidden')) report.recheckIn(STUCK_MS);

    const keep = new Set<string>();
    const put = async (kind: string, manifest: Extras['objects'][number]['manifest']) => {
      keep.add(`${kind} ${manifest.metadata.name}`);
      return refusalOf(
        this.#shelves.get(kind)?.put(manifest) ?? Promise.reject(new Error(`no shelf for ${kind}`)),
        isBarred,
      );
    };
    const { tls, copies } = certificatesOf(scope, await this.#record.bySeniority(routes), secrets, report);
    for (const [name, { manifest, route }] of copies) {
      const words = await put(SECRETS.kind, manifest);
      if (!words) continue;
      chargeRefusal(report, route, `the copy of Secret ${quote(route.tls?.secret ?? '')}`, words);
      for (const [host, secret] of tls) if (secret === name) tls.delete(host);
    }
    const refusals = new Map<string, string>();
    for (const { kind, manifest, neededBy } of extras.objects) {
      const words = await put(kind, manifest);
      if (words) for (const key of neededBy) refusals.set(key, words);
    }
    await this.#provideBridges(routes, extras, refusals, keep);
    for (const route of routes) {
      const own = refusals.get(routeId(route));
      if (own) chargeRefusal(report, route, 'the copy of its certificate, so the route answers 503', own);
      for (const { key, service } of backendsOf(route)) {
        const words = refusals.get(key);
        if (words)
          chargeRefusal(report, route, `the bridge to Service ${quote(service)}, so the route answers 503`, words);
      }
    }
    return { parts: { routes, extras, tls, closed: new Set([...extras.closed, ...refusals.keys()]) }, keep };
  }

  async #provideBridges(routes: Route[], extras: Extras, refusals: Map<string, string>, keep: Set<string>) {
    const { scope, serviceOf } = this.#context;
    keep.add(unavailableName(scope));
    await this.#bridges.put(unavailableOf(scope, extras.dress()));
    for (const [key, backend] of new Map(routes.flatMap(backendsOf).map((each) => [each.key, each]))) {
      if (!needsBridge(scope, backend) || extras.closed.has(key) || refusals.has(key)) continue;
      const bridge = bridgeOf(scope, backend, serviceOf(backend.namespace, backend.service), extras.dress(backend));
      const words = await refusalOf(this.#bridges.put(bridge, backend));
      if (words) refusals.set(key, words);
      else keep.add(bridge.metadata.name);
    }
  }

  /** Resolves to the routes that were written: all but the new ones of the fragments that the cluster objects to. */
  async #write(definition: Definition, parts: Parts, report: Report): Promise<Route[]> {
    const { scope, pace } = this.#context;
    const build = (routes: Route[]) => pace(mergedIngress(scope, definition, { ...parts, routes }));
    const words = await refusalOf(this.#output.write(await build(parts.routes)));
    if (!words) return parts.routes;

    const fresh = new Set(parts.routes.filter((route) => !this.#served.has(routeId(route))));
    const including = (fragments: string[]) => {
      const included = new Set(fragments);
      return parts.routes.filter((route) => !fresh.has(route) || included.has(keyOf(route)));
    };
    if (await this.#output.objectionTo(await build(including([])))) {
      throw new Error(`Ingress ${keyOf(scope)} was refused, and stays as it is: ${words}`);
    }
    const suspects = [...new Set([...fresh].map(keyOf))];
    const culprits = await findCulprits(suspects, async (some) =>
      this.#output.objectionTo(await build(including(some))),
    );
    for (const [fragment, objection] of culprits) {
      const route = [...fresh].find((each) => keyOf(each) === fragment);
      if (!route) continue;
      chargeRefusal(report, route, "the merged Ingress with this one's new routes", objection);
      report.hold(route, 'the cluster to accept its routes');
    }
    const routes = including(suspects.filter((fragment) => !culprits.has(fragment)));
    await this.#output.write(await build(routes));
    return routes;
  }
}
