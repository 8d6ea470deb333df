// What a tenant reads when a target finds a problem that admission could not see.
import { quote, shorten } from '../../group/problems.ts';
import type { Backend } from '../../routing/route.ts';
import type { Report } from './report.ts';

/** No watch shows that Braid has been granted a Secret, so it asks again. */
const RIGHTS_RECHECK_MS = 20_000;

type RouteRef = Parameters<Report['addProblem']>[0];

/** `why` completes "there is no certificate for HOST: ...", and ends with what to do. */
export const reportNoCertificate = (report: Report, route: RouteRef, host: string, why: string): void =>
  report.addProblem(route, 'NoCertificate', `there is no certificate for ${host}: ${why}.`);

/** `fault` is `missing`, `forbidden`, or a key that the Secret lacks. `effect` completes "Until then ...". */
export function reportMissingSecret(
  report: Report,
  route: RouteRef,
  name: string,
  fault: string,
  effect: string,
): void {
  const secret = `Secret ${quote(name)} of namespace "${route.namespace}"`;
  const text =
    fault === 'missing'
      ? `${secret} does not exist. Create it, or correct the name.`
      : fault === 'forbidden'
        ? `Braid may not read ${secret}. Ask the platform team to let its service account list and watch that Secret (manifests/secret-access.yaml).`
        : `${secret} has no key ${fault}. Add it.`;
  if (fault === 'forbidden') report.recheckIn(RIGHTS_RECHECK_MS);
  report.addProblem(route, 'MissingSecret', `${text} Until then ${effect}.`);
}

/** `seen` says what there is instead: "it has no ready endpoint". */
export const reportUnhealthy = (report: Report, route: RouteRef, backend: Backend, seen: string): void =>
  report.addProblem(
    route,
    'TargetsUnhealthy',
    `Service ${quote(backend.service)} has no healthy target (${shorten(seen, 300)}). ${healthCheckAdvice(backend)}`,
  );

/** Says what the health check asks of a backend's pods. */
export function healthCheckAdvice({ settings: { healthCheck, targetType }, targetPort, nodePort }: Backend): string {
  const { protocol, path, successCodes, port = targetType === 'instance' ? nodePort : targetPort } = healthCheck;
  return `Its health check wants ${successCodes} from ${protocol} ${path} on port ${port}. Check its pods and the Service's targetPort, or set the annotations healthcheck-path and success-codes.`;
}

export function reportNoRoomForTargets(
  report: Report,
  route: RouteRef,
  service: string,
  { hasShare }: { hasShare: boolean },
): void {
  const advice = hasShare
    ? 'The namespaces with the most targets give way, and this one has its share. Run fewer pods (or, with instance targets, select fewer nodes), or ask the platform team to raise the quota.'
    : 'Others have given way, and Braid will register them as soon as AWS has freed the room.';
  const message = `AWS has no room for more targets (TooManyTargets), so some endpoints of Service ${quote(service)} get no requests. ${advice}`;
  report.addProblem(route, 'ProviderRefused', message);
}

export const reportUnreachable = (report: Report, route: RouteRef, service: string, why: string): void =>
  report.addProblem(
    route,
    'TargetUnreachable',
    `Braid could not let the load balancer reach Service ${quote(service)}: ${shorten(why, 300)}. Its endpoints are registered all the same. Ask the platform team to check the security groups.`,
  );

export const reportNearTargetLimit = (report: Report, route: RouteRef, used: number, limit: number): void =>
  report.addProblem(
    route,
    'NearLimit',
    `the load balancer has ${used} targets of the ${limit} that it can hold, and with instance targets each Service adds one for every node. Use target-type ip or target-node-labels, or ask the platform team to raise the quota.`,
  );
