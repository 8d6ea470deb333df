// Finds sample requests that the old controller and Braid would send to different backends.
import { LBC } from '../../annotations/keys.ts';
import { listenPorts } from '../../annotations/route-options.ts';
import type { Group } from '../../group/group.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { profileOf } from '../../registry.ts';
import { globMatches } from '../../routing/glob.ts';
import { isWildcard } from '../../routing/host.ts';
import { CATCH_ALL } from '../../routing/path.ts';
import { compareMatches } from '../../routing/precedence.ts';
import type { Request } from '../../routing/request.ts';
import { keyOf } from '../../routing/route.ts';
import { standardReading } from '../../sources/ingress/reading.ts';
import type { WrittenRoute } from '../../sources/ingress/written-routes.ts';
import type { Destination, Draft, Note, OldOrder } from './draft.ts';
import { matchesRequest } from '../route/outcome.ts';

const MAX_TRIED = 2000;
const MAX_SHOWN = 10;

type Entry = WrittenRoute & { member: Ingress; rule: number };

function entriesOf(member: Ingress, group: Group, spec = member.spec): Entry[] {
  const findings = { problems: [], warnings: [] };
  return standardReading({ ...member, spec }, profileOf(group), findings).written.map((route) => ({
    ...route,
    member,
    rule: Number(/^spec\.rules\[(\d+)/.exec(route.field)?.[1] ?? 0),
  }));
}

const typeRank = ({ written }: Entry): number =>
  written?.pathType === 'Exact' ? 0 : written?.pathType === 'Prefix' ? 1 : 2;
/**
 * The AWS controller's order within one rule: Exact paths as written, Prefix paths longest first, then the rest as
 * written.
 */
const withinRule = (a: Entry, b: Entry): number =>
  typeRank(a) - typeRank(b) || (typeRank(a) === 1 ? (b.written?.path.length ?? 0) - (a.written?.path.length ?? 0) : 0);
const bySpecificity = (entries: Entry[]): Entry[] => entries.toSorted((a, b) => compareMatches(a.match, b.match));

/** Returns the routes in the order in which the old controller tried them. */
function oldTable(members: Ingress[], group: Group, order: OldOrder): Entry[] {
  const each = members.map((member) =>
    entriesOf(member, group, { ...member.spec, defaultBackend: undefined, tls: [] }),
  );
  const all = each.flat();
  // ingress-merge drops a source's default backend, and GKE lets the last of two equal paths win.
  if (order === 'merged') return bySpecificity(all);
  if (order === 'merged-gce') return bySpecificity(all.toReversed());
  if (order === 'merged-lbc') {
    const hosts = new Map([...new Set(all.map(({ match }) => match.host))].map((host, at) => [host, at]));
    return all.toSorted((a, b) => (hosts.get(a.match.host) ?? 0) - (hosts.get(b.match.host) ?? 0) || withinRule(a, b));
  }
  const defaults = members.flatMap((member) => entriesOf(member, group, { ...member.spec, rules: [], tls: [] }));
  return [...each.flatMap((entries) => entries.toSorted((a, b) => a.rule - b.rule || withinRule(a, b))), ...defaults];
}

function requestsFor(entries: Entry[]): Request[] {
  const requests = new Map<string, Request>();
  for (const { match } of [...entries, { match: { host: '', path: CATCH_ALL } }]) {
    const hosts = isWildcard(match.host)
      ? ['a', 'a.b'].map((labels) => labels + match.host.slice(1))
      : [match.host || 'other.example'];
    const own = match.path.value.replaceAll(/[*?]/g, 'x');
    const paths = [own, ...(match.path.kind === 'prefix' && own !== '/' ? [`${own}/x`] : []), '/'];
    for (const host of hosts)
      for (const path of paths) requests.set(host + path, { host, path, method: 'GET', headers: [], query: [] });
  }
  return [...requests.values()];
}

function destinationOf(entry: Entry | undefined): Destination | null {
  if (!entry) return null;
  const { service, resource } = entry.backend;
  const { metadata } = entry.member;
  const target = service ? `${service.name}:${service.port?.number ?? service.port?.name}` : resource?.name;
  return { ingress: keyOf(metadata), backend: `${metadata.namespace}/${target}` };
}

const describe = (to: Destination | null): string => (to ? `${to.backend} (Ingress ${to.ingress})` : 'no route');

function servesOn({ metadata: { annotations } }: Ingress, port: number, https: boolean): boolean {
  const asked = listenPorts.safeParse(annotations[`${LBC}listen-ports`]).data;
  if (asked) return asked.some((each) => each.port === port);
  return https || !annotations[`${LBC}certificate-arn`];
}

/** Compares as if every Ingress were admitted, since a refusal gets a note of its own. */
export function changedRequests({ members, order, portsOf }: Draft, group: Group): Note[] {
  if (!order) return [];
  const listeners = profileOf(group).loadBalancer?.listeners.filter(({ redirectTo }) => !redirectTo) ?? [
    { port: 80, protocol: 'HTTP' },
  ];
  const entries = members.flatMap((member) => entriesOf(member, group));
  const requests = requestsFor(entries);
  // An ALB's * crosses dots.
  const oldMatches = ({ match }: Entry, request: Request): boolean =>
    matchesRequest(
      order.endsWith('lbc') && isWildcard(match.host) && globMatches(match.host, request.host)
        ? { ...match, host: '' }
        : match,
      request,
    );
  const changes = new Map<string, Note>();
  for (const { port, protocol } of listeners) {
    const old = oldTable(
      members.filter((member) => portsOf?.(member).includes(port) ?? true),
      group,
      order,
    );
    const serving = new Set(members.filter((member) => !portsOf || servesOn(member, port, protocol === 'HTTPS')));
    const now = bySpecificity(entries.filter(({ member }) => serving.has(member)));
    for (const request of requests.slice(0, MAX_TRIED)) {
      const before = destinationOf(old.find((entry) => oldMatches(entry, request)));
      const after = destinationOf(now.find(({ match }) => matchesRequest(match, request)));
      const change = `went to ${describe(before)}, and will go to ${describe(after)}.`;
      if (before?.backend === after?.backend || changes.has(request.host + change)) continue;
      const usual = port === (protocol === 'HTTP' ? 80 : 443);
      const url = `${protocol.toLowerCase()}://${request.host}${usual ? '' : `:${port}`}${request.path}`;
      changes.set(request.host + change, { kind: 'request', url, before, after, message: `GET ${url} ${change}` });
    }
  }
  const limits = [
    ...(changes.size > MAX_SHOWN ? [`${changes.size - MAX_SHOWN} more sample requests change their destination.`] : []),
    ...(requests.length > MAX_TRIED ? [`only ${MAX_TRIED} of ${requests.length} sample requests were tried.`] : []),
  ];
  return [
    ...[...changes.values()].slice(0, MAX_SHOWN),
    ...limits.map((message): Note => ({ kind: 'warning', message })),
  ];
}
