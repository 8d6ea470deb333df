// An Ingress with a misspelt class is nobody's, and no webhook sees it. Only the command line can tell its author.
import { CLASS_ANNOTATION, annotationField } from '../annotations/keys.ts';
import type { Group } from '../group/group.ts';
import { type Problem, problem, quote } from '../group/problems.ts';
import { type GatewayRoute, isGatewayRoute } from '../kube/gateway.ts';
import type { Ingress } from '../kube/ingress.ts';
import { profileOf } from '../registry.ts';
import { memoize } from '../routing/memoize.ts';
import { classOf } from '../sources/ingress/membership.ts';
import type { MergedGroup } from '../targets/ingress/settings.ts';

/** One typo turns a shorter name into another real one, such as alb into nlb. */
const MIN_LENGTH_FOR_TYPOS = 4;
/** What tells the classes of sibling installs apart: braid-a and braid-b, braid and braid2. */
const SERIAL_SUFFIX = /(-[a-z]|-?\d+)$/;

/** Whether one character was added, dropped or replaced, or two neighbours were swapped. */
function isOneTypoApart(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const restsMatch = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && restsMatch(2, 2);
  return swapped || restsMatch(1, 1) || restsMatch(1, 0) || restsMatch(0, 1);
}

/** This is stricter than `nearest`, because real classes are often alike, such as braid-internal and braid-external. */
function isNearMiss(written: string, known: string): boolean {
  const plain = written.trim().toLowerCase().replaceAll('_', '-');
  if (plain === known) return true;
  if (known.length < MIN_LENGTH_FOR_TYPOS || plain.replace(SERIAL_SUFFIX, '') === known.replace(SERIAL_SUFFIX, ''))
    return false;
  return isOneTypoApart(plain, known);
}

const classesCoveredBy = memoize((group: Group) => profileOf(group).coverage?.ingressClassNames ?? []);

/** A warning if no group mentions the Ingress's class, and it is a near miss of a group's class or of `braid`. */
export function misspeltClass(ingress: Ingress | GatewayRoute, groups: readonly Group[]): Problem[] {
  if (isGatewayRoute(ingress)) return [];
  const written = classOf(ingress);
  const served = [...groups.map(({ spec }) => spec.ingressClassName), 'braid'];
  if (served.includes(written ?? '')) return [];
  const foreign = groups.flatMap(({ spec }: MergedGroup) => [spec.shadowClass, spec.ingress?.className]);
  const covered = groups.flatMap((group) => classesCoveredBy(group));
  if (!written || [...covered, ...foreign].includes(written)) return [];
  const meant = [...new Set([...served, ...covered])].find((known) => isNearMiss(written, known));
  if (!meant) return [];
  const field = ingress.metadata.annotations[CLASS_ANNOTATION]
    ? annotationField(CLASS_ANNOTATION)
    : 'spec.ingressClassName';
  const message = `no IngressGroup has the class ${quote(written)}, so Braid would not serve this Ingress. Did you mean "${meant}"?`;
  return [problem('UnknownClass', field, message)];
}
