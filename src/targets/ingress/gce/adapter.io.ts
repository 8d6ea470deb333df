// The adapter of the profile `gce`, for GKE's Ingress controller. It reads tenants' BackendConfigs and
// ManagedCertificates, and the pure files beside it decide what to copy.
import * as z from 'zod';
import { MANAGED_CERTIFICATES } from '../../../annotations/gce.ts';
import { hasStatus } from '../../../kube/errors.ts';
import type { Resource } from '../../../kube/resources.ts';
import { backendsOf, keyOf, type Route } from '../../../routing/route.ts';
import type { AdapterContext, ControllerAdapter } from '../adapter.io.ts';
import { needsBridge } from '../bridges.ts';
import type { ServiceTemplate } from '../controller-needs.ts';
import { GKE_CONTROLLER } from '../ignored-guards.ts';
import { settingsOf } from '../settings.ts';
import { parseBackendConfig, secretRefsOf } from './backend-config.ts';
import { type GceBackend, isFault, NODE_PORT, planBackend } from './backends.ts';
import { desiredCertificatesOf, managedCertificatesOf, namesIn } from './managed-certificates.ts';
import { type Found, isRegional, NEG, portSettingsOf } from './services.ts';

const CONFIGS: Resource = { apiVersion: 'cloud.google.com/v1', kind: 'BackendConfig', plural: 'backendconfigs' };
const CERTIFICATES: Resource = {
  apiVersion: 'networking.gke.io/v1',
  kind: 'ManagedCertificate',
  plural: 'managedcertificates',
};

/** How often the two custom resources are read again. Neither is watched, since a cluster may lack them. */
const RECHECK_MS = 5000;

const itemSchema = z.object({ metadata: z.object({ name: z.string() }), spec: z.unknown().optional() });

/**
 * Returns a function that finds an object by name, and lists each namespace at most once. Any failure but a 403 or a
 * 404 is thrown, so that the reconcile changes nothing.
 */
function finder({ client, signal }: AdapterContext, resource: Resource) {
  const lists = new Map<string, Map<string, Found> | 'missing' | 'forbidden'>();
  async function list(namespace: string) {
    const found = new Map<string, Found>();
    try {
      for await (const { items } of client.list(resource, { namespace }, { signal }))
        for (const item of items.map((each) => itemSchema.parse(each))) found.set(item.metadata.name, item);
    } catch (error) {
      if (hasStatus(error, 403)) return 'forbidden';
      if (hasStatus(error, 404)) return 'missing';
      throw error;
    }
    return found;
  }
  return async (namespace: string, name: string): Promise<Found> => {
    const all = lists.get(namespace) ?? (await list(namespace));
    lists.set(namespace, all);
    return typeof all === 'string' ? all : (all.get(name) ?? 'missing');
  };
}

async function readBackends(context: AdapterContext, routes: Route[]): Promise<GceBackend[]> {
  const backends = new Map<string, GceBackend>();
  // This loop has no await, so that two routes to one bridge see the same version of the Service.
  for (const route of routes) {
    for (const backend of backendsOf(route)) {
      const service = context.serviceOf(backend.namespace, backend.service);
      const used = backends.get(backend.key) ?? {
        backend,
        routes: [],
        settings: portSettingsOf(backend, service, needsBridge(context.scope, backend)),
      };
      used.routes.push(route);
      backends.set(backend.key, used);
    }
  }
  const find = finder(context, CONFIGS);
  for (const used of backends.values()) {
    const { namespace } = used.backend;
    const name = isFault(used.settings) ? undefined : used.settings.config;
    if (name) used.config = parseBackendConfig(namespace, name, await find(namespace, name));
  }
  return [...backends.values()];
}

async function readCertificates(context: AdapterContext, routes: Route[]) {
  const find = finder(context, CERTIFICATES);
  const desiredCertificates = [];
  for (const certificate of desiredCertificatesOf(routes))
    desiredCertificates.push({ ...certificate, found: await find(certificate.namespace, certificate.name) });
  return desiredCertificates;
}

const hasIap = ({ config }: GceBackend): boolean =>
  config !== undefined && !isFault(config) && config.spec.iap?.enabled === true;

export const GCE_ADAPTER: ControllerAdapter = {
  resources: [CONFIGS, CERTIFICATES],
  async prepare(context, { group, routes }, report) {
    const { className, annotations } = settingsOf(group);
    const [backends, desiredCertificates] = await Promise.all([
      readBackends(context, routes),
      readCertificates(context, routes),
    ]);
    const secretRefs = backends.flatMap(({ config }) => (config && !isFault(config) ? secretRefsOf(config) : []));
    const secrets = await context.secrets(secretRefs.map(keyOf));
    if (desiredCertificates.length > 0 || backends.some(({ config }) => config)) report.recheckIn(RECHECK_MS);

    const { names, closed, objects } = managedCertificatesOf(context.scope, desiredCertificates, report);
    const templates = new Map<string, ServiceTemplate>();
    for (const used of backends) {
      const planned = planBackend(context.scope, used, secrets, report);
      if (planned) templates.set(used.backend.key, planned.serviceTemplate);
      else closed.push(used.backend.key);
      objects.push(...(planned?.objects ?? []));
    }
    const certificates = new Set([...namesIn(annotations?.[MANAGED_CERTIFICATES]), ...names]);
    const defaultTemplate = isRegional(className)
      ? { ...NODE_PORT, annotations: { [NEG]: '{"ingress":true}' } }
      : NODE_PORT;
    return {
      controller: 'gce',
      knownController: GKE_CONTROLLER,
      annotations: { ...(names.length > 0 && { [MANAGED_CERTIFICATES]: [...certificates].join(',') }) },
      serviceTemplate: (backend) => (backend && templates.get(backend.key)) ?? defaultTemplate,
      closed: new Set(closed),
      withLogin: new Set(backends.filter(hasIap).map(({ backend }) => backend.key)),
      objects,
    };
  },
};
