// A path is drawn as a vector picture. When points are appended to a line, only the texels round its end are redrawn.

import { clamp } from "../protocol/clamp";
import { Channel, Flag } from "../protocol/props";
import { ResourceType } from "../protocol/resource";
import { boundsOfPoints, Curve } from "./curve";
import { digest, serialOf } from "./digest";
import { grow, NO_RECT, type Rect } from "./geometry";
import type { DrawContext, DrawnNode } from "./node";
import { strokeReach, traceRange, traceStroke } from "./stroke";
import { CAPS, paintVector } from "./vector";

const JOINS = ["miter", "round", "bevel"] as const;

/** Returns the bounds of the fill and the stroke. */
export function pathInk({ content: path, values, style }: DrawnNode): Rect {
  if (path?.type !== ResourceType.Path) return NO_RECT;
  return grow(Curve.of(path).bounds, strokeReach(Math.max(values[Channel.Stroke], 0), style));
}

export function paintPath(drawContext: DrawContext, node: DrawnNode): void {
  const { content: path, values, style } = node;
  const filled = (node.flags & Flag.Filled) !== 0;
  const width = Math.max(values[Channel.Stroke], 0);
  if (path?.type !== ResourceType.Path || path.points.length === 0 || !(filled || width > 0)) return;
  const curve = Curve.of(path);
  const trimStart = clamp(values[Channel.TrimStart], 0, 1);
  const trimEnd = clamp(values[Channel.TrimEnd], 0, 1);
  // A new point changes only the end of a plain open line. Any other path is drawn again in full.
  const grows = !filled && !path.closed && trimStart === 0 && trimEnd === 1;
  const count = grows ? 0 : path.points.length;
  paintVector(drawContext, node, {
    digest: digest(serialOf(path), serialOf(style), Number(filled), width, trimStart, trimEnd, count),
    bounds: pathInk(node),
    gradientBox: curve.bounds,
    filled,
    stroked: width > 0,
    sparse: !filled,
    version: grows ? curve.segments.length : 0,
    // Smoothing may have bent the last of the earlier segments.
    changedSince: (version) =>
      grow(
        boundsOfPoints(curve.segments.slice(Math.max(version - 1, 0)).flatMap(({ p }) => p)),
        strokeReach(width, style),
      ),
    draw(pass) {
      const { context } = pass;
      if (filled) {
        for (const contour of curve.contours) traceRange(context, curve, contour, [-Infinity, Infinity]);
        pass.fill(style.fillRule ? "evenodd" : "nonzero");
        context.beginPath();
      }
      if (!(width > 0 && traceStroke({ curve, style, width, trimStart, trimEnd }, pass))) return filled;
      Object.assign(context, { lineWidth: width, lineCap: CAPS[style.cap], lineJoin: JOINS[style.join] });
      context.stroke();
      return true;
    },
  });
}
