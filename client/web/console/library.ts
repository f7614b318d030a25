// The library holds the console's copy of the list of media files, and their thumbnails.

import type { Api, LibraryFile, LibraryList } from "./api";
import { make } from "./dom";

export const MEDIA_PREFIX = "media:";

/** Returns the name that staff know a file by. */
export function nameOf(path: string): string {
  return path.startsWith(MEDIA_PREFIX) ? path.slice(MEDIA_PREFIX.length) : path;
}

export class Library {
  list: LibraryList = { files: [], max_bytes: Infinity, lasting: true };
  private byPath = new Map<string, LibraryFile>();
  private readonly thumbnails = new Map<string, Promise<string>>();

  constructor(private readonly api: Api) {}

  update(list: LibraryList): void {
    this.list = list;
    this.byPath = new Map(list.files.map((file) => [file.path, file]));
    const versions = new Set(list.files.map(versionOf));
    for (const [version, url] of this.thumbnails) {
      if (versions.has(version)) continue;
      this.thumbnails.delete(version);
      url.then(URL.revokeObjectURL, () => undefined);
    }
  }

  find(path: string): LibraryFile | undefined {
    return this.byPath.get(path);
  }

  /** Returns whether the path names an upload that has been deleted. Any other path is one of the scene's own files. */
  isMissing(path: string): boolean {
    return path.startsWith(MEDIA_PREFIX) && !this.byPath.has(path);
  }

  /** An img element cannot send the token, so a thumbnail is fetched and shown from a blob. */
  thumbnailUrl(file: LibraryFile): Promise<string> {
    const version = versionOf(file);
    const url = this.thumbnails.get(version) ?? this.api.thumbnail(file.name).then(URL.createObjectURL);
    this.thumbnails.set(version, url);
    url.catch(() => this.thumbnails.delete(version));
    return url;
  }
}

function versionOf({ name, modified, bytes }: LibraryFile): string {
  return `${modified} ${bytes} ${name}`;
}

/** A thumbnail is fetched only once it has been scrolled into view. */
export class Thumbnail {
  readonly element = make("span", "thumbnail");
  private file: LibraryFile | undefined;
  private loaded = "";
  private inView = false;

  constructor(private readonly library: Library) {
    const observer = new IntersectionObserver((entries) => {
      this.inView = entries.some(({ isIntersecting }) => isIntersecting);
      if (!this.inView) return;
      observer.disconnect();
      this.load();
    });
    observer.observe(this.element);
  }

  show(path: string): void {
    this.file = this.library.find(path);
    this.element.dataset.kind = this.file?.kind ?? (this.library.isMissing(path) ? "missing" : path ? "scene" : "none");
    this.load();
  }

  private load(): void {
    const { file } = this;
    const version = file && file.kind !== "sound" ? versionOf(file) : "";
    if (version === this.loaded || !this.inView) return;
    this.loaded = version;
    this.element.replaceChildren();
    if (!file || !version) return;
    this.library.thumbnailUrl(file).then(
      (src) => version === this.loaded && this.element.replaceChildren(Object.assign(make("img"), { src, alt: "" })),
      () => undefined,
    );
  }
}
