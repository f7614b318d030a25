// Clipping is done on the quads, before they reach the GPU, so that any nesting of clips needs no stencil and ends no
// draw call. It follows client/view/draw/clip.c, so that nested clips look alike in both viewers.

import { clamp } from "../protocol/clamp";
import type { Affine, Rect } from "./geometry";

/** A polygon is a flat list of corners, each as x, y, u, v and the share of its colour that the clip keeps. */
export type Polygon = number[];
export const CORNER_WORDS = 5;

/** A clip keeps at most this many edges, of which parallel ones count once. Further edges do not cut. */
const MAX_EDGES = 68;

/** The point (x, y) is a x + b y + c pixels inside an edge, which fades over `blur` pixels to either side. */
interface ClipEdge {
  a: number;
  b: number;
  c: number;
  blur: number;
}

/** An upright edge between two pixels is sharp, and needs no blur. */
function edgeThrough(x: number, y: number, nx: number, ny: number): ClipEdge {
  const upright = Math.abs(nx * ny) < 1e-9;
  const [a, b] = upright ? [Math.round(nx), Math.round(ny)] : [nx, ny];
  const c = -(a * x + b * y);
  return upright && Math.abs(c - Math.round(c)) < 1e-3 ? { a, b, c: Math.round(c), blur: 0 } : { a, b, c, blur: 0.5 };
}

/** Splits a polygon along the line that is `level` pixels inside the edge, and returns the inside and the outside. */
function split(polygon: Polygon, { a, b, c }: ClipEdge, level: number): Polygon[] {
  const parts: Polygon[] = [[], []];
  for (let i = 0, from = polygon.length - CORNER_WORDS; i < polygon.length; from = i, i += CORNER_WORDS) {
    const before = a * polygon[from] + b * polygon[from + 1] + c - level;
    const after = a * polygon[i] + b * polygon[i + 1] + c - level;
    for (let k = 0; k < CORNER_WORDS && before < 0 !== after < 0; k++) {
      const value = polygon[from + k] + ((polygon[i + k] - polygon[from + k]) * before) / (before - after);
      parts[0].push(value);
      parts[1].push(value);
    }
    for (let k = 0; k < CORNER_WORDS; k++) parts[after < 0 ? 1 : 0].push(polygon[i + k]);
  }
  return parts;
}

/** A clip is a convex part of the canvas. Nothing shows outside its bounds. */
export class Clip {
  /** Some edge is not upright, so it may cut anywhere. Otherwise none cuts more than a pixel inside the bounds. */
  private readonly turned: boolean;

  private constructor(
    readonly left: number,
    readonly top: number,
    readonly right: number,
    readonly bottom: number,
    private readonly edges: readonly ClipEdge[] = [],
  ) {
    this.turned = edges.some(({ a, b }) => a * b !== 0);
  }

  /** Returns the clip of a rectangle, whose sides are rounded to whole pixels so that they do not fade. */
  static of({ x, y, width, height }: Rect): Clip {
    const [left, top, right, bottom] = [x, y, x + width, y + height].map(Math.round);
    const edges = [1, -1].flatMap((n) => [
      edgeThrough(n > 0 ? left : right, 0, n, 0),
      edgeThrough(0, n > 0 ? top : bottom, 0, n),
    ]);
    return new Clip(left, top, right, bottom, edges);
  }

  get bounds(): Rect {
    return { x: this.left, y: this.top, width: this.right - this.left, height: this.bottom - this.top };
  }

  get empty(): boolean {
    return !(this.left < this.right && this.top < this.bottom);
  }

  /** Returns true only if no edge cuts or fades the point. */
  spares(x: number, y: number): boolean {
    return !this.turned && x >= this.left + 1 && x <= this.right - 1 && y >= this.top + 1 && y <= this.bottom - 1;
  }

  /** Returns what is left of this clip within a transformed box. */
  within(t: Affine, width: number, height: number): Clip {
    if (!(width > 0 && height > 0 && Math.abs(t.determinant) > 0)) return new Clip(0, 0, 0, 0);
    const turn = Math.sign(t.determinant);
    const edges = [...this.edges];
    for (const [a, b] of [
      [(turn * t.d) / t.lengthY, (-turn * t.c) / t.lengthY],
      [(-turn * t.b) / t.lengthX, (turn * t.a) / t.lengthX],
    ]) {
      for (const edge of [edgeThrough(t.tx, t.ty, a, b), edgeThrough(t.x(width, height), t.y(width, height), -a, -b)]) {
        const least = edge.a * (edge.a > 0 ? this.left : this.right) + edge.b * (edge.b > 0 ? this.top : this.bottom);
        if (least + edge.c >= edge.blur) continue;
        // Of two parallel edges, only the inner one matters.
        const parallel = edges.findIndex((other) => Math.abs(other.a - edge.a) + Math.abs(other.b - edge.b) <= 1e-9);
        if (parallel < 0 && edges.length < MAX_EDGES) edges.push(edge);
        else if (edge.c < edges[parallel]?.c) edges[parallel] = edge;
      }
    }
    const box = t.bounds({ x: 0, y: 0, width, height });
    return new Clip(
      Math.max(this.left, box.x - 0.5),
      Math.max(this.top, box.y - 0.5),
      Math.min(this.right, box.x + box.width + 0.5),
      Math.min(this.bottom, box.y + box.height + 0.5),
      edges,
    );
  }

  /** Hands over what is left of a convex polygon, as convex polygons. Those along a fading edge are a pixel wide. */
  cut(polygon: Polygon, sink: (piece: Polygon) => void, next = 0): void {
    if (polygon.length < 3 * CORNER_WORDS) return;
    const edge = this.edges[next];
    if (!edge) {
      sink(polygon);
      return;
    }
    const [inside, rest] = split(polygon, edge, edge.blur);
    this.cut(inside, sink, next + 1);
    if (edge.blur === 0 || rest.length === 0) return;
    const [band] = split(rest, edge, -edge.blur);
    for (let i = 0; i < band.length; i += CORNER_WORDS) {
      band[i + 4] *= clamp(edge.a * band[i] + edge.b * band[i + 1] + edge.c + edge.blur, 0, 1);
    }
    this.cut(band, sink, next + 1);
  }
}
