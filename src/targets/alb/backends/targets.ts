// Works out which targets a backend should have, from its EndpointSlices or from the nodes.
import ipaddr from 'ipaddr.js';
import type { EndpointSlice, Node } from '../../../kube/objects.ts';
import type { Backend } from '../../../routing/route.ts';

export interface DesiredTarget {
  /** An IP address, or an instance's id. */
  id: string;
  port: number;
  nodeName?: string;
  /** The name of the target's pod, which is in the backend's namespace. */
  pod?: string;
}

/** Whether Braid's readiness gate is all that keeps the pod from being ready. */
export type AwaitsGate = (namespace: string, pod: string) => boolean;

export type Family = 'IPv4' | 'IPv6';

export interface TargetSources {
  /** The EndpointSlices of the backend's Service. */
  slices: EndpointSlice[];
  nodes?: Node[];
  awaitsGate?: AwaitsGate;
  /** A target group holds addresses of one family. Default: IPv4. */
  family?: Family;
}

const EXCLUDING_LABELS = [
  'node.kubernetes.io/exclude-from-external-load-balancers',
  'alpha.service-controller.kubernetes.io/exclude-balancer',
];
const EXCLUDING_TAINT = 'ToBeDeletedByClusterAutoscaler';

export const isOnNodes = ({ settings }: Pick<Backend, 'settings'>): boolean => settings.targetType === 'instance';

/**
 * `id:port`. An IPv6 address is normalised, because AWS need not answer with the spelling that it was given.
 * `join` makes one flat string, whereas a template would keep its parts in memory too.
 */
export const targetKey = ({ id, port }: Pick<DesiredTarget, 'id' | 'port'>): string =>
  [id.includes(':') && ipaddr.IPv6.isValid(id) ? ipaddr.IPv6.parse(id).toRFC5952String() : id, port].join(':');

const isAddress = (family: Family, ip: string): boolean =>
  family === 'IPv4' ? ipaddr.IPv4.isValidFourPartDecimal(ip) : ipaddr.IPv6.isValid(ip);

function podTargets({ namespace, portName }: Backend, { slices, awaitsGate, family = 'IPv4' }: TargetSources) {
  return slices.flatMap(({ addressType, ports, endpoints }) => {
    // A named port may have another number in each slice.
    const port = ports.find(({ name }) => name === portName)?.port;
    if (addressType !== family || !port) return [];
    return endpoints.flatMap(({ addresses, conditions, nodeName, targetRef }): DesiredTarget[] => {
      // Kubernetes gives only the first address a meaning, and has an unknown readiness count as ready.
      const [id = ''] = addresses;
      const pod = targetRef?.kind === 'Pod' ? targetRef.name : undefined;
      // With publishNotReadyAddresses, a terminating endpoint is still called ready.
      if (conditions?.terminating || !isAddress(family, id)) return [];
      if (conditions?.ready === false && !(pod && awaitsGate?.(namespace, pod))) return [];
      return [{ id, port, ...(nodeName && { nodeName }), ...(pod && { pod }) }];
    });
  });
}

function nodeTargets({ nodePort: port, settings }: Backend, nodes: Node[]): DesiredTarget[] {
  if (!port) return [];
  const selector = Object.entries(settings.nodeLabels);
  const eligible = nodes.flatMap(({ metadata: { name, labels, deletionTimestamp }, spec, status }) => {
    const id = /^aws:\/\/.*\/(i-[0-9a-f]+)$/.exec(spec.providerID)?.[1];
    const excluded =
      deletionTimestamp !== undefined ||
      EXCLUDING_LABELS.some((label) => label in labels) ||
      spec.taints.some(({ key }) => key === EXCLUDING_TAINT);
    if (!id || excluded || !selector.every(([key, value]) => labels[key] === value)) return [];
    const ready = status.conditions.find(({ type }) => type === 'Ready')?.status;
    return [{ ready, target: { id, port, nodeName: name } }];
  });
  // If no node is Ready, the control plane has more likely lost contact with them than the load balancer has.
  const usable = eligible.some(({ ready }) => ready === 'True') ? 'True' : 'Unknown';
  return eligible.filter(({ ready }) => ready === usable).map(({ target }) => target);
}

/** Lists each target once, although an endpoint that is moving between slices is in both. */
export function desiredTargets(backend: Backend, sources: TargetSources): DesiredTarget[] {
  const targets = isOnNodes(backend) ? nodeTargets(backend, sources.nodes ?? []) : podTargets(backend, sources);
  return [...new Map(targets.map((target) => [targetKey(target), target])).values()];
}

/** The number of the port to check. Undefined means the traffic port, which also stands in for an unknown name. */
export function healthCheckPortOf({ settings, portName }: Backend, slices: EndpointSlice[]): number | undefined {
  const { port } = settings.healthCheck;
  if (typeof port !== 'string') return port;
  if (port === portName || settings.targetType === 'instance') return undefined;
  // A target group has one such port, so while slices disagree it is the one that most endpoints have.
  const counts = new Map<number, number>();
  for (const { ports, endpoints } of slices) {
    const number = ports.find(({ name }) => name === port)?.port;
    if (number) counts.set(number, (counts.get(number) ?? 0) + endpoints.length);
  }
  const [commonest] = [...counts].toSorted(([portA, countA], [portB, countB]) => countB - countA || portA - portB);
  return commonest?.[0];
}

/** The family that the backend's targets must have. Undefined while its Service has no slices to tell by. */
export function familyOf({ settings }: Backend, slices: EndpointSlice[]): Family | undefined {
  const has = (family: Family) => slices.some(({ addressType }) => addressType === family);
  if (settings.targetType === 'instance' || has('IPv4')) return 'IPv4';
  return has('IPv6') ? 'IPv6' : undefined;
}
