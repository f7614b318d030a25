// Reads a frame's sections and checks them against the state that they apply to, without changing it.

import { Operation } from "./motion";
import { CHANNELS, MAX_DEPTH, MAX_NODES } from "./props";
import { MAX_RESOURCE_ID, type Resource, ResourceType, readResource } from "./resource";
import { grown, type Store } from "./store";
import { expect, integer, real, text } from "./wire";

enum Section {
  Removed = 16,
  Made,
  Placed,
  Flags,
  Frames,
  Names,
  Contents,
  Forgotten,
  Motion = 32,
}

const TOKEN_OFFSET = 32;
const LARGEST_STEP = 24;

export interface Placing {
  parent: number;
  z: number;
  arrival: number;
}

/** One motion section, as a stretch of `Changes.entries`. */
export interface MotionList {
  channel: number;
  operation: Operation;
  start: number;
  end: number;
}

function isKnown(code: number): boolean {
  if (code < Section.Motion) return code >= Section.Removed && code <= Section.Forgotten;
  return code < Section.Motion + 8 * CHANNELS.length && (code & 7) <= Operation.State;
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

/** What one frame does. The constructor throws Malformed if it must not be applied. */
export class Changes {
  readonly resources = new Map<number, Resource>();
  readonly removed = new Set<number>();
  readonly made = new Map<number, number>();
  readonly placed = new Map<number, Placing>();
  readonly flags = new Map<number, number>();
  readonly frames = new Map<number, number>();
  readonly contents = new Map<number, number>();
  readonly forgotten: number[] = [];
  readonly lists: MotionList[] = [];
  /** One more than the highest slot that is made. */
  slotsNeeded = 0;
  private entryCount = 0;

  /** `entries` is room to work in, which is replaced if it is too small. */
  constructor(
    sections: unknown[],
    private readonly key: boolean,
    private readonly store: Store,
    known: ReadonlyMap<number, Resource>,
    public entries: Int32Array,
  ) {
    let last = 0;
    for (const section of sections) {
      if (!Array.isArray(section) || !Number.isInteger(section[0])) continue;
      const code: number = section[0];
      if (code >= ResourceType.Glyph && code <= ResourceType.Qr) {
        expect(last === 0, "a resource comes late");
        const resource = readResource(section, (id) => this.resources.get(id) ?? known.get(id));
        this.resources.set(integer(section[1], 1, MAX_RESOURCE_ID), resource);
      } else if (isKnown(code)) {
        expect(code > last, "sections are out of order");
        last = code;
        if (code < Section.Motion) this.readNodes(code, section);
        else this.readMotion((code - Section.Motion) >> 3, code & 7, section);
      }
    }
    if (this.removed.size + this.made.size + this.placed.size > 0) this.checkTree();
  }

  /** Whether the slot holds a node once the frame is applied. */
  private live(slot: number): boolean {
    if (this.store.live(slot) && (this.removed.size === 0 || !this.removed.has(slot))) return true;
    return this.made.has(slot);
  }

  private readNodes(code: Section, section: unknown[]): void {
    if (code === Section.Removed) {
      eachEntry(section, 0, (slot) => {
        expect(slot > 0 && this.store.live(slot), "it removes what is not there");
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
    if (code === Section.Flags) this.flags.set(slot, integer(value) & 31);
    else if (code === Section.Frames) this.frames.set(slot, integer(value, 0, 65535));
    else if (code === Section.Contents) this.contents.set(slot, integer(value, 0, MAX_RESOURCE_ID));
    else text(value);
  }

  private readMotion(channel: number, operation: Operation, section: unknown[]): void {
    const fits = operation === Operation.Jump || this.key === (operation === Operation.State);
    expect(fits, "an operation is in the wrong kind of frame");
    const start = this.entryCount;
    const room = start + 2 * section.length;
    if (room > this.entries.length) this.entries = grown(this.entries, 2 * room);
    if (operation === Operation.State) this.readStates(section);
    else this.readTokens(section, operation === Operation.Step ? LARGEST_STEP : 2 ** 32 - 1);
    this.lists.push({ channel, operation, start, end: this.entryCount });
  }

  private readTokens(section: unknown[], largest: number): void {
    const { entries } = this;
    const k = integer(section[1], 0, 10);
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
      const packed = integer(section[at + 2], 0, (LARGEST_STEP << 12) | 0xfff);
      expect(this.live(slot) && (packed & 63) <= 32 && ((packed >> 6) & 63) <= 32, "a state is out of range");
      this.entries[this.entryCount++] = slot;
      this.entries[this.entryCount++] = integer(section[at], -(2 ** 31), 2 ** 31 - 1);
      this.entries[this.entryCount++] = integer(section[at + 1], -(2 ** 31), 2 ** 31 - 1);
      this.entries[this.entryCount++] = packed;
    });
  }

  private checkTree(): void {
    const { store, removed, placed } = this;
    const stays = (child: number): boolean => !removed.has(child) && !placed.has(child);
    for (const slot of this.made.keys()) expect(placed.has(slot), "a new node is not placed");
    for (const slot of removed) expect(!store.childrenOf(slot).some(stays), "a child is left behind");
    const depths = new Map([[0, 0]]);
    for (const slot of placed.keys()) {
      let depth = this.depthOf(slot, depths);
      if (this.made.has(slot)) continue;
      // What it takes along gets deeper with it.
      for (let level = [slot]; level.length > 0; depth++) {
        expect(depth <= MAX_DEPTH, "the tree is too deep");
        level = level.flatMap((each) => store.childrenOf(each).filter(stays));
      }
    }
  }

  private depthOf(slot: number, depths: Map<number, number>): number {
    const path: number[] = [];
    let depth = depths.get(slot);
    for (let above = slot; depth === undefined; depth = depths.get(above)) {
      expect(path.push(above) <= MAX_DEPTH, "the tree has a cycle, or is too deep");
      above = this.placed.get(above)?.parent ?? this.store.parents[above];
    }
    for (const below of path.reverse()) depths.set(below, ++depth);
    expect(depth <= MAX_DEPTH, "the tree is too deep");
    return depth;
  }
}
