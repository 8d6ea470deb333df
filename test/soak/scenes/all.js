// A scene is a part of the soak with groups, hosts and a tenant of its own. Each is made from `{rig, other, store, tally}`,
// where `other` is the second cluster and `store` follows the first one's etcd. A scene has:
//
// - `moves`: what its tenant can do. Each takes a stream of random choices, and they run one at a time.
// - `least`: the outcomes that must have been counted before the first round ends.
// - `lingering`: its groups that keep routes for a while after they have gone.
// - `beginRound()` and `calm()`: run before the tenant begins, and after it has stopped.
// - `afterWrite(balancers, call)` and `afterRevision()`: what is wrong after a write to AWS, or to etcd.
// - `unsettled(balancers)`: what is not yet as it should be once all is calm.
// - `leaks({balancers, emptied})`: what exists with nothing to need it.
// - `catchUp()` and `moveOut()`: for what it has outside the first cluster's Ingresses and groups.
//
// All but the first two are optional. What is wrong is a list of `check: text`.
import { admissionOnly } from './admission-only.js';
import { guards } from './guards.js';
import { handOvers } from './hand-overs.js';
import { previews } from './previews.js';
import { sharedAlb } from './shared-alb.js';

export const startScenes = (context) =>
  Promise.all([admissionOnly, guards, handOvers, previews, sharedAlb].map((start) => start(context)));
