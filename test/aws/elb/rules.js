import { check, checkRange, distinct } from '../errors.js';
import { acceptActions, viewActions } from './actions.js';
import { acceptConditions, acceptTransforms, viewConditions } from './conditions.js';
import { shuffled } from './shuffle.js';
import { addRule, attachGroups, checkOneFilter, find, findAll, newArn, page, removeRules, rulesOf } from './state.js';
import { withTags } from './tags.js';

const isDefault = (rule) => rule === rule.listener.defaultRule;

const view = (rule, context) => ({
  RuleArn: rule.arn,
  Priority: isDefault(rule) ? 'default' : String(rule.priority),
  IsDefault: isDefault(rule),
  Conditions: viewConditions(rule.conditions, context),
  Actions: viewActions(rule.actions, context),
  Transforms: shuffled(rule.transforms, context),
});

function findEditable(state, arn) {
  const rule = find(state, arn, 'listener-rule');
  check(!isDefault(rule), `The default rule '${arn}' cannot be changed or deleted`, 'OperationNotPermitted');
  return rule;
}

export const ruleOperations = {
  CreateRule(input, context) {
    const { state, settings } = context;
    const { Priority: priority } = input;
    const listener = find(state, input.ListenerArn, 'listener');
    checkRange('Priority', priority, 1, 50000);
    const content = {
      conditions: acceptConditions(input.Conditions, context),
      actions: acceptActions(input.Actions, { listener }, context),
      transforms: acceptTransforms(input.Transforms),
      tags: withTags(input.Tags),
    };
    const rules = rulesOf(state, listener.balancer).filter((rule) => !isDefault(rule));
    const taken = rules.some((rule) => rule.listener === listener && rule.priority === priority);
    check(!taken, `Priority '${priority}' is currently in use`, 'PriorityInUse');
    check(rules.length < settings.limits.rules, 'The quota for rules has been reached', 'TooManyRules');
    const arn = newArn(state, `listener-rule/${listener.arn.split(':listener/')[1]}`);
    const rule = { arn, listener, priority, ...content };
    addRule(rule, context);
    return { Rules: [view(rule, context)] };
  },

  ModifyRule({ RuleArn, Conditions, Actions, Transforms, ResetTransforms }, context) {
    const rule = findEditable(context.state, RuleArn);
    check(!ResetTransforms || !Transforms, 'Transforms and ResetTransforms cannot both be specified');
    Object.assign(
      rule,
      Conditions && { conditions: acceptConditions(Conditions, context) },
      Actions && { actions: acceptActions(Actions, { listener: rule.listener, replaces: rule }, context) },
      // An empty list removes nothing: only ResetTransforms does.
      (Transforms?.length || ResetTransforms) && { transforms: acceptTransforms(Transforms) },
    );
    attachGroups(rule.listener.balancer, context);
    return { Rules: [view(rule, context)] };
  },

  DeleteRule({ RuleArn }, context) {
    const rule = findEditable(context.state, RuleArn);
    removeRules(rule.listener, [rule], context);
  },

  SetRulePriorities({ RulePriorities }, context) {
    check(RulePriorities?.length, 'At least one rule priority must be specified');
    const moves = new Map(RulePriorities.map((move) => [findEditable(context.state, move.RuleArn), move.Priority]));
    check(moves.size === RulePriorities.length, 'A rule cannot be named twice');
    for (const priority of moves.values()) checkRange('Priority', priority, 1, 50000);
    for (const listener of new Set([...moves.keys()].map((rule) => rule.listener))) {
      const after = [...listener.rules].map((rule) => moves.get(rule) ?? rule.priority);
      check(distinct(after), 'One or more priorities are currently in use', 'PriorityInUse');
    }
    for (const [rule, priority] of moves) rule.priority = priority;
    return { Rules: [...moves.keys()].map((rule) => view(rule, context)) };
  },

  DescribeRules(input, context) {
    const { state } = context;
    checkOneFilter(input.RuleArns, input.ListenerArn);
    const found = input.RuleArns?.length
      ? findAll(state, input.RuleArns, 'listener-rule')
      : [...find(state, input.ListenerArn, 'listener').rules].toSorted((a, b) => a.priority - b.priority);
    return page(context, input, 'Rules', found, (rule) => view(rule, context));
  },
};
