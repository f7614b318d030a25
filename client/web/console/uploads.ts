// Uploads go one at a time, each with a progress bar. One that fails stays in the list, with its cause.

import { type Api, describeFailure, type LibraryFile } from "./api";
import { button, make, setText } from "./dom";
import { byteCount } from "./format";
import { type Library, MEDIA_PREFIX } from "./library";

export class Uploads {
  private queue: Promise<unknown> = Promise.resolve();
  private active = 0;

  /** `changed` is called after each file has entered the library. */
  constructor(
    private readonly api: Api,
    private readonly library: Library,
    private readonly changed: () => Promise<void>,
  ) {
    window.addEventListener("beforeunload", (event) => this.active > 0 && event.preventDefault());
  }

  /** Uploads the files, showing their progress in `list`. Resolves to those that were stored. */
  async add(files: Iterable<File>, list: HTMLElement): Promise<LibraryFile[]> {
    const wanted = [...files].filter(
      ({ name }) =>
        !this.library.find(MEDIA_PREFIX + name.normalize()) || confirm(`Replace “${name}” wherever it is shown?`),
    );
    const stored = await Promise.all(wanted.map((file) => this.enqueue(file, list)));
    return stored.filter((file) => file !== undefined);
  }

  private async enqueue(file: File, list: HTMLElement): Promise<LibraryFile | undefined> {
    const abort = new AbortController();
    const [state, bar] = [make("small", "", "waiting"), Object.assign(make("progress"), { value: 0 })];
    const close = button("Cancel", () => {
      abort.abort();
      row.remove();
    });
    const row = make("div", "upload", make("div", "", make("strong", "", file.name), state, bar), close);
    bar.setAttribute("aria-label", `Upload of ${file.name}`);
    list.append(row);
    const showProgress = (fraction: number): void => {
      bar.value = fraction;
      setText(state, fraction < 1 ? `${Math.floor(100 * fraction)}% of ${byteCount(file.size)}` : "checking…");
      // Once the server has the whole file, cancelling would not stop it.
      close.disabled = fraction >= 1;
    };
    this.active++;
    const sending = this.queue.then(() => this.send(file, showProgress, abort.signal));
    this.queue = sending.catch(() => undefined);
    try {
      const stored = await sending;
      await this.changed();
      row.remove();
      return stored;
    } catch (error) {
      bar.remove();
      row.classList.add("bad");
      state.setAttribute("role", "alert");
      setText(state, error instanceof RangeError ? error.message : describeFailure(error));
      Object.assign(close, { textContent: "Dismiss", disabled: false });
      return undefined;
    } finally {
      this.active--;
    }
  }

  private send(file: File, showProgress: (fraction: number) => void, signal: AbortSignal): Promise<LibraryFile> {
    const limit = this.library.list.max_bytes;
    if (signal.aborted) throw new RangeError("It was cancelled.");
    if (file.size > limit)
      throw new RangeError(`It has ${byteCount(file.size)}, and the limit is ${byteCount(limit)}.`);
    return this.api.upload(file, showProgress, signal);
  }
}

/** Calls `take` with the files that are chosen in a file input. */
export function onFilesChosen(input: HTMLInputElement, take: (files: File[]) => void): void {
  input.addEventListener("change", () => {
    take([...(input.files ?? [])]);
    input.value = ""; // Choosing the same file again must count as a change.
  });
}

/** Calls `take` with the files that are dropped on the element, which has the class "dropping" while they hover. */
export function onFilesDropped(element: HTMLElement, take: (files: File[]) => void): void {
  const handle = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    element.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") take([...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) element.addEventListener(type, handle);
}
