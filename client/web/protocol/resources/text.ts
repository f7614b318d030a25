// A text is what a label shows: glyphs that the server has laid out.

import { ResourceType } from "../props";
import type { FindResource } from "../resource";
import { integer, list, real, text } from "../wire";
import type { Glyph } from "./glyph";

export interface Text {
  type: ResourceType.Text;
  text: string;
  size: number;
  glyphs: { glyph: Glyph; x: number; y: number }[];
}

export function readText([, , words, size, placings]: unknown[], find: FindResource): Text {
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
