// Words the problem or the warning for one annotation, of an Ingress or of a backend's Service, from its row in the
// annotation table.
import type { Group } from '../group/group.ts';
import { contactOf, describeGroup } from '../core/messages.ts';
import { type Code, quote } from '../group/problems.ts';
import { LBC, NGINX, SHARED_PREFIX } from './keys.ts';
import { MAX_VALUE_LENGTH } from './reader.ts';
import { intendedEntry, suggestedKey, splitKey } from './misspelt-keys.ts';
import { isBlank, isOff } from './table-row.ts';
import { type Entry, columnOf, entryOf, isReadOnServices } from './table.ts';
import type { Profile } from '../core/profile.ts';
import { isReadByNginxDialect } from './nginx-dialect.ts';

/**
 * What becomes of a fragment's requests on plain HTTP. They are all `served`, or `never` served. With `withoutTls`,
 * those for the hosts of `spec.tls` are redirected and the others are served. With `tlsOnly`, all are redirected
 * because `spec.tls` has every host.
 */
export type PlainHttp = 'served' | 'withoutTls' | 'tlsOnly' | 'never';

/** One annotation, with the object and the group that it is checked in. */
export interface Annotation {
  key: string;
  value: string;
  group: Group;
  profile: Profile;
  /** All the annotations of its object. */
  siblings: Record<string, string>;
  /** The number of `siblings`, counted once for the object. */
  siblingCount: number;
  /** The name of the Service that has the annotation. It is absent on an Ingress. */
  service?: string;
  /** Whether the Ingress has `spec.tls`. This field and the next are absent on a Service. */
  tls?: boolean;
  plainHttp?: PlainHttp;
}

/** What is wrong with an annotation. */
export interface AnnotationProblem {
  /** A `problem` refuses the Ingress. With `closed`, a stored Ingress's routes also answer 503. */
  severity: 'warning' | 'problem' | 'closed';
  code: Code;
  message: string;
}

const subjectOf = ({ key, service }: Annotation): string =>
  service === undefined ? key : `${key} of Service ${quote(service)}`;

/** `rest` continues the sentence "Braid ignores KEY". */
export const ignoredWarning = (annotation: Annotation, rest: string): AnnotationProblem => ({
  severity: 'warning',
  code: 'IgnoredAnnotation',
  message: `Braid ignores ${subjectOf(annotation)}${rest}`,
});

export const tooLongProblem = ({ key }: Annotation): AnnotationProblem => ({
  // The value is not read, and it may have been meant to guard access.
  severity: 'closed',
  code: 'Invalid',
  message: `${key} is longer than ${MAX_VALUE_LENGTH} characters. Shorten it.`,
});

export const emptyValueProblem = (annotation: Annotation, failsClosed: boolean): AnnotationProblem => ({
  severity: failsClosed ? 'closed' : 'problem',
  code: 'Invalid',
  message: `${subjectOf(annotation)} is empty, as when a template's value is missing. Give it a value, or remove it.`,
});

/** Returns a clause that says what a merged group's `spec.ingress.annotations` has for the key. */
export function groupHas({ key, group, profile }: Annotation): string {
  const groupValue = profile.output?.annotations?.[key];
  return `${describeGroup(group)} ${groupValue === undefined ? 'does not set it' : `has ${quote(groupValue)}`} in spec.ingress.annotations`;
}

/**
 * Finds the key that this one refines, as `canary-weight` refines `canary`. It must be switched on, either on the same
 * object or in a merged group's annotations.
 */
function mainKeyOf({ siblings, profile }: Annotation, { row, controller }: Entry): string | undefined {
  const isOn = (key: string, value: string | undefined): boolean => {
    const mainKey = value === undefined ? undefined : entryOf(key, value);
    return mainKey !== undefined && !isOff(mainKey.row, value ?? '');
  };
  return controller.prefixes
    .flatMap((prefix) => (row.refines ?? []).map((name) => prefix + name))
    .find((key) => isOn(key, siblings[key]) || isOn(key, profile.output?.annotations?.[key]));
}

/** Lists what the author can do instead in this group, the most specific advice first. */
function adviceFor({ key, group, profile, service }: Annotation, { prefix, row }: Entry): string {
  const column = columnOf(profile);
  const instead = column === 'gce' ? (row.feature?.gce ?? row.feature?.merged) : row.feature?.[column];
  const others: string[] = [];
  if (column !== 'alb' && (row.alb === 'honoured' || row.alb === 'setting'))
    others.push('name a group that has an ALB');
  else if (column === 'merged' && profile.output && service !== undefined && prefix !== LBC)
    others.push(`move the Ingress and the Service to namespace "${profile.output.namespace}", which needs no bridge`);
  else if (
    column === 'merged' &&
    profile.output &&
    service === undefined &&
    !row.feature?.perRoute &&
    !row.changesMatching
  )
    others.push(`ask ${contactOf(group)} for a group that has this value`);
  if (column === 'alb' && service === undefined && isReadByNginxDialect(key))
    others.push('name a group with the dialect nginx');
  others.push('keep this Ingress with its own controller');
  if (!instead) return `Remove it if you can do without it, or ${others.join(', or ')}.`;
  return `Remove it, and ${instead}. Or ${others.join(', or ')}.`;
}

function refusalMessage(annotation: Annotation, entry: Entry): string {
  const { group, profile, service, value } = annotation;
  // The start of a snippet, with its line breaks escaped, would tell its author nothing.
  const asked = `${subjectOf(annotation)} is ${value.includes('\n') ? 'set' : quote(value)}`;
  let reason = `which Braid cannot honour on ${profile.loadBalancer ? 'an' : "the group's"} ${profile.noun}`;
  if (profile.output) {
    if (entry.row.namesBackends) reason = `which needs an ALB, and ${describeGroup(group)} is merged into an Ingress`;
    else if (service !== undefined) reason = "which the merged Ingress's controller would not see";
    else reason = `but a merged Ingress cannot carry it for one fragment, and ${groupHas(annotation)}`;
  }
  return `${asked}, ${reason}. Without it, ${entry.row.feature?.loss}. ${adviceFor(annotation, entry)}`;
}

function isOnInGroup({ key, profile, service }: Annotation): boolean {
  const groupValue = service === undefined ? profile.output?.annotations?.[key] : undefined;
  const row = groupValue === undefined ? undefined : entryOf(key, groupValue)?.row;
  return row !== undefined && !isOff(row, groupValue ?? '');
}

/**
 * Checks a value that turns off what the merged group turns on. Being guarded more than was asked is only a warning.
 */
function checkTurnedOff(annotation: Annotation, { row }: Entry): AnnotationProblem {
  const applies = `${groupHas(annotation)}, which applies to these routes too. Remove it, or name another group.`;
  if (row.guard || row.https) return ignoredWarning(annotation, `: ${applies}`);
  const message = `${annotation.key} is ${quote(annotation.value)}, but ${applies}`;
  return { severity: 'problem', code: 'Unsupported', message };
}

/** Checks a key whose support on the group's target is `warned`, `refused` or `closed`. */
export function checkUnsupportedKey(annotation: Annotation, entry: Entry): AnnotationProblem {
  const { group, profile, value, service, siblings, tls, plainHttp } = annotation;
  const { row } = entry;
  const support = row[columnOf(profile)];
  if (support === 'warned') {
    // A Service's key may be there for another load balancer, or for a mesh.
    if (service !== undefined) return ignoredWarning(annotation, ", so it changes nothing for this Ingress's routes.");
    if (profile.dialect === 'nginx')
      return ignoredWarning(
        annotation,
        ', so it changes nothing on the ALB. Remove it once ingress-nginx no longer serves this Ingress.',
      );
    if (!profile.output) return ignoredWarning(annotation, ', so it changes nothing. Remove it.');
    const ask = `ask ${contactOf(group)} for a group that has this value`;
    return ignoredWarning(annotation, `: the merged Ingress's controller never sees it. Remove it, or ${ask}.`);
  }
  const failsClosed = support === 'closed';
  if (
    profile.dialect === 'nginx' &&
    row.https &&
    entry.prefix === SHARED_PREFIX &&
    (isOff(row, value) || row.https === 'withTls')
  )
    return ignoredWarning(annotation, `, as ingress-nginx does. It reads ${NGINX}${entry.name}.`);
  if (failsClosed && value.length > MAX_VALUE_LENGTH) return tooLongProblem(annotation);
  if (failsClosed && isBlank(value)) return emptyValueProblem(annotation, true);
  if (row.https === 'withTls' && isOff(row, value) && (plainHttp === 'tlsOnly' || plainHttp === 'withoutTls')) {
    const message = `${annotation.key} is ${quote(value)}, but on an ALB the hosts of spec.tls redirect to HTTPS. To serve them on HTTP too, name that listener in ${LBC}listen-ports. Otherwise remove it.`;
    return { severity: 'problem', code: 'Unsupported', message };
  }
  if (isOff(row, value) && isOnInGroup(annotation)) return checkTurnedOff(annotation, entry);
  if (isOff(row, value))
    return ignoredWarning(
      annotation,
      `, whose value ${quote(value)} asks for nothing. Remove it${profile.dialect === 'nginx' ? ' once ingress-nginx no longer serves this Ingress' : ''}.`,
    );
  if (row.https && !failsClosed) {
    const isKeptOff = plainHttp === 'never' || plainHttp === 'tlsOnly';
    if (isKeptOff || (plainHttp === 'withoutTls' && row.https === 'withTls'))
      return ignoredWarning(annotation, ': these routes are kept off plain HTTP anyway. Remove it.');
    if (row.https === 'withTls' && !tls)
      return ignoredWarning(annotation, ', which does nothing without spec.tls. Remove it.');
  }
  const severity = failsClosed ? 'closed' : 'problem';
  if (row.refines) {
    const mainKey = mainKeyOf(annotation, entry);
    if (!mainKey) return ignoredWarning(annotation, `, which does nothing without ${row.refines[0]}. Remove it.`);
    // The main key's own refusal has the advice.
    const isHonoured = profile.dialect === 'nginx' && isReadByNginxDialect(mainKey);
    if (!isHonoured && mainKey in siblings && siblings[mainKey] !== profile.output?.annotations?.[mainKey]) {
      const message = `${subjectOf(annotation)} goes with ${mainKey}, which Braid cannot honour here. Remove both.`;
      return { severity, code: 'Unsupported', message };
    }
  }
  return { severity, code: 'Unsupported', message: refusalMessage(annotation, entry) };
}

/** Checks a key that is not in the table. Returns undefined if it is another tool's. */
export function checkUnknownKey(annotation: Annotation): AnnotationProblem | undefined {
  const { key, profile, service } = annotation;
  const split = splitKey(key);
  if (!split) return undefined;
  const meant = intendedEntry(split, annotation.siblingCount);
  const unknown = `Braid does not know ${subjectOf(annotation)}`;
  if (!meant)
    return {
      severity: 'warning',
      code: 'UnknownAnnotation',
      message: `${unknown}, and ignores it. Correct it, or remove it.`,
    };

  const { row } = meant;
  const spelling = suggestedKey(meant, split);
  // On an ALB the right spelling of another controller's key would be refused too, so say what works.
  const instead = profile.loadBalancer && row.alb !== 'honoured' && row.alb !== 'setting' && row.feature?.alb;
  const suggestion = `Did you mean ${spelling}?${instead ? ` On an ALB, ${instead}.` : ''}`;
  if (row.guard && (service === undefined || isReadOnServices(split.prefix))) {
    const message = `${unknown}. It looks like a key that limits who reaches the routes, so it cannot be ignored. ${suggestion}`;
    return { severity: 'closed', code: 'Invalid', message };
  }
  if (row.placement && service === undefined) {
    const message = `${unknown}. It looks like a key that picks the load balancer, so it cannot be ignored. ${suggestion}`;
    return { severity: 'problem', code: 'Invalid', message };
  }
  return { severity: 'warning', code: 'UnknownAnnotation', message: `${unknown}, and ignores it. ${suggestion}` };
}
