import type { Command } from 'commander';
import { type KubeOptions, type Objects, inCluster, readObjects } from '../live.ts';
import { type Manifests, readManifests } from './manifests.ts';

export interface InputOptions extends KubeOptions {
  namespace: string;
  cluster?: boolean;
}

/** Reads the files, and with `--cluster` what is live. Objects with no namespace then take the context's, as in kubectl. */
export async function readInput(
  paths: string[],
  options: InputOptions,
  command: Command,
): Promise<{ manifests: Manifests; live?: Objects }> {
  if (!options.cluster) return { manifests: await readManifests(paths, options.namespace) };
  return inCluster(options, async (session) => {
    const namespace = command.getOptionValueSource('namespace') === 'default' ? session.namespace : undefined;
    return { manifests: await readManifests(paths, namespace ?? options.namespace), live: await readObjects(session) };
  });
}
