// Ranges of IP addresses, as allow-lists write them.
import ipaddr from 'ipaddr.js';

/** The addresses from `start` up to, but not including, `end`. IPv6 addresses are numbered after all IPv4 ones. */
interface Interval {
  start: bigint;
  end: bigint;
}

const FIRST_IPV6 = 2n ** 128n;

/** ipaddr's own `parseCIDR` would try IPv6 first, and throw and catch an error for each IPv4 range. */
export const familyOf = (text: string) => (text.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4);

/** The range as AWS stores it: with no host bits, and in the shortest form. */
export const canonicalCidr = (cidr: string): string =>
  `${familyOf(cidr).networkAddressFromCIDR(cidr).toString()}/${familyOf(cidr).parseCIDR(cidr)[1]}`;

function intervalOf(cidr: string): Interval {
  const [address, bits] = familyOf(cidr).parseCIDR(cidr);
  const bytes = address.toByteArray();
  const size = 2n ** BigInt(bytes.length * 8 - bits);
  const number = bytes.reduce((sum, byte) => sum * 256n + BigInt(byte), 0n);
  const start = number - (number % size) + (address.kind() === 'ipv6' ? FIRST_IPV6 : 0n);
  return { start, end: start + size };
}

/** Joins the ranges that touch or overlap. A malformed range admits nobody, and is left out. */
function joined(cidrs: readonly string[]): Interval[] {
  const intervals = cidrs.filter((cidr) => familyOf(cidr).isValidCIDR(cidr)).map(intervalOf);
  const result: Interval[] = [];
  for (const next of intervals.toSorted((a, b) => Number(a.start - b.start))) {
    const last = result.at(-1);
    if (!last || last.end < next.start) result.push(next);
    else if (last.end < next.end) last.end = next.end;
  }
  return result;
}

/** Whether every address in `inner` is in some range of `outer`. */
export function rangesContain(outer: readonly string[], inner: readonly string[]): boolean {
  const allowed = joined(outer);
  return joined(inner).every((range) => allowed.some(({ start, end }) => start <= range.start && range.end <= end));
}

/** Whether the ranges admit all of IPv4 or all of IPv6, and so keep nobody out. */
export const admitsEveryone = (cidrs: readonly string[]): boolean =>
  rangesContain(cidrs, ['0.0.0.0/0']) || rangesContain(cidrs, ['::/0']);

/** Whether one range lies within another. A malformed range lies within none. */
export const cidrContains = (outer: string, inner: string): boolean =>
  familyOf(inner).isValidCIDR(inner) && rangesContain([outer], [inner]);
