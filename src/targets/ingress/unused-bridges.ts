// GKE takes minutes to apply a change of an Ingress, and sends requests to the old backends meanwhile. So a bridge that the
// Ingress no longer names can stay for a while, and goes on following its endpoints. An annotation times that across restarts.
import * as z from 'zod';
import type { ServicePort } from '../../core/endpoints.ts';
import { APPLIED_ANNOTATION, type Manifest, SOURCE_ANNOTATION } from './manifests.ts';

const UNUSED_SINCE = 'ingressbraid.io/unused-since';
/** Each bridge holds a node port, and a cluster has few thousand. Past this many, the namespace with the most loses its oldest. */
const MAX_UNUSED = 100;

export interface Retention {
  ms: number;
  /** The names of the bridges that must go at once. */
  except: ReadonlySet<string>;
  /** The namespaces that keep no bridge, because a guarded route of theirs is closed and no longer says which was its own. */
  exceptNamespaces: ReadonlySet<string>;
}

export const NO_RETENTION: Retention = { ms: 0, except: new Set(), exceptNamespaces: new Set() };

/** The fields that Braid applies to a bridge. */
const bridgeSchema = z.object({
  metadata: z.object({ name: z.string(), annotations: z.record(z.string(), z.string()) }),
  spec: z.object({
    type: z.string(),
    externalName: z.string().optional(),
    ports: z.tuple([
      z.object({
        name: z.string().optional(),
        port: z.number(),
        protocol: z.string(),
        appProtocol: z.string().optional(),
        targetPort: z.union([z.number(), z.string()]),
      }),
    ]),
  }),
});

export interface RetainedBridge {
  name: string;
  source: ServicePort;
  /** The bridge with the annotation, if it does not have that yet. */
  stamped?: Manifest;
  leftMs: number;
}

/** Chooses which of the stored Services that are no longer needed stay. `now` is in milliseconds since 1970. */
export function retainedBridges(
  unused: unknown[],
  { ms, except, exceptNamespaces }: Retention,
  now: number,
): RetainedBridge[] {
  const retained = unused.flatMap((service): RetainedBridge[] => {
    const { metadata, spec } = bridgeSchema.safeParse(service).data ?? {};
    const [, namespace, source] = /^([^/]+)\/([^:]+):/.exec(metadata?.annotations[SOURCE_ANNOTATION] ?? '') ?? [];
    if (!metadata || !spec || !namespace || !source || except.has(metadata.name) || exceptNamespaces.has(namespace))
      return [];
    const { name } = metadata;
    const { [APPLIED_ANNOTATION]: _hash, [UNUSED_SINCE]: since, ...annotations } = metadata.annotations;
    const leftMs = Math.min(ms, (since === undefined ? now : Date.parse(since)) + ms - now);
    const stamped = {
      metadata: { name, annotations: { ...annotations, [UNUSED_SINCE]: new Date(now).toISOString() } },
      spec,
    };
    const bridge = { name, leftMs, source: { namespace, service: source, portName: spec.ports[0].name ?? '' } };
    return leftMs > 0 ? [since === undefined ? { ...bridge, stamped } : bridge] : [];
  });
  const newestFirst = retained.toSorted((a, b) => b.leftMs - a.leftMs);
  const counts = new Map<string, number>();
  const turns = newestFirst.map((bridge) => {
    const turn = counts.get(bridge.source.namespace) ?? 0;
    counts.set(bridge.source.namespace, turn + 1);
    return { bridge, turn };
  });
  const staying = new Set(
    turns
      .toSorted((a, b) => a.turn - b.turn)
      .slice(0, MAX_UNUSED)
      .map(({ bridge }) => bridge),
  );
  return newestFirst.filter((bridge) => staying.has(bridge));
}
