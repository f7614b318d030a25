// Clipping is done on the quads, before they reach the GPU, so that any nesting of clips costs no stencil passes.

import type { Affine } from "./geometry";

/** A polygon is a flat list of corners, each as x, y, u, v. */
export type Polygon = number[];

/** Keeps the side where nx x + ny y + offset >= 0. */
function cut(polygon: Polygon, nx: number, ny: number, offset: number): Polygon {
  const kept: Polygon = [];
  for (let i = 0, from = polygon.length - 4; i < polygon.length; from = i, i += 4) {
    const before = nx * polygon[from] + ny * polygon[from + 1] + offset;
    const after = nx * polygon[i] + ny * polygon[i + 1] + offset;
    if (before < 0 !== after < 0) {
      const share = before / (before - after);
      for (let k = 0; k < 4; k++) kept.push(polygon[from + k] + (polygon[i + k] - polygon[from + k]) * share);
    }
    if (after >= 0) kept.push(polygon[i], polygon[i + 1], polygon[i + 2], polygon[i + 3]);
  }
  return kept;
}

/** Returns a transformed box's four sides, each as nx, ny, offset, which give a point's depth inside it in pixels. */
function sidesOf(t: Affine, width: number, height: number): number[] {
  const turn = Math.sign(t.determinant);
  const pair = (nx: number, ny: number): number[] => [
    ...[nx, ny, -(nx * t.tx + ny * t.ty)],
    ...[-nx, -ny, nx * t.x(width, height) + ny * t.y(width, height)],
  ];
  return [
    ...pair((turn * t.d) / t.lengthY, (-turn * t.c) / t.lengthY),
    ...pair((-turn * t.b) / t.lengthX, (turn * t.a) / t.lengthX),
  ];
}

/**
 * A clip is a convex part of the canvas: upright bounds, less what the turned boxes around it cut away. Quads are cut
 * half a pixel outside the innermost edges, which the shader then fades.
 */
export class Clip {
  /** The shader fades these four sides. */
  readonly edges: readonly number[];

  constructor(
    readonly left: number,
    readonly top: number,
    readonly right: number,
    readonly bottom: number,
    /** These are the sides of the turned boxes, innermost last. */
    readonly turned: readonly number[] = [],
  ) {
    this.edges = turned.length > 0 ? turned.slice(-12) : [1, 0, -left, -1, 0, right, 0, 1, -top, 0, -1, bottom];
  }

  get empty(): boolean {
    return !(this.left < this.right && this.top < this.bottom);
  }

  /** Returns whether the point is within the upright bounds, whatever the turned boxes cut away. */
  holds(x: number, y: number): boolean {
    return x >= this.left && x <= this.right && y >= this.top && y <= this.bottom;
  }

  within(t: Affine, width: number, height: number): Clip {
    if (!(width > 0 && height > 0 && Math.abs(t.determinant) > 0)) return new Clip(0, 0, 0, 0);
    const x = t.x(width / 2, height / 2);
    const y = t.y(width / 2, height / 2);
    const reachX = (Math.abs(t.a * width) + Math.abs(t.c * height)) / 2;
    const reachY = (Math.abs(t.b * width) + Math.abs(t.d * height)) / 2;
    return new Clip(
      Math.max(this.left, x - reachX),
      Math.max(this.top, y - reachY),
      Math.min(this.right, x + reachX),
      Math.min(this.bottom, y + reachY),
      t.square ? this.turned : [...this.turned, ...sidesOf(t, width, height)],
    );
  }

  /** Returns the clip with its bounds on whole pixels, so that its edges do not fade. */
  rounded(): Clip {
    return new Clip(Math.round(this.left), Math.round(this.top), Math.round(this.right), Math.round(this.bottom));
  }

  cut(polygon: Polygon): Polygon {
    const { turned } = this;
    const margin = turned.length > 0 ? 0 : 0.5;
    let kept = cut(cut(polygon, 1, 0, margin - this.left), -1, 0, this.right + margin);
    kept = cut(cut(kept, 0, 1, margin - this.top), 0, -1, this.bottom + margin);
    for (let i = 0; i < turned.length && kept.length > 0; i += 3) {
      kept = cut(kept, turned[i], turned[i + 1], turned[i + 2] + (i >= turned.length - 12 ? 0.5 : 0));
    }
    return kept;
  }
}
