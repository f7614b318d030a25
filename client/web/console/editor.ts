// These are the panels that the editor token opens: the controls and the media library.

import type { Api, Control, LibraryFile } from "./api";
import { ControlsPanel } from "./controls";
import { saveFile } from "./dom";
import { Library } from "./library";
import { MediaPanel, MediaPicker } from "./media";
import { report } from "./toast";
import { Uploads } from "./uploads";

function uses({ kind, value }: Control, path: string): boolean {
  return kind === "playlist" && Array.isArray(value) ? value.some(({ file }) => file === path) : value === path;
}

export class EditorPanels {
  private readonly library: Library;
  private readonly media: MediaPanel;
  private readonly picker: MediaPicker;
  private readonly controls: ControlsPanel;

  constructor(private readonly api: Api) {
    this.library = new Library(api);
    const uploads = new Uploads(api, this.library, () => this.refreshMedia().catch(() => undefined));
    this.picker = new MediaPicker(this.library, uploads);
    this.controls = new ControlsPanel(api, this.library, this.picker);
    this.media = new MediaPanel(this.library, uploads, {
      download: ({ name }) => report(this.download(name)),
      remove: (file) => this.remove(file),
    });
  }

  /** The files come first, since the controls show their thumbnails. */
  async refresh(): Promise<void> {
    await this.refreshMedia();
    await this.controls.refresh();
  }

  private async refreshMedia(): Promise<void> {
    this.library.update(await this.api.media());
    this.media.show();
    this.picker.show();
  }

  private async download(name: string): Promise<string> {
    saveFile(await this.api.original(name), name);
    return `Saved “${name}”.`;
  }

  private remove({ name, path }: LibraryFile): void {
    const users = this.controls.controls.filter((control) => uses(control, path)).map(({ label }) => `“${label}”`);
    const warning = users.length > 0 ? ` It is used in ${users.join(" and ")}.` : "";
    if (!confirm(`Delete “${name}” for good?${warning}`)) return;
    const deleted = this.api.deleteMedia(name).then(() => this.refresh());
    report(deleted.then(() => `Deleted “${name}”.`));
  }
}
