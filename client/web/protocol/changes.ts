// This module reads a frame's sections and checks them against the state that they apply to, without changing it.

import { grown, type NodeTable } from "./node-table";
import {
  ALL_FLAGS,
  CHANNELS,
  MAX_DEPTH,
  MAX_NODES,
  MAX_RESOURCES,
  MAX_SHIFT,
  MAX_TOKEN_BITS,
  MOTION_STRIDE,
  Operation,
  ResourceType,
  Role,
  SECTION_APPENDED,
  SECTION_MOTION,
  SECTION_NODES_END,
  Section,
  TOKEN_OFFSET,
} from "./props";
import { isResourceType, type Path, type Resource, readPoints, readResource } from "./resource";
import { expect, integer, real, text } from "./wire";

const MAX_RESOURCE_ID = MAX_RESOURCES - 1;

export interface Placing {
  parent: number;
  z: number;
  arrival: number;
}

/** A motion list is one motion section, held as a range of `Changes.entries`. */
export interface MotionList {
  channel: number;
  operation: Operation;
  start: number;
  end: number;
}

function isKnown(code: number): boolean {
  if (code < SECTION_MOTION) return code >= Section.Removed && code < SECTION_NODES_END;
  return code < SECTION_MOTION + MOTION_STRIDE * CHANNELS.length && code % MOTION_STRIDE <= Operation.State;
}

/** Calls `visit` with each entry's slot and the index of the fields after its gap. */
function eachEntry(section: unknown[], fields: number, visit: (slot: number, at: number) => void): void {
  expect((section.length - 1) % (fields + 1) === 0, "a section is cut short");
  for (let at = 1, slot = -1; at < section.length; at += fields + 1) {
    slot += 1 + integer(section[at]);
    expect(slot < MAX_NODES, "a slot is out of range");
    visit(slot, at + 1);
  }
}

/** This class holds what one frame does. Its constructor throws Malformed if the frame must not be applied. */
export class Changes {
  readonly resources = new Map<number, Resource>();
  readonly removed = new Set<number>();
  readonly made = new Map<number, number>();
  readonly placed = new Map<number, Placing>();
  readonly flags = new Map<number, number>();
  readonly frames = new Map<number, number>();
  readonly trueKinds = new Map<number, number>();
  readonly resourceIds: { slot: number; role: Role; id: number }[] = [];
  /** This has the x and y of the points that each path gains. */
  readonly appended = new Map<Path, number[]>();
  readonly forgotten: number[] = [];
  readonly lists: MotionList[] = [];
  /** This is one more than the highest slot in which a node is made. */
  slotsNeeded = 0;
  private entryCount = 0;

  /** `entries` is scratch memory, which is replaced if it is too small. */
  constructor(
    sections: unknown[],
    private readonly key: boolean,
    private readonly table: NodeTable,
    known: ReadonlyMap<number, Resource>,
    public entries: Int32Array,
  ) {
    let last = 0;
    for (const section of sections) {
      if (!Array.isArray(section) || !Number.isInteger(section[0])) continue;
      const code: number = section[0];
      if (isResourceType(code)) {
        expect(last === 0, "a resource comes late");
        const resource = readResource(code, section, (id) => this.resources.get(id) ?? known.get(id));
        this.resources.set(integer(section[1], 1, MAX_RESOURCE_ID), resource);
      } else if (code === SECTION_APPENDED) {
        expect(last === 0, "a path's points come late");
        const id = integer(section[1]);
        this.readAppended(this.resources.get(id) ?? known.get(id), section.slice(2));
      } else if (isKnown(code)) {
        expect(code > last, "sections are out of order");
        last = code;
        if (code < SECTION_MOTION) this.readNodes(code, section);
        else this.readMotion(Math.floor((code - SECTION_MOTION) / MOTION_STRIDE), code % MOTION_STRIDE, section);
      }
    }
    if (this.removed.size + this.made.size + this.placed.size > 0) this.checkTree();
  }

  /** Returns whether the slot holds a node once the frame is applied. */
  private live(slot: number): boolean {
    if (this.table.live(slot) && (this.removed.size === 0 || !this.removed.has(slot))) return true;
    return this.made.has(slot);
  }

  private readAppended(path: Resource | undefined, steps: unknown[]): void {
    expect(path?.type === ResourceType.Path && path.verbs.length === 0, "it appends to what is no list of points");
    const earlier = this.appended.get(path);
    const added = readPoints(steps, earlier ? path.points.concat(earlier) : path.points, path.units);
    this.appended.set(path, earlier?.concat(added) ?? added);
  }

  private readNodes(code: Section, section: unknown[]): void {
    if (code === Section.Removed) {
      eachEntry(section, 0, (slot) => {
        expect(slot > 0 && this.table.live(slot), "it removes what is not there");
        this.removed.add(slot);
      });
    } else if (code === Section.Made) {
      eachEntry(section, 1, (slot, at) => {
        expect(!this.live(slot), "it makes a node in a slot that holds one");
        this.made.set(slot, integer(section[at], 0, 255));
        this.slotsNeeded = slot + 1;
      });
    } else if (code === Section.Placed) {
      let arrival = 0;
      eachEntry(section, 3, (slot, at) => {
        const parent = integer(section[at]);
        expect(slot > 0 && this.live(slot) && this.live(parent), "it places what is not there");
        arrival += integer(section[at + 2], -arrival);
        this.placed.set(slot, { parent, z: real(section[at + 1]), arrival });
      });
    } else if (code === Section.Forgotten) {
      for (const id of section.slice(1)) this.forgotten.push(integer(id, 1, MAX_RESOURCE_ID));
    } else {
      eachEntry(section, 1, (slot, at) => this.readProperty(code, slot, section[at]));
    }
  }

  private readProperty(code: Section, slot: number, value: unknown): void {
    expect(this.live(slot), "it changes what is not there");
    if (code === Section.Flags) this.flags.set(slot, integer(value) & ALL_FLAGS);
    else if (code === Section.Frames) this.frames.set(slot, integer(value, 0, 65535));
    else if (code === Section.Names) text(value);
    else if (code === Section.Kinds) this.trueKinds.set(slot, integer(value, 0, 255));
    else {
      const role = code === Section.Contents ? Role.Content : code - Section.Kinds;
      this.resourceIds.push({ slot, role, id: integer(value, 0, MAX_RESOURCE_ID) });
    }
  }

  private readMotion(channel: number, operation: Operation, section: unknown[]): void {
    const fits = operation === Operation.Jump || this.key === (operation === Operation.State);
    expect(fits, "an operation is in the wrong kind of frame");
    const start = this.entryCount;
    const room = start + 2 * section.length;
    if (room > this.entries.length) this.entries = grown(this.entries, 2 * room);
    if (operation === Operation.State) this.readStates(section);
    else this.readTokens(section, operation === Operation.Step ? MAX_SHIFT : 2 ** 32 - 1);
    this.lists.push({ channel, operation, start, end: this.entryCount });
  }

  private readTokens(section: unknown[], largest: number): void {
    const { entries } = this;
    const k = integer(section[1], 0, MAX_TOKEN_BITS);
    const top = (1 << k) - 1;
    let count = this.entryCount;
    for (let at = 2, slot = -1; at < section.length; ) {
      const t = integer(section[at++], -TOKEN_OFFSET, 2 ** 31 - 1 - TOKEN_OFFSET) + TOKEN_OFFSET;
      let u = t & top;
      if (u === top) u += integer(section[at++], -TOKEN_OFFSET) + TOKEN_OFFSET;
      slot += 1 + (t >> k);
      expect(u <= largest && this.live(slot), "it moves what is not there, or too far");
      entries[count++] = slot;
      entries[count++] = u;
    }
    this.entryCount = count;
  }

  private readStates(section: unknown[]): void {
    eachEntry(section, 3, (slot, at) => {
      const packed = integer(section[at + 2], 0, (MAX_SHIFT << 12) | 0xfff);
      expect(this.live(slot) && (packed & 63) <= 32 && ((packed >> 6) & 63) <= 32, "a state is out of range");
      this.entries[this.entryCount++] = slot;
      this.entries[this.entryCount++] = integer(section[at], -(2 ** 31), 2 ** 31 - 1);
      this.entries[this.entryCount++] = integer(section[at + 1], -(2 ** 31), 2 ** 31 - 1);
      this.entries[this.entryCount++] = packed;
    });
  }

  private checkTree(): void {
    const { table, removed, placed } = this;
    const stays = (child: number): boolean => !removed.has(child) && !placed.has(child);
    for (const slot of this.made.keys()) expect(placed.has(slot), "a new node is not placed");
    for (const slot of removed) expect(!table.childrenOf(slot).some(stays), "a child is left behind");
    const depths = new Map([[0, 0]]);
    for (const slot of placed.keys()) {
      let depth = this.depthOf(slot, depths);
      if (this.made.has(slot)) continue;
      // The node's descendants get deeper with it.
      for (let level = [slot]; level.length > 0; depth++) {
        expect(depth <= MAX_DEPTH, "the tree is too deep");
        level = level.flatMap((each) => table.childrenOf(each).filter(stays));
      }
    }
  }

  private depthOf(slot: number, depths: Map<number, number>): number {
    const path: number[] = [];
    let depth = depths.get(slot);
    for (let above = slot; depth === undefined; depth = depths.get(above)) {
      expect(path.push(above) <= MAX_DEPTH, "the tree has a cycle, or is too deep");
      above = this.placed.get(above)?.parent ?? this.table.parents[above];
    }
    for (const below of path.reverse()) depths.set(below, ++depth);
    expect(depth <= MAX_DEPTH, "the tree is too deep");
    return depth;
  }
}
