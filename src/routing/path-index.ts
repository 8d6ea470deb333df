import type { Meter } from './meter.ts';
import { type Path, isCatchAll, startOf } from './path.ts';

/** An item with no namespace is never passed over. */
export type Owned = object & { namespace?: string };

export interface Search<T> {
  /** The search ends at the first item that passes. */
  test: (item: T) => boolean;
  /** The items of this namespace are passed over. */
  except?: string;
  /** Charged for each node and item. It is for `test` to end the search. */
  meter?: Meter;
}

const COST_OF_A_LOOK = 5;
const MIXED = Symbol('several namespaces');

/** Of a radix tree. Most indexes are one node with one item, so collections are made only when they are needed. */
interface Node<T> {
  /** What it adds to its parent's text. */
  edge: string;
  items: T | Set<T> | undefined;
  /** Sorted by their edges, which all begin differently. */
  children: Node<T>[] | undefined;
  /** Whose the items in and under it are. Undefined from a change until a search asks. */
  owner: string | typeof MIXED | undefined;
}

const leaf = <T>(edge: string): Node<T> => ({ edge, items: undefined, children: undefined, owner: undefined });

const itemsOf = <T>({ items }: Node<T>): Iterable<T> => (items instanceof Set ? items : items ? [items] : []);

function sharedLength(edge: string, text: string, from: number): number {
  let length = 0;
  while (length < edge.length && edge.charCodeAt(length) === text.charCodeAt(from + length)) length++;
  return length;
}

/** Where the child that begins with this character is, or belongs. */
function placeAmong<T>(children: Node<T>[], code: number): number {
  let [low, high] = [0, children.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((children[middle]?.edge.charCodeAt(0) ?? 0) < code) low = middle + 1;
    else high = middle;
  }
  return low;
}

function childOf<T>({ children }: Node<T>, code: number): Node<T> | undefined {
  const child = children?.[placeAmong(children, code)];
  return child?.edge.charCodeAt(0) === code ? child : undefined;
}

function ownerOf<T extends Owned>(node: Node<T>): Node<T>['owner'] {
  if (node.owner !== undefined) return node.owner;
  const differs = (owner: Node<T>['owner']): boolean => (node.owner ??= owner) !== owner;
  for (const { namespace } of itemsOf(node)) if (differs(namespace ?? MIXED)) return (node.owner = MIXED);
  for (const child of node.children ?? []) if (differs(ownerOf(child))) return (node.owner = MIXED);
  return node.owner;
}

function findIn<T extends Owned>(node: Node<T>, { test, except, meter }: Search<T>): T | undefined {
  if (!node.items || ownerOf(node) === except) return undefined;
  for (const item of itemsOf(node)) {
    meter?.spend(COST_OF_A_LOOK);
    if ((item.namespace ?? MIXED) !== except && test(item)) return item;
  }
  return undefined;
}

function findUnder<T extends Owned>(nodes: Node<T>[] | undefined, search: Search<T>): T | undefined {
  for (const node of nodes ?? []) {
    search.meter?.spend(COST_OF_A_LOOK);
    if (ownerOf(node) === search.except) continue;
    const found = findIn(node, search) ?? findUnder(node.children, search);
    if (found) return found;
  }
  return undefined;
}

/** All that a search sees. */
export function collect<T>(find: (search: Search<T>) => unknown, except?: string): T[] {
  const all: T[] = [];
  const test = (item: T): boolean => {
    all.push(item);
    return false;
  };
  find({ test, except });
  return all;
}

/** Items by the literal start of their path. Two paths can overlap only if the start of one begins the other's. */
export class PathIndex<T extends Owned> {
  #root: Node<T> | undefined;

  get empty(): boolean {
    return !this.#root;
  }

  add(path: Path, item: T): void {
    const start = startOf(path);
    let node = (this.#root ??= leaf(start));
    for (let at = 0; ;) {
      const shared = sharedLength(node.edge, start, at);
      if (shared < node.edge.length) {
        const rest = { ...node, edge: node.edge.slice(shared) };
        Object.assign(node, leaf(node.edge.slice(0, shared)), { children: [rest] });
      }
      node.owner = undefined;
      at += shared;
      if (at === start.length) break;
      let child = childOf(node, start.charCodeAt(at));
      if (!child) {
        child = leaf(start.slice(at));
        node.children ??= [];
        node.children.splice(placeAmong(node.children, start.charCodeAt(at)), 0, child);
      }
      node = child;
    }
    if (node.items instanceof Set) node.items.add(item);
    else node.items = node.items ? new Set([node.items, item]) : item;
  }

  delete(path: Path, item: T): void {
    const { trail, own } = this.#walk(startOf(path));
    if (!own || !(own.items instanceof Set ? own.items.delete(item) : own.items === item)) return;
    for (const node of trail) node.owner = undefined;
    if (own.items instanceof Set && own.items.size > 0) return;
    own.items = undefined;
    const parent = trail.at(-2);
    if (!own.children && !parent) this.#root = undefined;
    if (!own.children) parent?.children?.splice(parent.children.indexOf(own), 1);
    // A node with no item is kept only where the tree forks.
    const left = own.children ? own : parent;
    if (left?.children?.length === 0) left.children = undefined;
    const only = left?.children?.length === 1 ? left.children[0] : undefined;
    if (left && only && !left.items) Object.assign(left, only, { edge: left.edge + only.edge });
  }

  around(path: Path): T[] {
    return collect((search) => this.findAround(path, search));
  }

  inside(path: Path): T[] {
    return collect((search) => this.findInside(path, search));
  }

  /** Among the items with the same start. */
  findAt(path: Path, search: Search<T>): T | undefined {
    const { own } = this.#walk(startOf(path));
    return own && findIn(own, search);
  }

  /** Among the items whose start begins the path's own, and has at least `least` characters. The longest come first. */
  findAround(path: Path, search: Search<T>, least = 0): T | undefined {
    const walked = this.#walk(startOf(path));
    let { length } = walked;
    for (const node of walked.trail.toReversed()) {
      if (length < least) break;
      const found = findIn(node, search);
      if (found) return found;
      length -= node.edge.length;
    }
    return undefined;
  }

  /** Among the items with a longer start that the path could reach, in the order of their starts. */
  findInside(path: Path, search: Search<T>): T | undefined {
    if (path.kind === 'exact') return undefined;
    const slash = path.kind === 'prefix' && !isCatchAll(path);
    const { own, beyond } = this.#walk(startOf(path) + (slash ? '/' : ''));
    if (own && !slash) return findUnder(own.children, search);
    const top = own ?? beyond;
    return top && findUnder([top], search);
  }

  find(search: Search<T>): T | undefined {
    return this.#root && findUnder([this.#root], search);
  }

  /**
   * `trail`: the nodes whose text begins this one, and `length` that of the last. `own`: the node of this very text.
   * `beyond`: the node in whose edge it ends.
   */
  #walk(text: string): { trail: Node<T>[]; length: number; own?: Node<T>; beyond?: Node<T> } {
    const trail: Node<T>[] = [];
    let length = 0;
    for (let node = this.#root; node; node = childOf(node, text.charCodeAt(length))) {
      const shared = sharedLength(node.edge, text, length);
      if (shared < node.edge.length)
        return { trail, length, beyond: length + shared === text.length ? node : undefined };
      trail.push(node);
      length += shared;
      if (length === text.length) return { trail, length, own: node };
    }
    return { trail, length };
  }
}
