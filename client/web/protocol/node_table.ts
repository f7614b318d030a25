import { INITIAL_FLAGS, Kind } from "./props";
import type { Resource } from "./resource";

const FREE = -1;
const NO_CHILDREN: readonly number[] = [];

/** Returns a longer copy of a column. */
export function grown<T extends Uint8Array | Uint16Array | Int16Array | Int32Array | Float64Array>(
  column: T,
  length: number,
  initial = 0,
): T {
  const longer = new (column.constructor as new (length: number) => T)(length);
  longer.set(column);
  if (initial !== 0) longer.fill(initial, column.length);
  return longer;
}

/** A node table holds one stream's tree and its nodes' discrete properties, in columns by slot. It keeps no names. */
export class NodeTable {
  kinds = Int16Array.of(Kind.Stage);
  flags = Uint8Array.of(INITIAL_FLAGS);
  frames = new Uint16Array(1);
  parents = new Int32Array(1);
  z = new Float64Array(1);
  arrivals = new Float64Array(1);
  contentIds = new Int32Array(1);
  /** A node has an entry here only if its content has the type that its kind calls for. */
  readonly contents = new Map<number, Resource>();
  /** This maps a parent to its children. `sorted` is built when the children are next asked for. */
  private readonly siblings = new Map<number, { members: Set<number>; sorted?: number[] }>();

  get capacity(): number {
    return this.kinds.length;
  }

  live(slot: number): boolean {
    return slot < this.kinds.length && this.kinds[slot] !== FREE;
  }

  reserve(capacity: number): void {
    this.kinds = grown(this.kinds, capacity, FREE);
    this.flags = grown(this.flags, capacity);
    this.frames = grown(this.frames, capacity);
    this.parents = grown(this.parents, capacity);
    this.z = grown(this.z, capacity);
    this.arrivals = grown(this.arrivals, capacity);
    this.contentIds = grown(this.contentIds, capacity);
  }

  make(slot: number, kind: number): void {
    this.kinds[slot] = kind;
    this.flags[slot] = INITIAL_FLAGS;
    this.frames[slot] = 0;
    this.parents[slot] = FREE;
    this.contentIds[slot] = 0;
  }

  remove(slot: number): void {
    this.unplace(slot);
    this.kinds[slot] = FREE;
    this.contents.delete(slot);
    this.siblings.delete(slot);
  }

  place(slot: number, parent: number, z: number, arrival: number): void {
    this.unplace(slot);
    this.parents[slot] = parent;
    this.z[slot] = z;
    this.arrivals[slot] = arrival;
    const children = this.siblings.get(parent) ?? { members: new Set<number>(), sorted: undefined };
    children.members.add(slot);
    children.sorted = undefined;
    this.siblings.set(parent, children);
  }

  /** Returns the node's children in paint order. */
  childrenOf(slot: number): readonly number[] {
    const children = this.siblings.get(slot);
    if (!children) return NO_CHILDREN;
    const { z, arrivals } = this;
    // A set keeps the order of placing, which is nearly this one, so the sort takes about one pass.
    children.sorted ??= [...children.members].sort((a, b) => z[a] - z[b] || arrivals[a] - arrivals[b]);
    return children.sorted;
  }

  private unplace(slot: number): void {
    const children = this.siblings.get(this.parents[slot]);
    if (children?.members.delete(slot)) children.sorted = undefined;
  }
}
