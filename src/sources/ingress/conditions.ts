// Applies each `conditions.NAME` annotation to the paths whose backend is NAME.
import { readConditions } from '../../annotations/conditions.ts';
import { LBC, annotationField } from '../../annotations/keys.ts';
import type { AnnotationReader } from '../../annotations/reader.ts';
import { memoizeByName } from '../../routing/memoize.ts';
import { MAX_ROUTES, type WrittenRoute, readPath } from './written-routes.ts';

/** Gives each route its conditions, and repeats it for each host and path that they add. */
export function withConditions(routes: WrittenRoute[], reader: AnnotationReader): WrittenRoute[] {
  const conditionsOf = memoizeByName((name) => {
    const conditionsReader = reader.fork();
    const read = readConditions(conditionsReader, name);
    const paths = (read?.paths ?? []).flatMap((text) => {
      const path = readPath(text, 'ImplementationSpecific', 'exact');
      return typeof path === 'string'
        ? (conditionsReader.refuse('Invalid', name, `has a bad value: ${path}`) ?? [])
        : [path];
    });
    return read && !conditionsReader.failed ? { ...read, paths } : undefined;
  });

  let added = 0;
  return routes.flatMap((route): WrittenRoute[] => {
    const name = `conditions.${route.backend.service?.name}`;
    if (reader.text(name) === undefined) return [route];
    const extra = conditionsOf(name);
    if (!extra) return [{ ...route, failClosed: true }];

    // Where the rule gives no host or no path, the annotation's are the only ones.
    const { match } = route;
    const hosts =
      match.host === '' && extra.hosts.length > 0 ? extra.hosts : [...new Set([match.host, ...extra.hosts])];
    const paths = route.written?.path === '' && extra.paths.length > 0 ? extra.paths : [match.path, ...extra.paths];
    added += hosts.length * paths.length - 1;
    if (added >= MAX_ROUTES) {
      const fault = `gives this Ingress more than ${MAX_ROUTES} routes. Use fewer hosts or paths.`;
      reader.fork().refuse('Invalid', name, fault);
      return [{ ...route, failClosed: true }];
    }
    return hosts.flatMap((host) =>
      paths.map((path) => ({
        ...route,
        match: { host, path, conditions: extra.conditions },
        field: host === match.host && path === match.path ? route.field : annotationField(LBC + name),
      })),
    );
  });
}
