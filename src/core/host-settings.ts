// With the dialect nginx, some of what one Ingress says applies to its namespace's other Ingresses too: a regular
// expression, TLS or an alias to their whole host, and a canary to their path. This indexes those settings for one group.
import { isDeepStrictEqual } from 'node:util';
import { type Fragment, type HostSetting, olderFirst } from './fragment.ts';
import { Multimap } from './multimap.ts';

type Giver = Pick<Fragment, 'key' | 'createdAt'>;
export type GivenSetting = Giver & { setting: HostSetting };

export class HostSettings {
  /** By topic, oldest first. */
  readonly #given = new Map<string, GivenSetting[]>();
  readonly #readers = new Multimap<string>();
  /** The topics that were changed since `takeStale`, with the setting that decided each before. */
  readonly #before = new Map<string, GivenSetting | undefined>();

  /** The oldest setting of the topic that does not come from the fragment `except`. */
  oldest(topic: string, except?: string): GivenSetting | undefined {
    return this.#given.get(topic)?.find(({ key }) => key !== except);
  }

  add({ key, createdAt, hostSettings }: Fragment): void {
    for (const topic of hostSettings?.reads ?? []) this.#readers.add(topic, key);
    for (const setting of hostSettings?.gives ?? []) {
      const entry = { key, createdAt, setting };
      const given = this.#toChange(setting.topic);
      given.splice(given.findLastIndex((other) => olderFirst(other, entry) < 0) + 1, 0, entry);
    }
  }

  delete({ key, hostSettings }: Fragment): void {
    for (const topic of hostSettings?.reads ?? []) this.#readers.delete(topic, key);
    for (const { topic } of hostSettings?.gives ?? []) {
      const left = this.#toChange(topic).filter((each) => each.key !== key);
      if (left.length > 0) this.#given.set(topic, left);
      else this.#given.delete(topic);
    }
  }

  /** The keys of the fragments that must be read again, because a setting has changed since the last call. */
  takeStale(): string[] {
    const changed = [...this.#before].filter(
      ([topic, was]) => !isDeepStrictEqual(was?.setting, this.oldest(topic)?.setting),
    );
    this.#before.clear();
    return [...new Set(changed.flatMap(([topic]) => this.#readers.get(topic)))];
  }

  #toChange(topic: string): GivenSetting[] {
    const given = this.#given.get(topic) ?? [];
    if (!this.#before.has(topic)) this.#before.set(topic, given[0]);
    this.#given.set(topic, given);
    return given;
  }
}
