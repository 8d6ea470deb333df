// The soak's calls to an API server, any of which a fault may strike.
import { eventually } from '../rig/eventually.js';

const PLURALS = { Ingress: 'ingresses' };

export function pathOf({ apiVersion, kind, metadata }) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const within = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `${root}${within}/${PLURALS[kind] ?? `${kind.toLowerCase()}s`}/${metadata.name}`;
}

/** A server-side apply, which creates or updates in one call. */
export const apply = ({ api }, object, query = '') =>
  api('PATCH', `${pathOf(object)}?fieldManager=soak&force=true${query}`, object, {
    'content-type': 'application/apply-patch+yaml',
  });

export const remove = ({ api }, object) => api('DELETE', pathOf(object));

export const editGroup = ({ api }, name, spec) =>
  api('PATCH', `/apis/ingressbraid.io/v1alpha1/ingressgroups/${name}`, { spec });

/** Repeats the call until it succeeds. What is not there needs no deleting. */
export const insist = (call) =>
  eventually(
    () =>
      call().then(
        () => true,
        (error) => (error.status === 404 && error.message.startsWith('DELETE')) || Promise.reject(error),
      ),
    { what: 'a write to be stored', timeout: 180_000, interval: 300 },
  );

export async function applyAll(rig, objects) {
  for (const object of objects.flat(Infinity)) await insist(() => apply(rig, object));
}

/** A refusal's code. Anything else is `failed`: the write may or may not have been stored. */
const failureOf = (error) => /^[A-Z]\w+(?=:)/.exec(error.body?.details?.causes?.[0]?.message)?.[0] ?? 'failed';

/** Counts what happened, by name. */
export class Tally extends Map {
  add(name) {
    this.set(name, (this.get(name) ?? 0) + 1);
  }

  /** Counts the call as `outcome`, or by why it failed. Resolves to whether it succeeded. */
  attempt(outcome, call) {
    return call.then(
      () => (this.add(outcome), true),
      (error) => (error.status === 404 || this.add(failureOf(error)), false),
    );
  }
}
