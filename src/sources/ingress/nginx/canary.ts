// Canaries, as Flagger and Argo Rollouts write them for ingress-nginx. A canary Ingress serves nothing by itself. It gives
// a backend and some conditions to the route of its namespace that has the same path, whose guards and rewrite then apply.
import { annotationField, NGINX } from '../../../annotations/keys.ts';
import { numberOf, valueOf } from '../../../annotations/nginx-dialect.ts';
import type { AnnotationReader } from '../../../annotations/reader.ts';
import type { Canary } from '../../../core/fragment.ts';
import type { DraftRoute } from '../../../core/profile.ts';
import { quote } from '../../../group/problems.ts';
import { hasWildcard } from '../../../routing/glob.ts';
import { type Condition, matchKey } from '../../../routing/match.ts';
import { parseRegex } from '../../../routing/pcre.ts';
import { escapeRegex, regexText } from '../../../routing/pcre-text.ts';
import type { Action, Backend } from '../../../routing/route.ts';
import { MAX_WEIGHT } from '../../../routing/route-options.ts';

export type CanaryRules = Pick<Canary, 'weights' | 'overrides'>;

const LEAST_TOTAL = 100;
const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

function readWeights(reader: AnnotationReader): Canary['weights'] {
  const total = Math.max(numberOf(reader, 'canary-weight-total') ?? 0, LEAST_TOTAL);
  const weight = Math.min(numberOf(reader, 'canary-weight') ?? 0, total);
  const divisor = total <= MAX_WEIGHT ? 1 : commonDivisor(total, weight);
  if (Math.max(weight, total - weight) / divisor <= MAX_WEIGHT) return [(total - weight) / divisor, weight / divisor];
  const rounded = Math.min(Math.max(Math.round((weight / total) * 1000), 1), MAX_WEIGHT);
  reader.warn('canary-weight', `is ${weight} of ${total}, which an ALB rounds to ${rounded} of 1000.`, 'Approximated');
  return [1000 - rounded, rounded];
}

const header = (name: string, value: string): Condition => ({ kind: 'header', name, values: [value] });
const headerRegex = (name: string, regex: string): Condition => ({
  kind: 'header',
  name,
  values: [regex],
  isRegex: true,
});

function byHeader(reader: AnnotationReader): Canary['overrides'] {
  const name = valueOf(reader, 'canary-by-header');
  if (!name) return [];
  const field = annotationField(`${NGINX}canary-by-header`);
  const toCanary = (condition: Condition) => [{ condition, toCanary: true, field }];
  const value = valueOf(reader, 'canary-by-header-value');
  if (value) return toCanary(hasWildcard(value) ? headerRegex(name, `^${escapeRegex(value)}$`) : header(name, value));
  const pattern = valueOf(reader, 'canary-by-header-pattern');
  if (!pattern)
    return [...toCanary(header(name, 'always')), { condition: header(name, 'never'), toCanary: false, field }];
  const parsed = parseRegex(pattern);
  if (parsed.fault === undefined)
    return toCanary(headerRegex(name, `^.*(${parsed.alternatives.map((items) => regexText(items)).join('|')}).*$`));
  reader
    .fork()
    .refuse(
      'Unsupported',
      'canary-by-header-pattern',
      `${parsed.fault}. Write it without that, or use canary-by-header-value.`,
    );
  return [];
}

function byCookie(reader: AnnotationReader): Canary['overrides'] {
  const name = valueOf(reader, 'canary-by-cookie');
  if (!name) return [];
  if (!/^[-\w.]+$/.test(name))
    return reader.fork().refuse('Invalid', 'canary-by-cookie', `is ${quote(name)}. Give the name of a cookie.`) ?? [];
  return ['always', 'never'].map((value) => ({
    condition: headerRegex('Cookie', `^(.*; *)?${escapeRegex(name)}=${value}(;.*)?$`),
    toCanary: value === 'always',
    field: annotationField(`${NGINX}canary-by-cookie`),
  }));
}

export const readCanaryRules = (reader: AnnotationReader): CanaryRules => ({
  weights: readWeights(reader),
  overrides: [...byHeader(reader), ...byCookie(reader)],
});

/** The route on the same host and path that takes the requests which meet one more condition. */
export function withOverride(route: DraftRoute, { condition, field }: Canary['overrides'][number]): DraftRoute {
  const match = { ...route.match, conditions: [...route.match.conditions, condition] };
  return {
    ...route,
    key: matchKey(match),
    match,
    addressKey: route.addressKey ?? route.key,
    ...(route.isCanary && { field }),
  };
}

/** The routes that stand for one that a canary has joined, in the order in which they decide. */
export function joinedByCanary(route: DraftRoute, { weights, overrides }: CanaryRules, canary: Backend): DraftRoute[] {
  const [main, ...others] = route.action.kind === 'forward' ? route.action.to : [];
  if (!main || others.length > 0 || main.backend.key === canary.key) return [route];
  const only = (backend: Backend): Action => ({ kind: 'forward', to: [{ backend, weight: 1 }] });
  // With the weight 0 the canary's target group stays attached, so that its targets are healthy by the first step.
  const to = [
    { backend: main.backend, weight: weights[0] },
    { backend: canary, weight: weights[1] },
  ];
  return [
    ...overrides.map((each) => ({ ...withOverride(route, each), action: only(each.toCanary ? canary : main.backend) })),
    { ...route, action: { kind: 'forward', to } },
  ];
}
