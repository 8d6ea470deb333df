// Estimates how many targets and certificates each route takes of an ALB. Admission cannot count either: the first depends
// on endpoints and nodes, and the second on what ACM has.
import type { Estimates, SlicesOf } from '../../../core/target/target.ts';
import type { Group } from '../../../group/group.ts';
import type { Node } from '../../../kube/objects.ts';
import { type Backend, backendsOf, type ResourceRequest, type Route } from '../../../routing/route.ts';
import { desiredTargets, familyOf } from '../backends/targets.ts';
import { type Certificate, findCertificateNeeds, httpsPortsOf } from '../balancer/certificate-needs.ts';
import { albSettingsOf } from '../settings.ts';
import { secretKeyOf } from '../imported/tags.ts';

const TARGETS = 'targets';
const CERTIFICATES = 'named and discovered certificates';

export interface EstimateFacts {
  slicesOf: SlicesOf;
  nodes: Node[];
  /** The certificates in ACM. */
  issued: Certificate[];
  /** The ARNs that some ALB of the group has. */
  attached: ReadonlySet<string>;
}

const certificateRequest = (port: number, arn: string): ResourceRequest => ({
  resource: CERTIFICATES,
  key: `${port} ${arn}`,
  amount: 1,
});

function targetRequest(backend: Backend, { slicesOf, nodes }: EstimateFacts): ResourceRequest {
  const slices = slicesOf(backend.namespace, backend.service);
  // A pod that is not ready yet is counted too, since a new Service has only such pods.
  const sources = { slices, nodes, family: familyOf(backend, slices), awaitsGate: () => true };
  return { resource: TARGETS, key: backend.key, amount: desiredTargets(backend, sources).length };
}

export function estimatesOf(group: Group, routes: Route[], facts: EstimateFacts): Estimates {
  const { limits, certificates = [] } = albSettingsOf(group);
  // The merge copies routes, and every copy has the same `resourceRequests`. So that array identifies the route.
  const requests = new Map(
    routes.map((route) => [route.resourceRequests, backendsOf(route).map((backend) => targetRequest(backend, facts))]),
  );
  for (const { route, port, named, candidates } of findCertificateNeeds({ group, routes }, facts.issued).needs) {
    const arn = named ?? secretKeyOf(route) ?? candidates.find((each) => facts.attached.has(each)) ?? candidates[0];
    if (arn) requests.get(route.resourceRequests)?.push(certificateRequest(port, arn));
  }
  const httpsPorts = httpsPortsOf({ group });
  return {
    // AWS does not count a listener's default certificate.
    limits: { [TARGETS]: limits.targets, [CERTIFICATES]: limits.certificates + httpsPorts.length },
    baseline: httpsPorts.flatMap((port) => certificates.map((arn) => certificateRequest(port, arn))),
    requests,
  };
}
