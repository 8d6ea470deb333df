// The report of `braid status -n` for somebody who can read only that namespace. It cannot merge the group, so it
// shows each Ingress's rules with what the controller has written on it.
import { type Group, readyOf } from '../../group/group.ts';
import { STATE_ANNOTATION } from '../../group/keys.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { describePath } from '../../routing/match.ts';
import { compareText } from '../../routing/precedence.ts';
import { writtenRoutes } from '../../sources/ingress/written-routes.ts';
import { type Reported, reportedOn } from '../reported.ts';

export interface NamespaceFragment extends Reported {
  routes: { host: string; path: string; service?: string; port?: number | string }[];
}

export type NamespaceReport = ReturnType<typeof namespaceReport>;

function fragmentOf(ingress: Ingress): NamespaceFragment {
  const { defaultBackend } = ingress.spec;
  const rules = writtenRoutes(ingress, 'exact', { problems: [], warnings: [] }).map(({ match, written, backend }) => ({
    host: match.host,
    // Whether an ImplementationSpecific path is exact depends on the group.
    path: written?.pathType === 'ImplementationSpecific' ? written.path : describePath(match),
    backend,
  }));
  const all = defaultBackend ? [...rules, { host: '', path: '(default backend)', backend: defaultBackend }] : rules;
  const routes = all.map(({ host, path, backend: { service } }) => ({
    host,
    path,
    service: service?.name,
    port: service?.port?.number ?? service?.port?.name,
  }));
  return { ...reportedOn(ingress), routes };
}

const findingsOf = (fragments: NamespaceFragment[]) =>
  fragments
    .filter(({ problems }) => problems.length > 0)
    .map(({ namespace, name, problems }) => ({ namespace, name, problems }));

/** `groups` is undefined if they cannot be read either. `only` names the one group to show. */
export function namespaceReport(namespace: string, ingresses: Ingress[], groups: Group[] | undefined, only?: string) {
  const fragments = ingresses
    .map((ingress) => ({ ingress, fragment: fragmentOf(ingress) }))
    .filter(({ ingress, fragment }) => fragment.group !== null || STATE_ANNOTATION in ingress.metadata.annotations)
    .map(({ fragment }) => fragment)
    .toSorted((a, b) => compareText(a.name, b.name));
  const names = [...new Set(fragments.flatMap(({ group }) => group ?? []))].filter((name) => (only ?? name) === name);
  return {
    /** Tells this report from the full one, which has more fields. */
    partial: true,
    groups: names.toSorted().map((name) => {
      const group = groups?.find(({ metadata }) => metadata.name === name);
      const own = fragments.filter((fragment) => fragment.group === name);
      return {
        name,
        address: own.find(({ address }) => address)?.address ?? group?.status?.address ?? null,
        ready: (group && readyOf(group)) ?? null,
        fragments: own.length,
        ingresses: own,
        namespaces: group?.status?.namespaces?.filter((use) => use.name === namespace) ?? [],
        problems: findingsOf(own),
      };
    }),
    strays: findingsOf(fragments.filter(({ group }) => group === null)),
  };
}
