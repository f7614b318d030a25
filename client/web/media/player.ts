// The media player is the viewer's whole media system. It plays whatever media scene it is given, which need not come
// from a server.

import { type MediaFile, positionOf } from "../protocol/resource";
import type { ListedMedia, MediaScene, MediaSink, MediaStatus } from "../session/media-list";
import { ElementPool } from "./elements";
import { isDecodedWhole, Sounds } from "./sounds";

/** Browsers count these events as a gesture that allows sound. */
const GESTURES = ["pointerup", "touchend", "click", "keydown"];
/** A new audio context takes a moment to start even where no gesture is needed. */
const STARTING_MS = 500;

export interface MediaPlayerOptions {
  /** A silent player, such as the console's preview, plays only pictures. */
  silent: boolean;
  /** The player has something new to show or to report. */
  changed(): void;
  /** Fetches a file by the part of its URL that follows "assets/". */
  download(name: string): Promise<Blob>;
}

export class MediaPlayer implements MediaSink {
  readonly elements: ElementPool;
  private audio: { context: AudioContext; sounds: Sounds; createdAt: number } | undefined;
  /** The browser refused to play an element with sound, and there has been no gesture since. */
  private refused = false;
  /** The scene has had a sound for this viewer since the last gesture. */
  private wantedSound = false;

  constructor(private readonly options: MediaPlayerOptions) {
    const refused = (): void => {
      this.refused = true;
      options.changed();
    };
    this.elements = new ElementPool({ changed: options.changed, refused });
    for (const type of GESTURES) window.addEventListener(type, () => this.unlock(), { capture: true, passive: true });
  }

  /** The scene has sound, which the browser will not play before a touch. */
  get needsGesture(): boolean {
    const starting = performance.now() - (this.audio?.createdAt ?? Infinity) < STARTING_MS;
    return this.wantedSound && !this.unlocked && !starting;
  }

  play({ clock, onStage, upcoming, preloaded, volume, audioDelay }: MediaScene): void {
    const loudness = this.options.silent ? 0 : volume;
    const files = [...onStage, ...upcoming].map(({ media }) => media.file);
    if (loudness > 0 && [...files, ...preloaded].some(({ hasAudio }) => hasAudio)) this.audio ??= this.createAudio();
    const sounding = ({ media }: ListedMedia): boolean =>
      !!clock && media.file.hasAudio && media.rate > 0 && positionOf(media, clock.time, clock.hz) < media.file.duration;
    this.wantedSound ||= loudness > 0 && [...onStage, ...upcoming].some((item) => item.volume > 0 && sounding(item));

    const gain = this.unlocked ? loudness : 0;
    const whole = (items: ListedMedia[]): ListedMedia[] =>
      items.filter(({ media }) => isDecodedWhole(media)).map((item) => ({ ...item, volume: item.volume * gain }));
    const [wholeOnStage, wholeUpcoming] = [whole(onStage), whole(upcoming)];
    this.audio?.sounds.load(
      loudness > 0 ? [...wholeOnStage, ...wholeUpcoming].map(({ media }) => media.file) : [],
      preloaded.filter((file) => loudness > 0 && isDecodedWhole({ file, once: false })),
    );
    this.audio?.sounds.play(this.unlocked ? clock : undefined, audioDelay, wholeOnStage, wholeUpcoming);

    const begunCues = upcoming.filter(({ media }) => media.once && clock && media.tick <= clock.time * clock.hz);
    const streamed = [...onStage, ...begunCues].filter(({ media }) => !isDecodedWhole(media));
    this.elements.play(
      clock,
      streamed.map((item) => ({ ...item, volume: sounding(item) ? item.volume * gain : 0 })),
      upcoming.flatMap(({ media }) => (media.once ? [] : media)),
      preloaded,
    );
  }

  status(file: MediaFile): MediaStatus {
    const status = this.elements.status(file);
    return status === "held" ? (this.audio?.sounds.status(file) ?? status) : status;
  }

  private get unlocked(): boolean {
    return this.audio?.context.state === "running" && !this.refused;
  }

  private createAudio(): MediaPlayer["audio"] {
    if (!("AudioContext" in window)) return undefined;
    // Without this, an iPhone's silent switch mutes Web Audio.
    const { audioSession } = navigator as { audioSession?: { type: string } };
    if (audioSession) audioSession.type = "playback";
    const context = new AudioContext();
    context.onstatechange = this.options.changed;
    const sounds = new Sounds(context, this.options);
    return { context, sounds, createdAt: performance.now() };
  }

  /** A gesture ends the notice even if sound cannot start, as on a machine with no audio device. */
  private unlock(): void {
    if (!this.audio || this.unlocked) return;
    this.refused = this.wantedSound = false;
    this.audio.createdAt = Infinity;
    this.audio.context.resume().catch(() => undefined);
    this.options.changed();
  }
}
