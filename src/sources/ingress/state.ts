// The annotation `ingressbraid.io/state`, such as `Served 5f0c1e9a77b2`. It tells somebody who can read only the Ingress
// whether it is served as it now stands. `metadata.generation` cannot, since it does not count edits of annotations.
import type { FragmentState } from '../../core/source.ts';
import { GROUP_LABEL, PROBLEM_ANNOTATION, STATE_ANNOTATION } from '../../group/keys.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { digest } from '../../routing/digest.ts';
import { compareText } from '../../routing/precedence.ts';
import { isReadByBraid } from './cached.ts';

const STATES: FragmentState[] = ['Served', 'Standby', 'Failed'];

/** Each reconcile asks for the fingerprint of every fragment. Cached objects are never changed in place. */
const fingerprints = new WeakMap<Ingress, string>();

/** The uid is part of it, so that a copy of an Ingress does not pass for served. */
export function fingerprintOf(ingress: Ingress): string {
  const known = fingerprints.get(ingress);
  if (known) return known;
  const { metadata, spec } = ingress;
  const annotations = Object.entries(metadata.annotations)
    .filter(([key]) => key !== PROBLEM_ANNOTATION && key !== STATE_ANNOTATION && isReadByBraid(key))
    .toSorted(([a], [b]) => compareText(a, b));
  const fingerprint = digest(JSON.stringify([metadata.uid, metadata.labels[GROUP_LABEL], annotations, spec]), 12);
  fingerprints.set(ingress, fingerprint);
  return fingerprint;
}

export const stateValue = (ingress: Ingress, state: FragmentState): string => `${state} ${fingerprintOf(ingress)}`;

export function stateOf(ingress: Ingress): FragmentState | undefined {
  const value = ingress.metadata.annotations[STATE_ANNOTATION];
  return STATES.find((state) => value?.startsWith(state) && value === stateValue(ingress, state));
}
