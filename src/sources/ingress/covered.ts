// Reads the Ingresses of other controllers for admission-only groups.
import { CLASS_ANNOTATION, LBC } from '../../annotations/keys.ts';
import type { Policy } from '../../core/policy.ts';
import type { CoveredKind, Lister } from '../../core/source.ts';
import type { Dialect } from '../../group/group.ts';
import { OUTPUT_LABEL } from '../../group/keys.ts';
import { type Ingress, ingressSchema } from '../../kube/ingress.ts';
import { INGRESSES } from '../../kube/resources.ts';
import { foreignFragment, type ForeignRoute } from '../foreign-routes.ts';
import { albRoutes } from './dialects/alb.ts';
import { genericRoutes } from './dialects/generic.ts';
import { nginxRoutes } from './dialects/nginx.ts';
import { traefikRoutes } from './dialects/traefik.ts';

const ROUTES_BY_DIALECT: Record<Dialect, (ingress: Ingress) => Iterable<ForeignRoute>> = {
  generic: genericRoutes,
  nginx: nginxRoutes,
  traefik: traefikRoutes,
  alb: albRoutes,
};

/** Braid's own merged Ingress has the other controller's class, but its routes were judged as fragments. */
function isMergedIngress({ metadata }: Ingress, lister: Lister): boolean {
  const output = lister.groupIndexes().get(metadata.labels[OUTPUT_LABEL] ?? '')?.policy.profile.output;
  return output?.namespace === metadata.namespace;
}

/** Controllers differ in whether the field or the annotation wins, so either is enough. */
function isCovered({ metadata, spec }: Ingress, { group, profile: { coverage } }: Policy): boolean {
  const classes = [spec.ingressClassName, metadata.annotations[CLASS_ANNOTATION]];
  if (!coverage || !classes.some((name) => name && coverage.ingressClassNames.includes(name))) return false;
  // To the AWS Load Balancer Controller, each group name is an ALB, and so is each Ingress that has none.
  const names = [group.metadata.name, ...(group.spec.aliases ?? [])];
  return coverage.dialect !== 'alb' || names.includes(metadata.annotations[`${LBC}group.name`] ?? '');
}

export const coveredIngresses: CoveredKind<Ingress> = {
  resource: INGRESSES,
  schema: ingressSchema,
  read(ingress, policy, lister) {
    if (!isCovered(ingress, policy) || isMergedIngress(ingress, lister)) return undefined;
    const routes = ROUTES_BY_DIALECT[policy.profile.coverage?.dialect ?? 'generic'](ingress);
    return foreignFragment(ingress.metadata, routes, policy, lister);
  },
};
