// What the listeners' plan is told of the certificates that come from Secrets, and what their fragments are told.
import { reportMissingSecret } from '../../../core/target/problems.ts';
import type { Report } from '../../../core/target/report.ts';
import { quote, shorten } from '../../../group/problems.ts';
import { keyOf, type Route } from '../../../routing/route.ts';
import type { Imported } from './plan.ts';
import { secretKeyOf } from './tags.ts';

/** A Secret is imported (`arn`), cannot be used (`fault`, `conflict`), was refused by AWS (`refusal`), or else is waiting its turn. */
export interface SecretState {
  arn?: string;
  /** `missing`, `forbidden`, or a text that completes "the Secret ...". */
  fault?: string;
  conflict?: string;
  refusal?: string;
}

export interface ImportState {
  /** The certificates that the group has imported, which a listing of ACM may not show yet. */
  certificates: Imported[];
  /** False until the group's earlier imports have been found. No certificate may be taken off a listener until then. */
  isKnown: boolean;
  /** By the Secret's `namespace/name`. */
  secrets: ReadonlyMap<string, SecretState>;
}

export const NO_IMPORTS: ImportState = { certificates: [], isKnown: true, secrets: new Map() };

export const secretStateOf = ({ secrets }: ImportState, route: Route): SecretState | undefined =>
  secrets.get(secretKeyOf(route) ?? '');

/** cert-manager makes a Secret only once an HTTP-01 challenge has reached the load balancer, for which DNS needs its address. */
export const awaitsIssuer = (imports: ImportState, route: Route): boolean =>
  secretStateOf(imports, route)?.fault === 'missing';

const EFFECT = 'its hosts keep the certificate that they have, if any';

export function reportSecrets(imports: ImportState, routes: Route[], report: Report): void {
  for (const route of new Map(routes.map((each) => [`${keyOf(each)} ${secretKeyOf(each)}`, each])).values()) {
    const { fault, conflict, refusal } = secretStateOf(imports, route) ?? {};
    const { certificateSecret: name = '' } = route;
    const at = { ...route, field: 'spec.tls' };
    if (fault === 'missing' || fault === 'forbidden') reportMissingSecret(report, at, name, fault, EFFECT);
    else if (fault)
      report.addProblem(at, 'NoCertificate', `Secret ${quote(name)} ${fault}. Until that is mended, ${EFFECT}.`);
    else if (conflict) report.addProblem(at, 'TlsConflict', `Secret ${quote(name)} ${conflict}. Until then ${EFFECT}.`);
    else if (refusal) {
      const message = `Secret ${quote(name)} could not be imported into ACM (${shorten(refusal, 300)}). Braid tries again. Until then ${EFFECT}.`;
      report.addProblem(at, 'ProviderRefused', message);
    }
  }
}
