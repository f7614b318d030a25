import { ServerClock } from "./clock";

/** A playhead that is off by less runs a little fast or slow until it is right. One that is off by more jumps or waits. */
const SLEW_LIMIT_MS = 250;
/** The first pongs wait behind a key frame, so they are poor. A screen that has just come up gets in step at once. */
const SETTLING_SAMPLES = 10;
const SETTLING_SLEW_LIMIT_MS = 10;
const SLEW_RATE = 0.05;
const LATENESS_SAMPLES = 120;
const LATENESS_QUANTILE = 0.95;
/** Until a frame has been timed. */
const FIRST_LATENESS_MS = 30;
const MARGIN_MS = 4;
const LONGEST_DELAY_MS = 500;

/** Says which instant of the show is due, in ticks. One serves one server run. It never steps back. */
export class Playhead {
  readonly clock = new ServerClock();
  /** The delay that a wall's screens share. Without it, the delay follows how late frames arrive. */
  fixedDelayMs: number | undefined;
  private anchor: { tick: number; serverMs: number } | undefined;
  private lateness: number[] = [];
  private usualLatenessMs = FIRST_LATENESS_MS;
  private position = -Infinity;
  private lastNow = -Infinity;

  constructor(private readonly hz: number) {}

  get known(): boolean {
    return this.clock.known && this.anchor !== undefined;
  }

  /** A tick's frame is needed one tick early, to blend towards it. */
  get delayMs(): number {
    return this.fixedDelayMs ?? Math.min(this.usualLatenessMs + MARGIN_MS, LONGEST_DELAY_MS) + 1000 / this.hz;
  }

  setAnchor(tick: number, serverMs: number): void {
    this.anchor = { tick, serverMs };
  }

  noteArrival(tick: number, now: number): void {
    if (!this.known) return;
    const late = ((this.serverTick(now) - tick) * 1000) / this.hz;
    // A backlog after a stall says nothing of how the next frames will come.
    if (late > 2 * LONGEST_DELAY_MS) return;
    this.lateness = [...this.lateness.slice(1 - LATENESS_SAMPLES), Math.max(late, 0)];
    const sorted = Float64Array.from(this.lateness).sort();
    this.usualLatenessMs = sorted[Math.floor((sorted.length - 1) * LATENESS_QUANTILE)];
  }

  /** The tick to show now; Infinity, which is the newest there is, until the clock is known. */
  advance(now: number): number {
    if (!this.known) return Infinity;
    const perMs = this.hz / 1000;
    const target = this.serverTick(now) - this.delayMs * perMs;
    const elapsed = Math.max(now - this.lastNow, 0) * perMs;
    const error = target - (this.position + elapsed);
    const limitMs = this.clock.samples < SETTLING_SAMPLES ? SETTLING_SLEW_LIMIT_MS : SLEW_LIMIT_MS;
    if (Math.abs(error) < limitMs * perMs) {
      this.position += elapsed + Math.sign(error) * Math.min(Math.abs(error), elapsed * SLEW_RATE);
    } else {
      this.position = Math.max(this.position, target);
    }
    this.lastNow = Math.max(now, this.lastNow);
    return this.position;
  }

  private serverTick(now: number): number {
    const { tick = 0, serverMs = 0 } = this.anchor ?? {};
    return tick + ((this.clock.serverTime(now) - serverMs) * this.hz) / 1000;
  }
}
