// Plays the API server and both webhooks, for objects from files.
import type { Cluster } from '../policy/cluster.ts';
import type { Group } from '../policy/group.ts';
import { immutableChange } from '../policy/immutable.ts';
import { classOf, groupKeyFor } from '../policy/membership.ts';
import { GROUP_LABEL, type Ingress } from '../policy/objects.ts';
import type { Certificates } from '../policy/tls.ts';
import { type Verdict, verdict } from '../policy/verdict.ts';
import { keyOf } from '../routing/route.ts';
import { profileOf } from '../targets/profiles.ts';
import { inferGroups, withoutLimits } from './inferred-groups.ts';
import { InputError } from './input/error.ts';
import type { WrittenIngress } from './input/ingress.ts';
import type { Manifests } from './input/manifests.ts';
import { type Objects, clusterOf } from './live.ts';

export type Result = WrittenIngress & Verdict;

export interface Admission {
  /** Holds what was admitted. */
  cluster: Cluster;
  groups: Group[];
  inferred: boolean;
  results: Result[];
}

/** It is no fragment. */
export const isSkipped = ({ allowed, group }: Result): boolean => allowed && group === undefined;

const AFTER_ALL_LIVE = Date.UTC(9000);

const withClass = (ingress: Ingress, ingressClassName: string | undefined): Ingress =>
  classOf(ingress) ? ingress : { ...ingress, spec: { ...ingress.spec, ingressClassName } };

function admitOne(cluster: Cluster, written: Ingress, serial: number, certificates: Certificates): Verdict {
  const key = keyOf(written.metadata);
  const stored = cluster.ingress(key);
  const metadata = {
    ...written.metadata,
    uid: stored?.metadata.uid ?? key,
    // The merge prefers the older of two equals, and here that is the earlier in the input.
    creationTimestamp: stored?.metadata.creationTimestamp ?? new Date(AFTER_ALL_LIVE + serial * 1000).toISOString(),
  };
  const group = groupKeyFor(cluster, { ...written, metadata }, stored);
  const labels = group ? { ...metadata.labels, [GROUP_LABEL]: group } : metadata.labels;
  const ingress = { ...written, metadata: { ...metadata, labels } };
  const outcome = verdict(cluster, { ingress, stored, certificates });
  if (outcome.allowed) cluster.setIngress(key, ingress);
  return outcome;
}

/** The files' objects over the live ones, as `kubectl apply` would leave them. */
function overlay(manifests: Manifests, live: Objects): Objects {
  const liveGroups = new Map(live.groups.map((group) => [group.metadata.name, group]));
  for (const { metadata, spec } of manifests.groups) {
    const field = immutableChange(liveGroups.get(metadata.name)?.spec ?? spec, spec);
    if (field)
      throw new InputError(
        `IngressGroup "${metadata.name}": spec.${field} cannot change, because that would replace the load balancer`,
      );
  }
  const labels = new Map(live.namespaces.map(({ metadata }) => [metadata.name, metadata.labels]));
  return {
    groups: [
      ...live.groups,
      ...manifests.groups.map((group) => ({ ...group, ...liveGroups.get(group.metadata.name), spec: group.spec })),
    ],
    namespaces: [
      ...live.namespaces,
      ...manifests.namespaces.map(({ metadata }) => ({
        metadata: { ...metadata, labels: { ...labels.get(metadata.name), ...metadata.labels } },
      })),
    ],
    services: live.services && [...live.services, ...manifests.services],
    ingresses: live.ingresses,
  };
}

/** Everything else is in place first, over what is `live`; then the Ingresses come in order. A refused one claims nothing. */
export function admitAll(manifests: Manifests, live?: Objects): Admission {
  const written = manifests.ingresses.map((one) => ({
    ...one,
    ingress: withClass(one.ingress, manifests.defaultClass),
  }));
  const inferred = !live && manifests.groups.length === 0;
  const objects = live
    ? overlay(manifests, live)
    : {
        groups: inferred ? inferGroups(written.map(({ ingress }) => ingress)) : manifests.groups,
        namespaces: manifests.namespaces,
        services: manifests.services.length > 0 ? manifests.services : undefined,
        ingresses: [],
      };
  const groups = [...new Map(objects.groups.map((group) => [group.metadata.name, group])).values()];
  const cluster = clusterOf(
    { ...objects, groups },
    inferred ? { profileOf: (group) => withoutLimits(profileOf(group)) } : {},
  );
  const results = written.map((one, serial) => ({
    ...one,
    ...admitOne(cluster, one.ingress, serial, manifests.certificates),
  }));
  return { cluster, groups, inferred, results };
}
