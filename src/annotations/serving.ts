// What a fragment's annotations ask for all its routes.
import { z } from 'zod';
import type { Group } from '../policy/group.ts';
import { contactOf, nameOf } from '../policy/messages.ts';
import { listOf } from '../policy/problems.ts';
import type { Serving } from '../routing/serving.ts';
import type { Reader } from './reader.ts';
import { MOST_CERTIFICATES, cidr, cidrContains, json, list, port, sortedSet, tags } from './values.ts';

export const listenPorts = json(z.array(z.partialRecord(z.enum(['HTTP', 'HTTPS']), port)))
  .transform((entries) =>
    entries.flatMap((entry) => Object.entries(entry).map(([protocol, number]) => ({ protocol, port: number }))),
  )
  .refine((all) => all.length > 0, 'expected at least one port');

const certificates = list.pipe(
  z
    .array(z.string().regex(/^arn:[-\w]+:(acm|iam):[!-~]{1,240}$/, "expected a certificate's ARN"))
    .max(MOST_CERTIFICATES),
);
const cidrs = list.pipe(z.array(cidr).max(100)).transform(sortedSet);

export const httpsPortsOf = ({ spec }: Group): number[] =>
  (spec.alb?.listeners ?? []).filter(({ protocol }) => protocol === 'HTTPS').map((listener) => listener.port);

function refuseListener(reader: Reader, group: Group, name: string, wanted: string): undefined {
  const has = listOf((group.spec.alb?.listeners ?? []).map((each) => `${each.protocol} ${each.port}`));
  return reader.refuse(
    'SettingConflict',
    name,
    `needs the listener ${wanted}, but ${nameOf(group)} has ${has} in spec.alb.listeners. Change the annotation, or ask ${contactOf(group)} to add the listener.`,
  );
}

function readPorts(reader: Reader, group: Group): number[] | undefined {
  return reader.read('listen-ports', listenPorts)?.flatMap((asked) => {
    const found = group.spec.alb?.listeners.find(
      (each) => each.port === asked.port && each.protocol === asked.protocol,
    );
    if (!found) return refuseListener(reader, group, 'listen-ports', `${asked.protocol} ${asked.port}`) ?? [];
    // The group sends this port's requests on, so the route must be where they arrive.
    return found.redirectTo ? [found.port, found.redirectTo] : [found.port];
  });
}

function readCidrs(reader: Reader, { spec: { alb } }: Group): string[] | undefined {
  const asked = reader.read('inbound-cidrs', cidrs);
  if (!asked?.length) return undefined;
  const everybody = alb?.ipAddressType === 'ipv4' ? ['0.0.0.0/0'] : ['0.0.0.0/0', '::/0'];
  const admitted = alb?.inboundCidrs?.length && !alb.securityGroups?.length ? alb.inboundCidrs : everybody;
  return admitted.every((inner) => asked.some((outer) => cidrContains(outer, inner))) ? undefined : asked;
}

/** `idiom` is an action that only redirects to HTTPS. If `reader.failed` afterwards, no route may be served. */
export function readServing(reader: Reader, group: Group, idiom?: { name: string; port: number }): Serving {
  const secure = httpsPortsOf(group);
  let httpsRedirect = reader.read('ssl-redirect', port) ?? idiom?.port;
  if (httpsRedirect && !secure.includes(httpsRedirect)) {
    const name = idiom && reader.text('ssl-redirect') === undefined ? idiom.name : 'ssl-redirect';
    httpsRedirect = refuseListener(reader, group, name, `HTTPS ${httpsRedirect}`);
  }
  const certificateArns = reader.read('certificate-arn', certificates);
  let ports = readPorts(reader, group);
  if (certificateArns?.length && !ports && !httpsRedirect) {
    ports = secure.length > 0 ? secure : refuseListener(reader, group, 'certificate-arn', 'HTTPS');
  }
  if (ports && httpsRedirect) ports = [...ports, httpsRedirect];
  const allowedCidrs = readCidrs(reader, group);
  const ownTags = reader.fork().read('tags', tags);
  return {
    ...(ports?.length && { ports: [...new Set(ports)].toSorted((a, b) => a - b) }),
    ...(httpsRedirect && { httpsRedirect }),
    ...(allowedCidrs && { allowedCidrs }),
    ...(certificateArns?.length && { certificateArns: [...new Set(certificateArns)] }),
    ...(ownTags && Object.keys(ownTags).length > 0 && { tags: ownTags }),
  };
}
