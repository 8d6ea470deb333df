// The steps of `braid why` that need only the cluster: what the controller has reported, the endpoints, and a merged Ingress.
import { hasReadyEndpoint, noEndpointsMessage } from '../../core/endpoints.ts';
import { pluralize, quote } from '../../group/problems.ts';
import type { EndpointSlice } from '../../kube/objects.ts';
import { type Backend, keyOf } from '../../routing/route.ts';
import { scopeOf } from '../../targets/ingress/manifests.ts';
import { type Check, failed, passed, unchecked } from '../diagnosis.ts';
import { groupFault } from '../group-health.ts';
import type { ClusterObjects } from '../live.ts';
import { reportedOn, type ReportedProblem } from '../reported.ts';
import { describeProblem, type Trace } from './trace.ts';

/** The step that each of the controller's problems belongs to. Null is for one that breaks nothing. Others belong to `rule`. */
const STEP_OF_CODE: Record<string, string | null> = {
  NearLimit: null,
  IgnoredAnnotation: null,
  HandOverWaiting: null,
  NoCertificate: 'certificate',
  TlsConflict: 'certificate',
  NoEndpoints: 'endpoints',
  TargetsUnhealthy: 'target health',
  AcceleratorUnhealthy: 'target health',
  TargetUnreachable: 'target group',
};

function stepOf({ code, field }: ReportedProblem): string | null {
  if (Object.hasOwn(STEP_OF_CODE, code)) return STEP_OF_CODE[code] ?? null;
  return field.startsWith('spec.tls') ? 'certificate' : 'rule';
}

/** Fails the step with the first problem that the controller has reported for it, if there is one. */
export function reportedFailure({ reported }: Trace, step: string): Check | undefined {
  const problem = reported.find((each) => stepOf(each) === step);
  return problem && failed(step, describeProblem(problem));
}

export const usesTls = ({ request, answer }: Trace): boolean =>
  (answer.listener?.protocol ?? request.protocol) === 'HTTPS';

/** Whether the controller has said that it serves the route's Ingress as that is now stored. */
function isReportedServed({ cluster, route }: Trace): boolean {
  const object = route && cluster.object(keyOf(route));
  if (!object || cluster.fragment(keyOf(route))?.isShadowed) return true;
  // An Ingress stays pending while the backend of any of its routes is down.
  const { state, problems } = reportedOn(object);
  return state !== 'Pending' || problems.some(({ code }) => code === 'NoEndpoints' || code === 'TargetsUnhealthy');
}

/** A group that is not ready can still serve, so its fault breaks this link only if it may be what holds this route up. */
export function loadBalancerFault(trace: Trace): string | undefined {
  const isHeldUp = !trace.group.status?.address || (!isReportedServed(trace) && trace.reported.length === 0);
  return isHeldUp ? groupFault(trace.group) : undefined;
}

/** `slices` are those of the backend's Service, or undefined if the user may not list them. */
export function endpointsStep(trace: Trace, backend: Backend, slices: EndpointSlice[] | undefined): Check {
  const step = 'endpoints';
  if (!slices) {
    const why = `you may not list EndpointSlices in namespace ${backend.namespace}`;
    return reportedFailure(trace, step) ?? unchecked(step, why, 'The controller reports no lack of them.');
  }
  if (!hasReadyEndpoint(backend, trace.cluster, () => slices))
    return failed(
      step,
      noEndpointsMessage(backend, () => slices),
    );
  const ready = slices.flatMap(({ endpoints }) => endpoints).filter(({ conditions }) => conditions?.ready !== false);
  return passed(step, `Service ${quote(backend.service)} has ${pluralize(ready.length, 'ready endpoint')}.`);
}

export function mergedIngressSteps(trace: Trace, { ingresses }: ClusterObjects, endpoints: Check[]): Check[] {
  const { group, route } = trace;
  const key = keyOf(scopeOf('', group));
  const fault = loadBalancerFault(trace);
  const hosts = ingresses.find(({ metadata }) => keyOf(metadata) === key)?.spec.rules.map(({ host }) => host);
  const hasRule = route?.match.fallback ?? hosts?.includes(route?.match.host ?? '');
  const rule = hasRule
    ? unchecked(
        'rule',
        'Braid cannot see what the other controller has made of the merged Ingress',
        `Ingress ${key} has the host.`,
      )
    : failed(
        'rule',
        `The merged Ingress ${key} lacks the route. ${groupFault(group) ?? 'If that lasts, check the controller with braid doctor.'}`,
      );
  const certificate = route?.tls
    ? passed('certificate', `The controller reports no fault in Secret ${quote(route.tls.secret)}.`)
    : unchecked('certificate', "the Ingress names none for the host, so it gets the other controller's default");
  return [
    fault
      ? failed('load balancer', fault)
      : passed(
          'load balancer',
          `Ingress ${key} has the address ${group.status?.address}. DNS must point there. Its ports are the other controller's, and were not checked.`,
        ),
    reportedFailure(trace, 'rule') ?? rule,
    ...endpoints,
    ...(usesTls(trace) ? [reportedFailure(trace, 'certificate') ?? certificate] : []),
  ];
}

/** If no link is broken, gives what may still keep a change from being served. */
export function remainingFaults(trace: Trace, steps: Check[]): Check[] {
  if (steps.some(({ ok }) => !ok)) return [];
  const fault = groupFault(trace.group);
  if (fault) return [failed('group', fault)];
  if (isReportedServed(trace) || trace.reported.length > 0) return [];
  const message = `Braid has not reported Ingress ${trace.route && keyOf(trace.route)} as served since its last change. It may wait for a healthy target: read its Events. If it has none, check the controller with braid doctor.`;
  return [failed('status', message)];
}
