// A draft is a group as one of the importers (lbc.ts, nginx.ts, ingress-merge.ts, gke.ts, zalando.ts) proposes it. proposal.ts
// validates the drafts, and turns them into IngressGroups.
import type { Ingress } from '../../kube/ingress.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf } from '../../routing/route.ts';
import { albSettings } from '../../targets/alb/settings.ts';

/** Something that the user should know about an imported group. It is printed as a YAML comment. */
export interface Note {
  kind: 'source' | 'setting' | 'action' | 'sharing' | 'refused' | 'warning' | 'request' | 'skipped' | 'ingress';
  message: string;
  group?: string;
  /** The Ingress's `namespace/name`. */
  ingress?: string;
  code?: string;
  field?: string;
  sharing?: string;
  /** In a note of the kind `ingress`, of which each Ingress has one. */
  outcome?: 'same' | 'differs' | 'cannot move';
  url?: string;
  /** Where the request for `url` went, and where it will go. Each is null if no route matches. */
  before?: Destination | null;
  after?: Destination | null;
}

export interface Destination {
  ingress: string;
  /** `namespace/service:port`. */
  backend: string;
}

/** How the old controller chose among the routes that match a request. */
export type OldOrder = 'lbc' | 'merged-lbc' | 'merged-gce' | 'merged';

export interface Draft {
  /** The proposed name, which names.ts makes valid and unique. */
  name: string;
  /** What the members' annotations call the group. */
  alias?: string;
  source: string;
  /** The proposed spec, which has not been validated. */
  spec: Record<string, unknown>;
  /** The Ingresses, in the old controller's order. */
  members: Ingress[];
  /** How the old controller ranked routes, if that is known. */
  order?: OldOrder;
  /** The ports that the old controller served a member on. */
  portsOf?: (member: Ingress) => number[];
  /** False if the members are not to be told to name the group. */
  needsNaming?: boolean;
  /** A note of the kind `refused` or `warning` that names an Ingress counts toward its outcome. */
  notes: Note[];
}

export const confinedTo = (namespace: string): object => ({
  matchLabels: { 'kubernetes.io/metadata.name': namespace },
});

/** Sorts by an annotation's number times `sign`, lowest first, and then by `namespace/name`. */
export function ordered(members: Ingress[], annotation: string, sign: 1 | -1): Ingress[] {
  const rank = ({ metadata }: Ingress): number => sign * Number(metadata.annotations[annotation]) || 0;
  return members.toSorted((a, b) => rank(a) - rank(b) || compareText(keyOf(a.metadata), keyOf(b.metadata)));
}

export function groupedBy(ingresses: Ingress[], key: (ingress: Ingress) => unknown): [Ingress, ...Ingress[]][] {
  const found = new Map<string, [Ingress, ...Ingress[]]>();
  for (const ingress of ingresses) {
    const id = JSON.stringify(key(ingress));
    if (!found.get(id)?.push(ingress)) found.set(id, [ingress]);
  }
  return [...found.values()];
}

/** Adds each setting that a group can hold, and notes the others. */
export function withSettings(
  base: Record<string, unknown>,
  settings: Record<string, unknown>,
  notes: Note[],
): Record<string, unknown> {
  let alb = base;
  for (const [name, value] of Object.entries(settings)) {
    if (!value || (typeof value === 'object' && Object.keys(value).length === 0)) continue;
    const next = { ...alb, [name]: value };
    const fault = albSettings.safeParse(next).error?.issues[0];
    const field = `spec.alb.${name}`;
    if (fault)
      notes.push({
        kind: 'setting',
        field,
        message: `${JSON.stringify(value)} is left out: ${fault.message}. Set it by hand.`,
      });
    else alb = next;
  }
  return alb;
}
