// Resolves a backend's Service and port to a `Backend`, with the target group settings and the login that its
// annotations ask for.
import { readAuth } from '../../annotations/auth.ts';
import { readBackendSettings } from '../../annotations/backend-settings.ts';
import type { AnnotationReader } from '../../annotations/reader.ts';
import { checkService } from '../../annotations/service-checks.ts';
import { type SuccessCodesUse, useOfSuccessCodes } from '../../annotations/success-codes.ts';
import { backendKeySuffix } from '../../routing/backend-key.ts';
import type { Backend } from '../../routing/route.ts';
import {
  type Auth,
  type BackendSettings,
  DEFAULT_BACKEND_SETTINGS,
  type RouteOptions,
} from '../../routing/route-options.ts';
import type { Group } from '../../group/group.ts';
import { contactOf, describeGroup } from '../../core/messages.ts';
import { MAX_SERVICE_PORTS, type Service } from '../../kube/objects.ts';
import { type Findings, problem, quote } from '../../group/problems.ts';
import type { Profile } from '../../core/profile.ts';
import type { IngressBackend } from '../../kube/ingress.ts';

/** What is needed to resolve the backends of one Ingress. */
export interface BackendScope {
  group: Group;
  profile: Profile;
  namespace: string;
  /**
   * Looks a Service up in the Ingress's namespace. It is `assumed` to exist when a command's files have no Services.
   */
  service(name: string): Service | 'assumed' | undefined;
  findings: Findings;
  reader: AnnotationReader;
  /** What the Ingress's annotations ask for all its routes. */
  routeOptions: RouteOptions;
  /** The annotations that have been read so far, by the Service's name. */
  annotationsByService: Map<string, BackendAnnotations>;
}

/** What the annotations of the Ingress and of one Service ask for that Service's backends. */
interface BackendAnnotations {
  settings: BackendSettings | undefined;
  /** The end of the backend's key, which tells backends with different settings apart. */
  suffix: string;
  auth: Auth | undefined;
  /** The backend has a guard that is malformed or that Braid cannot honour, so it must not be served. */
  hasBrokenGuard: boolean;
  /** True if the Service names a BackendConfig, which can switch IAP on. */
  hasBackendConfig: boolean;
  successCodes: SuccessCodesUse;
}

export type ResolvedBackend = Pick<BackendAnnotations, 'auth' | 'hasBrokenGuard' | 'hasBackendConfig'> & {
  backend: Backend;
};

/** Returns the name of the annotation that holds a backend's action, if its port is `use-annotation`. */
export const actionNameOf = ({ service }: IngressBackend): string | undefined =>
  service?.port?.name === 'use-annotation' ? `actions.${service.name}` : undefined;

/** cert-manager's solver speaks plain HTTP, also when cert-manager has put its path into the application's Ingress. */
export const isSolverService = (name: string): boolean => name.startsWith('cm-acme-http-solver');
const SOLVER_KEYS = ['target-type', 'target-node-labels', 'tags'];

function annotationsOf(scope: BackendScope, name: string, field: string, service?: Service): BackendAnnotations {
  const { profile, findings, routeOptions } = scope;
  const annotated = { name, field, annotations: service?.metadata.annotations ?? {} };
  const bridged = profile.output !== undefined && profile.output.namespace !== scope.namespace;
  const { failClosed, annotations } = checkService({ ...annotated, bridged }, scope, findings);
  const inherited = isSolverService(name) ? scope.reader.only(SOLVER_KEYS) : scope.reader;
  const reader = inherited.fork({ ...annotated, annotations });
  const authReader = scope.reader.fork({ ...annotated, annotations });
  const settings = readBackendSettings(reader, profile.loadBalancer?.targetType ?? 'ip', routeOptions.tags ?? {});
  const asked = settings?.healthCheck.port;
  if (service && settings && typeof asked === 'string') {
    const port = service.spec.ports.find((each) => each.name === asked);
    if (!port) {
      reader.refuse(
        'Invalid',
        'healthcheck-port',
        `is ${quote(asked)}, and Service ${quote(name)} has no port of that name. Name one that it has.`,
      );
      delete settings.healthCheck.port;
    } else if (settings.targetType === 'instance' && port.nodePort) settings.healthCheck.port = port.nodePort;
  }
  const suffix = settings ? backendKeySuffix(settings) : '';
  // Most backends have the usual settings, and share one copy of them.
  const kept = settings && (suffix ? settings : DEFAULT_BACKEND_SETTINGS);
  const grpc = settings?.protocolVersion === 'GRPC';
  const successCodes = useOfSuccessCodes(reader, { grpc, isFound: service !== undefined });
  const hasBackendConfig = Object.keys(annotations).some((key) => key.endsWith('cloud.google.com/backend-config'));
  return {
    hasBackendConfig,
    settings: kept,
    suffix,
    auth: readAuth(authReader),
    hasBrokenGuard: failClosed || authReader.failed,
    successCodes,
  };
}

/** Returns undefined if the backend cannot be served, and adds the reason to the findings. */
export function resolveBackend(
  scope: BackendScope,
  name: string,
  asked: number | string,
  field: string,
): ResolvedBackend | undefined {
  const { group, namespace, findings } = scope;
  const service = scope.service(name);
  const read =
    scope.annotationsByService.get(name) ??
    annotationsOf(scope, name, field, service === 'assumed' ? undefined : service);
  scope.annotationsByService.set(name, read);
  const { settings, suffix, auth, hasBrokenGuard, hasBackendConfig } = read;
  const backend = (port: number | string, portName: string, targetPort: number | string, nodePort?: number) =>
    settings && {
      auth,
      hasBrokenGuard,
      hasBackendConfig,
      backend: {
        // V8 stores a joined string flat, but one from a template as a tree three times as large.
        key: [namespace, '/', name, ':', port, suffix].join(''),
        namespace,
        service: name,
        port,
        portName,
        targetPort,
        ...(nodePort && { nodePort }),
        settings,
      },
    };
  const warnMissing = (what: string, advice: string): undefined => {
    findings.warnings.push(
      problem('MissingService', field, `${what}, so the route answers 503 until it does. ${advice}`),
    );
  };
  const subject = `Service ${quote(name)}`;
  if (service === 'assumed') return backend(asked, '', asked);
  if (!service)
    return warnMissing(`${subject} does not exist in namespace "${namespace}"`, 'Create it, or correct the name.');

  const external = service.spec.type === 'ExternalName';
  if (external && !scope.profile.resolvesNames) {
    const message = `${subject} is an ExternalName, and the load balancer of ${describeGroup(group)} cannot forward to a DNS name. Name a Service that has endpoints${scope.profile.loadBalancer ? ', or redirect to that host with an action' : ''}.`;
    findings.problems.push(problem('Unsupported', field, message));
    return undefined;
  }
  if (
    (external || Object.keys(service.spec.selector).length === 0) &&
    !group.spec.allow?.includes('ForeignEndpoints')
  ) {
    findings.problems.push(
      problem(
        'Unsupported',
        field,
        `${subject} ${external ? 'is an ExternalName' : 'has no selector'}, so it could point at anybody's addresses, and ${describeGroup(group)} does not allow that. Use a Service with a selector, or ask ${contactOf(group)} to add ForeignEndpoints to the group's spec.allow.`,
      ),
    );
    return undefined;
  }
  const port = service.spec.ports.find(
    (each) => (each.port === asked || each.name === asked) && (each.protocol ?? 'TCP') === 'TCP',
  );
  const among = service.spec.ports.length === MAX_SERVICE_PORTS ? ` among its first ${MAX_SERVICE_PORTS}` : '';
  if (!port)
    return warnMissing(
      `${subject} does not have the TCP port ${quote(String(asked))}${among}`,
      'Add the port, or name one that it has.',
    );
  if (settings?.targetType === 'instance' && !port.nodePort) {
    // A Service from a file has no node ports yet, since the API server allots them.
    if (service.metadata.resourceVersion || !['NodePort', 'LoadBalancer'].includes(service.spec.type ?? '')) {
      return warnMissing(
        `${subject} does not have a node port for instance targets`,
        'Make it a NodePort Service, or set target-type to ip.',
      );
    }
  }
  return backend(port.port, port.name, port.targetPort || port.port, port.nodePort);
}
