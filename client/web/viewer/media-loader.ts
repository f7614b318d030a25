import type { MediaPlayer, MediaPlayerOptions } from "../media/player";
import type { MediaFile } from "../protocol/resource";
import type { MediaScene, MediaSink, MediaStatus } from "../session/media-list";
import { LazyModule } from "./lazy-module";

/** The loader stands in for the player until that has arrived. The session hands over its media again and again. */
export class MediaLoader implements MediaSink {
  player: MediaPlayer | undefined;
  readonly code: LazyModule<"player">;

  constructor(options: MediaPlayerOptions) {
    this.code = new LazyModule("player", ({ MediaPlayer }) => {
      this.player = new MediaPlayer(options);
      options.changed();
    });
  }

  play(scene: MediaScene): void {
    this.code.request();
    this.player?.play(scene);
  }

  status(file: MediaFile): MediaStatus {
    return this.player?.status(file) ?? (this.code.failures > 0 ? "failed" : "coming");
  }
}
