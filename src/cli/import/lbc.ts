// Imports from the AWS Load Balancer Controller (LBC), with one group for each of its ALBs.
import { LBC } from '../../annotations/keys.ts';
import { listenPorts } from '../../annotations/route-options.ts';
import { list, map, sortedSet } from '../../annotations/values.ts';
import { listOf, quote } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { keyOf } from '../../routing/route.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { albSettings } from '../../targets/alb/settings.ts';
import { inferAlb } from '../inferred-alb.ts';
import { type Draft, type Note, confinedTo, groupedBy, ordered, withSettings } from './draft.ts';
import { ingressClassOf, type Inventory, type Params, paramsSpec } from './inventory.ts';

export const OLD_TLS_POLICY = 'ELBSecurityPolicy-2016-08';

export function isLbc(inventory: Inventory, ingress: Ingress): boolean {
  const controller = ingressClassOf(inventory, ingress)?.spec?.controller;
  if (controller) return controller === 'ingress.k8s.aws/alb';
  return (
    classOf(ingress) === 'alb' || (Boolean(classOf(ingress)) && `${LBC}group.name` in ingress.metadata.annotations)
  );
}

const paramsNameOf = (inventory: Inventory, ingress: Ingress): string | undefined =>
  ingressClassOf(inventory, ingress)?.spec?.parameters?.name;

function paramsOf(inventory: Inventory, ingress: Ingress): Params | undefined {
  const name = paramsNameOf(inventory, ingress);
  return inventory.params.find(({ metadata }) => metadata.name === name)?.spec;
}

/** The annotations as that controller reads them: a field of the class wins, and the ports have their default. */
function effectiveAnnotations({ metadata }: Ingress, params: Params | undefined): Record<string, string> {
  const overrides = Object.entries({
    'group.name': params?.group?.name,
    'load-balancer-name': params?.loadBalancerName,
    scheme: params?.scheme,
    'ip-address-type': params?.ipAddressType,
    'ssl-policy': params?.sslPolicy,
    'ssl-redirect': params?.sslRedirectPort,
    'wafv2-acl-arn': params?.wafv2AclArn,
    'wafv2-acl-name': params?.wafv2AclName,
    'certificate-arn': params?.certificateArn?.join(),
    'inbound-cidrs': params?.inboundCIDRs?.join(),
  }).flatMap(([name, value]) => (value ? [[LBC + name, String(value)] as const] : []));
  const all = { ...metadata.annotations, ...Object.fromEntries(overrides) };
  all[`${LBC}listen-ports`] ??= all[`${LBC}certificate-arn`] ? '[{"HTTPS":443}]' : '[{"HTTP":80}]';
  return all;
}

const portsIn = (annotations: Record<string, string>): number[] =>
  listenPorts.safeParse(annotations[`${LBC}listen-ports`]).data?.map(({ port }) => port) ?? [];

/** The group's tags go on every member's resources, so it gets only those that all the members have. */
function commonTags(members: Record<string, string>[]): Record<string, string> {
  const [first = {}, ...others] = members.map((each) => map.safeParse(each[`${LBC}tags`] ?? '').data ?? {});
  return Object.fromEntries(
    Object.entries(first).filter(([key, value]) => others.every((each) => each[key] === value)),
  );
}

function albOf(members: Record<string, string>[], params: Params | undefined, notes: Note[]): Record<string, unknown> {
  const values = (name: string): string[] => [...new Set(members.flatMap((each) => each[LBC + name] ?? []))];
  const note = (field: string, message: string) => notes.push({ kind: 'setting', field, message });
  // A name would be the live ALB's, and a web ACL's name does not give its ARN.
  const withheld = new Set([`${LBC}load-balancer-name`, `${LBC}wafv2-acl-name`]);
  const inferred = inferAlb(
    members.map((each) => Object.fromEntries(Object.entries(each).filter(([key]) => !withheld.has(key)))),
    false,
  );
  for (const name of values('load-balancer-name'))
    note(
      'spec.alb.name',
      `${quote(name)} is the live ALB's name, so the new ALB gets another. Remove any load-balancer-name annotation before you remove shadowClass.`,
    );
  for (const name of values('wafv2-acl-name').filter((each) => each !== 'none')) {
    if (!inferred.wafAclArn)
      note('spec.alb.wafAclArn', `set it to the ARN of the web ACL ${quote(name)}. Until then the new ALB has no WAF.`);
  }

  // In that controller, one Ingress's redirect and allow-list apply to everybody on the listener.
  const redirectTo = Number(values('ssl-redirect')[0]) || undefined;
  const listeners = albSettings.parse(inferred).listeners.map((listener) => {
    const own = params?.listeners?.find(
      ({ port, protocol }) => port === listener.port && protocol === listener.protocol,
    );
    const attributes = { ...listener.attributes, ...own?.listenerAttributes };
    return {
      ...listener,
      ...(redirectTo && listener.protocol === 'HTTP' && { redirectTo }),
      ...(Object.keys(attributes).length > 0 && { attributes }),
    };
  });
  const cidrLists = values('inbound-cidrs').map((each) => sortedSet(list.parse(each)));
  const limited = new Set(members.filter((each) => each[`${LBC}inbound-cidrs`]).flatMap(portsIn));
  if (
    cidrLists.length > 0 &&
    (new Set(cidrLists.map(String)).size > 1 || listeners.some(({ port }) => !limited.has(port)))
  ) {
    note(
      'spec.alb.inboundCidrs',
      'the ports had different allow-lists, and a group has one: it joins those that were given. Check who can connect to each port.',
    );
  }
  const certificates = [...new Set(values('certificate-arn').flatMap((each) => list.parse(each)))];
  // Each HTTPS listener gets them all, and AWS does not count a listener's default one.
  const needed = (certificates.length - 1) * listeners.filter(({ protocol }) => protocol === 'HTTPS').length;
  const limits = needed > albSettings.parse({}).limits.certificates && { certificates: needed };
  if (limits) note('spec.alb.limits.certificates', `the AWS quota of certificates per ALB must be at least ${needed}.`);
  const settings = {
    listeners,
    limits,
    targetType: params?.targetType ?? 'instance',
    sslPolicy: listeners.some(({ protocol }) => protocol === 'HTTPS') && (inferred.sslPolicy ?? OLD_TLS_POLICY),
    subnets: params?.subnets,
    certificates,
    inboundCidrs: !inferred.securityGroups && sortedSet(cidrLists.flat()),
    attributes: Object.assign({}, inferred.attributes, params?.loadBalancerAttributes),
    tags: { ...commonTags(members), ...params?.tags },
    // These have been inferred if they are valid. Offering them again tells of those that are not.
    scheme: params?.scheme,
    ipAddressType: params?.ipAddressType,
    wafAclArn: params?.wafv2AclArn !== 'none' && params?.wafv2AclArn,
  };
  return withSettings(inferred, settings, notes);
}

function classNotes(inventory: Inventory, members: Ingress[]): Note[] {
  return groupedBy(members, classOf).flatMap((ofClass, index): Note[] => {
    const [first] = ofClass;
    const name = paramsNameOf(inventory, first);
    const params = paramsOf(inventory, first);
    const keys = (some: Ingress[]) => listOf(some.map(({ metadata }) => keyOf(metadata)));
    const overruled = ofClass.filter(
      ({ metadata }) =>
        params?.targetType && (metadata.annotations[`${LBC}target-type`] ?? params.targetType) !== params.targetType,
    );
    const messages = [
      index > 0 &&
        `${keys(ofClass)}: class ${quote(classOf(first) ?? '')} is neither shadowed nor the source of the settings, as a group has one old class.`,
      !ingressClassOf(inventory, first) &&
        `IngressClass ${quote(classOf(first) ?? '')} was not found. If it has IngressClassParams, import again with both.`,
      name && !params && `IngressClassParams ${quote(name)} could not be read, so its settings are missing here.`,
      overruled.length > 0 &&
        `${keys(overruled)}: the class overruled the target-type annotation, which Braid honours. Remove it.`,
      ...Object.keys(params ?? {})
        .filter((key) => !Object.hasOwn(paramsSpec.shape, key))
        .map(
          (key) =>
            `${key} of IngressClassParams ${quote(name ?? '')} has no counterpart, and is left out.${/^prefixLists/i.test(key) ? ' It limited who can connect: set spec.alb.securityGroups before you apply this.' : ''}`,
        ),
    ];
    return messages.filter((message) => typeof message === 'string').map((message) => ({ kind: 'setting', message }));
  });
}

export function lbcDrafts(inventory: Inventory, ingresses: Ingress[]): Draft[] {
  const read = (ingress: Ingress) => effectiveAnnotations(ingress, paramsOf(inventory, ingress));
  const nameOf = (ingress: Ingress) => read(ingress)[`${LBC}group.name`] || undefined;
  return groupedBy(ordered(ingresses, `${LBC}group.order`, 1), (each) => nameOf(each) ?? [keyOf(each.metadata)]).map(
    (members) => {
      const [first] = members;
      const alias = nameOf(first);
      const params = paramsOf(inventory, first);
      const notes = classNotes(inventory, members);
      const { namespace, name } = first.metadata;
      return {
        name: alias ?? `${namespace}-${name}`,
        alias,
        source: `the AWS Load Balancer Controller's ${alias ? `group ${quote(alias)}` : `ALB for ${namespace}/${name} alone`}`,
        spec: {
          shadowClass: classOf(first),
          namespaceSelector: alias ? (params?.namespaceSelector ?? undefined) : confinedTo(namespace),
          alb: albOf(members.map(read), params, notes),
        },
        members,
        order: 'lbc',
        portsOf: (member) => portsIn(read(member)),
        notes,
      };
    },
  );
}
