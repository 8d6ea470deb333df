// Formats the report of `braid status` as text.
import { formatProblem, listOf, pluralize } from '../../group/problems.ts';
import { keyOf } from '../../routing/route.ts';
import { describeState as describeReported } from '../reported.ts';
import type { Line } from '../terminal.ts';
import type { Entry } from './hosts.ts';
import { bars, columnWidth, fullness, wrapped } from './layout.ts';
import type { NamespaceFragment, NamespaceReport } from './namespace.ts';
import { type Finding, type GroupReport, MAX_REFUSED_IN_NAMESPACE, type Report } from './report.ts';
import type { BalancerStatus } from '../../group/status.ts';

const MAX_IN_A_LIST = 20;
const TARGET_NAMES: Record<string, string> = { alb: 'ALB', ingress: 'merged Ingress' };

const STYLES = {
  served: undefined,
  standby: 'dim',
  leftOut: 'red',
  noListener: 'red',
  blocked: 'yellow',
  block: 'yellow',
} as const;

/** The line that counts the items which were cut from a list, if any were. */
const moreLine = (lead: string, total: number, maxItems: number, noun: string): Line[] =>
  total > maxItems
    ? wrapped(lead, `... and ${pluralize(total - maxItems, `more ${noun}`)} (--all shows them)`, 'dim')
    : [];

const section = (title: string, lines: Line[]): Line[] =>
  lines.length > 0 ? [{ text: '' }, { text: title, style: 'bold' }, ...lines] : [];

/** Up to `maxItems` items in their order. Those that need attention are the last to be cut. */
function truncate<T>(items: T[], maxItems: number, urgent: (item: T) => boolean): T[] {
  const kept = new Set([...items.filter(urgent), ...items.filter((item) => !urgent(item))].slice(0, maxItems));
  return items.filter((item) => kept.has(item));
}

const onPorts = (ports: number[] | undefined): string => (ports ? ` on port ${ports.join(', ')}` : '');

function describeState(entry: Entry): string {
  const { state, backends = [], targetGroups = [], status, guards = [], unavailablePorts } = entry;
  if (state === 'leftOut') return `[left out: ${entry.code}]`;
  if (state === 'noListener') return `[no listener${onPorts(entry.ports)}]`;
  if (state !== 'served') return `[${state}]`;
  const destinations = [...backends.map(({ service, port }) => `${service}:${port}`), ...targetGroups];
  return [
    `-> ${status === undefined ? destinations.join(', ') : `status ${status}`}`,
    ...guards.map((guard) => `[${guard}]`),
    ...(unavailablePorts ? [`[on port ${unavailablePorts.join(', ')}: status 503]`] : []),
  ].join(' ');
}

function describeEntry(entry: Entry): string {
  const { state, namespace, ingress, status, closure } = entry;
  if (state === 'block') return `[block] status ${status}`;
  const closed = closure ? ` [closed${onPorts(closure.ports)}: status ${closure.status}]` : '';
  return `${entry.kind ? `${entry.kind} ` : ''}${namespace}/${ingress} ${describeState(entry)}${closed}`;
}

const isUnserved = ({ state }: Entry): boolean => state === 'leftOut' || state === 'noListener';

function tree(hosts: GroupReport['hosts'], maxItems: number): Line[] {
  const branches = truncate(hosts, maxItems, ({ routes }) => routes.some(isUnserved)).flatMap(
    ({ host, routes, balancer }) => {
      const shown = truncate(routes, maxItems, isUnserved);
      const width = columnWidth(
        shown.map(({ path }) => path),
        28,
      );
      const leaves = shown.flatMap((entry, at) => {
        const [lead, hang] = at === routes.length - 1 ? ['    └─ ', '         '] : ['    ├─ ', '    │    '];
        return wrapped(lead, `${entry.path.padEnd(width)}  ${describeEntry(entry)}`, STYLES[entry.state], hang);
      });
      return [
        { text: `    ${host || '(any host)'}${balancer ? ` (ALB ${balancer})` : ''}` },
        ...leaves,
        ...moreLine('    └─ ', routes.length, maxItems, 'route'),
      ];
    },
  );
  return [...branches, ...moreLine('    ', hosts.length, maxItems, 'host')];
}

function findings(all: Finding[], maxItems: number, lead = '    '): Line[] {
  const lines = all
    .slice(0, maxItems)
    .flatMap((finding): Line[] => [
      { text: `${lead}${finding.kind ? `${finding.kind} ` : ''}${keyOf(finding)}`, style: 'yellow' },
      ...(finding.closed?.length
        ? wrapped(`${lead}  `, `Answers 503: ${listOf(finding.closed, maxItems)}`, 'red')
        : []),
      ...finding.problems
        .slice(0, maxItems)
        .flatMap(({ code, field, message }) =>
          wrapped(`${lead}  `, code ? `${code} at ${field}: ${message}` : message, undefined, `${lead}    `),
        ),
      ...moreLine(`${lead}  `, finding.problems.length, maxItems, 'problem'),
    ]);
  return [...lines, ...moreLine(lead, all.length, maxItems, 'fragment')];
}

const row = (label: string, text: string, style?: Line['style']): Line[] =>
  wrapped(`  ${label.padEnd(9)}`, text, style);

function sharedRows({ shared }: GroupReport, maxItems: number): Line[] {
  const { members = [], absent = [], loneRoutes = [] } = shared ?? {};
  return [
    ...members.flatMap(({ cluster, instance, weight }) => row('member', `${cluster}/${instance}, weight ${weight}`)),
    ...absent.flatMap((cluster) => row('absent', `${cluster} has a weight, but is not on this ALB`, 'yellow')),
    ...loneRoutes
      .slice(0, maxItems)
      .flatMap(({ route, cluster }) => row('lone', `${route} is served only by ${cluster}`)),
    ...moreLine(' '.repeat(11), loneRoutes.length, maxItems, 'lone route'),
  ];
}

function balancerRows({
  number,
  name,
  address,
  hosts = [],
  draining = [],
  deleteAt,
  capacity = [],
}: BalancerStatus): Line[] {
  const uses = capacity.map(({ resource, used, limit }) => `${used} of ${limit} ${resource}`);
  return [
    ...row(`ALB ${number}`, address ?? `${name}, with no address yet`),
    ...row('', [pluralize(hosts.length, 'host'), ...uses].join(', ')),
    ...draining.flatMap(({ host, until }) =>
      row('', `${host} has moved, and drains here until ${until ?? 'it has its new address'}`, 'dim'),
    ),
    ...(deleteAt ? row('', `empty, and to be deleted at ${deleteAt}`, 'dim') : []),
  ];
}

function targetRows({
  target,
  class: className,
  sharing,
  shadowed,
  covers,
  address,
  balancers,
  existing,
}: GroupReport): Line[] {
  if (covers) {
    const covered = [
      ...covers.ingressClassNames.map((name) => `class ${name}`),
      ...covers.gateways.map((key) => `Gateway ${key}`),
    ];
    return [
      ...row(
        'target',
        `admission only, dialect ${covers.dialect}, ${sharing} sharing, enforcement ${covers.enforcement}`,
      ),
      ...row('covers', covered.join(', ')),
    ];
  }
  const shadowing = shadowed ? `, shadowing ${shadowed.fragments} of class ${shadowed.class}` : '';
  return [
    ...row('target', `${TARGET_NAMES[target] ?? target}, class ${className}, ${sharing} sharing${shadowing}`),
    ...(existing
      ? row(
          'existing',
          `${existing.name}, with ${listOf(existing.listeners.map((each) => `${each.protocol} ${each.port}`))}`,
        )
      : []),
    ...(balancers.some(({ hosts }) => hosts) ? balancers.flatMap(balancerRows) : row('address', address ?? 'none yet')),
  ];
}

function heading(group: GroupReport, maxItems: number): Line[] {
  const { ready, reportedRoutes } = group;
  const note = (text: string): Line[] => row('note', text, 'yellow');
  return [
    { text: `Group ${group.name}`, style: 'bold' },
    ...targetRows(group),
    ...(ready
      ? row('ready', `${ready.status} (${ready.reason}): ${ready.message}`, ready.status === 'True' ? 'green' : 'red')
      : row('ready', 'Unknown: Braid has not reported on this group.', 'yellow')),
    ...sharedRows(group, maxItems),
    ...row('holds', `${pluralize(group.fragments, 'fragment')}, ${pluralize(group.routes, 'route')}`),
    ...group.groupProblems.slice(0, maxItems).flatMap((problem) => row('problem', formatProblem(problem), 'yellow')),
    ...moreLine(' '.repeat(11), group.groupProblems.length, maxItems, 'problem'),
    ...(group.stale ? note('The spec has changed since Braid last reported.') : []),
    ...(reportedRoutes === null
      ? []
      : note(
          `Braid last reported ${pluralize(reportedRoutes, 'route')} in the group. Its count may be late, or what is served differs from the tree.`,
        )),
  ];
}

/** One bar for each resource of the load balancer that a namespace uses. The fullest come first. */
function shares({ namespaces }: GroupReport, maxItems: number): Line[] {
  const gauges = namespaces
    .flatMap(({ name, capacity = [] }) => capacity.map((use) => ({ ...use, label: `${name} ${use.resource}` })))
    .filter(({ used }) => used > 0)
    .toSorted((a, b) => fullness(b) - fullness(a) || b.used - a.used);
  return [...bars(gauges.slice(0, maxItems)), ...moreLine('    ', gauges.length, maxItems, 'figure')];
}

function upgradeLines({ upgrade }: GroupReport, maxItems: number): Line[] {
  if (!upgrade) return [];
  if (upgrade.length === 0) return wrapped('    ', 'Nothing that shows in the manifests.');
  const shown = truncate(upgrade, maxItems, ({ change }) => change !== 'Flagged');
  const lines = shown.flatMap(({ ingress, message }, at): Line[] => [
    ...(ingress && ingress !== shown[at - 1]?.ingress ? [{ text: `    ${ingress}`, style: 'yellow' as const }] : []),
    ...(ingress ? wrapped('      ', message, undefined, '        ') : wrapped('    ', message)),
  ]);
  return [...lines, ...moreLine('    ', upgrade.length, maxItems, 'change')];
}

function keptLines({ kept }: GroupReport, maxItems: number): Line[] {
  const lines = kept.slice(0, maxItems).flatMap(({ fragment, host, path, movedTo, until }) => {
    const why = movedTo ? `moved to group ${movedTo}` : 'removed';
    return wrapped(
      '    ',
      `${host}${path} of ${fragment}: ${why}, and served until ${until ?? 'that group serves it'}`,
    );
  });
  return [...lines, ...moreLine('    ', kept.length, maxItems, 'route')];
}

function groupLines(group: GroupReport, maxItems: number): Line[] {
  const quotas = group.namespaces
    .map(({ name, routes, quota }) => ({ label: name, used: routes, limit: quota }))
    .toSorted((a, b) => fullness(b) - fullness(a) || b.used - a.used);
  const unjudged = `${pluralize(group.unjudged, 'more fragment')} not judged, in namespaces with ${MAX_REFUSED_IN_NAMESPACE} refusals already.`;
  return [
    ...heading(group, maxItems),
    ...section(
      '  Warnings of the other controller',
      group.controllerWarnings.flatMap(({ reason, message }) => wrapped('    ', `${reason}: ${message}`, 'yellow')),
    ),
    ...section('  Routes', tree(group.hosts, maxItems)),
    ...section('  Kept for a while', keptLines(group, maxItems)),
    ...section('  Quota (routes)', [
      ...bars(quotas.slice(0, maxItems)),
      ...moreLine('    ', quotas.length, maxItems, 'namespace'),
    ]),
    ...section(
      '  Capacity',
      bars(group.capacity.map(({ resource, used, limit }) => ({ label: resource, used, limit }))),
    ),
    ...section('  Capacity by namespace', shares(group, maxItems)),
    ...section('  What an upgrade to this release will change', upgradeLines(group, maxItems)),
    ...section(`  Problems (${pluralize(group.problems.length, 'fragment')})`, findings(group.problems, maxItems)),
    ...section(`  Would not be admitted again today (${pluralize(group.refused.length, 'fragment')})`, [
      ...findings(group.refused, maxItems),
      ...(group.unjudged > 0 ? wrapped('    ', unjudged, 'dim') : []),
    ]),
  ];
}

export function reportLines(
  { groups, strays }: Report,
  { all, namespace }: { all?: boolean; namespace?: string },
): Line[] {
  const maxItems = all ? Infinity : MAX_IN_A_LIST;
  const none = namespace ? `Namespace ${namespace} has no fragment in any group.` : 'The cluster has no IngressGroup.';
  return [
    ...(groups.length === 0 ? wrapped('', none) : []),
    ...groups.flatMap((group, at) => [...(at > 0 ? [{ text: '' }] : []), ...groupLines(group, maxItems)]),
    ...section(`In no group (${pluralize(strays.length, 'Ingress', 'Ingresses')})`, findings(strays, maxItems, '  ')),
  ];
}

const STATE_STYLES = { Served: 'green', Standby: 'dim', Pending: 'yellow', Failed: 'red' } as const;

function ingressLines(fragment: NamespaceFragment, maxItems: number): Line[] {
  return [
    ...wrapped('    ', `${fragment.name} ${describeReported(fragment)}.`, STATE_STYLES[fragment.state]),
    ...fragment.routes
      .slice(0, maxItems)
      .flatMap(({ host, path, service, port }) => wrapped('      ', `${host}${path} -> ${service}:${port}`)),
    ...moreLine('      ', fragment.routes.length, maxItems, 'route'),
  ];
}

/** The text for somebody who can read only one namespace. */
export function namespaceLines({ groups, strays }: NamespaceReport, namespace: string, all = false): Line[] {
  const maxItems = all ? Infinity : MAX_IN_A_LIST;
  const ofGroups = groups.flatMap(({ name, address, ready, ingresses, namespaces, problems }): Line[] => [
    { text: `Group ${name}`, style: 'bold' },
    ...row('address', address ?? 'none yet'),
    ...(ready ? row('ready', `${ready.status} (${ready.reason}): ${ready.message}`) : []),
    ...section('  Ingresses', [
      ...truncate(ingresses, maxItems, ({ state }) => state !== 'Served').flatMap((each) =>
        ingressLines(each, maxItems),
      ),
      ...moreLine('    ', ingresses.length, maxItems, 'fragment'),
    ]),
    ...section(
      '  Quota (routes)',
      bars(namespaces.map((use) => ({ label: use.name, used: use.routes, limit: use.quota }))),
    ),
    ...section(`  Problems (${pluralize(problems.length, 'fragment')})`, findings(problems, maxItems)),
    { text: '' },
  ]);
  return [
    ...(groups.length === 0 ? wrapped('', `Namespace ${namespace} has no fragment in any group.`) : ofGroups),
    ...section(`In no group (${pluralize(strays.length, 'Ingress', 'Ingresses')})`, findings(strays, maxItems, '  ')),
    ...wrapped(
      '',
      `This is what your rights in namespace ${namespace} show. The ClusterRole braid:viewer shows more.`,
      'dim',
    ),
  ];
}
