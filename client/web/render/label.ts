// Canvas 2D fills each glyph's outline into the atlas, at the size in pixels that it is drawn.

import type { Mirror } from "../protocol/mirror";
import { Channel } from "../protocol/props";
import { Fit, GLYPH_EM, type Glyph, ResourceType, TEXT_UNITS, type Text } from "../protocol/resource";
import { type Atlas, addCell, type Cell, LARGEST_CELL } from "./atlas";
import { Affine } from "./geometry";
import { outlineOf, placedBounds } from "./glyph";
import { gradientOf } from "./gradient";
import { labelVector } from "./label-vector";
import { colorFromRgba, colorOf, type DrawContext, type DrawnNode } from "./node";
import { addPicture } from "./sprite";
import { paintShadow, paintVector } from "./vector";

/** Text at rest is rasterised for its exact size, and for this many positions within a pixel on each axis. */
const PHASES = 4;
/** Text that is growing or shrinking is rasterised at this many sizes for each doubling, and scaled down from them. */
const SIZES_PER_DOUBLING = 2;
const LARGEST_EXACT_EM = 256;

/** For each slot of each mirror, this holds the pixels in one em when its label was last drawn, and when they changed. */
const lastEms = new WeakMap<Mirror, { em: number; changedIn: number }[]>();
const fromCell = new Affine();

function cellOf(atlas: Atlas, glyph: Glyph, em: number, phaseX: number, phaseY: number): Cell {
  const variant = ((em * 16 + phaseX) * PHASES + phaseY) * PHASES;
  const known = atlas.find(glyph, variant);
  if (known) return known;
  const outline = outlineOf(glyph);
  const scale = em / GLYPH_EM;
  const left = Math.floor(outline.left * scale + phaseX) - 1;
  const top = Math.floor(phaseY - outline.top * scale) - 1;
  const width = Math.ceil(outline.right * scale + phaseX) + 1 - left;
  const height = Math.ceil(phaseY - outline.bottom * scale) + 1 - top;
  return atlas.add(glyph, variant, { left, top, width, height }, (context) => {
    context.transform(scale, 0, 0, -scale, phaseX, phaseY);
    context.fillStyle = "#fff";
    context.fill(outline.path);
  });
}

/** Draws a glyph texel for pixel, with its origin at (x, y) of the canvas. */
function addExactGlyph({ batch, atlas }: DrawContext, t: Affine, glyph: Glyph, em: number, x: number, y: number): void {
  const a = Math.round(t.a / t.lengthX);
  const b = Math.round(t.b / t.lengthX);
  const c = -Math.round(t.c / t.lengthY);
  const d = -Math.round(t.d / t.lengthY);
  // The origin is measured along the glyph's own axes, which a turned display exchanges.
  const along = Math.round((a * x + b * y) * PHASES) / PHASES;
  const down = Math.round((c * x + d * y) * PHASES) / PHASES;
  const [u, v] = [Math.floor(along), Math.floor(down)];
  fromCell.set(a, b, c, d, a * u + c * v, b * u + d * v);
  addCell(batch, fromCell, cellOf(atlas, glyph, em, along - u, down - v));
}

/** Returns whether the label's size on the canvas is what it was in the last frame that drew it. */
function isSteady({ mirror, slot }: DrawnNode, em: number, frame: number): boolean {
  const ems = lastEms.get(mirror) ?? [];
  lastEms.set(mirror, ems);
  ems[slot] ??= { em, changedIn: -1 };
  if (!(Math.abs(ems[slot].em - em) < 1e-4)) ems[slot] = { em, changedIn: frame };
  return ems[slot].changedIn !== frame;
}

/** A colour glyph takes the label's alpha, and not its colour. */
function addColorGlyphs(context: DrawContext, { t, values, opacity }: DrawnNode, text: Text): void {
  for (const placed of text.glyphs) {
    if (!placed.glyph.color) continue;
    const { x, y, width, height } = placedBounds(placed, text.size);
    Object.assign(context.batch, { color: colorOf(values, Channel.Red) | 0xffffff, opacity });
    addPicture(context, fromCell.compose(t, 1, 0, 0, 1, x, y), placed.glyph.color.picture, width, height, Fit.Stretch);
    context.batch.color = colorOf(values, Channel.Red);
  }
}

export function paintLabel(context: DrawContext, node: DrawnNode): void {
  const { batch, atlas } = context;
  const { t, content: text } = node;
  if (text?.type !== ResourceType.Text) return;
  const shown = text.size * Math.max(t.lengthX, t.lengthY);
  const steady = isSteady(node, shown, atlas.frame);
  context.provisional ||= !steady;
  if (!(shown > 0.25)) return;
  const asVector = node.values[Channel.Stroke] > 0 || gradientOf(node);
  if (asVector || node.style.shadow.color) {
    const vector = labelVector(node, text);
    paintShadow(context, node, vector);
    if (asVector) paintVector(context, node, vector);
  }
  addColorGlyphs(context, node, text);
  if (asVector) return;
  const even = t.square && Math.abs(t.lengthX - t.lengthY) * text.size < 0.01;
  const exact = steady && even && shown <= LARGEST_EXACT_EM;
  // Turned text is sampled between texels, so it starts from a finer raster.
  const doublings = Math.ceil(Math.log2(shown < 64 ? 1.4 * shown : shown) * SIZES_PER_DOUBLING) / SIZES_PER_DOUBLING;
  const em = exact ? Math.round(shown * 16) / 16 : 2 ** doublings;
  const unit = text.size / GLYPH_EM;
  const labelColor = batch.color;
  for (const { glyph, x: wireX, y: wireY, color } of text.glyphs) {
    batch.color = color ? colorFromRgba(color) : labelColor;
    const o = outlineOf(glyph);
    const [x, y] = [wireX / TEXT_UNITS, wireY / TEXT_UNITS];
    if (!(o.left < o.right)) continue;
    if (!batch.shows(t, x + o.left * unit, y + o.bottom * unit, x + o.right * unit, y + o.top * unit)) continue;
    const largest = (LARGEST_CELL * GLYPH_EM) / Math.max(o.right - o.left, o.top - o.bottom);
    if (exact && em <= largest) {
      addExactGlyph(context, t, glyph, em, t.x(x, y), t.y(x, y));
    } else {
      const rounded = Math.floor(Math.min(em, largest) * 16) / 16;
      fromCell.compose(t, text.size / rounded, 0, 0, -text.size / rounded, x, y);
      addCell(batch, fromCell, cellOf(atlas, glyph, rounded, 0, 0));
    }
  }
}
