// One example of each code that no review of an Ingress gives. `say` returns the line as the user reads it.
import { misspeltClass } from '../../src/cli/misspelt-class.ts';
import { excerptOf } from '../../src/core/excerpt.ts';
import { editWarnings } from '../../src/core/merge/group-edit.ts';
import { unusedReservation, unusedReservations } from '../../src/core/unused-reservations.ts';
import { groupVerdict } from '../../src/core/verdict/group-verdict.ts';
import { formatProblem } from '../../src/group/problems.ts';
import { profileOf, source } from '../../src/registry.ts';
import { groupOf, ingress, world } from '../core/world.js';

export const GROUP_EXAMPLES = {
  GroupConflict: {
    kind: 'Refusal',
    todo: 'Change one of the two. To move a default or an alias, first remove it from the group that has it.',
    story: 'The group `public` has `default: true`. The group `office` asks for it too.',
    say() {
      const groups = [groupOf('public', { default: true })];
      const { problems } = groupVerdict({ group: groupOf('office', { default: true }), groups, profileOf });
      return `The IngressGroup "office" is invalid: ${formatProblem(problems[0])}`;
    },
  },
  RoutesAffected: {
    kind: 'Warning',
    todo: 'Nothing, if you meant it. `kubectl apply --dry-run=server` gives the warning without making the edit.',
    story: '`shop/store` serves `shop.example.org/`. The group is edited to have `hosts: ["**.example.com"]`.',
    say() {
      const w = world();
      w.apply('shop/store', 'shop.example.org/');
      w.serve();
      const edited = groupOf('public', { hosts: ['**.example.com'] });
      const options = { source, profileOf, assumeServices: true };
      return `Warning: ${formatProblem(editWarnings(excerptOf(w.cluster, edited.metadata.name), edited, options)[0])}`;
    },
  },
  UnusedReservation: {
    kind: 'Warning',
    todo: "Correct or remove it, unless the namespace is still to come. Only `braid status` and the group's `status.unusedReservations` show this.",
    story: '`pay.example.com` is reserved for `payments`, and the namespace is called `pay`.',
    say() {
      const w = world({ reservations: [{ host: 'pay.example.com', namespaces: ['payments'] }] });
      w.namespace('pay');
      const [unused] = unusedReservations(w.cluster, w.cluster.groupIndexes().get('public').policy);
      return formatProblem(unusedReservation(unused));
    },
  },
  UnknownClass: {
    kind: 'Warning',
    todo: 'Correct the class. Only `braid check` and `braid plan` give this warning: no webhook sees such an Ingress.',
    story: '`auth/login` has the class `briad`.',
    say() {
      const misspelt = ingress('auth/login', 'shop.example.com/login', { ingressClassName: 'briad' });
      return `warning: ${formatProblem(misspeltClass(misspelt, [groupOf('public')])[0])}`;
    },
  },
};
