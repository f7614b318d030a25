// A layer is a part of the picture that is drawn on a render target first, and then put on what lies beneath as one
// quad. Masks and `flatten` need layers. The sizes and the number of targets are those of client/view/draw/layer.c.

import { addCell } from "./atlas";
import type { Batch } from "./batch";
import { Clip } from "./clip";
import { Affine, type Rect } from "./geometry";
import type { Operator } from "./gpu";
import { Texture } from "./texture";

const MAX_LAYERS = 8;
const SMALL_SIDE = 512;
const LARGE_SIDE = 2048;
const LARGE_PIXELS = 2048 * 1088;

export class Layers {
  /** No layer is larger than a tile. A larger picture is drawn as several layers. */
  tileWidth = 0;
  tileHeight = 0;
  /** Each depth of nesting has a small target and a large one, which are made when they are first needed. */
  private targets: (Texture | undefined)[] = [];
  private depth = 0;

  constructor(private readonly batch: Batch) {}

  canNest(count: number): boolean {
    return this.depth + count <= MAX_LAYERS;
  }

  /** Chooses the size of the tiles for a canvas. */
  fit(canvasWidth: number, canvasHeight: number): void {
    const width = Math.min(canvasWidth, LARGE_SIDE);
    const height = Math.min(canvasHeight, LARGE_SIDE, Math.floor(LARGE_PIXELS / width));
    if (width === this.tileWidth && height === this.tileHeight) return;
    for (const target of this.targets) target?.destroy();
    this.targets = [];
    this.tileWidth = width;
    this.tileHeight = height;
  }

  /** Calls `paint` to fill a layer over `area`, in whole pixels. It is put on what lies beneath, in the batch's clip. */
  draw(area: Rect, operator: Operator, opacity: number, paint: (clip: Clip) => void): void {
    const { batch } = this;
    const { target: beneath, clip } = batch;
    const { x, y, width, height } = area;
    const large = Math.max(width, height) > SMALL_SIDE;
    const longest = large ? LARGE_SIDE : SMALL_SIDE;
    const index = 2 * this.depth + Number(large);
    this.targets[index] ??= new Texture(
      undefined,
      Math.min(this.tileWidth, longest),
      Math.min(this.tileHeight, longest),
    );
    const texture = this.targets[index];
    batch.setTarget({ texture, x, y, width: texture.width, height: texture.height, opaque: false }, true);
    this.depth++;
    paint(Clip.of(area));
    this.depth--;
    batch.setTarget(beneath, false);
    batch.clip = clip;
    batch.setOperator(operator);
    batch.color = -1;
    batch.opacity = opacity;
    addCell(batch, new Affine(), { texture, x: 0, y: 0, width, height, left: x, top: y });
  }
}
