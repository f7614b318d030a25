import type { Showing } from "../session/showing";
import { Atlas } from "./atlas";
import { Batch } from "./batch";
import { Affine, fitRect, type Rect } from "./geometry";
import { Gpu } from "./gpu";
import type { TiledImage } from "./image";
import { Layers } from "./layer";
import type { DrawContext } from "./node";
import { Painter } from "./painter";

/** A display gives the canvas's size in pixels, and how far the picture is turned clockwise on it. */
export interface Display {
  width: number;
  height: number;
  rotate: number;
}

/** Returns the size of the picture, which is that of the display turned upright. */
export function pictureOf({ width, height, rotate }: Display): { width: number; height: number } {
  return rotate % 180 === 0 ? { width, height } : { width: height, height: width };
}

/** Converts from fractions of the display to fractions of the picture, both from the top left. */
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

/** A renderer draws what a session shows on one canvas. */
export class Renderer {
  private readonly context: DrawContext;
  readonly painter: Painter;

  /** Throws if the browser has no WebGL. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    imageOf: (asset: string) => TiledImage | undefined,
    videoFrameOf?: DrawContext["videoFrameOf"],
  ) {
    const batch = new Batch(new Gpu(canvas));
    this.context = {
      batch,
      atlas: new Atlas(batch),
      layers: new Layers(batch),
      imageOf,
      videoFrameOf,
      provisional: false,
    };
    this.painter = new Painter(this.context);
  }

  get gpu(): Gpu {
    return this.context.batch.gpu;
  }

  /** Call this when the browser has restored the canvas's lost context. */
  restore(): void {
    this.context.atlas.clear();
    this.context.batch.gpu = new Gpu(this.canvas);
  }

  destroy(): void {
    this.context.atlas.clear();
  }

  /** Returns whether drawing the same again would look better. */
  draw({ stage, overlay, rect, transparent, overlayIsStale }: Showing, display: Display): boolean {
    const { painter, context } = this;
    const { atlas, batch } = context;
    const picture = pictureOf(display);
    const { width, height } = display;
    batch.setTarget({ x: 0, y: 0, width, height, opaque: !transparent }, true);
    context.layers.fit(width, height);
    painter.drawn.clear();
    atlas.beginFrame();
    context.provisional = false;
    if (stage) {
      const watched = rect ?? stage.mirror.bounds(stage.blend);
      const place = fitRect(watched.width, watched.height, picture.width, picture.height);
      painter.stage(stage.mirror, stage.blend, onto(display, place, watched), watched, !transparent);
    }
    if (overlay) {
      const whole = overlay.mirror.bounds(overlay.blend);
      const fitted = fitRect(whole.width, whole.height, picture.width, picture.height);
      const t = onto(display, overlayIsStale ? fitted : { x: 0, y: 0, ...picture }, whole);
      painter.stage(overlay.mirror, overlay.blend, t, whole, !transparent);
    }
    atlas.endFrame();
    batch.flush();
    return context.provisional;
  }
}
