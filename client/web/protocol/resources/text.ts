// A text is what a label shows: glyphs that the server has laid out.

import { MAX_RESOURCES, ResourceType } from "../props";
import type { FindResource } from "../resource";
import { integer, list, real, text } from "../wire";
import type { Glyph } from "./glyph";

export interface Text {
  type: ResourceType.Text;
  text: string;
  size: number;
  /** A glyph's colour is 0xRRGGBBAA, or 0 if it takes the label's colour. */
  glyphs: { glyph: Glyph; x: number; y: number; color: number }[];
}

export function readText([, , words, size, placings, runs]: unknown[], find: FindResource): Text {
  const flat = list(placings);
  const glyphs: Text["glyphs"] = [];
  for (let at = 0, x = 0, y = 0; at < flat.length; at += 3) {
    const glyph = find(integer(flat[at]) % MAX_RESOURCES);
    x = (x + integer(flat[at + 1], -(2 ** 32))) | 0;
    y = (y + integer(flat[at + 2], -(2 ** 32))) | 0;
    if (glyph?.type === ResourceType.Glyph) glyphs.push({ glyph, x, y, color: 0 });
  }
  for (let at = 0, done = 0; Array.isArray(runs) && at < runs.length; at += 2) {
    const end = Math.min(done + integer(runs[at]), glyphs.length);
    const color = integer(runs[at + 1], 0, 2 ** 32 - 1);
    while (done < end) glyphs[done++].color = color;
  }
  return { type: ResourceType.Text, text: text(words), size: real(size), glyphs };
}
