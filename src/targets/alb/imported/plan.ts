// Decides which TLS Secrets to import into ACM, which imports to renew in place, and which to delete.
import { type Certificate, covers, type Origin } from '../balancer/certificate-needs.ts';
import type { Bundle } from './bundle.ts';
import type { ServedHosts } from './served-hosts.ts';
import { secretTagOf } from './tags.ts';
import type { Wanted } from './wanted.ts';

export type Imported = Certificate & { origin: Origin };

export interface ImportStep {
  key: string;
  bundle: Bundle;
  /** The certificate to renew in place, if one can be. */
  arn?: string;
}

export interface ImportPlan {
  /** By Secret, the certificate that has its present contents. Secrets with the same contents share one. */
  current: Map<string, Imported>;
  imports: ImportStep[];
  surplus: Imported[];
}

/** A renewal in place goes live at once, so it must leave every host that has the certificate with one as good. */
const canRenewInPlace = (old: Imported, bundle: Bundle, hosts: ServedHosts): boolean =>
  old.key === bundle.key &&
  (bundle.isTrusted || !old.origin.isTrusted) &&
  old.names.flatMap((name) => hosts.coveredBy(name)).every(({ host }) => covers(bundle, host));

/** `known` are the certificates that the group has imported, and `inUse` the ARNs that its listeners are to have. */
export function planImports(
  wanted: Wanted[],
  known: Imported[],
  inUse: ReadonlySet<string>,
  hosts: ServedHosts,
): ImportPlan {
  // Of twins, which a lost response leaves, the one in use comes last and so is the one that is kept.
  const inOrder = known.toSorted(
    (a, b) => Number(inUse.has(a.arn)) - Number(inUse.has(b.arn)) || a.expires - b.expires,
  );
  const byFingerprint = new Map(inOrder.map((each) => [each.origin.fingerprint, each]));
  const bySecret = new Map(inOrder.map((each) => [each.origin.secret, each]));
  const current = new Map<string, Imported>();
  for (const { key, bundle } of wanted) {
    const found = bundle && byFingerprint.get(bundle.fingerprint);
    if (found) current.set(key, found);
  }

  const taken = new Set(current.values());
  const kept = new Set(taken);
  const imports = new Map<string, ImportStep>();
  for (const { key, bundle, conflict } of wanted.filter((each) => !current.has(each.key))) {
    const last = bySecret.get(secretTagOf(key));
    if (last) kept.add(last);
    if (!bundle || conflict) continue;
    const isInPlace = last && !taken.has(last) && canRenewInPlace(last, bundle, hosts);
    if (isInPlace || !imports.has(bundle.fingerprint))
      imports.set(bundle.fingerprint, { key, bundle, arn: isInPlace ? last.arn : undefined });
  }
  return {
    current,
    imports: [...imports.values()],
    surplus: known.filter((each) => !kept.has(each) && !inUse.has(each.arn)),
  };
}
