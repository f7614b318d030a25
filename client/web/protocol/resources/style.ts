// A style holds the drawing properties of a node that cannot be tweened.

import { MAX_DASHES, MAX_SHADOW_BLUR, MAX_STYLE_LENGTH, ResourceType } from "../props";
import { expect, integer, list, realBetween } from "../wire";

/** A node whose blend mode is normal takes that of its parent. */
export enum Blend {
  Normal,
  Add,
  Multiply,
  Screen,
}

export enum Filter {
  Smooth,
  Nearest,
}

export enum Cap {
  Butt,
  Round,
  Square,
}

export enum Join {
  Miter,
  Round,
  Bevel,
}

export enum FillRule {
  NonZero,
  EvenOdd,
}

export interface Style {
  type: ResourceType.Style;
  blend: Blend;
  filter: Filter;
  cap: Cap;
  join: Join;
  fillRule: FillRule;
  /** The lengths are in the node's own space, with y up. The colour is 0xRRGGBBAA, or 0 if there is no shadow. */
  shadow: { blur: number; x: number; y: number; color: number };
  /** These lengths are drawn and skipped in turn. The list is empty for a solid line. */
  dash: number[];
}

/** A value from a later version reads as the default. */
function choice(value: unknown, last: number): number {
  return integer(value) <= last ? integer(value) : 0;
}

export function readStyle([, , blend, filter, cap, join, fillRule, blur, x, y, color, lengths]: unknown[]): Style {
  expect(list(lengths).length <= MAX_DASHES, "a style has too many dashes");
  const dash = list(lengths).map((length) => realBetween(length, 0, MAX_STYLE_LENGTH));
  return {
    type: ResourceType.Style,
    blend: choice(blend, Blend.Screen),
    filter: choice(filter, Filter.Nearest),
    cap: choice(cap, Cap.Square),
    join: choice(join, Join.Bevel),
    fillRule: choice(fillRule, FillRule.EvenOdd),
    shadow: {
      blur: realBetween(blur, 0, MAX_SHADOW_BLUR),
      x: realBetween(x, -MAX_STYLE_LENGTH, MAX_STYLE_LENGTH),
      y: realBetween(y, -MAX_STYLE_LENGTH, MAX_STYLE_LENGTH),
      color: integer(color, 0, 2 ** 32 - 1),
    },
    dash: dash.some((length) => length > 0) ? dash : [],
  };
}

/** This is the style of a node that has none of its own. */
export const PLAIN_STYLE = readStyle([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, []]);
