// What a group's status says is wrong with its load balancer, for `braid doctor` and `braid why`. Each text has the fix.
import { type Group, readyOf } from '../group/group.ts';
import { listOf } from '../group/problems.ts';

/** Why the controller cannot act in AWS at all. */
export function identityFault({ status }: Group): string | undefined {
  const error = status?.aws?.identityError;
  if (error === undefined) return undefined;
  const fix = /region/i.test(error)
    ? "Set the chart's aws.region"
    : error.includes('cannot assume')
      ? "Let Braid's role call sts:AssumeRole and sts:TagSession on that role, in its own policy and in the role's trust policy"
      : "Give its service account a role, by EKS Pod Identity or the chart's aws.irsaRoleArn, check that its Pods can reach AWS, and restart them";
  return `The controller has no working AWS credentials (${error}). ${fix}.`;
}

export function rightsFault({ status }: Group): string | undefined {
  const { denied = [], identity = "the controller's role" } = status?.aws ?? {};
  if (denied.length === 0) return undefined;
  return `IAM has denied ${listOf(denied, 10)} to ${identity}. Give that identity the policy in manifests/iam-policy.json, and check its permissions boundary and the account's service control policies.`;
}

/** What the group's `Ready` condition says, unless that is true of its present spec. */
export function readinessFault(group: Group): string | undefined {
  const ready = readyOf(group);
  if (ready?.observedGeneration !== group.metadata.generation || !ready) {
    return `No controller has reported on the present spec of group "${group.metadata.name}". If that lasts, check that one runs and serves the class "${group.spec.ingressClassName}", with braid doctor.`;
  }
  return ready.status === 'True'
    ? undefined
    : `Group "${group.metadata.name}" is not ready (${ready.reason}): ${ready.message}`;
}

/** The likeliest cause of a group's not being ready. */
export function groupFault(group: Group): string | undefined {
  const notReady = readinessFault(group);
  return notReady && (identityFault(group) ?? rightsFault(group) ?? notReady);
}
