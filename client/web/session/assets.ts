import {
  ASSET_DOWNLOADS,
  ASSET_FIRST_RETRY_MS,
  ASSET_KEEP_MS,
  ASSET_LONGEST_RETRY_MS,
  ASSET_TRIES,
} from "../protocol/timing";
import { backoff } from "./backoff";

export interface AssetLoader<T> {
  load(id: string): Promise<T>;
  release(asset: T): void;
  /** This is called after each download, whether it succeeded or failed. */
  settled(): void;
}

interface TrackedAsset<T> {
  held?: T;
  /** This is the first tick that named the asset. */
  tick: number;
  failures: number;
  loading: boolean;
  /** After a failure this is undefined until the next poll, which knows the time. */
  retryAt: number | undefined;
  usedAt: number;
}

/** The asset tracker fetches the images that streams and preloads name, retries failures, and releases unused ones. */
export class Assets<T> {
  private readonly entries = new Map<string, TrackedAsset<T>>();
  /** These entries are loading, waiting to load, or have failed. */
  private readonly missing = new Map<string, TrackedAsset<T>>();
  private loading = 0;

  constructor(private readonly loader: AssetLoader<T>) {}

  /** This counts the assets that are in use and have failed. */
  get errors(): number {
    return [...this.missing.values()].filter(({ failures }) => failures >= ASSET_TRIES).length;
  }

  /** This is the first tick that names an asset which is not held, or Infinity. */
  get firstMissingTick(): number {
    return [...this.missing.values()].reduce((first, { tick }) => Math.min(first, tick), Infinity);
  }

  get(id: string): T | undefined {
    return this.entries.get(id)?.held;
  }

  /** Returns whether the asset is neither held nor known to have failed. */
  coming(id: string): boolean {
    return (this.missing.get(id)?.failures ?? Infinity) < ASSET_TRIES;
  }

  /** Records that the assets are in use. The server counts them as needed from `tick` on. */
  want(ids: Iterable<string>, now: number, tick = 0): void {
    for (const id of ids) {
      const entry = this.entries.get(id) ?? { tick, failures: 0, loading: false, retryAt: 0, usedAt: now };
      entry.usedAt = now;
      this.entries.set(id, entry);
      if (!entry.held) this.missing.set(id, entry);
    }
    this.poll(now);
  }

  /** Releases the assets that are not among `ids`, once they have been unused for ASSET_KEEP_MS. */
  keepOnly(ids: Iterable<string>, now: number): void {
    this.want(ids, now);
    for (const [id, entry] of this.entries) {
      if (entry.loading || now - entry.usedAt <= ASSET_KEEP_MS) continue;
      if (entry.held) this.loader.release(entry.held);
      this.entries.delete(id);
      this.missing.delete(id);
    }
  }

  /** The server is back, so failed downloads are retried at once. A new run counts ticks from 0 again. */
  reconnected(newRun: boolean): void {
    for (const entry of this.missing.values()) Object.assign(entry, { retryAt: 0, tick: newRun ? 0 : entry.tick });
  }

  /** Starts the downloads that are due, and returns when the next retry is. Call it after `settled` too. */
  poll(now: number): number {
    let due = Infinity;
    for (const [id, entry] of this.missing) {
      if (this.loading >= ASSET_DOWNLOADS) break;
      if (entry.loading) continue;
      entry.retryAt ??= now + backoff(ASSET_FIRST_RETRY_MS, ASSET_LONGEST_RETRY_MS, entry.failures - 1);
      if (entry.retryAt <= now) void this.fetch(id, entry);
      else due = Math.min(due, entry.retryAt);
    }
    return due;
  }

  private async fetch(id: string, entry: TrackedAsset<T>): Promise<void> {
    entry.loading = true;
    this.loading++;
    try {
      entry.held = await this.loader.load(id);
      this.missing.delete(id);
    } catch {
      entry.failures++;
      entry.retryAt = undefined;
    }
    entry.loading = false;
    this.loading--;
    this.loader.settled();
  }
}
