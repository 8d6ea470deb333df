// Decides whether GKE can serve each backend, and plans the bridge's annotations and the copies that go with it.
import { reportMissingSecret } from '../../../core/target/problems.ts';
import type { Report } from '../../../core/target/report.ts';
import { quote } from '../../../group/problems.ts';
import type { Secret } from '../../../kube/objects.ts';
import { type Backend, keyOf, type Route } from '../../../routing/route.ts';
import { needsBridge } from '../bridges.ts';
import type { ControllerNeeds, ServiceTemplate } from '../controller-needs.ts';
import type { Scope } from '../manifests.ts';
import { type BackendConfig, configCopyOf, iapVariantOf, secretCopyOf, secretRefsOf } from './backend-config.ts';
import { APP_PROTOCOLS, BACKEND_CONFIG, type Fault, NEG, type PortSettings } from './services.ts';

const EFFECT = 'the route is closed';

/**
 * A bridge opts out of a network endpoint group, which GKE might otherwise give it and which would stay empty. To GKE, a
 * Service with no selector selects every pod of its namespace, and the first with a readiness probe on the `targetPort`
 * sets the health check. So that is a name which no container has.
 */
export const NODE_PORT: ServiceTemplate = {
  type: 'NodePort',
  annotations: { [NEG]: '{"ingress":false}' },
  targetPort: 'braid-bridge',
};

/** A backend, with the routes that lead to it and what GKE reads from its Service. */
export interface GceBackend {
  backend: Backend;
  routes: Route[];
  settings: PortSettings | Fault;
  config?: BackendConfig | Fault;
}

export const isFault = (value: object): value is Fault => 'code' in value;

export const reportFault = (report: Report, route: Route, { code, text }: Fault): void =>
  report.addProblem(route, code, `${text} Until then ${EFFECT}.`);

/** If the backend must answer 503, reports the reason on its routes and returns undefined. */
export function planBackend(
  scope: Scope,
  { backend, routes, settings, config }: GceBackend,
  secrets: ReadonlyMap<string, Secret | string>,
  report: Report,
): { serviceTemplate: ServiceTemplate; objects: ControllerNeeds['objects'] } | undefined {
  function close(fault: Fault): undefined {
    for (const route of routes) reportFault(report, route, fault);
  }
  if (isFault(settings)) return close(settings);
  if (config && isFault(config)) return close(config);

  const bridged = needsBridge(scope, backend);
  const neededBy = [backend.key];
  const objects: ControllerNeeds['objects'] = [];
  for (const ref of config ? secretRefsOf(config) : []) {
    const secret = secrets.get(keyOf(ref)) ?? 'missing';
    // GKE reads a Secret of the output namespace itself, with its own rights.
    if (secret === 'forbidden' && !bridged) continue;
    const fault = typeof secret === 'string' ? secret : ref.keys.find((key) => !secret.data[key]);
    if (fault || typeof secret === 'string') {
      for (const route of routes) reportMissingSecret(report, route, ref.name, fault ?? '', EFFECT);
      return undefined;
    }
    objects.push({ kind: 'Secret', manifest: secretCopyOf(scope, ref, secret), neededBy });
  }
  if (!bridged) return { serviceTemplate: NODE_PORT, objects: [] };

  const annotations = { ...NODE_PORT.annotations };
  if (settings.protocol) annotations[APP_PROTOCOLS] = JSON.stringify({ [backend.portName]: settings.protocol });
  if (config) {
    // A bridge is checked at the nodes, where a container's port means nothing.
    const port = config.spec.healthCheck?.port;
    const reachable = !port || settings.nodePorts.includes(port);
    if (!reachable && typeof backend.targetPort === 'number' && port !== backend.targetPort) {
      const message = `healthCheck.port ${port} of BackendConfig ${quote(config.name)} cannot be reached through a bridge, so the serving port is checked. Remove it, or give a node port of the Service.`;
      for (const route of routes) report.addProblem(route, 'IgnoredAnnotation', message);
    }
    const manifest = configCopyOf(scope, config, reachable);
    objects.push({ kind: 'BackendConfig', manifest, neededBy });
    annotations[BACKEND_CONFIG] = JSON.stringify({ default: manifest.metadata.name });
  }
  // GKE takes minutes to switch IAP on in a backend service. With a new bridge, the open backend is deleted at once.
  const variant = config && iapVariantOf(config);
  return { serviceTemplate: { ...NODE_PORT, annotations, variant }, objects };
}
