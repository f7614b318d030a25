// Short sounds are decoded whole and scheduled with Web Audio, so that each starts on the sample that its tick names.
// The clock works as that of client/view/media/mixer.c does.

import { clamp } from "../protocol/clamp";
import { MAX_PLAYING_SOUNDS } from "../protocol/props";
import { fileNameOf, type Media, type MediaFile, positionOf } from "../protocol/resource";
import {
  ASSET_FIRST_RETRY_MS,
  ASSET_KEEP_MS,
  ASSET_LONGEST_RETRY_MS,
  ASSET_TRIES,
  LATEST_CUE_MS,
  LEAST_SOUND_DELAY_MS,
  SOUND_JUMP_MS,
  SOUND_SILENCE_MS,
  SOUND_SLEW_PPM,
} from "../protocol/timing";
import { backoff } from "../session/backoff";
import type { ListedMedia, MediaClock, MediaStatus } from "../session/media-list";

/** A longer sound is streamed by an element. A second of decoded sound takes 384 KB. */
const LONGEST_SECONDS = 60;
/** Preloaded sounds are decoded until they add up to this many seconds. The rest are decoded when they are played. */
const PRELOADED_SECONDS = 300;
/** The offset between the clocks moves by at most this fraction of the time that passes, or else jumps. */
const MOST_SLEW = SOUND_SLEW_PPM / 1e6;
const JUMP_SECONDS = SOUND_JUMP_MS / 1000;
/** A sound that starts late is scheduled this far ahead, so that the audio thread does not miss its time. */
const SCHEDULING_SECONDS = 0.01;
const FADE_SECONDS = 0.005;

interface Decoded {
  buffer?: AudioBuffer;
  loading: boolean;
  failures: number;
  retryAt: number;
  usedAt: number;
}

interface Voice {
  media: Media;
  source: AudioBufferSourceNode;
  gain: GainNode;
  volume: number;
  /** The voice was scheduled with this offset between the clocks, and ends at this time of the scene. */
  offset: number;
  end: number;
}

export function isDecodedWhole({ file, once }: Pick<Media, "file" | "once">): boolean {
  return file.hasAudio && file.duration <= LONGEST_SECONDS && (once || !file.hasVideo);
}

export class Sounds {
  private readonly decoded = new Map<string, Decoded>();
  private readonly voices = new Map<string, Voice>();
  /** The context's time is the scene's plus this offset. */
  private offset = 0;
  /** This is the screen's `audio_delay`, which the offset includes. */
  private audioDelay = 0;
  private followedAt = -Infinity;
  private soundedAt = -Infinity;

  constructor(
    private readonly context: AudioContext,
    private readonly hooks: { download(name: string): Promise<Blob>; changed(): void },
  ) {}

  status({ asset }: MediaFile): MediaStatus {
    const entry = this.decoded.get(asset);
    if (!entry || entry.buffer) return "held";
    return entry.failures >= ASSET_TRIES ? "failed" : "coming";
  }

  /** Decodes the files that are needed, and lets go of those that have not been for a while. */
  load(needed: MediaFile[], preloaded: MediaFile[]): void {
    const now = performance.now();
    let seconds = 0;
    const fits = ({ duration }: MediaFile): boolean => {
      seconds += duration;
      return seconds <= PRELOADED_SECONDS;
    };
    for (const file of [...needed, ...preloaded.filter(fits)]) {
      const entry = this.decoded.get(file.asset) ?? { loading: false, failures: 0, retryAt: 0, usedAt: now };
      this.decoded.set(file.asset, Object.assign(entry, { usedAt: now }));
      if (!entry.buffer && !entry.loading && now >= entry.retryAt) void this.decode(file, entry);
    }
    for (const [asset, { usedAt }] of this.decoded) if (now - usedAt > ASSET_KEEP_MS) this.decoded.delete(asset);
  }

  /** Makes the items the sounds that play. An upcoming item starts a voice, but does not change one. */
  play(clock: MediaClock | undefined, audioDelay: number, onStage: ListedMedia[], upcoming: ListedMedia[]): void {
    const listed = new Set<string>();
    if (clock) {
      this.setAudioDelay(audioDelay, clock.hz);
      this.followClock(clock);
      for (const item of [...onStage, ...upcoming]) {
        const key = `${item.stream} ${item.media.take}`;
        if (item.media.rate === 0 || listed.has(key)) continue;
        listed.add(key);
        this.setVoice(key, item, clock.hz);
      }
    }
    const droppedAt = clock ? Math.ceil(clock.time * clock.hz) / clock.hz + this.offset : 0;
    for (const [key, voice] of this.voices) if (!listed.has(key)) this.stop(key, voice, droppedAt);
  }

  private async decode(file: MediaFile, entry: Decoded): Promise<void> {
    entry.loading = true;
    try {
      const encoded = await this.hooks.download(fileNameOf(file));
      entry.buffer = await this.context.decodeAudioData(await encoded.arrayBuffer());
    } catch {
      entry.retryAt = performance.now() + backoff(ASSET_FIRST_RETRY_MS, ASSET_LONGEST_RETRY_MS, entry.failures++);
    }
    entry.loading = false;
    this.hooks.changed();
  }

  /** A new `audio_delay` applies at once, because somebody sets it by ear and slewing would take a minute. */
  private setAudioDelay(seconds: number, hz: number): void {
    if (seconds === this.audioDelay) return;
    this.offset += seconds - this.audioDelay;
    this.audioDelay = seconds;
    // A source cannot be moved, so it is stopped here and started again at its new time. A cue that has begun plays on.
    for (const [key, voice] of this.voices) {
      const begun = voice.media.tick / hz + voice.offset <= this.context.currentTime;
      if (!(voice.media.once && begun)) this.stop(key, voice, 0);
    }
  }

  private followClock({ at, serverTime, delay }: MediaClock): void {
    const { currentTime, outputLatency = 0 } = this.context;
    const now = performance.now();
    const lag = Math.max(delay - outputLatency, LEAST_SOUND_DELAY_MS / 1000) + this.audioDelay;
    const error = currentTime - (serverTime + (now - at) / 1000 - lag) - this.offset;
    const jumps = Math.abs(error) > JUMP_SECONDS || now - this.soundedAt > SOUND_SILENCE_MS;
    const most = jumps ? Infinity : (MOST_SLEW * (now - this.followedAt)) / 1000;
    this.offset += clamp(error, -most, most);
    this.followedAt = now;
    if ([...this.voices.values()].some(({ end }) => end + this.offset > currentTime)) this.soundedAt = now;
  }

  private setVoice(key: string, { media, volume }: ListedMedia, hz: number): void {
    const voice = this.voices.get(key);
    // A long sound runs by the sound card's clock, so it is started afresh once that has drifted.
    const drifted = voice && !media.once && Math.abs(voice.offset - this.offset) > JUMP_SECONDS / 2;
    if (voice && (drifted || voice.media.loop !== media.loop)) this.stop(key, voice, 0);
    if (!voice || !this.voices.has(key)) {
      if (volume > 0) this.start(key, media, volume, hz);
      return;
    }
    if (volume !== voice.volume) voice.gain.gain.setTargetAtTime(volume, this.context.currentTime, FADE_SECONDS);
    if (media.rate !== voice.media.rate)
      voice.source.playbackRate.setValueAtTime(media.rate, Math.max(media.tick / hz + voice.offset, 0));
    Object.assign(voice, { media, volume, end: endOf(media, hz) });
  }

  private start(key: string, media: Media, volume: number, hz: number): void {
    const { context, offset } = this;
    const buffer = this.decoded.get(media.file.asset)?.buffer;
    const due = media.tick / hz + offset;
    const when = Math.max(due, context.currentTime + SCHEDULING_SECONDS);
    // A cue that is a little late is played whole, since a short one would otherwise be lost.
    const position = media.once && when - due < LATEST_CUE_MS / 1000 ? 0 : positionOf(media, when - offset, hz);
    const playing = [...this.voices.values()].filter(({ end }) => end + offset > when).length;
    if (!buffer || position >= media.file.duration || playing >= MAX_PLAYING_SOUNDS) return;
    // A decoder may add padding, which the file's own duration leaves out of a loop.
    const settings = { buffer, loop: media.loop, loopEnd: media.file.duration, playbackRate: media.rate };
    const source = new AudioBufferSourceNode(context, settings);
    const gain = new GainNode(context, { gain: volume });
    source.connect(gain).connect(context.destination);
    source.onended = () => gain.disconnect();
    source.start(when, position);
    this.voices.set(key, { media, source, gain, volume, offset, end: endOf(media, hz) });
    this.soundedAt = performance.now();
  }

  private stop(key: string, { source, gain }: Voice, time: number): void {
    const when = Math.max(time, this.context.currentTime);
    gain.gain.setTargetAtTime(0, when, FADE_SECONDS);
    source.stop(when + 5 * FADE_SECONDS);
    this.voices.delete(key);
  }
}

function endOf({ file, tick, position, rate, loop }: Media, hz: number): number {
  return loop ? Infinity : tick / hz + (file.duration - position) / rate;
}
