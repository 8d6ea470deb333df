// The request that `braid route` is asked about, from its arguments.
import { isIP } from 'node:net';
import { quote } from '../../policy/problems.ts';
import type { Request } from '../../routing/request.ts';
import { InputError } from '../input/error.ts';

export interface RequestOptions {
  method: string;
  header?: string[];
  sourceIp?: string;
}

const TOKEN = /^[-!#$%&'*+.^`|~\w]+$/;

export function parseUrl(text: string): URL {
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

export function parseRequest(text: string, { method, header = [], sourceIp }: RequestOptions): Request {
  if (!TOKEN.test(method)) throw new InputError(`${quote(method)} is no HTTP method`);
  if (sourceIp !== undefined && !isIP(sourceIp)) throw new InputError(`${quote(sourceIp)} is no IP address`);
  const url = parseUrl(text);
  const headers = header.map(parseHeader);
  // As with curl, a Host header wins over the URL.
  const host = headers.find(([name]) => name.toLowerCase() === 'host')?.[1];
  return {
    host: (host === undefined ? url : parseUrl(host)).hostname,
    path: url.pathname,
    method: method.toUpperCase(),
    headers,
    query: [...url.searchParams],
    sourceIp,
  };
}
