import {
  ASSET_DOWNLOADS,
  ASSET_FIRST_RETRY_MS,
  ASSET_KEEP_MS,
  ASSET_LONGEST_RETRY_MS,
  ASSET_TRIES,
  SURVEY_PERIOD_MS,
  SURVEY_WAIT_MS,
} from "../protocol/timing";
import { backoff } from "./backoff";
import { Claim, rank, type SurveyVisitor, shareBudget } from "./budget";

/** However large the scene, planning takes at most a twentieth of the time, or a third while images are arriving. */
const REST_PER_PLANNING_TIME = { moving: 20, loading: 2 };
/** Images are decoded side by side until they add up to this many pixels. */
const DECODING_PIXELS = 8_000_000;
/** An image of unknown size is taken to have this many pixels for each byte of its file, as a smooth photo has. */
const PIXELS_PER_BYTE = 25;
const MAX_DECODES = 32;

export interface AssetLoader<Image> {
  /** Fetches a file by the part of its URL that follows `assets/`. */
  load(name: string): Promise<Blob>;
  /** With a `size`, the image may be shrunk to that. Without this hook, the file stands for the image. */
  decode?(file: Blob, size?: { width: number; height: number }): Promise<Image & { width: number; height: number }>;
  release(image: Image): void;
  /** This is called after each download and each decoding, whether it succeeded or failed. */
  settled(): void;
  survey?(visit: SurveyVisitor): void;
  /** The decoded images may take this many bytes. */
  budget?: number;
}

class TrackedAsset<Image> extends Claim {
  readonly files = new Map<number, Blob>();
  image: Image | undefined;
  failures = 0;
  busy = false;
  /** After a failure this is undefined until the next poll, which knows the time. */
  retryAt: number | undefined = 0;
  usedAt = 0;

  /** `tick` is the first tick that named the asset. */
  constructor(
    readonly id: string,
    public tick: number,
    readonly wantedAt: number,
  ) {
    super();
  }

  /** Returns the level of the smallest file that the planned image can be decoded from. An enlarged one is an SVG. */
  get sourceLevel(): number {
    const usable = [...this.files.keys()].filter((level) => level >= 0 && level < this.plannedLevel);
    if (this.files.has(this.plannedLevel) || this.plannedLevel < 0) return this.plannedLevel;
    return usable.length > 0 ? Math.max(...usable) : this.whole ? 0 : this.plannedLevel;
  }
}

/**
 * The asset tracker holds the images that streams and preloads name. The browser keeps their files, and as many as fit
 * a budget are decoded: first those that show, then those nearest the screen, then those that are preloaded.
 */
export class Assets<Image> {
  private readonly entries = new Map<string, TrackedAsset<Image>>();
  /** The session still waits for these entries, which are loading or have failed. */
  private readonly missing = new Map<string, TrackedAsset<Image>>();
  private downloads = 0;
  private decodingPixels = 0;
  /** The next plan is due at this time, but is not made before `earliestPlan`. */
  private planDue = Infinity;
  private earliestPlan = 0;
  private nextSurvey = -Infinity;

  constructor(private readonly loader: AssetLoader<Image>) {}

  /** This counts the assets that are in use and have failed. */
  get errors(): number {
    return [...this.missing.values()].filter(({ failures }) => failures >= ASSET_TRIES).length;
  }

  /** This is the first tick that names an asset which is not held, or Infinity. */
  get firstMissingTick(): number {
    return [...this.missing.values()].reduce((first, { tick }) => Math.min(first, tick), Infinity);
  }

  /** Returns the decoded image, at whichever level there is. The image then counts as being on the screen. */
  get(id: string): Image | undefined {
    const entry = this.entries.get(id);
    if (!entry) return undefined;
    entry.drawn = true;
    if (!entry.image && entry.distance > 0) this.planDue = -Infinity;
    return entry.image;
  }

  /** Returns whether the asset is neither held nor known to have failed. */
  coming(id: string): boolean {
    return (this.missing.get(id)?.failures ?? Infinity) < ASSET_TRIES;
  }

  /**
   * Records that the assets are in use. The server counts them as needed from `tick` on. Unless they are `whole`, they
   * have renditions, and are fetched only when a survey finds them near the screen.
   */
  want(ids: Iterable<string>, now: number, tick = 0, whole = true): void {
    for (const id of ids) {
      const known = this.entries.get(id);
      const entry = known ?? new TrackedAsset<Image>(id, tick, now);
      entry.usedAt = now;
      if (known && (known.whole || !whole)) continue;
      if (!this.missing.has(id)) entry.tick = tick;
      entry.whole = whole;
      this.entries.set(id, entry);
      this.missing.set(id, entry);
      this.planDue = -Infinity;
    }
    this.poll(now);
  }

  /** Releases the assets that are not among `ids`, once they have been unused for ASSET_KEEP_MS. */
  keepOnly(ids: Iterable<string>, now: number): void {
    this.want(ids, now, 0, false);
    for (const [id, entry] of this.entries) {
      if (entry.busy || now - entry.usedAt <= ASSET_KEEP_MS) continue;
      this.release(entry);
      this.entries.delete(id);
      this.missing.delete(id);
      this.planDue = -Infinity;
    }
  }

  /** The server is back, so failed downloads are retried at once. A new run counts ticks from 0 again. */
  reconnected(newRun: boolean): void {
    for (const entry of this.entries.values()) Object.assign(entry, { retryAt: 0, tick: newRun ? 0 : entry.tick });
    this.planDue = -Infinity;
  }

  /** The picture has changed, so another survey is due soon. */
  moved(): void {
    if (this.entries.size > 0) this.planDue = Math.min(this.planDue, this.nextSurvey);
  }

  /** Starts what is due, and returns when to poll again. Call it after `settled` too. */
  poll(now: number): number {
    if (now >= Math.max(this.planDue, this.earliestPlan)) {
      const start = performance.now();
      this.plan(now);
      const took = performance.now() - start;
      this.earliestPlan = this.loader.survey && took > 1 ? now + took * REST_PER_PLANNING_TIME.loading : 0;
      this.nextSurvey = now + Math.max(SURVEY_PERIOD_MS, took * REST_PER_PLANNING_TIME.moving);
    }
    return Math.max(this.planDue, this.earliestPlan);
  }

  private plan(now: number): void {
    this.planDue = Infinity;
    const ranked = rank(this.entries, (visit) => this.loader.survey?.(visit), now);
    shareBudget(ranked, this.loader.budget ?? Infinity);
    for (const entry of ranked) {
      if (entry.evicted && entry.distance > 0) this.release(entry); // One that shows stays until its successor is there.
      const planned = entry.plannedLevel !== Infinity && this.loader.decode !== undefined;
      const decodes = planned && (entry.evicted || entry.decodedLevel > entry.plannedLevel);
      // An image with renditions may be named by a frame that has yet to be played, so it waits to be surveyed.
      const waitsUntil = entry.whole || entry.surveyed ? -Infinity : entry.wantedAt + SURVEY_WAIT_MS;
      if (decodes || (entry.whole && !entry.files.has(0))) this.request(entry, decodes, now);
      else if (now < waitsUntil) this.planDue = Math.min(this.planDue, waitsUntil);
      else this.missing.delete(entry.id);
    }
  }

  private request(entry: TrackedAsset<Image>, decodes: boolean, now: number): void {
    if (entry.busy) return;
    entry.retryAt ??= now + backoff(ASSET_FIRST_RETRY_MS, ASSET_LONGEST_RETRY_MS, entry.failures - 1);
    const level = decodes ? entry.sourceLevel : 0;
    if (now < entry.retryAt) this.planDue = Math.min(this.planDue, entry.retryAt);
    else if (entry.files.has(level)) {
      if (this.decodingPixels < DECODING_PIXELS) void this.attempt(entry, this.decode(entry, level));
    } else if (this.downloads < ASSET_DOWNLOADS * (entry.distance === 0 ? 2 : 1)) {
      void this.attempt(entry, this.download(entry, level));
    }
  }

  private async attempt(entry: TrackedAsset<Image>, work: Promise<void>): Promise<void> {
    entry.busy = true;
    try {
      await work;
    } catch {
      entry.failures++;
      entry.retryAt = undefined;
    }
    entry.busy = false;
    this.planDue = -Infinity;
    this.loader.settled();
  }

  private async download(entry: TrackedAsset<Image>, level: number): Promise<void> {
    this.downloads++;
    try {
      const file = await this.loader.load(level === 0 ? entry.id : `${entry.id}_${level}`);
      entry.files.set(level, file);
      if (!this.loader.decode) entry.image = file as Image;
    } finally {
      this.downloads--;
    }
  }

  private async decode(entry: TrackedAsset<Image>, level: number): Promise<void> {
    const { files, plannedLevel } = entry;
    const file = files.get(level) as Blob;
    const { width, height } = entry.sizeAt(level);
    const pixels = Math.max(width * height || file.size * PIXELS_PER_BYTE, DECODING_PIXELS / MAX_DECODES);
    this.decodingPixels += pixels;
    files.delete(level); // A file that cannot be decoded is fetched again.
    try {
      const image = await this.loader.decode?.(file, plannedLevel > level ? entry.sizeAt(plannedLevel) : undefined);
      if (image && plannedLevel === 0) [entry.width, entry.height] = [image.width, image.height];
      this.release(entry);
      Object.assign(entry, { image, decodedLevel: plannedLevel, failures: 0 });
      files.set(level, file);
    } finally {
      this.decodingPixels -= pixels;
    }
  }

  private release(entry: TrackedAsset<Image>): void {
    if (entry.image) this.loader.release(entry.image);
    entry.image = undefined;
    entry.decodedLevel = Infinity;
  }
}
