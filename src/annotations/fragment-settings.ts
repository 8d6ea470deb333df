// Checks every annotation of an Ingress against the annotation table, and reads those that apply on any kind of target.
import { NAMESPACE_GLOB } from '../group/group.ts';
import { contactOf, describeGroup } from '../core/messages.ts';
import { type Findings, problem, quote } from '../group/problems.ts';
import type { GroupSetting } from './group-settings.ts';
import {
  type Annotation,
  type AnnotationProblem,
  type PlainHttp,
  emptyValueProblem,
  ignoredWarning,
  checkUnsupportedKey,
  checkUnknownKey,
  tooLongProblem,
} from './key-checks.ts';
import { LBC, LOAD_BALANCER_NAME, MERGE, annotationField } from './keys.ts';
import { ALLOW_HTTP, MANAGED_CERTIFICATES, checkGceSetting, readCertificateNames } from './gce.ts';
import { MAX_VALUE_LENGTH } from './reader.ts';
import { FALSE, type Row, isBlank, isOff } from './table-row.ts';
import { columnOf, entryOf } from './table.ts';
import { list, sortedSet } from './values.ts';
import { PROBLEM_ANNOTATION, SHARE_WITH } from '../group/keys.ts';
import type { Ingress } from '../kube/ingress.ts';
import type { Policy } from '../core/policy.ts';
import type { Profile } from '../core/profile.ts';
import { isReadByNginxDialect } from './nginx-dialect.ts';

/** What a fragment's annotations ask for. */
export interface FragmentSettings {
  order: number;
  /**
   * Every route must answer 503, because it would be unsafe to serve it without an annotation that Braid cannot honour.
   */
  failClosed: boolean;
  /** That annotation is a guard. A merged group also fails closed for others, such as a canary's. */
  lostGuard: boolean;
  /** Namespace names and globs, from `share-with`. */
  shareWith?: string[];
  /** The values that the fragment adds to annotations of the merged Ingress, by key. */
  carried?: Record<string, string[]>;
}

/** Reads the order that breaks ties between fragments. A lower `group.order` wins, and so does a higher `priority`. */
function readOrder(annotations: Record<string, string>, findings: Findings): number {
  for (const [key, sign, most] of [
    [`${LBC}group.order`, 1, 1000],
    [`${MERGE}priority`, -1, 2 ** 31],
  ] as const) {
    const text = annotations[key];
    if (text === undefined || text.length > MAX_VALUE_LENGTH) continue;
    // The lowest order of all is kept for closures.
    if (/^[-+]?\d+$/.test(text) && Math.abs(Number(text)) <= most)
      return Math.max(sign * Number(text), 1 - 2 ** 31) || 0;
    findings.problems.push(
      problem(
        'Invalid',
        annotationField(key),
        `${key} is ${quote(text)}. Give a whole number from -${most} to ${most}.`,
      ),
    );
  }
  return 0;
}

const MAX_SHARED_WITH = 64;

/** Reads `share-with`. A malformed value is reported, and shares with nobody. */
function readShareWith(annotations: Record<string, string>, findings: Findings): string[] | undefined {
  const text = annotations[SHARE_WITH] ?? '';
  if (text.length > MAX_VALUE_LENGTH) return undefined;
  const globs = sortedSet(list.parse(text));
  const bad = globs.find((glob) => !NAMESPACE_GLOB.test(glob));
  if (bad === undefined && globs.length <= MAX_SHARED_WITH) return globs.length > 0 ? globs : undefined;
  const fault = bad === undefined ? `has more than ${MAX_SHARED_WITH} entries` : `has ${quote(bad)}`;
  const message = `${SHARE_WITH} ${fault}. List namespace names, or globs such as pr-*, with commas between them.`;
  findings.problems.push(problem('Invalid', annotationField(SHARE_WITH), message));
  return undefined;
}

/** Whether a merged group keeps the Ingress's routes off plain HTTP, whatever other controllers' keys on it say. */
function isMergedHttpsOnly({ spec }: Ingress, { output }: Profile): boolean {
  const groupValue = output?.annotations ?? {};
  if (output?.profile === 'gce') return FALSE.pattern.test(groupValue[ALLOW_HTTP] ?? '');
  return Object.entries(groupValue).some(([key, value]) => {
    const row = entryOf(key, value)?.row;
    return row?.https !== undefined && !isOff(row, value) && (row.https === 'always' || spec.tls.length > 0);
  });
}

/** Checks an annotation that sets something on the whole ALB. Returns undefined if it agrees with the group. */
function checkAlbSetting(annotation: Annotation, row: Row, setting: GroupSetting): AnnotationProblem | undefined {
  const { key, value, group, profile } = annotation;
  if (row.guard && isBlank(value)) return emptyValueProblem(annotation, true);
  const groupValue = profile.loadBalancer && setting.valueIn(profile.loadBalancer, key);
  if (value === 'internal' && setting.field === 'spec.alb.scheme' && profile.loadBalancer?.globalAccelerator?.length) {
    const message = `${key} is "internal", but ${describeGroup(group)} has spec.alb.globalAccelerator, which opens its load balancer to the internet. Name another group, or remove the annotation if the routes may be public.`;
    return { severity: 'closed', code: 'SettingConflict', message };
  }
  if (setting.agrees(value, groupValue)) return undefined;
  // The old load balancer and the new one exist side by side, so their names cannot agree.
  if (key === LOAD_BALANCER_NAME && group.spec.shadowClass !== undefined) {
    return ignoredWarning(
      annotation,
      `, and takes ${quote(value)} for the name of the old load balancer. Remove the annotation when you change the class, and not before.`,
    );
  }
  return {
    severity: row.guard && !isOff(row, value) ? 'closed' : 'problem',
    code: 'SettingConflict',
    message: `${key} is ${quote(value)}, but ${describeGroup(group)} ${groupValue === undefined ? 'does not set' : `has ${quote(groupValue)} in`} ${setting.field}. Remove the annotation, name another group, or ask ${contactOf(group)} for a group with that setting.`,
  };
}

/** Returns undefined if Braid honours the annotation, or if it is another tool's. */
function checkIngressAnnotation(annotation: Annotation): AnnotationProblem | undefined {
  const { key, value, profile } = annotation;
  if (profile.dialect === 'nginx' && isReadByNginxDialect(key))
    return value.length > MAX_VALUE_LENGTH ? tooLongProblem(annotation) : undefined;
  const entry = entryOf(key, value);
  // The merged Ingress has the group's annotations, so its controller does see this one.
  if (profile.output?.annotations?.[key] === value && !entry?.row.namesBackends) return undefined;
  if (!entry) return checkUnknownKey(annotation);
  const { row } = entry;
  if (row.serviceOnly) return ignoredWarning(annotation, ', which its controller reads only on a Service. Remove it.');
  const column = columnOf(profile);
  const support = row[column];
  if (support !== 'honoured' && support !== 'setting') return checkUnsupportedKey(annotation, entry);
  if (column === 'gce' && support === 'setting') return checkGceSetting(annotation);
  const hasOwnLimit = key === PROBLEM_ANNOTATION || key === MANAGED_CERTIFICATES;
  if (value.length > MAX_VALUE_LENGTH && !hasOwnLimit) return tooLongProblem(annotation);
  if (row.placement && isBlank(value)) return emptyValueProblem(annotation, false);
  return row.setting && checkAlbSetting(annotation, row, row.setting);
}

/** Whether an annotation that makes routes fail closed may be a guard. A canary or a regex, for example, is none. */
function mayGuard(key: string, value: string): boolean {
  const row = entryOf(key, value)?.row;
  return !row || row.guard === true || row.alb === 'closed';
}

function readCarried(
  annotations: Record<string, string>,
  profile: Profile,
  findings: Findings,
): FragmentSettings['carried'] {
  const value = columnOf(profile) === 'gce' ? annotations[MANAGED_CERTIFICATES] : undefined;
  const names = value === undefined ? [] : readCertificateNames(value, findings);
  return names.length > 0 ? { [MANAGED_CERTIFICATES]: names } : undefined;
}

/** `albPlainHttp` says how an ALB treats the fragment's requests on plain HTTP. It is absent for a merged group. */
export function readFragmentSettings(
  ingress: Ingress,
  { group, profile }: Policy,
  findings: Findings,
  albPlainHttp?: PlainHttp,
): FragmentSettings {
  const { annotations } = ingress.metadata;
  const context = {
    group,
    profile,
    siblings: annotations,
    siblingCount: Object.keys(annotations).length,
    tls: ingress.spec.tls.length > 0,
    plainHttp: albPlainHttp ?? (isMergedHttpsOnly(ingress, profile) ? 'never' : 'served'),
  };
  let failClosed = false;
  let lostGuard = false;
  for (const [key, value] of Object.entries(annotations)) {
    const found = checkIngressAnnotation({ key, value, ...context });
    if (!found) continue;
    const { severity, code, message } = found;
    failClosed ||= severity === 'closed';
    lostGuard ||= severity === 'closed' && (!profile.output || mayGuard(key, value));
    findings[severity === 'warning' ? 'warnings' : 'problems'].push(problem(code, annotationField(key), message));
  }
  return {
    order: readOrder(annotations, findings),
    failClosed,
    lostGuard,
    shareWith: readShareWith(annotations, findings),
    carried: readCarried(annotations, profile, findings),
  };
}
