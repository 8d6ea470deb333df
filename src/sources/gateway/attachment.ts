// Works out on which hosts and ports an HTTPRoute or a GRPCRoute attaches to some Gateways, directly or through ListenerSets.
import type { Lister } from '../../core/source.ts';
import { selects } from '../../group/selector.ts';
import {
  GATEWAY_API_GROUP,
  type GatewayListener,
  type GatewayRoute,
  isGateway,
  isListenerSet,
  type ParentRef,
} from '../../kube/gateway.ts';
import { type Host, hostContains } from '../../routing/host.ts';
import { keyOf, type ObjectName } from '../../routing/route.ts';
import { deepened } from '../foreign-routes.ts';

export interface Attachment {
  /** The sorted ports of the listeners, or undefined if they are not known. */
  ports: number[] | undefined;
  /** Where the host comes from. */
  field: string;
}

/** The Gateway or ListenerSet that a reference names. A mesh's route has a Service as its parent, and gets undefined. */
export const parentOf = (
  { group, kind, name, namespace }: ParentRef,
  own: { namespace: string },
): ObjectName | undefined =>
  group === GATEWAY_API_GROUP && (kind === 'Gateway' || kind === 'ListenerSet')
    ? { apiKind: kind, namespace: namespace || own.namespace, name }
    : undefined;

type AllowedNamespaces = GatewayListener['allowedRoutes']['namespaces'];

function admits({ from, selector }: AllowedNamespaces, owner: ObjectName, namespace: string, lister: Lister): boolean {
  if (from === 'Selector') return selects(selector ?? {}, lister.labelsOf(namespace));
  return from === 'All' || (from === 'Same' && owner.namespace === namespace);
}

/** The Gateway behind a parent, if that is one of `gateways`, and the parent's listeners if it is known. */
function resolve(parent: ObjectName, gateways: readonly string[], lister: Lister) {
  const object = lister.findObject(keyOf(parent));
  const gateway = isListenerSet(object) ? parentOf(object.spec.parentRef, object.metadata) : parent;
  if (gateway?.apiKind !== 'Gateway' || !gateways.includes(`${gateway.namespace}/${gateway.name}`)) return undefined;
  if (!isListenerSet(object)) return { gateway, listeners: isGateway(object) ? object.spec.listeners : undefined };
  const stored = lister.findObject(keyOf(gateway));
  const isAdmitted =
    !isGateway(stored) || admits(stored.spec.allowedListeners.namespaces, gateway, parent.namespace, lister);
  return isAdmitted ? { gateway, listeners: object.spec.listeners } : undefined;
}

function takesRoute(listener: GatewayListener, ref: ParentRef, { metadata }: GatewayRoute): boolean {
  const {
    name,
    port,
    protocol,
    allowedRoutes: { kinds },
  } = listener;
  const takesKind = kinds.length > 0 ? kinds.some(({ kind }) => kind === metadata.apiKind) : /^HTTPS?$/.test(protocol);
  return takesKind && (ref.sectionName ?? name) === name && (ref.port ?? port) === port;
}

/** The narrower of two hosts, or undefined if they have no name in common. */
const intersection = (a: Host, b: Host): Host | undefined =>
  hostContains(b, a) ? a : hostContains(a, b) ? b : undefined;

/**
 * Gives the route's hosts on these Gateways (`namespace/name`), and the namespaces of the Gateways that it attaches to. A
 * Gateway that is not known may come at any moment, so it is taken to admit the route on every host and port.
 */
export function attachmentsOf(route: GatewayRoute, gateways: readonly string[], lister: Lister) {
  const { metadata, spec } = route;
  const byHost = new Map<Host, Attachment>();
  const gatewayNamespaces = new Set<string>();
  const hostnames = spec.hostnames.length > 0 ? spec.hostnames : [''];

  function attach(listenerHost: string, port: number | undefined, refIndex: number): void {
    for (const [at, hostname] of hostnames.entries()) {
      const host = intersection(deepened(hostname), deepened(listenerHost));
      if (host === undefined) continue;
      const field = hostname === '' ? `spec.parentRefs[${refIndex}]` : `spec.hostnames[${at}]`;
      const known = byHost.get(host) ?? { ports: [], field };
      known.ports =
        known.ports && port !== undefined ? [...new Set([...known.ports, port])].toSorted((a, b) => a - b) : undefined;
      byHost.set(host, known);
    }
  }

  for (const [refIndex, ref] of spec.parentRefs.entries()) {
    const parent = parentOf(ref, metadata);
    const resolved = parent && resolve(parent, gateways, lister);
    if (!resolved) continue;
    gatewayNamespaces.add(resolved.gateway.namespace);
    if (!resolved.listeners) attach('', ref.port, refIndex);
    for (const listener of resolved.listeners ?? []) {
      const isAdmitted = admits(listener.allowedRoutes.namespaces, parent, metadata.namespace, lister);
      if (isAdmitted && takesRoute(listener, ref, route)) attach(listener.hostname, listener.port, refIndex);
    }
  }
  return { byHost, gatewayNamespaces };
}
