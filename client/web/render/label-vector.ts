// Text with an outline or a gradient, and the shadow of any text, is one vector picture. Glyph by glyph, an outline would
// cover its neighbours and show through its own fill when it fades.

import { Channel } from "../protocol/props";
import { GLYPH_EM, TEXT_UNITS, type Text } from "../protocol/resource";
import { digest, serialOf } from "./digest";
import { grow, intersect, isEmpty } from "./geometry";
import { labelInk, placedBounds, traceGlyph } from "./glyph";
import type { DrawnNode } from "./node";
import type { Vector } from "./vector";

export function labelVector(node: DrawnNode, text: Text): Vector {
  const { size } = text;
  const stroke = Math.max(node.values[Channel.Stroke], 0);
  return {
    digest: digest(serialOf(text), stroke),
    bounds: labelInk(node),
    gradientBox: node.box,
    filled: true,
    stroked: stroke > 0,
    multicolored: text.glyphs.some(({ color }) => color),
    draw({ context, area, fill }) {
      const near = text.glyphs.filter((placed) => !isEmpty(intersect(placedBounds(placed, size), grow(area, stroke))));
      const trace = (glyphs: Text["glyphs"]): void => {
        context.beginPath();
        for (const { glyph, x, y } of glyphs) {
          context.save();
          context.transform(size / GLYPH_EM, 0, 0, size / GLYPH_EM, x / TEXT_UNITS, y / TEXT_UNITS);
          traceGlyph(context, glyph);
          context.restore();
        }
      };
      if (stroke > 0) {
        // The outline lies outside the glyphs. It is drawn twice as wide, and the fill then replaces its inner half.
        trace(near);
        Object.assign(context, { lineWidth: 2 * stroke, lineJoin: "round" }).stroke();
        Object.assign(context, { globalCompositeOperation: "destination-out" }).fill();
        context.globalCompositeOperation = "lighter";
      }
      for (const own of new Set(near.map(({ color }) => color))) {
        trace(near.filter(({ color }) => color === own));
        fill("nonzero", own);
      }
      return near.length > 0;
    },
  };
}
