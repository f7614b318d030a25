// A gradient colours a node's fill, or its stroke if it is not filled. The node's own colour multiplies it.

import { MAX_GRADIENT_STOPS, ResourceType } from "../props";
import { expect, integer, list, realBetween } from "../wire";

export interface Gradient {
  type: ResourceType.Gradient;
  radial: boolean;
  /** The angle is in degrees, as in CSS: 0 runs upwards, and 90 to the right. */
  angle: number;
  /** Offsets run from 0 to 1, and never fall. A colour is 0xRRGGBBAA, and is not premultiplied. */
  stops: { offset: number; color: number }[];
}

export function readGradient([, , shape, angle, fields]: unknown[]): Gradient {
  const flat = list(fields);
  expect(flat.length >= 4 && flat.length <= 2 * MAX_GRADIENT_STOPS, "a gradient has too few or too many stops");
  const stops: Gradient["stops"] = [];
  for (let at = 0, offset = 0; at < flat.length; at += 2) {
    offset = realBetween(flat[at], offset, 1);
    stops.push({ offset, color: integer(flat[at + 1], 0, 2 ** 32 - 1) });
  }
  return { type: ResourceType.Gradient, radial: integer(shape) === 1, angle: realBetween(angle, -360, 360), stops };
}
