// Reads an Ingress for an ALB group with `dialect: nginx`, so that it means what it meant to ingress-nginx.
import { flagOf, nginxReader, translatedReader } from '../../../annotations/nginx-dialect.ts';
import type { Policy } from '../../../core/policy.ts';
import type { DraftRoute } from '../../../core/profile.ts';
import type { Lister } from '../../../core/source.ts';
import type { Findings } from '../../../group/problems.ts';
import type { Ingress } from '../../../kube/ingress.ts';
import { type BackendScope, resolveBackend } from '../backends.ts';
import { withConditions } from '../conditions.ts';
import { writtenPaths } from '../dialects/paths.ts';
import { takeHttpsRedirect } from '../https-redirect.ts';
import type { Reading } from '../reading.ts';
import { MAX_ROUTES } from '../written-routes.ts';
import { type CanaryRules, joinedByCanary, readCanaryRules, withOverride } from './canary.ts';
import { giveHostSettings, HostView } from './host-settings.ts';
import { readLocations } from './locations.ts';
import { readOptions } from './options.ts';

/** A canary's own routes are never served. They hold the room for what it adds to the routes that it joins. */
function canaryRoutes(drafts: DraftRoute[], { overrides }: CanaryRules): DraftRoute[] {
  return drafts.flatMap(
    ({ key, addressKey, match, namespace, name, action, field, written, order, position, ports, httpsRedirect }) => {
      const route = {
        key,
        addressKey,
        match,
        namespace,
        name,
        action,
        field,
        written,
        order,
        position,
        ports,
        httpsRedirect,
        isCanary: true as const,
      };
      return [...overrides.map((each) => withOverride(route, each)), route];
    },
  );
}

function withCanary(route: DraftRoute, view: HostView, scope: BackendScope): DraftRoute[] {
  const { match, written, aliasOf, solver, field, action } = route;
  const canary =
    written && !solver && action.kind === 'forward' && view.canaryOf({ host: aliasOf ?? match.host, ...written });
  if (!canary) return [route];
  // What is wrong with the canary's Service is reported on the canary.
  const unreported = { ...scope, findings: { problems: [], warnings: [] } };
  const found = resolveBackend(unreported, canary.service, canary.port, field);
  const hasOwnGuard = found && (found.hasBrokenGuard || (found.auth !== undefined && route.auth === undefined));
  return found && !hasOwnGuard ? joinedByCanary(route, canary, found.backend) : [route];
}

export function nginxReading(ingress: Ingress, policy: Policy, lister: Lister, findings: Findings): Reading {
  const { group, profile } = policy;
  const { annotations } = ingress.metadata;
  const nginx = nginxReader(annotations, findings);
  const reader = translatedReader(annotations, nginx, profile, findings);
  const view = new HostView(ingress, lister.groupIndexes().get(group.metadata.name)?.hostSettings);
  const canaryRules = flagOf(nginx, 'canary') ? readCanaryRules(nginx) : undefined;
  if (!canaryRules) giveHostSettings(ingress, nginx, view);
  const locations = withConditions(readLocations(ingress, nginx, view, canaryRules !== undefined, findings), reader);
  const { routes: written, redirect } = takeHttpsRedirect(locations, reader, {
    listeners: profile.listeners,
    hasDefaultBackend: false,
  });
  const ownRedirects = new Set(written.flatMap(({ action }) => (action?.kind === 'redirect' ? action : [])));
  const { isRedirected, apply } = readOptions(ingress, policy, nginx, view, findings);

  function finish(drafts: DraftRoute[], scope: BackendScope): DraftRoute[] {
    const routes = drafts.map((draft) =>
      apply(draft, scope, draft.action.kind === 'redirect' && ownRedirects.has(draft.action)),
    );
    if (!canaryRules) {
      const joined: DraftRoute[] = [];
      for (const route of routes) if (joined.length <= MAX_ROUTES) joined.push(...withCanary(route, view, scope));
      return joined.map((route, position) => ({ ...route, position }));
    }
    const isRefused = findings.problems.length > 0;
    for (const path of isRefused ? [] : writtenPaths(ingress)) {
      const { name: service, port: { number, name } = {} } = path.backend.service ?? {};
      const port = number || name;
      if (service && port) view.giveCanary(path, { ...canaryRules, service, port });
    }
    return canaryRoutes(routes, canaryRules);
  }

  return { reader, written, redirect, isRedirected, finish, hostSettings: () => view.use };
}
