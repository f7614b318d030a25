// The element pool plays videos, and sounds that are too long to decode whole. As in client/view/media/videos.c, an
// element is not tied to a node: each use takes the one that is nearest to the position it needs. So a second element
// that waits at the start of a loop, or at the target of a seek, takes over without a gap.

import { MAX_PLAYING_VIDEOS } from "../protocol/props";
import { type Media, type MediaFile, positionOf } from "../protocol/resource";
import type { Texture } from "../render/texture";
import type { ListedMedia, MediaClock, MediaStatus } from "../session/media-list";
import { type ElementHooks, SteeredElement } from "./element";

/** The last videos of the preload list wait on their first frames. */
const PREPARED_PRELOADS = 2;
const MOST_ELEMENTS = 2 * MAX_PLAYING_VIDEOS;
const IDLE_MS = 2000;
/** A failed element is replaced after this long, in case it was the network that failed. */
const RETRY_MS = 10_000;
/** The start of a loop is prepared this many seconds before its end. */
const LOOP_LEAD_SECONDS = 1.5;
/** A smaller change of position is followed by the same element. */
const SEEK_SECONDS = 0.2;

interface Pooled {
  element: SteeredElement;
  /** In this round, the element plays this media. */
  playing?: Media;
  /** In this round, the element waits for a loop, a seek or a cue. */
  reserved: boolean;
  playedLastRound: boolean;
  usedAt: number;
  failedAt?: number;
}

export class ElementPool {
  /** Some video on the display is moving, so every animation frame must be drawn. */
  moving = false;
  private pool: Pooled[] = [];
  private clock: MediaClock | undefined;
  private running = false;
  /** These files were on the display in the last paint. */
  private painted = new Set<string>();
  /** A file stays here until an element plays it again, so that its error is counted between tries. */
  private readonly failures = new Set<string>();

  constructor(private readonly hooks: ElementHooks) {}

  beginPaint(): void {
    this.painted = new Set();
  }

  /** Returns the frame of a video that is on the display, or undefined if it has none yet. */
  frame(media: Media, size: { width: number; height: number }): Texture | undefined {
    this.painted.add(media.file.asset);
    return (this.pool.find(({ playing }) => playing === media) ?? this.follow(media, 0))?.element.picture(size);
  }

  status(file: MediaFile): MediaStatus {
    if (this.failures.has(file.asset)) return "failed";
    const own = this.of(file);
    return own.length === 0 || own.some(({ element }) => element.ready || element.hasPicture) ? "held" : "coming";
  }

  /** Starts a round. An item plays if its volume is above 0 or its file is on the display. */
  play(clock: MediaClock | undefined, items: ListedMedia[], upcoming: Media[], preloaded: MediaFile[]): void {
    this.running = clock !== undefined;
    this.clock = clock ?? this.clock;
    this.moving = false;
    if (document.hidden) this.painted.clear();
    this.retire();
    for (const each of this.pool)
      Object.assign(each, { playedLastRound: !!each.playing, playing: undefined, reserved: false });
    const active = items.filter(({ media, volume }) => volume > 0 || this.painted.has(media.file.asset));
    for (const { media, volume } of active.sort((a, b) => b.volume - a.volume)) this.follow(media, volume);
    for (const media of upcoming) this.prepareSeek(media);
    for (const { media } of active) this.prepareLoop(media);
    for (const file of preloaded.filter(({ hasVideo }) => hasVideo).slice(-PREPARED_PRELOADS)) {
      if (!this.of(file).some(({ playing, reserved }) => playing || reserved)) this.prepare(file, 0, 0, Infinity);
    }
    for (const { element, playing, reserved } of this.pool) if (!playing && !reserved) element.pause();
  }

  private get time(): number {
    const { at = 0, time = 0 } = this.clock ?? {};
    return this.running ? time + (performance.now() - at) / 1000 : time;
  }

  private positionOf(media: Media, time = this.time): number {
    return this.clock ? positionOf(media, time, this.clock.hz) : media.position;
  }

  private of({ asset }: MediaFile): Pooled[] {
    return this.pool.filter(({ element }) => element.file.asset === asset);
  }

  private freeOf(file: MediaFile): Pooled[] {
    return this.of(file).filter(({ playing, reserved }) => !playing && !reserved);
  }

  private retire(): void {
    const now = performance.now();
    this.pool = this.pool.filter((each) => {
      const { element } = each;
      if (element.failed) each.failedAt ??= now;
      if (element.failed) this.failures.add(element.file.asset);
      // An element that failed in mid-file keeps its picture up, and loads the file again by itself.
      const stuck = now - (each.failedAt ?? now) > RETRY_MS && !element.hasPicture;
      const keep = !stuck && (each.playing !== undefined || each.reserved || now - each.usedAt < IDLE_MS);
      if (!keep) element.destroy();
      return keep;
    });
  }

  private open(file: MediaFile): Pooled | undefined {
    if (this.pool.length >= MOST_ELEMENTS) {
      const idle = this.pool.findIndex(
        ({ playing, reserved, playedLastRound }) => !playing && !reserved && !playedLastRound,
      );
      if (idle < 0) return undefined;
      this.pool.splice(idle, 1)[0].element.destroy();
    }
    const element = new SteeredElement(file, this.hooks);
    element.video.addEventListener("loadeddata", () => this.of(file).length === 1 && this.failures.delete(file.asset));
    this.pool.push({ element, reserved: false, playedLastRound: false, usedAt: performance.now() });
    return this.pool[this.pool.length - 1];
  }

  /** The best element is one that is at the position. Otherwise the one that was showing keeps its frame up. */
  private choose(file: MediaFile, position: number): Pooled | undefined {
    const cost = ({ element, playedLastRound }: Pooled): number => {
      const distance = Math.abs(element.video.currentTime - position);
      if (element.ready && !element.failed && distance < SEEK_SECONDS) return distance - (playedLastRound ? 0.1 : 0);
      return playedLastRound ? 1 + distance / file.duration : 3;
    };
    return this.freeOf(file).sort((a, b) => cost(a) - cost(b))[0] ?? this.open(file);
  }

  private follow(media: Media, volume: number): Pooled | undefined {
    const time = this.time;
    const position = this.positionOf(media, time);
    const inStep = ({ playing }: Pooled): boolean => !!playing && this.positionOf(playing, time) === position;
    const shared = this.of(media.file).find(inStep);
    if (shared) return shared;
    if (this.pool.filter(({ playing }) => playing).length >= MAX_PLAYING_VIDEOS) return undefined;
    const chosen = this.choose(media.file, position);
    if (!chosen) return undefined;
    const rate = this.running ? media.rate : 0;
    Object.assign(chosen, { playing: media, usedAt: performance.now() });
    chosen.element.follow(position, rate, volume);
    const moves = (rate > 0 && position < media.file.duration) || !chosen.element.video.paused;
    this.moving ||= moves && media.file.hasVideo && this.painted.has(media.file.asset);
    return chosen;
  }

  private prepare(file: MediaFile, position: number, rate: number, seconds: number): void {
    const distance = ({ element }: Pooled): number => Math.abs(element.video.currentTime - position);
    const usable = this.freeOf(file).filter(({ element }) => !(element.failed && element.hasPicture));
    const spare = usable.sort((a, b) => distance(a) - distance(b))[0] ?? this.open(file);
    if (!spare) return;
    Object.assign(spare, { reserved: true, usedAt: performance.now() });
    spare.element.prepare(position, rate, seconds);
  }

  private prepareLoop(media: Media): void {
    const seconds = (media.file.duration - this.positionOf(media)) / media.rate;
    const busy = this.of(media.file).some(({ reserved }) => reserved);
    if (media.loop && seconds < LOOP_LEAD_SECONDS && !busy) this.prepare(media.file, 0, media.rate, seconds);
  }

  /** Only a file that is playing here has its seeks prepared, one at a time, since a tween seeks on every tick. */
  private prepareSeek(media: Media): void {
    if (!this.clock) return;
    const then = media.tick / this.clock.hz;
    const own = this.of(media.file);
    const positions = own.flatMap(({ playing }) => (playing ? this.positionOf(playing, then) : []));
    const isSeek = positions.length > 0 && positions.every((each) => Math.abs(each - media.position) > SEEK_SECONDS);
    if (isSeek && !own.some(({ reserved }) => reserved))
      this.prepare(media.file, media.position, media.rate, then - this.time);
  }
}
