import { clamp } from "../protocol/clamp";
import type { Mirror } from "../protocol/mirror";
import { Channel, Flag, Role } from "../protocol/props";
import { Clip } from "./clip";
import { Affine, grow, intersect, isEmpty, type Rect, roundOut, union } from "./geometry";
import { Operator } from "./gpu";
import { DRAWINGS, type KindDrawing } from "./kinds";
import { colorOf, type DrawContext, DrawnNode, SHADOW_REACH } from "./node";
import { addShape } from "./shape";

const RADIANS = Math.PI / 180;

/** Makes `t` a node's transform: position + rotate(scale(skew(point - anchor))), and then its parent's. */
export function place(t: Affine, parent: Affine, values: Float64Array): Affine {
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
  operator = Operator.Over;
  clip!: Clip;
  /** This is the clip without the node's own box. */
  outerClip!: Clip;
  children: readonly number[] = [];
  next = 0;
  painted = false;
}

/** An extent is the area that a subtree may touch, and whether any of its nodes has a blend mode. */
interface Extent {
  area?: Rect;
  blends: boolean;
}

/**
 * The painter walks a mirror in paint order and fills a batch. It hands transforms, opacity, blend modes and clips down
 * to children, and draws masked and flattened subtrees through layers, as client/view/draw/tree.c does.
 */
export class Painter {
  /** This gathers the drawn slots of each mirror that has a node which the scene watches. Its user empties it. */
  readonly drawn = new Map<Mirror, number[]>();
  private drawnSlots: number[] | undefined;
  /** The first level is what the root inherits. */
  private readonly levels = [new Level()];
  private readonly node = new DrawnNode();
  private readonly own = new Affine();
  private mirror!: Mirror;
  private blend = 1;
  /** While this is set, the walk measures pictures in place of drawing them. */
  private extent: Extent | undefined;

  constructor(private readonly context: DrawContext) {}

  /** Draws the part `rect` of a stage. `t` takes that rectangle, from its lower left, to the canvas. */
  stage(mirror: Mirror, blend: number, t: Affine, rect: Rect, background: boolean): void {
    const { batch } = this.context;
    this.mirror = this.node.mirror = mirror;
    this.blend = blend;
    this.drawnSlots = mirror.table.uses(Role.Shown) ? [] : undefined;
    if (this.drawnSlots) this.drawn.set(mirror, this.drawnSlots);
    batch.clip = Clip.of(intersect(batch.target, t.bounds({ ...rect, x: 0, y: 0 })));
    if (batch.clip.empty) return;
    if (background && mirror.table.flags[0] & Flag.Filled) {
      // The background is wider than the clip, whose edges are hard, so a wall's panels show no seam.
      this.own.compose(t, 1, 0, 0, 1, -rect.width, -rect.height);
      batch.setOperator(Operator.Over);
      batch.color = colorOf(mirror.motion.read(0, blend), Channel.Red);
      batch.opacity = 1;
      addShape(batch, this.own, 3 * rect.width, 3 * rect.height);
    }
    this.levels[0].t.compose(t, 1, 0, 0, 1, -rect.x, -rect.y);
    this.levels[0].clip = batch.clip;
    if (mirror.table.flags[0] & Flag.Visible && this.enter(0, 0)) this.walk(1);
  }

  /** Walks the subtree of the open level at `top`. It recurses only into layers, so a deep tree cannot fill the stack. */
  private walk(top: number): void {
    const { table, motion } = this.mirror;
    for (let depth = top; depth >= top; ) {
      const level = this.levels[depth];
      const more = level.next < level.children.length;
      if (!level.painted && !(more && table.z[level.children[level.next]] < 0)) {
        this.picture(level, motion.read(level.slot, this.blend));
        level.painted = true;
      }
      const child = more ? level.children[level.next++] : 0;
      if (!more) depth--;
      else if (table.flags[child] & Flag.Visible && this.enter(child, depth)) depth++;
    }
  }

  /** Fills the level below `depth` for a node, and returns whether it has children to walk. A leaf is drawn at once. */
  private enter(slot: number, depth: number): boolean {
    const { table, motion } = this.mirror;
    if (depth + 1 === this.levels.length) this.levels.push(new Level());
    const parent = this.levels[depth];
    const level = this.levels[depth + 1];
    const values = motion.read(slot, this.blend);
    level.opacity = parent.opacity * clamp(values[Channel.Opacity] / 255, 0, 1);
    if (level.opacity < 0.5 / 255) return false;
    place(level.t, parent.t, values);
    level.slot = slot;
    level.operator = (table.style(slot).blend as number) || parent.operator; // A blend mode is used as an operator.
    if (table.flags[slot] & (Flag.Masked | Flag.Flatten) && !this.extent) {
      if (!this.paintInLayers(depth + 1, parent.clip)) this.paintLevel(depth + 1, parent.clip);
      return false;
    }
    return this.open(level, parent.clip, values);
  }

  /** Starts the walk of a level within a clip, and returns whether it has children to walk. */
  private open(level: Level, clip: Clip, values: Float64Array): boolean {
    const { table } = this.mirror;
    const clips = table.flags[level.slot] & Flag.Clip;
    level.outerClip = clip;
    level.clip = clips ? clip.within(level.t, values[Channel.Width], values[Channel.Height]) : clip;
    if (level.clip.empty) return false;
    level.children = table.childrenOf(level.slot);
    level.next = 0;
    level.painted = false;
    if (level.children.length > 0) return true;
    this.picture(level, values);
    return false;
  }

  /** Paints a level that has been filled, and its subtree, within a clip. */
  private paintLevel(depth: number, clip: Clip): void {
    const level = this.levels[depth];
    if (this.open(level, clip, this.mirror.motion.read(level.slot, this.blend))) this.walk(depth);
  }

  /**
   * Paints a masked or flattened subtree. Returns false if it is to be painted as a plain group instead, because that
   * gives the same picture or because no more layers can nest.
   */
  private paintInLayers(depth: number, clip: Clip): boolean {
    const { batch, layers } = this.context;
    const level = this.levels[depth];
    const { slot, opacity, operator } = level;
    const mask = this.mirror.table.maskOf(slot);
    const masked = mask !== undefined;
    if (!layers.canNest(masked ? 2 : 1) || !(masked || this.mirror.table.flags[slot] & Flag.Flatten)) return false;
    const paintMask = (within: Clip): void => {
      level.clip = within;
      if (masked && this.enter(mask, depth)) this.walk(depth + 1);
    };
    Object.assign(level, { opacity: 1, operator: Operator.Over });
    const extent: Extent = { blends: false };
    this.extent = extent;
    if (masked) paintMask(clip);
    else this.paintLevel(depth, clip);
    this.extent = undefined;
    const area = extent.area && roundOut(intersect(grow(extent.area, 1), clip.bounds));
    if (!area || isEmpty(area)) return true;
    if (!masked && !extent.blends && operator === Operator.Over && opacity > 254.5 / 255) return false;

    const { tileWidth: width, tileHeight: height } = layers;
    for (let y = area.y; y < area.y + area.height; y += height) {
      for (let x = area.x; x < area.x + area.width; x += width) {
        const tile = intersect(area, { x, y, width, height });
        batch.clip = clip;
        layers.draw(tile, operator, opacity, (within) => {
          this.paintLevel(depth, within);
          batch.clip = within;
          if (masked) layers.draw(tile, Operator.Mask, 1, paintMask);
        });
      }
    }
    return true;
  }

  /** Draws a node's own picture, without its children. */
  private picture(level: Level, values: Float64Array): void {
    const { context, node } = this;
    const { batch } = context;
    const { table } = this.mirror;
    const { slot, t } = level;
    const drawing = DRAWINGS[table.kinds[slot]];
    if (!drawing || !(Math.abs(t.determinant) > 1e-12)) return;
    const width = Math.max(values[Channel.Width], 0);
    const height = Math.max(values[Channel.Height], 0);
    if (!drawing.ink && !(width > 0 && height > 0)) return;
    const flags = table.flags[slot];
    const flipX = flags & Flag.FlipX ? 1 : 0;
    const flipY = flags & Flag.FlipY ? 1 : 0;
    node.t = flipX | flipY ? this.own.compose(t, 1 - 2 * flipX, 0, 0, 1 - 2 * flipY, flipX * width, flipY * height) : t;
    node.slot = slot;
    node.flags = flags;
    node.values = values;
    node.style = table.style(slot);
    node.content = table.contentIds[slot] ? table.contents.get(slot) : undefined;
    node.width = width;
    node.height = height;
    node.opacity = level.opacity;
    // A picture that stays in its box is spared the node's own clip, which would fade its edge a second time and hide
    // its shadow.
    batch.clip = drawing.ink ? level.clip : level.outerClip;
    if (!drawing.ink && !node.style.shadow.color && !this.extent) {
      if (!batch.shows(node.t, 0, 0, width, height)) return;
    } else if (!this.measure(drawing, level) || this.extent) {
      return;
    }
    batch.setOperator(level.operator);
    batch.color = colorOf(values, Channel.Red);
    batch.opacity = level.opacity;
    drawing.paint(context, node);
    this.drawnSlots?.push(slot);
  }

  /** Returns whether the current node's picture or its shadow may show, and if so adds them to the extent. */
  private measure(drawing: KindDrawing, level: Level): boolean {
    const { node, extent } = this;
    const { blur, x, y, color } = node.style.shadow;
    let ink = drawing.ink?.(node) ?? { x: 0, y: 0, width: node.width, height: node.height };
    if (color) ink = union(ink, grow({ ...ink, x: ink.x + x, y: ink.y + y }, SHADOW_REACH * blur));
    if (!this.context.batch.shows(node.t, ink.x, ink.y, ink.x + ink.width, ink.y + ink.height)) return false;
    if (extent) {
      const area = node.t.bounds(ink);
      extent.area = union(area, extent.area ?? area);
      extent.blends ||= level.operator !== Operator.Over;
    }
    return true;
  }
}
