import { Flag, INITIAL_FLAGS, KINDS, Kind, ResourceType, ROLE_TYPES, Role } from "./props";
import { PLAIN_STYLE, type Resource, type Style } from "./resource";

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
  flags = Uint16Array.of(INITIAL_FLAGS);
  frames = new Uint16Array(1);
  parents = new Int32Array(1);
  z = new Float64Array(1);
  arrivals = new Float64Array(1);
  contentIds = new Int32Array(1);
  /** A node has an entry here only if its content has the type that its kind calls for. */
  readonly contents = new Map<number, Resource>();
  /** This has the resources of each role by slot. A resource of the wrong type is left out. */
  private readonly resources = ROLE_TYPES.map((_, role) => (role ? new Map<number, Resource>() : this.contents));
  /** This has the ids of the roles after the content as they were sent, for the state hash. */
  readonly roleIds = ROLE_TYPES.map(() => new Map<number, number>());
  /** This maps a parent to its children. `sorted` is built when the children are next asked for. */
  private readonly siblings = new Map<number, { members: Set<number>; sorted?: number[] }>();

  get capacity(): number {
    return this.kinds.length;
  }

  /** Returns the nodes that have a resource in the role, by slot. */
  holders(role: Role): ReadonlyMap<number, Resource> {
    return this.resources[role];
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
    for (const column of this.resources) column.delete(slot);
    for (const column of this.roleIds) column.delete(slot);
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

  /** Gives a node its true kind, if this version knows the kind and the node is its stand-in. */
  setTrueKind(slot: number, kind: number): void {
    if (KINDS[kind]?.standIn === this.kinds[slot]) this.kinds[slot] = kind;
  }

  setResource(slot: number, role: Role, id: number, resource: Resource | undefined): void {
    if (role === Role.Content) this.contentIds[slot] = id;
    else this.roleIds[role].set(slot, id);
    const type = role === Role.Content ? KINDS[this.kinds[slot]]?.content : ROLE_TYPES[role];
    if (resource && resource.type === type) this.resources[role].set(slot, resource);
    else this.resources[role].delete(slot);
  }

  resource(slot: number, role: Role): Resource | undefined {
    const column = this.resources[role];
    return column.size > 0 ? column.get(slot) : undefined;
  }

  /** Returns whether any node has a resource in the role. */
  uses(role: Role): boolean {
    return this.resources[role].size > 0;
  }

  style(slot: number): Style {
    const style = this.resource(slot, Role.Style);
    return style?.type === ResourceType.Style ? style : PLAIN_STYLE;
  }

  /** Returns the child that is the node's mask, if it has one. */
  maskOf(slot: number): number | undefined {
    if (!(this.flags[slot] & Flag.Masked)) return undefined;
    return this.childrenOf(slot).find((child) => this.flags[child] & Flag.Mask);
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
