// Tells, among the files that are found in a folder, templates and other files that are no manifests from broken manifests.
// The first are passed over, and the second are an error.
import { CLASS_ANNOTATION } from '../../annotations/keys.ts';
import { isMapping } from './documents.ts';
import type { InputError } from './error.ts';
import { type Manifest, metadataOf } from './objects.ts';

/** The markup of Helm, Jinja, ERB and ytt, outside comments. */
const MARKUP = /^[^#\n]*(\{\{|\{%|<%)|#@/m;
/** A variable of a template or a shell, or something that the reader is to fill in. */
const PLACEHOLDER = /\{\{|\$[{(A-Z]|<[^<>]+>|__\w+__|%\w+%|#\{|@\w+@/;

const hasKey = (text: string, key: string): boolean =>
  new RegExp(String.raw`(^|[{,])[^\w#\n]*${key}["']?\s*:`, 'm').test(text);

/** Whether one of the lines that an error points at has a placeholder. */
export function pointsAtPlaceholder({ reasons }: InputError, file: string, text: string): boolean {
  const lines = text.split(/\r\n?|\n/);
  return reasons.some((reason) =>
    PLACEHOLDER.test(lines[Number.parseInt(reason.slice(file.length + 1), 10) - 1] ?? ''),
  );
}

/** Whether a file that cannot be parsed is still to be rendered. */
export const isTemplate = (error: InputError, file: string, text: string): boolean =>
  MARKUP.test(text) || pointsAtPlaceholder(error, file, text);

/** Says what a file that cannot be parsed is instead of a manifest, or gives undefined if it is a broken one. */
export function whyNoManifest(error: InputError, file: string, text: string): string | undefined {
  if (isTemplate(error, file, text)) return 'it is a template';
  const isManifest =
    hasKey(text, 'apiVersion') || /kind["']?\s*:\s*["']?(Ingress|HTTPRoute|GRPCRoute|Gateway)/.test(text);
  return isManifest && (hasKey(text, 'kind') || hasKey(text, 'metadata')) ? undefined : 'it is no Kubernetes manifest';
}

/** Whether the object's name, class or hosts are still to be filled in. YAML reads `{{ x }}` as a mapping, and not as text. */
export function isUnrendered({ value }: Manifest): boolean {
  const { name, namespace, annotations } = metadataOf(value);
  const { ingressClassName, hostnames, rules } = isMapping(value.spec) ? value.spec : {};
  const hosts = Array.isArray(rules) ? rules.map((rule) => isMapping(rule) && rule.host) : [];
  const classes = [ingressClassName, isMapping(annotations) && annotations[CLASS_ANNOTATION]];
  return [name, namespace, ...classes, hostnames, ...hosts]
    .flat()
    .some((each) => isMapping(each) || (typeof each === 'string' && PLACEHOLDER.test(each)));
}
