// Converts a rule's actions and transforms to and from the shapes of the ELBv2 API. A rule has one routing action (a
// forward, a redirect or a fixed response), and may have an authentication action before it.
import type * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Transform } from '../../../routing/route-options.ts';
import { required } from '../aws/errors.ts';
import { fromAuth, toAuth } from './auth-shapes.io.ts';
import { forward, isForeign, redirect, respond, type RuleAction } from './live.ts';

type ArnOf = (name: string) => string | undefined;

function toRouting(action: RuleAction, arnOf: ArnOf): Elb.Action {
  if (action.kind === 'respond') {
    const { status, contentType: ContentType, body } = action;
    const FixedResponseConfig = { StatusCode: String(status), ContentType, MessageBody: body || undefined };
    return { Type: 'fixed-response', FixedResponseConfig };
  }
  if (action.kind === 'redirect') {
    const { protocol: Protocol, host: Host, port: Port, path: Path, query: Query } = action;
    const StatusCode = action.status === 301 ? 'HTTP_301' : 'HTTP_302';
    return { Type: 'redirect', RedirectConfig: { StatusCode, Protocol, Host, Port, Path, Query } };
  }
  const TargetGroups = action.to.map(({ targetGroup: id, weight }) => ({
    TargetGroupArn: isForeign(id) ? id : required(arnOf(id), `target group ${id}`),
    Weight: weight,
  }));
  const TargetGroupStickinessConfig = {
    Enabled: action.stickySeconds !== undefined,
    DurationSeconds: action.stickySeconds,
  };
  return { Type: 'forward', ForwardConfig: { TargetGroups, TargetGroupStickinessConfig } };
}

export function toActions(action: RuleAction, arnOf: ArnOf, clientSecret?: string): Elb.Action[] {
  const routing = toRouting(action, arnOf);
  if (!action.auth) return [routing];
  return [
    { ...toAuth(action.auth, clientSecret), Order: 1 },
    { ...routing, Order: 2 },
  ];
}

/** Returns undefined, and not an empty list, if the action has no transforms. */
export function toTransforms({ transforms = [] }: RuleAction): Elb.RuleTransform[] | undefined {
  if (transforms.length === 0) return undefined;
  return transforms.map(({ kind: Type, regex: Regex, replace: Replace }) => {
    const config = { Rewrites: [{ Regex, Replace }] };
    return Type === 'url-rewrite' ? { Type, UrlRewriteConfig: config } : { Type, HostHeaderRewriteConfig: config };
  });
}

const fromTransform = ({ Type: kind = 'url-rewrite', ...configs }: Elb.RuleTransform): Transform[] =>
  ((configs.UrlRewriteConfig ?? configs.HostHeaderRewriteConfig)?.Rewrites ?? []).map(
    ({ Regex = '', Replace = '' }) => ({
      kind,
      regex: Regex,
      replace: Replace,
    }),
  );

function fromRouting(action: Elb.Action, targetGroupIdOf: (arn: string) => string): RuleAction | undefined {
  const { Type, FixedResponseConfig: fixed, RedirectConfig: to, ForwardConfig: config, TargetGroupArn } = action;
  if (Type === 'fixed-response') return respond(Number(fixed?.StatusCode), fixed?.MessageBody, fixed?.ContentType);
  if (Type === 'redirect' && to) {
    const status = to.StatusCode === 'HTTP_301' ? 301 : 302;
    return redirect({ status, protocol: to.Protocol, host: to.Host, port: to.Port, path: to.Path, query: to.Query });
  }
  if (Type !== 'forward') return undefined;
  const groups: Elb.TargetGroupTuple[] = config?.TargetGroups?.length ? config.TargetGroups : [{ TargetGroupArn }];
  const sticky = config?.TargetGroupStickinessConfig;
  return forward(
    groups.map(({ TargetGroupArn: arn = '', Weight = 1 }) => ({
      targetGroup: targetGroupIdOf(arn),
      weight: Weight,
    })),
    sticky?.Enabled ? sticky.DurationSeconds : undefined,
  );
}

/** Returns undefined if the rule has no routing action of a type that Braid writes. */
export function actionOfRule(
  { Actions = [], Transforms = [] }: Elb.Rule,
  targetGroupIdOf: (arn: string) => string,
): RuleAction | undefined {
  const routing = Actions.map((action) => fromRouting(action, targetGroupIdOf)).find(Boolean);
  const auth = Actions.map(fromAuth).find(Boolean);
  return routing && { ...routing, auth, transforms: Transforms.flatMap(fromTransform) };
}
