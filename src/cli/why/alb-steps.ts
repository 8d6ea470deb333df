// The steps of `braid why` on an ALB: the load balancer, the rule, the target groups, their health, and the certificate.
// Where the ALB cannot be read, each step falls back on what the controller has reported.
import { healthCheckAdvice } from '../../core/target/problems.ts';
import { listOf, pluralize, quote } from '../../group/problems.ts';
import { routeId } from '../../routing/digest.ts';
import { type Backend, keyOf } from '../../routing/route.ts';
import { isDraining, type TargetStates } from '../../targets/alb/backends/target-health.ts';
import { covers } from '../../targets/alb/balancer/certificate-needs.ts';
import { isActive } from '../../targets/alb/balancer/live.ts';
import { definitionOn } from '../../targets/alb/preview.ts';
import { compileRules } from '../../targets/alb/rules/compile.ts';
import { hostAndPathText, sameConditions } from '../../targets/alb/rules/conditions.ts';
import { alike, type LiveRule } from '../../targets/alb/rules/live.ts';
import { ruleMatches } from '../../targets/alb/rules/matching.ts';
import { albSettingsOf } from '../../targets/alb/settings.ts';
import type { AlbReader, OrUnread } from '../../targets/alb/snapshot.io.ts';
import { type AlbSnapshot, awaitsCertificate, targetGroupNameIn } from '../../targets/alb/snapshot.ts';
import { type Check, failed, passed, unchecked } from '../diagnosis.ts';
import { groupFault } from '../group-health.ts';
import { loadBalancerFault, reportedFailure, usesTls } from './cluster-steps.ts';
import type { Trace } from './trace.ts';

type Listener = AlbSnapshot['listeners'][number];

const NOTHING_REPORTED = 'The controller reports no fault.';

/** What to do about something that Braid should have made, and AWS lacks. */
const repairOf = ({ group }: Trace): string =>
  groupFault(group) ??
  `Somebody may have changed it in AWS. Braid puts it back at its next resync, within five minutes by default, or at once if you restart its controller.${group.status?.existing ? ' If the owner has replaced the listener, that takes half a minute at most.' : ''}`;

function whyNoListener(trace: Trace, snapshot: AlbSnapshot, port = 0): string {
  const reported = usesTls(trace) ? reportedFailure(trace, 'certificate') : undefined;
  if (reported) return reported.message;
  const definition = definitionOn(trace.merged.definition, trace.answer.balancer?.number ?? 1);
  return definition && awaitsCertificate(snapshot, definition, port)
    ? `Braid creates it once there is a certificate, and ACM has none for ${trace.request.host}. Request one in ACM, or set spec.alb.certificates.`
    : repairOf(trace);
}

function loadBalancerStep(trace: Trace, snapshot: AlbSnapshot): Check {
  const { name: albName, loadBalancer, listeners } = snapshot;
  const step = 'load balancer';
  const name = `ALB ${quote(albName)}`;
  const port = trace.answer.listener?.port;
  if (!loadBalancer) return failed(step, `AWS has no ${name}. ${repairOf(trace)}`);
  if (!isActive(loadBalancer))
    return failed(step, `${name} is ${loadBalancer.state}. ${groupFault(trace.group) ?? 'Wait for AWS.'}`);
  if (listeners.some((each) => each.port === port)) {
    return passed(
      step,
      `${name} is ${loadBalancer.scheme}, and listens on ${loadBalancer.dnsName}:${port}. DNS must point there.`,
    );
  }
  return failed(step, `${name} has no listener on port ${port}. ${whyNoListener(trace, snapshot, port)}`);
}

/** Finds the rule that gets the request, and checks that it is one of the route's. */
function ruleStep(trace: Trace, listener: Listener): { check: Check; rule?: LiveRule } {
  const { request, route, merged, answer } = trace;
  const lookups = { clientOf: () => ({ id: '', fingerprint: '' }) };
  const desired = compileRules(merged.definition, ({ key }) => key, lookups).find(({ port }) => port === listener.port);
  const own = desired?.rules.filter(({ record }) => route && record.route === routeId(route)) ?? [];
  const desiredAs = ({ conditions }: LiveRule) => own.find((each) => sameConditions(each.conditions, conditions));
  // A client whose address is not given is taken to be on the route's allow-list.
  const isAssumedAllowed = (rule: LiveRule) => request.sourceIp === undefined && desiredAs(rule) !== undefined;
  const rule = listener.rules.find((each) =>
    ruleMatches(
      each.conditions.filter(({ field }) => field !== 'source-ip' || !isAssumedAllowed(each)),
      request,
    ),
  );
  const fail = (finding: string) => ({
    check: failed('rule', `${finding} ${reportedFailure(trace, 'rule')?.message ?? repairOf(trace)}`),
  });
  if (!rule)
    return route
      ? fail(
          `The listener has no rule for this route of Ingress ${keyOf(route)}, so the request gets its default answer.`,
        )
      : { check: passed('rule', "The listener's default action answers.") };

  const subject = `The rule at priority ${rule.priority} (${hostAndPathText(rule.conditions)})`;
  const wanted = desiredAs(rule);
  if (!wanted && !rule.record && !albSettingsOf(trace.group).shared) {
    return {
      check: failed(
        'rule',
        `${subject} gets the request, and is not Braid's. ${albSettingsOf(trace.group).existing ? "Have the ALB's owner remove it" : 'Delete it in AWS'}, or give it a later priority.`,
      ),
    };
  }
  if (!wanted) return fail(`${subject} gets the request, and the route's own rule is missing or comes later.`);
  const { action } = rule;
  if (action?.kind !== wanted.action.kind || (action.kind === 'respond' && answer.outcome.kind !== 'respond')) {
    return fail(
      `${subject} ${action?.kind === 'respond' ? `answers ${action.status}` : 'has another action than the route'}.`,
    );
  }
  if (action.auth?.kind !== wanted.action.auth?.kind)
    return fail(`${subject} ${action.auth ? 'has another login than the route' : "lacks the route's login"}.`);
  if (
    !alike(action.transforms, wanted.action.transforms) ||
    (action.kind === 'redirect' && !alike({ ...action, auth: undefined }, { ...wanted.action, auth: undefined }))
  )
    return fail(`${subject} rewrites or redirects otherwise than the route.`);
  return { rule, check: reportedFailure(trace, 'rule') ?? passed('rule', `${subject} gets the request.`) };
}

function targetGroupStep(trace: Trace, snapshot: AlbSnapshot, rule: LiveRule | undefined, backend: Backend): Check {
  const step = 'target group';
  const name = targetGroupNameIn(snapshot, backend);
  const service = `Service ${quote(backend.service)}`;
  if (!snapshot.targetGroups.has(name)) {
    return failed(
      step,
      `${service} has no target group. ${reportedFailure(trace, 'rule')?.message ?? repairOf(trace)}`,
    );
  }
  const share =
    rule?.action?.kind === 'forward' ? rule.action.to.find(({ targetGroup }) => targetGroup === name) : undefined;
  if (rule && !share)
    return failed(step, `The rule does not forward to ${name}, the target group of ${service}. ${repairOf(trace)}`);
  const isIdle = share?.weight === 0 && rule?.action?.kind === 'forward' && rule.action.to.length > 1;
  const note = isIdle
    ? ' It has the weight 0, as a new backend has until it is healthy, or a cluster with no share.'
    : '';
  return reportedFailure(trace, step) ?? passed(step, `${service} has the target group ${name}.${note}`);
}

function healthStep(trace: Trace, backend: Backend, states: TargetStates): Check {
  const step = 'target health';
  const service = `Service ${quote(backend.service)}`;
  const targets = [...states.values()].filter(({ state }) => !isDraining(state));
  const healthy = targets.filter(({ state }) => state === 'healthy').length;
  const unusedZones = [...new Set(targets.flatMap(({ state, zone }) => (state === 'unused' ? (zone ?? []) : [])))];
  if (healthy > 0)
    return passed(
      step,
      `${healthy} of ${pluralize(targets.length, 'target')} of ${service} ${healthy === 1 ? 'is' : 'are'} healthy.`,
    );
  if (targets.length === 0)
    return failed(step, `${service} has no registered target, so the answer is 503. ${repairOf(trace)}`);
  if (targets.every(({ state }) => state === 'unused') && unusedZones.length > 0) {
    return failed(
      step,
      `The targets of ${service} are in ${listOf(unusedZones)}, where the ALB has no subnet, so they get no request. Give it a subnet there, or run the pods in its zones.`,
    );
  }
  const reasons = [...new Set(targets.map(({ state, reason }) => reason ?? state))];
  if (targets.some(({ state }) => state === 'initial'))
    return failed(step, `AWS is still checking the targets of ${service}. Wait a minute.`);
  const network = reasons.includes('Target.Timeout')
    ? ' A timeout can also mean that a security group or a NetworkPolicy keeps the ALB out.'
    : '';
  return failed(
    step,
    `No target of ${service} passes the health check (AWS says ${listOf(reasons)}). ${healthCheckAdvice(backend)}${network}`,
  );
}

async function certificateStep(trace: Trace, alb: AlbReader, listener: Listener): Promise<Check> {
  const step = 'certificate';
  const { host } = trace.request;
  const read = await alb.certificatesOf(listener);
  const reported = reportedFailure(trace, step);
  if ('unread' in read) return reported ?? unchecked(step, read.unread, NOTHING_REPORTED);
  const valid = read.issued.find((certificate) => covers(certificate, host) && certificate.expires > Date.now());
  if (valid)
    return (
      reported ??
      passed(step, `${valid.arn} covers ${host} until ${new Date(valid.expires).toISOString().slice(0, 10)}.`)
    );
  if (read.arns.some((arn) => arn.includes(':iam:')))
    return unchecked(step, 'the listener has a certificate from IAM, whose names Braid cannot read');
  return (
    reported ??
    failed(
      step,
      `No valid certificate of the listener covers ${host}, so clients refuse the connection. Request or renew one in ACM; Braid adds it within five minutes.`,
    )
  );
}

function stepsFromStatus(trace: Trace, unread: string, endpoints: Check[]): Check[] {
  const fromReport = (step: string) => reportedFailure(trace, step) ?? unchecked(step, unread, NOTHING_REPORTED);
  const fault = loadBalancerFault(trace);
  const address = `The controller reports the address ${trace.answer.balancer?.address ?? trace.group.status?.address}. DNS must point there.`;
  return [
    fault ? failed('load balancer', fault) : passed('load balancer', address),
    fromReport('rule'),
    ...(endpoints.length > 0 ? [fromReport('target group'), ...endpoints, fromReport('target health')] : []),
    ...(usesTls(trace) ? [fromReport('certificate')] : []),
  ];
}

/** `endpoints` has the step of each of the `backends`. They come before target health, which their lack would explain. */
export async function albSteps(
  trace: Trace,
  alb: OrUnread<AlbReader>,
  backends: Backend[],
  endpoints: Check[],
): Promise<Check[]> {
  if ('unread' in alb) return stepsFromStatus(trace, alb.unread, endpoints);
  const { snapshot } = alb;
  const loadBalancer = loadBalancerStep(trace, snapshot);
  const listener = snapshot.listeners.find(({ port }) => port === trace.answer.listener?.port);
  if (!loadBalancer.ok || !listener) return [loadBalancer, ...endpoints];
  const { check, rule } = ruleStep(trace, listener);
  const health: Check[] = [];
  for (const backend of backends.filter((_, at) => rule && endpoints[at]?.ok)) {
    const arn = snapshot.targetGroups.get(targetGroupNameIn(snapshot, backend))?.arn;
    const read = arn === undefined ? undefined : await alb.healthOf(arn);
    if (read && 'states' in read) health.push(healthStep(trace, backend, read.states));
    else if (read)
      health.push(reportedFailure(trace, 'target health') ?? unchecked('target health', read.unread, NOTHING_REPORTED));
  }
  return [
    loadBalancer,
    check,
    ...backends.map((backend) => targetGroupStep(trace, snapshot, rule, backend)),
    ...endpoints,
    ...health,
    ...(usesTls(trace) ? [await certificateStep(trace, alb, listener)] : []),
  ];
}
