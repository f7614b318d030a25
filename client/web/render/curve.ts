// A curve is a path's geometry: contours of cubic Bézier segments, measured so that any place on it can be found by its
// distance from the start. This file follows shared/curve.c, which explains each step.

import { clamp } from "../protocol/clamp";
import { type Path, Verb } from "../protocol/resource";
import { type Rect, union } from "./geometry";

export type Point = readonly [number, number];

export interface Cubic {
  /** These are the start, the two handles and the end. */
  p: Point[];
  /** The segment ends at this distance along the whole curve. */
  end: number;
  straight: boolean;
}

export interface Contour {
  first: number;
  last: number;
  closed: boolean;
}

/** A segment is measured in this many equal steps of its parameter. */
const STEPS = 16;
/** A chunk is this many consecutive segments. Their bounds let a search pass over most of a long curve. */
export const CHUNK = 32;
const GAUSS_NODE = 0.21132486540518713;

function mix(a: Point, b: Point, t: number): Point {
  return [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t];
}

function distance(a: Point, b: Point): number {
  return Math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2);
}

/** Evaluates a segment's polar form. With one parameter, that is the point there. */
export function blossom({ p }: Cubic, u: number, v = u, w = u): Point {
  const middle = mix(p[1], p[2], u);
  return mix(mix(mix(p[0], p[1], u), middle, v), mix(middle, mix(p[2], p[3], u), v), w);
}

/** Returns the speed after so many steps. */
function speedAt(cubic: Cubic, steps: number): number {
  const t = steps / STEPS;
  return 3 * distance(blossom(cubic, t, t, 0), blossom(cubic, t, t, 1));
}

function stepLength(cubic: Cubic, step: number): number {
  return (speedAt(cubic, step + GAUSS_NODE) + speedAt(cubic, step + 1 - GAUSS_NODE)) / (2 * STEPS);
}

/** Returns how much of a step has gone by after a share of its length, taking its speed to change evenly. */
function partOfStep(cubic: Cubic, step: number, share: number): number {
  const [first, last] = [speedAt(cubic, step), speedAt(cubic, step + 1)];
  return (share * (first + last)) / (first + Math.sqrt(first * first + (last * last - first * first) * share)) || share;
}

export function boundsOfPoints(points: Point[]): Rect {
  return points.map(([x, y]) => ({ x, y, width: 0, height: 0 })).reduce((all, each) => union(all, each));
}

/** A segment's extremes are at its ends, and where its derivative on either axis is zero. */
function boundsOfSegment(cubic: Cubic): Rect {
  const points = [cubic.p[0], cubic.p[3]];
  for (let axis = 0; axis < 2 && !cubic.straight; axis++) {
    const [v0, v1, v2, v3] = cubic.p.map((point) => point[axis]);
    const [a, b, c] = [v3 - v0 + 3 * (v1 - v2), v0 - 2 * v1 + v2, v1 - v0];
    const q = -b - (b < 0 ? -1 : 1) * Math.sqrt(b * b - a * c);
    for (const t of [q / a, c / q]) if (t > 0 && t < 1) points.push(blossom(cubic, t));
  }
  return boundsOfPoints(points);
}

function smoothJoint(before: Cubic, after: Cubic): void {
  const [from, joint, to] = [before.p[0], after.p[0], after.p[3]];
  const [back, on] = [distance(from, joint), distance(joint, to)];
  const ahead: Point = [joint[0] + to[0] - from[0], joint[1] + to[1] - from[1]];
  before.p[2] = mix(joint, ahead, -back / (3 * (back + on)));
  after.p[1] = mix(joint, ahead, on / (3 * (back + on)));
  before.straight = after.straight = false;
}

const curves = new WeakMap<Path, Curve>();

export class Curve {
  readonly segments: Cubic[] = [];
  readonly contours: Contour[] = [];
  /** The next segment starts here. */
  pen: Point = [0, 0];
  bounds = boundsOfPoints([this.pen]);
  /** The next segment belongs to this contour. */
  private open: Contour | undefined;
  /** These bounds cover every segment but the last, which smoothing may still change: by chunks, and all together. */
  private readonly chunks: Rect[] = [];
  private settled: Rect | undefined;
  /** The curve was built from this many of its path's numbers. */
  private taken = 0;

  /** Returns a path's geometry. After points are appended to an open path, this takes time only for those. */
  static of(path: Path): Curve {
    let curve = curves.get(path);
    if (curve?.taken === path.points.length) return curve;
    if (!curve || path.closed) curve = new Curve();
    curves.set(path, curve);
    curve.take(path);
    return curve;
  }

  /** Returns the distance along the curve at which a segment starts. The segment may be one past the last. */
  startOf(segment: number): number {
    return segment > 0 ? this.segments[segment - 1].end : 0;
  }

  /** Returns false only if no segment of a chunk touches the area. */
  chunkTouches(chunk: number, { x, y, width, height }: Rect): boolean {
    if ((chunk + 1) * CHUNK >= this.segments.length) return true;
    const b = this.chunks[chunk];
    return b.x <= x + width && x <= b.x + b.width && b.y <= y + height && y <= b.y + b.height;
  }

  /** Returns the segment and the parameter at a distance along the curve, clamped to one contour. */
  find({ first, last }: Contour, along: number): [number, number] {
    let low = first;
    for (let high = last; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.segments[middle].end < along) low = middle + 1;
      else high = middle;
    }
    const cubic = this.segments[low];
    let rest = along - this.startOf(low);
    const share = clamp(rest / (cubic.end - this.startOf(low)), 0, 1);
    for (let step = 0; step < STEPS && !cubic.straight && share > 0 && share < 1; step++) {
      const length = stepLength(cubic, step);
      if (rest <= length) return [low, (step + partOfStep(cubic, step, rest / length)) / STEPS];
      rest -= length;
    }
    return [low, share];
  }

  private take({ verbs, points, closed, smooth }: Path): void {
    const next = (): Point => [points[this.taken++], points[this.taken++]];
    for (const verb of verbs) {
      if (verb === Verb.Move) this.moveTo(next());
      else if (verb === Verb.Line) this.lineTo(next(), false);
      else if (verb === Verb.Cubic) this.add({ p: [this.pen, next(), next(), next()], end: 0, straight: false });
      else this.close(false);
    }
    if (this.taken === 0 && points.length > 0) this.moveTo(next());
    while (this.taken < points.length) this.lineTo(next(), smooth);
    if (closed && verbs.length === 0) this.close(smooth);
    const last = this.segments[this.segments.length - 1];
    const bounds = last ? boundsOfSegment(last) : boundsOfPoints([this.pen]);
    this.bounds = union(bounds, this.settled ?? bounds);
  }

  private measure(segment: number): void {
    const cubic = this.segments[segment];
    let length = cubic.straight ? distance(cubic.p[0], cubic.p[3]) : 0;
    for (let step = 0; step < STEPS && !cubic.straight; step++) length += stepLength(cubic, step);
    cubic.end = this.startOf(segment) + length;
  }

  private settle(segment: number): void {
    const bounds = boundsOfSegment(this.segments[segment]);
    const chunk = Math.floor(segment / CHUNK);
    this.chunks[chunk] = union(bounds, this.chunks[chunk] ?? bounds);
    this.settled = union(bounds, this.settled ?? bounds);
  }

  private add(cubic: Cubic): void {
    if (cubic.p.every((point) => distance(point, this.pen) === 0)) return;
    const index = this.segments.push(cubic) - 1;
    if (index > 0) this.settle(index - 1);
    if (!this.open) {
      this.open = { first: index, last: index, closed: false };
      this.contours.push(this.open);
    }
    this.open.last = index;
    this.measure(index);
    this.pen = cubic.p[3];
  }

  private moveTo(to: Point): void {
    this.pen = to;
    this.open = undefined;
  }

  private lineTo(to: Point, smooth: boolean): void {
    const { pen, open } = this;
    const cubic = { p: [pen, mix(pen, to, 1 / 3), mix(pen, to, 2 / 3), to], end: 0, straight: true };
    if (smooth && open && distance(pen, to) > 0) {
      smoothJoint(this.segments[open.last], cubic);
      this.measure(open.last);
    }
    this.add(cubic);
  }

  private close(smooth: boolean): void {
    const { open, segments } = this;
    if (!open) return;
    this.lineTo(segments[open.first].p[0], smooth);
    open.closed = true;
    this.open = undefined;
    if (!smooth) return;
    // Only a plain list of points is smoothed, so this is the curve's one contour.
    smoothJoint(segments[open.last], segments[0]);
    this.settled = undefined;
    for (const i of segments.keys()) {
      this.measure(i);
      this.settle(i);
    }
  }
}
