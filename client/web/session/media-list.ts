// This is the browser's counterpart of client/core/media_list.c, whose header describes these types.

import { clamp } from "../protocol/clamp";
import type { Mirror } from "../protocol/mirror";
import { Channel, ResourceType, Role } from "../protocol/props";
import { type Media, type MediaFile, readMedia } from "../protocol/resource";
import { LATEST_CUE_MS } from "../protocol/timing";

const MOST_LISTED = 1024;

export interface ListedMedia {
  media: Media;
  stream: number;
  /** The server counts the file as needed from this tick on. */
  namedTick: number;
  volume: number;
}

/** A media clock gives the scene's time in seconds, as it was at the local time `at`, in milliseconds. */
export interface MediaClock {
  at: number;
  hz: number;
  time: number;
  serverTime: number;
  delay: number;
}

/** A media scene is all that a player needs in order to play the media of one instant. */
export interface MediaScene {
  /** Without a clock, videos stand still and sounds are silent. */
  clock: MediaClock | undefined;
  onStage: ListedMedia[];
  /** These are in frames that have not been played yet, or are cues of A.sound. */
  upcoming: ListedMedia[];
  preloaded: MediaFile[];
  volume: number;
  audioDelay: number;
}

/** A file is held once it could start at once, or if this viewer has no use for it now. */
export type MediaStatus = "held" | "coming" | "failed";

export interface MediaSink {
  play(scene: MediaScene): void;
  status(file: MediaFile): MediaStatus;
}

export class MediaList {
  /** Some message has named media, so the mirrors are worth searching. */
  inUse = false;
  firstMissingTick = Infinity;
  /** This is the last tick that named a file which the list did not have. */
  newestTick = 0;
  failed = 0;
  private upcoming: ListedMedia[] = [];
  private preloaded: MediaFile[] = [];
  private preloadTick = 0;
  private known = new Set<string>();

  restart(newRun: boolean): void {
    this.upcoming = [];
    if (newRun) [this.preloaded, this.newestTick] = [[], 0];
  }

  /** Notes the media in a frame that has arrived. Cues from before `viewTick` were meant for earlier viewers. */
  addFrame(sections: unknown[], stream: number, tick: number, viewTick: number): void {
    for (const section of sections) {
      if (!Array.isArray(section) || section[0] !== ResourceType.Media) continue;
      const media = readMedia(section);
      if ((media.once && media.tick < viewTick) || this.upcoming.length === MOST_LISTED) continue;
      this.noteFile(media.file, tick);
      this.upcoming.push({ media, stream, namedTick: tick, volume: media.volume });
    }
  }

  preload(files: MediaFile[], tick: number): void {
    [this.preloaded, this.preloadTick] = [files.slice(0, MOST_LISTED), tick];
    for (const file of this.preloaded) this.noteFile(file, tick);
  }

  /** Hands the sink the media of this instant. The frames up to `playedTick` are in the mirrors. */
  update(
    sink: MediaSink,
    mirrors: (Mirror | undefined)[],
    playedTick: number,
    settings: Pick<MediaScene, "clock" | "volume" | "audioDelay">,
  ): void {
    const { clock, audioDelay } = settings;
    const cueLasts = ({ tick, file }: Media): boolean =>
      !clock || clock.time < tick / clock.hz + file.duration + LATEST_CUE_MS / 1000 + Math.max(audioDelay, 0);
    this.upcoming = this.upcoming.filter(({ media, namedTick }) =>
      media.once ? cueLasts(media) : namedTick > playedTick,
    );
    const onStage = mirrors.flatMap((mirror) => (mirror ? nodesOf(mirror) : [])).slice(0, MOST_LISTED);
    sink.play({ ...settings, onStage, upcoming: this.upcoming, preloaded: this.preloaded });

    const named = [...onStage, ...this.upcoming].map(({ media, namedTick }) => ({ file: media.file, namedTick }));
    named.push(...this.preloaded.map((file) => ({ file, namedTick: this.preloadTick })));
    const missing = named.filter(({ file }) => sink.status(file) !== "held");
    this.known = new Set(named.map(({ file }) => file.asset));
    this.firstMissingTick = Math.min(...missing.map(({ namedTick }) => namedTick));
    this.failed = new Set(missing.flatMap(({ file }) => (sink.status(file) === "failed" ? file.asset : []))).size;
  }

  private noteFile({ asset }: MediaFile, tick: number): void {
    this.inUse = true;
    if (this.known.has(asset)) return;
    this.firstMissingTick = Math.min(this.firstMissingTick, tick);
    this.newestTick = Math.max(this.newestTick, tick);
  }
}

function nodesOf(mirror: Mirror): ListedMedia[] {
  const found: ListedMedia[] = [];
  for (const [slot, media] of mirror.table.holders(Role.Media)) {
    if (media.type !== ResourceType.Media || media.once) continue;
    const volume = clamp(mirror.motion.read(slot, 1)[Channel.Volume], 0, 1);
    found.push({ media, stream: mirror.stream, namedTick: Math.min(media.tick, mirror.tick), volume });
  }
  return found;
}
