// Plans the inbound rules that one security group needs, so that the load balancer can reach its targets.
import { type Scope, type Tags, holderTags, holds, securityGroupName } from '../ownership-tags.ts';

/** AWS's default quota of inbound rules in a group. */
const RULES_PER_SECURITY_GROUP = 60;
/** The most rules that one load balancer takes, since all of the cluster's load balancers share that quota. */
const MAX_OWN_RULES = 8;

/** The tag by which Braid finds its rules, even after the load balancer has gone. It is a stored format. */
export const SOURCE_TAG = 'ingressbraid.io/admits';
export const accessTags = (scope: Scope): Tags => ({ ...holderTags(scope), [SOURCE_TAG]: securityGroupName(scope) });

export interface Ports {
  from: number;
  to: number;
}

export interface InboundRule {
  id: string;
  securityGroup: string;
  /** The security group that it admits, if it admits one. */
  source?: string;
  /** The TCP ports that it admits, if any. */
  ports?: Ports;
  tags: Tags;
}

/** Whether the rule was made for this load balancer, and this install is one of its holders. */
export const isHeld = (scope: Scope, { tags }: InboundRule): boolean =>
  tags[SOURCE_TAG] === securityGroupName(scope) && holds(scope, tags);

interface AccessInput {
  scope: Scope;
  source: string;
  ports: number[];
  /** All the inbound rules of the security group, whoever made them. */
  rules: InboundRule[];
  /** False while `ports` may lack some that are in use. */
  complete: boolean;
}

export const admits = ({ source, ports }: InboundRule, from: string, port: number): boolean =>
  source === from && ports !== undefined && ports.from <= port && port <= ports.to;

/**
 * Plans a rule for each closed port while there is room, and otherwise one rule for the whole range. No rule is called
 * surplus while another is missing.
 */
export function planAccess({ scope, source, ports, rules, complete }: AccessInput): {
  missing: Ports[];
  surplus: InboundRule[];
} {
  const span = { from: Math.min(...ports), to: Math.max(...ports) };
  const held = rules.filter((rule) => isHeld(scope, rule));
  const width = (rule: InboundRule) => (rule.ports ? rule.ports.to - rule.ports.from : 0);
  const tooWide = (rule: InboundRule) =>
    complete && held.includes(rule) && rule.ports && (rule.ports.from < span.from || rule.ports.to > span.to);
  const usable = rules.filter((rule) => !tooWide(rule)).toSorted((a, b) => width(b) - width(a));
  const covers = new Map(ports.map((port) => [port, usable.find((rule) => admits(rule, source, port))]));
  const closed = ports.filter((port) => !covers.get(port)).toSorted((a, b) => a - b);
  if (closed.length > 0) {
    // A group can have dozens of load balancers, so each further one takes a single rule.
    const room = Math.min(RULES_PER_SECURITY_GROUP - rules.length, (scope.isFurther ? 1 : MAX_OWN_RULES) - held.length);
    return { missing: closed.length <= room ? closed.map((port) => ({ from: port, to: port })) : [span], surplus: [] };
  }
  const used = new Set(covers.values());
  return { missing: [], surplus: complete ? held.filter((rule) => !used.has(rule)) : [] };
}
