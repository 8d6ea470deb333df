// Reads files, folders and standard input as text.
import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, normalize, relative, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import picomatch from 'picomatch';
import { warn } from '../terminal.ts';
import { errorAt, InputError } from './error.ts';
import {
  isKustomizationFile,
  type Kustomization,
  parseKustomization,
  render,
  resourcesOf,
  topmostOf,
} from './kustomize.ts';

export interface InputFile {
  file: string;
  text: string;
  /**
   * Whether the file was found in a folder, where files that are no manifests, such as Helm values, are to be expected.
   */
  discovered: boolean;
  /** Set if `file` is a kustomization, and `text` is what it renders to. */
  isRendered?: true;
  /** The namespace that a kustomization gives to all the file's objects. */
  namespace?: string;
  /** Set if `file` is a kustomization that could not be rendered. Says why. */
  failure?: string;
}

const MAX_MIB = 64;
const MAX_BYTES = MAX_MIB * 2 ** 20;
export const STDIN = '<stdin>';

/** Tells whether a path is excluded. `folder` is the folder on the command line that it was found in. */
type ExclusionTest = (path: string, folder?: string) => boolean;

/**
 * A glob excludes the paths that it matches, with all that is under them. It may start from the folder that was named, so
 * that one glob serves for a checkout and for its base. As in .gitignore, one with no slash matches at any depth there.
 */
function exclusionTest(globs: readonly string[]): ExclusionTest {
  const patterns = globs
    .map((glob) => glob.replace(/\/+$/, ''))
    .map((glob) => (glob.includes('/') ? glob : `**/${glob}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  const matchesInFolder = picomatch(patterns, { dot: true });
  // A glob for any depth must not match the folders above the one that was named, or it would exclude everything.
  const matchesWhole = picomatch(
    patterns.filter((glob) => !glob.startsWith('**')),
    { dot: true },
  );
  return (path, folder = dirname(path)) => matchesWhole(normalize(path)) || matchesInFolder(relative(folder, path));
}

async function* manifestsIn(
  folder: string,
  seen: Set<string>,
  isExcluded: (path: string) => boolean,
): AsyncGenerator<string> {
  const real = await realpath(folder);
  if (seen.has(real)) return;
  seen.add(real);
  for (const name of (await readdir(folder)).toSorted()) {
    if (name.startsWith('.') || name === 'node_modules') continue;
    const path = join(folder, name);
    if (isExcluded(path)) continue;
    const isManifest = /\.(ya?ml|json)$/i.test(name);
    const found = await stat(path).catch((error: unknown) => {
      // A dangling link matters only if it was meant to be read.
      if (isManifest) throw error;
    });
    if (found?.isDirectory()) yield* manifestsIn(path, seen, isExcluded);
    else if (isManifest && found?.isFile()) yield path;
  }
}

/** Counts as it reads, because a pipe has no size. */
async function bytesOf(file: string, stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_BYTES) throw errorAt({ file }, `larger than ${MAX_MIB} MiB; split it into several files`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** UTF-16 shows by its byte-order mark, or by the zero half of a first ASCII character. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

/** Files joined with `cat` have byte-order marks in the middle, and DOS tools end a file with Ctrl-Z. */
function decode(bytes: Buffer): string {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes).replaceAll(/^\uFEFF+/gm, '');
  return text.endsWith('\u001A') ? text.slice(0, -1) : text;
}

const read = async (file: string, stream: AsyncIterable<Buffer>, discovered = false): Promise<InputFile> => ({
  file,
  text: decode(await bytesOf(file, stream)),
  discovered,
});

async function* readFolder(folder: string, isExcluded: ExclusionTest): AsyncGenerator<InputFile> {
  const files: string[] = [];
  for await (const file of manifestsIn(folder, new Set(), (path) => isExcluded(path, folder))) files.push(file);
  if (files.length === 0) warn(`${folder}: holds no .yaml, .yml or .json file`);
  const kustomizations: Kustomization[] = [];
  for (const file of files.filter(isKustomizationFile)) {
    const kustomization = parseKustomization(await read(file, createReadStream(file)));
    if (kustomization) kustomizations.push(kustomization);
  }
  const topmost = new Map(topmostOf(kustomizations).map((each) => [each.file, each]));
  const owned = new Set(kustomizations.flatMap((each) => [...each.resources, ...each.patches]));
  const kustomized = new Set(kustomizations.map((each) => each.folder));
  const byPath = new Map(files.map((file) => [resolve(file), file]));

  for (const file of files) {
    const kustomization = topmost.get(file);
    if (!kustomization) {
      const isOwned = owned.has(resolve(file)) || kustomized.has(resolve(dirname(file)));
      if (!isOwned) yield await read(file, createReadStream(file), true);
      continue;
    }
    const rendered = await render(kustomization, MAX_BYTES);
    yield { file, text: '', discovered: true, isRendered: true, ...rendered };
    for (const [path, namespace] of 'failure' in rendered ? resourcesOf(kustomization, kustomizations) : []) {
      const resource = byPath.get(path);
      if (resource) yield { ...(await read(resource, createReadStream(resource), true)), namespace };
    }
  }
}

function asInputError(error: unknown, given: string): unknown {
  if (!(error instanceof Error && 'errno' in error)) return error;
  const file = 'path' in error ? String(error.path) : given;
  return errorAt({ file }, getSystemErrorMap().get(Number(error.errno))?.[1] ?? error.message);
}

/** Yields the files in the order given. A folder is read to any depth, in the order of its names. */
export async function* readFiles(paths: readonly string[], exclude: readonly string[] = []): AsyncGenerator<InputFile> {
  if (paths.indexOf('-') !== paths.lastIndexOf('-')) throw new InputError('standard input (-) can be read only once');
  const isExcluded = exclusionTest(exclude);
  for (const path of paths.filter((each) => each === '-' || !isExcluded(each))) {
    try {
      if (path === '-') yield await read(STDIN, process.stdin);
      else if (!(await stat(path)).isDirectory()) yield await read(path, createReadStream(path));
      else yield* readFolder(path, isExcluded);
    } catch (error) {
      throw asInputError(error, path);
    }
  }
}
