// A client's side of the conversation, across any number of connections. It has no socket and no clock of its own:
// times are passed in, as monotonic milliseconds.

import {
  Codec,
  type Finger,
  type Introduction,
  Phase,
  type ServerMessage,
  Type,
  type Welcome,
} from "../protocol/messages";
import { assetsOf } from "../protocol/resource";
import type { Assets } from "./assets";
import { Connection, type Dial } from "./connection";
import { Playhead } from "./playhead";
import { type Cue, Playout } from "./playout";

const ACK_MS = 200;
/** How many pings go quickly after a welcome, and how far apart the rest are. A wall's screens need the best clocks. */
const PINGS = { burst: 10, everyMs: 1000 };
const WALL_PINGS = { burst: 60, everyMs: 200 };
const BURST_PING_MS = 50;
/** A connection that has lasted this long starts the back-off again. */
const STEADY_MS = 3000;
const CATCHING_UP_MS = 300;
const IDLE_MS = 1000;
const STATUS_MS = 5000;
/** So that a window that is being resized does not look like a flood. */
const STATUS_GAP_MS = 100;
const SWEEP_MS = 1000;
const FIRST_RESYNC_MS = 500;
const LONGEST_RESYNC_MS = 30_000;
/** If nobody has asked for a picture for this long, frames are played unseen, so that none pile up. */
const UNWATCHED_MS = 250;
/** Not being polled for this long means that the page was frozen. */
const SLEEP_MS = 3000;

export interface DisplayStatus {
  width?: number;
  height?: number;
  fps: number;
  hidden: boolean;
}

export interface SessionOptions {
  dial: Dial;
  assets: Assets<unknown>;
  introduction: Introduction;
  /** From an earlier life of the page. */
  token?: string;
  random(): number;
  /** Something arrived. */
  wake(): void;
}

export class Session {
  readonly connection: Connection;
  readonly playout: Playout;
  token: string | undefined;
  desyncs = 0;
  display: DisplayStatus = { fps: 0, hidden: false };
  /** A name to flash over the picture. */
  identify: { text: string; until: number } | undefined;

  private readonly codec = new Codec();
  private playhead = new Playhead(60);
  private run: string | undefined;
  private preloads: string[] = [];
  private readonly fingers = new Set<number>();
  private seq = 0;
  /** The last tick that has come whole, the last acknowledged, and the last whose assets were all held. */
  private complete = -1;
  private acked = -1;
  private readyTick: number | undefined;
  /** A view or a preload may count from a tick that has not come whole yet, so the next heartbeat's is told too. */
  private readiness = { owed: false, owedAtHeartbeat: false };
  private rttMs = 0;
  private pings = 0;
  private welcomedAt = 0;
  private lastStatus = { summary: "", at: -Infinity };
  private readonly due = { ack: 0, ping: 0, status: 0, sweep: 0 };
  private readonly resyncs = new Map<number, { at: number; waitMs: number }>();
  private now = 0;
  private polledAt = Infinity;
  private playedAt = -Infinity;

  constructor(private readonly options: SessionOptions) {
    this.token = options.token;
    const events = { opened: () => this.greet(), received: (data: Uint8Array, now: number) => this.receive(data, now) };
    this.connection = new Connection(options.dial, events, options.random);
    this.playout = new Playout({ coming: (id) => options.assets.coming(id), desync: (stream) => this.desync(stream) });
  }

  /** Does what is due, and returns when to call it again at the latest. Call it after every wake too. */
  poll(now: number): number {
    const slept = now - this.polledAt > SLEEP_MS;
    this.now = this.polledAt = now;
    if (slept) this.wake(now);
    this.connection.poll(now);
    if (now - this.playedAt >= UNWATCHED_MS) this.advance(now);
    if (!this.connection.online) return Math.min(this.connection.due, now + IDLE_MS);
    if (now >= this.due.sweep) this.sweep(now);
    if (now >= this.due.ping) this.ping(now);
    if (now >= this.due.ack && this.complete > this.acked) this.acknowledge(now);
    this.report(now);
    return Math.min(
      this.connection.due,
      this.due.ping,
      this.due.status,
      this.complete > this.acked ? this.due.ack : Infinity,
    );
  }

  /** Plays up to now; `playout.showing` is then the picture. */
  advance(now: number): void {
    this.now = this.playedAt = now;
    this.playout.advance(this.playhead.advance(now), this.complete, now);
  }

  /** The device woke, or found a network. */
  wake(now: number): void {
    this.connection.wake(now);
    this.pings = 0;
    this.due.ping = now;
  }

  /** Aimed at what the last advance showed. Fingers that went down on another connection are left out. */
  touch(phase: Phase, fingers: Finger[]): void {
    if (!this.connection.online) return;
    const batch = fingers.filter(({ id }) => phase === Phase.Began || this.fingers.has(id));
    for (const { id } of batch) {
      if (phase === Phase.Began) this.fingers.add(id);
      else if (phase !== Phase.Moved) this.fingers.delete(id);
    }
    if (batch.length === 0) return;
    const { tick, stage, overlay, rect } = this.playout.showing;
    const aim = [Math.round(tick), stage?.mirror.stream ?? 0, overlay?.mirror.stream ?? 0];
    const watched = rect ? [rect.x, rect.y, rect.width, rect.height] : null;
    const points = batch.map(({ id, x, y }) => [id, x, y]);
    this.send(Type.Touch, ++this.seq, phase, ...aim, watched, points);
  }

  private send(type: Type, ...fields: unknown[]): void {
    this.connection.send(this.codec.write(type, ...fields));
  }

  private greet(): void {
    const { width, height } = this.display;
    this.send(Type.Hello, { ...this.options.introduction, width, height, token: this.token });
  }

  private receive(data: Uint8Array, now: number): void {
    const before = this.complete;
    this.now = now;
    try {
      const messages = this.codec.read(data);
      for (const message of messages) this.take(message, now);
      this.timeArrival(messages, before, now);
    } catch (error) {
      console.warn("scenecast: the server sent something malformed", error);
      this.connection.drop(now);
    }
    this.options.wake();
  }

  /** Of frames that come together, the first is the latest. Those that catch a joiner up are old by design. */
  private timeArrival(messages: ServerMessage[], before: number, now: number): void {
    if (now - this.welcomedAt < CATCHING_UP_MS) return;
    for (const message of messages) {
      if ((message.type !== Type.Delta && message.type !== Type.Heartbeat) || message.tick <= before) continue;
      this.playhead.noteArrival(message.tick, now);
      return;
    }
  }

  private take(message: ServerMessage, now: number): void {
    if (message.type === Type.Welcome) {
      this.welcome(message);
    } else if (message.type === Type.Pong) {
      this.rttMs = now - message.sentMs;
      this.playhead.clock.sample(message.sentMs, message.serverMs, now);
    } else if (message.type === Type.Clock) {
      this.playhead.setAnchor(message.tick, message.serverMs);
    } else if (message.type === Type.Preload) {
      this.preloads = message.assets;
      this.name(message.assets);
    } else if (message.type === Type.Identify) {
      this.identify = { text: message.text, until: now + 1000 * message.seconds };
    } else if (message.type === Type.Bye) {
      this.connection.drop(now, message);
    } else if (message.type === Type.Touched) {
      this.complete = Math.max(this.complete, message.tick);
    } else {
      this.cue(message, now);
    }
  }

  private cue(message: Cue, now: number): void {
    this.playout.push(message);
    if (message.type === Type.View) {
      this.playhead.fixedDelayMs = message.delaySeconds === undefined ? undefined : 1000 * message.delaySeconds;
      this.readiness = { owed: true, owedAtHeartbeat: true };
      return;
    }
    this.complete = Math.max(this.complete, message.tick);
    if (message.type === Type.Heartbeat) {
      if (now - this.welcomedAt > STEADY_MS) this.connection.prove();
      if (this.readiness.owedAtHeartbeat) this.readiness = { owed: true, owedAtHeartbeat: false };
    } else {
      this.name(assetsOf(message.sections));
    }
  }

  private welcome({ token, run, hz }: Welcome): void {
    if (run !== this.run) this.playhead = new Playhead(hz);
    this.run = run;
    this.welcomedAt = this.now;
    this.token = token;
    this.connection.welcome();
    this.playout.restart();
    this.options.assets.retryNow();
    this.preloads = [];
    this.fingers.clear();
    this.resyncs.clear();
    this.complete = this.acked = -1;
    this.readyTick = undefined;
    this.readiness = { owed: true, owedAtHeartbeat: true };
    this.pings = 0;
    Object.assign(this.due, { ack: 0, ping: 0, status: 0 });
  }

  private name(assets: string[]): void {
    if (assets.length === 0) return;
    this.options.assets.want(assets, this.now);
    this.readiness = { owed: true, owedAtHeartbeat: true };
  }

  private sweep(now: number): void {
    const queuedSince = now - SWEEP_MS - this.playhead.delayMs;
    this.options.assets.keepOnly(new Set([...this.preloads, ...this.playout.assets()]), now, queuedSince);
    this.due.sweep = now + SWEEP_MS;
  }

  private ping(now: number): void {
    this.send(Type.Ping, now);
    const { burst, everyMs } = this.playhead.fixedDelayMs === undefined ? PINGS : WALL_PINGS;
    this.due.ping = now + (++this.pings < burst ? BURST_PING_MS : everyMs);
  }

  private acknowledge(now: number): void {
    this.send(Type.Ack, this.complete);
    this.acked = this.complete;
    this.due.ack = now + ACK_MS;
  }

  /** What the scene or the operator acts on goes at once; the figures that always change go now and then. */
  private report(now: number): void {
    const { assets } = this.options;
    const { width, height, hidden, fps } = this.display;
    if ((this.readiness.owed || now >= this.due.status) && this.complete >= 0 && assets.complete) {
      this.readyTick = this.complete;
      this.readiness.owed = false;
    }
    const facts = { width, height, hidden, ready_tick: this.readyTick, asset_errors: assets.errors };
    const summary = `${Object.values(facts)} ${this.desyncs} ${this.rttMs > 0} ${fps > 0}`;
    if (summary !== this.lastStatus.summary) this.due.status = this.lastStatus.at + STATUS_GAP_MS;
    if (now < this.due.status) return;
    this.send(Type.Status, { ...facts, desyncs: this.desyncs, fps, rtt: this.rttMs / 1000 });
    this.lastStatus = { summary, at: now };
    this.due.status = now + STATUS_MS;
  }

  /** Asks for a key frame, less and less often while that does not help. */
  private desync(stream: number): void {
    const last = this.resyncs.get(stream);
    if (last && this.now < last.at + last.waitMs) return;
    const repeated = last !== undefined && this.now < last.at + 2 * LONGEST_RESYNC_MS;
    const waitMs = repeated ? Math.min(2 * last.waitMs, LONGEST_RESYNC_MS) : FIRST_RESYNC_MS;
    this.resyncs.set(stream, { at: this.now, waitMs });
    this.desyncs++;
    this.send(Type.Resync, stream);
  }
}
