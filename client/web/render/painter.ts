import type { Mirror } from "../protocol/mirror";
import { Channel, Flag, Kind } from "../protocol/props";
import { type Resource, ResourceType, type Text } from "../protocol/resource";
import type { Atlas } from "./atlas";
import type { Batch } from "./batch";
import type { Clip } from "./clip";
import { Affine, clamp, type Rect } from "./geometry";
import type { TiledImage } from "./image";
import { RasterPainter } from "./raster";
import { Mode } from "./shader";
import { SpritePainter } from "./sprite";

const RADIANS = Math.PI / 180;

/** Walks a mirror in paint order and fills a batch. */
export class Painter {
  /** Some label was drawn while its size changed, and is sharper when drawn once more at rest. */
  unsettled = false;

  private readonly sprites: SpritePainter;
  private readonly rasters: RasterPainter;
  /** From a node's space to the canvas, one for each depth. */
  private readonly transforms: Affine[] = [];
  private readonly own = new Affine();
  private readonly lastEms = new WeakMap<Mirror, number[]>();
  private mirror!: Mirror;
  private blend = 1;

  constructor(
    private readonly batch: Batch,
    atlas: Atlas,
    imageOf: (asset: string) => TiledImage | undefined,
  ) {
    this.sprites = new SpritePainter(batch, imageOf);
    this.rasters = new RasterPainter(batch, atlas);
  }

  /** Draws the part `rect` of a stage. `t` takes that rectangle, from its lower left, to the canvas. */
  stage(mirror: Mirror, blend: number, t: Affine, rect: Rect, within: Clip, background: boolean): void {
    const { batch } = this;
    this.mirror = mirror;
    this.blend = blend;
    batch.clip = within.within(t, rect.width, rect.height).rounded();
    if (batch.clip.empty) return;
    if (background && mirror.store.flags[0] & Flag.Filled) {
      // Wider than the clip, whose edges are hard: a wall's panels show no seam.
      this.own.compose(t, 1, 0, 0, 1, -rect.width, -rect.height);
      batch.color = this.color(0, Channel.Red) | (255 << 24);
      this.shape(this.own, Mode.Rect, 3 * rect.width, 3 * rect.height, 0, 0);
    }
    this.node(0, new Affine().compose(t, 1, 0, 0, 1, -rect.x, -rect.y), 1, 0);
  }

  private value(slot: number, channel: Channel): number {
    return this.mirror.motion.shown(channel, slot, this.blend);
  }

  private length(slot: number, channel: Channel): number {
    return Math.max(this.value(slot, channel), 0);
  }

  private color(slot: number, red: Channel): number {
    let color = 0;
    for (let i = 0; i < 3; i++) color |= Math.round(clamp(this.value(slot, red + i), 0, 255)) << (8 * i);
    return color;
  }

  private node(slot: number, parent: Affine, inherited: number, depth: number): void {
    const { batch } = this;
    const { store } = this.mirror;
    const opacity = inherited * clamp(this.value(slot, Channel.Opacity) / 255, 0, 1);
    if (!(store.flags[slot] & Flag.Visible) || opacity < 0.5 / 255) return;
    const width = this.length(slot, Channel.Width);
    const height = this.length(slot, Channel.Height);
    if (depth === this.transforms.length) this.transforms.push(new Affine());
    const t = this.place(this.transforms[depth], parent, slot, width, height);
    const outer = batch.clip;
    if (store.flags[slot] & Flag.Clip) batch.clip = outer.within(t, width, height);
    if (!batch.clip.empty) {
      const children = store.childrenOf(slot);
      let i = 0;
      for (; i < children.length && store.z[children[i]] < 0; i++) this.node(children[i], t, opacity, depth + 1);
      this.picture(slot, t, width, height, opacity);
      for (; i < children.length; i++) this.node(children[i], t, opacity, depth + 1);
    }
    batch.clip = outer;
  }

  /** position + rotate(scale(skew(point - anchor))) */
  private place(t: Affine, parent: Affine, slot: number, width: number, height: number): Affine {
    const rotation = this.value(slot, Channel.Rotation) * RADIANS;
    const skewX = this.value(slot, Channel.SkewX) * RADIANS;
    const skewY = this.value(slot, Channel.SkewY) * RADIANS;
    const cos = rotation === 0 ? 1 : Math.cos(rotation);
    const sin = rotation === 0 ? 0 : Math.sin(rotation);
    const scaleX = this.value(slot, Channel.ScaleX);
    const scaleY = this.value(slot, Channel.ScaleY);
    const [x, y] = [this.value(slot, Channel.X), this.value(slot, Channel.Y)];
    t.compose(parent, cos * scaleX, -sin * scaleX, sin * scaleY, cos * scaleY, x, y);
    if (skewX !== 0 || skewY !== 0) t.compose(t, 1, Math.tan(skewY), Math.tan(skewX), 1, 0, 0);
    const anchorX = this.value(slot, Channel.AnchorX) * width;
    return t.compose(t, 1, 0, 0, 1, -anchorX, -this.value(slot, Channel.AnchorY) * height);
  }

  private picture(slot: number, t: Affine, width: number, height: number, opacity: number): void {
    const { batch } = this;
    const { store } = this.mirror;
    const kind = store.kinds[slot];
    if (kind < Kind.Rect || kind > Kind.Qr || !(Math.abs(t.determinant) > 1e-12)) return;
    // Only a label's glyphs may reach outside its box.
    if (kind !== Kind.Label && !(width > 0 && height > 0 && batch.shows(t, 0, 0, width, height))) return;
    batch.color = this.color(slot, Channel.Red) | (Math.round(opacity * 255) << 24);
    const content = store.contents.get(slot);
    if (content) {
      this.content(slot, content, t, width, height);
    } else if (kind === Kind.Rect || kind === Kind.Circle) {
      const hollow = store.flags[slot] & Flag.Filled ? 0 : 1;
      const stroke = this.length(slot, Channel.Stroke);
      if (hollow && stroke === 0) return;
      if (stroke > 0) batch.strokeColor = this.color(slot, Channel.StrokeRed);
      const corner = Math.min(this.length(slot, Channel.CornerRadius), width / 2, height / 2);
      this.shape(t, (kind === Kind.Rect ? Mode.Rect : Mode.Ellipse) + hollow, width, height, corner, stroke);
    }
  }

  private shape(t: Affine, mode: Mode, width: number, height: number, corner: number, stroke: number): void {
    const area = Math.abs(t.determinant);
    const densityX = area / t.lengthY;
    const densityY = area / t.lengthX;
    const [x, y] = [width / 2, height / 2];
    const reachX = x + 0.5 / densityX;
    const reachY = y + 0.5 / densityY;
    this.batch.mode = mode;
    this.batch.setLook(densityX, densityY, x, y, corner, stroke);
    this.batch.quad(t, x - reachX, y - reachY, x + reachX, y + reachY, -reachX, -reachY, reachX, reachY);
  }

  private content(slot: number, content: Resource, box: Affine, width: number, height: number): void {
    const { store } = this.mirror;
    const flipX = store.flags[slot] & Flag.FlipX ? 1 : 0;
    const flipY = store.flags[slot] & Flag.FlipY ? 1 : 0;
    const t = this.own.compose(box, 1 - 2 * flipX, 0, 0, 1 - 2 * flipY, flipX * width, flipY * height);
    if (content.type === ResourceType.Film) {
      this.sprites.paint(t, width, height, content, store.frames[slot]);
    } else if (content.type === ResourceType.Text) {
      this.rasters.label(t, content, this.steady(slot, t, content));
    } else if (content.type === ResourceType.Qr) {
      this.batch.color |= 0xffffff;
      this.rasters.qr(t, width, height, content);
    }
  }

  private steady(slot: number, t: Affine, text: Text): boolean {
    const ems = this.lastEms.get(this.mirror) ?? [];
    this.lastEms.set(this.mirror, ems);
    const em = RasterPainter.emOf(t, text);
    const steady = Math.abs((ems[slot] ?? em) - em) < 1e-4;
    ems[slot] = em;
    this.unsettled ||= !steady;
    return steady;
  }
}
