// What becomes of annotations in a group that is merged into one Ingress, whose own come from the group.
import type { Group } from '../policy/group.ts';
import { contactOf, nameOf } from '../policy/messages.ts';
import { isObjectName } from '../policy/names.ts';
import { type Findings, listOf, problem, quote } from '../policy/problems.ts';
import { FALSE, SERVICE_PREFIXES, guardOf, isBookkeeping } from './controllers.ts';
import { BRAID, LBC, MERGE, annotationField } from './keys.ts';
import type { Annotated } from './reader.ts';
import { treatmentOf } from './table.ts';
import { MOST_CERTIFICATES, list, sortedSet } from './values.ts';

export const MANAGED_CERTIFICATES = 'networking.gke.io/managed-certificates';
const ALLOW_HTTP = 'kubernetes.io/ingress.allow-http';
/** With profile `gce`, they speak of the whole load balancer. */
export const GCE_SETTINGS = [
  'kubernetes.io/ingress.global-static-ip-name',
  'kubernetes.io/ingress.regional-static-ip-name',
  ALLOW_HTTP,
  'networking.gke.io/v1beta1.FrontendConfig',
];

interface Fate {
  /** `alb`: refused even if the group has the same, since it names backends, and bridges have other names. */
  kind: 'warned' | 'guard' | 'alb';
  unless?: RegExp;
}

/** Undefined for a key that means here what it means anywhere, or that is not meant for a controller. */
export function fateOf(key: string): Fate | undefined {
  if (![BRAID, LBC, MERGE].some((prefix) => key.startsWith(prefix))) {
    const guard = guardOf(key);
    return guard ? { kind: 'guard', unless: guard.unless } : isBookkeeping(key) ? undefined : { kind: 'warned' };
  }
  if (!key.startsWith(LBC)) return undefined;
  const name = key.slice(LBC.length);
  if (/^(actions|conditions|transforms)\./.test(name)) return { kind: 'alb' };
  if (/^(scheme$|wafv2-acl-(arn|name)$|security-groups$)/.test(name)) return { kind: 'guard', unless: /^none$/ };
  const treatment = treatmentOf(key, false);
  if (treatment?.kind === 'unsupported') return { kind: 'guard', unless: treatment.unless };
  return !treatment || treatment.kind === 'honoured' ? undefined : { kind: 'warned' };
}

function readCertificateNames(value: string, findings: Findings): string[] {
  const names = sortedSet(list.parse(value));
  if (names.length > MOST_CERTIFICATES) {
    const message = `${MANAGED_CERTIFICATES} has more than ${MOST_CERTIFICATES} names, which no load balancer holds. List fewer.`;
    findings.problems.push(problem('Invalid', annotationField(MANAGED_CERTIFICATES), message));
    return [];
  }
  const bad = names.filter((name) => !isObjectName(name));
  if (bad.length > 0) {
    const message = `${MANAGED_CERTIFICATES} has ${listOf(bad.map(quote))}, which cannot be an object's name. List ManagedCertificates of this namespace, with commas between them.`;
    findings.problems.push(problem('Invalid', annotationField(MANAGED_CERTIFICATES), message));
  }
  return names.filter(isObjectName);
}

export interface Merged {
  /** Something that guards access cannot be carried, so every route answers 503. */
  closed: boolean;
  carried?: Record<string, string[]>;
  /** The annotations that are read as in any group. */
  rest: Record<string, string>;
}

export function readMerged(annotations: Record<string, string>, group: Group, findings: Findings): Merged {
  const result: Merged = { closed: false, rest: {} };
  const gce = group.spec.ingress?.profile === 'gce';
  for (const [key, value] of Object.entries(annotations)) {
    const fate = fateOf(key);
    const field = annotationField(key);
    const theirs = group.spec.ingress?.annotations?.[key];
    const has = `${nameOf(group)} ${theirs === undefined ? 'does not set it' : `has ${quote(theirs)}`} in spec.ingress.annotations`;
    const ask = `ask ${contactOf(group)} for a group that has this value`;
    if (!fate) {
      if (theirs !== value) result.rest[key] = value;
    } else if (gce && key === MANAGED_CERTIFICATES) {
      const names = readCertificateNames(value, findings);
      if (names.length > 0) result.carried = { [key]: names };
    } else if (fate.kind === 'alb') {
      result.closed = true;
      const message = `${key} needs an ALB, and ${nameOf(group)} is merged into an Ingress. Remove it, or name a group that has an ALB.`;
      findings.problems.push(problem('Unsupported', field, message));
    } else if (gce && GCE_SETTINGS.includes(key)) {
      if (key === ALLOW_HTTP ? FALSE.test(value) === FALSE.test(theirs ?? '') : value === (theirs ?? '')) continue;
      // What was meant for HTTPS only is not served in the clear.
      result.closed ||= key === ALLOW_HTTP && FALSE.test(value);
      const message = `${key} is ${quote(value)}, but ${has}. Remove the annotation, or ${ask}.`;
      findings.problems.push(problem('SettingConflict', field, message));
    } else if (theirs === value) {
      continue;
    } else if (fate.kind === 'guard' && !fate.unless?.test(value)) {
      result.closed = true;
      const message = `the merged Ingress cannot carry ${key} for one fragment, and ignoring it would change who can reach what: it is ${quote(value)}, but ${has}. Remove it, keep this Ingress with its own controller, or ${ask}.`;
      findings.problems.push(problem('Unsupported', field, message));
    } else {
      const message = `the merged Ingress does not carry this key, so its controller never sees it. Remove it, or ${ask}.`;
      findings.warnings.push(problem('IgnoredAnnotation', field, message));
    }
  }
  return result;
}

/** For a Service that the controller reaches through a bridge. True if one of its annotations guards access. */
export function checkBridged({ name, field, annotations }: Annotated, findings: Findings): boolean {
  let closed = false;
  for (const [key, value] of Object.entries(annotations)) {
    if (!SERVICE_PREFIXES.some((prefix) => key.startsWith(prefix))) continue;
    const guard = guardOf(key);
    const lost = `${key} of Service ${quote(name)} is not carried to the Service that the controller is given`;
    if (guard && !guard.unless?.test(value)) {
      closed = true;
      const message = `${lost}, and ignoring it would change who can reach what. Remove it, or keep this Ingress with its own controller.`;
      findings.problems.push(problem('Unsupported', field, message));
    } else {
      const message = `${lost}, so it has no effect. Remove it. A port's name and appProtocol are carried.`;
      findings.warnings.push(problem('IgnoredAnnotation', field, message));
    }
  }
  return closed;
}
