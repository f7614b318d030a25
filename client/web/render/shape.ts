// A rectangle or an ellipse is one quad, from which the shader cuts the shape and its stroke.

import { Channel, Flag } from "../protocol/props";
import type { Batch } from "./batch";
import { ELLIPSE } from "./cutout";
import type { Affine } from "./geometry";
import { colorOf, type DrawContext, type DrawnNode } from "./node";
import { Mode } from "./shader";

export function addShape(batch: Batch, t: Affine, width: number, height: number, corner = 0, stroke = 0): void {
  const area = Math.abs(t.determinant);
  const densityX = area / t.lengthY;
  const densityY = area / t.lengthX;
  const x = width / 2;
  const y = height / 2;
  const reachX = x + 0.5 / densityX;
  const reachY = y + 0.5 / densityY;
  batch.mode = Mode.Shape;
  batch.setShape(densityX, densityY, x, y, corner, stroke);
  batch.quad(t, x - reachX, y - reachY, x + reachX, y + reachY, -reachX, -reachY, reachX, reachY);
}

function paintShape(batch: Batch, { t, values, flags, width, height }: DrawnNode, corner: number): void {
  const stroke = Math.max(values[Channel.Stroke], 0);
  if (!(flags & Flag.Filled)) batch.color = 0;
  if (batch.color === 0 && stroke === 0) return;
  if (stroke > 0) batch.strokeColor = colorOf(values, Channel.StrokeRed);
  addShape(batch, t, width, height, Math.min(corner, width / 2, height / 2), stroke);
}

export function paintRect({ batch }: DrawContext, node: DrawnNode): void {
  paintShape(batch, node, Math.max(node.values[Channel.CornerRadius], 0));
}

export function paintCircle({ batch }: DrawContext, node: DrawnNode): void {
  paintShape(batch, node, ELLIPSE);
}
