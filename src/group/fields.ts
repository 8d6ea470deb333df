// The schemas of fields that an IngressGroup has in several places.
import * as z from 'zod';

export const DOMAIN = String.raw`[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`;

export const hostPattern = z
  .string()
  .max(253)
  .regex(new RegExp(String.raw`^(\*\*?\.)?${DOMAIN}$`));

export const pathPrefix = z
  .string()
  .max(1024)
  .regex(/^\/[^*? ]*$/)
  .default('/');

// CEL's isCIDR needs Kubernetes 1.31. The format is looser than zod about leading zeros, which the pattern refuses.
export const cidr = z
  .string()
  .max(64)
  .regex(/^((0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){3}|[0-9a-fA-F]*:[0-9a-fA-F:]+)\/(0|[1-9][0-9]*)$/)
  .refine((text) => z.union([z.cidrv4(), z.cidrv6()]).safeParse(text).success, 'must be a CIDR, such as 10.0.0.0/8')
  .meta({ format: 'cidr' });

export const requirement = z.strictObject({
  host: hostPattern
    .optional()
    .describe('A host, or a pattern: *. stands for one label, and **. for one or more. Absent: every host.'),
  path: pathPrefix.describe('A path prefix.'),
  login: z.boolean().optional().describe('A route with a login meets the requirement.'),
  sources: z
    .array(cidr)
    .min(1)
    .max(60)
    .optional()
    .describe('A route with an allow-list inside these ranges meets the requirement.'),
});
