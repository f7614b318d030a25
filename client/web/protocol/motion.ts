// The predictor. It must match the server's to the bit, so every sum wraps as a 32-bit integer.

import { CHANNELS, Channel, type ChannelInfo } from "./props";
import { grown } from "./store";

export enum Operation {
  Jump,
  Step,
  Fix,
  Set,
  State,
}

// A mover is these four words. The last holds n, m and the step's exponent, packed as a key frame has them.
const SLOT = 0;
const V = 1;
const A = 2;
const PACKED = 3;
const WORDS = 4;
const LONGEST_INTERVAL = 32;
const STARTING = LONGEST_INTERVAL | (8 << 12);
const NONE = new Int32Array(0);

function signed(u: number): number {
  return (u >>> 1) ^ -(u & 1);
}

/** One channel of every node. It takes no memory until some node leaves the initial value, and no time at rest. */
export class Column {
  readonly initial: number;
  /** P, and what it was before the last frame. */
  now = NONE;
  before = NONE;
  /** For each slot, one more than where its mover starts; 0 at rest. */
  private moverOf = NONE;
  private movers = NONE;
  private end = 0;
  /** Slots that the last frame set: at rest, but still to be blended. */
  private readonly settling: number[] = [];

  constructor(
    private readonly info: ChannelInfo,
    private readonly wraps: boolean,
  ) {
    this.initial = Math.round(info.initial * info.units);
  }

  get moving(): boolean {
    return this.end > 0 || this.settling.length > 0;
  }

  shown(slot: number, blend: number): number {
    if (slot >= this.now.length) return this.info.initial;
    const change = this.now[slot] - this.before[slot];
    return (this.now[slot] - (1 - blend) * (this.wraps ? change | 0 : change)) / this.info.units;
  }

  reserve(capacity: number): void {
    if (capacity <= this.now.length) return;
    this.now = grown(this.now, capacity, this.initial);
    this.before = grown(this.before, capacity, this.initial);
    this.moverOf = grown(this.moverOf, capacity);
  }

  advance(): void {
    const { now, before, movers, end } = this;
    for (const slot of this.settling) before[slot] = now[slot];
    this.settling.length = 0;
    for (let at = 0; at < end; at += WORDS) {
      const slot = movers[at + SLOT];
      const p = now[slot];
      const v = (movers[at + V] + movers[at + A]) | 0;
      const packed = movers[at + PACKED];
      movers[at + V] = v;
      movers[at + PACKED] = packed + (~(packed >> 5) & 1); // n stops at 32, the first with bit 5
      before[slot] = p;
      now[slot] = p + v;
    }
  }

  reset(slot: number): void {
    if (slot < this.now.length) this.jump(slot, this.initial);
  }

  /** `entries` holds, from `start` to `end`, a slot and then u; or for a state, a slot and then its three words. */
  apply(operation: Operation, entries: Int32Array, start: number, end: number): void {
    let previous = this.initial;
    for (let i = start; i < end; i += operation === Operation.State ? WORDS : 2) {
      const slot = entries[i];
      const u = entries[i + 1];
      if (operation === Operation.Fix) {
        this.fix(slot, u >>> 0);
      } else if (operation === Operation.Set) {
        this.now[slot] += signed(u);
        this.rest(slot);
        this.settling.push(slot);
      } else if (operation === Operation.Jump) {
        previous = (previous + signed(u)) | 0;
        this.jump(slot, previous);
      } else if (operation === Operation.Step) {
        const at = this.mover(slot);
        this.movers[at + PACKED] = (this.movers[at + PACKED] & 0xfff) | (u << 12);
      } else {
        const at = this.mover(slot);
        for (let word = V; word < WORDS; word++) this.movers[at + word] = entries[i + word];
      }
    }
  }

  private jump(slot: number, p: number): void {
    this.now[slot] = p;
    this.before[slot] = p;
    this.rest(slot);
  }

  private fix(slot: number, u: number): void {
    const at = this.mover(slot);
    const { movers } = this;
    const packed = movers[at + PACKED];
    const n = packed & 63;
    const m = (packed >> 6) & 63;
    const size = ((u >>> 1) + 2) << (packed >> 12);
    const e = u & 1 ? -size | 0 : size;
    const sharp = u >= 4 && n > 2;
    this.now[slot] += e;
    if (sharp) {
      movers[at + V] += e;
    } else if (m === 0) {
      movers[at + V] += (e / n) | 0;
    } else {
      movers[at + V] += ((e * (2 * n + m - 1)) / (n * (n + m))) | 0;
      movers[at + A] += ((2 * e) / (n * (n + m))) | 0;
    }
    movers[at + PACKED] = (packed & ~0xfff) | (sharp ? 0 : n << 6);
  }

  /** Where the slot's mover is, after starting one if need be. */
  private mover(slot: number): number {
    if (this.moverOf[slot] !== 0) return this.moverOf[slot] - 1;
    const at = this.end;
    if (at === this.movers.length) this.movers = grown(this.movers, Math.max(16 * WORDS, 2 * at));
    this.movers[at + SLOT] = slot;
    this.movers[at + V] = 0;
    this.movers[at + A] = 0;
    this.movers[at + PACKED] = STARTING;
    this.moverOf[slot] = at + 1;
    this.end += WORDS;
    return at;
  }

  private rest(slot: number): void {
    const at = this.moverOf[slot] - 1;
    if (at < 0) return;
    this.end -= WORDS;
    this.movers.copyWithin(at, this.end, this.end + WORDS);
    this.moverOf[this.movers[at + SLOT]] = at + 1;
    this.moverOf[slot] = 0;
  }
}

export class Motion {
  readonly columns = CHANNELS.map(
    (info, channel) => new Column(info, [Channel.Rotation, Channel.SkewX, Channel.SkewY].includes(channel)),
  );

  get moving(): boolean {
    return this.columns.some((column) => column.moving);
  }

  /** The number, `blend` of the way from before the last frame (0) to after it (1). */
  shown(channel: Channel, slot: number, blend: number): number {
    return this.columns[channel].shown(slot, blend);
  }
}
