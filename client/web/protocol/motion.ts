// This is the predictor, which must match the server's to the bit, so every sum wraps as a 32-bit integer.

import { grown } from "./node-table";
import { CHANNELS, type Channel, Operation } from "./props";
import { signed } from "./wire";

// A mover is these four words. The last holds n, m and the step's exponent, packed as a key frame has them.
const SLOT = 0;
const V = 1;
const A = 2;
const PACKED = 3;
const WORDS = 4;
const LONGEST_INTERVAL = 32;
const STARTING = LONGEST_INTERVAL | (8 << 12);
const NONE = new Int32Array(0);

/**
 * A column is one channel of every node. It takes no memory until a node leaves the initial value, and no time at
 * rest.
 */
export class Column {
  readonly initial: number;
  private readonly unit: number;
  private readonly wraps: boolean;
  /** These hold each slot's P now, and as it was before the last frame. */
  now = NONE;
  before = NONE;
  /** For each slot, this is one more than its mover's offset in `movers`, or 0 if the slot is at rest. */
  private moverOf = NONE;
  private movers = NONE;
  private end = 0;
  /** The last frame set these slots, so they are at rest but are still to be blended. */
  private readonly settling: number[] = [];

  constructor(private readonly channel: Channel) {
    const { initial, units, wraps } = CHANNELS[channel];
    this.initial = Math.round(initial * units);
    this.unit = 1 / units;
    this.wraps = wraps;
  }

  get moving(): boolean {
    return this.end > 0 || this.settling.length > 0;
  }

  /** Writes into `values`, because the JavaScript engine would have to box a returned number. */
  read(slot: number, blend: number, values: Float64Array): void {
    const { now } = this;
    if (slot >= now.length) {
      values[this.channel] = this.initial * this.unit;
      return;
    }
    const p = now[slot];
    const change = p - this.before[slot];
    values[this.channel] = (change === 0 ? p : p - (1 - blend) * (this.wraps ? change | 0 : change)) * this.unit;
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

  /** Returns the offset of the slot's mover, after starting one if the slot was at rest. */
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
  readonly columns = CHANNELS.map((_, channel) => new Column(channel));
  /** These are the columns in which some node has left the initial value. */
  readonly used: Column[] = [];
  private readonly values = Float64Array.from(CHANNELS, ({ initial }) => initial);

  get moving(): boolean {
    return this.used.some((column) => column.moving);
  }

  /** Returns the channel's column, ready to be written. */
  use(channel: Channel, capacity: number): Column {
    const column = this.columns[channel];
    if (column.now.length === 0) this.used.push(column);
    column.reserve(capacity);
    return column;
  }

  /**
   * Returns a node's numbers by channel, `blend` of the way from before the last frame (0) to after it (1).
   * They are good until the next call.
   */
  read(slot: number, blend: number): Float64Array {
    const { used, values } = this;
    for (let i = 0; i < used.length; i++) used[i].read(slot, blend, values);
    return values;
  }
}
