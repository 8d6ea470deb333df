// Imports from ingress-nginx, with one group for each of its classes.
import { NGINX } from '../../annotations/keys.ts';
import { asCidrs, rewritesPath } from '../../annotations/nginx-dialect.ts';
import { cidrs } from '../../annotations/route-options.ts';
import { FALSE, TRUE } from '../../annotations/table-row.ts';
import { Multimap } from '../../core/multimap.ts';
import { listOf, quote } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { rangesContain } from '../../routing/cidr.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf } from '../../routing/route.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { MAX_BALANCERS } from '../../targets/alb/settings.ts';
import { type Draft, groupedBy, type Note } from './draft.ts';
import { ingressClassOf, type Inventory } from './inventory.ts';
import { installOf, namesOf } from './nginx-install.ts';
import { albOf, allowedRanges, type Config, isOn, type LostGuard, lostGuardsOf } from './nginx-settings.ts';
import { hostWideGuardOf } from '../../sources/ingress/nginx/host-settings.ts';

const valueOf = ({ metadata }: Ingress, name = ''): string | undefined => metadata.annotations[NGINX + name];
const hasKeyUnder =
  (prefix: string) =>
  ({ metadata }: Ingress) =>
    Object.keys(metadata.annotations).some((key) => key.startsWith(prefix));

/** Gives a test of whether ingress-nginx serves an Ingress. With no IngressClass, its class's name or its keys must tell. */
export function nginxTest(inventory: Inventory): (ingress: Ingress) => boolean {
  const classesWith = (prefix: string) => new Set(inventory.ingresses.filter(hasKeyUnder(prefix)).map(classOf));
  const [withKeys, withF5Keys] = [classesWith(NGINX), classesWith('nginx.org/')];
  return (ingress) => {
    const className = classOf(ingress);
    const controller = ingressClassOf(inventory, ingress)?.spec?.controller;
    if (controller) return /^k8s\.io\/.*nginx/.test(controller);
    return (
      className !== undefined &&
      (withKeys.has(className) || (className.includes('nginx') && !withF5Keys.has(className)))
    );
  };
}

const onIngress = (kind: Note['kind'], { metadata }: Ingress, field: string, message: string): Note => ({
  kind,
  ingress: keyOf(metadata),
  field,
  message,
});

function lostGuardNotes(guards: LostGuard[], member: Ingress): Note[] {
  return guards
    .filter(({ unless }) => !unless || !FALSE.pattern.test(valueOf(member, unless) ?? ''))
    .map(({ key, instead }) =>
      onIngress(
        'refused',
        member,
        key,
        `the controller's ${key} guards this Ingress, and a group has no such setting. To move it, ${instead}.`,
      ),
    );
}

/** What the ConfigMap's defaults did for an Ingress, and the group will do otherwise. */
function defaultNotes(config: Config, allowed: string[] | undefined, member: Ingress): Note[] {
  const ownList = valueOf(member, 'allowlist-source-range') ?? valueOf(member, 'whitelist-source-range');
  const ownRanges = cidrs.safeParse(asCidrs(ownList ?? '')).data;
  const differences = {
    'ssl-redirect':
      !isOn(config['ssl-redirect'] ?? 'true') &&
      member.spec.tls.length > 0 &&
      valueOf(member, 'ssl-redirect') === undefined &&
      `the ConfigMap turned the redirect to HTTPS off, and Braid will send it. To keep plain HTTP, set ${NGINX}ssl-redirect to "false".`,
    'force-ssl-redirect':
      isOn(config['force-ssl-redirect']) &&
      FALSE.pattern.test(valueOf(member, 'force-ssl-redirect') ?? '') &&
      "the group's listener on port 80 redirects every host to HTTPS, this one too. To keep plain HTTP, give it another group.",
    'whitelist-source-range':
      isOn(config['whitelist-source-range']) &&
      ownRanges &&
      allowed &&
      !rangesContain(allowed, ownRanges) &&
      "its own allow-list replaced the ConfigMap's, and now a client must be on both. Give it another group, or widen spec.alb.inboundCidrs.",
    'use-forwarded-headers':
      isOn(config['use-forwarded-headers']) &&
      (ownList ?? valueOf(member, 'denylist-source-range')) !== undefined &&
      'its list of clients was checked against X-Forwarded-For. An ALB checks the address that connects, so a proxy or a CDN in front counts as the client.',
  };
  return Object.entries(differences).flatMap(([key, message]) =>
    message ? onIngress('warning', member, key, message) : [],
  );
}

function hostWideKeysOf(ingress: Ingress): string[] {
  const target = valueOf(ingress, 'rewrite-target');
  const rewrites = ingress.spec.rules.some(({ http }) => http?.paths.some(({ path }) => rewritesPath(target, path)));
  const keys = {
    'spec.tls': ingress.spec.tls.length > 0,
    'use-regex': TRUE.pattern.test(valueOf(ingress, 'use-regex') ?? ''),
    'rewrite-target': rewrites,
    'server-alias': valueOf(ingress, 'server-alias'),
  };
  return Object.entries(keys).flatMap(([key, isSet]) => (isSet ? key : []));
}

/** nginx applies some settings to a whole host. Braid applies them only to the routes of the namespace that has them. */
function sharedHostNotes(members: Ingress[]): Note[] {
  const effectOf = (key: string): string =>
    key === 'use-regex' || key === 'rewrite-target' ? 'regular expressions' : key;
  const setters = new Multimap<string>();
  const hostsOf = ({ spec }: Ingress): string[] => [...new Set(spec.rules.map(({ host }) => host))];
  for (const member of members) {
    for (const host of hostsOf(member))
      for (const key of hostWideKeysOf(member)) setters.add(`${host} ${effectOf(key)}`, member.metadata.namespace);
  }
  return members.flatMap((member) =>
    hostsOf(member).flatMap((host) =>
      ['spec.tls', 'regular expressions', 'server-alias'].flatMap((effect) => {
        const namespaces = setters.get(`${host} ${effect}`);
        if (namespaces.length === 0 || setters.has(`${host} ${effect}`, member.metadata.namespace)) return [];
        const loss = effect === 'spec.tls' ? ', so they will be served on plain HTTP too' : '';
        const message = `namespace ${listOf(namespaces.map(quote))} gave ${host || 'the rules with no host'} its ${effect}, which will not apply to this namespace's routes${loss}. To keep that, ask for it here too.`;
        return onIngress('warning', member, effect, message);
      }),
    ),
  );
}

function hostGuardNotes(members: Ingress[]): Note[] {
  const guarding = new Multimap<Ingress>();
  for (const member of members.filter(hostWideGuardOf))
    for (const { host } of member.spec.rules) guarding.add(host, member);
  return members.flatMap((member) => {
    const [other] = hostWideGuardOf(member) ? [] : member.spec.rules.flatMap(({ host }) => guarding.get(host));
    if (!other) return [];
    const message = `Ingress ${keyOf(other.metadata)} guards this one's whole host with ${hostWideGuardOf(other)}, which an ALB lacks. Replace that guard before the ALB can be reached.`;
    return onIngress('refused', member, 'a guard on its host', message);
  });
}

const needsOtherCertificate = (member: Ingress): boolean =>
  (member.spec.tls.length > 0 || TRUE.pattern.test(valueOf(member, 'force-ssl-redirect') ?? '')) &&
  member.spec.tls.every(({ secretName }) => !secretName);

const NO_SECRET =
  "it asks for HTTPS and names no Secret, so it may rely on the controller's default certificate. See that ACM has one for its hosts.";

const ALB_DIFFERENCES =
  'for every Ingress: redirects to HTTPS are 301 and not 308, X-Real-IP and X-Forwarded-Host are not set, and no request body is too large. docs/nginx.md has the whole list.';

export function nginxDrafts(inventory: Inventory, ingresses: Ingress[]): Draft[] {
  const oldestFirst = ingresses.toSorted((a, b) =>
    compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp),
  );
  return groupedBy(oldestFirst, classOf).map((members, index) => {
    const className = classOf(members[0]) ?? '';
    const { configs, services } = installOf(inventory.nginx, ingressClassOf(inventory, members[0])?.metadata.labels);
    // Of several ConfigMaps, any may be this controller's, so a guard of any is reported.
    const config: Config = Object.fromEntries(
      configs
        .flatMap(({ data }) => Object.entries(data ?? {}))
        .toSorted(([, a], [, b]) => Number(isOn(a)) - Number(isOn(b))),
    );
    const service = services.length === 1 ? services[0] : undefined;
    const guards = lostGuardsOf(config, service);
    const takesWholeClass = guards.length === 0 && configs.length <= 1 && services.length <= 1;
    const actions = [
      configs.length === 0 &&
        "the controller's ConfigMap was not found. It can guard every Ingress, as with global-auth-url, so import again with it, or name it with --nginx-config, before you apply this.",
      configs.length > 1 &&
        `any of the ConfigMaps ${listOf(namesOf(configs))} may be the controller's, so the group is no default, and shadows nothing yet. Name the right one with --nginx-config.`,
      services.length > 1 &&
        `the controller may have any of the Services ${listOf(namesOf(services))}, so the group is no default, and shadows nothing yet. Give it the scheme and the source ranges of the one that it replaces, and then set default: true.`,
      guards.length > 0 &&
        `the group would serve Ingresses without the controller's ${listOf(guards.map(({ key }) => key))}, so it is no default. Do not name it in an Ingress that needs that guard. Replace the guard first, and then set default: true.`,
      takesWholeClass &&
        index > 0 &&
        'a class of Braid has one default group, and another class of ingress-nginx has taken that place.',
    ];
    const settings: Note[] = [];
    const alb = albOf(config, service, members, settings);
    const notes: Note[] = [
      { kind: 'setting', message: ALB_DIFFERENCES },
      ...settings,
      ...actions.flatMap((message): Note[] => (message ? [{ kind: 'action', message }] : [])),
      ...members.flatMap((member) => [
        ...lostGuardNotes(guards, member),
        ...defaultNotes(config, allowedRanges(config, service), member),
      ]),
      ...sharedHostNotes(members),
      ...hostGuardNotes(members),
      ...(alb.certificates
        ? []
        : members
            .filter(needsOtherCertificate)
            .map((member) => onIngress('warning', member, 'certificate', NO_SECRET))),
    ];
    const isDefault = takesWholeClass && index === 0;
    const spec = {
      dialect: 'nginx',
      shadowClass: className,
      default: isDefault || undefined,
      alb: { ...alb, maxBalancers: MAX_BALANCERS },
    };
    return {
      name: className,
      source: `ingress-nginx's class ${quote(className)}`,
      spec,
      members,
      needsNaming: takesWholeClass && !isDefault,
      notes,
    };
  });
}
