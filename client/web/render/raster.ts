// Labels and QR codes, which are drawn from the atlas.

import { GLYPH_EM, type Glyph, QR_MARGIN, type Qr, TEXT_UNITS, type Text, Verb } from "../protocol/resource";
import type { Atlas, Cell } from "./atlas";
import type { Batch } from "./batch";
import { Affine, clamp } from "./geometry";
import { Mode } from "./shader";

/** Text at rest is rasterised for its very size, and for its place within a pixel to this part of one. */
const PHASES = 4;
/** Text that is growing or shrinking is rasterised at this many sizes for each doubling, and scaled down from them. */
const SIZES_PER_DOUBLING = 2;
const LARGEST_EXACT_EM = 256;
/** A larger glyph is scaled up from this, which every GPU can hold. */
const LARGEST_CELL = 2040;

interface Outline {
  path: Path2D;
  left: number;
  right: number;
  bottom: number;
  top: number;
}

function trace({ path: words }: Glyph): Outline {
  const path = new Path2D();
  const outline = { path, left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  let at = 0;
  const point = (): [number, number] => {
    const [x, y] = [words[at++], words[at++]];
    outline.left = Math.min(outline.left, x);
    outline.right = Math.max(outline.right, x);
    outline.bottom = Math.min(outline.bottom, y);
    outline.top = Math.max(outline.top, y);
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
  return outline;
}

export class RasterPainter {
  private readonly outlines = new WeakMap<Glyph, Outline>();
  private readonly fromCell = new Affine();

  constructor(
    private readonly batch: Batch,
    private readonly atlas: Atlas,
  ) {}

  /** The pixels in one em of the text. */
  static emOf(t: Affine, text: Text): number {
    return text.size * Math.max(t.lengthX, t.lengthY);
  }

  /** `steady`: its size is not changing, so it is worth rasterising for that very size. */
  label(t: Affine, text: Text, steady: boolean): void {
    const shown = RasterPainter.emOf(t, text);
    if (!(shown > 0.25)) return;
    const even = t.square && Math.abs(t.lengthX - t.lengthY) * text.size < 0.01;
    const exact = steady && even && shown <= LARGEST_EXACT_EM;
    // Turned text is sampled between texels, so it starts from a finer raster.
    const doublings = Math.ceil(Math.log2(shown < 64 ? 1.4 * shown : shown) * SIZES_PER_DOUBLING) / SIZES_PER_DOUBLING;
    const em = exact ? Math.round(shown * 16) / 16 : 2 ** doublings;
    const unit = text.size / GLYPH_EM;
    for (const { glyph, x: wireX, y: wireY } of text.glyphs) {
      const o = this.outline(glyph);
      const [x, y] = [wireX / TEXT_UNITS, wireY / TEXT_UNITS];
      if (!(o.left < o.right)) continue;
      if (!this.batch.shows(t, x + o.left * unit, y + o.bottom * unit, x + o.right * unit, y + o.top * unit)) continue;
      const largest = (LARGEST_CELL * GLYPH_EM) / Math.max(o.right - o.left, o.top - o.bottom);
      if (exact && em <= largest) this.exactGlyph(t, glyph, em, t.x(x, y), t.y(x, y));
      else this.scaledGlyph(t, glyph, Math.min(em, largest), text.size, x, y);
    }
  }

  qr(t: Affine, width: number, height: number, code: Qr): void {
    const side = code.side + 2 * QR_MARGIN;
    const shown = Math.max(t.lengthX * width, t.lengthY * height) / side;
    const module = clamp(Math.ceil(shown), 1, Math.floor(LARGEST_CELL / side));
    const size = side * module;
    const cell =
      this.atlas.find(code, module) ??
      this.atlas.add(code, module, { left: -1, top: -1, width: size + 2, height: size + 2 }, (context) => {
        context.fillStyle = "#fff";
        context.fillRect(0, 0, size, size);
        context.fillStyle = "#000";
        for (let i = 0; i < code.side * code.side; i++) {
          const [x, y] = [(i % code.side) + QR_MARGIN, Math.floor(i / code.side) + QR_MARGIN];
          if (code.bits[i >> 3] & (0x80 >> (i & 7))) context.fillRect(x * module, y * module, module, module);
        }
      });
    this.fromCell.compose(t, width / size, 0, 0, -height / size, 0, height);
    this.blit(cell);
  }

  /** Texel for pixel, with the origin at (x, y) of the canvas. */
  private exactGlyph(t: Affine, glyph: Glyph, em: number, x: number, y: number): void {
    const a = Math.round(t.a / t.lengthX);
    const b = Math.round(t.b / t.lengthX);
    const c = -Math.round(t.c / t.lengthY);
    const d = -Math.round(t.d / t.lengthY);
    // The origin along the glyph's own axes, which a turned display exchanges.
    const along = Math.round((a * x + b * y) * PHASES) / PHASES;
    const down = Math.round((c * x + d * y) * PHASES) / PHASES;
    const [u, v] = [Math.floor(along), Math.floor(down)];
    this.fromCell.set(a, b, c, d, a * u + c * v, b * u + d * v);
    this.blit(this.cell(glyph, em, along - u, down - v));
  }

  private scaledGlyph(t: Affine, glyph: Glyph, em: number, size: number, x: number, y: number): void {
    const rounded = Math.floor(em * 16) / 16;
    this.fromCell.compose(t, size / rounded, 0, 0, -size / rounded, x, y);
    this.blit(this.cell(glyph, rounded, 0, 0));
  }

  private outline(glyph: Glyph): Outline {
    let outline = this.outlines.get(glyph);
    if (!outline) {
      outline = trace(glyph);
      this.outlines.set(glyph, outline);
    }
    return outline;
  }

  private cell(glyph: Glyph, em: number, phaseX: number, phaseY: number): Cell {
    const variant = ((em * 16 + phaseX) * PHASES + phaseY) * PHASES;
    const known = this.atlas.find(glyph, variant);
    if (known) return known;
    const outline = this.outline(glyph);
    const scale = em / GLYPH_EM;
    const left = Math.floor(outline.left * scale + phaseX) - 1;
    const top = Math.floor(phaseY - outline.top * scale) - 1;
    const width = Math.ceil(outline.right * scale + phaseX) + 1 - left;
    const height = Math.ceil(phaseY - outline.bottom * scale) + 1 - top;
    return this.atlas.add(glyph, variant, { left, top, width, height }, (context) => {
      context.transform(scale, 0, 0, -scale, phaseX, phaseY);
      context.fillStyle = "#fff";
      context.fill(outline.path);
    });
  }

  private blit({ texture, x, y, width, height, left, top }: Cell): void {
    const { batch } = this;
    const { pixelWidth: w, pixelHeight: h } = texture;
    batch.mode = Mode.Cell;
    batch.texture = texture;
    batch.setLook(w, h, (x + width / 2) / w, (y + height / 2) / h, width / 2 / w, height / 2 / h);
    batch.quad(this.fromCell, left, top, left + width, top + height, x / w, y / h, (x + width) / w, (y + height) / h);
  }
}
