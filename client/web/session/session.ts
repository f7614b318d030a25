// A session is a client's side of the conversation, across any number of connections. It has no socket and no clock of
// its own: times are passed in, as monotonic milliseconds. It behaves as client/core/session.c does, and the traces in
// tests/traces hold both to that.

import { clamp } from "../protocol/clamp";
import {
  Codec,
  type Finger,
  type Introduction,
  type PageDetails,
  Phase,
  type ServerMessage,
  Type,
  type Welcome,
} from "../protocol/messages";
import { FEATURES } from "../protocol/props";
import { hasRenditions, picturesIn } from "../protocol/resource";
import {
  ACK_PERIOD_MS,
  ASSET_SWEEP_MS,
  BURST_PING_PERIOD_MS,
  LONGEST_ACK_PERIOD_MS,
  LONGEST_PING_PERIOD_MS,
  MAX_IDENTIFY_SECONDS,
  STATUS_GAP_MS,
  STATUS_PERIOD_MS,
  VIEWER_PING_BURST,
  VIEWER_PING_PERIOD_MS,
  WALL_PING_BURST,
  WALL_PING_PERIOD_MS,
} from "../protocol/timing";
import type { Assets } from "./assets";
import { Connection, type Dial } from "./connection";
import { InputState } from "./input-state";
import type { MediaSink } from "./media-list";
import { Playout } from "./playout";

/** An offline session is still polled this often, so that it can tell when the page was frozen. */
const IDLE_MS = 1000;
/** While there is any media, it is steered at least this often, even if no frame is drawn. */
const MEDIA_MS = 100;
/** A hidden page gets no animation frames, so after this long without one a poll plays the queue. */
const UNWATCHED_MS = 250;
/** A gap of this length between polls means that the page was frozen. */
const SLEEP_MS = 3000;

export interface DisplayStatus {
  width?: number;
  height?: number;
  density?: number;
  fps: number;
  hidden: boolean;
}

export interface SessionOptions {
  dial: Dial;
  assets: Assets<unknown>;
  /** Without a sink, videos and sounds are not played, and count as held. */
  media?: MediaSink;
  introduction: Introduction;
  /** This resume token is from before the page was reloaded. */
  token?: string;
  random(): number;
  /** The session calls this when something has arrived. */
  wake(): void;
}

export class Session {
  readonly connection: Connection;
  readonly playout: Playout;
  readonly inputState = new InputState(
    (type, ...fields) => this.connection.online && this.send(type, ...fields),
    () => this.describeShown(),
  );
  /** The server sent this page in its present run. */
  page: PageDetails | undefined;
  /** This names the client that the server takes this session for. */
  identity = "";
  /** The server waits for a capture with this id. */
  captureId: number | undefined;
  /** These are the fields of the last `offline` message, which the screen agent reads. */
  offline: unknown[] | undefined;
  token: string | undefined;
  display: DisplayStatus = { fps: 0, hidden: false };
  /** This is a name to flash over the picture. */
  identify: { text: string; until: number } | undefined;

  private readonly codec = new Codec();
  private run: string | undefined;
  private preloads: string[] = [];
  /** These are the ids of the fingers that are down on this connection. */
  private readonly fingers = new Set<number>();
  private sequence = 0;
  private ackedTick = 0;
  /** This is the last tick that brought a view or named an asset. The server waits to hear that it is ready. */
  private neededTick = 0;
  private sentStatus: { summary: string; readyTick?: number } = { summary: "" };
  private rttMs = 0;
  private pings = 0;
  /** These are the times at which each thing was last done. */
  private readonly last = { welcome: 0, ack: 0, ping: 0, status: 0, sweep: -Infinity, poll: Infinity, play: -Infinity };

  constructor(private readonly options: SessionOptions) {
    this.token = options.token;
    const events = {
      opened: () => this.sendHello(),
      received: (data: Uint8Array, now: number) => this.receive(data, now),
    };
    this.connection = new Connection(options.dial, events, options.random);
    this.playout = new Playout((id) => options.assets.coming(id));
  }

  /** Does what is due, and returns the latest time for the next poll. Call it after every wake too. */
  poll(now: number): number {
    const { connection, playout, last } = this;
    if (now - last.poll > SLEEP_MS) this.wake(now);
    last.poll = now;
    connection.poll(now);
    if (now - last.play >= UNWATCHED_MS) this.advance(now);
    else this.playMedia(now);
    const mediaDue = playout.media.inUse ? now + MEDIA_MS : Infinity;
    if (!connection.online) return Math.min(connection.due, mediaDue, now + IDLE_MS);
    if (now - last.sweep >= ASSET_SWEEP_MS) this.sweep(now);
    const retryDue = this.options.assets.poll(now);
    if (now >= this.pingDue) this.ping(now);
    if (now >= this.statusDue || (now === last.ping && now >= last.status + STATUS_PERIOD_MS)) this.sendStatus(now);
    for (const stream of playout.mirrors.takeResyncs(now)) this.send(Type.Resync, stream);
    // An acknowledgement that is nearly due is sent early if the radio is already awake for a ping or a status.
    const awake = now === last.ping || now === last.status;
    const early = awake && playout.completeTick !== this.ackedTick && now >= last.ack + this.ackPeriodMs / 2;
    if (early || now >= this.ackDue) this.acknowledge(now);
    return Math.min(
      connection.due,
      mediaDue,
      retryDue,
      this.pingDue,
      this.statusDue,
      this.ackDue,
      playout.mirrors.resyncDue,
    );
  }

  /** Plays up to now. `playout.showing` is then the picture. */
  advance(now: number): void {
    this.last.play = now;
    this.playout.advance(now);
    this.playMedia(now);
  }

  private playMedia(now: number): void {
    if (this.options.media) this.playout.playMedia(this.options.media, now);
  }

  /** Tells the session that the device woke or found a network, so its connection and clock need checking. */
  wake(now: number): void {
    this.connection.wake(now);
    this.pings = 0;
    this.last.ping = -Infinity;
  }

  /** Sends a batch of fingers, with what the last advance showed. Those from an earlier connection are left out. */
  touch(phase: Phase, fingers: Finger[]): void {
    if (!this.connection.online) return;
    const batch = fingers.filter(({ id }) => phase === Phase.Began || this.fingers.has(id));
    for (const { id } of batch) {
      if (phase === Phase.Began) this.fingers.add(id);
      else if (phase !== Phase.Moved) this.fingers.delete(id);
    }
    if (batch.length === 0) return;
    const points = batch.map(({ id, x, y }) => [id, x, y]);
    this.send(Type.Touch, ++this.sequence, phase, ...this.describeShown(), points);
  }

  /** Returns the tick, the two streams and the rectangle that the last advance showed. */
  private describeShown(): unknown[] {
    const { tick, stage, overlay, rect } = this.playout.showing;
    const watched = rect ? [rect.x, rect.y, rect.width, rect.height] : null;
    // A frame's new nodes, flags and jumps show up to a tick early. While they show, a touch names that frame's tick,
    // because at the tick before it the server would find the nodes elsewhere, or not at all.
    const touched = Math.max(Math.round(tick), stage?.mirror.abruptTick ?? 0, overlay?.mirror.abruptTick ?? 0);
    return [touched, stage?.mirror.stream ?? 0, overlay?.mirror.stream ?? 0, watched];
  }

  send(type: Type, ...fields: unknown[]): void {
    this.connection.send(this.codec.write(type, ...fields));
  }

  private sendHello(): void {
    const { width, height, density } = this.display;
    this.send(Type.Hello, {
      ...this.options.introduction,
      width,
      height,
      density,
      token: this.token,
      features: FEATURES,
    });
  }

  private receive(data: Uint8Array, now: number): void {
    try {
      this.playout.countBytes(data.length);
      for (const message of this.codec.read(data)) this.take(message, now);
    } catch (error) {
      console.warn("scenecast: the server sent something malformed", error);
      this.playout.mirrors.desyncs++;
      this.connection.drop(now);
    }
    this.options.wake();
  }

  private take(message: ServerMessage, now: number): void {
    const { playout } = this;
    if (message.type === Type.Bye) {
      this.connection.drop(now, message);
    } else if (message.type === Type.Welcome || !this.connection.online) {
      if (message.type === Type.Welcome && !this.connection.online) this.welcome(message, now);
    } else if (message.type === Type.Pong) {
      // A pong that answers no ping of this connection is ignored.
      if (message.sentMs < this.last.welcome || message.sentMs > now) return;
      this.rttMs = now - message.sentMs;
      playout.playhead.clock.sample(message.sentMs, message.serverMs, now);
    } else if (message.type === Type.Clock) {
      playout.playhead.setAnchor(message.tick, message.serverMs);
    } else if (message.type === Type.Preload) {
      this.preloads = message.assets;
      this.useAssets(message.assets, playout.completeTick + 1, now);
      playout.media.preload(message.media, playout.completeTick + 1);
    } else if (message.type === Type.Identify) {
      this.identify = { text: message.text, until: now + 1000 * clamp(message.seconds, 0, MAX_IDENTIFY_SECONDS) };
    } else if (message.type === Type.Listen || message.type === Type.Ask) {
      this.inputState.take(message);
    } else if (message.type === Type.Capture) {
      this.captureId = message.id;
    } else if (message.type === Type.Offline) {
      this.offline = message.fields;
    } else if (message.type === Type.Page) {
      this.page = message;
    } else if (message.type === Type.Touched) {
      playout.noteComplete(message.tick);
    } else {
      playout.take(message, now);
      if (message.type === Type.View) this.neededTick = Math.max(this.neededTick, message.tick);
      else if (message.type !== Type.Heartbeat) this.usePictures(message.sections, message.tick, now);
    }
  }

  private welcome({ id, token, run, hz }: Welcome, now: number): void {
    const newRun = run !== this.run;
    this.run = run;
    this.token = token;
    this.connection.welcome(now);
    this.playout.welcome(hz, newRun);
    this.options.assets.reconnected(newRun);
    if (newRun) [this.preloads, this.neededTick] = [[], 0];
    if (newRun) this.page = undefined;
    this.fingers.clear();
    this.identity = `${run} ${id}`;
    this.inputState.welcome(this.identity);
    this.ackedTick = this.playout.completeTick;
    this.sentStatus = { summary: "" };
    this.pings = 0;
    // The first acknowledgement goes at once, because it retires the old token.
    Object.assign(this.last, { welcome: now, ack: -Infinity, ping: -Infinity, status: -Infinity });
  }

  private usePictures(sections: unknown[], tick: number, now: number): void {
    const pictures = picturesIn(sections);
    if (pictures.length === 0) return;
    for (const whole of [true, false]) {
      const ids = pictures.filter((picture) => hasRenditions(picture) !== whole).map(({ asset }) => asset);
      this.useAssets(ids, tick, now, whole);
    }
  }

  private useAssets(assets: string[], tick: number, now: number, whole = true): void {
    if (assets.length === 0) return;
    this.options.assets.want(assets, now, tick, whole);
    this.neededTick = Math.max(this.neededTick, tick);
  }

  private sweep(now: number): void {
    this.options.assets.keepOnly(new Set([...this.preloads, ...this.playout.mirrors.assets()]), now);
    this.last.sweep = now;
  }

  private get pingDue(): number {
    const onWall = this.playout.playhead.fixedDelayMs !== undefined;
    const [burst, period] = onWall
      ? [WALL_PING_BURST, WALL_PING_PERIOD_MS]
      : [VIEWER_PING_BURST, VIEWER_PING_PERIOD_MS];
    return this.last.ping + (this.pings < burst ? BURST_PING_PERIOD_MS : this.slowed(period, LONGEST_PING_PERIOD_MS));
  }

  /** A client that the server writes to less often writes back less often too. */
  private slowed(periodMs: number, longestMs: number): number {
    return Math.min(periodMs * this.playout.playhead.ticksPerWrite, longestMs);
  }

  private ping(now: number): void {
    this.send(Type.Ping, now);
    this.pings++;
    this.last.ping = now;
  }

  private get ackPeriodMs(): number {
    return this.slowed(ACK_PERIOD_MS, LONGEST_ACK_PERIOD_MS);
  }

  /** An acknowledgement of nothing but heartbeats waits to share another message's write. */
  private get ackDue(): number {
    const { completeTick, frameTick } = this.playout;
    return completeTick !== this.ackedTick && frameTick > this.ackedTick ? this.last.ack + this.ackPeriodMs : Infinity;
  }

  private acknowledge(now: number): void {
    this.ackedTick = this.playout.completeTick;
    this.last.ack = now;
    this.send(Type.Ack, this.ackedTick);
  }

  /** This is the last tick whose assets are all held, if there is one. */
  private get readyTick(): number | undefined {
    const { assets, media } = this.options;
    const missing = Math.min(assets.firstMissingTick, media ? this.playout.media.firstMissingTick : Infinity);
    const tick = Math.min(this.playout.completeTick, missing - 1);
    return this.playout.keyed && tick >= 0 ? tick : undefined;
  }

  /** The scene or the operator acts on these parts of the status, so a change in them is sent at once. */
  private get urgentStatus(): Record<string, number | boolean | undefined> {
    const { width, height, density, hidden } = this.display;
    return {
      width,
      height,
      density,
      hidden,
      asset_errors: this.options.assets.errors + this.playout.media.failed,
      desyncs: this.playout.mirrors.desyncs,
    };
  }

  private get statusDue(): number {
    const { summary, readyTick = -1 } = this.sentStatus;
    const needed = Math.max(this.neededTick, this.playout.media.newestTick);
    const becameReady = readyTick < needed && (this.readyTick ?? -1) >= needed;
    const changed = becameReady || summary !== `${Object.values(this.urgentStatus)}`;
    // A status that says nothing new is sent only beside a ping.
    return changed ? this.last.status + STATUS_GAP_MS : Infinity;
  }

  private sendStatus(now: number): void {
    const { urgentStatus, readyTick } = this;
    this.send(Type.Status, { ...urgentStatus, ready_tick: readyTick, fps: this.display.fps, rtt: this.rttMs / 1000 });
    this.sentStatus = { summary: `${Object.values(urgentStatus)}`, readyTick };
    this.last.status = now;
  }
}
