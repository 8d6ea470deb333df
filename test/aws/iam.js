// What IAM decides for a call, given one identity policy. The resources and condition keys of each action are those of
// AWS's Service Authorization Reference. It knows only `Allow`, and the operators `Null` and `StringEquals`.
import { check } from './errors.js';

const prefixed = (prefix, tags = []) =>
  Object.fromEntries(tags.map(({ Key, Value }) => [`aws:${prefix}/${Key}`, Value]));

const OPERATORS = {
  Null: (value, wanted) => String(value === undefined) === wanted,
  StringEquals: (value, wanted) => [wanted].flat().includes(value),
};

const matchesArn = (pattern, arn) => new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(arn);

const allows = ({ Effect, Action, Resource, Condition = {} }, { action, resource, keys }) =>
  Effect === 'Allow' &&
  Action.includes(action) &&
  [Resource].flat().some((pattern) => matchesArn(pattern, resource)) &&
  Object.entries(Condition).every(([operator, tests]) =>
    Object.entries(tests).every(([key, wanted]) => OPERATORS[operator](keys[key], wanted)),
  );

const CREATED = {
  CreateLoadBalancer: ({ Name }) => `loadbalancer/app/${Name}/*`,
  CreateTargetGroup: ({ Name }) => `targetgroup/${Name}/*`,
  CreateListener: ({ LoadBalancerArn }) => `listener/${LoadBalancerArn.split(':loadbalancer/')[1]}/*`,
  CreateRule: ({ ListenerArn }) => `listener-rule/${ListenerArn.split(':listener/')[1]}/*`,
};

/** A listener is authorized against its load balancer, and a rule against its listener. */
function elbRequests({ operation, input, region, account }, { state }) {
  const action = `elasticloadbalancing:${operation}`;
  const requestKeys = prefixed('RequestTag', input.Tags);
  const created =
    CREATED[operation] && `arn:aws:elasticloadbalancing:${region}:${account}:${CREATED[operation](input)}`;
  const named = input.ResourceArns ??
    input.RulePriorities?.map(({ RuleArn }) => RuleArn) ?? [
      input.RuleArn ?? input.ListenerArn ?? input.TargetGroupArn ?? input.LoadBalancerArn ?? created,
    ];
  const tables = [state.loadBalancers, state.listeners, state.rules, state.targetGroups];
  const requests = named.flatMap((resource) => {
    const found = tables.map((table) => table.get(resource)).find(Boolean);
    // The call goes on to fail with its own NotFound.
    if (!found && resource !== created) return [];
    const tags = Array.from(found?.tags ?? [], ([Key, Value]) => ({ Key, Value }));
    return [{ action, resource, keys: { ...requestKeys, ...prefixed('ResourceTag', tags) } }];
  });
  if (!created || !input.Tags) return requests;
  const keys = { ...requestKeys, 'elasticloadbalancing:CreateAction': operation };
  return [...requests, { action: 'elasticloadbalancing:AddTags', resource: created, keys }];
}

async function ec2Requests({ operation, input, region, account }, { neighbours }) {
  const action = `ec2:${operation}`;
  const arnOf = (path) => `arn:aws:ec2:${region}:${account}:${path}`;
  const requests = [];
  for (const id of input.ResourceId ?? (input.GroupId ? [input.GroupId] : [])) {
    const keys = { ...prefixed('RequestTag', input.Tag), ...prefixed('ResourceTag', await neighbours.tagsOf(id)) };
    const kind = id.startsWith('sgr-') ? 'security-group-rule' : 'security-group';
    requests.push({ action, resource: arnOf(`${kind}/${id}`), keys });
  }
  const [tagging] = input.TagSpecification ?? [];
  const keys = prefixed('RequestTag', tagging?.Tag);
  if (operation === 'CreateSecurityGroup') {
    requests.push({ action, resource: arnOf(`vpc/${input.VpcId}`), keys: {} });
    requests.push({ action, resource: arnOf('security-group/*'), keys });
  }
  if (tagging) {
    const resource = arnOf(`${tagging.ResourceType}/*`);
    requests.push({ action, resource, keys });
    requests.push({ action: 'ec2:CreateTags', resource, keys: { ...keys, 'ec2:CreateAction': operation } });
  }
  return requests;
}

async function acmRequests({ operation, input }, { neighbours }) {
  const resource = input.CertificateArn ?? 'certificate/*';
  const tags = input.CertificateArn ? await neighbours.certificateTags(input.CertificateArn) : [];
  const keys = { ...prefixed('RequestTag', input.Tags), ...prefixed('ResourceTag', tags) };
  const actions = new Set([operation, ...(input.Tags ? ['AddTagsToCertificate'] : [])]);
  return [...actions].map((action) => ({ action: `acm:${action}`, resource, keys }));
}

/** What ELB reads in EC2 with the caller's rights. */
const IMPLIED = { CreateLoadBalancer: ['ec2:DescribeAddresses'], RegisterTargets: ['ec2:DescribeInstances'] };

async function requestsOf(call, context) {
  if (call.operation === 'GetCallerIdentity') return [];
  const implied = (IMPLIED[call.operation] ?? []).map((action) => ({ action, resource: '*', keys: {} }));
  if (call.write && call.service === 'elbv2') return [...elbRequests(call, context), ...implied];
  if (call.write && call.service === 'ec2') return ec2Requests(call, context);
  if (call.write && call.service === 'acm') return acmRequests(call, context);
  const prefix = call.service === 'elbv2' ? 'elasticloadbalancing' : call.service;
  return [{ action: `${prefix}:${call.operation}`, resource: '*', keys: {} }];
}

/** Throws as AWS does, unless the policy allows all that the call needs. */
export async function authorize(policy, call, context) {
  for (const request of await requestsOf(call, context)) {
    check(
      policy.Statement.some((statement) => allows(statement, request)),
      `Not authorized to perform ${request.action} on ${request.resource}`,
      call.service === 'ec2' ? 'UnauthorizedOperation' : 'AccessDenied',
    );
  }
}
