// Three hosts that must never drop a request: one passes between Ingresses, one between namespaces, and one between groups.
import { group, ingress, namespace, service } from '../../rig/objects.js';
import { applyAll, editGroup, insist, pathOf, remove } from '../calls.js';
import { albInDns, labelled, misdirected } from '../checks/answers.js';
import { addressShownBy, albOf } from '../checks/served.js';
import { LEASE } from '../faults.js';

const GROUPS = ['relay-a', 'relay-b'];
const [RENAMED, HANDED, MOVED] = ['renamed', 'handed', 'moved'].map((name) => `${name}.relay.test`);
const OWNERS = ['old-name', 'new-name'];

/** A new leader has listed the Ingresses within the first of these times, and none can arise within the second. */
const [NEW_LEADER_MS, BRIEF_MS] = [4000, 700];

const fragment = (id, host, groupName = GROUPS[0]) => ingress(id, [`${host}/`], { group: groupName });
const reservedFor = (owner) => ({ reservations: [{ host: HANDED, namespaces: [owner] }] });
const otherOf = (pair, one) => pair.find((each) => each !== one);

export async function handOvers({ rig, store, tally }) {
  const now = { name: 'left', owner: OWNERS[0], heir: undefined, group: GROUPS[0], mayBeDropped: false };
  await applyAll(rig, [
    ['relay', ...OWNERS].map((name, at) => [namespace(name), service(`${name}/web`, [`10.0.${40 + at}.1`])]),
    GROUPS.map((name) => group(name)),
    fragment('relay/left', RENAMED),
    fragment(`${now.owner}/handed`, HANDED),
    fragment('relay/moved', MOVED),
  ]);
  const read = (object) => rig.api('GET', pathOf(object)).catch(() => undefined);

  /** As Helm or `kubectl replace --force` does it: the route is in no Ingress for a moment. */
  async function removeAndCreate(name) {
    // A controller that begins to lead while the route is in no Ingress cannot know of it, and the manual says so.
    const lease = await rig.api('GET', LEASE).catch(() => undefined);
    if (!(Date.now() - Date.parse(lease?.spec.acquireTime) > NEW_LEADER_MS)) return;
    const timer = setTimeout(() => (now.mayBeDropped = true), BRIEF_MS);
    await insist(() => remove(rig, fragment(`relay/${now.name}`, RENAMED)));
    await applyAll(rig, [fragment(`relay/${name}`, RENAMED)]);
    clearTimeout(timer);
    now.name = name;
    tally.add('renamed');
  }

  const strays = (balancers) => {
    const first = albOf(balancers, GROUPS[0]);
    return [
      ...(now.mayBeDropped ? [] : misdirected(first, { host: RENAMED }, ['relay/web'])),
      ...misdirected(first, { host: HANDED }, [`${OWNERS[0]}/web`, `${OWNERS[1]}/web`]),
      ...misdirected(albInDns(balancers, store, 'relay/moved'), { host: MOVED }, ['relay/web']),
    ];
  };

  return {
    least: { renamed: 2, 'handed over': 1, 'changed group': 1 },
    lingering: GROUPS,
    moves: {
      rename: () => removeAndCreate(otherOf(['left', 'right'], now.name)),
      replace: () => removeAndCreate(now.name),
      /** Takes the next of the manual's three steps, if it is due. */
      async handOver() {
        if (!now.heir) {
          now.heir = otherOf(OWNERS, now.owner);
          await insist(() => editGroup(rig, GROUPS[0], reservedFor(now.heir)));
          return applyAll(rig, [fragment(`${now.heir}/handed`, HANDED)]);
        }
        const heirs = await read(fragment(`${now.heir}/handed`, HANDED));
        if (!heirs?.metadata.annotations['ingressbraid.io/state']?.startsWith('Served')) return undefined;
        await insist(() => remove(rig, fragment(`${now.owner}/handed`, HANDED)));
        Object.assign(now, { owner: now.heir, heir: undefined });
        return tally.add('handed over');
      },
      /** Moves on once the Ingress shows its present group's address. */
      async changeGroup() {
        const shown = addressShownBy(await read(fragment('relay/moved', MOVED)));
        if (!shown || shown !== store.groups.get(now.group).status?.address) return;
        now.group = otherOf(GROUPS, now.group);
        await applyAll(rig, [fragment('relay/moved', MOVED, now.group)]);
        tally.add('changed group');
      },
    },

    afterWrite: (balancers) => labelled('astray', 'relay', strays(balancers)),

    unsettled(balancers) {
      const first = albOf(balancers, GROUPS[0]);
      const isMoved = albInDns(balancers, store, 'relay/moved') === albOf(balancers, now.group);
      const wrong = [
        ...strays(balancers),
        ...misdirected(first, { host: RENAMED }, ['relay/web']),
        ...misdirected(first, { host: HANDED }, [`${now.heir ?? now.owner}/web`]),
        ...(isMoved ? [] : [`relay/moved does not show the address of ${now.group}`]),
      ];
      return labelled('merge', 'relay', wrong);
    },

    beginRound: () => (now.mayBeDropped = false),
  };
}
