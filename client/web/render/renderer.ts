import type { Showing } from "../session/showing";
import { Atlas } from "./atlas";
import { Batch } from "./batch";
import { Clip } from "./clip";
import { Affine, fitRect, type Rect } from "./geometry";
import { Gpu } from "./gpu";
import type { TiledImage } from "./image";
import { Painter } from "./painter";

/** The canvas's pixels, and how far the picture is turned clockwise on it. */
export interface Display {
  width: number;
  height: number;
  rotate: number;
}

/** The size of the picture, which is the display upright. */
export function pictureOf({ width, height, rotate }: Display): { width: number; height: number } {
  return rotate % 180 === 0 ? { width, height } : { width: height, height: width };
}

/** From fractions of the display to fractions of the picture, both from the top left. */
export function upright(rotate: number, x: number, y: number): { x: number; y: number } {
  if (rotate === 90) return { x: y, y: 1 - x };
  if (rotate === 180) return { x: 1 - x, y: 1 - y };
  return rotate === 270 ? { x: 1 - y, y: x } : { x, y };
}

function pictureToCanvas({ width, height, rotate }: Display): Affine {
  if (rotate === 90) return new Affine().set(0, 1, -1, 0, width, 0);
  if (rotate === 180) return new Affine().set(-1, 0, 0, -1, width, height);
  return rotate === 270 ? new Affine().set(0, -1, 1, 0, 0, height) : new Affine();
}

/** Takes a rectangle of a stage, from its lower left, onto `place` in the picture, and from there to the canvas. */
function onto(display: Display, place: Rect, { width, height }: Rect): Affine {
  const t = pictureToCanvas(display);
  return t.compose(t, place.width / width, 0, 0, -place.height / height, place.x, place.y + place.height);
}

export class Renderer {
  private readonly atlas = new Atlas();
  private readonly painter: Painter;

  private constructor(
    readonly gpu: Gpu,
    private readonly batch: Batch,
    imageOf: (asset: string) => TiledImage | undefined,
  ) {
    this.painter = new Painter(batch, this.atlas, imageOf);
  }

  static async create(
    canvas: HTMLCanvasElement,
    imageOf: (asset: string) => TiledImage | undefined,
  ): Promise<Renderer> {
    const batch = new Batch();
    return new Renderer(await Gpu.create(canvas, batch), batch, imageOf);
  }

  destroy(): void {
    this.atlas.clear();
    this.gpu.destroy();
  }

  /** Returns whether drawing the same again would look better. */
  draw({ stage, overlay, rect, transparent }: Showing, display: Display): boolean {
    const { painter, atlas } = this;
    const picture = pictureOf(display);
    const canvas = new Clip(0, 0, display.width, display.height);
    this.batch.reset();
    atlas.beginFrame();
    painter.unsettled = false;
    if (stage) {
      const watched = rect ?? stage.mirror.bounds(stage.blend);
      const place = fitRect(watched.width, watched.height, picture.width, picture.height);
      painter.stage(stage.mirror, stage.blend, onto(display, place, watched), watched, canvas, !transparent);
    }
    if (overlay) {
      const whole = overlay.mirror.bounds(overlay.blend);
      const t = onto(display, { x: 0, y: 0, ...picture }, whole);
      painter.stage(overlay.mirror, overlay.blend, t, whole, canvas, !transparent);
    }
    atlas.endFrame();
    this.gpu.draw(display.width, display.height, transparent);
    return painter.unsettled;
  }
}
