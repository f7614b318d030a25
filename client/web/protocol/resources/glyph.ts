// A glyph is the outline of one character, which the texts of many labels share.

import { ResourceType } from "../props";
import { expect, integer, list } from "../wire";

export enum Verb {
  Move,
  Line,
  Quad,
  Cubic,
  Close,
}

export const POINTS_OF_VERB = [1, 1, 2, 3, 0];

export interface Glyph {
  type: ResourceType.Glyph;
  path: Int16Array;
}

export function readGlyph([, , words]: unknown[]): Glyph {
  const path = Int16Array.from(list(words), (word) => integer(word, -32768, 32767));
  let at = 0;
  while (at < path.length) at += 1 + 2 * POINTS_OF_VERB[integer(path[at], Verb.Move, Verb.Close)];
  expect(at === path.length, "a glyph's path is cut short");
  return { type: ResourceType.Glyph, path };
}
