// The tags of a certificate that Braid has imported into ACM. They are a stored format, and the only record of the import.
import { digest } from '../../../routing/digest.ts';
import { keyOf, type Route } from '../../../routing/route.ts';
import type { Origin } from '../balancer/certificate-needs.ts';
import { holderTags, type Scope, TAG_PREFIX, type Tags } from '../ownership-tags.ts';

const SECRET_TAG = `${TAG_PREFIX}secret`;
const FINGERPRINT_TAG = `${TAG_PREFIX}fingerprint`;
const TRUSTED_TAG = `${TAG_PREFIX}publicly-trusted`;
const MAX_VALUE_LENGTH = 256;

/** The `namespace/name` of the Secret to import for a route. An ARN that its fragment names comes first. */
export const secretKeyOf = ({ namespace, certificateSecret: name, certificateArns }: Route): string | undefined =>
  name === undefined || certificateArns ? undefined : keyOf({ namespace, name });

/** A Secret's `namespace/name` as the tag has it. */
export const secretTagOf = (key: string): string =>
  key.length > MAX_VALUE_LENGTH ? `${key.slice(0, 200)}+${digest(key)}` : key;

export const importTags = (scope: Scope, { secret, fingerprint, isTrusted }: Origin): Tags => ({
  ...holderTags(scope),
  [SECRET_TAG]: secret,
  [FINGERPRINT_TAG]: fingerprint,
  [TRUSTED_TAG]: String(isTrusted),
});

/** Undefined if no install of Braid has imported the certificate. */
export function originIn(tags: Tags): Origin | undefined {
  const { [SECRET_TAG]: secret, [FINGERPRINT_TAG]: fingerprint = '' } = tags;
  return secret === undefined ? undefined : { secret, fingerprint, isTrusted: tags[TRUSTED_TAG] === 'true' };
}
