// Imports from GKE's Ingress controller, with one group for each static address.
import { GCE_SETTINGS } from '../../annotations/gce.ts';
import { quote } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { namesIn } from '../../targets/ingress/gce/managed-certificates.ts';
import { isManagedCertificate, PRE_SHARED } from '../../targets/ingress/gce/shared-annotations.ts';
import { type Draft, groupedBy } from './draft.ts';

const GLOBAL = 'kubernetes.io/ingress.global-static-ip-name';
const REGIONAL = 'kubernetes.io/ingress.regional-static-ip-name';

function addressOf(ingress: Ingress): { className: string; name: string } | undefined {
  const className = classOf(ingress) ?? 'gce';
  const key = className === 'gce' ? GLOBAL : className === 'gce-internal' ? REGIONAL : undefined;
  const name = key && ingress.metadata.annotations[key];
  return name ? { className, name } : undefined;
}

export const hasStaticAddress = (ingress: Ingress): boolean => addressOf(ingress) !== undefined;

/** An annotation's value, without the certificates that GKE's managed-certificate controller has added to it. */
function writtenByTeam({ metadata: { annotations } }: Ingress, key: string): string | undefined {
  if (key !== PRE_SHARED) return annotations[key];
  return (
    namesIn(annotations[key])
      .filter((name) => !isManagedCertificate(name))
      .join() || undefined
  );
}

export function gkeDrafts(ingresses: Ingress[]): Draft[] {
  return groupedBy(ingresses, addressOf).map((members) => {
    const { className, name = '' } = addressOf(members[0]) ?? {};
    const annotations = Object.fromEntries(
      [...GCE_SETTINGS, PRE_SHARED].flatMap((key) =>
        members
          .flatMap((member) => writtenByTeam(member, key) ?? [])
          .slice(0, 1)
          .map((value) => [key, value]),
      ),
    );
    // The merged Ingress gets a name of its own, since the members' names are taken in that namespace.
    const ingress = {
      namespace: members[0].metadata.namespace,
      name: `braid-${name}`,
      className,
      profile: 'gce',
      annotations,
    };
    return {
      name,
      source: `GKE's static address ${quote(name)}`,
      spec: { ingress },
      members,
      notes: [
        {
          kind: 'action',
          message:
            'an address serves one load balancer at a time, so the new one gets it only when the old one has gone. To avoid the gap, give the group a new address and move DNS.',
        },
      ],
    };
  });
}
