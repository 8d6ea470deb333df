// The annotations of a merged Ingress that GKE's own controllers write too. Braid must not undo those writes.
import { namesIn } from './managed-certificates.ts';

export const PRE_SHARED = 'ingress.gcp.kubernetes.io/pre-shared-cert';
/** Records which entries of that list are the group's, so that one which the group drops can be told from GKE's. */
const OWN_PRE_SHARED = 'ingressbraid.io/pre-shared-cert';

/** Whether GKE's managed-certificate controller has made the certificate of this name. */
export const isManagedCertificate = (name: string): boolean => name.startsWith('mcrt-');

/** Whether GKE reports under this key what it has built. */
export const isStatusKey = (key: string): boolean =>
  /^ingress\.kubernetes\.io\/(backends|ssl-cert|static-ip|(https-)?(forwarding-rule|target-proxy)|(redirect-)?url-map)$/.test(
    key,
  );

type Annotations = Record<string, string>;

/** The annotations to apply: `desired` without status keys, and with the pre-shared certificates that others have listed. */
export function besideGke(desired: Annotations = {}, live: Annotations = {}): Annotations {
  const applied = Object.fromEntries(Object.entries(desired).filter(([key]) => !isStatusKey(key)));
  if (!(PRE_SHARED in desired) && !(OWN_PRE_SHARED in live)) return applied;
  const own = namesIn(desired[PRE_SHARED]);
  const wasOwn = namesIn(live[OWN_PRE_SHARED]);
  const listed = namesIn(live[PRE_SHARED]);
  const kept = listed.filter((name) => own.includes(name) || isManagedCertificate(name) || !wasOwn.includes(name));
  // The live order stays, or each writer would put its own back.
  return { ...applied, [PRE_SHARED]: [...new Set([...kept, ...own])].join(), [OWN_PRE_SHARED]: own.join() };
}
