// Chooses what the watch cache keeps of an Ingress. Any namespace can store large Ingresses, and most are not Braid's.
import * as z from 'zod';
import { cachedServiceAnnotations } from '../../annotations/cached-service.ts';
import { CLASS_ANNOTATION } from '../../annotations/keys.ts';
import { splitKey } from '../../annotations/misspelt-keys.ts';
import type { OtherClasses } from '../../core/source.ts';
import { OUTPUT_LABEL, PROBLEM_ANNOTATION, STATE_ANNOTATION } from '../../group/keys.ts';
import { type Ingress, ingressSchema } from '../../kube/ingress.ts';
import { fullServiceSchema } from '../../kube/objects.ts';
import { createValueSharer } from '../../routing/shared-values.ts';
import { classOf } from './membership.ts';

const LONGEST_CLASS = 253;
/** Stands for a value of which it only matters that it is set. No class can have this name. */
const LONG_VALUE = '(long)';
/** The keys of tools that act on a fragment's hosts. They are kept, although they are no ingress controller's. */
const HOST_TOOLS = /^(external-dns\.|([\w.-]+\.)?cert-manager\.io\/)/;

/** Parsing with this does not visit the rules, which in a merged Ingress are a whole group's. */
const headSchema = ingressSchema.extend({ spec: ingressSchema.shape.spec.pick({ ingressClassName: true }) });

/**
 * Keeps enough of an Ingress to know its class and its version, and to clear Braid's status once it has left a group.
 */
function stubOf({ metadata, spec, status }: z.output<typeof headSchema>) {
  const annotations: Record<string, string> = {};
  for (const key of [CLASS_ANNOTATION, PROBLEM_ANNOTATION, STATE_ANNOTATION]) {
    const value = metadata.annotations[key];
    if (value !== undefined) annotations[key] = value.length > LONGEST_CLASS ? LONG_VALUE : value;
  }
  return { metadata: { ...metadata, annotations }, spec, status };
}

/** Whether an annotation can bear on a fragment's routes or hosts. */
export const isReadByBraid = (key: string): boolean => HOST_TOOLS.test(key) || Boolean(splitKey(key));

function withoutOtherToolsKeys(ingress: Ingress): Ingress {
  const kept = Object.entries(ingress.metadata.annotations).filter(([key]) => isReadByBraid(key));
  return { ...ingress, metadata: { ...ingress.metadata, annotations: Object.fromEntries(kept) } };
}

/** Keeps the routes only of an Ingress that can be a fragment. `others` is read anew for each object. */
export const cachedIngressSchema = (classes: readonly string[], others: OtherClasses) =>
  z.preprocess((object) => {
    const head = headSchema.safeParse(object).data;
    if (!head) return object;
    const className = classOf(head) ?? '';
    const canBeShadowed = others.shadowed.has(className) && !(OUTPUT_LABEL in head.metadata.labels);
    const isCovered = [className, head.spec.ingressClassName ?? ''].some((name) => others.covered.has(name));
    return classes.includes(className) || canBeShadowed || isCovered ? object : stubOf(head);
  }, ingressSchema.transform(withoutOtherToolsKeys));

const shareAnnotations = createValueSharer();

/** A Service, with only those annotations that can affect a route to it. */
export const cachedServiceSchema = fullServiceSchema.transform((service) => ({
  ...service,
  metadata: {
    ...service.metadata,
    annotations: shareAnnotations(cachedServiceAnnotations(service.metadata.annotations)),
  },
}));
