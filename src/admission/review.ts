// Parses an AdmissionReview's request, and builds its response. These functions are pure.
import jsonPatch from 'fast-json-patch';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import type { Group } from '../group/group.ts';
import { dedupeProblems, formatProblem, printable, problem, type Problem } from '../group/problems.ts';
import { GROUP_LABEL, API_GROUP } from '../group/keys.ts';
import { apiGroupOf } from '../kube/resources.ts';
import { coveredKinds, groupSchema, source } from '../registry.ts';
import type { SourceObject } from '../core/source.ts';

export const reviewSchema = z.object({
  apiVersion: z.literal('admission.k8s.io/v1'),
  kind: z.literal('AdmissionReview'),
  request: z.object({
    uid: z.string().min(1),
    kind: z.object({ group: z.string().default(''), kind: z.string() }),
    operation: z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
    subResource: z.string().optional(),
    namespace: z.string().default(''),
    name: z.string().default(''),
    dryRun: z.boolean().default(false),
    userInfo: z.object({ username: z.string().optional() }).optional(),
    object: z.unknown().optional(),
    oldObject: z.unknown().optional(),
  }),
});

export type ReviewRequest = z.output<typeof reviewSchema>['request'];

/** A create, or with `stored` an update, of one tenant's object. */
export interface Change {
  object: SourceObject;
  stored?: SourceObject;
  dryRun: boolean;
}

/** Whether the request creates or updates an Ingress. The webhooks allow any other request unchanged. */
export const writesIngress = ({ kind, operation, subResource }: ReviewRequest): boolean =>
  kind.group === 'networking.k8s.io' &&
  kind.kind === 'Ingress' &&
  !subResource &&
  (operation === 'CREATE' || operation === 'UPDATE');

/** The kind whose object the request creates or updates, if admission-only groups can cover it. */
export const coveredKindOf = ({ kind, operation, subResource }: ReviewRequest) =>
  !subResource && (operation === 'CREATE' || operation === 'UPDATE')
    ? coveredKinds.find(({ resource }) => resource.kind === kind.kind && apiGroupOf(resource) === kind.group)
    : undefined;

export const createsPod = ({ kind, operation, subResource }: ReviewRequest): boolean =>
  kind.group === '' && kind.kind === 'Pod' && !subResource && operation === 'CREATE';

/**
 * Stops parsing at the first wrong field. The API server sends none, and a body from anybody else can hold millions.
 */
const FAIL_FAST: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Parses the objects in the request. Returns problems if the new one cannot be read. */
export function changeOf(
  { object, oldObject, namespace, dryRun }: ReviewRequest,
  schema = source.schema,
): Change | Problem[] {
  const { data: parsed, error } = schema.safeParse(object, FAIL_FAST);
  if (error)
    return dedupeProblems(error.issues.map(({ path, message }) => problem('Invalid', toDotPath(path), message)));
  const stored = schema.safeParse(oldObject, FAIL_FAST).data;
  for (const each of [parsed, stored]) if (each) each.metadata.namespace ||= namespace;
  return { object: parsed, stored, dryRun };
}

/** A create, or with `stored` an update, of one IngressGroup. */
export interface GroupChange {
  group: Group;
  stored?: Group;
}

const groupWithoutStatus = groupSchema.omit({ status: true });

/**
 * Parses a create or an update of an IngressGroup. Returns undefined for any other request, and for a group that this
 * release cannot read: the API server has checked that group against the CRD, which may be a newer release's.
 */
export function groupChangeOf({
  kind,
  operation,
  subResource,
  object,
  oldObject,
}: ReviewRequest): GroupChange | undefined {
  if (kind.group !== API_GROUP || kind.kind !== 'IngressGroup' || subResource) return undefined;
  const group = groupWithoutStatus.safeParse(object, FAIL_FAST).data;
  if (operation === 'CREATE') return group && { group };
  const stored = groupWithoutStatus.safeParse(oldObject, FAIL_FAST).data;
  return operation === 'UPDATE' && group && stored ? { group, stored } : undefined;
}

/** Wraps a response in the AdmissionReview that answers the request. */
export const reviewResponse = ({ uid }: ReviewRequest, response: { allowed: boolean }) => ({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  response: { uid, ...response },
});

/** A response that allows the request, with the JSON patch unless that is empty. */
export const allowWithPatch = (patch: object[]) =>
  patch.length === 0
    ? { allowed: true }
    : { allowed: true, patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };

const labelled = z.object({ metadata: z.object({ labels: z.record(z.string(), z.unknown()).nullish() }) });

/** A response that allows the request, and sets the object's group label if that differs. */
export function allowWithGroupLabel(object: unknown, group: string) {
  const before = labelled.parse(object);
  const after = { metadata: { labels: { ...before.metadata.labels, [GROUP_LABEL]: group } } };
  return allowWithPatch(jsonPatch.compare(before, after));
}

type Cause = Pick<Problem, 'field' | 'message'> & { code: Problem['code'] | 'TryAgain' };

/**
 * A response that refuses the request. kubectl prints a refusal cleanly, on create and on update, only if it has code
 * 422 and `causes`. When several objects of one apply fail, kubectl prints `message` instead and no name, so the
 * message names the object too.
 */
export const refusal = ({ kind, namespace }: ReviewRequest, name: string, problems: Cause[]) => ({
  allowed: false,
  status: {
    status: 'Failure',
    code: 422,
    reason: 'Invalid',
    message: `${kind.kind} ${printable(namespace ? `${namespace}/${name}` : name)}: ${problems.map(formatProblem).join('\n')}`,
    details: {
      group: kind.group,
      kind: kind.kind,
      name,
      causes: problems.map(({ field, code, message }) => ({
        reason: 'FieldValueInvalid',
        field,
        message: `${code}: ${message}`,
      })),
    },
  },
});
