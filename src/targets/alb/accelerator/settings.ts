import * as z from 'zod';
import { withRules } from '../../../group/cel.ts';

const MAX_TAGS = 10;

/** One entry of `spec.alb.globalAccelerator`. */
export const acceleratorSettings = withRules(
  z.strictObject({
    endpointGroupArn: z
      .string()
      // The ARN must fit in a tag's value.
      .max(256)
      .regex(
        /^arn:[-a-z]+:globalaccelerator::[0-9]{12}:accelerator\/[-0-9a-z]+\/listener\/[0-9a-z]+\/endpoint-group\/[0-9a-z]+$/,
        'must be the ARN of an endpoint group, which ends in /listener/ID/endpoint-group/ID',
      )
      .optional()
      .describe("An existing endpoint group in the ALB's region."),
    acceleratorTags: z
      .record(z.string(), z.string().max(256))
      .refine((tags) => Object.keys(tags).length > 0, 'must not be empty')
      .refine((tags) => Object.keys(tags).length <= MAX_TAGS, `must have at most ${MAX_TAGS} keys`)
      .meta({ minProperties: 1, maxProperties: MAX_TAGS })
      .optional()
      .describe('In place of the ARN: tags that exactly one accelerator of the account has.'),
    listenerPort: z
      .int()
      .min(1)
      .max(65_535)
      .optional()
      .describe("With acceleratorTags: a port of the TCP listener whose endpoint group in the ALB's region is meant."),
    weight: z.int().min(0).max(255).default(128).describe("The ALB's weight in the endpoint group."),
    publishAddress: z
      .boolean()
      .optional()
      .describe("Publishes this accelerator's DNS name in place of the ALB's. Of several, the first counts."),
  }),
  {
    rule: 'has(self.endpointGroupArn) != has(self.acceleratorTags)',
    message: 'give either endpointGroupArn, or acceleratorTags and listenerPort',
    holds: (value) => (value.endpointGroupArn === undefined) !== (value.acceleratorTags === undefined),
  },
  {
    rule: 'has(self.acceleratorTags) == has(self.listenerPort)',
    message: 'acceleratorTags and listenerPort go together',
    holds: (value) => (value.acceleratorTags === undefined) === (value.listenerPort === undefined),
  },
);

export type AcceleratorSettings = z.output<typeof acceleratorSettings>;
