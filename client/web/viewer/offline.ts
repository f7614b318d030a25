// The offline player keeps a screen's offline list as blobs, and plays it over the picture while the server is gone.

import { fileNameOf, readMediaFile } from "../protocol/resources/media";
import { list, map, real, text } from "../protocol/wire";
import { make } from "./dom";
import { download } from "./network";

const RETRY_MS = 10_000;

interface OfflineItem {
  /** This is the part of the file's URL that follows "assets/". */
  name: string;
  seconds: number;
  isClip: boolean;
  loops: boolean;
}

interface OfflineList {
  items: OfflineItem[];
  quiet: boolean;
  volume: number;
}

function readItem(fields: unknown): OfflineItem {
  const [time, , , file] = list(fields);
  const seconds = real(time);
  if (!Array.isArray(file)) return { name: text(file), seconds, isClip: false, loops: false };
  const clip = readMediaFile(file);
  return { name: fileNameOf(clip), seconds, isClip: true, loops: seconds > clip.duration };
}

function readList([items, settings]: unknown[]): OfflineList {
  const { quiet, volume } = map(settings);
  return { items: list(items).map(readItem), quiet: quiet === true, volume: real(volume ?? 0) };
}

export class OfflinePlayer {
  private readonly element = Object.assign(make("div", "offline"), { hidden: true });
  private fields: unknown[] | undefined;
  private list: OfflineList | undefined;
  /** This is the list that plays. It gives way to a new one once a file of that has arrived. */
  private playable: OfflineItem[] = [];
  private readonly urls = new Map<string, string>();
  private loading = false;
  private retryTimer = 0;
  private next = 0;
  private timer = 0;

  constructor(parent: HTMLElement) {
    parent.prepend(this.element);
  }

  /** The screen wants no notice about its connection, or has something better to show. */
  get quiet(): boolean {
    return this.list?.quiet === true || this.playable.length > 0;
  }

  get playing(): boolean {
    return !this.element.hidden;
  }

  /** Takes the fields of the latest `offline` message. */
  follow(fields: unknown[] | undefined): void {
    if (!fields || fields === this.fields) return;
    this.fields = fields;
    this.list = readList(fields);
    void this.load();
  }

  play(playing: boolean): void {
    if (this.playing === (playing && this.playable.length > 0)) return;
    this.element.hidden = this.playing;
    clearTimeout(this.timer);
    this.element.replaceChildren();
    this.next = 0;
    if (this.playing) this.showNext();
  }

  /** Downloads one file at a time, so that the show's own images keep most of the bandwidth. */
  private async load(): Promise<void> {
    if (this.loading) return;
    this.loading = true;
    clearTimeout(this.retryTimer);
    const failed = new Set<string>();
    for (let name = this.update(failed); name; name = this.update(failed)) {
      try {
        this.urls.set(name, URL.createObjectURL(await download(name)));
      } catch {
        failed.add(name);
      }
    }
    this.loading = false;
    if (failed.size > 0) this.retryTimer = setTimeout(() => void this.load(), RETRY_MS);
  }

  /** Makes the files that have arrived playable, frees the others, and returns the next one to download. */
  private update(failed: Set<string>): string | undefined {
    const items = this.list?.items ?? [];
    const held = items.filter(({ name }) => this.urls.has(name));
    if (held.length > 0 || items.length === 0) this.playable = held;
    for (const [name, url] of this.urls) {
      if (this.playable.some((item) => item.name === name)) continue;
      URL.revokeObjectURL(url);
      this.urls.delete(name);
    }
    return items.find(({ name }) => !this.urls.has(name) && !failed.has(name))?.name;
  }

  /** The next item goes on top, and the last is removed once that can be drawn, so that no black shows between them. */
  private showNext(): void {
    const item = this.playable[this.next++ % this.playable.length];
    if (!item) return;
    const media = make(item.isClip ? "video" : "img");
    media.src = this.urls.get(item.name) ?? "";
    media.hidden = true;
    media.onload = media.onloadeddata = () => {
      media.hidden = false;
      while (media.previousSibling) media.previousSibling.remove();
    };
    media.onerror = () => media.remove();
    this.element.append(media);
    if (media instanceof HTMLVideoElement) {
      Object.assign(media, { playsInline: true, loop: item.loops, volume: this.list?.volume ?? 1 });
      // A browser that has had no touch may play only without sound.
      media
        .play()
        .catch(() => Object.assign(media, { muted: true }).play())
        .catch(() => undefined);
    }
    this.timer = setTimeout(() => this.showNext(), 1000 * item.seconds);
  }
}
