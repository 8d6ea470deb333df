// The target of a group that sets `spec.admissionOnly`. Another controller serves its routes, and Braid only judges them.
import * as z from 'zod';
import type { GroupFinding, Profile } from '../../core/profile.ts';
import { clash } from '../../core/verdict/group-clashes.ts';
import { type Rule, withRules } from '../../group/cel.ts';
import { type CommonSpec, dnsName, type Group } from '../../group/group.ts';
import { quote } from '../../group/problems.ts';
import type { TargetKind } from '../kind.ts';

const gateway = z.strictObject({
  namespace: dnsName.max(63).describe("The Gateway's namespace."),
  name: dnsName.describe("The Gateway's name."),
});

const settings = withRules(
  z.strictObject({
    ingressClassNames: z.array(dnsName).max(32).optional().describe('The classes whose Ingresses are judged.'),
    gateways: z
      .array(gateway)
      .max(32)
      .optional()
      .describe('The Gateways whose HTTPRoutes and GRPCRoutes are judged, with those of their ListenerSets.'),
  }),
  {
    rule: '(has(self.ingressClassNames) && size(self.ingressClassNames) > 0) || (has(self.gateways) && size(self.gateways) > 0)',
    message: 'admissionOnly needs ingressClassNames or gateways',
    holds: ({ ingressClassNames = [], gateways = [] }) => ingressClassNames.length + gateways.length > 0,
  },
);

type Settings = z.output<typeof settings>;
type Spec = CommonSpec & { admissionOnly?: Settings };

/** These fields need a load balancer of Braid's. */
const SERVING_FIELDS = ['shadowClass', 'blocks', 'requirements', 'evictedNamespaces'] as const;

const specRules: Rule<Spec>[] = [
  {
    rule: "!has(self.admissionOnly) || self.enforcement != 'Evict'",
    message: 'enforcement cannot be Evict with admissionOnly, because Braid serves nothing there: use Warn or Deny',
    holds: ({ admissionOnly, enforcement }) => !admissionOnly || enforcement !== 'Evict',
  },
  ...SERVING_FIELDS.map((field) => ({
    rule: `!has(self.admissionOnly) || !has(self.${field})`,
    message: `${field} cannot be set with admissionOnly, because Braid serves nothing there`,
    holds: (spec: Spec) => !spec.admissionOnly || spec[field] === undefined,
  })),
  {
    rule: '!has(self.admissionOnly) || !has(self.admissionOnly.ingressClassNames) || !(self.ingressClassName in self.admissionOnly.ingressClassNames)',
    message:
      "admissionOnly.ingressClassNames must be other controllers' classes; ingressClassName only picks the install of Braid",
    holds: ({ admissionOnly, ingressClassName }) => !admissionOnly?.ingressClassNames?.includes(ingressClassName),
  },
  {
    rule: "!has(self.dialect) || has(self.admissionOnly) || (has(self.alb) && self.dialect in ['alb', 'nginx'])",
    message: 'dialect needs admissionOnly, or is alb or nginx in a group with alb',
    holds: (spec: Spec) =>
      spec.dialect === undefined ||
      spec.admissionOnly !== undefined ||
      ('alb' in spec && ['alb', 'nginx'].includes(spec.dialect)),
  },
];

function coverageOf({ spec }: Group & { spec: Spec }) {
  const { ingressClassNames = [], gateways = [] } = spec.admissionOnly ?? {};
  const dialect = spec.dialect ?? 'generic';
  return { ingressClassNames, gateways: gateways.map(({ namespace, name }) => `${namespace}/${name}`), dialect };
}

const namesOf = ({ metadata, spec }: Group): string[] => [metadata.name, ...(spec.aliases ?? [])];

/** Two groups that cover the same objects would each refuse what the other's policy allows. */
function coveredTwice(group: Group, other: Group): GroupFinding[] {
  const [own, theirs] = [coverageOf(group), coverageOf(other)];
  const areTwoAlbs =
    own.dialect === 'alb' && theirs.dialect === 'alb' && !namesOf(group).some((name) => namesOf(other).includes(name));
  const fields = areTwoAlbs ? (['gateways'] as const) : (['ingressClassNames', 'gateways'] as const);
  return fields.flatMap((field) =>
    own[field].flatMap((name, at) => {
      const message = `group "${other.metadata.name}" covers ${quote(name)} already. Edit that group, or take ${quote(name)} out of it first.`;
      return theirs[field].includes(name)
        ? clash(other, `${field} ${name}`, `spec.admissionOnly.${field}[${at}]`, message)
        : [];
    }),
  );
}

const profile = (group: Group): Profile => ({
  specKey: 'admissionOnly',
  noun: 'admission-only group',
  coverage: coverageOf(group),
  plainPath: 'prefix',
  readsGlobs: false,
  listeners: [],
  tlsFrom: 'secrets',
  resolvesNames: true,
  limits: {},
  baseline: [],
  inspect: () => [],
  substitute: (route) => route,
  resourceRequestsOf: () => [],
  checkSettings: () => [],
  clashesWith: (other) => coveredTwice(group, other),
});

export const admissionOnlyKind: TargetKind<'admissionOnly', Settings> = {
  key: 'admissionOnly',
  settings: settings.describe(
    'Build nothing, and judge the Ingresses and Gateway routes that other controllers serve.',
  ),
  immutableFields: [],
  specRules,
  profile,
  load: async () => (await import('./target.io.ts')).createAdmissionOnlyTarget,
};
