import type { TextureSource } from "pixi.js";
import { Clip } from "./clip";
import type { Affine } from "./geometry";
import { Mode } from "./shader";

/** Position, point, density, shape, colour and stroke: the attributes of the shader, in that order. */
export const VERTEX_WORDS = 12;

/** One draw call. */
export interface Run {
  texture: TextureSource | undefined;
  clip: Clip;
  start: number;
  size: number;
}

/** The triangles of one frame, in canvas pixels with y down. The public fields are the brush for the next quad. */
export class Batch {
  vertices = new Float32Array(1024 * VERTEX_WORDS);
  indices = new Uint32Array(1024 * 3);
  vertexCount = 0;
  indexCount = 0;
  readonly runs: Run[] = [];

  clip = new Clip(0, 0, 0, 0);
  texture: TextureSource | undefined;
  mode = Mode.Rect;
  /** Bytes from the lowest: red, green, blue, and for `color` the opacity. */
  color = 0;
  strokeColor = 0;
  /** The shader's density, then its shape. */
  private readonly look = new Float64Array(6);
  private words = new Int32Array(this.vertices.buffer);

  reset(): void {
    this.vertexCount = 0;
    this.indexCount = 0;
    this.runs.length = 0;
    this.texture = undefined;
  }

  setLook(densityX: number, densityY: number, a: number, b: number, c: number, d: number): void {
    const { look } = this;
    look[0] = densityX;
    look[1] = densityY;
    look[2] = a;
    look[3] = b;
    look[4] = c;
    look[5] = d;
  }

  /** Whether any of the box may show. */
  shows(t: Affine, x0: number, y0: number, x1: number, y1: number): boolean {
    return this.room(t, x0, y0, x1, y1, false) > -1;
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
    if (this.clip.turned.length === 0 && this.room(t, x0, y0, x1, y1, true) >= 0) {
      this.fan(4);
      this.vertex(t.x(x0, y0), t.y(x0, y0), u0, v0);
      this.vertex(t.x(x1, y0), t.y(x1, y0), u1, v0);
      this.vertex(t.x(x1, y1), t.y(x1, y1), u1, v1);
      this.vertex(t.x(x0, y1), t.y(x0, y1), u0, v1);
    } else if (this.shows(t, x0, y0, x1, y1)) {
      const corner = (x: number, y: number, u: number, v: number): number[] => [t.x(x, y), t.y(x, y), u, v];
      const kept = this.clip.cut(
        corner(x0, y0, u0, v0).concat(corner(x1, y0, u1, v0), corner(x1, y1, u1, v1), corner(x0, y1, u0, v1)),
      );
      if (kept.length < 12) return;
      this.fan(kept.length / 4);
      for (let i = 0; i < kept.length; i += 4) this.vertex(kept[i], kept[i + 1], kept[i + 2], kept[i + 3]);
    }
  }

  /** How many pixels inside the clip's bounds the box is: all of it, or else its innermost part. */
  private room(t: Affine, x0: number, y0: number, x1: number, y1: number, whole: boolean): number {
    const { clip } = this;
    const x = t.x((x0 + x1) / 2, (y0 + y1) / 2);
    const y = t.y((x0 + x1) / 2, (y0 + y1) / 2);
    const half = whole ? -0.5 : 0.5;
    const reachX = (Math.abs(t.a * (x1 - x0)) + Math.abs(t.c * (y1 - y0))) * half;
    const reachY = (Math.abs(t.b * (x1 - x0)) + Math.abs(t.d * (y1 - y0))) * half;
    return Math.min(Math.min(x - clip.left, clip.right - x) + reachX, Math.min(y - clip.top, clip.bottom - y) + reachY);
  }

  /** Makes the triangles of a polygon whose corners are added next. */
  private fan(corners: number): void {
    if ((this.vertexCount + corners) * VERTEX_WORDS > this.vertices.length) this.grow(corners);
    const run = this.run();
    const first = this.vertexCount;
    for (let i = 2; i < corners; i++) {
      this.indices[this.indexCount++] = first;
      this.indices[this.indexCount++] = first + i - 1;
      this.indices[this.indexCount++] = first + i;
    }
    run.size = this.indexCount - run.start;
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

  private vertex(x: number, y: number, u: number, v: number): void {
    const { vertices, look } = this;
    const at = this.vertexCount++ * VERTEX_WORDS;
    vertices[at] = x;
    vertices[at + 1] = y;
    vertices[at + 2] = u;
    vertices[at + 3] = v;
    for (let i = 0; i < 6; i++) vertices[at + 4 + i] = look[i];
    this.words[at + 10] = this.color;
    this.words[at + 11] = this.strokeColor | (this.mode << 24);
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
