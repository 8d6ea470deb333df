// What a controller adapter asks to have written, beyond the plain merged Ingress.
import type { Backend } from '../../routing/route.ts';
import type { KnownController } from './ignored-guards.ts';
import type { Manifest } from './manifests.ts';
import { TRAEFIK_ANNOTATIONS } from './traefik-paths.ts';

/** The type and the annotations that the controller needs on a bridge Service. */
export interface ServiceTemplate {
  type: 'ClusterIP' | 'NodePort';
  /** Goes into the bridge's name, so that a setting which must never be switched on in place gets a new Service. */
  variant?: string;
  annotations: Record<string, string>;
  /** Replaces the `targetPort` of the tenant's Service. The copied EndpointSlices say where requests go. */
  targetPort?: string;
}

export interface ControllerNeeds {
  /** The controller that reads the Ingress. `standard` is any that follows the Ingress API. */
  controller: 'standard' | 'traefik' | 'gce';
  /** The controller whose annotations apply, if Braid knows it. */
  knownController?: KnownController;
  /** Annotations for the merged Ingress. They win over the group's. */
  annotations: Record<string, string>;
  /** Returns the template for a backend's bridge or, given no backend, for the Service that answers 503. */
  serviceTemplate(backend?: Backend): ServiceTemplate;
  /**
   * The backends (by `Backend.key`) and routes (by `routeId`) that must answer 503, because their guard cannot be
   * copied.
   */
  closed: ReadonlySet<string>;
  /** The backends (by `Backend.key`) that have a login of their own, such as IAP. */
  withLogin?: ReadonlySet<string>;
  /**
   * Further objects, which are made before the Services and deleted after them. If the cluster refuses one, the
   * backends and routes in `neededBy` answer 503.
   */
  objects: { kind: string; manifest: Manifest; neededBy: string[] }[];
}

export const STANDARD_NEEDS: ControllerNeeds = {
  controller: 'standard',
  annotations: {},
  serviceTemplate: () => ({ type: 'ClusterIP', annotations: {} }),
  closed: new Set(),
  objects: [],
};

export const TRAEFIK_NEEDS: ControllerNeeds = {
  ...STANDARD_NEEDS,
  controller: 'traefik',
  annotations: TRAEFIK_ANNOTATIONS,
};
