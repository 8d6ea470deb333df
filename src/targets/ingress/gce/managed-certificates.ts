// Plans the ManagedCertificates of the merged Ingress, from those that its fragments name.
import * as z from 'zod';
import { MANAGED_CERTIFICATES } from '../../../annotations/gce.ts';
import { listOf, quote } from '../../../group/problems.ts';
import { routeId } from '../../../routing/digest.ts';
import { hostContains, isWildcard } from '../../../routing/host.ts';
import { compareText } from '../../../routing/precedence.ts';
import { type Route, keyOf } from '../../../routing/route.ts';
import type { Report } from '../../../core/target/report.ts';
import type { ControllerNeeds } from '../controller-needs.ts';
import { reportFault, isFault } from './backends.ts';
import { type Fault, type Found, absenceOf } from './services.ts';
import { SOURCE_ANNOTATION, type Scope, copyName } from '../manifests.ts';

const KIND = 'ManagedCertificate';
const FIELD = `metadata.annotations[${MANAGED_CERTIFICATES}]`;

const specSchema = z.object({ domains: z.array(z.string()).min(1) });

export const namesIn = (list = ''): string[] => list.split(',').flatMap((name) => name.trim() || []);

/** A certificate, and the routes of all the fragments that name it. */
interface DesiredCertificate {
  namespace: string;
  name: string;
  routes: Route[];
}

export function desiredCertificatesOf(routes: Route[]): DesiredCertificate[] {
  const certificates = new Map<string, DesiredCertificate>();
  for (const route of routes) {
    for (const name of route.carried?.[MANAGED_CERTIFICATES] ?? []) {
      const certificate = certificates.get(keyOf({ ...route, name })) ?? {
        namespace: route.namespace,
        name,
        routes: [],
      };
      certificate.routes.push(route);
      certificates.set(keyOf(certificate), certificate);
    }
  }
  return [...certificates.values()];
}

/** Splits a certificate's domains into those that its fragments serve and the others. */
function domainsOf({ name, routes }: DesiredCertificate, found: Found): { served: string[]; others: string[] } | Fault {
  if (typeof found === 'string') return absenceOf(KIND, name, found);
  const domains = specSchema.safeParse(found.spec).data?.domains ?? [];
  const serves = (domain: string) =>
    !isWildcard(domain) && routes.some(({ match: { host } }) => host !== '' && hostContains(host, domain));
  const served = domains.filter(serves);
  if (served.length > 0) return { served, others: domains.filter((domain) => !serves(domain)) };
  const text = `${KIND} ${quote(name)} has no domain that is a host of this Ingress. Correct its spec.domains, or name the host in a rule.`;
  return { code: 'Invalid', text };
}

/**
 * Returns the certificates' `names` in the output namespace, the copies to write, and the ids of the routes that are
 * `closed` for lack of a certificate. A certificate that is already in the output namespace is not copied.
 */
export function managedCertificatesOf(
  scope: Scope,
  certificates: (DesiredCertificate & { found: Found })[],
  report: Report,
) {
  const names: string[] = [];
  const closed: string[] = [];
  const objects: ControllerNeeds['objects'] = [];
  for (const certificate of certificates) {
    const owners = [...new Map(certificate.routes.map((route) => [keyOf(route), { ...route, field: FIELD }])).values()];
    const neededBy = certificate.routes.map(routeId);
    const domains = domainsOf(certificate, certificate.found);
    if (isFault(domains)) {
      const fault: Fault = { code: 'NoCertificate', text: domains.text };
      for (const owner of owners) reportFault(report, owner, fault);
      closed.push(...neededBy);
    } else if (certificate.namespace === scope.namespace) {
      names.push(certificate.name);
    } else {
      const metadata = {
        name: copyName(scope, keyOf(certificate)),
        annotations: { [SOURCE_ANNOTATION]: keyOf(certificate) },
      };
      names.push(metadata.name);
      objects.push({ kind: KIND, manifest: { metadata, spec: { domains: domains.served } }, neededBy });
      if (domains.others.length === 0) continue;
      const message = `${KIND} ${quote(certificate.name)} is issued without ${listOf(domains.others.map(quote))}, which no Ingress that names it serves. Remove that from its spec.domains, or add a rule.`;
      for (const owner of owners) report.addProblem(owner, 'IgnoredAnnotation', message);
    }
  }
  return { names: names.toSorted(compareText), closed, objects };
}
