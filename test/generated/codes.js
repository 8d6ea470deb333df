// docs/codes.md. Every message on the page comes from the code that gives it to users.
import { dump } from 'js-yaml';
import { Report } from '../../src/core/target/report.ts';
import { CODES } from '../../src/group/problems.ts';
import { EVENTS } from './events.js';
import { EXAMPLES, judged, printed } from './examples.js';
import { GROUP_EXAMPLES } from './group-examples.js';

const INTRO = `<!-- Made from test/generated/examples.js by \`npm run generate\`. -->

# Codes

Every refusal and warning gives the field, a code, and what to do. Codes are added, never renamed. Each example is what
kubectl prints, in a group \`public\` whose \`contact\` is \`#platform\`. If you have a symptom and no code, start at
[Troubleshooting](troubleshooting.md).

A refusal lists all its problems at once. One that the stored object already had is only a warning on an update, and so
are conflicts, reservations, requirements, \`hosts\` and the quota under [\`enforcement: Warn\`](policy.md#enforcement). A problem of a
stored fragment shows as an Event and in its annotation \`ingressbraid.io/problem\`.

[Checks of a group](policy.md#checks-of-a-group) lists what the codes mean on an IngressGroup.

\`TryAgain\` is no fault of the Ingress: Braid could not [record the claim](internals.md#admission-without-races) in time. Apply it again.`;

const ticked = (text) => `\`${text}\``;
const flow = (object) => ticked(dump(object, { flowLevel: 0, lineWidth: -1 }).trim());
const block = (line) => ['```text', line.replaceAll(/(.{1,110})(?: |$)/g, '$1\n').trim(), '```'].join('\n');

function fragment([key, routes, { annotations = {}, tls } = {}], verb) {
  const list = [routes].flat().map((route) => route.split(' ').map(ticked).join(' to Service '));
  const annotated = Object.keys(annotations).length > 0 ? `, with the annotations ${flow(annotations)}` : '';
  return `${ticked(key)} ${verb} ${list.join(' and ')}${annotated}${tls ? `, with the TLS Secret ${ticked(tls[0].secretName)}` : ''}.`;
}

function fromVerdict(code) {
  const line = printed(code);
  const { todo, group, deleted, stored = [], applied } = EXAMPLES[code];
  const story = [
    group && `The group has ${flow(group)}.`,
    deleted && 'The group has been deleted.',
    ...stored.map((each) => fragment(each, 'serves')),
    fragment(applied, 'asks for'),
  ];
  return {
    kind: judged(EXAMPLES[code]).allowed ? 'Warning' : 'Refusal',
    todo,
    story: story.filter(Boolean).join(' '),
    line,
  };
}

function fromTarget({ todo, story, charge }) {
  const report = new Report();
  charge(report, { namespace: 'auth', name: 'login', field: 'spec.rules[0].http.paths[0].path' });
  const [{ problem }] = report.outcome.problems;
  return { kind: 'Event', todo, story, line: `${problem.field}: ${problem.code}: ${problem.message}` };
}

function entryOf(code) {
  if (GROUP_EXAMPLES[code]) return { ...GROUP_EXAMPLES[code], line: GROUP_EXAMPLES[code].say() };
  return EVENTS[code] ? fromTarget(EVENTS[code]) : fromVerdict(code);
}

export function codesPage() {
  const entries = Object.entries(CODES).map(([code, meaning]) => ({
    code,
    meaning,
    ...entryOf(code),
  }));
  const rows = entries.map(({ code, kind, meaning }) => `| [${code}](#${code.toLowerCase()}) | ${kind} | ${meaning} |`);
  const sections = entries.map(
    ({ code, meaning, todo, story, line }) => `## ${code}\n\n${meaning} ${todo}\n\n${story}\n\n${block(line)}`,
  );
  return [INTRO, ['| Code | Comes as | Meaning |', '|-|-|-|', ...rows].join('\n'), ...sections].join('\n\n');
}
