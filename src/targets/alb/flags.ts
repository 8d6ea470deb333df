// The flags of `braid serve` that only the ALB target reads.
import * as z from 'zod';
import type { TargetFlag } from '../kind.ts';

const RATE_ERROR = 'Expected a whole number from 5 to 1000000.';

export const ALB_FLAGS: TargetFlag[] = [
  {
    syntax: '--vpc-id <id>',
    description: "the cluster's VPC; default: that of its nodes",
    argument: z.string().regex(/^vpc-[0-9a-f]+$/, 'Expected an id such as vpc-0a1b2c3d.'),
  },
  {
    syntax: '--eks-cluster-name <name>',
    description: 'the name in the kubernetes.io/cluster/ tags of subnets and security groups; default: --cluster-name',
    argument: z.string().regex(/^[A-Za-z0-9][-\w.]{0,99}$/, 'Expected the name of an EKS cluster.'),
  },
  {
    syntax: '--no-target-access',
    description: "leave the rules of nodes' and pods' security groups to the operator",
  },
  {
    syntax: '--aws-rate <percent>',
    description: "the part of AWS's request rates that this install may use",
    argument: z
      .string()
      .regex(/^\d+$/, RATE_ERROR)
      .transform(Number)
      .pipe(z.number().min(5, RATE_ERROR).max(1_000_000, RATE_ERROR)),
    defaultValue: 100,
  },
];

/** Picks the values of those flags out of all the parsed flags. */
export const albFlagValues = z.object({
  vpcId: z.string().optional(),
  eksClusterName: z.string().optional(),
  targetAccess: z.boolean(),
  awsRate: z.number(),
});
