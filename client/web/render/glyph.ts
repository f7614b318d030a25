// These functions measure and trace the outlines of glyphs.

import { Channel } from "../protocol/props";
import { GLYPH_EM, type Glyph, ResourceType, TEXT_UNITS, type Text, Verb } from "../protocol/resource";
import { grow, NO_RECT, type Rect, rectBetween, union } from "./geometry";
import type { DrawnNode } from "./node";

/** A glyph's outline is in its own units, with y up. `left` is not less than `right` if it has no ink. */
interface GlyphOutline {
  path: Path2D;
  left: number;
  right: number;
  bottom: number;
  top: number;
}

const outlines = new WeakMap<Glyph, GlyphOutline>();
const inks = new WeakMap<Text, Rect>();

/** Adds a glyph to a path, and returns its bounds. */
export function traceGlyph(path: CanvasPath, { path: words }: Glyph): Omit<GlyphOutline, "path"> {
  const bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  let at = 0;
  const point = (): [number, number] => {
    const [x, y] = [words[at++], words[at++]];
    bounds.left = Math.min(bounds.left, x);
    bounds.right = Math.max(bounds.right, x);
    bounds.bottom = Math.min(bounds.bottom, y);
    bounds.top = Math.max(bounds.top, y);
    return [x, y];
  };
  while (at < words.length) {
    const verb = words[at++];
    if (verb === Verb.Move) path.moveTo(...point());
    else if (verb === Verb.Line) path.lineTo(...point());
    else if (verb === Verb.Quad) path.quadraticCurveTo(...point(), ...point());
    else if (verb === Verb.Cubic) path.bezierCurveTo(...point(), ...point(), ...point());
    else path.closePath();
  }
  return bounds;
}

export function outlineOf(glyph: Glyph): GlyphOutline {
  let outline = outlines.get(glyph);
  if (!outline) {
    const path = new Path2D();
    outline = { path, ...traceGlyph(path, glyph) };
    outlines.set(glyph, outline);
  }
  return outline;
}

/** Returns the bounds of a glyph of a text, in the label's own space. */
export function placedBounds(placed: Text["glyphs"][number], size: number): Rect {
  const { left, bottom, right, top } = placed.glyph.color ?? outlineOf(placed.glyph);
  const [x, y, unit] = [placed.x / TEXT_UNITS, placed.y / TEXT_UNITS, size / GLYPH_EM];
  return left < right ? rectBetween(x + left * unit, y + bottom * unit, x + right * unit, y + top * unit) : NO_RECT;
}

/** Returns the bounds of a label's glyphs and their outline. */
export function labelInk({ content: text, values }: DrawnNode): Rect {
  if (text?.type !== ResourceType.Text) return NO_RECT;
  let ink = inks.get(text);
  if (!ink) {
    const inked = text.glyphs.map((placed) => placedBounds(placed, text.size)).filter(({ width }) => width > 0);
    ink = inked.reduce((all, each) => union(all, each), inked[0] ?? NO_RECT);
    inks.set(text, ink);
  }
  return values[Channel.Stroke] > 0 ? grow(ink, values[Channel.Stroke]) : ink;
}
