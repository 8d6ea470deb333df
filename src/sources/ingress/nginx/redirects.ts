// Reads ingress-nginx's annotations that redirect: to a fixed URL, from `/` to the application's root, and from a host's twin.
import { numberOf, valueOf } from '../../../annotations/nginx-dialect.ts';
import type { AnnotationReader } from '../../../annotations/reader.ts';
import { quote } from '../../../group/problems.ts';
import { type Action, UNAVAILABLE } from '../../../routing/route.ts';

type Redirect = Action & { kind: 'redirect' };

/** An ALB would fill in a keyword such as `#{host}`, and nginx a variable, so neither `#` nor `$` is taken. */
const URL_PARTS = /^(https?):\/\/([-a-z0-9.]+)(?::(\d{1,5}))?(\/[^?#$]*)?(?:\?([^#$]*))?$/i;

/** The redirect to just this URL, or undefined if an ALB cannot send it. */
export function redirectTo(url: string, status: Redirect['status']): Redirect | undefined {
  const [, scheme, host, port, path = '/', query = ''] = URL_PARTS.exec(url) ?? [];
  if (!scheme || /[^!-~]/.test(url)) return undefined;
  const protocol = scheme.toUpperCase();
  return { kind: 'redirect', status, protocol, host, port: port ?? (protocol === 'HTTPS' ? '443' : '80'), path, query };
}

const REQUEST_URI = '$request_uri';

/** Reads `temporal-redirect`, or else `permanent-redirect`. One that cannot be built answers 503. */
export function readFixedRedirect(reader: AnnotationReader): Action | undefined {
  const name = ['temporal-redirect', 'permanent-redirect'].find((each) => valueOf(reader, each));
  if (!name) return undefined;
  const written = valueOf(reader, name) ?? '';
  const usual = name === 'temporal-redirect' ? 302 : 301;
  const code = numberOf(reader, `${name}-code`) ?? usual;
  const asked = code >= 300 && code <= 308 ? code : usual;
  const status = asked === 301 || asked === 308 ? 301 : 302;
  if (asked !== status) {
    const difference = `is ${asked}, and an ALB has only 301 and 302. It sends ${status}, after which clients may turn a POST into a GET.`;
    reader.warn(`${name}-code`, difference, 'Approximated');
  }
  const keepsPath = written.endsWith(REQUEST_URI) && !written.includes('?');
  const url = keepsPath ? `${written.slice(0, -REQUEST_URI.length)}/` : written;
  const redirect = redirectTo(url, status);
  if (redirect) return keepsPath ? { ...redirect, path: `${redirect.path}#{path}`, query: undefined } : redirect;
  const fault = `is ${quote(written)}, which an ALB cannot redirect to. Give an http:// or https:// URL with no #, and no variable but ${REQUEST_URI} at its end.`;
  reader.fork().refuse('Unsupported', name, fault);
  return UNAVAILABLE;
}

export function readAppRoot(reader: AnnotationReader): Action | undefined {
  const root = valueOf(reader, 'app-root');
  if (root === undefined) return undefined;
  const { path, query } = (root.startsWith('/') && redirectTo(`http://host${root}`, 302)) || {};
  if (path && path !== '/') return { kind: 'redirect', status: 302, path, query };
  return reader
    .fork()
    .refuse('Invalid', 'app-root', `is ${quote(root)}. Give a path other than /, with no # and no variable.`);
}
