// What Braid writes to an Ingress: its address, its group label, and the annotations with its problems and its state.
import type { FragmentStatus, StatusWrite } from '../../core/source.ts';
import { GROUP_LABEL, PROBLEM_ANNOTATION, STATE_ANNOTATION } from '../../group/keys.ts';
import { type Code, formatProblem, type Problem, shorten } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { stateOf, stateValue } from './state.ts';

const MAX_LINES = 10;
/** Each line also becomes an Event, whose message holds about this much. */
const LONGEST_LINE = 1000;

export const addressesOf = ({ status }: Ingress): string[] =>
  (status?.loadBalancer?.ingress ?? []).map(({ hostname, ip }) => hostname ?? ip ?? '');

export const showsProblem = ({ metadata }: Ingress, code: Code): boolean =>
  metadata.annotations[PROBLEM_ANNOTATION]?.includes(`: ${code}: `) ?? false;

function addressesPatch({ status }: Ingress, address: FragmentStatus['address']) {
  const shown = status?.loadBalancer?.ingress ?? [];
  if (address === undefined) return undefined;
  if (address === null) return shown.length > 0 ? { loadBalancer: { ingress: null } } : undefined;
  // The API server refuses a hostname with capitals, and an ALB's may have some.
  const desired: { hostname?: string; ip?: string } =
    'hostname' in address ? { hostname: address.hostname.toLowerCase() } : address;
  const same = shown.length === 1 && shown[0]?.hostname === desired.hostname && shown[0]?.ip === desired.ip;
  return same ? undefined : { loadBalancer: { ingress: [desired] } };
}

/** While a version is pending, the state of an earlier one is removed. A rollback to that would otherwise pass for served. */
function statePatch(ingress: Ingress, { group, state }: FragmentStatus) {
  const { metadata } = ingress;
  if (group === null || state === null)
    return STATE_ANNOTATION in metadata.annotations ? { [STATE_ANNOTATION]: null } : undefined;
  const isRelabelled = group !== undefined && group !== metadata.labels[GROUP_LABEL];
  const patched = isRelabelled ? { ...ingress, metadata: { ...metadata, labels: { [GROUP_LABEL]: group } } } : ingress;
  if (state === undefined || stateOf(patched) === state) return undefined;
  return { [STATE_ANNOTATION]: stateValue(patched, state) };
}

function problemLines(problems: Problem[]) {
  const codes = new Map(problems.map((each) => [shorten(formatProblem(each), LONGEST_LINE), each.code]));
  const lines = [...codes].toSorted(([a], [b]) => (a < b ? -1 : 1)).slice(0, MAX_LINES);
  const more = codes.size > lines.length ? [`and ${codes.size - lines.length} more`] : [];
  return { lines, text: [...lines.map(([line]) => line), ...more].join('\n') };
}

/**
 * Returns the merge patch for `ingresses/status`, and the problems that need an Event, or undefined if nothing changes.
 * The annotation records which problems the owner has been told of, so a restart repeats no Event.
 */
export function statusWrite(
  ingress: Ingress,
  { group, address, problems, state }: FragmentStatus,
): StatusWrite | undefined {
  const { resourceVersion, labels, annotations } = ingress.metadata;
  const reported = annotations[PROBLEM_ANNOTATION];
  const { lines, text } = problemLines(problems ?? []);
  const haveProblemsChanged = problems !== undefined && reported !== (text || undefined);
  const hasLabelChanged = group !== undefined && labels[GROUP_LABEL] !== (group ?? undefined);
  const status = addressesPatch(ingress, address);
  const stateChange = statePatch(ingress, { group, state });
  if (!haveProblemsChanged && !hasLabelChanged && !status && !stateChange) return undefined;
  const changedAnnotations = { ...(haveProblemsChanged && { [PROBLEM_ANNOTATION]: text || null }), ...stateChange };
  const known = new Set(reported?.split('\n'));
  return {
    patch: {
      metadata: {
        // This is a precondition, so that a decision about one version is never written onto a newer one.
        resourceVersion,
        ...(hasLabelChanged && { labels: { [GROUP_LABEL]: group } }),
        ...((haveProblemsChanged || stateChange) && { annotations: changedAnnotations }),
      },
      ...(status && { status }),
    },
    news: lines.filter(([line]) => !known.has(line)).map(([message, reason]) => ({ reason, message })),
  };
}
