// A cluster in memory with admission-only groups, which takes the objects that the rig's builders make.
import { Cluster } from '../../src/core/cluster.ts';
import { setAnyObject } from '../../src/core/excerpt.ts';
import { merge } from '../../src/core/merge/merge.ts';
import { allCoveredVerdicts, joinVerdicts } from '../../src/core/verdict/covered.ts';
import { coveredKinds, groupSchema, profileOf, source } from '../../src/registry.ts';
import { keyOf } from '../../src/routing/route.ts';
import { ingress } from '../rig/objects.js';

export const COVERED = { ingressClassNames: ['other'], gateways: [{ namespace: 'edge', name: 'public' }] };

/** An Ingress of the covered class. */
export const other = (id, routes, annotations = {}) => ingress(id, routes, { className: 'other', annotations });
export const sharingWith = (namespaces) => ({ 'ingressbraid.io/share-with': namespaces });

export function world(spec = {}) {
  const cluster = new Cluster({ source, coveredKinds, profileOf, classes: ['braid'], assumeServices: true });
  let serial = 0;
  const setGroup = (name, more) => cluster.setGroup(name, groupSchema.parse({ metadata: { name }, spec: more }));
  setGroup('g', { admissionOnly: COVERED, ...spec });

  function parse(written) {
    const object = coveredKinds.find(({ resource }) => resource.kind === written.kind).schema.parse(written);
    const stored = cluster.findObject(keyOf(object.metadata));
    object.metadata.creationTimestamp = stored?.metadata.creationTimestamp ?? new Date(1000 * serial++).toISOString();
    return { object, stored };
  }

  /** Stores objects with no review, as they were before Braid came. */
  function store(...objects) {
    for (const { object } of objects.map(parse)) setAnyObject(cluster, keyOf(object.metadata), object);
  }

  const review = (written, claims) => joinVerdicts(allCoveredVerdicts(cluster, { ...parse(written), claims }));

  /** Gives the codes of the refusal, or `admitted`. */
  function apply(written) {
    const { allowed, problems } = review(written);
    if (allowed) store(written);
    return allowed ? 'admitted' : [...new Set(problems.map(({ code }) => code))].join();
  }

  /** The problems of the stored objects, as `KEY CODE`. */
  const survey = () =>
    merge(cluster, 'g', new Map()).fragments.flatMap(({ key, problems }) =>
      problems.map(({ code }) => `${key} ${code}`),
    );

  return { cluster, setGroup, store, review, apply, survey };
}
