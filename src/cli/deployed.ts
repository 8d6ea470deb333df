// Reads a command's files, and what they are to be laid over: the live cluster, or the files of `--base`.
import type { Command } from 'commander';
import type { Group } from '../group/group.ts';
import { GROUP_LABEL } from '../group/keys.ts';
import { type GatewayObject, isGatewayRoute } from '../kube/gateway.ts';
import type { Ingress } from '../kube/ingress.ts';
import { keyOf } from '../routing/route.ts';
import { groupLabelFor, solverHost } from '../sources/ingress/membership.ts';
import { gatewayObjectsOf, withClass } from './admit.ts';
import { inferGroups, NO_CLASS } from './inferred-groups.ts';
import { InputError } from './input/error.ts';
import { type Manifests, readManifests } from './input/manifests.ts';
import { type ClusterObjects, clusterOf, inCluster, type KubeOptions, readObjects } from './live.ts';

export interface InputOptions extends KubeOptions {
  namespace: string;
  cluster?: boolean;
  base?: string[];
  exclude?: string[];
  prune?: boolean;
  /** See `InferenceInput`. The default is true. */
  servesAlbs?: boolean;
}

export interface Input {
  manifests: Manifests;
  /** What is deployed now: the cluster's objects, or those in the files of `--base`. */
  live?: ClusterObjects;
  /** The same, without the Ingresses that `--prune` deletes. The files are laid over this. */
  remaining?: ClusterObjects;
}

const ingressesOf = ({ ingresses, defaultClass }: Manifests): Ingress[] =>
  ingresses.map(({ ingress }) => withClass(ingress, defaultClass));

/**
 * Takes every object of the base to be stored and served, whatever is wrong with it. Where the base has no group, no
 * Namespace or no default class, those of the other files stand in, since they may be kept in another place.
 */
function asDeployed(base: Manifests, manifests: Manifests, { servesAlbs = true }: InputOptions): ClusterObjects {
  const areGroupsInferred = base.groups.length + manifests.groups.length === 0;
  const defaultClass = base.defaultClass ?? manifests.defaultClass ?? (areGroupsInferred ? NO_CLASS : undefined);
  const written = ingressesOf({ ...base, defaultClass });
  const known = base.groups.length > 0 ? base.groups : manifests.groups;
  const groups = areGroupsInferred
    ? inferGroups({
        ingresses: [...written, ...ingressesOf({ defaultClass, ...manifests })],
        gatewayObjects: [base, manifests].flatMap(gatewayObjectsOf),
        controllers: manifests.controllers ?? base.controllers,
        servesAlbs,
      })
    : known;
  const objects = {
    // An empty status leaves no route out.
    groups: groups.map((group) => ({ ...group, status: {} })),
    namespaces: base.namespaces.length > 0 ? base.namespaces : manifests.namespaces,
    services: base.services.length > 0 ? base.services : undefined,
    areGroupsInferred,
  };
  const lister = clusterOf({ ...objects, ingresses: [] });
  const ingresses = written.map((ingress, serial) => {
    const { metadata } = ingress;
    const group = groupLabelFor(lister, ingress);
    const labels = group ? { ...metadata.labels, [GROUP_LABEL]: group } : metadata.labels;
    const creationTimestamp = metadata.creationTimestamp || new Date(serial * 1000).toISOString();
    return { ...ingress, metadata: { ...metadata, labels, creationTimestamp, uid: keyOf(metadata) } };
  });
  return { ...objects, ingresses, gatewayObjects: gatewayObjectsOf(base) };
}

/** cert-manager makes and deletes its solvers itself, so they are in nobody's files. */
function pruned(live: ClusterObjects, manifests: Manifests, namespace: string | undefined): ClusterObjects {
  const written = new Set(
    [...ingressesOf(manifests), ...gatewayObjectsOf(manifests)].map(({ metadata }) => keyOf(metadata)),
  );
  const isKept = ({ metadata }: Ingress | GatewayObject): boolean =>
    written.has(keyOf(metadata)) || (namespace !== undefined && metadata.namespace !== namespace);
  return {
    ...live,
    ingresses: live.ingresses.filter((ingress) => isKept(ingress) || solverHost(ingress) !== undefined),
    gatewayObjects: live.gatewayObjects?.filter((object) => isKept(object) || !isGatewayRoute(object)),
  };
}

/** Marks the base's groups that the files lack as deleted. As in a cluster, they stay for their fragments, which are warned. */
function withDeletedGroups(remaining: ClusterObjects, base: Manifests, { groups }: Manifests): ClusterObjects {
  const nameOf = ({ metadata }: Group): string => metadata.name;
  const deleted = new Set(base.groups.map(nameOf));
  for (const group of groups) deleted.delete(nameOf(group));
  const deletionTimestamp = new Date(0).toISOString();
  const marked = (group: Group): Group =>
    deleted.has(nameOf(group)) ? { ...group, metadata: { ...group.metadata, deletionTimestamp } } : group;
  return { ...remaining, groups: remaining.groups.map(marked) };
}

/** With `--cluster`, objects that name no namespace take the context's, as in kubectl. */
export async function readInput(
  paths: string[],
  options: InputOptions,
  command: Pick<Command, 'getOptionValueSource'>,
): Promise<Input> {
  const { cluster, base, exclude, prune } = options;
  const chosenNamespace = command.getOptionValueSource('namespace') === 'default' ? undefined : options.namespace;
  if (prune && !cluster && !base) throw new InputError('--prune needs --cluster or --base');
  if (paths.includes('-') && base?.includes('-')) throw new InputError('standard input (-) can be read only once');

  const laidOver = (manifests: Manifests, live: ClusterObjects): Required<Input> => ({
    manifests,
    live,
    remaining: prune ? pruned(live, manifests, chosenNamespace) : live,
  });

  if (cluster) {
    return inCluster(options, async (session) => {
      const manifests = await readManifests(paths, chosenNamespace ?? session.namespace ?? options.namespace, {
        exclude,
      });
      return laidOver(manifests, await readObjects(session));
    });
  }
  const manifests = await readManifests(paths, options.namespace, { exclude });
  if (!base) return { manifests };
  const deployed = await readManifests(base, options.namespace, { exclude });
  const certificates = new Map([...deployed.certificates, ...manifests.certificates]);
  const defaultClass = manifests.defaultClass ?? deployed.defaultClass;
  const input = laidOver({ ...manifests, certificates, defaultClass }, asDeployed(deployed, manifests, options));
  return prune ? { ...input, remaining: withDeletedGroups(input.remaining, deployed, manifests) } : input;
}
