import { type Frame, type Heartbeat, Type, type View } from "../protocol/messages";
import { Mirror } from "../protocol/mirror";
import { Malformed } from "../protocol/wire";
import type { Layer, Showing } from "./showing";

/** More than any delay needs at the highest tick rate. Past it the oldest are applied early. */
const MOST_QUEUED = 4096;
/** A new stage waits this long for its images, behind the old picture. */
const LONGEST_HOLD_MS = 10_000;

export type Cue = Frame | View | Heartbeat;

export interface PlayoutHooks {
  /** Whether the image is neither held nor known to have failed. */
  coming(asset: string): boolean;
  /** The stream's mirror differs from the server's, or cannot go on. */
  desync(stream: number): void;
}

interface Scene {
  view: View;
  stage?: Mirror;
  overlay?: Mirror;
}

/** Holds frames and views until their tick is due, applies them, and says what to show. */
export class Playout {
  /** The picture is not what it was when this was last cleared. */
  changed = false;
  hashChecks = 0;
  private queue: Cue[] = [];
  private readonly mirrors = new Map<number, Mirror>();
  private view: View | undefined;
  private waitingSince: number | undefined;
  /** It keeps its own mirrors, so the picture outlasts a reload or a connection. */
  private shown: Scene | undefined;
  private current: Showing = { rotate: 0, transparent: false, tick: 0 };

  constructor(private readonly hooks: PlayoutHooks) {}

  get showing(): Showing {
    return this.current;
  }

  /** Whether a view has been shown yet. */
  get started(): boolean {
    return this.shown !== undefined;
  }

  /** Whether the picture will change with time alone. */
  get busy(): boolean {
    const gliding = (layer?: Layer): boolean => layer !== undefined && layer.blend < 1;
    const { stage, overlay } = this.current;
    return gliding(stage) || gliding(overlay) || this.queue.some(({ type }) => type !== Type.Heartbeat);
  }

  /** For a new connection, whose streams start from key frames. */
  restart(): void {
    this.queue = [];
    this.mirrors.clear();
    this.view = undefined;
    this.waitingSince = undefined;
  }

  push(cue: Cue): void {
    if (this.queue.push(cue) > MOST_QUEUED) this.playQueue(MOST_QUEUED / 2);
  }

  *assets(): Generator<string> {
    for (const mirror of new Set([...this.mirrors.values(), this.shown?.stage, this.shown?.overlay])) {
      if (mirror) yield* mirror.assets();
    }
  }

  /** Plays up to `tick`. `complete` is the last tick whose frames have all come. */
  advance(tick: number, complete: number, now: number): void {
    const early = this.queue.findIndex((cue) => cue.tick > Math.ceil(tick));
    this.playQueue(early < 0 ? this.queue.length : early);
    if (this.view && this.view !== this.shown?.view) this.swapIfReady(this.view, now);
    if (!this.shown) return;
    const { view, stage, overlay } = this.shown;
    const last = this.current;
    const { rect, rotate, transparent, screen, notice } = view;
    this.current = {
      ...{ rect, rotate, transparent, screen, notice },
      stage: this.layer(stage, tick),
      overlay: this.layer(overlay, tick),
      tick: Math.max(0, Math.min(tick, complete)),
    };
    this.changed ||= last.stage?.blend !== this.current.stage?.blend;
    this.changed ||= last.overlay?.blend !== this.current.overlay?.blend;
  }

  private layer(mirror: Mirror | undefined, tick: number): Layer | undefined {
    if (!mirror) return undefined;
    // A mirror of an earlier connection counts other ticks, and stands still.
    const gliding = mirror.motion.moving && this.mirrors.get(mirror.stream) === mirror;
    return { mirror, blend: gliding ? Math.max(0, Math.min(tick - mirror.tick + 1, 1)) : 1 };
  }

  private playQueue(count: number): void {
    for (const cue of this.queue.splice(0, count)) {
      if (cue.type === Type.View) this.takeView(cue);
      else if (cue.type === Type.Heartbeat) this.check(cue);
      else this.takeFrame(cue);
    }
  }

  private takeView(view: View): void {
    for (const stream of this.view ? [this.view.stream, this.view.overlay] : []) {
      if (stream !== view.stream && stream !== view.overlay) this.mirrors.delete(stream);
    }
    this.view = view;
  }

  private takeFrame(frame: Frame): void {
    const mirror = this.mirrors.get(frame.stream) ?? new Mirror();
    try {
      mirror.apply(frame);
      this.mirrors.set(frame.stream, mirror);
      this.changed ||= mirror === this.shown?.stage || mirror === this.shown?.overlay;
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      this.hooks.desync(frame.stream);
    }
  }

  private check({ tick, hashes }: Heartbeat): void {
    for (const { stream, hash } of hashes) {
      const mirror = this.mirrors.get(stream);
      if (!mirror || mirror.tick > tick) continue;
      this.hashChecks++;
      if (mirror.hash() !== hash) this.hooks.desync(stream);
    }
  }

  private swapIfReady(view: View, now: number): void {
    const [stage, overlay] = [this.mirrors.get(view.stream), this.mirrors.get(view.overlay)];
    if ((view.stream !== 0 && !stage) || (view.overlay !== 0 && !overlay)) return;
    this.waitingSince ??= now;
    const { shown } = this;
    const incoming = [stage, overlay].filter((mirror) => mirror !== shown?.stage && mirror !== shown?.overlay);
    const loading = incoming.some((mirror) => mirror && [...mirror.assets()].some((id) => this.hooks.coming(id)));
    // With no picture to keep, what there is shows at once.
    if (loading && (shown?.stage || shown?.overlay) && now - this.waitingSince < LONGEST_HOLD_MS) return;
    this.shown = { view, stage, overlay };
    this.waitingSince = undefined;
    this.changed = true;
  }
}
