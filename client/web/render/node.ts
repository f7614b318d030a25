// The tree walk in painter.ts hands each node to the painter of its kind. This file says what they exchange.

import { clamp } from "../protocol/clamp";
import type { Mirror } from "../protocol/mirror";
import { Channel } from "../protocol/props";
import type { Media, Resource, Style } from "../protocol/resource";
import type { Atlas } from "./atlas";
import type { Batch } from "./batch";
import { Affine, type Rect } from "./geometry";
import type { TiledImage } from "./image";
import type { Layers } from "./layer";
import type { Texture } from "./texture";

/** A shadow fades to nothing within this many times its blur, which is three standard deviations. */
export const SHADOW_REACH = 1.5;

/** The painters of all kinds share one context. */
export interface DrawContext {
  readonly batch: Batch;
  readonly atlas: Atlas;
  readonly layers: Layers;
  /** Returns undefined for an image that is missing or not yet decoded. */
  readonly imageOf: (asset: string) => TiledImage | undefined;
  /** Returns the present frame of a video, as a texture that states the given size, or undefined if it has none yet. */
  readonly videoFrameOf?: (media: Media, size: { width: number; height: number }) => Texture | undefined;
  /** A painter sets this when it drew something in motion that would be sharper if drawn once more at rest. */
  provisional: boolean;
}

/** This is the node that is being drawn. The walk fills one object for every node, so that a frame allocates none. */
export class DrawnNode {
  mirror!: Mirror;
  slot = 0;
  flags = 0;
  /** These are the node's numbers, by channel. */
  values!: Float64Array;
  style!: Style;
  content: Resource | undefined;
  /** This transform takes the node's box, whose origin is its lower left, to the canvas. It includes the flips. */
  t = new Affine();
  width = 0;
  height = 0;
  /** The opacity is from 0 to 1, and includes that of the ancestors. */
  opacity = 1;

  get box(): Rect {
    return { x: 0, y: 0, width: this.width, height: this.height };
  }
}

/** When a kind's painter is called, the batch's colour and opacity are the node's own. */
export type KindPainter = (context: DrawContext, node: DrawnNode) => void;

/** Returns the node's colour for Red or its stroke's for StrokeRed, with red in the lowest byte and alpha in the highest. */
export function colorOf(values: Float64Array, red: Channel): number {
  let color = clamp((values[red === Channel.Red ? Channel.Alpha : Channel.StrokeAlpha] + 0.5) | 0, 0, 255) << 24;
  for (let i = 0; i < 3; i++) color |= clamp((values[red + i] + 0.5) | 0, 0, 255) << (8 * i);
  return color;
}

/** Converts a colour 0xRRGGBBAA to the batch's order of bytes. */
export function colorFromRgba(rgba: number): number {
  return (rgba >>> 24) | ((rgba >> 8) & 0xff00) | ((rgba & 0xff00) << 8) | (rgba << 24);
}
