// A media resource says what a video or sound node is playing. protocol/resources/media.h describes its fields.

import { ResourceType } from "../props";
import { assetId, integer, list, realBetween } from "../wire";

const EXTENSIONS = ["mp4", "webm", "wav", "mp3", "ogg", "flac"];

export interface MediaFile {
  asset: string;
  extension: string;
  duration: number;
  hasVideo: boolean;
  hasAudio: boolean;
}

export interface Media {
  type: ResourceType.Media;
  file: MediaFile;
  take: number;
  tick: number;
  position: number;
  rate: number;
  volume: number;
  loop: boolean;
  once: boolean;
}

export function readMediaFile(value: unknown): MediaFile {
  const [asset, format, duration, tracks] = list(value);
  return {
    asset: assetId(asset),
    extension: EXTENSIONS[integer(format)] ?? "mp4",
    duration: realBetween(duration, Number.MIN_VALUE, Infinity),
    hasVideo: (integer(tracks) & 1) !== 0,
    hasAudio: (integer(tracks) & 2) !== 0,
  };
}

export function readMedia([, , fields, take, tick, position, rate, volume, flags]: unknown[]): Media {
  const file = readMediaFile(fields);
  return {
    type: ResourceType.Media,
    file,
    take: integer(take),
    tick: integer(tick),
    position: realBetween(position, 0, file.duration),
    rate: realBetween(rate, 0, 16),
    volume: realBetween(volume, 0, 1),
    loop: (integer(flags) & 1) !== 0,
    once: (integer(flags) & 2) !== 0,
  };
}

/** Returns the part of the file's URL that follows "assets/". */
export function fileNameOf({ asset, extension }: MediaFile): string {
  return `${asset}.${extension}`;
}

/** Returns the position at a time, both in seconds. The scene's time is its ticks divided by `hz`. */
export function positionOf({ file, tick, position, rate, loop }: Media, time: number, hz: number): number {
  const reached = position + Math.max(time - tick / hz, 0) * rate;
  return loop ? reached % file.duration : Math.min(reached, file.duration);
}
