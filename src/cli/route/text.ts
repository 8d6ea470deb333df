import { counted, listOf } from '../../policy/problems.ts';
import { describeMatch } from '../../routing/match.ts';
import type { Request } from '../../routing/request.ts';
import { type Action, type Route, keyOf } from '../../routing/route.ts';
import type { Admission } from '../admit.ts';
import { describePlace } from '../input/error.ts';
import type { Line } from '../terminal.ts';
import type { Answer } from './answer.ts';
import { whyOutranked } from './reasons.ts';
import { parseUrl } from './request.ts';

function explainAction(action: Action): string {
  if (action.kind !== 'forward') return `status ${action.status}`;
  return action.to
    .map(({ backend, weight }) => {
      const share = action.to.length > 1 ? ` (weight ${weight})` : '';
      return `Service ${backend.namespace}/${backend.service} port ${backend.port}${share}`;
    })
    .concat(action.foreign?.map(({ arn, weight }) => `${arn} (weight ${weight})`) ?? [])
    .join(', ');
}

/** What stands between a request that matches and the route's action. */
const explainGuards = ({ ports, httpsRedirect, allowedCidrs, auth }: Route): string[] =>
  [
    ports && `it is served only on port ${ports.join(', ')}`,
    httpsRedirect && `HTTP is redirected to HTTPS on port ${httpsRedirect}`,
    allowedCidrs && `clients outside ${listOf(allowedCidrs)} get a 403`,
    auth && `the client must pass ${auth.kind} authentication`,
  ].filter((guard) => typeof guard === 'string');

const row = (label: string, text: string): Line => ({ text: `  ${label.padEnd(10)}${text}` });

export function explain(
  { results }: Admission,
  request: Request,
  { group, block, routes: [winner, ...losers] }: Answer,
): Line[] {
  const asked = `${request.method} ${request.host}${request.path}`;
  const refused = results.filter(({ allowed }) => !allowed).map(({ ingress }) => keyOf(ingress.metadata));
  const count = counted(refused.length, 'refused Ingress', 'refused Ingresses');
  const notes = refused.length > 0 ? [row('note', `${count} left out (${listOf(refused)}); braid check says why`)] : [];
  if (block) {
    return [
      {
        text: `${asked} -> status ${block.status}: group ${group} blocks ${describeMatch(block.match)}`,
        style: 'bold',
      },
      ...notes,
    ];
  }
  if (!winner) {
    const text = `${asked} -> status 404: no route matches${group === undefined ? '' : ` in group ${group}`}`;
    return [{ text, style: 'red' }, ...notes];
  }
  const source = results.findLast(({ allowed, ingress }) => allowed && keyOf(ingress.metadata) === keyOf(winner));
  // A warning about the backend has a field beside the route's own.
  const entry = winner.field.replace(/\.path$/, '');
  const warnings = (source?.warnings ?? []).filter(({ field }) => field.startsWith(entry));
  return [
    { text: `${asked} -> ${explainAction(winner.action)}`, style: 'bold' },
    row('group', group ?? ''),
    row('ingress', `${keyOf(winner)}${source ? ` (${describePlace(source.placeOf(winner.field))})` : ''}`),
    row('route', `${describeMatch(winner.match)}${losers.length === 0 ? ', the only one that matches' : ''}`),
    ...explainGuards(winner).map((guard) => row('but', guard)),
    ...losers.map((loser) =>
      row('outranks', `${describeMatch(loser.match)} of ${keyOf(loser)}: ${whyOutranked(winner, loser)}`),
    ),
    ...warnings.map(({ code, message }) => row('warning', `${code}: ${message}`)),
    ...notes,
  ];
}

/** Routes are matched whatever the scheme, so a listener that would not get the request that far is pointed out. */
export function listenerNotes({ cluster, inferred }: Admission, { group = '' }: Answer, url: string): Line[] {
  const listeners = cluster.group(group)?.spec.alb?.listeners;
  if (!listeners || inferred || !url.includes('://')) return [];
  const { protocol, port: given } = parseUrl(url);
  const [scheme, port] = protocol === 'https:' ? ['HTTPS', Number(given || 443)] : ['HTTP', Number(given || 80)];
  const listener = listeners.find((each) => each.port === port && each.protocol === scheme);
  if (!listener) return [{ ...row('warning', `the group has no ${scheme} listener on port ${port}`), style: 'yellow' }];
  return listener.redirectTo
    ? [row('note', `port ${port} first redirects to HTTPS on port ${listener.redirectTo}`)]
    : [];
}
