// Golden cases. TOPIC/NAME.in.yaml holds manifests, and NAME.out.yaml what Braid makes of them. `npm run generate`
// rewrites the outputs, which are then read in review.
//
// The manifests are admitted as `braid check` admits them: groups, namespaces, Services and Secrets first, and then the
// Ingresses in order. An object that is written twice is an update. A case with no Service assumes that all exist.
// Comments in an input can add:
//
//   # request: URL [from ADDRESS] [with Name: value]   asks `braid route`
//   # stored: NAMESPACE/NAME                           is stored last although it is refused, as if the webhook were off
//   # acm: ARN HOST [EXPIRY]                           is a certificate that ACM has issued
//   # show verdict: FIELD...                           also shows these fields of each verdict, such as `holders`
//   # show route: FIELD...                             shows these fields of each served route, such as `auth`
//   # show status: FIELD...                            shows these fields of each group's status, such as `capacity`
//   # show fragment: FIELD...                          shows these fields of each merged fragment, such as `problems`
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dump } from 'js-yaml';
import { admitAll, isSkipped } from '../../src/cli/admit.ts';
import { readManifests } from '../../src/cli/input/manifests.ts';
import { tablesOf } from '../../src/cli/plan/table.ts';
import { answer } from '../../src/cli/route/answer.ts';
import { answerJson } from '../../src/cli/route/output.ts';
import { parseRequest } from '../../src/cli/route/request.ts';
import { merge } from '../../src/core/merge/merge.ts';
import { formatProblem } from '../../src/group/problems.ts';
import { describeMatch } from '../../src/routing/match.ts';
import { keyOf } from '../../src/routing/route.ts';
import { describeTarget } from './targets.js';

const folder = fileURLToPath(new URL('.', import.meta.url));

/** Each case's name, as `TOPIC/NAME`. */
export const CASES = readdirSync(folder, { recursive: true })
  .flatMap((file) => /^(.*)\.in\.yaml$/.exec(file)?.[1] ?? [])
  .toSorted();

/** The API server would give a stored Ingress a creation time. This one is later than that of any admitted one. */
const STORED_AT = '9999-01-01T00:00:00Z';

const directives = (text, name) =>
  Array.from(text.matchAll(new RegExp(`^# ${name}: (.*)$`, 'gm')), ([, value]) => value);

function requestOf(line) {
  const [, url, sourceIp, header] = /^(\S+)(?: from (\S+))?(?: with (.*))?$/.exec(line);
  return parseRequest(url, { method: 'GET', sourceIp, header: header ? [header] : [] });
}

/** Admits the case's manifests in order, and asks its requests. */
export async function runCase(name) {
  const path = join(folder, `${name}.in.yaml`);
  const text = readFileSync(path, 'utf8');
  const admission = admitAll(await readManifests([path], 'default'));
  const { cluster, results, groups } = admission;
  for (const key of directives(text, 'stored')) {
    const { object: ingress } = results.findLast((result) => keyOf(result.object.metadata) === key);
    cluster.setObject(key, { ...ingress, metadata: { ...ingress.metadata, uid: key, creationTimestamp: STORED_AT } });
  }
  const names = groups.map(({ metadata }) => metadata.name);
  const requests = directives(text, 'request').map((line) => {
    const request = requestOf(line);
    return { line, request, found: answerJson(answer(admission, () => new Map(), names, request)) };
  });
  const issued = directives(text, 'acm').map((line) => {
    const [arn, host, expiry] = line.split(' ');
    return { arn, names: [host], expires: expiry ? Date.parse(expiry) : 0 };
  });
  const shownFields = (kind) => directives(text, `show ${kind}`).flatMap((line) => line.split(' '));
  return { name, admission, tables: tablesOf(cluster, () => new Map()), requests, issued, shownFields };
}

const unlessEmpty = (list) => (list.length > 0 ? list : undefined);

/** The named fields that are set, with problems as lines. */
function pick(object, fields) {
  const entries = fields.map((field) => [field, object[field]]).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([field, value]) => [field, field === 'problems' ? value.map(formatProblem) : value]),
  );
}

/** Like `Object.fromEntries`, but a repeated key gets a number, so that an update hides no earlier entry. */
function numberingUpdates(entries) {
  const seen = new Map();
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const earlier = seen.get(key) ?? 0;
      seen.set(key, earlier + 1);
      return [earlier === 0 ? key : `${key} (update ${earlier})`, value];
    }),
  );
}

const describeVerdict = ({ allowed, problems, warnings }) => ({
  allowed,
  problems: unlessEmpty(problems.map(formatProblem)),
  warnings: unlessEmpty(warnings.map(formatProblem)),
});

/** Beside Ingresses, a group is listed only if something is wrong with it. */
function describeVerdicts({ admission: { groupResults, results }, shownFields }) {
  const ofGroups = groupResults
    .filter(({ problems, warnings }) => results.length === 0 || problems.length + warnings.length > 0)
    .map((result) => [`IngressGroup ${result.written.metadata.name}`, describeVerdict(result)]);
  const ofIngresses = results.map((result) => [
    keyOf(result.object.metadata),
    {
      ...describeVerdict(result),
      skipped: isSkipped(result) || undefined,
      ...pick(result, shownFields('verdict')),
    },
  ]);
  return numberingUpdates([...ofGroups, ...ofIngresses]);
}

const describeRow = ({ match, owner, action, guards, problems }) =>
  [`${match} of ${owner ?? 'the group'} -> ${action}`, ...guards, ...problems.map(({ code }) => code)].join('; ');

/** What the `show route`, `show status` and `show fragment` comments ask of one group. */
function describeShown({ admission, shownFields }, groupName) {
  const { definition, status, fragments } = merge(admission.cluster, groupName, new Map());
  const show = (kind, describe) => (shownFields(kind).length > 0 ? describe(shownFields(kind)) : undefined);
  const routeName = (route) => `${describeMatch(route.match)} of ${keyOf(route)}`;
  return {
    routes: show('route', (fields) =>
      definition.routes.map((route) => ({ route: routeName(route), ...pick(route, fields) })),
    ),
    status: show('status', (fields) => pick(status, fields)),
    fragments: show('fragment', (fields) =>
      Object.fromEntries(fragments.map((each) => [each.key, pick(each, fields)])),
    ),
  };
}

/** A group is listed if its target has a rule, or if it has left a route out. */
function describeGroups(run) {
  const entries = run.tables.map(({ name, blocks, routes, leftOut, definition }) => [
    name,
    {
      definition: [...blocks, ...routes].map(describeRow),
      leftOut: unlessEmpty(leftOut.map(describeRow)),
      ...describeTarget(definition, run.issued),
      ...describeShown(run, name),
    },
  ]);
  const listed = entries.filter(([, { rules, leftOut }]) => leftOut || Object.values(rules).flat().length > 0);
  return listed.length > 0 ? Object.fromEntries(listed) : undefined;
}

function answerLine({ group: _group, listener: _listener, namespace, ingress, guards, ...rest }) {
  const fields = Object.entries({ ...rest, guards: unlessEmpty(guards) }).filter(([, value]) => value !== undefined);
  const parts = fields.map(([key, value]) => `${key} ${typeof value === 'object' ? JSON.stringify(value) : value}`);
  return [ingress ? `${namespace}/${ingress}` : 'no route', ...parts].join(', ');
}

/** The text of NAME.out.yaml, from what `runCase` gives. */
export function describeRun(run) {
  const { name, requests } = run;
  const output = {
    verdicts: describeVerdicts(run),
    groups: describeGroups(run),
    requests: requests[0] && Object.fromEntries(requests.map(({ line, found }) => [line, answerLine(found)])),
  };
  const text = dump(output, { lineWidth: -1, noRefs: true });
  return `# Made from ${basename(name)}.in.yaml by \`npm run generate\`.\n${text}`;
}

export const outputOf = async (name) => describeRun(await runCase(name));
