// Checks each group by what the controller has written in its status, and on its Ingresses. So the AWS checks are about
// Braid's own rights, and the user needs none.
import { type Group, readyOf } from '../../group/group.ts';
import { GROUP_LABEL } from '../../group/keys.ts';
import { listOf, pluralize } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { profileOf } from '../../registry.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf } from '../../routing/route.ts';
import { hasAlb } from '../../targets/alb/settings.ts';
import { type Check, failed, passed, unchecked } from '../diagnosis.ts';
import { identityFault, readinessFault, rightsFault } from '../group-health.ts';
import { reportedProblems } from '../reported.ts';
import { remediesOf } from '../../core/quota-messages.ts';

/** The reasons of a `Ready` condition that have a check of their own. */
const NETWORK_REASONS = new Set(['NoSubnets', 'AmbiguousVpc', 'NoSecurityGroup']);
const CERTIFICATE_REASONS = new Set(['NoCertificate', 'CertificatesUnreadable']);

function faultAmong(group: Group, reasons: Set<string>): string | undefined {
  const ready = readyOf(group);
  return ready && reasons.has(ready.reason) ? ready.message : undefined;
}

const judged = (name: string, fault: string | undefined, otherwise: string): Check =>
  fault ? failed(name, fault) : passed(name, otherwise);

function awsChecks(group: Group): Check[] {
  const { aws } = group.status ?? {};
  if (!aws) return [unchecked('aws identity', 'the controller has not reported it')];
  const { identity, region, vpcId, subnets = [] } = aws;
  const network = faultAmong(group, NETWORK_REASONS);
  const isPlaced = network !== undefined || vpcId !== undefined;
  const checks = [judged('aws identity', identityFault(group), `The controller is ${identity} in ${region}.`)];
  if (!identity) return checks;
  return [
    ...checks,
    judged('aws rights', rightsFault(group), 'IAM has denied none of the calls that the controller has lately made.'),
    isPlaced
      ? judged('vpc and subnets', network, `The ALB is in ${vpcId}, on ${listOf(subnets, 8)}.`)
      : unchecked('vpc and subnets', 'there is no ALB yet'),
  ];
}

function quotaCheck(group: Group): Check {
  const { limits, listeners, maxBalancers = 1 } = profileOf(group);
  const { capacity = [], balancers = [] } = group.status ?? {};
  const surplus = balancers.filter(({ number, hosts = [] }) => number > maxBalancers && hosts.length > 0);
  if (surplus.length > 0) {
    return failed(
      'quotas',
      `spec.alb.maxBalancers is ${maxBalancers}, but hosts stay on ALB ${listOf(surplus.map(({ number }) => String(number)))}, since the allowed ones have no room for them. Remove routes, or raise it.`,
    );
  }
  // A route takes a rule on each listener that serves routes.
  const needed = (resource: string) =>
    resource === 'rules' ? Math.max(1, listeners.filter(({ redirectTo }) => redirectTo === undefined).length) : 1;
  const spareOf = (resource: string) => (limits[resource]?.spare ?? 0) * maxBalancers;
  const full = capacity.find(
    ({ resource, used, limit, accountLimit = limit }) =>
      used + needed(resource) + spareOf(resource) > Math.min(limit, accountLimit),
  );
  if (full) {
    const { resource, used, limit, accountLimit = limit, foreign } = full;
    const others = foreign ? `, ${foreign} of them not this group's` : '';
    const spare = spareOf(resource) > 0 ? `, and Braid keeps ${spareOf(resource)} spare` : '';
    const remedy = remediesOf(limits[resource]) || 'add a second group, or raise the quota';
    return failed(
      'quotas',
      `The load balancer is full: it has ${used} of ${Math.min(limit, accountLimit)} ${resource}${others}${spare}, so what needs more is refused. Remove routes, or ${remedy}.`,
    );
  }
  const lower = capacity.find(({ accountLimit }) => accountLimit !== undefined);
  if (lower) {
    return failed(
      'quotas',
      `The account's quota of ${lower.resource} for one ALB is ${lower.accountLimit}, which is below spec.alb.limits.${lower.resource}. Have AWS raise it, or lower that field.`,
    );
  }
  if (capacity.length === 0) return unchecked('quotas', 'the controller has not reported any use');
  return passed(
    'quotas',
    `In use: ${capacity.map(({ resource, used, limit }) => `${used} of ${limit} ${resource}`).join(', ')}.`,
  );
}

/** `ingresses` are the group's, or undefined if the user may not list them. */
function fragmentChecks(group: Group, ingresses: Ingress[] | undefined): Check[] {
  const ownFault = faultAmong(group, CERTIFICATE_REASONS);
  if (!ingresses)
    return [
      ownFault
        ? failed('certificates', ownFault)
        : unchecked('certificates', 'you may not list Ingresses in all namespaces'),
    ];
  const problems = [
    ...ingresses.flatMap((ingress) =>
      reportedProblems(ingress).map((each) => ({ ...each, fragment: keyOf(ingress.metadata) })),
    ),
    ...(group.status?.shadowed?.problems ?? []),
  ];
  const lacking = problems.filter(({ code, field }) => code === 'NoCertificate' || field.startsWith('spec.tls'));
  const [first] = lacking;
  const more = lacking.length > 1 ? ` (And ${lacking.length - 1} more: see braid status.)` : '';
  const troubled = new Set(problems.map(({ fragment }) => fragment)).size;
  const codes = listOf([...new Set(problems.map(({ code }) => code).filter(Boolean))].toSorted());
  return [
    judged(
      'certificates',
      (first && `Ingress ${first.fragment}: ${first.message}${more}`) ?? ownFault,
      'No Ingress lacks a certificate.',
    ),
    // A team's own mistake is no fault of the install.
    passed(
      'fragments',
      troubled > 0
        ? `${pluralize(troubled, 'Ingress has', 'Ingresses have')} problems (${codes}). braid status and braid why say more.`
        : 'No Ingress has a problem.',
    ),
  ];
}

function checksOf(group: Group, ingresses: Ingress[] | undefined): Check[] {
  const { name } = group.metadata;
  const { message: readyMessage } = readyOf(group) ?? {};
  if (profileOf(group).coverage)
    return [judged(`${name}: ready`, readinessFault(group), `It is admission-only. ${readyMessage}`)];
  const notes = [
    ...(group.metadata.deletionTimestamp ? [` ${readyMessage}`] : []),
    ...(hasAlb(group) ? [' For a change by hand since its last resync, run braid plan --cluster.'] : []),
  ];
  const own = ingresses?.filter(({ metadata }) => metadata.labels[GROUP_LABEL] === name);
  const warnings = (group.status?.controllerWarnings ?? []).map(
    ({ reason, message }) => ` Its controller warns: ${reason}: ${message}`,
  );
  const checks = [
    ...(hasAlb(group) ? awsChecks(group) : []),
    quotaCheck(group),
    ...fragmentChecks(group, own),
    judged('ready', readinessFault(group), `It serves at ${group.status?.address}.${[...notes, ...warnings].join('')}`),
  ];
  return checks.map((check) => ({ ...check, name: `${name}: ${check.name}` }));
}

export function groupChecks(groups: Group[], ingresses: Ingress[] | undefined): Check[] {
  if (groups.length === 0)
    return [unchecked('groups', 'there is no IngressGroup yet, and the controller calls AWS only for one')];
  return groups
    .toSorted((a, b) => compareText(a.metadata.name, b.metadata.name))
    .flatMap((group) => checksOf(group, ingresses));
}
