import type { Batch } from "./batch";
import type { Affine } from "./geometry";
import { Mode } from "./shader";
import { Texture } from "./texture";

/** Every GPU can hold a cell with sides this long. A larger picture is scaled up from one. */
export const LARGEST_CELL = 2040;

const PAGE_SIDE = 1024;
const SMALLEST_BUDGET_PIXELS = 8 * PAGE_SIDE * PAGE_SIDE;
/** A frame that needs more than this empties the atlas as it goes, which is slow but takes no more memory. */
const MOST_PIXELS = 32 * PAGE_SIDE * PAGE_SIDE;

/** A blank cell counts as this many pixels against the budget. */
const BLANK_PIXELS = 256;
const NO_TEXTURE = new Texture(undefined, 1, 1);

/** A painter draws a picture around its origin at (0, 0). It may return false if it drew nothing. */
export type CellPainter = (context: CanvasRenderingContext2D) => unknown;
type CellBounds = Pick<Cell, "left" | "top" | "width" | "height">;

/** Returns a function that gives one reused canvas, cleared and with the bounds asked for. */
export function scratchCanvas(): (bounds: CellBounds) => CanvasRenderingContext2D {
  let context: CanvasRenderingContext2D | null | undefined;
  return ({ left, top, width, height }) => {
    // A canvas in main memory draws the same on every GPU, and outlives the loss of a context.
    context ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("The browser has no memory left for a canvas.");
    Object.assign(context.canvas, { width, height });
    context.translate(-left, -top);
    return context;
  };
}

const scratchFor = scratchCanvas();

/** A cell is one picture's place in the atlas. `left` and `top` locate its corner from the picture's own origin. */
export interface Cell {
  texture: Texture;
  x: number;
  y: number;
  width: number;
  height: number;
  left: number;
  top: number;
  /** A blank cell has no place in a texture, and must not be drawn. */
  blank?: boolean;
  /** Whoever redraws a cell in place keeps what the cell shows here. */
  drawing?: number;
  version?: number;
}

/** Draws a cell, without its `apron`, in the batch's colour. `t` takes the pixels of the cell's picture to the canvas. */
export function addCell(batch: Batch, t: Affine, { texture, x, y, width, height, left, top }: Cell, apron = 0): void {
  const { width: w, height: h } = texture;
  const [right, bottom] = [width - apron, height - apron];
  batch.mode = Mode.Cell;
  batch.texture = texture;
  batch.setShape(w, h, (x + width / 2) / w, (y + height / 2) / h, width / 2 / w, height / 2 / h);
  batch.quad(
    t,
    left + apron,
    top + apron,
    left + right,
    top + bottom,
    (x + apron) / w,
    (y + apron) / h,
    (x + right) / w,
    (y + bottom) / h,
  );
}

/** A page is a texture on which cells are packed in rows of equal height (shelves). */
class AtlasPage {
  readonly texture: Texture;
  private readonly shelves: { x: number; y: number; height: number }[] = [];
  private bottom = 0;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.texture = new Texture(undefined, width, height);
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
}

/** The atlas caches glyphs, paths and the like at the sizes that they are drawn. It empties itself when over its budget. */
export class Atlas {
  /** This counts the frames. */
  frame = 0;
  private pages: AtlasPage[] = [];
  private cells = new WeakMap<object, Map<number, Cell>>();

  private pixels = 0;
  private budget = SMALLEST_BUDGET_PIXELS;
  private fresh = true;

  constructor(private readonly batch: Batch) {}

  beginFrame(): void {
    this.frame++;
    if (this.pixels > this.budget) this.clear();
  }

  endFrame(): void {
    // The budget must hold what one frame needs, or every frame would empty the atlas.
    if (this.fresh) this.budget = Math.max(SMALLEST_BUDGET_PIXELS, 2 * this.pixels);
    this.fresh = false;
  }

  clear(): void {
    this.batch.flush();
    for (const page of this.pages) page.texture.destroy();
    this.pages = [];
    this.cells = new WeakMap();
    this.pixels = 0;
    this.fresh = true;
  }

  find(owner: object, variant: number): Cell | undefined {
    return this.cells.get(owner)?.get(variant);
  }

  /** `paint` draws within `bounds`, which are whole pixels. A cell stays valid only until the next one is added. */
  add(owner: object, variant: number, bounds: CellBounds, paint: CellPainter): Cell {
    if (this.pixels > MOST_PIXELS) this.clear();
    const context = scratchFor(bounds);
    const cell = { texture: NO_TEXTURE, x: 0, y: 0, ...bounds, blank: paint(context) === false };
    if (cell.blank) {
      this.pixels += BLANK_PIXELS;
    } else {
      Object.assign(cell, this.place(bounds.width, bounds.height));
      this.batch.gpu.write(cell.texture, cell.x, cell.y, context.canvas);
    }
    this.cells.set(owner, (this.cells.get(owner) ?? new Map<number, Cell>()).set(variant, cell));
    return cell;
  }

  /** Draws a part of a cell again, in place. */
  update(cell: Cell, bounds: CellBounds, paint: CellPainter): void {
    const context = scratchFor(bounds);
    paint(context);
    this.batch.gpu.write(
      cell.texture,
      cell.x + bounds.left - cell.left,
      cell.y + bounds.top - cell.top,
      context.canvas,
    );
  }

  private place(width: number, height: number): Pick<Cell, "texture" | "x" | "y"> {
    for (const page of this.pages) {
      const spot = page.place(width, height);
      if (spot) return { texture: page.texture, ...spot };
    }
    const alone = Math.max(width, height) > PAGE_SIDE / 2;
    const page = alone ? new AtlasPage(width, height) : new AtlasPage(PAGE_SIDE, PAGE_SIDE);
    this.pages.push(page);
    this.pixels += page.width * page.height;
    return this.place(width, height);
  }
}
