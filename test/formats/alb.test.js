// The names and tags that Braid stores in AWS.
import t from 'tap';
import { recordKey } from '../../src/targets/alb/accelerator/records.ts';
import { SOURCE_TAG } from '../../src/targets/alb/access/plan.ts';
import { desiredName, desiredTags } from '../../src/targets/alb/backends/target-group.ts';
import { heldCertificateTags, memberTags, sharedTags } from '../../src/targets/alb/balancer/membership.ts';
import { recordFor, recordTag, withRecord } from '../../src/targets/alb/balancer/records.ts';
import { holderTags, resourceTags, scopeOf, securityGroupName } from '../../src/targets/alb/ownership-tags.ts';
import { compileRules } from '../../src/targets/alb/rules/compile.ts';
import { encodeTagRecord } from '../../src/targets/alb/rules/tag-record.ts';
import { actionHashOf } from '../../src/targets/alb/shared/action-hash.ts';
import {
  PENDING_DELETION_TAG,
  decodeMemberSpecs,
  encodeMemberSpec,
  rankOf,
} from '../../src/targets/alb/shared/member-spec.ts';
import { membersOf } from '../../src/targets/alb/shared/members.ts';
import { OidcClients } from '../../src/targets/alb/rules/oidc-clients.io.ts';
import { backend } from '../core/world.js';
import { BOTH_LISTENERS, CONDITIONS, OIDC, OWNER, admit, backendOf, lbc, routeOf } from './inputs.js';

const ELB = 'arn:aws:elasticloadbalancing:us-east-1:123456789012';
const groupWith = (alb) => admit('shop.example.com/', {}, { alb }).group;
const scope = scopeOf(OWNER, groupWith({}));

/** The rules of the HTTP and of the HTTPS listener. */
function rulesOf(definition) {
  const facts = { clientOf: () => ({ id: 'client', fingerprint: 'f00d' }) };
  const [http, https] = compileRules(definition, () => 'target-group', facts);
  return { http: http.rules, https: https.rules };
}

const rulesWith = (annotations, path = 'shop.example.com/cart') => rulesOf(admit(path, { annotations }));
const blocked = () =>
  admit('shop.example.com/', {}, { blocks: [{ path: '/metrics' }], alb: { listeners: BOTH_LISTENERS } });

t.test('names', async (t) => {
  t.equal(scope.loadBalancer, 'braid-public-e3780830f59c');
  const long = { ...groupWith({}), metadata: { name: 'eu.west.shop-front' } };
  t.equal(scopeOf(OWNER, long).loadBalancer, 'braid-eu-west-shop-16d00e14d51f', 'a long name with dots');
  t.equal(securityGroupName(scope), 'braid-aabe2cc6fff3897922b3');
  t.equal(
    securityGroupName(scopeOf(OWNER, groupWith({ name: 'front' }))),
    'braid-a563da4f825ffb137f19',
    'of a named ALB',
  );
  t.equal(desiredName(scope, 'vpc-1', backendOf({}), 'IPv4'), 'braid-aabe2cc6-de1f81352b0bcef89');
  t.equal(desiredName(scope, 'vpc-1', backendOf({}), 'IPv6'), 'braid-aabe2cc6-560f8853cc591e719');
});

t.test('the tags that say whose a resource is', async (t) => {
  t.strictSame(holderTags(scope), { 'ingressbraid.io/group': 'public', 'ingressbraid.io/holder/blue/braid': 'v=1' });
  t.strictSame(resourceTags(scope), {
    'ingressbraid.io/group': 'public',
    'ingressbraid.io/holder/blue/braid': 'v=1',
    'kubernetes.io/cluster/blue': 'owned',
  });
  t.equal(SOURCE_TAG, 'ingressbraid.io/admits');
});

t.test("a target group's tags", async (t) => {
  t.strictSame(
    desiredTags(scope, backendOf(lbc({ tags: 'team=shop' })), {
      groupTags: { env: 'live', cost: '7' },
      isOverdue: true,
    }),
    {
      team: 'shop',
      env: 'live',
      cost: '7',
      'ingressbraid.io/group': 'public',
      'ingressbraid.io/holder/blue/braid': 'v=1',
      'kubernetes.io/cluster/blue': 'owned',
      'ingressbraid.io/service': 'shop/web:80',
      'ingressbraid.io/port-name': 'http',
      'ingressbraid.io/group-tags': '9f82fb7734',
      'ingressbraid.io/never-healthy': 'true',
    },
  );
});

t.test("a rule's tags", async (t) => {
  const [rule] = rulesWith({ ...OIDC, ...lbc({ tags: 'team=shop,cost=7' }) }).https;
  t.strictSame(encodeTagRecord(scope, rule.record), {
    cost: '7',
    team: 'shop',
    'ingressbraid.io/tags': '9f82f ca8b2',
    'ingressbraid.io/client': 'f00d',
    'ingressbraid.io/group': 'public',
    'ingressbraid.io/holder/blue/braid': 'v=1',
    'ingressbraid.io/route': 'abd22cc939acc39a9d55',
    'ingressbraid.io/ns/blue/braid': 'shop',
    'ingressbraid.io/name/blue/braid': 'web',
  });
  t.strictSame(
    encodeTagRecord(scope, rulesOf(blocked()).https[0].record),
    {
      'ingressbraid.io/group': 'public',
      'ingressbraid.io/holder/blue/braid': 'v=1',
      'ingressbraid.io/route': '94f5ee7bf6db056f5955',
      'ingressbraid.io/ns/blue/braid': '',
      'ingressbraid.io/name/blue/braid': '',
    },
    'of a block',
  );
});

t.test("the fingerprint of an OIDC client's secret", async (t) => {
  const route = routeOf('shop.example.com/', { annotations: OIDC });
  const data = { clientID: btoa('client'), clientSecret: btoa('dummy\n') };
  const clients = new OidcClients({ scope, secretsOf: async () => new Map([['shop/login', { data }]]) });
  await clients.read([route]);
  t.equal(clients.of(route).fingerprint, '5d40447317c8e04074ef9599');
});

t.test('the records of what Braid has set on a load balancer', async (t) => {
  t.strictSame(withRecord({ env: 'live', cost: '7' }), {
    env: 'live',
    cost: '7',
    'ingressbraid.io/set-tags': '9f82f7b b77349b',
  });
  t.strictSame(['attributes', 'security-groups', 'waf'].map(recordTag), [
    'ingressbraid.io/set-attributes',
    'ingressbraid.io/set-security-groups',
    'ingressbraid.io/set-waf',
  ]);
  t.equal(recordFor(['idle_timeout.timeout_seconds', 'deletion_protection.enabled']), '06f4494 3b1cecb');
  t.equal(
    recordKey('arn:aws:globalaccelerator::123456789012:accelerator/a/listener/b/endpoint-group/c'),
    'ingressbraid.io/accelerator/44892cb8911b',
  );
});

t.test("a member's tags on a shared load balancer", async (t) => {
  const shared = { weights: { blue: 70 } };
  const tagsWith = (alb) => memberTags(scope, groupWith({ ...alb, shared }), {}, 1_767_225_600_000, 'uid-1');
  t.strictSame(tagsWith({}), {
    'ingressbraid.io/holder/blue/braid':
      'v=1 w=70 j=1767225600000 id=uid-1 s=9fa4cb.e3b0c4.1f1c21.e3b0c4.e3b0c4.e3b0c4.e3b0c4.e3b0c4.e3b0c4',
    'kubernetes.io/cluster/blue': 'shared',
  });
  const settings = {
    listeners: [
      { port: 443, protocol: 'HTTPS', attributes: { 'routing.http.response.server.enabled': 'false' } },
      { port: 80, protocol: 'HTTP', redirectTo: 443 },
    ],
    subnets: { ids: ['subnet-2', 'subnet-1'] },
    ipAddressType: 'dualstack',
    attributes: { 'idle_timeout.timeout_seconds': '120' },
    sslPolicy: 'ELBSecurityPolicy-TLS13-1-2-2021-06',
    wafAclArn: 'arn:aws:wafv2:us-east-1:123456789012:regional/webacl/front/1',
    tags: { env: 'live' },
    inboundCidrs: ['192.0.2.0/24'],
  };
  t.strictSame(tagsWith(settings), {
    'ingressbraid.io/holder/blue/braid':
      'v=1 w=70 j=1767225600000 id=uid-1 s=db008e.74e385.574e25.480b7a.2fd888.316765.bc831e.b1cbb1.e3b0c4',
    'kubernetes.io/cluster/blue': 'shared',
  });
  t.strictSame(tagsWith({ securityGroups: ['sg-1'], subnets: { tags: { tier: ['edge'] } } }), {
    'ingressbraid.io/holder/blue/braid':
      'v=1 w=70 j=1767225600000 id=uid-1 s=9fa4cb.1a928d.1f1c21.e3b0c4.e3b0c4.e3b0c4.e3b0c4.e3b0c4.39d0a9',
    'kubernetes.io/cluster/blue': 'shared',
  });
  t.strictSame(
    [sharedTags(true), sharedTags(false)],
    [{ 'ingressbraid.io/shared': 'keep-protection' }, { 'ingressbraid.io/shared': 'lift-protection' }],
  );
  t.strictSame(heldCertificateTags(scope, ['arn:aws:acm:::certificate/a', 'arn:aws:acm:::certificate/b']), {
    'ingressbraid.io/holder/blue/braid': 'v=1 c=1c94fd.873da9',
  });
  t.strictSame(membersOf({ 'ingressbraid.io/holder/green/braid': 'v=1 w=30 j=1767225600000 later=1' }), [
    { holder: 'green/braid', weight: 30, joined: 1767225600000 },
  ]);
});

t.test("a member's tags on a shared rule", async (t) => {
  const to = [
    { targetGroup: `${ELB}:targetgroup/braid-a-b/1`, weight: 3 },
    { targetGroup: `${ELB}:targetgroup/other/2`, weight: 1 },
  ];
  const spec = { holder: 'blue/braid', rank: '5001.ab0', actionHash: 'f00d', to, healthy: true, stickySeconds: 60 };
  const tags = {
    'ingressbraid.io/holder/blue/braid': 'v=1 r=5001.ab0 a=f00d h=1 s=60',
    'ingressbraid.io/to/blue/braid': '-a-b/1:3 other/2:1',
  };
  t.strictSame(encodeMemberSpec(scope, spec), tags);
  t.strictSame(decodeMemberSpecs({ arn: `${ELB}:listener-rule/app/front/1/2/3`, tags }), [spec]);
  t.equal(PENDING_DELETION_TAG, 'ingressbraid.io/doomed');
});

t.test('the hash of an action, by which members see whether they agree', async (t) => {
  const hashWith = (annotations, path) => actionHashOf(rulesWith(annotations, path).https[0].action);
  const hashOfAction = (action) => hashWith(lbc({ 'actions.act': action }), 'shop.example.com/ act:use-annotation');
  t.equal(hashWith({}), '7b1bdd5738', 'forward');
  const forwardConfig = {
    targetGroups: [
      { serviceName: 'web', servicePort: 80, weight: 3 },
      { serviceName: 'web', servicePort: 81, weight: 1 },
    ],
    targetGroupStickinessConfig: { enabled: true, durationSeconds: 60 },
  };
  t.equal(hashOfAction({ type: 'forward', forwardConfig }), '7b1bdd5738', 'weights and stickiness are no part of it');
  const fixedResponseConfig = { statusCode: '410', contentType: 'text/html', messageBody: 'Gone' };
  t.equal(hashOfAction({ type: 'fixed-response', fixedResponseConfig }), '46caee43e7');
  t.equal(
    hashOfAction({ type: 'fixed-response', fixedResponseConfig: { statusCode: '403' } }),
    '3075b7c1cb',
    'no body',
  );
  t.equal(
    hashOfAction({ type: 'redirect', redirectConfig: { host: 'example.org', statusCode: 'HTTP_302' } }),
    'c569e40f12',
  );
  t.equal(hashWith(OIDC), '81b75fe655', 'OIDC');
  const cognito = lbc({
    'auth-type': 'cognito',
    'auth-idp-cognito': {
      userPoolARN: 'arn:aws:cognito-idp:us-east-1:123456789012:userpool/pool',
      userPoolClientID: 'client',
      userPoolDomain: 'shop',
      authenticationRequestExtraParams: { prompt: 'login' },
    },
  });
  t.equal(hashWith(cognito), 'a18df7d4d2', 'Cognito');
  const jwt = { jwksEndpoint: 'https://idp.example.com/keys', issuer: 'https://idp.example.com' };
  const additionalClaims = [{ format: 'string-array', name: 'roles', values: ['write', 'read'] }];
  t.equal(hashWith(lbc({ 'jwt-validation': jwt })), '9010dd48cb', 'JWT');
  t.equal(hashWith(lbc({ 'jwt-validation': { ...jwt, additionalClaims } })), 'cc857dc01b', 'JWT with claims');
  const transforms = [
    { type: 'url-rewrite', urlRewriteConfig: { rewrites: [{ regex: '^/cart/(.*)$', replace: '/$1' }] } },
    { type: 'host-header-rewrite', hostHeaderRewriteConfig: { rewrites: [{ regex: '^.*$', replace: 'example.org' }] } },
  ];
  t.equal(hashWith(lbc({ 'transforms.web': transforms })), 'b58566a94a', 'transforms');
});

t.test("a rule's rank, by which members order each other's rules", async (t) => {
  function ranksOf(paths, more) {
    const definition = admit(paths, more);
    return [...new Set(rulesOf(definition).https.map((rule) => rankOf(rule, definition.routes[0])))];
  }
  t.strictSame(ranksOf('shop.example.com/cart'), ['5001500050014995500049955000.abd22c0']);
  t.strictSame(ranksOf('=shop.example.com/cart'), ['5001500050004995500049955000.3032ee0']);
  t.strictSame(ranksOf('*.example.com/'), ['5001500150024999500049995000.7279b40']);
  t.strictSame(ranksOf('/cart'), ['5001500250014995500049955000.db2d140']);
  t.strictSame(ranksOf([], { defaultBackend: backend() }), ['5002500250024999500049995000.37a8ee0']);
  t.strictSame(ranksOf('shop.example.com/img/*.png', { annotations: lbc({ 'group.order': '-5' }) }), [
    '50015000500149955001499150002147483643000020676c6f6220222f696d672f2a2e706e67220000000000000000000000000000000000000000000000000000000000000000.ee89090',
  ]);
  t.strictSame(ranksOf('shop.example.com/', { annotations: CONDITIONS }), [
    '5001500050024999500049994996214748364800002070726566697820222f22205b7b226b696e64223a22686561646572222c226e616d65223a22782d74696572222c2276616c.a0aa850',
  ]);
  t.strictSame(
    ranksOf('shop.example.com/cart', { annotations: lbc({ 'inbound-cidrs': '192.0.2.0/24' }) }),
    ['5001500050014995500049955000.abd22c0', '5001500050014995500049955000.abd22c1'],
    'an allow-list',
  );
  t.equal(rankOf(rulesOf(blocked()).https[0]), '5000500250014992500049925000.94f5ee1', 'a block');
});
