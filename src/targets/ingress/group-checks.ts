// Finds the mistakes in a group's `spec.ingress` that its schema cannot find.
import { checkUnknownKey } from '../../annotations/key-checks.ts';
import { changesMatching } from '../../annotations/merged-group.ts';
import { entryOf } from '../../annotations/table.ts';
import { describeGroup } from '../../core/messages.ts';
import type { GroupFinding, Profile } from '../../core/profile.ts';
import { clash, groupWarning } from '../../core/verdict/group-clashes.ts';
import { problem, quote } from '../../group/problems.ts';
import { isStatusKey } from './gce/shared-annotations.ts';
import type { MergedGroup } from './settings.ts';

function annotationsThatChangePaths({ spec: { ingress } }: MergedGroup): GroupFinding[] {
  const message =
    "this annotation makes the other controller match every namespace's paths differently from how Braid judged them, so one namespace could take another's requests. Remove it, and keep the Ingresses that need it outside the group.";
  return Object.entries(ingress?.annotations ?? {})
    .filter(([key, value]) => changesMatching(key, value))
    .map(([key]) => ({
      id: `annotation ${key}`,
      refuses: true,
      problem: problem('Unsupported', `spec.ingress.annotations[${key}]`, message),
    }));
}

/** The other controller ignores a key that it does not know, so a misspelt guard would leave every route open. */
function unknownAnnotations(group: MergedGroup, profile: Profile): GroupFinding[] {
  const siblings = group.spec.ingress?.annotations ?? {};
  const siblingCount = Object.keys(siblings).length;
  return Object.entries(siblings).flatMap(([key, value]) => {
    const judged = entryOf(key, value)
      ? undefined
      : checkUnknownKey({ key, value, group, profile, siblings, siblingCount });
    // A key that resembles none may be newer than the table, and it is passed on as it is.
    if (judged?.severity !== 'closed') return [];
    const found = problem(judged.code, `spec.ingress.annotations[${key}]`, judged.message);
    return [{ id: `annotation ${key}`, refuses: true, problem: found }];
  });
}

function statusAnnotations({ spec: { ingress } }: MergedGroup): GroupFinding[] {
  const message = 'GKE writes this annotation itself, to say what it has built. Remove it.';
  return Object.keys(ingress?.profile === 'gce' ? (ingress.annotations ?? {}) : {})
    .filter(isStatusKey)
    .map((key) => ({
      id: `annotation ${key}`,
      refuses: true,
      problem: problem('Invalid', `spec.ingress.annotations[${key}]`, message),
    }));
}

function wrongProfile({ spec: { ingress } }: MergedGroup): GroupFinding[] {
  if (ingress?.profile !== 'generic' || !/^gce(-internal|-regional-external)?$/.test(ingress.className)) return [];
  const message = `the class ${quote(ingress.className)} is GKE's, whose paths and Services the generic profile does not suit. Set profile to gce.`;
  return [groupWarning(problem('SettingConflict', 'spec.ingress.profile', message))];
}

export const checkIngressSettings = (group: MergedGroup, profile: Profile): GroupFinding[] => [
  ...annotationsThatChangePaths(group),
  ...unknownAnnotations(group, profile),
  ...statusAnnotations(group),
  ...wrongProfile(group),
];

const mergedIngressOf = ({ metadata, spec: { ingress } }: MergedGroup): string | undefined =>
  ingress && `${ingress.namespace}/${ingress.name ?? metadata.name}`;

export function sameMergedIngress(group: MergedGroup, other: MergedGroup): GroupFinding[] {
  const key = mergedIngressOf(group);
  if (key === undefined || key !== mergedIngressOf(other)) return [];
  const message = `${describeGroup(other)} also merges into Ingress ${key}, and only one group can write it. Choose another spec.ingress.name.`;
  return [clash(other, 'merged Ingress', 'spec.ingress.name', message)];
}
