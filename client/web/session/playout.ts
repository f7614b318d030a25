// This is the browser's counterpart of client/core/playout.c.

import { clamp } from "../protocol/clamp";
import { type Frame, type Heartbeat, Type, type View } from "../protocol/messages";
import type { Mirror } from "../protocol/mirror";
import { CLOCK_WAIT_MS, MAX_OVERDUE_MS, MAX_PLAYOUT_QUEUE_BYTES, MAX_VIEW_DELAY_SECONDS } from "../protocol/timing";
import { MediaList, type MediaSink } from "./media-list";
import { type MirrorSet, Mirrors } from "./mirrors";
import { Playhead } from "./playhead";
import type { Layer, Showing } from "./showing";

export type TimedMessage = Frame | View | Heartbeat;

/** The playout turns the server's messages into a picture. They wait in a queue until the playhead reaches their tick. */
export class Playout {
  /** The picture has changed. The owner clears this. */
  changed = false;
  playhead = new Playhead(60);
  readonly mirrors = new Mirrors();
  readonly media = new MediaList();
  /** Every frame up to this tick has arrived. */
  completeTick = 0;
  /** This is the newest tick of any frame. */
  frameTick = 0;
  /** This is the newest tick of any frame or heartbeat. */
  private newestTick = 0;
  private shownTick = 0;
  /** The picture is from an earlier server run, whose ticks the clock does not count. */
  private outdated: MirrorSet | undefined;
  /** `bytesBefore` counts the bytes received up to and including the WebSocket message that carried an entry. */
  private queue: { message: TimedMessage; arrived: number; bytesBefore: number }[] = [];
  private bytesReceived = 0;
  /** The queue overflowed, so frames are dropped until the next advance. */
  private lost = false;
  private newestView: View | undefined;
  /** For each stream of the newest view, this has the tick of its newest frame and whether a key frame has come. */
  private arrivals = new Map<number, { tick: number; keyed: boolean }>();
  private current: Showing = { rotate: 0, transparent: false, tick: 0 };

  /** `loading` says whether an asset is neither held nor known to have failed. */
  constructor(private readonly loading: (asset: string) => boolean) {}

  get showing(): Showing {
    return this.current;
  }

  /** A view has been shown. */
  get started(): boolean {
    return this.mirrors.shown !== undefined;
  }

  /** A view and its key frames have arrived on this connection. */
  get keyed(): boolean {
    return this.newestView !== undefined && [...this.arrivals.values()].every(({ keyed }) => keyed);
  }

  /** The picture will change with time alone. */
  get busy(): boolean {
    const gliding = (layer?: Layer): boolean => layer !== undefined && layer.blend < 1;
    const { stage, overlay } = this.current;
    return gliding(stage) || gliding(overlay) || this.queue.some(({ message }) => message.type !== Type.Heartbeat);
  }

  welcome(hz: number, newRun: boolean): void {
    if (newRun) {
      this.playhead = new Playhead(hz);
      this.completeTick = this.frameTick = this.newestTick = this.shownTick = 0;
      this.outdated = this.mirrors.shown;
    }
    this.media.restart(newRun);
    this.queue = [];
    this.lost = false;
    this.newestView = undefined;
    this.arrivals.clear();
    this.mirrors.restart();
  }

  /** Counts a WebSocket message towards the queue's limit, before its messages are taken. */
  countBytes(bytes: number): void {
    this.bytesReceived += bytes;
  }

  noteComplete(tick: number): void {
    this.newestTick = Math.max(this.newestTick, tick);
    this.completeTick = Math.max(this.completeTick, tick);
  }

  take(message: TimedMessage, now: number): void {
    if (message.type === Type.View) this.noteView(message);
    else if (message.type === Type.Heartbeat) this.noteComplete(message.tick);
    else this.noteFrame(message, now);
    this.lost ||= this.overflowing(now);
    if (this.lost) this.queue = [];
    else this.queue.push({ message, arrived: now, bytesBefore: this.bytesReceived });
  }

  /** Plays up to now. */
  advance(now: number): void {
    const { mirrors } = this;
    if (this.lost && this.newestView) mirrors.takeView(this.newestView);
    if (this.lost) mirrors.markLost();
    this.lost = false;
    this.playDueMessages(now);
    mirrors.settle(this.loading);
    if (!mirrors.shown) return;
    const { view, stage, overlay } = mirrors.shown;
    const { rect, rotate, transparent, screen, notice } = view;
    const last = this.current;
    this.current = {
      ...{ rect, rotate, transparent, screen, notice },
      stage: this.layer(stage),
      overlay: this.layer(overlay),
      tick: this.shownTick,
    };
    this.changed ||= mirrors.changed || last.stage?.blend !== this.current.stage?.blend;
    this.changed ||= last.overlay?.blend !== this.current.overlay?.blend;
    mirrors.changed = false;
  }

  /** Hands the sink the videos and sounds of this instant. */
  playMedia(sink: MediaSink, now: number): void {
    const { shown } = this.mirrors;
    if (!this.media.inUse || !shown) return;
    const clock = shown === this.outdated ? undefined : this.playhead.mediaClock(now);
    const settings = { clock, volume: clamp(shown.view.volume, 0, 1), audioDelay: shown.view.audioDelay };
    this.media.update(sink, [shown.stage, shown.overlay], Math.ceil(this.shownTick), settings);
  }

  private noteView(view: View): void {
    const ids = [view.stream, view.overlay].filter((id) => id !== 0);
    this.arrivals = new Map(ids.map((id) => [id, this.arrivals.get(id) ?? { tick: 0, keyed: false }]));
    this.newestView = view;
    this.playhead.ticksPerWrite = view.rate ? Math.ceil(this.playhead.hz / view.rate) : 1;
    const delay = view.delaySeconds;
    this.playhead.fixedDelayMs = delay === undefined ? undefined : 1000 * clamp(delay, 0, MAX_VIEW_DELAY_SECONDS);
  }

  private noteFrame({ type, stream, tick, sections }: Frame, now: number): void {
    this.media.addFrame(sections, stream, tick, this.newestView?.tick ?? 0);
    const arrival = this.arrivals.get(stream);
    if (arrival) Object.assign(arrival, { tick, keyed: arrival.keyed || type === Type.Key });
    // The first frames after a view are old ones, so their lateness says nothing about the connection.
    const live = type === Type.Delta && tick > Math.max(this.newestView?.tick ?? 0, this.newestTick);
    if (live) this.playhead.noteFrame(tick, now);
    this.frameTick = Math.max(this.frameTick, tick);
    // A tick is complete when the frames of both streams have come.
    this.noteComplete([...this.arrivals.values()].every((each) => each.tick >= tick) ? tick : tick - 1);
    this.newestTick = Math.max(this.newestTick, tick);
  }

  private overflowing(now: number): boolean {
    const [first] = this.queue;
    if (!first) return false;
    const overdue = now - first.arrived > this.playhead.delayMs + MAX_OVERDUE_MS;
    return overdue || this.bytesReceived - first.bytesBefore > MAX_PLAYOUT_QUEUE_BYTES;
  }

  /** The tick that is shown never goes back, and never passes what has arrived. A backlog is skipped, not played. */
  private playDueMessages(now: number): void {
    const { known } = this.playhead;
    // A saturated connection may let no pong through, and a jerky picture is better than none.
    if (!known && now - (this.queue[0]?.arrived ?? now) <= CLOCK_WAIT_MS) return;
    const due = known ? Math.max(this.playhead.advance(now), this.shownTick) : Infinity;
    const early = this.queue.findIndex(({ message }) => message.tick > Math.ceil(due));
    for (const { message } of this.queue.splice(0, early < 0 ? this.queue.length : early)) {
      if (message.type === Type.View) this.mirrors.takeView(message);
      else if (message.type === Type.Heartbeat) this.mirrors.check(message);
      else this.mirrors.takeFrame(message);
    }
    this.shownTick = Math.min(due, this.newestTick);
  }

  private layer(mirror: Mirror | undefined): Layer | undefined {
    if (!mirror) return undefined;
    // A mirror from an earlier connection may count other ticks, so it stands still.
    const gliding = mirror.motion.moving && this.mirrors.isLive(mirror);
    return { mirror, blend: gliding ? clamp(this.shownTick - mirror.tick + 1, 0, 1) : 1 };
  }
}
