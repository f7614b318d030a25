const MOST_AT_ONCE = 4;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
/** Longer than any frame waits for its turn, and long enough for a cue that is fired twice. */
const KEEP_UNUSED_MS = 30_000;

export interface AssetLoader<T> {
  load(id: string): Promise<T>;
  release(asset: T): void;
  /** One has arrived, or failed. */
  settled(): void;
}

interface Entry<T> {
  held?: T;
  failures: number;
  loading: boolean;
  retryAt: number;
  wantedAt: number;
  used: boolean;
}

/** The images that streams and preloads name: fetched a few at a time, tried again if they fail, and let go. */
export class Assets<T> {
  private readonly entries = new Map<string, Entry<T>>();
  private loading = 0;
  private now = 0;

  constructor(private readonly loader: AssetLoader<T>) {}

  /** Those that are needed and have failed. */
  get errors(): number {
    return [...this.entries.values()].filter(({ held, failures, used }) => used && !held && failures > 0).length;
  }

  get complete(): boolean {
    return [...this.entries.values()].every(({ held, used }) => held || !used);
  }

  get(id: string): T | undefined {
    return this.entries.get(id)?.held;
  }

  coming(id: string): boolean {
    const entry = this.entries.get(id);
    return entry !== undefined && !entry.held && entry.failures === 0;
  }

  want(ids: Iterable<string>, now: number): void {
    this.now = now;
    for (const id of ids) {
      const entry = this.entries.get(id) ?? { failures: 0, loading: false, retryAt: 0, wantedAt: now, used: true };
      this.entries.set(id, Object.assign(entry, { wantedAt: now, used: true }));
    }
    this.start();
  }

  /** `ids` are all that are in use. What `want` named after `queuedSince` may still be on its way to a mirror. */
  keepOnly(ids: Iterable<string>, now: number, queuedSince: number): void {
    this.want(ids, now);
    for (const [id, entry] of this.entries) {
      entry.used = entry.wantedAt >= queuedSince;
      if (entry.loading || now - entry.wantedAt < KEEP_UNUSED_MS) continue;
      if (entry.held) this.loader.release(entry.held);
      this.entries.delete(id);
    }
  }

  /** The server is back, so what failed while it was gone need not wait. */
  retryNow(): void {
    for (const entry of this.entries.values()) entry.retryAt = 0;
  }

  private start(): void {
    for (const [id, entry] of this.entries) {
      if (this.loading >= MOST_AT_ONCE) return;
      if (entry.used && !entry.held && !entry.loading && entry.retryAt <= this.now) void this.fetch(id, entry);
    }
  }

  private async fetch(id: string, entry: Entry<T>): Promise<void> {
    entry.loading = true;
    this.loading++;
    try {
      entry.held = await this.loader.load(id);
    } catch {
      entry.retryAt = this.now + Math.min(FIRST_RETRY_MS * 2 ** entry.failures++, LONGEST_RETRY_MS);
    }
    entry.loading = false;
    this.loading--;
    this.start();
    this.loader.settled();
  }
}
