// Translates `rewrite-target` into an ALB's url-rewrite, or into a redirect if the target is a URL.
//
// nginx matches the path alone, replaces all of it, and keeps the query. An ALB matches the path with its query. So the
// translated expression keeps `?` out of all that the tenant wrote, takes the query in groups of its own, and adds those
// to the target.
import {
  everyItemIn,
  isAnyText,
  isOptional,
  literalOf,
  type RegexGroup,
  type RegexItem,
} from '../../../routing/pcre.ts';
import { regexText } from '../../../routing/pcre-text.ts';
import { parseLocation } from '../../../routing/regex-location.ts';
import type { Transform } from '../../../routing/route-options.ts';
import type { Action } from '../../../routing/route.ts';
import { redirectTo } from './redirects.ts';

/** `fault` completes the sentence "rewrite-target ...". It is absent too if the fault is the path's, and is reported there. */
export type Rewrite = { transform?: Transform; redirect?: Action; fault?: string };

const MAX_GROUPS = 9;
const MAX_TARGET_LENGTH = 256;
const CAPTURE = /\$(\d)/g;

const isGroup = (item: RegexItem): item is RegexItem & RegexGroup => item.kind === 'group';
const isEnd = (items: RegexItem[] = []): boolean => items.length === 1 && items[0]?.kind === 'end';

/** Turns `(/|$)` into `(?:(/)|$)`, which captures the same, so that the query is no part of the capture. */
function withEndsOutside(items: RegexItem[]): RegexItem[] {
  return items.map((item) => {
    if (!isGroup(item) || item.quantifier !== '') return item;
    const { alternatives } = item;
    const inner = [{ ...item, alternatives: alternatives.filter((each) => !isEnd(each)) }];
    const end = alternatives.find(isEnd);
    if (!end || alternatives.length === 1 || alternatives.slice(1, -1).some(isEnd)) return item;
    return { kind: 'group', quantifier: '', alternatives: isEnd(alternatives[0]) ? [end, inner] : [inner, end] };
  });
}

const capturesSlashFirst = (group: RegexItem & RegexGroup): boolean =>
  !isOptional(group) && group.alternatives.every(([first]) => literalOf(first) === '/');

function transformOf(written: RegexItem[], target: string): Rewrite {
  const items = withEndsOutside(written);
  const named = new Set(Array.from(target.matchAll(CAPTURE), ([, number]) => Number(number)));
  const groups = everyItemIn(items)
    .filter(isGroup)
    .filter(({ number = 0 }) => named.has(number));
  if (groups.some((group) => everyItemIn([group]).some(({ kind }) => kind === 'end')))
    return {
      fault: 'names a group that has a $ in it, where an ALB would capture the query too. Move the $ out of the group',
    };
  const leading = items.filter(isGroup).find(({ number }) => target.startsWith(`$${number}`));
  if (!target.startsWith('/') && !(leading && capturesSlashFirst(leading)))
    return { fault: 'may give a path that does not start with a slash, which an ALB refuses. Begin it with one' };
  if (groups.length === 0)
    return {
      transform: {
        kind: 'url-rewrite',
        regex: String.raw`^[^?]*(\?.*)?$`,
        replace: `${target.replaceAll(CAPTURE, '')}$1`,
      },
    };

  const numbers = new Map<number | undefined, number>();
  const queries: number[] = [];
  const count = (): number => numbers.size + queries.length;
  function end(): string {
    queries.push(count() + 1);
    return String.raw`(\?.*)?$`;
  }
  function opening({ number = 0 }: RegexGroup): string {
    if (!named.has(number)) return '(?:';
    numbers.set(number, count() + 1);
    return '(';
  }
  const body = regexText(items, { inBothCases: true, excluded: '?', end, opening });
  const last = items.at(-1);
  const regex = `^${body}${last?.kind === 'end' ? '' : (isAnyText(last) ? '' : '[^?]*') + end()}`;
  if (count() > MAX_GROUPS) return { fault: `needs more than ${MAX_GROUPS} groups on an ALB. Use fewer` };
  // A group that the path lacks is empty to nginx. Braces keep the text that follows out of a group's name.
  const path = target
    .replaceAll(CAPTURE, (_, number: string) =>
      numbers.has(Number(number)) ? `\${${numbers.get(Number(number))}}` : '',
    )
    .replaceAll(/\$\{(\d)\}(?!\w)/g, '$$$1');
  return { transform: { kind: 'url-rewrite', regex, replace: path + queries.map((number) => `$${number}`).join('') } };
}

/** An ALB's redirect can reuse the whole path of the request, but no part of it. */
function redirectOf([slash, rest, ...more]: RegexItem[], target: string): Rewrite {
  const isSlash =
    slash !== undefined && literalOf({ ...slash, quantifier: slash.quantifier.replace(/^\?$/, '') }) === '/';
  const capturesAll =
    isSlash && rest?.kind === 'group' && rest.number === 1 && isAnyText(rest) && (more.length === 0 || isEnd(more));
  const url = capturesAll ? target.replace(/(?<=:\/\/[^/]+\/.*)\$1$/, '') : target;
  const redirect = redirectTo(url, 302);
  if (!redirect)
    return {
      fault:
        'redirects to a URL that an ALB cannot build: it can reuse the whole path, but no part of it. Use the path /(.*) and end the URL with $1, or have a backend redirect',
    };
  return {
    redirect: { ...redirect, path: url === target ? redirect.path : `${redirect.path}#{path}`, query: undefined },
  };
}

export function rewriteOf(path: string, target: string): Rewrite {
  if (target.length > MAX_TARGET_LENGTH) return { fault: `is longer than ${MAX_TARGET_LENGTH} characters. Shorten it` };
  if (/[^-\w.~/:$]/.test(target))
    return {
      fault: 'has a character that ingress-nginx does not take either. Use only letters, digits and - . _ ~ / : $',
    };
  if (/\$(?![1-9])/.test(target)) return { fault: 'has an nginx variable, and an ALB knows only $1 to $9. Remove it' };
  const parsed = parseLocation(path);
  if (parsed.fault !== undefined) return {};
  return /^https?:\/\//.test(target) ? redirectOf(parsed.items, target) : transformOf(parsed.items, target);
}
