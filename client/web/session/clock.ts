// An estimate of the server's monotonic clock, made as client/core/server_clock.c makes it, so that browsers and SDL
// viewers can share a wall. A pong bounds the difference between the clocks from both sides. The estimate is the line,
// offset and rate, that runs midway between the tightest bounds of the last few minutes. Times are milliseconds.

const SPANS = 32;
const SHORTEST_SPAN_MS = 250;
const LONGEST_SPAN_MS = 8000;
/** No drift explains a pong that contradicts the bounds by more: one of the machines slept. */
const JUMP_MS = 5;
const MAX_DRIFT = 700e-6;
/** Over a short history jitter looks like drift, so each 100 ppm must pay for itself by this much evidence. */
const DRIFT_DOUBT_MS = 4000;
const SEARCH_STEPS = 14;

/** At a local time, the server's time less that. */
interface Bound {
  at: number;
  offset: number;
}

export class ServerClock {
  /** Since it last started afresh. */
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
    const room = this.corridor(this.drift, received);
    if (low.offset > room.high + JUMP_MS || high.offset < room.low - JUMP_MS) this.spans = [];
    this.samples = this.known ? this.samples + 1 : 1;
    if (this.known && received < this.spanEnd) {
      const span = this.spans[this.spans.length - 1];
      if (this.carried(low, this.drift, received) > this.carried(span.low, this.drift, received)) span.low = low;
      if (this.carried(high, this.drift, received) < this.carried(span.high, this.drift, received)) span.high = high;
    } else {
      // Spans start short, while pings come fast, and grow until together they cover minutes.
      this.spans = [...this.spans.slice(1 - SPANS), { low, high }];
      const quarter = (received - this.spans[0].low.at) / 4;
      this.spanEnd = received + Math.max(SHORTEST_SPAN_MS, Math.min(quarter, LONGEST_SPAN_MS));
    }
    this.fit(received);
  }

  private carried(bound: Bound, drift: number, now: number): number {
    return bound.offset + drift * (now - bound.at);
  }

  /** Where the offset may be now, and how the width of that changes with the drift. */
  private corridor(drift: number, now: number): { low: number; high: number; slope: number } {
    let [low, high, lowAt, highAt] = [-Infinity, Infinity, 0, 0];
    for (const span of this.spans) {
      const [least, most] = [this.carried(span.low, drift, now), this.carried(span.high, drift, now)];
      if (least > low) [low, lowAt] = [least, span.low.at];
      if (most < high) [high, highAt] = [most, span.high.at];
    }
    return { low, high, slope: lowAt - highAt };
  }

  /** The corridor's width is concave in the drift, so bisecting on its slope finds the widest. */
  private fit(now: number): void {
    let [least, most] = [-MAX_DRIFT, MAX_DRIFT];
    for (let step = 0; step < SEARCH_STEPS; step++) {
      const drift = (least + most) / 2;
      if (this.corridor(drift, now).slope > (DRIFT_DOUBT_MS * drift) / 100e-6) least = drift;
      else most = drift;
    }
    this.drift = (least + most) / 2;
    const { low, high } = this.corridor(this.drift, now);
    this.estimate = { at: now, offset: (low + high) / 2 };
  }
}
