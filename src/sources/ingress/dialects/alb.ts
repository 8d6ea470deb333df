// Reads an Ingress as the AWS Load Balancer Controller does. It orders a group's Ingresses by `group.order` and then by name,
// however specific their rules are, and its `conditions.NAME` annotation can add hosts and paths to a rule.
import * as z from 'zod';
import { annotationField, LBC } from '../../../annotations/keys.ts';
import type { Ingress } from '../../../kube/ingress.ts';
import { hasWildcard } from '../../../routing/glob.ts';
import type { Host } from '../../../routing/host.ts';
import type { Condition } from '../../../routing/match.ts';
import { globPath, type Path, prefixPath } from '../../../routing/path.ts';
import { regexPath } from '../../../routing/regex.ts';
import { keyOf } from '../../../routing/route.ts';
import { conditionValues, type ForeignRoute } from '../../foreign-routes.ts';
import { memoizeByName } from '../../../routing/memoize.ts';
import { defaultBackendRoutes, isTrue, type WrittenPath, writtenPaths } from './paths.ts';

const RANKED_BY = 'group.order, and then by namespace and name';

/** AWS takes 5 values in a rule, of 128 characters each, so the controller serves nothing that is beyond these. */
const MAX_CONDITIONS = 8;
const MAX_CONDITION_LENGTH = 2000;
const MAX_HOST_LENGTH = 253;

const texts = z
  .array(z.string())
  .nullish()
  .transform((items) => items ?? []);
const values = z.object({ values: texts, regexvalues: texts }).nullish();
/** The keys are in lower case, because the controller's JSON parser ignores their case. */
const conditionsSchema = z.array(
  z.object({
    field: z.string(),
    hostheaderconfig: values,
    pathpatternconfig: values,
    httpheaderconfig: z.object({ httpheadername: z.string(), values: texts, regexvalues: texts }).nullish(),
    httprequestmethodconfig: values,
    sourceipconfig: values,
    querystringconfig: z
      .object({ values: z.array(z.object({ key: z.string().optional(), value: z.string() })) })
      .nullish(),
  }),
);
type WrittenCondition = z.output<typeof conditionsSchema>[number];

const withLowerCaseKeys = (_: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toLowerCase(), item]))
    : value;

/** The controller serves nothing of a group while it cannot parse the annotation, so that counts as no conditions. */
function parseConditions(annotation: string | undefined): WrittenCondition[] {
  try {
    return conditionsSchema.parse(JSON.parse(annotation ?? '[]', withLowerCaseKeys));
  } catch {
    return [];
  }
}

function conditionOf(written: WrittenCondition): Condition[] {
  const { field, httpheaderconfig: header, querystringconfig: query } = written;
  if (field === 'query-string' && query) return [{ kind: 'query', values: query.values }];
  if (field === 'http-request-method')
    return [{ kind: 'method', values: written.httprequestmethodconfig?.values ?? [] }];
  if (field === 'source-ip') return [{ kind: 'source-ip', values: written.sourceipconfig?.values ?? [] }];
  if (field !== 'http-header' || !header) return [];
  const ofRegexes = header.regexvalues.flatMap((regex) => conditionValues(regex, true));
  return [{ kind: 'header', name: header.httpheadername.toLowerCase(), values: [...header.values, ...ofRegexes] }];
}

/** A host that has all that a host condition matches. If it has more, a condition keeps the pattern. */
function hostOf(glob: string, isRegex = false): { host: Host; conditions: Condition[] } {
  const text = glob.slice(-MAX_HOST_LENGTH).toLowerCase();
  if (!isRegex && !hasWildcard(text.replace(/^\*\./, ''))) return { host: text.replace(/^\*/, '**'), conditions: [] };
  const afterWildcards = text.slice(Math.max(text.lastIndexOf('*'), text.lastIndexOf('?')));
  const domain = isRegex || !afterWildcards.includes('.') ? '' : afterWildcards.slice(afterWildcards.indexOf('.'));
  return {
    host: domain && `**${domain}`,
    conditions: [{ kind: 'header', name: 'host', values: conditionValues(glob, isRegex) }],
  };
}

function pathOf({ metadata }: Ingress, { path, pathType }: WrittenPath): Path {
  if (pathType === 'Exact') return { kind: 'exact', value: path };
  if (pathType === 'Prefix') return prefixPath(path);
  const isRegex = path !== '' && isTrue(metadata.annotations[`${LBC}use-regex-path-match`]);
  return isRegex ? regexPath(path.slice(1), { isAnchored: false }) : globPath(path);
}

/** Within one rule, the controller tries Exact paths, then Prefixes from the longest, and then the others. */
const placeInRule = ({ path, pathType }: WrittenPath): number =>
  pathType === 'Exact' ? -Infinity : pathType === 'Prefix' ? -path.length : 0;

export function* albRoutes(ingress: Ingress): Generator<ForeignRoute> {
  const { annotations } = ingress.metadata;
  const order = Number(annotations[`${LBC}group.order`]);
  const rank = { by: RANKED_BY, first: [Number.isFinite(order) ? order : 0, keyOf(ingress.metadata)] };
  const extrasOf = memoizeByName((key) => {
    const all = parseConditions(annotations[key]);
    const ofHosts = all.flatMap(({ field, hostheaderconfig: each }) => (field === 'host-header' && each) || []);
    const ofPaths = all.flatMap(({ field, pathpatternconfig: each }) => (field === 'path-pattern' && each) || []);
    return {
      hosts: ofHosts.flatMap((each) => [
        ...each.values.map((glob) => hostOf(glob)),
        ...each.regexvalues.map((regex) => hostOf(regex, true)),
      ]),
      paths: ofPaths.flatMap((each) => [
        ...each.values.map((glob) => globPath(glob)),
        ...each.regexvalues.map((regex) => regexPath(regex, { isAnchored: false })),
      ]),
      conditions: all
        .flatMap(conditionOf)
        .filter((each) => JSON.stringify(each).length <= MAX_CONDITION_LENGTH)
        .slice(0, MAX_CONDITIONS),
    };
  });

  const inOrder = [...writtenPaths(ingress)].toSorted(
    (a, b) => a.rule - b.rule || placeInRule(a) - placeInRule(b) || 0,
  );
  for (const written of inOrder) {
    const key = `${LBC}conditions.${written.backend.service?.name}`;
    const extras = extrasOf(key);
    // Where the rule gives no host or no path, the annotation's are the only ones.
    const ownHosts = written.host === '' && extras.hosts.length > 0 ? [] : [hostOf(written.host)];
    const ownPaths = written.path === '' && extras.paths.length > 0 ? [] : [pathOf(ingress, written)];
    const paths = [...ownPaths, ...extras.paths];
    for (const each of [...ownHosts, ...extras.hosts]) {
      for (const path of paths) {
        const isOwn = each === ownHosts[0] && path === ownPaths[0];
        const match = {
          host: each.host,
          path,
          conditions: each.conditions.length > 0 ? [...each.conditions, ...extras.conditions] : extras.conditions,
        };
        yield { ...written.common, ...(!isOwn && { field: annotationField(key) }), match, rank };
      }
    }
  }
  yield* defaultBackendRoutes(ingress, RANKED_BY);
}
