import { check, checkOneOf, checkRange, distinct } from '../errors.js';
import { shuffled } from './shuffle.js';
import { find, forwardedTo, rulesOf } from './state.js';

const INVALID = 'InvalidLoadBalancerAction';
const CONTENT_TYPES = ['text/plain', 'text/css', 'text/html', 'application/javascript', 'application/json'];
const UNCHANGED = { Protocol: '#{protocol}', Host: '#{host}', Port: '#{port}', Path: '/#{path}', Query: '#{query}' };

function forward(config, { action: { TargetGroupArn }, listener }, { state, settings }) {
  const groups = config.TargetGroups ?? (TargetGroupArn ? [{ TargetGroupArn }] : []);
  check(groups.length > 0, 'A forward action must name a target group');
  const agree = !TargetGroupArn || (groups.length === 1 && groups[0].TargetGroupArn === TargetGroupArn);
  check(agree, 'TargetGroupArn and ForwardConfig must name the same single target group');
  const most = settings.limits.targetGroupsPerAction;
  check(groups.length <= most, `An action can only have '${most}' target groups`);
  check(distinct(groups.map((group) => group.TargetGroupArn)), 'An action cannot name a target group twice');
  for (const { TargetGroupArn: arn, Weight = 1 } of groups) {
    checkRange('Weight', Weight, 0, 999);
    const { balancer = listener.balancer, config: group } = find(state, arn, 'targetgroup');
    check(balancer === listener.balancer, `'${arn}' is used by another load balancer`, 'TargetGroupAssociationLimit');
    check(group.VpcId === balancer.config.VpcId, `'${arn}' is in another VPC`, 'InvalidConfigurationRequest');
    const speaks = group.ProtocolVersion === 'HTTP1' || listener.config.Protocol === 'HTTPS';
    check(speaks, `An HTTP listener cannot forward to a ${group.ProtocolVersion} target group`, INVALID);
  }
  const stickiness = { Enabled: false, ...config.TargetGroupStickinessConfig };
  if (stickiness.Enabled) checkRange('DurationSeconds', stickiness.DurationSeconds, 1, 604800);
  return { TargetGroups: groups.map((group) => ({ Weight: 1, ...group })), TargetGroupStickinessConfig: stickiness };
}

function redirect(given, { listener: { config: listener } }) {
  const config = { ...UNCHANGED, ...given };
  checkOneOf('StatusCode', config.StatusCode, ['HTTP_301', 'HTTP_302']);
  checkOneOf('Protocol', config.Protocol, ['HTTP', 'HTTPS', UNCHANGED.Protocol]);
  if (config.Port !== UNCHANGED.Port) checkRange('Port', Number(config.Port), 1, 65535);
  check(config.Host && config.Path.startsWith('/'), "A redirect needs a host, and a path that begins with '/'");
  for (const part of ['Host', 'Path', 'Query']) check(config[part].length <= 128, `${part} has over 128 characters`);
  check(listener.Protocol !== 'HTTPS' || config.Protocol !== 'HTTP', 'HTTPS cannot redirect to HTTP', INVALID);
  const moves = (part) => config[part] !== UNCHANGED[part] && config[part] !== listener[part]?.toString();
  check(['Protocol', 'Host', 'Port', 'Path'].some(moves), 'The redirect would create a loop', INVALID);
  return config;
}

function fixedResponse(config) {
  check(/^[245]\d\d$/.test(config.StatusCode), `The status code '${config.StatusCode}' must be 2XX, 4XX or 5XX`);
  check((config.MessageBody ?? '').length <= 1024, 'MessageBody has over 1024 characters');
  if (config.ContentType) checkOneOf('ContentType', config.ContentType, CONTENT_TYPES);
  return config;
}

function checkGate(config, { action, listener }, required) {
  check(listener.config.Protocol === 'HTTPS', `'${action.Type}' is supported only on HTTPS listeners`, INVALID);
  for (const name of required) check(config[name], `'${action.Type}' requires ${name}`);
  return config;
}

function withSession(config) {
  const defaults = { SessionCookieName: 'AWSELBAuthSessionCookie', Scope: 'openid', SessionTimeout: 604800 };
  const { OnUnauthenticatedRequest = 'authenticate' } = config;
  checkOneOf('OnUnauthenticatedRequest', OnUnauthenticatedRequest, ['deny', 'allow', 'authenticate']);
  return { ...defaults, ...config, OnUnauthenticatedRequest };
}

function oidc({ UseExistingClientSecret, ...config }, place) {
  if (UseExistingClientSecret) {
    check(!config.ClientSecret, 'ClientSecret cannot be given with UseExistingClientSecret', INVALID);
    const previous = place.replaces?.actions.find((action) => action.AuthenticateOidcConfig);
    config.ClientSecret = previous?.AuthenticateOidcConfig.ClientSecret;
  }
  const required = ['Issuer', 'AuthorizationEndpoint', 'TokenEndpoint', 'UserInfoEndpoint', 'ClientId', 'ClientSecret'];
  return withSession(checkGate(config, place, required));
}

const cognito = (config, place) =>
  withSession(checkGate(config, place, ['UserPoolArn', 'UserPoolClientId', 'UserPoolDomain']));

function jwt(config, place) {
  for (const { Name, Format, Values } of config.AdditionalClaims ?? []) {
    check(!['exp', 'iss', 'nbf', 'iat'].includes(Name), `The claim '${Name}' cannot be an additional claim`);
    check(Format !== 'space-separated-values' || !Values.join('').includes(' '), 'The values cannot have spaces');
  }
  return checkGate(config, place, ['JwksEndpoint', 'Issuer']);
}

const TYPES = {
  forward: { key: 'ForwardConfig', accept: forward, final: true },
  redirect: { key: 'RedirectConfig', accept: redirect, final: true },
  'fixed-response': { key: 'FixedResponseConfig', accept: fixedResponse, final: true },
  'authenticate-oidc': { key: 'AuthenticateOidcConfig', accept: oidc },
  'authenticate-cognito': { key: 'AuthenticateCognitoConfig', accept: cognito },
  'jwt-validation': { key: 'JwtValidationConfig', accept: jwt },
};

function checkCapacity(actions, { listener, replaces }, { state, settings: { limits } }) {
  const others = rulesOf(state, listener.balancer).filter((rule) => rule !== replaces);
  const arns = new Set(forwardedTo([...actions, ...others.flatMap((rule) => rule.actions)]));
  check(
    arns.size <= limits.targetGroupsPerLoadBalancer,
    `A load balancer can only have '${limits.targetGroupsPerLoadBalancer}' target groups`,
    'TooManyUniqueTargetGroupsPerLoadBalancer',
  );
  const targets = [...arns].reduce((sum, arn) => sum + state.targetGroups.get(arn).targets.size, 0);
  check(targets <= limits.targetsPerLoadBalancer, 'The quota for targets has been reached', 'TooManyTargets');
}

/** The actions in running order with AWS's defaults. `place` is their listener and any rule whose actions they replace. */
export function acceptActions(given, place, context) {
  check(given?.length, 'At least one action must be specified');
  check(given.length <= 2, 'A rule can only have one routing action and one before it', 'TooManyActions');
  if (given.length > 1) {
    for (const { Order } of given) checkRange('Order', Order, 1, 50000);
    check(distinct(given.map(({ Order }) => Order)), 'Each action must have its own order');
  }
  const actions = given
    .toSorted((a, b) => a.Order - b.Order)
    .map((action, at) => {
      checkOneOf('Type', action.Type, Object.keys(TYPES));
      const { key, accept, final = false } = TYPES[action.Type];
      check(final === (at === given.length - 1), 'Exactly one routing action must be given, and come last', INVALID);
      return {
        Type: action.Type,
        Order: action.Order,
        [key]: accept(action[key] ?? {}, { ...place, action }, context),
      };
    });
  checkCapacity(actions, place, context);
  return actions;
}

export const viewActions = (actions, context) =>
  actions.map((action) => {
    if (action.AuthenticateOidcConfig) {
      const { ClientSecret: _secret, ...AuthenticateOidcConfig } = action.AuthenticateOidcConfig;
      return { ...action, AuthenticateOidcConfig };
    }
    if (!action.ForwardConfig) return action;
    const TargetGroups = shuffled(action.ForwardConfig.TargetGroups, context);
    const TargetGroupArn = TargetGroups.length === 1 ? TargetGroups[0].TargetGroupArn : undefined;
    return { ...action, TargetGroupArn, ForwardConfig: { ...action.ForwardConfig, TargetGroups } };
  });
