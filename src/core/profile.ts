// A profile tells the core and the sources what a group's target can do. Each kind of target makes one from its
// settings.
import type { Dialect, Group } from '../group/group.ts';
import type { Problem } from '../group/problems.ts';
import type { Listener } from '../routing/listeners.ts';
import type { ResourceRequest, Route } from '../routing/route.ts';

/** A route whose cost is not known yet. */
export type DraftRoute = Omit<Route, 'resourceRequests'>;

/** How much of one resource the target can hold, with the words for a refusal. */
export interface Limit {
  limit: number;
  /** The most that one namespace may use, whatever its quota, so that the others have room left. */
  maxPerNamespace?: number;
  /** How much of the limit is kept free, so that changes can be made in a safe order. */
  spare?: number;
  /** What messages call the resource, in the plural: `target groups`. */
  noun: string;
  /** A sentence that says what uses the resource, and how a tenant can use less. */
  cause?: string;
  /** What an operator can do to get more of the resource. */
  remedy?: string;
  /** What an operator can do to spread the routes over more load balancers, if anything. */
  growth?: string;
}

/**
 * The settings of a load balancer that Braid builds itself. A fragment's annotations may repeat them, and are refused
 * if they disagree.
 */
export interface LoadBalancerSettings {
  scheme: 'internal' | 'internet-facing';
  name?: string;
  ipAddressType: string;
  sslPolicy?: string;
  wafAclArn?: string;
  subnets?: { ids?: string[]; tags?: Record<string, string[]> };
  securityGroups?: string[];
  inboundCidrs?: string[];
  certificates?: string[];
  attributes?: Record<string, string>;
  listeners: (Listener & { attributes?: Record<string, string> })[];
  /** The target type of a backend whose annotations name none. */
  targetType: 'ip' | 'instance';
  /** The accelerators in front of the load balancer. Any accelerator opens it to the internet. */
  globalAccelerator?: unknown[];
}

/** The Ingress that Braid writes for another controller to serve. */
export interface OutputIngress {
  namespace: string;
  /** `gce` if the controller is GKE's, which reads some annotations that Braid carries over from fragments. */
  profile: 'generic' | 'gce';
  /** The group's annotations for that Ingress. They apply to every route. */
  annotations?: Record<string, string>;
}

/** The objects that an admission-only group judges. Another controller serves them, and Braid builds nothing. */
export interface Coverage {
  ingressClassNames: string[];
  /** The Gateways, as `namespace/name`. */
  gateways: string[];
  dialect: Dialect;
}

/** Who can connect to a load balancer, before any route's guard applies. */
export interface Exposure {
  /** Absent if another controller decides, in a way that Braid cannot see. */
  scheme?: 'internal' | 'internet-facing';
  /** The ingress class of that other controller. */
  className?: string;
  /** True if an accelerator opens the load balancer to the internet, whatever its scheme. */
  hasAccelerator?: boolean;
  /** The ranges that may connect. Absent if all may, or if `filters` decide. */
  sources?: string[];
  /** What else may turn requests away, by rules that Braid cannot read: `web ACL ARN`, `security groups IDS`. */
  filters: string[];
  /** The group's annotations that guard every route of a merged Ingress, as `KEY: VALUE`. */
  guards: string[];
}

/** A problem with an IngressGroup itself. */
export interface GroupFinding {
  /** Identifies the mistake, wherever in a list it has moved to and whatever else was edited. */
  id: string;
  /** False if the finding is only a warning. */
  refuses: boolean;
  problem: Problem;
}

/** The part of a profile that says which routes the target can express, and what they cost. */
export interface RoutingProfile {
  /** How the target reads an `ImplementationSpecific` path that has no wildcard. */
  plainPath: 'exact' | 'prefix';
  /** Whether the target is known to read `*` and `?` in such a path as wildcards. */
  readsGlobs: boolean;
  /** The listeners among which routes can choose. The list is empty if another controller owns the listeners. */
  listeners: Listener[];
  /** Where the target takes certificates from: ACM (`cloud`), or the Secrets of `spec.tls`. */
  tlsFrom: 'cloud' | 'secrets';
  /** Whether the target can forward to an ExternalName Service. */
  resolvesNames: boolean;
  /**
   * The limits of the target, by the `resource` of a `ResourceRequest`. Messages name `spec.KEY.limits.RESOURCE` as the
   * place to raise one. `quota.capacity` applies to the resources `rules`, `targetGroups` and `certificates`.
   */
  limits: Record<string, Limit>;
  /** What the group itself needs of the target, with no fragment at all. */
  baseline: ResourceRequest[];
  /** Gives the reasons why the target cannot express this route (`Invalid` or `Unsupported`), if any. */
  inspect(route: DraftRoute): Problem[];
  /**
   * What is served in place of a stored route that `inspect` objects to: the same match, with a 503 wherever the rest
   * cannot be built. Undefined if the target cannot express the match itself.
   */
  substitute(route: DraftRoute): DraftRoute | undefined;
  /** What the target would build for a route that it can express. Two routes with one match must get the same keys. */
  resourceRequestsOf(route: DraftRoute): ResourceRequest[];
}

/**
 * What one group's target can express and hold. The core and the sources ask the profile what the target can do, and
 * never which kind it is. All its functions are pure.
 *
 * A target with neither `loadBalancer` nor `output` serves plain routes. Annotations that ask for more are refused, and
 * a stored route with a guard answers 503.
 */
export interface Profile extends RoutingProfile {
  /** The field of the group's spec that holds the target's settings, for messages. */
  specKey: string;
  /** What messages call the target: `ALB`. */
  noun: string;
  /** Set if Braid builds the load balancer itself, and so honours the AWS Load Balancer Controller's annotations. */
  loadBalancer?: LoadBalancerSettings;
  /** Set if the load balancer is to serve fragments as ingress-nginx would. */
  dialect?: 'nginx';
  /** Set if the target takes certificates from the Secrets of `spec.tls` too. */
  importsCertificates?: boolean;
  /** How many load balancers the group may have, each with the profile's `limits`. By default one. */
  maxBalancers?: number;
  /** Set if another controller serves the routes. */
  output?: OutputIngress;
  /** Set if the group is admission-only. */
  coverage?: Coverage;
  /** The guards of `spec.requirements` that the target can enforce. A group that requires any other is refused. */
  enforces?: {
    /** Where a login is set: on the route, or on its backend, where only the target can read it. */
    login: 'route' | 'backend';
    /** Whether a route can have an allow-list. */
    sources?: true;
    /** Whether a route with a wildcard host, or with none, can be closed on just some of its hosts. */
    onPartsOfHosts?: true;
  };
  /** Who can connect to the load balancer at all. If this is absent, nothing is known of that. */
  exposure?: Exposure;
  /** Set if the target checks the health of backends. Gives the route's health probe (see `Route.isHealthProbe`). */
  healthProbeOf?(route: DraftRoute): DraftRoute | undefined;
  /** Set if the target gives this status for every block and closure, whichever status they ask for. */
  fixedResponseStatus?: number;
  /** Finds mistakes in the target's own settings that their schema cannot. */
  checkSettings(): GroupFinding[];
  /** Finds the resources that both this group and the other would write to. */
  clashesWith(other: Group): GroupFinding[];
}
