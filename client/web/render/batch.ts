import type { TextureSource } from "pixi.js";
import { Clip, type Polygon } from "./clip";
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
  private readonly corners: Polygon = Array(16).fill(0);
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
    const { corners, clip } = this;
    let inside = clip.turned.length === 0;
    for (let i = 0; i < 4; i++) {
      const right = i === 1 || i === 2;
      const x = t.x(right ? x1 : x0, i < 2 ? y0 : y1);
      const y = t.y(right ? x1 : x0, i < 2 ? y0 : y1);
      corners[4 * i] = x;
      corners[4 * i + 1] = y;
      corners[4 * i + 2] = right ? u1 : u0;
      corners[4 * i + 3] = i < 2 ? v0 : v1;
      inside &&= x >= clip.left && x <= clip.right && y >= clip.top && y <= clip.bottom;
    }
    const kept = inside ? corners : clip.cut(corners);
    if (kept.length >= 12) this.polygon(kept);
  }

  private polygon(corners: Polygon): void {
    this.fan(corners.length / 4);
    const { vertices, words, look } = this;
    for (let i = 0; i < corners.length; i += 4) {
      const at = this.vertexCount++ * VERTEX_WORDS;
      for (let k = 0; k < 4; k++) vertices[at + k] = corners[i + k];
      for (let k = 0; k < 6; k++) vertices[at + 4 + k] = look[k];
      words[at + 10] = this.color;
      words[at + 11] = this.strokeColor | (this.mode << 24);
    }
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
