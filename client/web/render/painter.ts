import type { Mirror } from "../protocol/mirror";
import { Channel, Flag, Kind } from "../protocol/props";
import { type Resource, ResourceType, type Text } from "../protocol/resource";
import type { Atlas } from "./atlas";
import type { Batch } from "./batch";
import { Clip } from "./clip";
import { Affine, clamp, type Rect } from "./geometry";
import type { TiledImage } from "./image";
import { RasterPainter } from "./raster";
import { Mode } from "./shader";
import { SpritePainter } from "./sprite";

const RADIANS = Math.PI / 180;

/** Red, green and blue, from the channel `red` on, as the three low bytes. */
function colorOf(values: Float64Array, red: Channel): number {
  let color = 0;
  for (let i = 0; i < 3; i++) color |= clamp((values[red + i] + 0.5) | 0, 0, 255) << (8 * i);
  return color;
}

/** Makes `t` a node's transform: position + rotate(scale(skew(point - anchor))), and then its parent's. */
function place(t: Affine, parent: Affine, values: Float64Array): Affine {
  const rotation = values[Channel.Rotation] * RADIANS;
  const cos = rotation === 0 ? 1 : Math.cos(rotation);
  const sin = rotation === 0 ? 0 : Math.sin(rotation);
  const skewX = values[Channel.SkewX] === 0 ? 0 : Math.tan(values[Channel.SkewX] * RADIANS);
  const skewY = values[Channel.SkewY] === 0 ? 0 : Math.tan(values[Channel.SkewY] * RADIANS);
  const scaleX = values[Channel.ScaleX];
  const scaleY = values[Channel.ScaleY];
  const a = cos * scaleX + sin * scaleY * skewY;
  const b = cos * scaleY * skewY - sin * scaleX;
  const c = cos * scaleX * skewX + sin * scaleY;
  const d = cos * scaleY - sin * scaleX * skewX;
  const x = values[Channel.AnchorX] * Math.max(values[Channel.Width], 0);
  const y = values[Channel.AnchorY] * Math.max(values[Channel.Height], 0);
  return t.compose(parent, a, b, c, d, values[Channel.X] - a * x - c * y, values[Channel.Y] - b * x - d * y);
}

/** A node on the way down to the one that is being drawn. */
class Level {
  slot = 0;
  /** From its own space to the canvas. */
  readonly t = new Affine();
  opacity = 1;
  clip = new Clip(0, 0, 0, 0);
  children: readonly number[] = [];
  next = 0;
  painted = false;
}

/** Walks a mirror in paint order and fills a batch. */
export class Painter {
  /** Some label was drawn while its size changed, and is sharper when drawn once more at rest. */
  unsettled = false;

  private readonly sprites: SpritePainter;
  private readonly rasters: RasterPainter;
  /** The first is what the root inherits. */
  private readonly levels = [new Level()];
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
      batch.color = colorOf(mirror.motion.read(0, blend), Channel.Red) | (255 << 24);
      this.shape(this.own, Mode.Rect, 3 * rect.width, 3 * rect.height, 0, 0);
    }
    this.levels[0].t.compose(t, 1, 0, 0, 1, -rect.x, -rect.y);
    this.levels[0].clip = batch.clip;
    this.walk();
  }

  /** Without recursion, since the deepest tree that is allowed would overflow a browser's stack. */
  private walk(): void {
    const { store, motion } = this.mirror;
    for (let depth = this.enter(0, 0) ? 1 : 0; depth > 0; ) {
      const level = this.levels[depth];
      const more = level.next < level.children.length;
      this.batch.clip = level.clip;
      if (!level.painted && !(more && store.z[level.children[level.next]] < 0)) {
        this.picture(level.slot, level.t, motion.read(level.slot, this.blend), level.opacity);
        level.painted = true;
      }
      if (!more) depth--;
      else if (this.enter(level.children[level.next++], depth)) depth++;
    }
  }

  /** Draws a leaf at once. For a node with children, fills the level below `depth` and returns true. */
  private enter(slot: number, depth: number): boolean {
    const { store, motion } = this.mirror;
    if (!(store.flags[slot] & Flag.Visible)) return false;
    if (depth + 1 === this.levels.length) this.levels.push(new Level());
    const parent = this.levels[depth];
    const level = this.levels[depth + 1];
    const values = motion.read(slot, this.blend);
    level.opacity = parent.opacity * clamp(values[Channel.Opacity] / 255, 0, 1);
    if (level.opacity < 0.5 / 255) return false;
    const t = place(level.t, parent.t, values);
    const clips = store.flags[slot] & Flag.Clip;
    level.clip = clips ? parent.clip.within(t, values[Channel.Width], values[Channel.Height]) : parent.clip;
    if (level.clip.empty) return false;
    level.slot = slot;
    level.children = store.childrenOf(slot);
    level.next = 0;
    level.painted = false;
    if (level.children.length > 0) return true;
    this.batch.clip = level.clip;
    this.picture(slot, t, values, level.opacity);
    return false;
  }

  private picture(slot: number, t: Affine, values: Float64Array, opacity: number): void {
    const { batch } = this;
    const { store } = this.mirror;
    const kind = store.kinds[slot];
    if (kind < Kind.Rect || kind > Kind.Qr || !(Math.abs(t.determinant) > 1e-12)) return;
    const width = Math.max(values[Channel.Width], 0);
    const height = Math.max(values[Channel.Height], 0);
    // Only a label's glyphs may reach outside its box.
    if (kind !== Kind.Label && !(width > 0 && height > 0 && batch.shows(t, 0, 0, width, height))) return;
    batch.color = colorOf(values, Channel.Red) | (Math.round(opacity * 255) << 24);
    const content = kind >= Kind.Sprite ? store.contents.get(slot) : undefined;
    if (content) {
      this.content(slot, content, t, width, height);
    } else if (kind === Kind.Rect || kind === Kind.Circle) {
      const hollow = store.flags[slot] & Flag.Filled ? 0 : 1;
      const stroke = Math.max(values[Channel.Stroke], 0);
      if (hollow && stroke === 0) return;
      if (stroke > 0) batch.strokeColor = colorOf(values, Channel.StrokeRed);
      const corner = Math.min(Math.max(values[Channel.CornerRadius], 0), width / 2, height / 2);
      this.shape(t, (kind === Kind.Rect ? Mode.Rect : Mode.Ellipse) + hollow, width, height, corner, stroke);
    }
  }

  private shape(t: Affine, mode: Mode, width: number, height: number, corner: number, stroke: number): void {
    const area = Math.abs(t.determinant);
    const densityX = area / t.lengthY;
    const densityY = area / t.lengthX;
    const x = width / 2;
    const y = height / 2;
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
    if (content.type === ResourceType.FrameList) {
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
