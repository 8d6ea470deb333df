// A radix tree of routes, keyed by the literal prefix of their paths. It finds the routes whose paths could overlap a
// given path without looking at the others.
import type { Meter } from './meter.ts';
import { type Path, isCatchAll, literalPrefixOf } from './path.ts';

/** An item of the index. `Search.except` never skips an item that has no namespace. */
export type Owned = object & { namespace?: string };

export interface Search<T> {
  /** The search ends at the first item that passes. */
  test: (item: T) => boolean;
  /** The search skips the items of this namespace. */
  except?: string;
  /** Is charged for each node and item visited. The search goes on when the meter is spent, unless `test` ends it. */
  meter?: Meter;
}

/** Some paths ignore case, so all are filed in lower case. */
const indexTextOf = (path: Path): string => literalPrefixOf(path).toLowerCase();

const COST_OF_A_VISIT = 5;
const MIXED = Symbol('several namespaces');

/** A node of the tree. Most trees are one node with one item, so sets and arrays are made only when they are needed. */
interface Node<T> {
  /** The text that this node adds to its parent's. */
  edge: string;
  items: T | Set<T> | undefined;
  /** The children are sorted by their edges, each of which begins with a different character. */
  children: Node<T>[] | undefined;
  /**
   * The one namespace of all items in and under this node, which lets a search skip the whole subtree. A change resets
   * it to undefined, and the next search works it out again.
   */
  owner: string | typeof MIXED | undefined;
}

const leaf = <T>(edge: string): Node<T> => ({ edge, items: undefined, children: undefined, owner: undefined });

const itemsOf = <T>({ items }: Node<T>): Iterable<T> => (items instanceof Set ? items : items ? [items] : []);

function sharedLength(edge: string, text: string, from: number): number {
  let length = 0;
  while (length < edge.length && edge.charCodeAt(length) === text.charCodeAt(from + length)) length++;
  return length;
}

/** The position at which the child whose edge begins with this character is, or belongs. */
function childPosition<T>(children: Node<T>[], code: number): number {
  let low = 0;
  let high = children.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((children[middle]?.edge.charCodeAt(0) ?? 0) < code) low = middle + 1;
    else high = middle;
  }
  return low;
}

function childOf<T>({ children }: Node<T>, code: number): Node<T> | undefined {
  const child = children?.[childPosition(children, code)];
  return child?.edge.charCodeAt(0) === code ? child : undefined;
}

function ownerOf<T extends Owned>(node: Node<T>): Node<T>['owner'] {
  if (node.owner !== undefined) return node.owner;
  /** Records the first owner seen, and tells whether a later one is another. */
  const differs = (owner: Node<T>['owner']): boolean => (node.owner ??= owner) !== owner;
  for (const { namespace } of itemsOf(node)) if (differs(namespace ?? MIXED)) return (node.owner = MIXED);
  for (const child of node.children ?? []) if (differs(ownerOf(child))) return (node.owner = MIXED);
  return node.owner;
}

function findIn<T extends Owned>(node: Node<T>, { test, except, meter }: Search<T>): T | undefined {
  if (!node.items || ownerOf(node) === except) return undefined;
  for (const item of itemsOf(node)) {
    meter?.spend(COST_OF_A_VISIT);
    if ((item.namespace ?? MIXED) !== except && test(item)) return item;
  }
  return undefined;
}

function findUnder<T extends Owned>(nodes: Node<T>[] | undefined, search: Search<T>): T | undefined {
  for (const node of nodes ?? []) {
    search.meter?.spend(COST_OF_A_VISIT);
    if (ownerOf(node) === search.except) continue;
    const found = findIn(node, search) ?? findUnder(node.children, search);
    if (found) return found;
  }
  return undefined;
}

/** Runs a search to its end, and gives every item that it visited. */
export function collect<T>(find: (search: Search<T>) => unknown, except?: string): T[] {
  const all: T[] = [];
  const test = (item: T): boolean => {
    all.push(item);
    return false;
  };
  find({ test, except });
  return all;
}

/** Items by the literal prefix of their paths. Two paths can overlap only if one's prefix begins with the other's. */
export class PathIndex<T extends Owned> {
  #root: Node<T> | undefined;

  get empty(): boolean {
    return !this.#root;
  }

  add(path: Path, item: T): void {
    const start = indexTextOf(path);
    let node = (this.#root ??= leaf(start));
    for (let at = 0; ;) {
      const shared = sharedLength(node.edge, start, at);
      if (shared < node.edge.length) {
        // The prefix leaves this node's edge midway, so the node is split there.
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
        node.children.splice(childPosition(node.children, start.charCodeAt(at)), 0, child);
      }
      node = child;
    }
    if (node.items instanceof Set) node.items.add(item);
    else node.items = node.items ? new Set([node.items, item]) : item;
  }

  delete(path: Path, item: T): void {
    const { trail, own } = this.#walk(indexTextOf(path));
    if (!own || !(own.items instanceof Set ? own.items.delete(item) : own.items === item)) return;
    for (const node of trail) node.owner = undefined;
    if (own.items instanceof Set && own.items.size > 0) return;
    own.items = undefined;
    const parent = trail.at(-2);
    if (!own.children && !parent) this.#root = undefined;
    if (!own.children) parent?.children?.splice(parent.children.indexOf(own), 1);
    // A node with no item is kept only where the tree forks.
    const survivor = own.children ? own : parent;
    if (survivor?.children?.length === 0) survivor.children = undefined;
    const onlyChild = survivor?.children?.length === 1 ? survivor.children[0] : undefined;
    if (survivor && onlyChild && !survivor.items)
      Object.assign(survivor, onlyChild, { edge: survivor.edge + onlyChild.edge });
  }

  around(path: Path): T[] {
    return collect((search) => this.findAround(path, search));
  }

  inside(path: Path): T[] {
    return collect((search) => this.findInside(path, search));
  }

  /** Searches the items that have the same literal prefix as the path. */
  findAt(path: Path, search: Search<T>): T | undefined {
    const { own } = this.#walk(indexTextOf(path));
    return own && findIn(own, search);
  }

  /** Searches the items whose prefix begins the path's own and has at least `minLength` characters, longest first. */
  findAround(path: Path, search: Search<T>, minLength = 0): T | undefined {
    const walked = this.#walk(indexTextOf(path));
    let { length } = walked;
    for (const node of walked.trail.toReversed()) {
      if (length < minLength) break;
      const found = findIn(node, search);
      if (found) return found;
      length -= node.edge.length;
    }
    return undefined;
  }

  /** Searches the items with a longer prefix that the path could match, in the order of their prefixes. */
  findInside(path: Path, search: Search<T>): T | undefined {
    if (path.kind === 'exact') return undefined;
    const slash = path.kind === 'prefix' && !isCatchAll(path);
    const { own, beyond } = this.#walk(indexTextOf(path) + (slash ? '/' : ''));
    if (own && !slash) return findUnder(own.children, search);
    const top = own ?? beyond;
    return top && findUnder([top], search);
  }

  find(search: Search<T>): T | undefined {
    return this.#root && findUnder([this.#root], search);
  }

  /**
   * Follows a text down the tree. `trail` has the nodes whose text begins it, and `length` is that of the last of them.
   * `own` is the node of exactly this text. `beyond` is the node in the middle of whose edge the text ends.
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
