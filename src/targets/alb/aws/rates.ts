// The request rates that Braid keeps to, as token buckets for each AWS service and kind of call.
/** A token bucket: so many calls at once, and then so many a second. */
export interface Rate {
  burst: number;
  perSecond: number;
}

const rate = (burst: number, perSecond: number): Rate => ({ burst, perSecond });

/** ELB's rates are those that AWS publishes for an account and region. The others are cautious choices. */
export const RATES: Record<string, Rate> = {
  elb: rate(40, 10),
  'elb change': rate(20, 3),
  'elb targets': rate(20, 4),
  'elb heavy': rate(10, 0.2),
  ec2: rate(50, 10),
  'ec2 change': rate(20, 5),
  acm: rate(8, 5),
  'acm change': rate(5, 5),
  'acm import': rate(1, 1),
  waf: rate(5, 2),
  'waf change': rate(2, 0.5),
  ga: rate(20, 5),
  'ga change': rate(5, 1),
};

/**
 * Names the buckets that a call takes a token from. AWS also has a bucket for ELB's reads, which is no smaller than the
 * overall one and so is left out.
 */
export function bucketsOf(service: string, operation: string): string[] {
  if (/^(Describe|List|Get)/.test(operation)) return [service];
  if (/^(Dere|Re)gisterTargets/.test(operation)) return [service, 'elb targets'];
  if (/^(CreateLoadBalancer|SetSubnets)/.test(operation)) return [service, 'elb heavy'];
  if (operation === 'ImportCertificate') return [service, 'acm import'];
  return [service, `${service} change`];
}
