// This is the browser's counterpart of client/core/mirrors.c.

import { type Frame, type Heartbeat, Type, type View } from "../protocol/messages";
import { Mirror } from "../protocol/mirror";
import { FIRST_RESYNC_MS, LONGEST_RESYNC_MS, RESYNC_RESET_MS } from "../protocol/timing";
import { Malformed } from "../protocol/wire";
import { backoff } from "./backoff";

class MirroredStream {
  readonly mirror = new Mirror();
  /** A mirror that awaits a key frame ignores deltas. One whose hash mismatched plays on until the key frame comes. */
  state: "awaiting key" | "synced" | "mismatched" = "awaiting key";
  /** The session must request a key frame, but not before `nextRequest`. */
  wantsKey = false;
  requests = 0;
  nextRequest = -Infinity;
}

export interface MirrorSet {
  view: View;
  stage?: Mirror;
  overlay?: Mirror;
}

/**
 * A session has two sets of mirrors: those of the newest view, and those on the display. They differ while a new view
 * waits for its key frames and assets, which is why a reload or a change of stage never flashes.
 */
export class Mirrors {
  /** The shown set outlasts a reload and a connection. */
  shown: MirrorSet | undefined;
  /** The shown set has changed. The owner clears this. */
  changed = false;
  hashChecks = 0;
  desyncs = 0;
  private view: View | undefined;
  private streams = new Map<number, MirroredStream>();

  /** After a welcome, every stream starts again with a key frame. */
  restart(): void {
    this.streams.clear();
    this.view = undefined;
  }

  /** Returns whether the server still sends frames for the mirror. */
  isLive(mirror: Mirror): boolean {
    return this.streams.get(mirror.stream)?.mirror === mirror;
  }

  /** A view has come that is not shown yet. */
  get waiting(): boolean {
    return this.view !== undefined && this.view !== this.shown?.view;
  }

  /** Yields the view that is shown, and one that waits to be. */
  *sets(): Generator<MirrorSet> {
    const { view, shown, streams } = this;
    if (shown) yield shown;
    if (view && this.waiting)
      yield { view, stage: streams.get(view.stream)?.mirror, overlay: streams.get(view.overlay)?.mirror };
  }

  *assets(): Generator<string> {
    const newest = [...this.streams.values()].map(({ mirror }) => mirror);
    for (const mirror of new Set([...newest, this.shown?.stage, this.shown?.overlay])) {
      if (mirror) yield* mirror.assets();
    }
  }

  takeView(view: View): void {
    const ids = [view.stream, view.overlay].filter((id) => id !== 0);
    this.streams = new Map(ids.map((id) => [id, this.streams.get(id) ?? new MirroredStream()]));
    this.view = view;
  }

  takeFrame(frame: Frame): void {
    const stream = this.streams.get(frame.stream);
    if (!stream || (frame.type === Type.Delta && stream.state === "awaiting key")) return;
    try {
      stream.mirror.apply(frame);
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      this.markDesynced(stream, "awaiting key");
      return;
    }
    this.changed ||= this.isShown(stream.mirror);
    if (frame.type === Type.Delta) return;
    stream.state = "synced";
    stream.wantsKey = false;
  }

  check({ hashes }: Heartbeat): void {
    for (const { stream: id, hash, second } of hashes) {
      const stream = this.streams.get(id);
      if (stream?.state !== "synced") continue;
      this.hashChecks++;
      if (stream.mirror.hash() !== hash || stream.mirror.secondHash() !== second)
        this.markDesynced(stream, "mismatched");
    }
  }

  /** Records that frames were dropped, so that every stream needs a key frame. */
  markLost(): void {
    for (const stream of this.streams.values()) {
      Object.assign(stream, { state: "awaiting key", wantsKey: true, requests: 0, nextRequest: -Infinity });
    }
  }

  /** Shows the newest view if it is ready. `loading` says whether an asset is neither held nor known to have failed. */
  settle(loading: (asset: string) => boolean): void {
    const { view, shown } = this;
    const streams = [...this.streams.values()];
    if (!view || view === shown?.view || streams.some(({ state }) => state === "awaiting key")) return;
    // When there is no old picture to keep, the new one is shown before its assets arrive.
    if (shown?.stage && streams.some(({ mirror }) => !this.isShown(mirror) && [...mirror.assets()].some(loading)))
      return;
    this.shown = {
      view,
      stage: this.streams.get(view.stream)?.mirror,
      overlay: this.streams.get(view.overlay)?.mirror,
    };
    this.changed = true;
  }

  /** This is when a key frame should next be requested. */
  get resyncDue(): number {
    return Math.min(
      ...[...this.streams.values()].map(({ wantsKey, nextRequest }) => (wantsKey ? nextRequest : Infinity)),
    );
  }

  /** Yields the streams whose key frames should be requested now. */
  *takeResyncs(now: number): Generator<number> {
    for (const [id, stream] of this.streams) {
      if (!stream.wantsKey || now < stream.nextRequest) continue;
      if (now - stream.nextRequest > RESYNC_RESET_MS) stream.requests = 0;
      stream.nextRequest = now + backoff(FIRST_RESYNC_MS, LONGEST_RESYNC_MS, stream.requests++);
      yield id;
    }
  }

  private isShown(mirror: Mirror): boolean {
    return mirror === this.shown?.stage || mirror === this.shown?.overlay;
  }

  private markDesynced(stream: MirroredStream, state: MirroredStream["state"]): void {
    if (!stream.wantsKey) this.desyncs++;
    stream.state = state;
    stream.wantsKey = true;
  }
}
