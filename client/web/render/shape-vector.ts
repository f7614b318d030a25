// Canvas 2D draws the rectangles and ellipses that the shader cannot: arcs, pies, some gradients, and shadows.

import { clamp } from "../protocol/clamp";
import { Channel, Flag } from "../protocol/props";
import { Cap } from "../protocol/resource";
import { ELLIPSE } from "./cutout";
import { digest } from "./digest";
import { grow } from "./geometry";
import type { DrawnNode } from "./node";
import { CAPS, type Vector } from "./vector";

/** `sweep` is in degrees, clockwise, and is 360 for a whole shape. */
export function shapeVector(node: DrawnNode, corner: number, sweep: number): Vector {
  const { width, height, values, box } = node;
  const { cap } = node.style;
  const filled = (node.flags & Flag.Filled) !== 0;
  const stroke = clamp(values[Channel.Stroke], 0, Math.min(width, height) / 2);
  const start = sweep === 360 ? 0 : values[Channel.StartAngle];
  const traceArc = (path: CanvasPath, inset: number): void => {
    const [from, to] = [90 - start, 90 - start - sweep].map((degrees) => (degrees * Math.PI) / 180);
    path.ellipse(width / 2, height / 2, width / 2 - inset, height / 2 - inset, 0, from, to, sweep > 0);
  };
  return {
    digest: digest(width, height, corner, stroke, Number(filled), start, sweep, cap),
    bounds: grow(box, cap === Cap.Square ? stroke / 2 : 0),
    gradientBox: box,
    filled,
    stroked: stroke > 0,
    draw({ context, area, fill }) {
      if (!filled && sweep !== 360) {
        traceArc(context, stroke / 2);
        Object.assign(context, { lineWidth: stroke, lineCap: CAPS[cap] }).stroke();
        return true;
      }
      if (filled && stroke > 0) {
        context.rect(area.x, area.y, area.width, area.height);
        fill();
        context.beginPath();
      }
      for (let i = 0; i < 4 && corner !== ELLIPSE; i++) {
        const [x, y] = [i === 1 || i === 2 ? corner : width - corner, i >= 2 ? corner : height - corner];
        context.arc(x, y, corner, (i * Math.PI) / 2, ((i + 1) * Math.PI) / 2);
      }
      if (corner === ELLIPSE) traceArc(context, 0);
      if (sweep !== 360) context.lineTo(width / 2, height / 2);
      context.closePath();
      if (stroke > 0) {
        // The stroke lies inside the edge. It is drawn twice as wide, and the shape is then cut out of the whole.
        Object.assign(context, { lineWidth: 2 * stroke }).stroke();
        Object.assign(context, { globalCompositeOperation: "destination-in" }).fill();
      } else {
        fill();
      }
      return true;
    },
  };
}
