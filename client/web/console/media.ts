// This file has the media panel, which manages the library, and the dialog in which a control picks a file from it.

import type { LibraryFile } from "./api";
import { button, byId, KeyedList, make, type Row, setText } from "./dom";
import { byteCount, clockTime, count, size } from "./format";
import { type Library, Thumbnail } from "./library";
import { matcherOf } from "./search";
import { onFilesChosen, onFilesDropped, type Uploads } from "./uploads";

const MAX_SHOWN = 60;
/** A shorter list needs no filter. */
const MIN_FILTERED = 9;

function describe(file: LibraryFile): string {
  const { width = null, height = null, duration, bytes } = file;
  return [duration !== undefined && clockTime(duration), size(width, height), byteCount(bytes)]
    .filter(Boolean)
    .join(" · ");
}

/** A grid shows files, newest first. Its elements have ids that begin with `prefix`. */
class FileGrid {
  private files: LibraryFile[] = [];
  private readonly filter: HTMLInputElement;
  private readonly rows: KeyedList<LibraryFile>;

  constructor(
    private readonly prefix: string,
    library: Library,
    wrap: (file: LibraryFile, ...parts: HTMLElement[]) => HTMLElement,
  ) {
    const makeRow = (first: LibraryFile): Row<LibraryFile> => {
      const [thumbnail, facts, warning] = [new Thumbnail(library), make("small"), make("small", "outcome warn")];
      const update = (file: LibraryFile): void => {
        thumbnail.show(file.path);
        setText(facts, describe(file));
        setText(warning, file.warning ? "Some screens cannot play this." : "");
        warning.title = file.warning ?? "";
      };
      return { element: wrap(first, thumbnail.element, make("strong", "", first.name), facts, warning), update };
    };
    this.rows = new KeyedList(byId(`${prefix}-files`), ({ name }) => name, makeRow);
    this.filter = byId(`${prefix}-filter`);
    this.filter.addEventListener("input", () => this.show(this.files));
  }

  show(files: LibraryFile[]): void {
    this.files = files;
    const matches = matcherOf(this.filter.value);
    const found = files.filter(({ name, kind }) => matches(`${name} ${kind}`)).sort((a, b) => b.modified - a.modified);
    this.rows.show(found.slice(0, MAX_SHOWN));
    this.filter.hidden = files.length < MIN_FILTERED && !this.filter.value;
    const more = found.length > MAX_SHOWN ? `And ${count(found.length - MAX_SHOWN)} more. Filter to find them.` : "";
    const none = files.length > 0 ? "No file matches." : "No files yet. Press Upload, or drop files here.";
    setText(byId(`${this.prefix}-note`), found.length > 0 ? more : none);
  }
}

export interface MediaActions {
  download(file: LibraryFile): void;
  remove(file: LibraryFile): void;
}

export class MediaPanel {
  private readonly grid: FileGrid;

  constructor(
    private readonly library: Library,
    uploads: Uploads,
    actions: MediaActions,
  ) {
    this.grid = new FileGrid("media", library, (file, ...parts) => {
      const download = button("Download", () => actions.download(file));
      const remove = button("Delete", () => actions.remove(file), "danger");
      return make("article", "file", ...parts, make("footer", "", download, remove));
    });
    const upload = (files: File[]): void => {
      void uploads.add(files, byId("media-uploads"));
      byId("media-uploads").scrollIntoView({ block: "nearest" });
    };
    byId("media-upload").addEventListener("click", () => byId("media-input").click());
    onFilesChosen(byId("media-input"), upload);
    // A file that is dropped beside the panel would otherwise replace the page.
    onFilesDropped(document.body, upload);
  }

  show(): void {
    this.grid.show(this.library.list.files);
    byId("media-temporary").hidden = this.library.list.lasting;
  }
}

export class MediaPicker {
  private readonly dialog = byId<HTMLDialogElement>("picker");
  private readonly grid: FileGrid;
  private kinds: string[] = [];
  private take: (file: LibraryFile) => void = () => undefined;

  constructor(
    private readonly library: Library,
    private readonly uploads: Uploads,
  ) {
    this.grid = new FileGrid("picker", library, (file, ...parts) => {
      const choice = button("", () => this.finish(this.take, [file]), "file");
      choice.append(...parts);
      return choice;
    });
    byId("picker-close").addEventListener("click", () => this.dialog.close());
    byId("picker-upload").addEventListener("click", () => byId("picker-input").click());
    onFilesChosen(byId("picker-input"), (files) => void this.upload(files));
    onFilesDropped(this.dialog, (files) => void this.upload(files));
  }

  /** Calls `take` with the file that is picked, or with each one that is uploaded from the dialog. */
  open(title: string, kinds: string[], take: (file: LibraryFile) => void): void {
    this.kinds = kinds;
    this.take = take;
    setText(byId("picker-title"), title);
    this.dialog.showModal();
    this.show();
  }

  show(): void {
    if (this.dialog.open) this.grid.show(this.library.list.files.filter(({ kind }) => this.kinds.includes(kind)));
  }

  private async upload(files: File[]): Promise<void> {
    const { take } = this;
    const stored = await this.uploads.add(files, byId("picker-uploads"));
    // The dialog stays open to show why an upload failed.
    if (stored.length === files.length) this.finish(take, stored);
    else stored.forEach(take);
  }

  private finish(take: (file: LibraryFile) => void, files: LibraryFile[]): void {
    if (take === this.take) this.dialog.close();
    files.forEach(take);
  }
}
