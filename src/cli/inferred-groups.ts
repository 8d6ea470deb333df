// Makes up IngressGroups for input that has none, so that `braid check` can audit Ingresses that have never met Braid.
import { MERGE } from '../annotations/keys.ts';
import type { Profile } from '../core/profile.ts';
import type { Group } from '../group/group.ts';
import type { GatewayObject } from '../kube/gateway.ts';
import { GROUP_LABEL, OUTPUT_LABEL } from '../group/keys.ts';
import type { Ingress } from '../kube/ingress.ts';
import { groupSchema } from '../registry.ts';
import { classOf, namedGroup } from '../sources/ingress/membership.ts';
import { inferAlb } from './inferred-alb.ts';
import {
  coverageOfClass,
  coverageOfGateways,
  dialectOf,
  type InferredCoverage,
  ingressesByClass,
} from './inferred-coverage.ts';

interface Members {
  className: string;
  /** The group that the Ingresses name, or empty if they name none. */
  named: string;
  ingresses: Ingress[];
}

/** Returns a valid group name that is close to `wanted` and not in `taken`, and adds it to `taken`. */
export function freeName(wanted: string, taken: Set<string>): string {
  const legal = groupSchema.shape.metadata.shape.name.safeParse(wanted).success;
  const base = legal
    ? wanted
    : (wanted
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join('-') ?? 'group');
  const stem = base.slice(0, 56).replace(/[-.]+$/, '');
  let name = legal ? wanted : stem;
  for (let n = 2; taken.has(name); n++) name = `${stem}-${n}`;
  taken.add(name);
  return name;
}

/** One group for each class and group name. Those of a class that name none share a group named after the class. */
function inferServedGroups(ingresses: readonly Ingress[], taken: Set<string>): Group[] {
  const found = new Map<string, Members>();
  for (const ingress of ingresses) {
    const className = classOf(ingress);
    if (!className) continue;
    const named = namedGroup(ingress)?.name ?? ingress.metadata.labels[GROUP_LABEL] ?? '';
    const key = JSON.stringify([className, named]);
    const members = found.get(key) ?? { className, named, ingresses: [] };
    members.ingresses.push(ingress);
    found.set(key, members);
  }
  // Names that were asked for are given out first.
  const sorted = [...found.values()].toSorted((a, b) => Number(!a.named) - Number(!b.named));
  return sorted.map(({ className, named, ingresses: members }) => {
    const { metadata, spec } = groupSchema.parse({
      metadata: { name: freeName(named || className, taken) },
      spec: {
        alb: inferAlb(
          members.map((member) => member.metadata.annotations),
          members.some((member) => member.spec.tls.length > 0),
        ),
        default: !named,
        allow: ['ForeignEndpoints', 'TargetGroupArns'],
      },
    });
    // These are set after parsing, because annotations may hold names that an IngressGroup could not.
    return { metadata, spec: { ...spec, ingressClassName: className, aliases: named ? [named] : [] } };
  });
}

/** Stands for the class of the Ingresses that have none, when the input does not say which is the default. */
export const NO_CLASS = 'no-class';

/** Whether the object is a merged Ingress that Braid wrote. Its routes are judged as fragments. */
export const isBraidsOutput = ({ metadata }: Ingress | GatewayObject): boolean => OUTPUT_LABEL in metadata.labels;

const isForBraid = (className: string, members: Ingress[]): boolean =>
  /^braid($|-)/.test(className) ||
  members.some(
    ({ metadata: { annotations, labels } }) =>
      annotations[GROUP_LABEL] ?? labels[GROUP_LABEL] ?? annotations[`${MERGE}config`],
  );

function admissionOnlyGroup({ name, spec }: InferredCoverage, taken: Set<string>): Group {
  const defaults = groupSchema.parse({
    metadata: { name: freeName(name, taken) },
    spec: { admissionOnly: { ingressClassNames: ['x'] } },
  });
  // These are set after parsing, because files may hold names that an IngressGroup could not.
  return { metadata: defaults.metadata, spec: { ...defaults.spec, ...spec } };
}

export interface InferenceInput {
  ingresses: readonly Ingress[];
  gatewayObjects: readonly GatewayObject[];
  /** The `spec.controller` of the IngressClasses that are known. */
  controllers?: ReadonlyMap<string, string>;
  /** Takes the AWS Load Balancer Controller's Ingresses as Braid would serve them, which shows their guards and redirects. */
  servesAlbs: boolean;
  /** The names that no inferred group may have. */
  takenNames?: string[];
}

/** Braid's own classes get groups with an ALB. Every other class, and each Gateway, is judged as its own controller serves it. */
export function inferGroups(input: InferenceInput): Group[] {
  const { ingresses, gatewayObjects, controllers, servesAlbs, takenNames } = input;
  const served: Ingress[] = [];
  const covered: InferredCoverage[] = [];
  for (const [className, members] of ingressesByClass(ingresses.filter((each) => !isBraidsOutput(each)))) {
    const dialect = dialectOf(className, members, controllers?.get(className));
    if (isForBraid(className, members) || (servesAlbs && dialect === 'alb')) served.push(...members);
    else covered.push(...coverageOfClass(className, members, dialect));
  }
  const taken = new Set(takenNames);
  return [
    ...inferServedGroups(served, taken),
    ...[...covered, ...coverageOfGateways(gatewayObjects)].map((each) => admissionOnlyGroup(each, taken)),
  ];
}

/** Files tell neither the account's quotas nor the kind of load balancer, so an inferred group is never full. */
export const withoutLimits = (profile: Profile): Profile => ({
  ...profile,
  limits: Object.fromEntries(
    Object.entries(profile.limits).map(([resource, limit]) => [resource, { ...limit, limit: Infinity }]),
  ),
});
