// Parses the AWS Load Balancer Controller's `conditions.NAME` annotation, whose value is JSON.
import * as z from 'zod';
import { quote } from '../group/problems.ts';
import { isValidHost } from '../routing/host.ts';
import type { Condition } from '../routing/match.ts';
import { compareText } from '../routing/precedence.ts';
import type { AnnotationReader } from './reader.ts';
import { cidr, json, object, sortedSet } from './values.ts';

/** `hosts` and `paths` are alternatives to the rule's own host and path. A request must meet all the `conditions`. */
export interface Conditions {
  hosts: string[];
  paths: string[];
  conditions: Condition[];
}

const caseless = z
  .string()
  .regex(/^[ -~]{1,128}$/, 'expected 1 to 128 visible characters')
  .toLowerCase();
const regexValues = z.array(z.string()).default([]);
const listOfValues = <T extends z.ZodType>(item: T) => z.array(item).max(100).default([]);
const headerName = z
  .string()
  .regex(/^(?!host$)[-\w!#$%&'+.^`|~]{1,40}$/i, 'expected the name of a header other than Host')
  .toLowerCase();

const schema = json(
  z
    .array(
      object({
        field: z.enum([
          'host-header',
          'path-pattern',
          'http-header',
          'http-request-method',
          'query-string',
          'source-ip',
        ]),
        hostHeaderConfig: object({ values: listOfValues(caseless), regexValues }).optional(),
        pathPatternConfig: object({ values: listOfValues(z.string().min(1)), regexValues }).optional(),
        httpHeaderConfig: object({
          httpHeaderName: headerName,
          values: listOfValues(caseless),
          regexValues,
        }).optional(),
        httpRequestMethodConfig: object({
          values: listOfValues(z.string().regex(/^[-A-Z_]{1,40}$/, 'expected a method in capitals')),
        }).optional(),
        queryStringConfig: object({
          values: listOfValues(object({ key: z.literal('').or(caseless).optional(), value: caseless })),
        }).optional(),
        sourceIpConfig: object({ values: listOfValues(cidr) }).optional(),
      }),
    )
    .min(1, 'expected at least one condition')
    .max(20),
);
type Entry = z.output<typeof schema>[number];

const CONFIGS = {
  'host-header': 'hostHeaderConfig',
  'path-pattern': 'pathPatternConfig',
  'http-header': 'httpHeaderConfig',
  'http-request-method': 'httpRequestMethodConfig',
  'query-string': 'queryStringConfig',
  'source-ip': 'sourceIpConfig',
} as const;

/** Sorts the items and drops repeats, so that equal conditions give equal route keys. */
const canonical = <T>(items: T[]): T[] =>
  [...new Map(items.map((item) => [JSON.stringify(item), item]))]
    .toSorted(([a], [b]) => compareText(a, b))
    .map(([, item]) => item);

function conditionOf({
  field,
  httpHeaderConfig: header,
  httpRequestMethodConfig: method,
  queryStringConfig: query,
  sourceIpConfig: source,
}: Entry): Condition[] {
  if (field === 'http-header' && header)
    return [{ kind: 'header', name: header.httpHeaderName, values: sortedSet(header.values) }];
  if (field === 'http-request-method' && method) return [{ kind: 'method', values: sortedSet(method.values) }];
  if (field === 'source-ip' && source) return [{ kind: 'source-ip', values: sortedSet(source.values) }];
  if (field !== 'query-string' || !query) return [];
  return [
    { kind: 'query', values: canonical(query.values.map(({ key, value }) => (key ? { key, value } : { value }))) },
  ];
}

/** Returns undefined if the annotation is absent or malformed. A malformed one also sets `reader.failed`. */
export function readConditions(reader: AnnotationReader, name: string): Conditions | undefined {
  const entries = reader.read(name, schema);
  if (!entries) return undefined;
  for (const entry of entries) {
    const config = entry[CONFIGS[entry.field]];
    if (config && 'regexValues' in config && config.regexValues.length > 0) {
      reader.refuse(
        'Unsupported',
        name,
        'has regexValues, and Braid cannot tell whose requests a regular expression takes. Use values.',
      );
    } else if (!config?.values.length) {
      reader.refuse('Invalid', name, `has the field ${entry.field} with no ${CONFIGS[entry.field]}.values. Add them.`);
    }
  }
  for (const entry of entries) {
    const misplacedConfig = Object.values(CONFIGS).find((config) => entry[config] && config !== CONFIGS[entry.field]);
    const fault = `has ${misplacedConfig} in an entry whose field is ${entry.field}, where it is not read. Give it an entry of its own.`;
    if (misplacedConfig) reader.refuse('Invalid', name, fault);
  }
  const valuesOf = (field: 'host-header' | 'path-pattern') =>
    sortedSet(entries.flatMap((entry) => (entry.field === field ? (entry[CONFIGS[field]]?.values ?? []) : [])));
  const hosts = valuesOf('host-header');
  for (const host of hosts.filter((each) => !isValidHost(each))) {
    reader.refuse(
      /[*?]/.test(host) ? 'Unsupported' : 'Invalid',
      name,
      /[*?]/.test(host)
        ? `has the host ${quote(host)}, and Braid cannot tell whose requests a partial wildcard takes. List each host by name, or move the hosts under a label of their own, as in *.dev.example.com.`
        : `has the host ${quote(host)}. Give a DNS name, with a wildcard only as its whole first label.`,
    );
  }
  const paths = valuesOf('path-pattern').map((path) => (path === '*' ? '/*' : path));
  for (const path of paths.filter((each) => !each.startsWith('/'))) {
    reader.refuse(
      /^[*?]/.test(path) ? 'Unsupported' : 'Invalid',
      name,
      `has the path ${quote(path)}. Start it with a slash.`,
    );
  }
  const conditions = canonical(entries.flatMap(conditionOf));
  for (const kind of ['method', 'source-ip']) {
    if (conditions.filter((each) => each.kind === kind).length > 1)
      reader.refuse('Invalid', name, `has several ${kind} conditions, and AWS takes one. Join their values.`);
  }
  const queryTexts = conditions
    .flatMap((each) => (each.kind === 'query' ? each.values : []))
    .flatMap(Object.values<string>);
  const unusual = queryTexts.find((text) => /[^-\w.~!$&'()*+,;=:@/?%\\]/.test(text));
  if (unusual !== undefined)
    reader.warn(
      name,
      `has the query text ${quote(unusual)}, with a character that a URL must escape, so AWS may refuse it or no request may match. Write that character as ?.`,
    );
  return reader.failed ? undefined : { hosts, paths, conditions };
}
