// A browser plays a <video> by a clock of its own. This file steers one to follow the scene's clock instead.

import { clamp } from "../protocol/clamp";
import { fileNameOf, type MediaFile } from "../protocol/resource";
import { Texture } from "../render/texture";

/** An element that is further out than this many seconds seeks. A nearer one runs fast or slow until it is right. */
const SEEK_SECONDS = 0.3;
/** A smaller error is left alone, since each change of rate costs the browser some smoothness. */
const TOLERANCE_SECONDS = 0.008;
/** An error is corrected over about this many seconds, at most by these fractions of the rate. The ear notices more. */
const CORRECTION_SECONDS = 0.2;
const MOST_CORRECTION = { silent: 0.5, audible: 0.1 };
const STEERING_PERIOD_MS = 100;
/** An element starts to move about this long after it is told to play. */
const START_SECONDS = 0.03;
/** Browsers refuse slower rates, so below this one an element is paused and moved by seeking. */
const SLOWEST_RATE = 0.1;
/** A paused element is put this far into its frame, because some browsers round the position down. */
const INTO_FRAME_SECONDS = 0.001;
/** WebKit may report a seek as done before it has the frame, so the picture is taken again after each of these delays. */
const SECOND_LOOKS_MS = [100, 400, 1500, 5000];
/** A seek that left a paused element this many seconds out is tried again after this long. */
const LOST_SEEK = { seconds: 0.05, ms: 2000 };
/** An element that fails in mid-file is loaded again after this long, by when the clock may have passed the damage. */
const RELOAD_MS = 2000;

export interface ElementHooks {
  /** The element has a new picture or a new state. */
  changed(): void;
  /** The browser would not let the element play with sound. */
  refused(): void;
}

export class SteeredElement {
  readonly video = document.createElement("video");
  private texture: Texture | undefined;
  /** The texture does not show the element's present frame. */
  private stale = true;
  /** A seek aims this many seconds ahead of the clock, which is a little more than the last one took. */
  private lead = 0.15;
  private soughtAt = 0;
  private soughtPosition = Number.NaN;
  private secondLooks: number[] = [];
  private steeredAt = -Infinity;
  private failedAt = 0;

  constructor(
    readonly file: MediaFile,
    private readonly hooks: ElementHooks,
  ) {
    const { video } = this;
    const src = `assets/${fileNameOf(file)}`;
    Object.assign(video, { muted: true, playsInline: true, preload: "auto", disableRemotePlayback: true, src });
    video.onloadeddata = video.oncanplay = video.onended = () => this.changed();
    video.onerror = () => {
      if (!this.failedAt) console.warn(`scenecast: cannot play all of ${src}`, video.error?.message);
      this.failedAt = performance.now();
      this.changed();
    };
    video.onseeked = () => {
      this.lead = clamp((1.5 * (performance.now() - this.soughtAt)) / 1000 + 0.05, 0.1, 3);
      this.secondLooks.forEach(clearTimeout);
      this.secondLooks = SECOND_LOOKS_MS.map((ms) => setTimeout(() => this.changed(), ms));
      this.changed();
    };
  }

  /** The element has the frame for its position. */
  get ready(): boolean {
    return this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA && !this.video.seeking;
  }

  /** A browser that knows the sound's codec but not the picture's reports no error, and plays without a picture. */
  get failed(): boolean {
    const { error, readyState, videoWidth } = this.video;
    return error !== null || (this.file.hasVideo && readyState >= HTMLMediaElement.HAVE_CURRENT_DATA && !videoWidth);
  }

  get hasPicture(): boolean {
    return this.texture !== undefined;
  }

  /** Returns the present frame. While the element seeks, or after an error, that is the last frame which it had. */
  picture({ width, height }: { width: number; height: number }): Texture | undefined {
    const { video } = this;
    if (!this.ready || this.failed || !(this.stale || !video.paused)) return this.texture;
    this.texture ??= new Texture(video, width, height);
    this.texture.changed = true;
    this.stale = !video.paused;
    return this.texture;
  }

  /** Follows a position that moves at `rate`. A rate of 0 holds the frame there. */
  follow(position: number, rate: number, volume: number): void {
    const { video } = this;
    if (video.muted !== (volume === 0)) video.muted = volume === 0;
    if (volume > 0 && video.volume !== volume) video.volume = volume;
    if (video.error && this.hasPicture && rate > 0 && performance.now() - this.failedAt > RELOAD_MS) {
      this.soughtPosition = Number.NaN;
      video.load();
    }
    if (video.readyState < HTMLMediaElement.HAVE_METADATA || video.error) return;
    const end = Math.min(this.file.duration, video.duration) - 2 * INTO_FRAME_SECONDS;
    if (rate < SLOWEST_RATE || position >= end) {
      // An element that is about to end plays out. It then seeks its last frame, which a busy browser may drop.
      const playsOut = !video.paused && !video.ended && video.currentTime > end - SEEK_SECONDS / 2;
      if (!(position >= end && rate > 0 && playsOut)) this.hold(Math.min(position, end));
      return;
    }
    if (video.seeking) return;
    const behind = (position - video.currentTime) / rate;
    const waiting = video.paused && video.currentTime > 0 && behind < 0 && this.isAt(this.soughtPosition);
    if (Math.abs(behind) > SEEK_SECONDS + (waiting ? this.lead : 0)) {
      // The clock runs on during a seek, so the element goes ahead of it and waits there.
      this.hold(Math.min(position + this.lead * rate, end));
    } else if (!video.paused) {
      this.steer(behind, rate);
    } else if (behind > -START_SECONDS && !video.ended) {
      this.start(rate);
    }
  }

  /** Waits on a frame, and starts in time to be moving when `seconds` have passed. */
  prepare(position: number, rate: number, seconds: number): void {
    if (!this.video.muted) this.video.muted = true;
    if (this.video.readyState < HTMLMediaElement.HAVE_METADATA) return;
    if (rate < SLOWEST_RATE || seconds > START_SECONDS) this.hold(position);
    else if (this.video.paused && this.ready && this.isAt(position)) this.start(rate);
  }

  pause(): void {
    if (!this.video.paused) this.video.pause();
  }

  destroy(): void {
    const { video } = this;
    video.onloadeddata = video.oncanplay = video.onended = video.onerror = video.onseeked = null;
    this.secondLooks.forEach(clearTimeout);
    video.removeAttribute("src");
    video.load(); // This frees the decoder and ends the download.
    this.texture?.destroy();
  }

  private changed(): void {
    this.stale = true;
    this.hooks.changed();
  }

  private isAt(position: number): boolean {
    return Math.abs(this.video.currentTime - position) < 2 * INTO_FRAME_SECONDS;
  }

  private hold(position: number): void {
    this.pause();
    // A browser may report another position than the one sought, so the same seek is repeated only if it was lost.
    const lost =
      Math.abs(this.video.currentTime - position) > LOST_SEEK.seconds &&
      performance.now() - this.soughtAt > LOST_SEEK.ms;
    if (this.video.seeking || (position === this.soughtPosition && !lost) || (position === 0 && this.isAt(0))) return;
    [this.soughtPosition, this.soughtAt] = [position, performance.now()];
    this.video.currentTime = position + INTO_FRAME_SECONDS;
  }

  private start(rate: number): void {
    this.soughtPosition = Number.NaN;
    this.steeredAt = performance.now();
    this.setRate(rate, rate);
    this.video.play().catch((error: DOMException) => {
      if (error.name === "NotAllowedError" && !this.video.muted) this.hooks.refused();
    });
  }

  private steer(behind: number, rate: number): void {
    if (performance.now() - this.steeredAt < STEERING_PERIOD_MS) return;
    this.steeredAt = performance.now();
    const most = this.video.muted ? MOST_CORRECTION.silent : MOST_CORRECTION.audible;
    const correction = Math.abs(behind) < TOLERANCE_SECONDS ? 0 : clamp(behind / CORRECTION_SECONDS, -most, most);
    this.setRate(rate, Math.max(rate * (1 + correction), SLOWEST_RATE));
  }

  /** The scene's rate changes the pitch, as in the SDL viewer. A mere correction must not. */
  private setRate(sceneRate: number, rate: number): void {
    if (this.video.preservesPitch !== (sceneRate === 1)) this.video.preservesPitch = sceneRate === 1;
    if (this.video.playbackRate !== rate) this.video.playbackRate = rate;
  }
}
