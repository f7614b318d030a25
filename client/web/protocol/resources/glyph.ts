// A glyph is the outline of one character, which the texts of many labels share.

import { ResourceType } from "../props";
import { expect, integer, list } from "../wire";
import { type Picture, readPicture } from "./frame-list";

export enum Verb {
  Move,
  Line,
  Quad,
  Cubic,
  Close,
}

export const POINTS_OF_VERB = [1, 1, 2, 3, 0];

/** A colour glyph is a picture, which fills a box in the coordinates of paths. */
export interface ColorGlyph {
  picture: Picture;
  left: number;
  bottom: number;
  right: number;
  top: number;
}

export interface Glyph {
  type: ResourceType.Glyph;
  /** The path is empty if the glyph is a picture. */
  path: Int16Array;
  color?: ColorGlyph;
}

function readColor([asset, width, height, ...box]: unknown[]): ColorGlyph {
  const [left, bottom, right, top] = [0, 1, 2, 3].map((i) => integer(box[i], -32768, 32767));
  return { picture: readPicture([asset, 0, 0, width, height, 0, 0, 0, width, height]), left, bottom, right, top };
}

export function readGlyph([, , words, color]: unknown[]): Glyph {
  const path = Int16Array.from(list(words), (word) => integer(word, -32768, 32767));
  let at = 0;
  while (at < path.length) at += 1 + 2 * POINTS_OF_VERB[integer(path[at], Verb.Move, Verb.Close)];
  expect(at === path.length, "a glyph's path is cut short");
  // The path beside a picture is only a stand-in for viewers of release 1.0.
  if (Array.isArray(color)) return { type: ResourceType.Glyph, path: new Int16Array(), color: readColor(color) };
  return { type: ResourceType.Glyph, path };
}
