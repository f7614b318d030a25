// This estimates the server's monotonic clock as protocol/server_clock.c does, so that browsers and SDL
// viewers can share a wall. A pong bounds the difference between the clocks from both sides. The estimate is the line,
// offset and rate, that runs midway between the tightest bounds of the last few minutes. Times are milliseconds.

import { clamp } from "../protocol/clamp";
import {
  CLOCK_DRIFT_DOUBT_MS,
  CLOCK_JUMP_MS,
  CLOCK_LONGEST_SPAN_MS,
  CLOCK_MAX_DRIFT_PPM,
  CLOCK_SEARCH_STEPS,
  CLOCK_SHORTEST_SPAN_MS,
  CLOCK_SPANS,
} from "../protocol/timing";

const MAX_DRIFT = CLOCK_MAX_DRIFT_PPM * 1e-6;

/** At local time `at`, the server's time was `offset` ahead. */
interface Bound {
  at: number;
  offset: number;
}

export class ServerClock {
  /** This counts the samples since the estimate last started afresh. */
  samples = 0;
  private spans: { low: Bound; high: Bound }[] = [];
  private spanEnd = 0;
  private estimate: Bound = { at: 0, offset: 0 };
  private drift = 0;

  get known(): boolean {
    return this.spans.length > 0;
  }

  serverTime(now: number): number {
    return now + this.estimate.offset + this.drift * (now - this.estimate.at);
  }

  sample(sent: number, server: number, received: number): void {
    const low = { at: received, offset: server - received };
    const high = { at: sent, offset: server - sent };
    const range = this.rangeAt(this.drift, received);
    if (low.offset > range.high + CLOCK_JUMP_MS || high.offset < range.low - CLOCK_JUMP_MS) this.spans = [];
    this.samples = this.known ? this.samples + 1 : 1;
    if (this.known && received < this.spanEnd) {
      const span = this.spans[this.spans.length - 1];
      if (this.extrapolate(low, this.drift, received) > this.extrapolate(span.low, this.drift, received))
        span.low = low;
      if (this.extrapolate(high, this.drift, received) < this.extrapolate(span.high, this.drift, received))
        span.high = high;
    } else {
      // Spans start short, while pings come fast, and grow until together they cover minutes.
      this.spans = [...this.spans.slice(1 - CLOCK_SPANS), { low, high }];
      const quarter = (received - this.spans[0].low.at) / 4;
      this.spanEnd = received + clamp(quarter, CLOCK_SHORTEST_SPAN_MS, CLOCK_LONGEST_SPAN_MS);
    }
    this.fit(received);
  }

  private extrapolate(bound: Bound, drift: number, now: number): number {
    return bound.offset + drift * (now - bound.at);
  }

  /** Returns the range in which the offset may be now, and how its width changes with the drift. */
  private rangeAt(drift: number, now: number): { low: number; high: number; slope: number } {
    let [low, high, lowAt, highAt] = [-Infinity, Infinity, 0, 0];
    for (const span of this.spans) {
      const [least, most] = [this.extrapolate(span.low, drift, now), this.extrapolate(span.high, drift, now)];
      if (least > low) [low, lowAt] = [least, span.low.at];
      if (most < high) [high, highAt] = [most, span.high.at];
    }
    return { low, high, slope: lowAt - highAt };
  }

  /** The range's width is concave in the drift, so bisecting on its slope finds the widest. */
  private fit(now: number): void {
    let [least, most] = [-MAX_DRIFT, MAX_DRIFT];
    for (let step = 0; step < CLOCK_SEARCH_STEPS; step++) {
      const drift = (least + most) / 2;
      if (this.rangeAt(drift, now).slope > (CLOCK_DRIFT_DOUBT_MS * drift) / 100e-6) least = drift;
      else most = drift;
    }
    this.drift = (least + most) / 2;
    const { low, high } = this.rangeAt(this.drift, now);
    this.estimate = { at: now, offset: (low + high) / 2 };
  }
}
