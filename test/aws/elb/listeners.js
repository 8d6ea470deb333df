import { isDeepStrictEqual } from 'node:util';
import { check, checkOneOf, checkRange } from '../errors.js';
import { acceptActions, viewActions } from './actions.js';
import { defaultAttributes } from './attributes.js';
import {
  addRule,
  attachGroups,
  checkOneFilter,
  find,
  findAll,
  listenersOf,
  newArn,
  page,
  removeRules,
} from './state.js';
import { withTags } from './tags.js';

const SSL_POLICY = /^ELBSecurityPolicy-(2015-05|2016-08|(TLS|TLS13|FS)-[\w-]*20\d\d-\d\d)$/;

const view = (listener, context) => ({
  ListenerArn: listener.arn,
  LoadBalancerArn: listener.balancer.arn,
  ...listener.config,
  DefaultActions: viewActions(listener.defaultRule.actions, context),
});

async function checkCertificates(certificates, { neighbours }) {
  for (const { CertificateArn: arn, IsDefault } of certificates ?? []) {
    check(IsDefault === undefined, 'IsDefault cannot be specified');
    const status = await neighbours.certificateStatus(arn);
    check(status, `Certificate '${arn}' not found`, 'CertificateNotFound');
    check(status === 'ISSUED', `The certificate '${arn}' has not been issued`, 'UnsupportedCertificate');
  }
}

function acceptConfig({ Port, Protocol, SslPolicy, Certificates, MutualAuthentication }) {
  checkRange('Port', Port, 1, 65535);
  check(['HTTP', 'HTTPS'].includes(Protocol), `Protocol '${Protocol}' is not supported`, 'UnsupportedProtocol');
  if (Protocol === 'HTTP') {
    check(!SslPolicy && !Certificates?.length && !MutualAuthentication, 'An HTTP listener cannot have TLS settings');
    return { Port, Protocol };
  }
  check(Certificates?.length, 'A certificate must be specified for HTTPS listeners');
  check(Certificates.length === 1, 'Only one default certificate can be specified', 'TooManyCertificates');
  SslPolicy ??= 'ELBSecurityPolicy-2016-08';
  check(SSL_POLICY.test(SslPolicy), `SSL policy '${SslPolicy}' not found`, 'SSLPolicyNotFound');
  MutualAuthentication ??= { Mode: 'off' };
  checkOneOf('Mode', MutualAuthentication.Mode, ['off', 'passthrough', 'verify']);
  return { Port, Protocol, SslPolicy, Certificates, MutualAuthentication };
}

const onPort = (state, balancer, port) => listenersOf(state, balancer).find(({ config }) => config.Port === port);
const PORT_TAKEN = ['A listener already exists on this port for this load balancer', 'DuplicateListener'];

export function removeListener(listener, context) {
  removeRules(listener, [...listener.rules], context);
  context.state.listeners.delete(listener.arn);
}

export const listenerOperations = {
  async CreateListener(input, context) {
    const { state, settings } = context;
    await checkCertificates(input.Certificates, context);
    const balancer = find(state, input.LoadBalancerArn, 'loadbalancer');
    const config = acceptConfig(input);
    const tags = withTags(input.Tags);
    const actions = acceptActions(input.DefaultActions, { listener: { balancer, config } }, context);

    const existing = onPort(state, balancer, config.Port);
    if (existing) {
      check(isDeepStrictEqual([existing.config, existing.defaultRule.actions], [config, actions]), ...PORT_TAKEN);
      return { Listeners: [view(existing, context)] };
    }
    const room = listenersOf(state, balancer).length < settings.limits.listeners;
    check(room, 'The quota for listeners has been reached', 'TooManyListeners');
    const arn = newArn(state, `listener/${balancer.arn.split(':loadbalancer/')[1]}`);
    const attributes = defaultAttributes('listener');
    const listener = { arn, balancer, config, tags, attributes, sni: new Set(), rules: new Set() };
    listener.defaultRule = {
      arn: newArn(state, `listener-rule/${arn.split(':listener/')[1]}`),
      listener,
      priority: Infinity,
      conditions: [],
      transforms: [],
      actions,
      tags: new Map(),
    };
    state.listeners.set(arn, listener);
    addRule(listener.defaultRule, context);
    return { Listeners: [view(listener, context)] };
  },

  async ModifyListener(input, context) {
    await checkCertificates(input.Certificates, context);
    const listener = find(context.state, input.ListenerArn, 'listener');
    const { balancer, defaultRule } = listener;
    const kept = input.Protocol === 'HTTP' ? { Port: listener.config.Port } : listener.config;
    const config = acceptConfig({ ...kept, ...input });
    check((onPort(context.state, balancer, config.Port) ?? listener) === listener, ...PORT_TAKEN);
    const place = { listener: { balancer, config }, replaces: defaultRule };
    if (input.DefaultActions) defaultRule.actions = acceptActions(input.DefaultActions, place, context);
    attachGroups(balancer, context);
    listener.config = config;
    if (config.Protocol === 'HTTP') listener.sni.clear();
    return { Listeners: [view(listener, context)] };
  },

  DeleteListener: ({ ListenerArn }, context) => removeListener(find(context.state, ListenerArn, 'listener'), context),

  DescribeListeners(input, context) {
    const { state } = context;
    checkOneFilter(input.ListenerArns, input.LoadBalancerArn);
    const found = input.ListenerArns?.length
      ? findAll(state, input.ListenerArns, 'listener')
      : listenersOf(state, find(state, input.LoadBalancerArn, 'loadbalancer'));
    return page(context, input, 'Listeners', found, (listener) => view(listener, context));
  },

  async AddListenerCertificates({ ListenerArn, Certificates }, context) {
    check(Certificates?.length === 1, 'One certificate must be specified per call');
    await checkCertificates(Certificates, context);
    const listener = find(context.state, ListenerArn, 'listener');
    check(listener.config.Protocol === 'HTTPS', 'Certificates can only be added to an HTTPS listener');
    const [{ CertificateArn }] = Certificates;
    const used = listenersOf(context.state, listener.balancer).reduce((sum, { sni }) => sum + sni.size, 0);
    const room = listener.sni.has(CertificateArn) || used < context.settings.limits.certificates;
    check(room, 'The quota for certificates has been reached', 'TooManyCertificates');
    listener.sni.add(CertificateArn);
    return { Certificates: [{ CertificateArn, IsDefault: false }] };
  },

  RemoveListenerCertificates({ ListenerArn, Certificates }, { state }) {
    check(Certificates?.length === 1, 'One certificate must be specified per call');
    const { config, sni } = find(state, ListenerArn, 'listener');
    const [{ CertificateArn: arn }] = Certificates;
    const removable = sni.has(arn) || config.Certificates?.[0].CertificateArn !== arn;
    check(removable, 'The default certificate cannot be removed', 'OperationNotPermitted');
    sni.delete(arn);
  },

  DescribeListenerCertificates(input, context) {
    const { config, sni } = find(context.state, input.ListenerArn, 'listener');
    return page(context, input, 'Certificates', [
      ...(config.Certificates ?? []).map(({ CertificateArn }) => ({ CertificateArn, IsDefault: true })),
      ...[...sni].map((CertificateArn) => ({ CertificateArn, IsDefault: false })),
    ]);
  },
};
