import { Clip, type Polygon } from "./clip";
import type { Affine } from "./geometry";
import { Mode } from "./shader";
import type { Texture } from "./texture";

/** A vertex holds the shader's attributes in this order: position, point, density, shape, colour and stroke. */
export const VERTEX_WORDS = 12;

/** A run is a range of indices that takes one draw call. */
export interface Run {
  texture: Texture | undefined;
  clip: Clip;
  start: number;
  size: number;
}

function setCorner(vertices: Float32Array, at: number, x: number, y: number, u: number, v: number): void {
  vertices[at] = x;
  vertices[at + 1] = y;
  vertices[at + 2] = u;
  vertices[at + 3] = v;
}

/**
 * A batch holds the triangles of one frame, in canvas pixels with y down. Its clip, texture, mode, colours and shape
 * apply to the quads that are added next.
 */
export class Batch {
  vertices = new Float32Array(1024 * VERTEX_WORDS);
  indices = new Uint32Array(1024 * 3);
  vertexCount = 0;
  indexCount = 0;
  readonly runs: Run[] = [];

  clip = new Clip(0, 0, 0, 0);
  texture: Texture | undefined;
  mode = Mode.Rect;
  /** The bytes of a colour, from the lowest, are red, green and blue. The highest byte of `color` is the opacity. */
  color = 0;
  strokeColor = 0;
  /** These are the shader's attributes aDensity and aShape. */
  private readonly shape = new Float64Array(6);
  private words = new Int32Array(this.vertices.buffer);

  reset(): void {
    this.vertexCount = 0;
    this.indexCount = 0;
    this.runs.length = 0;
    this.texture = undefined;
  }

  setShape(densityX: number, densityY: number, a: number, b: number, c: number, d: number): void {
    const { shape } = this;
    shape[0] = densityX;
    shape[1] = densityY;
    shape[2] = a;
    shape[3] = b;
    shape[4] = c;
    shape[5] = d;
  }

  /** Returns whether any of the box may show. */
  shows(t: Affine, x0: number, y0: number, x1: number, y1: number): boolean {
    const { clip } = this;
    const x = t.x((x0 + x1) / 2, (y0 + y1) / 2);
    const y = t.y((x0 + x1) / 2, (y0 + y1) / 2);
    const reachX = (Math.abs(t.a * (x1 - x0)) + Math.abs(t.c * (y1 - y0))) / 2 + 1;
    const reachY = (Math.abs(t.b * (x1 - x0)) + Math.abs(t.d * (y1 - y0))) / 2 + 1;
    return x + reachX > clip.left && x - reachX < clip.right && y + reachY > clip.top && y - reachY < clip.bottom;
  }

  /** Adds a box whose corners (x0, y0) and (x1, y1) have the points (u0, v0) and (u1, v1). */
  quad(
    t: Affine,
    x0: number,
    y0: number,
    x1: number,
    y1: number,
    u0: number,
    v0: number,
    u1: number,
    v1: number,
  ): void {
    const { clip } = this;
    const { a, b, c, d, tx, ty } = t;
    const ax = a * x0 + c * y0 + tx;
    const ay = b * x0 + d * y0 + ty;
    const bx = a * x1 + c * y0 + tx;
    const by = b * x1 + d * y0 + ty;
    const cx = a * x1 + c * y1 + tx;
    const cy = b * x1 + d * y1 + ty;
    const dx = a * x0 + c * y1 + tx;
    const dy = b * x0 + d * y1 + ty;
    const inside =
      clip.turned.length === 0 && clip.holds(ax, ay) && clip.holds(bx, by) && clip.holds(cx, cy) && clip.holds(dx, dy);
    if (!inside) {
      this.polygon(clip.cut([ax, ay, u0, v0, bx, by, u1, v0, cx, cy, u1, v1, dx, dy, u0, v1]));
      return;
    }
    // Nearly every quad comes this way, so it is spelt out: engines do not unroll short loops.
    const at = this.fan(4);
    const { vertices } = this;
    setCorner(vertices, at, ax, ay, u0, v0);
    setCorner(vertices, at + VERTEX_WORDS, bx, by, u1, v0);
    setCorner(vertices, at + 2 * VERTEX_WORDS, cx, cy, u1, v1);
    setCorner(vertices, at + 3 * VERTEX_WORDS, dx, dy, u0, v1);
  }

  private polygon(corners: Polygon): void {
    if (corners.length < 12) return;
    for (let i = 0, at = this.fan(corners.length / 4); i < corners.length; i += 4, at += VERTEX_WORDS) {
      setCorner(this.vertices, at, corners[i], corners[i + 1], corners[i + 2], corners[i + 3]);
    }
  }

  /** Adds a convex polygon, and returns the word at which the caller must set its corners. */
  private fan(corners: number): number {
    if ((this.vertexCount + corners) * VERTEX_WORDS > this.vertices.length) this.grow(corners);
    const run = this.run();
    const first = this.vertexCount;
    const { indices } = this;
    let count = this.indexCount;
    for (let i = 2; i < corners; i++) {
      indices[count++] = first;
      indices[count++] = first + i - 1;
      indices[count++] = first + i;
    }
    this.indexCount = count;
    this.vertexCount += corners;
    run.size = count - run.start;
    this.setAttributes(first * VERTEX_WORDS, this.vertexCount * VERTEX_WORDS);
    return first * VERTEX_WORDS;
  }

  private setAttributes(start: number, end: number): void {
    const { vertices, words, shape, color } = this;
    const stroke = this.strokeColor | (this.mode << 24);
    for (let at = start; at < end; at += VERTEX_WORDS) {
      vertices[at + 4] = shape[0];
      vertices[at + 5] = shape[1];
      vertices[at + 6] = shape[2];
      vertices[at + 7] = shape[3];
      vertices[at + 8] = shape[4];
      vertices[at + 9] = shape[5];
      words[at + 10] = color;
      words[at + 11] = stroke;
    }
  }

  private run(): Run {
    const texture = this.mode >= Mode.Cell ? this.texture : undefined;
    const last = this.runs.length > 0 ? this.runs[this.runs.length - 1] : undefined;
    // Shapes read no texture, so they join any run.
    if (last?.clip === this.clip && (!texture || !last.texture || last.texture === texture)) {
      last.texture ??= texture;
      return last;
    }
    const run = { texture, clip: this.clip, start: this.indexCount, size: 0 };
    this.runs.push(run);
    return run;
  }

  private grow(more: number): void {
    const capacity = 2 * (this.vertexCount + more);
    const words = new Int32Array(capacity * VERTEX_WORDS);
    const indices = new Uint32Array(capacity * 3);
    words.set(this.words);
    indices.set(this.indices);
    this.words = words;
    this.vertices = new Float32Array(words.buffer);
    this.indices = indices;
  }
}
