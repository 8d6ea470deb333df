// Feeds the checks: with every revision of etcd, and with the ALBs after every write.
import { setTimeout as sleep } from 'node:timers/promises';
import { EC2 } from '@aws-sdk/client-ec2';
import { conflictsAmong, overrunsAmong } from './checks/admitted.js';
import { labelled } from './checks/answers.js';
import { leaksInAws, leaksInCluster, leftClaims } from './checks/leaks.js';
import { Passage } from './checks/passage.js';
import { routesOf } from './checks/routes.js';
import { albOf, servedByAlb, servedByIngress } from './checks/served.js';
import { differences, misreports } from './checks/settled.js';
import { groupOf, Store } from './checks/store.js';
import { GROUPS } from './estate.js';

/** Longer than Braid's longest backoff and a claim's life, and shorter than the resync, which would hide a lost change. */
const SETTLE_MS = 180_000;
export const MERGED_ADDRESS = 'edge.soak.test';

const NAMES = Object.keys(GROUPS);
const ALBS = NAMES.filter((name) => GROUPS[name].target === 'alb');

class EtcdDown extends Error {}

export class Auditor {
  store = new Store();
  /** Each broken invariant, as `check: what is wrong`. */
  broken = [];
  scenes = [];
  /** Whether the scenes judge each write to AWS. */
  isWatching = false;
  #rig;
  #tally;
  #note;
  #ec2;
  /** By group, while requests are being followed. */
  #passages = new Map();
  /** By group, the fragments that have left it since then. */
  #leavers = new Map();
  #reported = new Set();
  #catchingUp = Promise.resolve();

  constructor(rig, tally, note) {
    this.#note = note;
    this.#rig = rig;
    this.#tally = tally;
    // Straight to moto, where no fault strikes.
    this.#ec2 = new EC2({ ...rig.aws.clientConfig, endpoint: rig.aws.motoEndpoint });
    rig.aws.settings.afterWrite = (call) => call.service !== 'ec2' && this.#afterAwsWrite(call);
  }

  /** From a calm moment until the next `settle`. */
  followRequests() {
    this.#passages = new Map(NAMES.map((name) => [name, new Passage()]));
    this.#leavers = new Map(NAMES.map((name) => [name, new Set()]));
    for (const [name, passage] of this.#passages) passage.allow(this.store.routesIn(name));
  }

  /** Reports each text once, with the moment at which it was first seen. */
  #report(wrong, when) {
    for (const text of wrong.filter((each) => !this.#reported.has(each))) {
      this.#reported.add(text);
      this.broken.push(`${text}, ${when}`);
    }
  }

  async #askScenes(question, ...args) {
    return (await Promise.all(this.scenes.map((scene) => scene[question]?.(...args) ?? []))).flat();
  }

  async #afterAwsWrite(call) {
    if (!this.isWatching) return;
    const balancers = this.#rig.aws.snapshot();
    const when = `${call.operation} at ${new Date().toISOString()}`;
    for (const name of ALBS) this.#passages.get(name)?.see(servedByAlb(albOf(balancers, name)), when);
    this.#tally.add('AWS writes');
    // Between rounds no route lingers, so the scenes that rely on that are not asked.
    const asked = this.scenes.filter(({ lingering }) => !lingering || this.#passages.size > 0);
    const wrong = await Promise.all(asked.map((scene) => scene.afterWrite?.(balancers, call) ?? []));
    this.#report(wrong.flat(), `after ${when}`);
  }

  /** Takes in what etcd has stored since the last call. */
  catchUp() {
    const work = () => this.#readChanges();
    return (this.#catchingUp = this.#catchingUp.then(work, work));
  }

  /** Keeps the store fresh until the signal aborts, as external-dns would keep DNS. */
  async keepUp(signal) {
    while (!signal.aborted) {
      await this.catchUp().catch((error) => error instanceof EtcdDown || Promise.reject(error));
      await sleep(500);
    }
  }

  async #readChanges() {
    const { store } = this;
    this.#report(await this.#askScenes('catchUp'), 'in the second cluster');
    const { revision, changes } = await this.#rig.changesSince(store.revision).catch((cause) => {
      throw new EtcdDown(cause.message, { cause });
    });
    for (const change of changes) {
      const { kind, id, before, now } = store.take(change) ?? {};
      if (kind === 'ingresses' || kind === 'httpRoutes') {
        const wrong = this.scenes.flatMap((scene) => scene.afterRevision?.() ?? []);
        this.#report(wrong, `at revision ${store.revision}`);
      }
      if (kind === 'ingresses') {
        for (const name of new Set([before, now].map(groupOf))) this.#afterAdmission(name);
        if (groupOf(before) !== groupOf(now)) this.#leavers.get(groupOf(before))?.add(id);
        this.#allowMoved();
      }
      const output = (now ?? before)?.metadata.labels?.['ingressbraid.io/output-of'];
      if (!this.#passages.has(output)) continue;
      this.#passages.get(output).see(servedByIngress(store, output), `revision ${store.revision}`);
      this.#tally.add('merged writes');
    }
    store.revision = revision;
  }

  #allowMoved() {
    for (const [name, passage] of this.#passages) {
      const left = [...this.#leavers.get(name)].flatMap((id) => this.store.ingresses.get(id) ?? []);
      const moved = left.filter((fragment) => groupOf(fragment) !== name).flatMap(routesOf);
      passage.allowMoved(this.store.routesIn(name), moved, GROUPS[name].sharing);
    }
  }

  #afterAdmission(name) {
    if (!NAMES.includes(name)) return;
    const routes = this.store.routesIn(name);
    this.#passages.get(name)?.allow(routes);
    const wrong = [
      ...labelled('conflict', name, conflictsAmong(routes, GROUPS[name])),
      ...labelled('quota', name, overrunsAmong(routes, GROUPS[name])),
    ];
    this.#report(wrong, `at revision ${this.store.revision}`);
    this.#tally.add('fragment revisions');
  }

  async #unsettled({ lingering = false, expired = false, emptied = false }) {
    await this.catchUp();
    const { store } = this;
    const { aws } = this.#rig;
    const balancers = aws.snapshot();
    const wrong = (emptied ? [] : NAMES).flatMap((name) => {
      const alb = albOf(balancers, name);
      const served = ALBS.includes(name) ? servedByAlb(alb) : servedByIngress(store, name);
      return [
        ...labelled('merge', name, differences(store, name, served)),
        ...labelled('status', name, misreports(store, name, alb?.dnsName ?? MERGED_ADDRESS)),
      ];
    });
    if (!emptied) wrong.push(...(await this.#askScenes('unsettled', balancers)));
    // What is kept for a while is no leak.
    if (lingering) return wrong;
    const targetGroups = aws.snapshotTargetGroups();
    const { SecurityGroups: securityGroups } = await this.#ec2.describeSecurityGroups({});
    const inboundRules = [];
    for (const { GroupId } of securityGroups.filter(({ GroupName }) => GroupName === 'default')) {
      const Filters = [{ Name: 'group-id', Values: [GroupId] }];
      const { SecurityGroupRules = [] } = await this.#ec2.describeSecurityGroupRules({ Filters });
      inboundRules.push(...SecurityGroupRules.filter(({ IsEgress }) => !IsEgress));
    }
    const leaks = [
      ...leaksInAws(store, { balancers, targetGroups, securityGroups, inboundRules }),
      ...leaksInCluster(store),
      ...(emptied ? [] : leftClaims(store, NAMES, { expired })),
      ...(await this.#askScenes('leaks', { balancers, emptied })),
    ];
    return [...wrong, ...labelled('leak', '', leaks)];
  }

  /** Waits until all is as it should be, and notes what is not. `nudge` runs before each look. */
  async settle({ nudge, ...stage } = {}) {
    const deadline = performance.now() + SETTLE_MS;
    let wrong, noted;
    do {
      await sleep(wrong ? 400 : 0);
      await nudge?.();
      wrong = await this.#unsettled(stage);
      if (wrong[0] !== noted) this.#note(`Waiting for: ${(noted = wrong[0]) ?? 'nothing more'}`);
    } while (wrong.length > 0 && this.broken.length === 0 && performance.now() < deadline);
    // After a wrong admission, a merge leaves routes out.
    if (this.broken.length === 0) this.broken.push(...wrong);
    for (const [name, passage] of this.#passages) this.broken.push(...labelled('astray', name, passage.strays()));
    this.#passages.clear();

    const { aws } = this.#rig;
    this.broken.push(...aws.failures.splice(0).map(({ stack }) => `emulator: ${stack}`));
    aws.calls.length = 0;
  }

  stop() {
    this.#ec2.destroy();
  }
}
