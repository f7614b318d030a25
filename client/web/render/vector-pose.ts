// A vector picture's pose remembers how its node was last drawn, and decides how the picture is rasterised. This file
// follows client/view/draw/vector_pose.c, which explains the constants.

import type { NodeTable } from "../protocol/node-table";
import { Affine, type Rect } from "./geometry";
import type { DrawContext, DrawnNode } from "./node";

const PHASES = 8;
const REST_FRAMES = 6;
const SMALL_PIXELS = 256;
const MAX_TEXEL = 2 ** 21;
const ZOOM_STEPS = 3;

export interface VectorPose {
  /** The node was last drawn with this transform, and the raster is made with the next one. */
  toPixels: Affine;
  toTexels: Affine;
  /** This is the frame in which the node last moved, or 0 while it is at rest. */
  movedFrame: number;
  drawing: number;
  version: number;
  /** The picture has changed, so the node has cells of its own, which are redrawn in place. */
  changes: boolean;
  /** The picture has grown, so its tiles do not follow its bounds. */
  grows: boolean;
}

const poses = new WeakMap<NodeTable, VectorPose[]>();

/** Rounds a scale up to one of a few for each doubling. */
export function stepScale(scale: number): number {
  return 2 ** (Math.ceil(Math.log2(scale) * ZOOM_STEPS - 1e-6) / ZOOM_STEPS);
}

/** Shrinks a raster, if need be, until the bounds are within the coordinates that a canvas can hold. */
export function limitRaster(t: Affine, bounds: Rect): Affine {
  const { x, y, width, height } = t.bounds(bounds);
  const shrink = 2 ** Math.floor(Math.log2(MAX_TEXEL / Math.max(-x, x + width, -y, y + height)));
  return shrink < 1 ? t.before(new Affine().set(shrink, 0, 0, shrink, 0, 0)) : t;
}

function phaseOf(position: number): number {
  const rounded = Math.floor(position * PHASES + 0.5001) / PHASES;
  return rounded - Math.floor(rounded);
}

/** Brings a node's pose up to this frame. `drawing` is the digest of the picture and of the colours in its raster. */
export function trackPose(
  context: DrawContext,
  node: DrawnNode,
  bounds: Rect,
  drawing: number,
  version: number,
): VectorPose {
  const { t, mirror, slot } = node;
  const { a, b, c, d, tx, ty } = t;
  const { frame } = context.atlas;
  const list = poses.get(mirror.table) ?? [];
  poses.set(mirror.table, list);
  list[slot] ??= {
    toPixels: t.before(new Affine()),
    toTexels: new Affine(),
    movedFrame: 0,
    drawing,
    version,
    changes: false,
    grows: false,
  };
  const pose = list[slot];
  const was = pose.toPixels;
  const turned = a !== was.a || b !== was.b || c !== was.c || d !== was.d;
  if (turned) {
    const spare = Math.max(bounds.width * t.lengthX, bounds.height * t.lengthY) < SMALL_PIXELS ? 1.25 : 1;
    pose.toTexels.set(stepScale(t.lengthX * spare), 0, 0, -stepScale(t.lengthY * spare), 0, 0);
  }
  if (turned || tx !== was.tx || ty !== was.ty) pose.movedFrame = frame;
  if (frame - pose.movedFrame >= REST_FRAMES) pose.movedFrame = 0;
  if (pose.movedFrame) context.provisional = true;
  else pose.toTexels.set(a, b, c, d, phaseOf(tx), phaseOf(ty));
  pose.toTexels = limitRaster(pose.toTexels, bounds);
  pose.changes ||= drawing !== pose.drawing;
  pose.grows = drawing === pose.drawing && (pose.grows || version !== pose.version);
  pose.drawing = drawing;
  pose.version = version;
  was.set(a, b, c, d, tx, ty);
  return pose;
}
