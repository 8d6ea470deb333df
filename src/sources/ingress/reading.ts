// The part of reading an Ingress that depends on its group's dialect, and that part for every dialect but nginx.
import { AnnotationReader } from '../../annotations/reader.ts';
import type { HostSettingUse } from '../../core/fragment.ts';
import type { DraftRoute, Profile } from '../../core/profile.ts';
import type { Findings } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import type { Match } from '../../routing/match.ts';
import type { BackendScope } from './backends.ts';
import { withConditions } from './conditions.ts';
import { withDefaultBackend } from './default-backend.ts';
import { type FragmentRedirect, takeHttpsRedirect } from './https-redirect.ts';
import { secretByHost } from './tls-checks.ts';
import { tlsHostTest, withTlsRedirect } from './tls-redirect.ts';
import { repeatedOnLaterPaths } from './written-order.ts';
import { type WrittenRoute, writtenRoutes } from './written-routes.ts';

export interface Reading {
  /** Reads the `alb.*` annotations. */
  reader: AnnotationReader;
  /** Every match that the Ingress asks for, with its backend as written. */
  written: WrittenRoute[];
  /** The redirect to HTTPS that a path's action asks for. */
  redirect?: FragmentRedirect;
  /** Whether the match's plain HTTP requests are redirected to HTTPS, although no `alb.*` annotation says so. */
  isRedirected: (match: Match) => boolean;
  /** Takes one route for each match, and gives all the fragment's routes. */
  finish: (drafts: DraftRoute[], scope: BackendScope) => DraftRoute[];
  /** Call it after `finish`. */
  hostSettings?: () => HostSettingUse;
}

export function standardReading(ingress: Ingress, profile: Profile, findings: Findings): Reading {
  const { listeners, loadBalancer, plainPath, importsCertificates } = profile;
  const reader = new AnnotationReader(loadBalancer ? ingress.metadata.annotations : {}, findings);
  const ofRules = withConditions(writtenRoutes(ingress, plainPath, findings), reader);
  const hasDefaultBackend = ingress.spec.defaultBackend !== undefined;
  const { routes, redirect } = takeHttpsRedirect(ofRules, reader, { listeners, hasDefaultBackend });
  const isTlsHost = tlsHostTest(ingress);
  const isRedirected = (match: Match): boolean => reader.text('listen-ports') === undefined && isTlsHost(match.host);

  function finish(drafts: DraftRoute[]): DraftRoute[] {
    const secretOf = importsCertificates ? secretByHost(ingress) : undefined;
    const all = drafts.map((draft) => {
      const certificateSecret = draft.solver ? undefined : secretOf?.(draft.match.host);
      const route = certificateSecret ? { ...draft, certificateSecret } : draft;
      return isRedirected(route.match) ? withTlsRedirect(route, listeners) : route;
    });
    return [...all, ...repeatedOnLaterPaths(all, findings)];
  }
  return { reader, written: withDefaultBackend(ingress, routes, profile, findings), redirect, isRedirected, finish };
}
