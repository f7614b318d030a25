import { Clip, CORNER_WORDS, type Polygon } from "./clip";
import type { Cutout } from "./cutout";
import type { Affine } from "./geometry";
import { type Gpu, Operator, type Run, type Target } from "./gpu";
import { Mode, VERTEX_WORDS } from "./shader";
import type { Texture } from "./texture";

function setCorner(vertices: Float32Array, at: number, x: number, y: number, u: number, v: number): void {
  vertices[at] = x;
  vertices[at + 1] = y;
  vertices[at + 2] = u;
  vertices[at + 3] = v;
}

/**
 * A batch gathers triangles, in canvas pixels with y down, and hands them to the GPU when it is flushed. Its public
 * fields and its shape apply to the quads that are added next.
 */
export class Batch {
  target: Target = { x: 0, y: 0, width: 0, height: 0, opaque: false };
  clip = Clip.of(this.target);
  /** Whoever sets a cutout, or `nearest`, unsets it after its quads. */
  cutout: Cutout | undefined;
  nearest = false;
  texture: Texture | undefined;
  mode = Mode.Shape;
  /** The bytes of a colour, from the lowest, are red, green, blue and straight alpha. */
  color = 0;
  strokeColor = 0;
  /** The opacity is from 0 to 1. */
  opacity = 1;

  private vertices = new Float32Array(1024 * VERTEX_WORDS);
  private words = new Int32Array(this.vertices.buffer);
  private indices = new Uint32Array(1024 * 3);
  private vertexCount = 0;
  private indexCount = 0;
  private readonly runs: Run[] = [];
  /** The next quad may join this run. */
  private open: Run | undefined;
  private operator = Operator.Over;
  /** These are the shader's attributes aDensity and aShape. */
  private readonly shape = new Float64Array(6);

  constructor(public gpu: Gpu) {}

  flush(): void {
    if (this.runs.length > 0) {
      const vertices = this.vertices.subarray(0, this.vertexCount * VERTEX_WORDS);
      this.gpu.draw(vertices, this.indices.subarray(0, this.indexCount), this.runs, this.target.opaque);
    }
    this.vertexCount = this.indexCount = this.runs.length = 0;
    this.open = undefined;
  }

  setTarget(target: Target, clear: boolean): void {
    this.flush();
    this.target = target;
    this.gpu.setTarget(target, clear);
  }

  /**
   * Sets the operator for the next node. Multiplying takes two passes on a target that is not opaque, and then each
   * node needs both before the next is drawn.
   */
  setOperator(operator: Operator): void {
    if (operator !== this.operator || (operator === Operator.Multiply && !this.target.opaque)) this.open = undefined;
    this.operator = operator;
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
    if (!(clip.spares(ax, ay) && clip.spares(bx, by) && clip.spares(cx, cy) && clip.spares(dx, dy))) {
      clip.cut([ax, ay, u0, v0, 1, bx, by, u1, v0, 1, cx, cy, u1, v1, 1, dx, dy, u0, v1, 1], this.addPolygon);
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

  private readonly addPolygon = (corners: Polygon): void => {
    let at = this.fan(corners.length / CORNER_WORDS);
    for (let i = 0; i < corners.length; i += CORNER_WORDS, at += VERTEX_WORDS) {
      setCorner(this.vertices, at, corners[i], corners[i + 1], corners[i + 2], corners[i + 3]);
      this.words[at + 12] = this.use(corners[i + 4]);
    }
  };

  /** Returns the attribute aUse, for a vertex that keeps a share of the opacity. */
  private use(share: number): number {
    return (this.opacity * share * 255 + 0.5) | (this.mode << 8);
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
    const { vertices, words, shape, color, strokeColor } = this;
    const use = this.use(1);
    for (let at = start; at < end; at += VERTEX_WORDS) {
      vertices[at + 4] = shape[0];
      vertices[at + 5] = shape[1];
      vertices[at + 6] = shape[2];
      vertices[at + 7] = shape[3];
      vertices[at + 8] = shape[4];
      vertices[at + 9] = shape[5];
      words[at + 10] = color;
      words[at + 11] = strokeColor;
      words[at + 12] = use;
    }
  }

  private run(): Run {
    const { open, operator, nearest, cutout } = this;
    const texture = this.mode === Mode.Shape ? undefined : this.texture;
    // Shapes read no texture, so they join any run.
    const fits =
      !texture || (open?.nearest === nearest && open.cutout === cutout && (open.texture ?? texture) === texture);
    if (open && fits) {
      open.texture ??= texture;
      return open;
    }
    this.open = { texture, operator, nearest, cutout, start: this.indexCount, size: 0 };
    this.runs.push(this.open);
    return this.open;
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
