// The schema of an IngressGroup's `spec.alb.existing`.
import * as z from 'zod';
import { withRules } from '../../../group/cel.ts';
import { MAX_PRIORITY } from '../rules/priority-numbers.ts';

const MAX_TAGS = 10;
const priority = z.int().min(1).max(MAX_PRIORITY);

const priorities = withRules(
  z.strictObject({ from: priority.describe('The lowest number.'), to: priority.describe('The highest number.') }),
  {
    rule: 'self.from < self.to',
    message: 'from must be less than to',
    holds: ({ from, to }) => from < to,
  },
);

export const existingSettings = withRules(
  z.strictObject({
    arn: z
      .string()
      .max(256)
      .regex(/^arn:[-a-z]+:elasticloadbalancing:[^:]+:[0-9]{12}:loadbalancer\/app\/[^/]+\/[^/]+$/)
      .optional()
      .describe("The ALB's ARN."),
    tags: z
      .record(z.string(), z.string().max(256))
      .refine((tags) => Object.keys(tags).length > 0, 'must not be empty')
      .refine((tags) => Object.keys(tags).length <= MAX_TAGS, `must have at most ${MAX_TAGS} keys`)
      .meta({ minProperties: 1, maxProperties: MAX_TAGS })
      .optional()
      .describe('Tags that just this ALB has, in place of arn.'),
    priorities: priorities.describe("The priorities that Braid's rules may have, on each listener."),
  }),
  {
    rule: 'has(self.arn) != has(self.tags)',
    message: 'give either arn or tags',
    holds: ({ arn, tags }) => (arn === undefined) !== (tags === undefined),
  },
);

export type ExistingSettings = z.output<typeof existingSettings>;
