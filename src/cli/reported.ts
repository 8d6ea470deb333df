// Reads what the controller has written on an Ingress. It is all that somebody with one namespace's rights can see.
import type { FragmentState } from '../core/source.ts';
import { GROUP_LABEL, PROBLEM_ANNOTATION } from '../group/keys.ts';
import type { Ingress } from '../kube/ingress.ts';
import { stateOf } from '../sources/ingress/state.ts';
import { addressesOf } from '../sources/ingress/status.ts';

/** The code and the field are empty for a line of the problem annotation that has neither. */
export type ReportedProblem = Record<'code' | 'field' | 'message', string>;

export const reportedProblems = ({ metadata }: Ingress): ReportedProblem[] =>
  (metadata.annotations[PROBLEM_ANNOTATION] ?? '')
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [, field = '', code = '', message = line] = /^(.*?): ([A-Z][A-Za-z]+): (.*)$/s.exec(line) ?? [];
      return { code, field, message };
    });

export interface Reported {
  namespace: string;
  name: string;
  group: string | null;
  address: string | null;
  /** `Pending` means that the controller has yet to report on the Ingress as it is now stored. */
  state: FragmentState | 'Pending';
  problems: ReportedProblem[];
}

export const reportedOn = (ingress: Ingress): Reported => ({
  namespace: ingress.metadata.namespace,
  name: ingress.metadata.name,
  group: ingress.metadata.labels[GROUP_LABEL] ?? null,
  address: addressesOf(ingress)[0] ?? null,
  state: stateOf(ingress) ?? 'Pending',
  problems: reportedProblems(ingress),
});

/** Completes "Ingress NAME ...". */
export function describeState({ state, group, address }: Reported): string {
  if (state === 'Served') return `is served${address ? ` at ${address}` : ''}`;
  if (state === 'Failed') return 'is not served as it is written';
  if (state === 'Standby') return 'stands by, because another Ingress serves at least one of its routes';
  if (group === null) return "is in no group, so its class may not be Braid's";
  return 'is not served yet: it waits for a healthy backend, the load balancer or the controller. Its Events may say which';
}
