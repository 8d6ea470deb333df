// Asks the API server whether an install's service accounts have the rights without which they cannot work.
import * as z from 'zod';
import { listOf } from '../../group/problems.ts';
import { hasStatus } from '../../kube/errors.ts';
import * as kinds from '../../kube/resources.ts';
import { type Check, failed, passed, unchecked } from '../diagnosis.ts';
import type { ClusterSession } from '../live.ts';
import { type FoundInstall, REINSTALL } from './install.ts';

const ACCESS_REVIEWS: kinds.Resource = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SubjectAccessReview',
  plural: 'subjectaccessreviews',
};
const reviewSchema = z.object({ status: z.object({ allowed: z.boolean() }) });

interface Right extends Partial<kinds.Ref> {
  account: string;
  verb: string;
  resource: kinds.Resource;
}

/** The rights in output namespaces are left out: a group's status names those that are missing. */
function neededRights({ name, namespace, watched, isAdmissionOnly }: FoundInstall): Right[] {
  const controller = name;
  const webhook = `${name}-webhook`;
  const everywhere = (watched ?? [undefined]).map((each) => ({ namespace: each }));
  const rights = (
    account: string,
    verbs: string[],
    resources: kinds.Resource[],
    places: Partial<kinds.Ref>[] = [{}],
  ): Right[] =>
    resources.flatMap((resource) =>
      verbs.flatMap((verb) => places.map((place) => ({ account, verb, resource, ...place }))),
    );
  const statuses = everywhere.map((place) => ({ ...place, subresource: 'status' as const }));
  const toServe = [
    ...[controller, webhook].flatMap((account) => rights(account, ['list', 'watch'], [kinds.SERVICES], everywhere)),
    ...rights(controller, ['list', 'watch'], [kinds.NODES]),
    ...rights(controller, ['list', 'watch'], [kinds.ENDPOINT_SLICES, kinds.PODS], everywhere),
    ...rights(controller, ['patch'], [kinds.GROUPS]),
    ...rights(controller, ['patch'], [kinds.INGRESSES, kinds.PODS], statuses),
  ];
  return [
    ...[controller, webhook].flatMap((account) => [
      ...rights(account, ['list', 'watch'], [kinds.GROUPS, kinds.NAMESPACES]),
      ...rights(account, ['list', 'watch'], [kinds.INGRESSES], everywhere),
      ...rights(account, ['get', 'create', 'update'], [kinds.CONFIG_MAPS], [{ namespace }]),
    ]),
    ...(isAdmissionOnly ? [] : toServe),
    ...rights(controller, ['patch'], [kinds.GROUPS], [{ subresource: 'status' }]),
    ...rights(controller, ['create'], [kinds.EVENTS], everywhere),
    ...rights(controller, ['get', 'update'], [kinds.LEASES], [{ namespace, name }]),
  ];
}

const describeRight = ({ verb, resource, subresource, namespace }: Right): string =>
  `${verb} ${resource.plural}${subresource ? `/${subresource}` : ''}${namespace ? ` in ${namespace}` : ''}`;

export async function checkRights({ client }: ClusterSession, install: FoundInstall): Promise<Check> {
  const missing: Right[] = [];
  try {
    for (const right of neededRights(install)) {
      const { account, resource, ...attributes } = right;
      const spec = {
        user: `system:serviceaccount:${install.namespace}:${account}`,
        groups: ['system:serviceaccounts', `system:serviceaccounts:${install.namespace}`, 'system:authenticated'],
        resourceAttributes: { ...attributes, group: kinds.apiGroupOf(resource), resource: resource.plural },
      };
      if (!reviewSchema.parse(await client.create(ACCESS_REVIEWS, {}, { spec })).status.allowed) missing.push(right);
    }
  } catch (error) {
    if (hasStatus(error, 403)) return unchecked('rbac', 'you may not create SubjectAccessReviews');
    throw error;
  }
  const [first] = missing;
  if (!first) return passed('rbac', 'The controller and the webhook have the rights that they need.');
  const lacked = missing.filter(({ account }) => account === first.account).map(describeRight);
  return failed(
    'rbac',
    `Service account ${install.namespace}/${first.account} may not ${listOf(lacked, 8)}. ${REINSTALL}`,
  );
}
