// Reads the AWS Load Balancer Controller's `auth-*` and `jwt-validation` annotations.
import * as z from 'zod';
import type { Auth } from '../routing/route-options.ts';
import type { AnnotationReader } from './reader.ts';
import { json, object, sortedMap, wholeNumber } from './values.ts';

const text = z.string().min(1).max(256);
const url = z.string().regex(/^https:\/\/[!-~]{1,1000}$/, 'expected an https:// URL');
const authenticationRequestExtraParams = z
  .record(z.string(), z.string())
  .refine((params) => Object.keys(params).length <= 10, 'expected at most 10')
  .transform(sortedMap)
  .default({});

const oidc = json(
  object({
    issuer: url,
    authorizationEndpoint: url,
    tokenEndpoint: url,
    userInfoEndpoint: url,
    secretName: z.string().regex(/^[a-z0-9][-a-z0-9.]{0,252}$/, 'expected the name of a Secret in this namespace'),
    authenticationRequestExtraParams,
  }),
).transform(({ authenticationRequestExtraParams: extraParams, ...rest }) => ({
  kind: 'oidc' as const,
  ...rest,
  extraParams,
}));

const cognito = json(
  object({
    userPoolARN: text.startsWith('arn:'),
    userPoolClientID: text,
    userPoolDomain: text,
    authenticationRequestExtraParams,
  }),
).transform((pool) => ({
  kind: 'cognito' as const,
  userPoolArn: pool.userPoolARN,
  clientId: pool.userPoolClientID,
  domain: pool.userPoolDomain,
  extraParams: pool.authenticationRequestExtraParams,
}));

const claim = object({
  format: z.enum(['single-string', 'string-array', 'space-separated-values']),
  name: text.refine(
    (name) => !['exp', 'iss', 'nbf', 'iat'].includes(name),
    'expected a claim other than exp, iss, nbf and iat, which AWS checks itself',
  ),
  values: z.array(text).min(1).max(10),
}).refine(({ format, values }) => format !== 'space-separated-values' || !values.some((value) => value.includes(' ')), {
  path: ['values'],
  error: 'expected each of the space-separated values as an item of its own',
});
const jwt = json(
  object({ jwksEndpoint: url.max(256), issuer: text, additionalClaims: z.array(claim).max(10).default([]) }),
).transform(({ additionalClaims: claims, ...rest }) => ({ kind: 'jwt' as const, ...rest, claims }));

const authTypes = z.enum(['none', 'oidc', 'cognito']);
const onUnauthenticatedChoices = z.enum(['authenticate', 'allow', 'deny']);
const cookie = z.string().regex(/^[-\w.]{1,128}$/, 'expected the name of a cookie');
const seconds = wholeNumber(1, 604_800);

const SESSION_KEYS = ['auth-on-unauthenticated-request', 'auth-scope', 'auth-session-cookie', 'auth-session-timeout'];

/**
 * Returns the login or the token check that the annotations ask for. Sets `reader.failed` if they are malformed, and
 * the backend must then not be served.
 */
export function readAuth(reader: AnnotationReader): Auth | undefined {
  const type = reader.read('auth-type', authTypes);
  const jwtCheck = reader.text('jwt-validation') === undefined ? undefined : reader.fork().read('jwt-validation', jwt);
  if (reader.text('auth-type') === undefined) {
    for (const name of ['auth-idp-oidc', 'auth-idp-cognito'].filter((each) => reader.text(each) !== undefined)) {
      reader.refuse(
        'Invalid',
        name,
        'is set without auth-type, so nobody would be asked to log in. Set auth-type, to "none" if that is meant.',
      );
    }
    for (const name of SESSION_KEYS.filter((each) => reader.text(each) !== undefined)) {
      reader.warn(name, 'has no effect without auth-type, and nobody is asked to log in. Set auth-type, or remove it.');
    }
  }
  if (!jwtCheck && reader.text('jwt-validation') !== undefined) reader.failed = true;
  if (!type || type === 'none') return jwtCheck;
  if (jwtCheck)
    return reader.refuse(
      'Invalid',
      'auth-type',
      'is set together with jwt-validation, and a rule takes only one. Remove one.',
    );
  const provider =
    type === 'oidc'
      ? reader.require('auth-idp-oidc', oidc, 'auth-type oidc')
      : reader.require('auth-idp-cognito', cognito, 'auth-type cognito');
  const session = {
    onUnauthenticated: reader.read('auth-on-unauthenticated-request', onUnauthenticatedChoices) ?? 'authenticate',
    scope: reader.read('auth-scope', text) ?? 'openid',
    cookie: reader.read('auth-session-cookie', cookie) ?? 'AWSELBAuthSessionCookie',
    timeoutSeconds: reader.read('auth-session-timeout', seconds) ?? 604_800,
  };
  return provider && { ...provider, ...session };
}
