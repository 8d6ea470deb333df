// Renders the kustomizations in a folder with `kubectl kustomize`, so that objects have the namespaces and patches that they are
// deployed with.
import { execFile } from 'node:child_process';
import { basename, dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { shorten } from '../../group/problems.ts';
import { isMapping, parseDocuments } from './documents.ts';
import { InputError } from './error.ts';
import { parseWith } from './fields.ts';
import { isTemplate } from './templates.ts';

const TIMEOUT_MS = 60_000;

const paths = z
  .array(z.union([z.string(), z.object({ path: z.string().default('') }).transform(({ path }) => path)]))
  .nullish();
const schema = z.object({
  kind: z.string().optional(),
  namespace: z.string().nullish(),
  resources: paths,
  bases: paths,
  components: paths,
  patches: paths,
  patchesStrategicMerge: paths,
  patchesJson6902: paths,
  transformers: paths,
});

export interface Kustomization {
  file: string;
  /** The folder, as an absolute path. */
  folder: string;
  namespace?: string;
  isComponent: boolean;
  /** The absolute paths of the files and folders that it takes objects from, and of those that only change objects. */
  resources: string[];
  patches: string[];
}

export const isKustomizationFile = (file: string): boolean => /^kustomization\.ya?ml$/.test(basename(file));

/**
 * Gives undefined for an empty file, a template, and Flux's kind of that name. Throws for a broken kustomization, since
 * its objects would otherwise be judged in the wrong namespace.
 */
export function parseKustomization({ file, text }: { file: string; text: string }): Kustomization | undefined {
  const folder = resolve(dirname(file));
  const within = (...lists: (string[] | null | undefined)[]): string[] =>
    lists.flatMap((list) => list ?? []).flatMap((path) => (path ? resolve(folder, path) : []));
  try {
    const [document] = parseDocuments(file, text);
    if (!document?.value || (isMapping(document.value) && document.value.spec)) return undefined;
    const { kind, namespace, resources, bases, components, ...rest } = parseWith(schema, document, 'kustomization');
    const patches = within(components, ...Object.values(rest));
    const isComponent = kind === 'Component';
    return {
      file,
      folder,
      namespace: namespace ?? undefined,
      isComponent,
      resources: within(resources, bases),
      patches,
    };
  } catch (error) {
    if (error instanceof InputError && isTemplate(error, file, text)) return undefined;
    throw error;
  }
}

/** The kustomizations that no other one builds on. A base is deployed only through its overlays. */
export function topmostOf(all: Kustomization[]): Kustomization[] {
  const used = new Set(all.flatMap(({ resources, patches }) => [...resources, ...patches]));
  return all.filter(({ folder, isComponent }) => !isComponent && !used.has(folder));
}

/** The absolute paths of the files that a kustomization takes objects from, through its bases too, each with its namespace. */
export function resourcesOf(top: Kustomization, all: Kustomization[]): Map<string, string | undefined> {
  const byFolder = new Map(all.map((each) => [each.folder, each]));
  const found = new Map([[top.folder, top.namespace]]);
  // A Map's iterator goes on to the entries that are added meanwhile.
  for (const [path, namespace] of found) {
    const base = byFolder.get(path);
    for (const each of base?.resources ?? []) if (!found.has(each)) found.set(each, namespace ?? base?.namespace);
  }
  return found;
}

export async function render(
  { folder }: Kustomization,
  maxBytes: number,
): Promise<{ text: string } | { failure: string }> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: '0' };
  try {
    const { stdout } = await promisify(execFile)('kubectl', ['kustomize', folder], {
      env,
      timeout: TIMEOUT_MS,
      maxBuffer: maxBytes,
    });
    return { text: stdout };
  } catch (error) {
    const { code, stderr } = z.object({ code: z.unknown(), stderr: z.string().default('') }).parse(error);
    const said = stderr.split('\n').find((line) => line.startsWith('error')) ?? 'it took too long, or printed too much';
    return { failure: code === 'ENOENT' ? 'kubectl is not on the PATH' : shorten(said, 300) };
  }
}
