// A vector picture is one that Canvas 2D rasterises at the size drawn: a path, an arc, outlined text, or a shadow of one.
// Its raster is cached in the atlas, in tiles. This file follows client/view/draw/vector.c.

import { Channel } from "../protocol/props";
import type { Gradient } from "../protocol/resource";
import { type Atlas, addCell, type Cell, scratchCanvas } from "./atlas";
import { digest, serialOf } from "./digest";
import { Affine, grow, intersect, isEmpty, NO_RECT, type Rect, roundOut } from "./geometry";
import { cssColor, fillPath, gradientOf } from "./gradient";
import { colorFromRgba, colorOf, type DrawContext, type DrawnNode } from "./node";
import { limitRaster, stepScale, trackPose } from "./vector-pose";

export const MITER_LIMIT = 4;
export const CAPS = ["butt", "round", "square"] as const;

const APRON = 2;
const SPARSE_TILE = 128 - 2 * APRON;
const DENSE_TILE = 512 - 2 * APRON;
const MAX_TILES = 2 ** 16;
/** A shadow is rasterised at a scale that keeps its standard deviation within this many texels. */
const MAX_BLUR_SIGMA = 3;
const WHITE = -1;

/** A pass says what a picture is to draw. The context is in the node's own space, and has the stroke's colour. */
export interface VectorPass {
  context: CanvasRenderingContext2D;
  /** Only what touches this area need be drawn. */
  area: Rect;
  /** A texel is about this long. */
  pixel: number;
  /** Fills the current path with the node's colour and gradient, or with a colour 0xRRGGBBAA of its own. */
  fill(rule?: CanvasFillRule, own?: number): void;
}

export interface Vector {
  /** The digest covers all that decides the geometry, other than `version`. */
  digest: number;
  /** Nothing is drawn outside these bounds. */
  bounds: Rect;
  gradientBox: Rect;
  filled: boolean;
  stroked: boolean;
  /** Some parts have colours of their own. */
  multicolored?: boolean;
  /** Most of the bounds are likely to be blank, as they are round a line. */
  sparse?: boolean;
  /** Returns false if it drew nothing. */
  draw(pass: VectorPass): boolean;
  /** A picture that grows has a version, and can tell the area that has changed since an earlier one. */
  version?: number;
  changedSince?(version: number): Rect;
}

/** A vector raster is one picture at one scale, in the colours that go into its texels. */
interface VectorRaster {
  vector: Vector;
  gradient?: Gradient;
  fill: number;
  stroke: number;
  /** The raster is a shadow, blurred by this many texels. */
  sigma?: number;
  toTexels: Affine;
  /** This digest covers the picture and the colours. */
  drawing: number;
  /** This is the drawing, or stands for the node if it has cells of its own. */
  owner: number;
  grows?: boolean;
}

const silhouetteCanvas = scratchCanvas();

/** Draws the picture into a context whose units are texels. Returns false if the texels are blank. */
function rasteriseSharp(raster: VectorRaster, texels: Rect, context: CanvasRenderingContext2D): boolean {
  const { vector, gradient, toTexels } = raster;
  const area = toTexels.inverse().bounds(grow(texels, 1));
  toTexels.applyTo(context);
  context.miterLimit = MITER_LIMIT;
  context.strokeStyle = cssColor(raster.stroke);
  const fill = (rule?: CanvasFillRule, own = 0): void => {
    if (own && raster.sigma === undefined) fillPath(context, colorFromRgba(own), undefined, area, rule);
    else fillPath(context, raster.fill, gradient, vector.gradientBox, rule);
  };
  if (!vector.draw({ context, area, fill, pixel: 1 / Math.max(toTexels.lengthX, toTexels.lengthY) })) return false;
  if (gradient && !vector.filled) {
    // A canvas cannot stretch a stroke's gradient without stretching its pen, so the stroke is coloured afterwards.
    context.globalCompositeOperation = "source-in";
    context.beginPath();
    context.rect(area.x, area.y, area.width, area.height);
    fill();
  }
  return true;
}

function rasterise(raster: VectorRaster, texels: Rect, context: CanvasRenderingContext2D): boolean {
  if (!raster.sigma) return rasteriseSharp(raster, texels, context);
  const wider = grow(texels, 3 * MAX_BLUR_SIGMA);
  const silhouette = silhouetteCanvas({ ...wider, left: wider.x, top: wider.y });
  if (!rasteriseSharp(raster, wider, silhouette)) return false;
  // The silhouette is drawn beside the canvas, and only its shadow falls on it.
  Object.assign(context, { shadowColor: "#fff", shadowBlur: 2 * raster.sigma, shadowOffsetX: wider.width });
  context.drawImage(silhouette.canvas, wider.x - wider.width, wider.y);
  return true;
}

/** Returns the cell of a tile, brought up to date. */
function cellOf(atlas: Atlas, raster: VectorRaster, key: number, tile: Rect): Cell {
  const { vector, drawing } = raster;
  const { version = 0 } = vector;
  const texels = grow(tile, APRON);
  let cell = atlas.find(atlas, key);
  let stale = texels;
  const drawn = cell?.version ?? 0;
  if (cell?.drawing === drawing && drawn <= version) {
    if (drawn === version) return cell;
    stale = intersect(texels, roundOut(grow(raster.toTexels.bounds(vector.changedSince?.(drawn) ?? NO_RECT), 1)));
  }
  if (!cell || !isEmpty(stale)) {
    const part = cell && !cell.blank ? stale : texels;
    const bounds = { left: part.x, top: part.y, width: part.width, height: part.height };
    const paint = (context: CanvasRenderingContext2D): boolean => rasterise(raster, part, context);
    if (cell && !cell.blank) atlas.update(cell, bounds, paint);
    else cell = atlas.add(atlas, key, bounds, paint);
  }
  return Object.assign(cell, { drawing, version });
}

/** Draws the tiles that show, in the batch's colour. `toPixels` starts from the node's own space. */
function addTiles({ batch, atlas }: DrawContext, raster: VectorRaster, toPixels: Affine, onGrid: boolean): void {
  const { vector, toTexels, grows, sigma = 0 } = raster;
  const t = toTexels.inverse().before(toPixels);
  if (onGrid) t.set(1, 0, 0, 1, Math.round(t.tx), Math.round(t.ty));
  // A blank texel all round makes the picture's edges smooth.
  const whole = roundOut(grow(toTexels.bounds(vector.bounds), 1 + 3 * sigma));
  const shown = intersect(whole, t.inverse().bounds(batch.clip.bounds));
  const side = vector.sparse ? SPARSE_TILE : DENSE_TILE;
  if (isEmpty(shown) || !((shown.width / side + 1) * (shown.height / side + 1) <= MAX_TILES)) return;
  const { a, b, c, d, tx, ty } = toTexels;
  const first = (from: number, origin: number): number => from - ((((from - origin) % side) + side) % side);
  for (let y = first(Math.floor(shown.y), grows ? 0 : whole.y); y < shown.y + shown.height; y += side) {
    for (let x = first(Math.floor(shown.x), grows ? 0 : whole.x); x < shown.x + shown.width; x += side) {
      const square = { x, y, width: side, height: side };
      const tile = grows ? square : intersect(square, whole);
      if (!batch.shows(t, x, y, x + tile.width, y + tile.height)) continue;
      const key = digest(raster.owner, a, b, c, d, tx, ty, sigma, x, y, tile.width, tile.height);
      const cell = cellOf(atlas, raster, key, tile);
      if (!cell.blank) addCell(batch, t, cell, APRON);
    }
  }
}

/** Draws the picture in the node's colours and gradient. */
export function paintVector(context: DrawContext, node: DrawnNode, vector: Vector): void {
  const { t, values } = node;
  const gradient = gradientOf(node);
  // A picture of one colour is rasterised in white and tinted, so that its colour can change for free.
  const tinted = !vector.multicolored && !(vector.filled && vector.stroked);
  const fill = tinted ? WHITE : colorOf(values, Channel.Red);
  const stroke = tinted ? WHITE : colorOf(values, Channel.StrokeRed);
  const { x, y, width, height } = vector.gradientBox;
  const drawing = digest(vector.digest, fill, stroke, gradient ? digest(serialOf(gradient), x, y, width, height) : 0);
  const pose = trackPose(context, node, vector.bounds, drawing, vector.version ?? 0);
  const { toTexels, grows } = pose;
  const owner = pose.changes ? serialOf(pose) : drawing;
  context.batch.color = tinted ? colorOf(values, vector.filled ? Channel.Red : Channel.StrokeRed) : WHITE;
  const onGrid = !pose.movedFrame && toTexels.a === t.a && toTexels.b === t.b;
  addTiles(context, { vector, gradient, fill, stroke, toTexels, drawing, owner, grows }, t, onGrid);
}

/** Draws the node's shadow, if it has one, in the shape of the picture. */
export function paintShadow(context: DrawContext, node: DrawnNode, vector: Vector): void {
  const { blur, x, y, color } = node.style.shadow;
  if (!color) return;
  const { batch } = context;
  const t = new Affine().compose(node.t, 1, 0, 0, 1, x, y);
  const scale = Math.min(stepScale(Math.max(t.lengthX, t.lengthY)), (2 * MAX_BLUR_SIGMA) / blur);
  const toTexels = limitRaster(new Affine().set(scale, 0, 0, -scale, 0, 0), vector.bounds);
  const drawing = -vector.digest;
  const own = batch.color;
  batch.color = colorFromRgba(color);
  const sigma = (blur / 2) * toTexels.a;
  addTiles(context, { vector, fill: WHITE, stroke: WHITE, sigma, toTexels, drawing, owner: drawing }, t, false);
  batch.color = own;
}
