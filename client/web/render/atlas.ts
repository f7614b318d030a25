import type { Batch } from "./batch";
import type { Affine } from "./geometry";
import { Mode } from "./shader";
import { Texture } from "./texture";

/** Every GPU can hold a cell with sides this long. A larger picture is scaled up from one. */
export const LARGEST_CELL = 2040;

const PAGE_SIDE = 1024;
const SMALLEST_BUDGET_PIXELS = 8 * PAGE_SIDE * PAGE_SIDE;

/** A cell is one picture's place in the atlas. `left` and `top` locate its corner from the picture's own origin. */
export interface Cell {
  texture: Texture;
  x: number;
  y: number;
  width: number;
  height: number;
  left: number;
  top: number;
}

/** Draws a cell in the batch's colour. `t` takes the pixels of the cell's picture to the canvas. */
export function addCell(batch: Batch, t: Affine, { texture, x, y, width, height, left, top }: Cell): void {
  const { width: w, height: h } = texture;
  batch.mode = Mode.Cell;
  batch.texture = texture;
  batch.setShape(w, h, (x + width / 2) / w, (y + height / 2) / h, width / 2 / w, height / 2 / h);
  batch.quad(t, left, top, left + width, top + height, x / w, y / h, (x + width) / w, (y + height) / h);
}

/** A page is a canvas on which cells are packed in rows of equal height (shelves). */
class Page {
  readonly context: CanvasRenderingContext2D;
  readonly texture: Texture;
  private readonly shelves: { x: number; y: number; height: number }[] = [];
  private bottom = 0;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    // A canvas in main memory keeps its picture when the GPU's contexts are lost.
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("The browser has no memory left for text.");
    this.context = context;
    this.texture = new Texture(canvas, width, height);
  }

  place(width: number, height: number): { x: number; y: number } | undefined {
    const tall = Math.min(Math.ceil(height / 8) * 8, this.height);
    let shelf = this.shelves.find((each) => each.height === tall && each.x + width <= this.width);
    if (!shelf) {
      if (this.bottom + height > this.height || height > tall || width > this.width) return undefined;
      shelf = { x: 0, y: this.bottom, height: Math.min(tall, this.height - this.bottom) };
      this.shelves.push(shelf);
      this.bottom += tall;
    }
    shelf.x += width;
    return { x: shelf.x - width, y: shelf.y };
  }

  destroy(): void {
    this.texture.destroy();
    this.context.canvas.width = 0; // Safari frees a canvas's memory late otherwise
  }
}

/** The atlas caches glyphs and QR codes at the sizes that they are drawn. It empties itself when over its budget. */
export class Atlas {
  private pages: Page[] = [];
  private cells = new WeakMap<object, Map<number, Cell>>();

  private pixels = 0;
  private budget = SMALLEST_BUDGET_PIXELS;
  private fresh = true;

  beginFrame(): void {
    if (this.pixels > this.budget) this.clear();
  }

  endFrame(): void {
    // The budget must hold what one frame needs, or every frame would empty the atlas.
    if (this.fresh) this.budget = Math.max(SMALLEST_BUDGET_PIXELS, 2 * this.pixels);
    this.fresh = false;
  }

  clear(): void {
    for (const page of this.pages) page.destroy();
    this.pages = [];
    this.cells = new WeakMap();
    this.pixels = 0;
    this.fresh = true;
  }

  find(owner: object, variant: number): Cell | undefined {
    return this.cells.get(owner)?.get(variant);
  }

  /** `paint` draws within `bounds`, which are whole pixels, around an origin at (0, 0). */
  add(
    owner: object,
    variant: number,
    bounds: Pick<Cell, "left" | "top" | "width" | "height">,
    paint: (context: CanvasRenderingContext2D) => void,
  ): Cell {
    const { page, x, y } = this.place(bounds.width, bounds.height);
    page.context.setTransform(1, 0, 0, 1, x - bounds.left, y - bounds.top);
    paint(page.context);
    page.texture.changed = true;
    const cell = { texture: page.texture, x, y, ...bounds };
    this.cells.set(owner, (this.cells.get(owner) ?? new Map<number, Cell>()).set(variant, cell));
    return cell;
  }

  private place(width: number, height: number): { page: Page; x: number; y: number } {
    for (const page of this.pages) {
      const spot = page.place(width, height);
      if (spot) return { page, ...spot };
    }
    const alone = Math.max(width, height) > PAGE_SIDE / 2;
    const page = alone ? new Page(width, height) : new Page(PAGE_SIDE, PAGE_SIDE);
    this.pages.push(page);
    this.pixels += page.width * page.height;
    return this.place(width, height);
  }
}
