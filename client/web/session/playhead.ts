// This is the browser's counterpart of client/core/playhead.c. Times are milliseconds.

import { clamp } from "../protocol/clamp";
import {
  FIRST_LATENESS_MS,
  LATENESS_SECONDS,
  MAX_LATENESS_MS,
  PLAYOUT_JUMP_MS,
  PLAYOUT_MARGIN_MS,
  SETTLING_JUMP_MS,
  SETTLING_SAMPLES,
  SLEW_DIVISOR,
} from "../protocol/timing";
import { ServerClock } from "./clock";
import type { MediaClock } from "./media-list";

/** The playhead says which instant should be shown: the server's time, less a delay. Each server run has its own. */
export class Playhead {
  readonly clock = new ServerClock();
  /** A wall's screens share this delay. Without it, the delay follows how late frames arrive. */
  fixedDelayMs: number | undefined;
  /** The server writes this many ticks together at most. */
  ticksPerWrite = 1;
  private anchor: { tick: number; serverMs: number } | undefined;
  /** Each entry is the worst lateness of a frame in one of the last seconds that had frames. The newest is first. */
  private lateness: number[] = [];
  private secondEnd = -Infinity;
  /** The offset is the server time being played less local time. It was last corrected at `at`. */
  private played: { offset: number; at: number } | undefined;

  constructor(readonly hz: number) {}

  get known(): boolean {
    return this.clock.known && this.anchor !== undefined;
  }

  /** The delay includes one tick, because blending towards a tick needs its frame a tick early. */
  get delayMs(): number {
    return this.fixedDelayMs ?? this.usualLatenessMs + 1000 / this.hz + PLAYOUT_MARGIN_MS;
  }

  setAnchor(tick: number, serverMs: number): void {
    this.anchor = { tick, serverMs };
  }

  /** Measures the lateness of a frame that the server sent as soon as it was made. */
  noteFrame(tick: number, now: number): void {
    if (!this.known) return;
    if (now >= this.secondEnd) {
      this.lateness = [0, ...this.lateness.slice(0, LATENESS_SECONDS - 1)];
      this.secondEnd = now + 1000;
    }
    const late = ((this.tickAt(this.clock.serverTime(now)) - tick) * 1000) / this.hz;
    this.lateness[0] = clamp(late, this.lateness[0], MAX_LATENESS_MS + this.holdMs);
  }

  /** Returns the instant to show, in ticks. The playhead must be known. It slews, and jumps only when it is far out. */
  advance(now: number): number {
    const wanted = this.clock.serverTime(now) - now - this.delayMs;
    const { offset, at } = this.played ?? { offset: wanted, at: now };
    const far = this.clock.samples < SETTLING_SAMPLES ? SETTLING_JUMP_MS : PLAYOUT_JUMP_MS;
    const most = Math.abs(wanted - offset) > far ? Infinity : Math.max(now - at, 0) / SLEW_DIVISOR;
    this.played = { offset: offset + clamp(wanted - offset, -most, most), at: Math.max(now, at) };
    return this.tickAt(now + this.played.offset);
  }

  /** Returns the clock for video and sound, without steering the playhead. It must have been advanced. */
  mediaClock(now: number): MediaClock | undefined {
    if (!this.played) return undefined;
    const { hz } = this;
    const [time, serverTime] = [now + this.played.offset, this.clock.serverTime(now)].map((ms) => this.tickAt(ms) / hz);
    return { at: now, hz, time, serverTime, delay: this.delayMs / 1000 };
  }

  /** This is the second worst of the last seconds, so that one stall does not raise the delay but repeated ones do. */
  private get usualLatenessMs(): number {
    const [worst = FIRST_LATENESS_MS + this.holdMs, second] = [...this.lateness].sort((a, b) => b - a);
    return Math.max(this.lateness.length > 2 ? second : worst, this.holdMs);
  }

  /** The server may hold a frame back for this long, to write it with later ones. */
  private get holdMs(): number {
    return ((this.ticksPerWrite - 1) * 1000) / this.hz;
  }

  private tickAt(serverMs: number): number {
    const anchor = this.anchor ?? { tick: 0, serverMs: 0 };
    return anchor.tick + ((serverMs - anchor.serverMs) * this.hz) / 1000;
  }
}
