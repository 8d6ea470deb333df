// Tells each fragment which of its hosts lack a certificate, why, and what would mend that.
import type { Definition } from '../../../core/merge/definition.ts';
import { contactOf } from '../../../core/messages.ts';
import { reportNoCertificate } from '../../../core/target/problems.ts';
import type { Report } from '../../../core/target/report.ts';
import { type Code, listOf, quote, shorten } from '../../../group/problems.ts';
import { type Route, backendsOf, keyOf } from '../../../routing/route.ts';
import { type AwsError, formatError, isQuota } from '../aws/errors.ts';
import { listenersOf } from '../listeners.ts';
import {
  type Certificate,
  type CertificateNeed,
  type ListenerCertificates,
  httpsPortsOf,
  isMet,
} from './certificate-needs.ts';
import { type CertificatePlan, type Denial, certificateLimitOf } from './certificates.ts';
import { awaitsIssuer, type ImportState, NO_IMPORTS, secretStateOf } from '../imported/state.ts';

/** A plan, and what came of applying it. */
interface CertificateResult {
  plan: CertificatePlan;
  /** The certificates that each listener has, by port. */
  attached: Map<number, ListenerCertificates>;
  /** Undefined if ACM has not been listed. */
  issued: Certificate[] | undefined;
  /** Why AWS would not add a certificate, by its ARN. */
  refusals: Map<string, AwsError>;
  /** The ARNs that the next reconcile will add. */
  awaited?: ReadonlySet<string>;
  imports?: ImportState;
}

/** Advice to do without a certificate. It is empty if the route needs HTTPS, or if no listener serves plain HTTP. */
function plainHttpAdvice({ group }: Definition, route: Route): string {
  const listener = listenersOf(group).find(({ protocol, redirectTo }) => protocol === 'HTTP' && !redirectTo);
  const needsHttps =
    route.auth !== undefined ||
    route.httpsRedirect !== undefined ||
    backendsOf(route).some(({ settings }) => settings.protocolVersion !== 'HTTP1');
  return listener && !needsHttps ? `. Or serve it on HTTP only, with listen-ports: '[{"HTTP":${listener.port}}]'` : '';
}

// Each `why` function completes the sentence "there is no certificate for X: ...".

function whyArnIsUnusable(arn: string, issued: Certificate[]): string {
  const names = issued.find((certificate) => certificate.arn === arn)?.names;
  const orDiscover = 'or remove it, and Braid looks for a certificate by host';
  return names
    ? `it is for ${listOf(names)}, and covers none of this Ingress's hosts. Name one that does, ${orDiscover}`
    : `it is not issued in ACM, in the load balancer's account and region. Finish its validation, correct the ARN, ${orDiscover}`;
}

function whyNeedIsUnmet(
  { route, port, candidates: [best] }: CertificateNeed,
  definition: Definition,
  { attached, refusals }: CertificateResult,
): string {
  const contact = contactOf(definition.group);
  if (!best) {
    return `no issued certificate in ACM covers it. Have one issued in the load balancer's account and region, and Braid will find it${plainHttpAdvice(definition, route)}`;
  }
  if (!attached.has(port)) {
    return `the listener on port ${port} could not be set up. Ask ${contact} to read the group's status`;
  }
  const refusal = refusals.get(best);
  const cause = refusal
    ? `AWS refused ${best} (${shorten(formatError(refusal), 200)})`
    : `the load balancer has no room for ${best}, being at its limit of ${certificateLimitOf(definition)} certificates`;
  if (refusal && !isQuota(refusal)) return `${cause}. Name another with certificate-arn`;
  return `${cause}. Use a host that one of its certificates covers, or ask ${contact} to raise the AWS quota of certificates per ALB, and spec.alb.limits.certificates with it`;
}

const whyHostlessRuleHasNone = (definition: Definition, route: Route): string =>
  `the group has no default certificate, and spec.tls names no host. Give the rule a host, or name a certificate with certificate-arn${plainHttpAdvice(definition, route)}`;

/** The problem of a fragment that is denied the certificate that it names, or that discovery found for it. */
function describeDenial(
  { host, route }: CertificateNeed,
  denial: Denial,
  { group }: Definition,
): { code: Code; message: string } {
  const contact = contactOf(group);
  const { arn } = denial;
  if (denial.kind === 'over quota') {
    return {
      code: 'QuotaExceeded',
      message: `the certificate ${arn} for ${host} is left out, because namespace "${route.namespace}" has used its ${denial.limit} of the load balancer's certificates. Use one certificate for several hosts, or ask ${contact} to raise quota.capacity.certificates.`,
    };
  }
  if (denial.kind === "takes the owner's host") {
    return {
      code: 'TlsConflict',
      message: `the certificate ${arn} for ${host} is left out, because it also covers ${denial.host}, which the ALB's owner serves. Name one that covers only your hosts, or ask ${contact} to list it in spec.alb.certificates.`,
    };
  }
  if (denial.kind === 'outranked') {
    return {
      code: 'TlsConflict',
      message: `clients of ${host} may get the certificate ${denial.by} in place of ${arn}, because the listener has both and an ALB prefers it. ${route.certificateArns ? 'Remove certificate-arn to use that one, or name' : `Ask ${contact} whose that is, or use`} one with a stronger key.`,
    };
  }
  return {
    code: 'TlsConflict',
    message: `the certificate ${arn} for ${host} is left out, because it also covers ${denial.host}, which namespace "${denial.namespace}" serves with another certificate. Name one that covers only your hosts, or the same one as they use, or ask ${contact} to list it in spec.alb.certificates.`,
  };
}

/**
 * Reports each problem once to its fragment, and defers the address of each route that lacks a certificate. Returns
 * whether a certificate is missing that a later try may find.
 */
export function reportToFragments(report: Report, definition: Definition, result: CertificateResult): boolean {
  const { plan, attached, issued, imports = NO_IMPORTS } = result;
  const reported = new Set<string>();
  let isAnyMissing = false;
  function isFirstReport(route: Route, subject: string): boolean {
    const key = `${keyOf(route)} ${subject}`;
    const isFirst = !reported.has(key);
    reported.add(key);
    return isFirst;
  }
  function reportMissing(route: Route, subject: string, why: string): void {
    isAnyMissing = true;
    report.deferAddress(route, `a certificate for ${subject}`);
    // Without a listing of ACM, the fault may not be the fragment's.
    if (issued && isFirstReport(route, subject)) reportNoCertificate(report, route, subject, why);
  }

  for (const { route, arn } of plan.unusableArns) {
    reportMissing(route, `certificate-arn ${quote(arn)}`, whyArnIsUnusable(arn, issued ?? []));
  }
  for (const need of plan.needs) {
    const { route, host } = need;
    if (route.mayLackCertificate) continue;
    const denial = plan.denials.get(need);
    if (denial) {
      const { code, message } = describeDenial(need, denial, definition);
      if (isFirstReport(route, message)) report.addProblem(route, code, message);
      if (!isMet(need, attached)) report.deferAddress(route, `a certificate for ${host}`);
    } else if (result.awaited?.has(need.candidates[0] ?? '')) {
      report.deferAddress(route, `a certificate for ${host}`);
    } else if (!isMet(need, attached)) {
      const secret = secretStateOf(imports, route);
      if (!secret || need.named) reportMissing(route, host, whyNeedIsUnmet(need, definition, result));
      else if (secret.arn)
        reportMissing(
          route,
          host,
          `the one in Secret ${quote(route.certificateSecret ?? '')} does not cover it. Have it issued for this host too`,
        );
      // What is wrong with the Secret itself is reported with the imports.
      else if (!awaitsIssuer(imports, route)) report.deferAddress(route, `a certificate for ${host}`);
    }
  }
  for (const route of definition.routes) {
    const needsDefault =
      !route.match.host && !route.tlsHosts?.length && !route.certificateArns && !route.mayLackCertificate;
    if (needsDefault && httpsPortsOf(definition, route).some((port) => !plan.byPort.get(port)?.default)) {
      reportMissing(route, 'a rule with no host', whyHostlessRuleHasNone(definition, route));
    }
  }
  return isAnyMissing;
}
