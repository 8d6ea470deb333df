// Reads the annotations that apply to all of an Ingress's routes on an ALB: listeners, the redirect to HTTPS,
// certificates, the allow-list and tags.
import * as z from 'zod';
import { contactOf, describeGroup } from '../core/messages.ts';
import { listOf, quote } from '../group/problems.ts';
import type { RouteOptions } from '../routing/route-options.ts';
import type { HttpsRedirect } from './actions.ts';
import type { AnnotationReader } from './reader.ts';
import { MAX_CERTIFICATES, cidr, json, list, port, sortedSet, tags } from './values.ts';
import type { Policy } from '../core/policy.ts';
import type { Profile } from '../core/profile.ts';
import { cidrContains } from '../routing/cidr.ts';

export const listenPorts = json(z.array(z.partialRecord(z.enum(['HTTP', 'HTTPS']), port)))
  .transform((entries) =>
    entries.flatMap((entry) => Object.entries(entry).map(([protocol, number]) => ({ protocol, port: number }))),
  )
  .refine((all) => all.length > 0, 'expected at least one port');

const certificates = list.pipe(
  z
    .array(z.string().regex(/^arn:[-\w]+:(acm|iam):[!-~]{1,240}$/, "expected a certificate's ARN"))
    .max(MAX_CERTIFICATES),
);
export const cidrs = list
  .pipe(z.array(cidr).min(1, 'expected at least one CIDR, since an empty list guards nothing').max(100))
  .transform(sortedSet);

export const httpsPortsOf = ({ listeners }: Profile): number[] =>
  listeners.filter(({ protocol }) => protocol === 'HTTPS').map((listener) => listener.port);

function refuseListener(reader: AnnotationReader, { group, profile }: Policy, name: string, wanted: string): undefined {
  const has = listOf(profile.listeners.map((each) => `${each.protocol} ${each.port}`));
  return reader.refuse(
    'SettingConflict',
    name,
    `needs the listener ${wanted}, but ${describeGroup(group)} has ${has} in spec.alb.listeners. Change the annotation, or ask ${contactOf(group)} to add the listener.`,
  );
}

function readPorts(reader: AnnotationReader, policy: Policy): number[] | undefined {
  return reader.read('listen-ports', listenPorts)?.flatMap((asked) => {
    const found = policy.profile.listeners.find((each) => each.port === asked.port && each.protocol === asked.protocol);
    // The route keeps a port that the group lacks, or it would spread to listeners on which others have its match.
    if (!found)
      return refuseListener(reader, policy, 'listen-ports', `${asked.protocol} ${asked.port}`) ?? [asked.port];
    // The group redirects this port, so the route must also be on the port that it redirects to.
    return found.redirectTo ? [found.port, found.redirectTo] : [found.port];
  });
}

function readCidrs(reader: AnnotationReader, { group, profile }: Policy): string[] | undefined {
  const alb = profile.loadBalancer;
  const asked = reader.read('inbound-cidrs', cidrs);
  if (!asked) return undefined;
  const everybody = alb?.ipAddressType === 'ipv4' ? ['0.0.0.0/0'] : ['0.0.0.0/0', '::/0'];
  const groupRanges = alb?.inboundCidrs?.length && !alb.securityGroups?.length ? alb.inboundCidrs : everybody;
  if (!groupRanges.some((range) => asked.some((own) => cidrContains(range, own) || cidrContains(own, range)))) {
    // This does not fail closed: the routes answer 403 to everybody, which is what the list says.
    const fault = `can match no client, since ${describeGroup(group)} takes connections only from ${listOf(groupRanges)}. List a range among those, or name another group.`;
    reader.fork().refuse('Invalid', 'inbound-cidrs', fault);
  }
  // Only a list of everybody is left out. The group's own ranges can change, or not be in force on a shared ALB.
  return everybody.every((inner) => asked.includes(inner)) ? undefined : asked;
}

/** Braid cannot read which hosts a certificate in IAM is for, so only the group may bring one. */
function readCertificates(reader: AnnotationReader, { group, profile }: Policy): string[] | undefined {
  const arns = reader.read('certificate-arn', certificates);
  const fromIam = arns?.find((arn) => arn.includes(':iam:') && !profile.loadBalancer?.certificates?.includes(arn));
  if (fromIam) {
    const fault = `has ${quote(fromIam)}, and Braid cannot tell which hosts a certificate in IAM covers. Import it into ACM, or ask ${contactOf(group)} to add it to the group's spec.alb.certificates.`;
    reader.fork().refuse('Unsupported', 'certificate-arn', fault);
  }
  return arns;
}

/** Returns a redirect's status and query, unless they are those that `ssl-redirect` uses. */
export const redirectOptionsOf = ({ status, query }: HttpsRedirect): Pick<RouteOptions, 'httpsRedirectOptions'> =>
  status === 301 && query === undefined ? {} : { httpsRedirectOptions: { status, query } };

/**
 * `byAction` is the redirect to HTTPS that a path's action asks for, if any. `allHostsHaveTls` says whether `spec.tls`
 * covers every route. If this sets `reader.failed`, no route may be served.
 */
export function readRouteOptions(
  reader: AnnotationReader,
  policy: Policy,
  { byAction, allHostsHaveTls }: { byAction?: HttpsRedirect & { name: string }; allHostsHaveTls: boolean },
): RouteOptions {
  const httpsPorts = httpsPortsOf(policy.profile);
  let httpsRedirect = reader.read('ssl-redirect', port) ?? byAction?.port;
  if (httpsRedirect && !httpsPorts.includes(httpsRedirect)) {
    const name = byAction && reader.text('ssl-redirect') === undefined ? byAction.name : 'ssl-redirect';
    httpsRedirect = refuseListener(reader, policy, name, `HTTPS ${httpsRedirect}`);
  }
  const certificateArns = readCertificates(reader, policy);
  let ports = readPorts(reader, policy);
  if (certificateArns?.length && !ports && !httpsRedirect) {
    // The hosts of spec.tls stay on the HTTP listeners, to be redirected.
    if (httpsPorts.length === 0) refuseListener(reader, policy, 'certificate-arn', 'HTTPS');
    else if (!allHostsHaveTls) ports = httpsPorts;
  }
  if (ports && httpsRedirect) ports = [...ports, httpsRedirect];
  const allowedCidrs = readCidrs(reader, policy);
  const ownTags = reader.fork().read('tags', tags);
  return {
    ...(ports?.length && { ports: [...new Set(ports)].toSorted((a, b) => a - b) }),
    ...(httpsRedirect && { httpsRedirect }),
    ...(httpsRedirect && byAction && reader.text('ssl-redirect') === undefined && redirectOptionsOf(byAction)),
    ...(allowedCidrs && { allowedCidrs }),
    ...(certificateArns?.length && { certificateArns: [...new Set(certificateArns)] }),
    ...(ownTags && Object.keys(ownTags).length > 0 && { tags: ownTags }),
  };
}
