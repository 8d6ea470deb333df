// Parses the request that `braid route` or `braid why` is asked about from the arguments.
import { isIP } from 'node:net';
import type { Command } from 'commander';
import { quote } from '../../group/problems.ts';
import type { Request } from '../../routing/request.ts';
import { InputError } from '../input/error.ts';

export interface RequestOptions {
  method: string;
  header?: string[];
  sourceIp?: string;
}

/** Adds the URL, and the flags that say more of the request. */
export const withRequestOptions = (command: Command): Command =>
  command
    .argument('<url>', 'the URL of the request; the scheme may be left out')
    .option('-g, --group <name>', 'the group to ask, where several serve the host')
    .option('-X, --method <method>', 'the method of the request', 'GET')
    .option('-H, --header <header>', '"Name: value"; may be repeated', (one, all?: string[]) => [...(all ?? []), one])
    .option('--source-ip <address>', "the client's address");

const TOKEN = /^[-!#$%&'*+.^`|~\w]+$/;

function parseUrl(text: string): URL {
  const full = /^[a-z][-+.\w]*:\/\//i.test(text) ? text : `http://${text}`;
  if (text.startsWith('/') || !/^https?:\/\/[^/]/i.test(full) || !URL.canParse(full)) {
    throw new InputError(`${quote(text)} is no HTTP URL; write one such as https://shop.example.com/cart`);
  }
  return new URL(full);
}

function parseHeader(text: string): [string, string] {
  const name = text.slice(0, Math.max(0, text.indexOf(':')));
  if (!TOKEN.test(name)) throw new InputError(`${quote(text)} is no header; write it as "Name: value"`);
  return [name, text.slice(name.length + 1).trim()];
}

/** A request, with the parts of its URL that choose a listener or are passed on. */
export interface UrlRequest extends Request {
  /** The URL's scheme, if it gave one. */
  protocol?: 'HTTP' | 'HTTPS';
  /** The URL's port, or its scheme's. It is absent if the URL gave neither. */
  port?: number;
  /** The query as written, without its question mark. */
  search: string;
}

/** Load balancers decode these before they match a path, as RFC 3986 allows. */
const decodeUnreserved = (path: string): string =>
  path.replaceAll(/%[\da-f]{2}/gi, (escape) => {
    const character = String.fromCharCode(Number.parseInt(escape.slice(1), 16));
    return /[-\w.~]/.test(character) ? character : escape;
  });

function listenerOf(text: string, url: URL): Pick<UrlRequest, 'protocol' | 'port'> {
  if (!/^https?:\/\//i.test(text)) return { port: Number(/^[^/?#]*:(\d+)/.exec(text)?.[1]) || undefined };
  const isSecure = url.protocol === 'https:';
  return { protocol: isSecure ? 'HTTPS' : 'HTTP', port: Number(url.port) || (isSecure ? 443 : 80) };
}

export function parseRequest(text: string, { method, header = [], sourceIp }: RequestOptions): UrlRequest {
  if (!TOKEN.test(method)) throw new InputError(`${quote(method)} is no HTTP method`);
  if (sourceIp !== undefined && !isIP(sourceIp)) throw new InputError(`${quote(sourceIp)} is no IP address`);
  const url = parseUrl(text);
  const headers = header.map(parseHeader);
  // As with curl, a Host header wins over the URL.
  const host = headers.find(([name]) => name.toLowerCase() === 'host')?.[1];
  return {
    host: (host === undefined ? url : parseUrl(host)).hostname,
    ...listenerOf(text, url),
    path: decodeUnreserved(url.pathname),
    search: url.search.slice(1),
    method: method.toUpperCase(),
    headers,
    query: [...url.searchParams],
    sourceIp,
  };
}
