// Most scenes have no video or sound, so the player's code is downloaded only when it is first needed.

import type { MediaFile } from "../protocol/resource";
import type { MediaScene, MediaSink } from "../session/media-list";
import type { MediaPlayer, MediaPlayerOptions } from "./player";

const RETRY_MS = 5000;

/** The loader stands in for the player until that has arrived. The session hands over its media again and again. */
export class MediaLoader implements MediaSink {
  player: MediaPlayer | undefined;
  private requested = false;
  private failed = false;

  constructor(private readonly options: MediaPlayerOptions) {}

  load(): void {
    if (this.requested) return;
    this.requested = true;
    import("./player").then(
      ({ MediaPlayer }) => {
        this.player = new MediaPlayer(this.options);
        this.options.changed();
      },
      () => {
        this.failed = true;
        setTimeout(() => (this.requested = false), RETRY_MS);
      },
    );
  }

  play(scene: MediaScene): void {
    this.load();
    this.player?.play(scene);
  }

  status(file: MediaFile): "held" | "coming" | "failed" {
    return this.player?.status(file) ?? (this.failed ? "failed" : "coming");
  }
}
