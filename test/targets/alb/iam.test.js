import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';
import { actionOf, grantedActions } from './iam.js';

const SERVICES = {
  elb: 'elbv2',
  ec2: 'ec2',
  acm: 'acm',
  sts: 'sts',
  waf: 'wafv2',
  ga: 'globalaccelerator',
  gaSdk: 'globalaccelerator',
};

/** What AWS checks on behalf of other calls, and the call that gets credentials for them. */
const IMPLIED = [
  'ec2:DescribeAccountAttributes',
  'ec2:DescribeAddresses',
  'ec2:DescribeAvailabilityZones',
  'ec2:DescribeInstances',
  'ec2:DescribeInternetGateways',
  'ec2:GetSecurityGroupsForVpc',
  'cognito-idp:DescribeUserPoolClient',
  'elasticloadbalancing:CreateWebACLAssociation',
  'elasticloadbalancing:DeleteWebACLAssociation',
  'elasticloadbalancing:GetLoadBalancerWebACL',
  'elasticloadbalancing:SetWebAcl',
  'iam:CreateServiceLinkedRole',
  'wafv2:GetWebACL',
];

/** It reads only the account's quotas. */
const LIMITS = 'elasticloadbalancing:DescribeAccountLimits';

const folder = new URL('../../../src/targets/alb/', import.meta.url);
const source = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => readFileSync(new URL(name, folder), 'utf8'))
  .join('\n');

// Clients are only ever reached by these names: `elb.createRule(` or `(await acm()).paginateListCertificates(`.
const called = new Set(
  Array.from(
    source.matchAll(
      new RegExp(
        String.raw`\b(${Object.keys(SERVICES).join('|')})(?:\(\)\s*\))?\s*\.(?:paginate|(?=[a-z]))(\w)(\w+)\(`,
        'g',
      ),
    ),
    ([, client, first, rest]) => actionOf({ service: SERVICES[client], operation: first.toUpperCase() + rest }),
  ),
);

const importPolicy = new URL('../../../manifests/iam-policy-import.json', import.meta.url);
const forImports = JSON.parse(readFileSync(importPolicy, 'utf8')).Statement.flatMap(({ Action }) => Action);

t.ok(called.size > 30, `the source makes ${called.size} kinds of call`);
t.strictSame(
  [...called].filter((action) => !grantedActions.has(action) && !forImports.includes(action)),
  // The operator grants this for each role, since whoever writes a group can use every role that Braid may assume.
  ['sts:AssumeRole'],
  'the policy covers every one',
);
t.strictSame(
  [...grantedActions, ...forImports].filter(
    (action) => !called.has(action) && !IMPLIED.includes(action) && action !== LIMITS,
  ),
  [],
  'and grants no more',
);
