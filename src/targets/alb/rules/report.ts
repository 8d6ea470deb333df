// Tells tenants and the operator about the rules that could not be built as desired, on a plain or a shared ALB.
import type { Definition } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import { quote, shorten } from '../../../group/problems.ts';
import { describeMatch } from '../../../routing/match.ts';
import { formatError } from '../aws/errors.ts';
import { STUCK_MS } from '../delays.ts';
import { ownerKey, ownerKeyOf } from '../ownership-tags.ts';
import { reportRefusal } from '../refusals.ts';
import type { DesiredListener } from './desired.ts';
import { describeRule } from './drift.ts';
import type { Buildable } from './fallback.ts';
import { type AlbRule, ruleKey } from './live.ts';
import { mayOverlap } from './overlap.ts';
import { bypassesIn } from './untagged-rules.ts';

/** Reports a refused block on the group, and a refused or closed route on its fragment. */
export function reportRefusals(
  { routes }: Definition,
  desired: DesiredListener[],
  { refused, closedForGuard }: Buildable,
  report: Report,
): void {
  if (refused.size === 0) return;
  for (const { role, record, match } of desired.flatMap(({ rules }) => rules)) {
    const refusal = role === 'block' && refused.get(ownerKey(record));
    if (!refusal) continue;
    const message = `AWS refused the block of ${quote(describeMatch(match))} (${shorten(formatError(refusal), 300)}).`;
    report.notReady('ProviderRefused', message);
    report.recheckIn(STUCK_MS);
  }
  for (const route of routes) {
    const name = quote(describeMatch(route.match));
    const refusal = refused.get(ownerKeyOf(route));
    const guard = closedForGuard.get(ownerKeyOf(route));
    if (refusal) {
      reportRefusal(report, route, `the route ${name}`, refusal);
    } else if (guard) {
      const noun = guard.role === 'block' ? 'the block of' : 'the guarded route';
      const guarded = `${noun} ${quote(describeMatch(guard.match))}`;
      const message = `the route ${name} answers 503, because AWS refused a rule for ${guarded}, whose requests would otherwise fall to it. It is served again once that has its rules.`;
      report.addProblem(route, 'ProviderRefused', message);
    }
    if (refusal ?? guard) report.deferAddress(route, 'AWS to accept all of its routes');
  }
}

/** Reports each rule of somebody else's that forwards to the group's backends and is still ahead of a guard. */
export function reportBypasses(desired: DesiredListener[], live: AlbRule[], report: Report): void {
  for (const bypass of bypassesIn(live)) {
    const { port, priority, conditions } = bypass;
    const behind = live.filter((rule) => rule.port === port && rule.priority > priority);
    const keysBehind = new Set(behind.map((rule) => ruleKey(port, rule)));
    const guard = desired
      .find((each) => each.port === port)
      ?.rules.find(
        (rule) => rule.isGuard && keysBehind.has(ruleKey(port, rule)) && mayOverlap(rule.conditions, conditions),
      );
    if (!guard) continue;
    report.notReady(
      'GuardBypassed',
      `The rule at priority ${priority} is not Braid's, and forwards to the group's backends ahead of a guard, ${describeRule({ ...guard, port })}. Too few priorities are free ahead of it. Delete it, or give it a higher number (${bypass.arn}).`,
    );
  }
}
