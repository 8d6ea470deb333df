// Problems are how Braid tells a tenant of a mistake: in kubectl's refusals and warnings, in `braid check`, and in
// Events. This file has their codes, and the helpers that keep their messages short and safe to print.

/** Every code that Braid reports. Codes are public: they are added, never renamed. */
export const CODES = {
  HostTaken: 'Another namespace has the host: in a group that gives each host to one, or in another group.',
  RouteTaken: 'Another namespace has the same host and path.',
  PathOverlap:
    "The route overlaps another namespace's, and the one that would lose requests has not agreed, or would have to answer 503.",
  Reserved: 'The group reserves the host or path for other namespaces.',
  HostNotAllowed: 'The host is not among those that the group serves.',
  GuardRequired:
    'The group requires a login or an allow-list on the host or path, and the route has none that meets it.',
  QuotaExceeded: 'The namespace would have more routes, or use more of the load balancer, than its quota.',
  GroupFull: 'The load balancer could not hold the result.',
  NamespaceNotAllowed: 'The group does not select the namespace, or has evicted it.',
  UnknownGroup: 'The fragment names a group that does not exist, or it is not clear which group it joins.',
  SettingConflict: 'An annotation disagrees with a setting of the group.',
  Unsupported: 'Braid cannot do what is asked, and ignoring it would change who can reach what.',
  TlsConflict: 'Two namespaces bring different certificates for one host.',
  Invalid: 'Malformed, or beyond what the load balancer can express.',
  GroupConflict:
    'Two IngressGroups ask for the same default, name, alias, ALB, priorities, merged Ingress, class or Gateway.',
  RoutesAffected: 'An edit of an IngressGroup evicts, blocks or flags routes that are served.',
  UnusedReservation: 'A reservation of an IngressGroup names no namespace that exists.',
  UnknownClass: "The Ingress's class is a near miss of a group's class, so Braid would not serve it.",
  Overlap:
    "The route shares requests with another namespace's, or with a fixed answer before it. The more specific one gets them.",
  Duplicate: 'The namespace has the same route twice. One serves, and the other stands by.',
  GuardRemoved: 'The update lets clients reach a route that its guard kept out before.',
  PartlyClosed: 'The route answers 403 on a host or path where the group requires a guard that it lacks.',
  MissingService: 'The Service or its port does not exist, so the route answers 503.',
  HostInOtherGroup: 'Another group serves the same host. DNS decides which one gets the requests.',
  GroupDeleted: 'The group has been deleted, and waits for its last fragment to go.',
  NeverMatches: 'No request can reach the route.',
  NarrowRoute: 'The path or the default backend gets fewer requests than it would with some other controllers.',
  Approximated: 'The load balancer comes close to what the annotation asks for, but not all the way.',
  UnknownAnnotation: 'An annotation under a known prefix is not a known key.',
  IgnoredAnnotation: 'The annotation or field has no effect.',
  ClosedForGuard: 'The route answers 503, because the requests of a guarded route that is not served would fall to it.',
  HandOverWaiting: "The route takes over from another namespace's, which is served until the new backend is healthy.",
  NoCertificate: 'No certificate can serve the host over HTTPS.',
  MissingSecret: 'A Secret that the fragment names does not exist, lacks a key, or may not be read.',
  NoEndpoints: "A served route's Service has had no ready endpoint for 30 seconds.",
  TargetsUnhealthy:
    "All of a backend's targets fail the health check, or a new backend has had no healthy one for ten minutes.",
  AcceleratorUnhealthy:
    'A backend has no healthy target, which can make Global Accelerator call the whole load balancer unhealthy.',
  TargetUnreachable: 'Braid could not open the security group of an endpoint to the load balancer.',
  NearLimit: 'The load balancer is close to a limit that admission cannot count.',
  ProviderRefused: 'The cloud provider refused something that this fragment asked for.',
} as const;

export type Code = keyof typeof CODES;

/** A tenant's mistake, as a value. */
export interface Problem {
  code: Code;
  /** The field in the object: `spec.rules[0].host`, `metadata.annotations[key]`. */
  field: string;
  /** One line that stands alone: what was asked, who holds it, and a way out. It does not repeat the code or field. */
  message: string;
  /** Set if a warning is about an annotation on a backend's Service. `field` can then only point at the backend. */
  serviceAnnotation?: { service: string; key: string };
}

/** Control and direction characters become escapes, so that tenants' text cannot forge lines or drive a terminal. */
export const printable = (text: string): string =>
  text.replaceAll(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (char) => `\\u${(char.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`,
  );

export const shorten = (text: string, max: number): string =>
  text.length > max ? `${text.slice(0, max - 3)}...` : text;

export const problem = (code: Code, field: string, message: string): Problem => ({
  code,
  field: shorten(printable(field), 400),
  message: shorten(printable(message), 4000),
});

/** The one form in which kubectl, `braid check` and the problem annotation show a problem. */
export const formatProblem = ({ field, code, message }: Record<'field' | 'code' | 'message', string>): string =>
  `${field}: ${code}: ${message}`;

/** Adds to a problem that its route is not served until the problem is mended, and perhaps a clause that says why. */
export const withNotServedNote = (found: Problem, why?: string): Problem => ({
  ...found,
  message: `${found.message} Until then it is not served${why ? `: ${why}` : ''}.`,
});

export const quote = (text: string): string => `"${shorten(text, 120)}"`;

/** A count with its noun: `1 route`, `2 routes`. */
export const pluralize = (count: number, one: string, many = `${one}s`): string =>
  `${count} ${count === 1 ? one : many}`;

/** Lists the first few items: `a, b, c and 4 more`. */
export function listOf(items: readonly string[], max = 5): string {
  const more = items.length - max;
  return items.slice(0, max).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Where the readers of a fragment note what they find. Problems refuse; warnings do not. */
export interface Findings {
  problems: Problem[];
  warnings: Problem[];
}

/** Identifies a problem wherever in the Ingress it has moved to. For this to work, no message may name a position. */
export const problemIdentity = ({ code, message }: Problem): string => `${code} ${message}`;

/**
 * How many problems of one code are kept. Every ignored or unknown annotation must be named, so those codes get more
 * than an admission response has room for.
 */
const maxProblemsOf = (code: Code): number => (code === 'IgnoredAnnotation' || code === 'UnknownAnnotation' ? 250 : 50);

/**
 * Drops repeats, since several paths of one rule can have the same problem. Too many problems of one code are cut short
 * and counted, so that they neither hide another code nor make a refusal as large as the object.
 */
export function dedupeProblems(problems: Problem[]): Problem[] {
  if (problems.length < 2) return problems;
  const unique = new Map(problems.map((each) => [`${each.field} ${problemIdentity(each)}`, each]));
  const totals = new Map<Code, number>();
  const ranked = Array.from(unique.values(), (each) => {
    const rank = (totals.get(each.code) ?? 0) + 1;
    totals.set(each.code, rank);
    return { each, rank };
  });
  return ranked
    .filter(({ each, rank }) => rank <= maxProblemsOf(each.code))
    .map(({ each, rank }) => {
      const more = rank === maxProblemsOf(each.code) ? (totals.get(each.code) ?? 0) - rank : 0;
      return more > 0 ? { ...each, message: `${each.message} (And ${more} more with this code.)` } : each;
    });
}
