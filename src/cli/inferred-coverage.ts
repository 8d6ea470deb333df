// Makes up admission-only groups for other controllers' Ingresses and Gateway routes: one for each load balancer that several
// objects can share.
import { LBC } from '../annotations/keys.ts';
import { Multimap } from '../core/multimap.ts';
import type { Dialect } from '../group/group.ts';
import { isDnsLabel, isObjectName } from '../group/names.ts';
import { type GatewayObject, isGateway, isGatewayRoute, isListenerSet } from '../kube/gateway.ts';
import type { Ingress } from '../kube/ingress.ts';
import { keyOf } from '../routing/route.ts';
import { parentOf } from '../sources/gateway/attachment.ts';
import { classOf } from '../sources/ingress/membership.ts';

/** What an inferred group has besides the defaults. */
export interface InferredCoverage {
  name: string;
  spec: {
    admissionOnly: { ingressClassNames?: string[]; gateways?: { namespace: string; name: string }[] };
    dialect: Dialect;
    aliases?: string[];
  };
}

/** How each dialect's controller is named, in an IngressClass's `spec.controller` or in the class's own name. */
const SIGNS: { dialect: Dialect; controller: RegExp; className: RegExp; prefix: string }[] = [
  { dialect: 'nginx', controller: /^k8s\.io\/.*nginx/, className: /nginx/, prefix: 'nginx.ingress.kubernetes.io/' },
  { dialect: 'traefik', controller: /^traefik\./, className: /traefik/, prefix: 'traefik.ingress.kubernetes.io/' },
  { dialect: 'alb', controller: /\/alb$/, className: /(^|-)alb($|-)/, prefix: LBC },
];

/** Goes by the class's controller if that is known, and else by its name, and last by its Ingresses' annotations. */
export function dialectOf(className: string, members: readonly Ingress[], controller: string | undefined): Dialect {
  if (controller) return SIGNS.find((sign) => sign.controller.test(controller))?.dialect ?? 'generic';
  const usersOf = (prefix: string): number =>
    members.filter(({ metadata }) => Object.keys(metadata.annotations).some((key) => key.startsWith(prefix))).length;
  const [mostUsed] = SIGNS.filter(({ prefix }) => usersOf(prefix) > 0).toSorted(
    (a, b) => usersOf(b.prefix) - usersOf(a.prefix),
  );
  return (SIGNS.find((sign) => sign.className.test(className)) ?? mostUsed)?.dialect ?? 'generic';
}

/** GKE builds a load balancer for each Ingress. */
const GKE_CLASS = /^gce($|-)/;

export function ingressesByClass(ingresses: readonly Ingress[]): [className: string, members: Ingress[]][] {
  const byClass = new Multimap<Ingress>();
  for (const ingress of ingresses) byClass.add(classOf(ingress) ?? '', ingress);
  const classes = new Set(ingresses.flatMap((ingress) => classOf(ingress) || []));
  return Array.from(classes, (className) => [className, byClass.get(className)]);
}

/** An Ingress that has a load balancer to itself can conflict with none, and gets no group. */
export function coverageOfClass(className: string, members: readonly Ingress[], dialect: Dialect): InferredCoverage[] {
  const spec = { admissionOnly: { ingressClassNames: [className] }, dialect };
  if (dialect !== 'alb') return GKE_CLASS.test(className) ? [] : [{ name: className, spec }];
  const names = new Set(members.flatMap(({ metadata }) => metadata.annotations[`${LBC}group.name`] || []));
  return Array.from(names, (name) => ({ name, spec: { ...spec, aliases: [name] } }));
}

/** One group for each Gateway that a route or a ListenerSet names, whether or not the Gateway is among the objects. */
export function coverageOfGateways(objects: readonly GatewayObject[]): InferredCoverage[] {
  const classes = new Map(
    objects.filter(isGateway).map(({ metadata, spec }) => [keyOf(metadata), spec.gatewayClassName]),
  );
  const parents = objects.flatMap((object) => {
    const refs = isGatewayRoute(object) ? object.spec.parentRefs : isListenerSet(object) ? [object.spec.parentRef] : [];
    return refs.flatMap((ref) => parentOf(ref, object.metadata) ?? []);
  });
  const gateways = parents.filter(
    ({ apiKind, namespace, name }) => apiKind === 'Gateway' && isDnsLabel(namespace) && isObjectName(name),
  );
  return Array.from(new Map(gateways.map((each) => [keyOf(each), each])), ([key, { namespace, name }]) => ({
    name: `${namespace}-${name}`,
    spec: {
      admissionOnly: { gateways: [{ namespace, name }] },
      dialect: classes.get(key)?.includes('traefik') ? 'traefik' : 'generic',
    },
  }));
}
