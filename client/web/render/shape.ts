// A rectangle or an ellipse is one quad, from which the shader cuts the shape and its stroke.

import { clamp } from "../protocol/clamp";
import { Channel, Flag } from "../protocol/props";
import type { Batch } from "./batch";
import { Cutout, ELLIPSE } from "./cutout";
import type { Affine } from "./geometry";
import { addGradient, gradientOf, hasHardStop } from "./gradient";
import { colorOf, type DrawContext, type DrawnNode } from "./node";
import { Mode } from "./shader";
import { shapeVector } from "./shape-vector";
import { paintShadow, paintVector } from "./vector";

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

/** `sweep` is 360 for a whole shape. */
function paintShape(context: DrawContext, node: DrawnNode, corner: number, sweep: number): void {
  const { batch } = context;
  const { t, values, width, height } = node;
  const filled = node.flags & Flag.Filled;
  const stroke = Math.max(values[Channel.Stroke], 0);
  if (!(filled || stroke > 0) || sweep === 0) return;
  const gradient = gradientOf(node);
  if (node.style.shadow.color) paintShadow(context, node, shapeVector(node, corner, sweep));
  if (sweep !== 360 || (gradient && ((filled && stroke > 0) || hasHardStop(gradient)))) {
    paintVector(context, node, shapeVector(node, corner, sweep));
  } else if (gradient) {
    if (!filled) batch.color = colorOf(values, Channel.StrokeRed);
    addGradient(context, node, gradient, new Cutout(t, node.box, corner, stroke));
  } else {
    if (!filled) batch.color = 0;
    if (stroke > 0) batch.strokeColor = colorOf(values, Channel.StrokeRed);
    addShape(batch, t, width, height, corner, stroke);
  }
}

export function paintRect(context: DrawContext, node: DrawnNode): void {
  const corner = clamp(node.values[Channel.CornerRadius], 0, Math.min(node.width, node.height) / 2);
  paintShape(context, node, corner, 360);
}

export function paintCircle(context: DrawContext, node: DrawnNode): void {
  const sweep = node.values[Channel.Sweep];
  paintShape(context, node, ELLIPSE, Math.abs(sweep) < 360 ? sweep : 360);
}
