// What GKE's load balancer can express and hold.
import { MANAGED_CERTIFICATES } from '../../../annotations/gce.ts';
import { blocksOf } from '../../../core/blocks.ts';
import type { DraftRoute, RoutingProfile } from '../../../core/profile.ts';
import type { Group } from '../../../group/group.ts';
import { type Problem, problem, quote } from '../../../group/problems.ts';
import { type Host, hostContains } from '../../../routing/host.ts';
import { globsOf, type Path } from '../../../routing/path.ts';
import { backendsOf, type ResourceRequest, UNAVAILABLE } from '../../../routing/route.ts';
import { settingsOf } from '../settings.ts';
import { namesIn } from './managed-certificates.ts';
import { isMappable } from './paths.ts';
import { isRegional } from './services.ts';
import { PRE_SHARED } from './shared-annotations.ts';

/** Estimates: a host's path matcher has a name, and it and each path name a backend service by its URL. */
const BYTES_PER_HOST = 200;
const BYTES_PER_PATH = 130;

const request = (resource: string, key: string, amount = 1): ResourceRequest => ({ resource, key, amount });

const pathRequests = (host: Host, path: Path): ResourceRequest[] =>
  globsOf(path).flatMap((glob) => [
    request('paths', `${host}${glob}`),
    request('urlMapBytes', `${host}${glob}`, BYTES_PER_PATH + Buffer.byteLength(glob)),
  ]);

const remedy = (field: string): string =>
  `add a second group, or raise spec.ingress.limits.${field} if the load balancer holds more`;

export function gceProfile(group: Group): RoutingProfile {
  const { namespace: output, className, annotations = {}, limits = {} } = settingsOf(group);
  const { hosts = 1000, paths = 1000, certificates = 15, urlMapBytes = 64_000 } = limits;
  const blocks = blocksOf(group).map(({ match }) => match);

  const hostRequests = (host: Host): ResourceRequest[] => [
    request('hosts', host),
    request('urlMapBytes', host, BYTES_PER_HOST + host.length),
    ...blocks.filter((block) => hostContains(block.host, host)).flatMap(({ path }) => pathRequests(host, path)),
  ];
  const managed = (namespace: string, names: string[] = []): ResourceRequest[] =>
    names.map((name) => request('certificates', `managed ${namespace}/${name}`));

  function inspect(route: DraftRoute): Problem[] {
    const { written, field, namespace } = route;
    if (written && !isMappable(written.path)) {
      const message = `path ${quote(written.path)} is more than GKE can match: * may stand only at the end, after a slash, and ?, # and spaces nowhere. Use a Prefix, or several paths.`;
      return [problem('Invalid', field, message)];
    }
    if (isRegional(className) && namespace !== output && backendsOf(route).length > 0) {
      const message = `GKE's class ${quote(className)} reaches only the pods of its own namespace, "${output}". Move the Ingress and its Service there, or join a group of the class "gce".`;
      return [problem('Unsupported', field, message)];
    }
    return [];
  }

  return {
    plainPath: 'exact',
    readsGlobs: true,
    listeners: [],
    tlsFrom: 'secrets',
    resolvesNames: false,
    limits: {
      hosts: { limit: hosts, noun: 'host rules', remedy: remedy('hosts') },
      paths: { limit: paths, noun: 'URL map paths', remedy: remedy('paths') },
      certificates: { limit: certificates, noun: 'certificates', remedy: remedy('certificates') },
      urlMapBytes: { limit: urlMapBytes, noun: 'bytes of URL map', remedy: remedy('urlMapBytes') },
    },
    baseline: [
      ...blocks.flatMap(({ host }) => hostRequests(host)),
      ...managed(output, namesIn(annotations[MANAGED_CERTIFICATES])),
      ...namesIn(annotations[PRE_SHARED]).map((name) => request('certificates', `shared ${name}`)),
    ],
    inspect,
    substitute: (route) => (isMappable(route.written?.path ?? '') ? { ...route, action: UNAVAILABLE } : undefined),
    resourceRequestsOf: ({ match, namespace, tls, carried, requirementParts = [] }) => [
      ...requirementParts.flatMap(({ host, path }) => [...hostRequests(host), ...pathRequests(host, path)]),
      ...(match.fallback ? [] : [...hostRequests(match.host), ...pathRequests(match.host, match.path)]),
      ...(tls ? [request('certificates', `secret ${namespace}/${tls.secret}`)] : []),
      ...managed(namespace, carried?.[MANAGED_CERTIFICATES]),
    ],
  };
}
