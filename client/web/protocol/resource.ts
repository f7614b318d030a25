// What sprites, labels and QR codes show. A resource never changes once it is read.

import { assetId, bytes, expect, integer, list, real, text } from "./wire";

/** Also the codes of their sections. */
export enum ResourceType {
  Glyph = 1,
  FrameList,
  Text,
  Qr,
}

export enum Verb {
  Move,
  Line,
  Quad,
  Cubic,
  Close,
}

export enum Fit {
  Stretch,
  Contain,
  Cover,
}

export const GLYPH_EM = 2048;
export const TEXT_UNITS = 64;
export const QR_MARGIN = 4;
export const MAX_RESOURCE_ID = 4_194_303;

const POINTS_OF_VERB = [1, 1, 2, 3, 0];
const MAX_QR_SIDE = 177;

export interface Glyph {
  type: ResourceType.Glyph;
  path: Int16Array;
}

export interface Picture {
  asset: string;
  x: number;
  y: number;
  width: number;
  height: number;
  turns: number;
  left: number;
  top: number;
  wholeWidth: number;
  wholeHeight: number;
}

export interface FrameList {
  type: ResourceType.FrameList;
  fit: Fit;
  pictures: Picture[];
}

export interface Text {
  type: ResourceType.Text;
  text: string;
  size: number;
  glyphs: { glyph: Glyph; x: number; y: number }[];
}

export interface Qr {
  type: ResourceType.Qr;
  side: number;
  bits: Uint8Array;
}

export type Resource = Glyph | FrameList | Text | Qr;

function readGlyph([, , words]: unknown[]): Glyph {
  const path = Int16Array.from(list(words), (word) => integer(word, -32768, 32767));
  let at = 0;
  while (at < path.length) at += 1 + 2 * POINTS_OF_VERB[integer(path[at], Verb.Move, Verb.Close)];
  expect(at === path.length, "a glyph's path is cut short");
  return { type: ResourceType.Glyph, path };
}

function readPicture(value: unknown): Picture {
  const fields = list(value);
  return {
    asset: assetId(fields[0]),
    x: integer(fields[1]),
    y: integer(fields[2]),
    width: integer(fields[3]),
    height: integer(fields[4]),
    turns: integer(fields[5], 0, 3),
    left: integer(fields[6], -(2 ** 31)),
    top: integer(fields[7], -(2 ** 31)),
    wholeWidth: integer(fields[8]),
    wholeHeight: integer(fields[9]),
  };
}

function readFrameList([, , fit, pictures]: unknown[]): FrameList {
  expect(list(pictures).length > 0, "a frame list has no pictures");
  return { type: ResourceType.FrameList, fit: integer(fit), pictures: list(pictures).map(readPicture) };
}

function readText([, , words, size, placings]: unknown[], find: (id: number) => Resource | undefined): Text {
  const flat = list(placings);
  const glyphs: Text["glyphs"] = [];
  for (let at = 0, x = 0, y = 0; at < flat.length; at += 3) {
    const glyph = find(integer(flat[at]));
    x = (x + integer(flat[at + 1], -(2 ** 32))) | 0;
    y = (y + integer(flat[at + 2], -(2 ** 32))) | 0;
    if (glyph?.type === ResourceType.Glyph) glyphs.push({ glyph, x, y });
  }
  return { type: ResourceType.Text, text: text(words), size: real(size), glyphs };
}

function readQr(section: unknown[]): Qr {
  const side = integer(section[2], 1, MAX_QR_SIDE);
  const bits = bytes(section[3]).slice(); // or it would keep the whole message alive
  expect(bits.length * 8 >= side * side, "a QR code is cut short");
  return { type: ResourceType.Qr, side, bits };
}

export function readResource(section: unknown[], find: (id: number) => Resource | undefined): Resource {
  if (section[0] === ResourceType.Glyph) return readGlyph(section);
  if (section[0] === ResourceType.FrameList) return readFrameList(section);
  return section[0] === ResourceType.Text ? readText(section, find) : readQr(section);
}

/** The images that a frame's sections bring in, so that they can be fetched while it waits its turn. */
export function assetsOf(sections: unknown[]): string[] {
  const frameLists = sections.filter((section) => Array.isArray(section) && section[0] === ResourceType.FrameList);
  return frameLists.flatMap((frameList) => list(list(frameList)[3]).map((picture) => assetId(list(picture)[0])));
}
