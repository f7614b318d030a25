// These are the messages between a client and the server, as docs/protocol.md describes it.

import { Decoder, Encoder } from "@msgpack/msgpack";
import { Type } from "./props";
import { type MediaFile, readMediaFile } from "./resources/media";
import { assetId, expect, integer, list, map, real, text } from "./wire";

export const SUBPROTOCOL = "scenecast.v1";

export { Type };

export enum Phase {
  Began,
  Moved,
  Ended,
  Cancelled,
}

export enum Bye {
  Full = 4100,
  WrongKey = 4101,
  Kicked = 4200,
  Replaced = 4201,
}

/** A finger's position is in fractions of the picture, from its top left. */
export interface Finger {
  id: number;
  x: number;
  y: number;
}

/** This part of a hello says who the client is and what it asks to see. */
export interface Introduction {
  screen?: string;
  key?: string;
  params?: Record<string, string>;
  device?: string;
  version?: string;
  preview?: string;
  control?: string;
  secret?: string;
  lang?: string;
}

export interface View {
  type: Type.View;
  tick: number;
  stream: number;
  overlay: number;
  rect?: { x: number; y: number; width: number; height: number };
  rotate: number;
  delaySeconds?: number;
  transparent: boolean;
  volume: number;
  audioDelay: number;
  /** The server writes this many times a second. Without it, the server writes in every tick. */
  rate?: number;
  screen?: string;
  notice?: string;
}

/** A frame's sections are checked when the frame is applied. */
export interface Frame {
  type: Type.Key | Type.Delta;
  stream: number;
  tick: number;
  since: number;
  sections: unknown[];
}

export interface Heartbeat {
  type: Type.Heartbeat;
  tick: number;
  hashes: { stream: number; hash: number; second: number }[];
}

export interface Welcome {
  type: Type.Welcome;
  id: number;
  token?: string;
  hz: number;
  run: string;
}

/** A question with id 0 withdraws the one that is open. */
export interface Question {
  type: Type.Ask;
  id: number;
  label: string;
  value: string;
  kind: string;
  max: number;
}

/** A page says how the viewer presents the show. `messages` replaces the wording of notices, by name. */
export interface PageDetails {
  type: Type.Page;
  title?: string;
  icon?: string;
  color?: string;
  lang?: string;
  messages: Record<string, string>;
}

export type ServerMessage =
  | Question
  | PageDetails
  | { type: Type.Capture; id: number }
  | { type: Type.Offline; fields: unknown[] }
  | { type: Type.Listen; inputs: number }
  | Welcome
  | View
  | Frame
  | Heartbeat
  | { type: Type.Pong; sentMs: number; serverMs: number }
  | { type: Type.Clock; tick: number; serverMs: number }
  | { type: Type.Touched; tick: number }
  | { type: Type.Preload; assets: string[]; media: MediaFile[] }
  | { type: Type.Identify; text: string; seconds: number }
  | { type: Type.Bye; code: number; reason: string };

function optional<T>(value: unknown, read: (value: unknown) => T): T | undefined {
  return value === undefined || value === null ? undefined : read(value);
}

function readRect(value: unknown): View["rect"] {
  const [x, y, width, height] = [0, 1, 2, 3].map((i) => real(list(value)[i]));
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

function readView(tick: number, fields: Record<string, unknown>): View {
  const rotate = integer(fields.rotate ?? 0, 0, 270);
  expect(rotate % 90 === 0, "a view is not turned by quarters");
  return {
    type: Type.View,
    tick,
    stream: integer(fields.stream ?? 0),
    overlay: integer(fields.overlay ?? 0),
    rect: optional(fields.rect, readRect),
    rotate,
    delaySeconds: optional(fields.delay, real),
    volume: real(fields.volume ?? 1),
    audioDelay: real(fields.audio_delay ?? 0),
    transparent: fields.transparent === true,
    rate: optional(fields.rate, integer),
    screen: optional(fields.screen, text),
    notice: optional(fields.notice, text),
  };
}

function readHash(value: unknown): Heartbeat["hashes"][number] {
  return { stream: integer(list(value)[0]), hash: integer(list(value)[1]), second: integer(list(value)[2] ?? 0) };
}

function readQuestion(id: number, fields: Record<string, unknown>): Question {
  const [label, value, kind] = [fields.label, fields.value, fields.kind].map((field) => text(field ?? ""));
  return { type: Type.Ask, id, label, value, kind, max: integer(fields.max ?? 0) };
}

function readPage(fields: Record<string, unknown>): PageDetails {
  const [title, icon, color, lang] = ["title", "icon", "color", "lang"].map((key) => optional(fields[key], text));
  const messages = Object.entries(map(fields.messages ?? {})).map(([name, words]) => [name, text(words)]);
  return { type: Type.Page, title, icon, color, lang, messages: Object.fromEntries(messages) };
}

/** Returns undefined for a type of message that this version does not know. */
function readMessage(fields: unknown[]): ServerMessage | undefined {
  const [, first, second] = fields;
  const type: Type = integer(fields[0]);
  switch (type) {
    case Type.Welcome: {
      const { id, token, hz, run } = map(first);
      return { type, id: integer(id ?? 0), token: optional(token, text), hz: integer(hz, 1), run: text(run ?? "") };
    }
    case Type.View:
      return readView(integer(first), map(second));
    case Type.Key:
      return { type, stream: integer(first, 1), tick: integer(second), since: 0, sections: fields.slice(3) };
    case Type.Delta: {
      const since = integer(fields[3], 1);
      return { type, stream: integer(first, 1), tick: integer(second), since, sections: fields.slice(4) };
    }
    case Type.Heartbeat:
      return { type, tick: integer(first), hashes: list(second ?? []).map(readHash) };
    case Type.Pong:
      return { type, sentMs: real(first), serverMs: real(second) / 1000 };
    case Type.Clock:
      return { type, tick: integer(first), serverMs: real(second) / 1000 };
    case Type.Touched:
      return { type, tick: integer(second) };
    case Type.Preload:
      return { type, assets: list(first).map(assetId), media: list(second ?? []).map(readMediaFile) };
    case Type.Identify:
      return { type, text: text(first ?? ""), seconds: real(second) };
    case Type.Listen:
      return { type, inputs: integer(first ?? 0) };
    case Type.Ask:
      return readQuestion(integer(first), map(second ?? {}));
    case Type.Capture:
      return { type, id: integer(first) };
    case Type.Offline:
      return { type, fields: [first, second] };
    case Type.Page:
      return readPage(map(first));
    case Type.Bye:
      return { type, code: integer(first), reason: text(second ?? "") };
    default:
      return undefined;
  }
}

export class Codec {
  private readonly decoder = new Decoder();
  private readonly encoder = new Encoder({ ignoreUndefined: true });

  /** Returns the messages in one WebSocket message, or throws if it is malformed. */
  read(data: Uint8Array): ServerMessage[] {
    const messages: ServerMessage[] = [];
    for (const value of this.decoder.decodeMulti(data)) {
      const message = readMessage(list(value));
      if (message) messages.push(message);
    }
    return messages;
  }

  write(type: Type, ...fields: unknown[]): Uint8Array<ArrayBuffer> {
    return this.encoder.encode([type, ...fields]);
  }
}
