// These functions hand a curve to Canvas 2D. A stroke is trimmed and dashed here, by distance along the curve, and only
// the parts near the pass's area are traced. This file follows client/view/draw/stroke.c, which explains each step.

import { Cap, Join, type Style } from "../protocol/resource";
import { blossom, CHUNK, type Contour, type Curve } from "./curve";
import { grow } from "./geometry";
import { MITER_LIMIT, type VectorPass } from "./vector";

const MAX_DASHES_IN_TILE = 8192;
const DOT_TEXELS = 0.05;

/** A range is a part of a contour, between two distances along the curve. */
type Range = [number, number];

export interface Stroke {
  curve: Curve;
  style: Style;
  width: number;
  trimStart: number;
  trimEnd: number;
}

/** Returns how far a stroke can reach from its line. */
export function strokeReach(width: number, { join, cap }: Style): number {
  return (width / 2) * (join === Join.Miter ? MITER_LIMIT : cap === Cap.Square ? Math.SQRT2 : 1);
}

/** Adds a range to the current path. Unless `continues` is set, it starts a new line. */
export function traceRange(path: CanvasPath, curve: Curve, contour: Contour, range: Range, continues = false): void {
  const [[first, start], [last, end]] = range.map((along) => curve.find(contour, along));
  if (!continues) path.moveTo(...blossom(curve.segments[first], start));
  for (let i = first; i <= last; i++) {
    const cubic = curve.segments[i];
    const [from, to] = [i === first ? start : 0, i === last ? end : 1];
    if (from >= to) continue;
    if (cubic.straight) path.lineTo(...blossom(cubic, to));
    else path.bezierCurveTo(...blossom(cubic, from, from, to), ...blossom(cubic, from, to, to), ...blossom(cubic, to));
  }
}

/** Cuts ranges into dashes, whose pattern begins at `start`. Dashes that are too fine or too many are left solid. */
function dashed(ranges: Range[], dash: number[], start: number, pixel: number): Range[] {
  const pattern = dash.length % 2 ? [...dash, ...dash] : dash;
  const period = pattern.reduce((sum, length) => sum + length, 0);
  const length = ranges.reduce((sum, [from, to]) => sum + to - from, 0);
  if (!(period >= pixel) || ((length / period) * pattern.length) / 2 > MAX_DASHES_IN_TILE) return ranges;
  const dashes: Range[] = [];
  for (const [from, to] of ranges) {
    for (let i = 0, at = start + Math.floor((from - start) / period) * period; at < to; i++) {
      const end = at + pattern[i % pattern.length];
      const range: Range = [Math.max(at, from), Math.min(Math.max(end, at + DOT_TEXELS * pixel), to)];
      if (i % 2 === 0 && range[0] < range[1]) dashes.push(range);
      at = end;
    }
  }
  return dashes;
}

/** Adds the stroke's line to the current path. Returns false if none of it is near the pass's area. */
export function traceStroke({ curve, style, width, trimStart, trimEnd }: Stroke, pass: VectorPass): boolean {
  const { context, area, pixel } = pass;
  if (curve.segments.length === 0) {
    // A single point is a dot, if its caps give it a shape.
    context.moveTo(...curve.pen);
    context.lineTo(curve.pen[0] + DOT_TEXELS * pixel, curve.pen[1]);
    return style.cap !== Cap.Butt && trimStart < trimEnd;
  }
  const reach = strokeReach(width, style);
  const length = curve.startOf(curve.segments.length);
  const shortest = Math.max((Math.max(area.width, area.height) + 2 * reach) / 4, length * 1e-9);
  const reached = grow(area, reach);
  let traced = false;
  for (const contour of curve.contours) {
    const near: Range[] = [];
    const findNear = (from: number, to: number): void => {
      const middle = (from + to) / 2;
      const [segment, t] = curve.find(contour, middle);
      const [x, y] = blossom(curve.segments[segment], t);
      const outside = Math.max(area.x - x, x - area.x - area.width, area.y - y, y - area.y - area.height) - reach;
      if (!(from < to && outside <= to - from)) return;
      if (to - from > shortest && outside > from - middle) {
        findNear(from, middle);
        findNear(middle, to);
      } else if (near[near.length - 1]?.[1] === from) {
        near[near.length - 1][1] = to;
      } else {
        near.push([from, to]);
      }
    };
    const [start, end] = [curve.startOf(contour.first), curve.startOf(contour.last + 1)];
    for (let chunk = Math.floor(contour.first / CHUNK); chunk * CHUNK <= contour.last; chunk++) {
      if (!curve.chunkTouches(chunk, reached)) continue;
      const to = curve.startOf(Math.min((chunk + 1) * CHUNK, contour.last + 1));
      findNear(Math.max(start, trimStart * length, curve.startOf(chunk * CHUNK)), Math.min(to, trimEnd * length));
    }
    const ranges = dashed(near, style.dash, start, pixel);
    if (ranges.length === 0) continue;
    // On a closed contour, a range that reaches the end runs on into one that leaves the start, so they are joined.
    const wraps = contour.closed && ranges[0][0] <= start && ranges[ranges.length - 1][1] >= end;
    const joined = wraps && ranges.length > 1 ? ranges.shift() : undefined;
    for (const range of ranges) traceRange(context, curve, contour, range);
    if (joined) traceRange(context, curve, contour, joined, true);
    else if (wraps) context.closePath();
    traced = true;
  }
  return traced;
}
