// Reads a page of the manual, and finds what is wrong with its examples and links.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { loadAll } from 'js-yaml';
import { parsers } from 'prettier/plugins/markdown';
import { admitAll } from '../../src/cli/admit.ts';
import { readManifests } from '../../src/cli/input/manifests.ts';
import { render } from '../rig/helm.js';
import { temporaryFolder } from '../rig/processes.js';

const KINDS = ['IngressGroup', 'Ingress', 'Namespace', 'Service', 'EndpointSlice'];

const within = (node) => [node, ...(node.children ?? []).flatMap(within)];
const nodesOf = async (text) => within(await parsers.markdown.parse(text, {}));

/** Returns the anchors of a page's headings, as GitHub makes them. */
async function anchorsOf(text) {
  const seen = new Map();
  return (await nodesOf(text))
    .filter(({ type }) => type === 'heading')
    .map((heading) => {
      const words = within(heading).map(({ value = '' }) => value);
      const slug = words
        .join('')
        .toLowerCase()
        .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-');
      const earlier = seen.get(slug) ?? 0;
      seen.set(slug, earlier + 1);
      return earlier === 0 ? slug : `${slug}-${earlier}`;
    });
}

/** Many links lead to the same page. */
const anchorsByText = new Map();

async function checkLink(url, file, text) {
  if (/^(https?|mailto):/.test(url)) return;
  const [path, anchor] = url.split('#').map(decodeURIComponent);
  const target = resolve(dirname(file), path);
  if (!existsSync(target)) throw new Error(`${url}: no such file`);
  if (!anchor) return;
  const page = path ? readFileSync(target, 'utf8') : text;
  if (!anchorsByText.has(page)) anchorsByText.set(page, await anchorsOf(page));
  if (!anchorsByText.get(page).includes(anchor)) throw new Error(`${url}: no such heading`);
}

/** Judges the objects with the code of `braid check`. A warning is a fault too, because readers copy examples. */
async function checkObjects(yaml) {
  const folder = temporaryFolder();
  try {
    const file = join(folder.path, 'example.yaml');
    writeFileSync(file, yaml);
    const manifests = await readManifests([file], 'default');
    const { results, groupResults } = admitAll(manifests);
    for (const { written, group = written, problems, warnings } of [...groupResults, ...results]) {
      const [found] = [...problems, ...warnings];
      if (found) throw new Error(`${found.code}: ${found.message}`);
      if (!group) throw new Error('the Ingress joins no group');
    }
  } finally {
    folder.remove();
  }
}

/** An example that has no IngressGroup is judged against `page.groups`, the latest ones above it on its page. */
async function checkYaml(yaml, page) {
  const values = loadAll(yaml);
  if (values.length > 0 && values.every((value) => KINDS.includes(value?.kind))) {
    const groups = values.filter(({ kind }) => kind === 'IngressGroup');
    if (groups.length === 0) return checkObjects([yaml, ...page.groups].join('\n---\n'));
    page.groups = groups.map((group) => JSON.stringify(group));
    return checkObjects(yaml);
  }
  // test/cli/gate.test.js runs the GitHub workflow.
  if (values[0]?.jobs) return;
  if (values.length !== 1 || values[0]?.constructor !== Object || values[0].kind)
    throw new Error(`unrecognised: an example is Helm values, or whole objects of the kinds ${KINDS.join(', ')}`);
  // The chart's schema refuses unknown keys, and so any other snippet.
  await render({ clusterName: 'prod', ...values[0] });
}

async function checkCode({ lang, value }, page) {
  if (/^\s*```/m.test(value)) throw new Error('a fence is not closed');
  if (/^ya?ml$/i.test(lang)) return checkYaml(value, page);
  const applied = [...value.matchAll(/-f - <<'?EOF'?\n(.*?)\nEOF$/gms)];
  for (const [, yaml] of applied) await checkYaml(yaml, page);
  if (applied.length === 0 && /^apiVersion:/m.test(value)) throw new Error('unrecognised: mark the block as yaml');
}

/** Returns one line for each fault of a page. Relative links start from `file`. */
export async function faultsOf(file, text) {
  const faults = [];
  const page = { groups: [] };
  for (const node of await nodesOf(text)) {
    try {
      if (node.type === 'code') await checkCode(node, page);
      else if (node.url !== undefined) await checkLink(node.url, file, text);
    } catch (error) {
      faults.push(`line ${node.position.start.line}: ${error.message}`);
    }
  }
  return faults;
}
