// A gradient colours a box. A shape takes it from a small ramp in the atlas, and Canvas 2D fills paths with it. This file
// follows client/view/draw/gradient.c.

import { clamp } from "../protocol/clamp";
import { Role } from "../protocol/props";
import { type Gradient, ResourceType } from "../protocol/resource";
import { addCell } from "./atlas";
import type { Cutout } from "./cutout";
import { Affine, type Rect } from "./geometry";
import { colorFromRgba, type DrawContext, type DrawnNode } from "./node";

const HARD_STOP_GAP = 0.02;
const LEAST_SIDE = 1e-3;
const LONGEST_RAMP = 512;
const APRON = 2;

export function gradientOf({ mirror, slot }: DrawnNode): Gradient | undefined {
  const gradient = mirror.table.resource(slot, Role.Gradient);
  return gradient?.type === ResourceType.Gradient ? gradient : undefined;
}

/** Returns the product of two colours, which are in the batch's order of bytes, as CSS. */
export function cssColor(color: number, multiplier = -1): string {
  const level = (shift: number): number => (((color >> shift) & 255) * ((multiplier >> shift) & 255)) / 255;
  return `rgba(${[0, 8, 16].map((shift) => Math.round(level(shift)))},${level(24) / 255})`;
}

/** Returns the transform from the unit square to a rectangle that covers the box, along which the gradient runs. */
function placeUnitSquare({ radial, angle }: Gradient, { x, y, width, height }: Rect): Affine {
  const radians = ((radial ? 90 : angle) * Math.PI) / 180;
  const [sin, cos] = [Math.sin(radians), Math.cos(radians)];
  const along = Math.max(Math.abs(sin) * width + Math.abs(cos) * height, LEAST_SIDE);
  const across = Math.max(Math.abs(cos) * width + Math.abs(sin) * height, LEAST_SIDE);
  const t = new Affine().set(sin, cos, -cos, sin, x + width / 2, y + height / 2);
  return t.compose(t, along, 0, 0, across, -along / 2, -across / 2);
}

/** Fills the current path with a colour, multiplied by a gradient if there is one. */
export function fillPath(
  context: CanvasRenderingContext2D,
  color: number,
  gradient: Gradient | undefined,
  placing: Rect | Affine,
  rule?: CanvasFillRule,
): void {
  context.save();
  context.fillStyle = cssColor(color);
  if (gradient) {
    (placing instanceof Affine ? placing : placeUnitSquare(gradient, placing)).applyTo(context);
    const style = gradient.radial
      ? context.createRadialGradient(0.5, 0.5, 0, 0.5, 0.5, 0.5)
      : context.createLinearGradient(0, 0, 1, 0);
    for (const stop of gradient.stops) style.addColorStop(stop.offset, cssColor(colorFromRgba(stop.color), color));
    context.fillStyle = style;
  }
  context.fill(rule);
  context.restore();
}

/** Returns whether some colour changes too abruptly for a stretched ramp to show. */
export function hasHardStop({ stops }: Gradient): boolean {
  return stops.some(
    ({ offset, color }, i) =>
      i > 0 && offset - stops[i - 1].offset < HARD_STOP_GAP && (color | stops[i - 1].color) & 255,
  );
}

/** Draws a gradient over a node's box, in the batch's colour and through a cutout. */
export function addGradient({ batch, atlas }: DrawContext, node: DrawnNode, gradient: Gradient, cutout: Cutout): void {
  const t = placeUnitSquare(gradient, node.box).before(node.t);
  const side = (pixels: number): number => clamp(2 ** Math.ceil(Math.log2(pixels)), 1, LONGEST_RAMP);
  const [width, height] = [side(t.lengthX), gradient.radial ? side(t.lengthY) : 1];
  const bounds = { left: -APRON, top: -APRON, width: width + 2 * APRON, height: height + 2 * APRON };
  const variant = width * 2 * LONGEST_RAMP + height;
  const cell =
    atlas.find(gradient, variant) ??
    atlas.add(gradient, variant, bounds, (context) => {
      context.rect(bounds.left, bounds.top, bounds.width, bounds.height);
      fillPath(context, -1, gradient, new Affine().set(width, 0, 0, height, 0, 0));
    });
  batch.cutout = cutout;
  addCell(batch, t.compose(t, 1 / width, 0, 0, 1 / height, 0, 0), cell);
  batch.cutout = undefined;
}
