import type { Mirror } from "../protocol/mirror";
import { Channel, Flag } from "../protocol/props";
import { Clip } from "./clip";
import { Affine, clamp, type Rect } from "./geometry";
import { DRAWINGS } from "./kinds";
import { colorOf, type DrawContext, DrawnNode } from "./node";
import { Mode } from "./shader";
import { addShape } from "./shape";

const RADIANS = Math.PI / 180;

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

/** A level holds what one ancestor of the current node hands down, and how far its children have been walked. */
class Level {
  slot = 0;
  /** This transform takes the node's own space to the canvas. */
  readonly t = new Affine();
  opacity = 1;
  clip = new Clip(0, 0, 0, 0);
  children: readonly number[] = [];
  next = 0;
  painted = false;
}

/** The painter walks a mirror in paint order and fills a batch. */
export class Painter {
  /** The first level is what the root inherits. */
  private readonly levels = [new Level()];
  private readonly node = new DrawnNode();
  private readonly own = new Affine();
  private mirror!: Mirror;
  private blend = 1;

  constructor(private readonly context: DrawContext) {}

  /** Draws the part `rect` of a stage. `t` takes that rectangle, from its lower left, to the canvas. */
  stage(mirror: Mirror, blend: number, t: Affine, rect: Rect, within: Clip, background: boolean): void {
    const { batch } = this.context;
    this.mirror = this.node.mirror = mirror;
    this.blend = blend;
    batch.clip = within.within(t, rect.width, rect.height).rounded();
    if (batch.clip.empty) return;
    if (background && mirror.table.flags[0] & Flag.Filled) {
      // The background is wider than the clip, whose edges are hard, so a wall's panels show no seam.
      this.own.compose(t, 1, 0, 0, 1, -rect.width, -rect.height);
      batch.color = colorOf(mirror.motion.read(0, blend), Channel.Red) | (255 << 24);
      addShape(batch, this.own, Mode.Rect, 3 * rect.width, 3 * rect.height);
    }
    this.levels[0].t.compose(t, 1, 0, 0, 1, -rect.x, -rect.y);
    this.levels[0].clip = batch.clip;
    this.walk();
  }

  /** The walk uses no recursion, since the deepest tree that is allowed would overflow a browser's stack. */
  private walk(): void {
    const { table, motion } = this.mirror;
    for (let depth = this.enter(0, 0) ? 1 : 0; depth > 0; ) {
      const level = this.levels[depth];
      const more = level.next < level.children.length;
      this.context.batch.clip = level.clip;
      if (!level.painted && !(more && table.z[level.children[level.next]] < 0)) {
        this.picture(level.slot, level.t, motion.read(level.slot, this.blend), level.opacity);
        level.painted = true;
      }
      if (!more) depth--;
      else if (this.enter(level.children[level.next++], depth)) depth++;
    }
  }

  /** Draws a leaf at once. For a node with children, fills the level below `depth` and returns true. */
  private enter(slot: number, depth: number): boolean {
    const { table, motion } = this.mirror;
    if (!(table.flags[slot] & Flag.Visible)) return false;
    if (depth + 1 === this.levels.length) this.levels.push(new Level());
    const parent = this.levels[depth];
    const level = this.levels[depth + 1];
    const values = motion.read(slot, this.blend);
    level.opacity = parent.opacity * clamp(values[Channel.Opacity] / 255, 0, 1);
    if (level.opacity < 0.5 / 255) return false;
    const t = place(level.t, parent.t, values);
    const clips = table.flags[slot] & Flag.Clip;
    level.clip = clips ? parent.clip.within(t, values[Channel.Width], values[Channel.Height]) : parent.clip;
    if (level.clip.empty) return false;
    level.slot = slot;
    level.children = table.childrenOf(slot);
    level.next = 0;
    level.painted = false;
    if (level.children.length > 0) return true;
    this.context.batch.clip = level.clip;
    this.picture(slot, t, values, level.opacity);
    return false;
  }

  /** Draws a node's own picture, without its children. */
  private picture(slot: number, t: Affine, values: Float64Array, opacity: number): void {
    const { context, node } = this;
    const { table } = this.mirror;
    const drawing = DRAWINGS[table.kinds[slot]];
    if (!drawing || !(Math.abs(t.determinant) > 1e-12)) return;
    const width = Math.max(values[Channel.Width], 0);
    const height = Math.max(values[Channel.Height], 0);
    if (!drawing.overflows && !(width > 0 && height > 0 && context.batch.shows(t, 0, 0, width, height))) return;
    const flags = table.flags[slot];
    const flipX = flags & Flag.FlipX ? 1 : 0;
    const flipY = flags & Flag.FlipY ? 1 : 0;
    node.t = flipX | flipY ? this.own.compose(t, 1 - 2 * flipX, 0, 0, 1 - 2 * flipY, flipX * width, flipY * height) : t;
    node.slot = slot;
    node.flags = flags;
    node.values = values;
    node.content = table.contentIds[slot] ? table.contents.get(slot) : undefined;
    node.width = width;
    node.height = height;
    node.opacity = opacity;
    context.batch.color = colorOf(values, Channel.Red) | (Math.round(opacity * 255) << 24);
    drawing.paint(context, node);
  }
}
