// The tree walk in painter.ts hands each node to the painter of its kind. This file says what they exchange.

import type { Mirror } from "../protocol/mirror";
import type { Channel } from "../protocol/props";
import type { Resource } from "../protocol/resource";
import type { Atlas } from "./atlas";
import type { Batch } from "./batch";
import { Affine, clamp } from "./geometry";
import type { TiledImage } from "./image";

/** The painters of all kinds share one context. */
export interface DrawContext {
  readonly batch: Batch;
  readonly atlas: Atlas;
  /** Returns undefined for an image that is missing or not yet decoded. */
  readonly imageOf: (asset: string) => TiledImage | undefined;
  /** A painter sets this when it drew something in motion that would be sharper if drawn once more at rest. */
  unsettled: boolean;
}

/** The node that is being drawn. The walk fills the same object for every node, so that a frame allocates none. */
export class DrawnNode {
  mirror!: Mirror;
  slot = 0;
  flags = 0;
  /** The node's numbers, by channel. */
  values!: Float64Array;
  content: Resource | undefined;
  /** This transform takes the node's box, whose origin is its lower left, to the canvas. It includes the flips. */
  t = new Affine();
  width = 0;
  height = 0;
  /** The opacity is from 0 to 1, and includes that of the ancestors. */
  opacity = 1;
}

/** When a kind's painter is called, the batch's colour is the node's own. */
export type KindPainter = (context: DrawContext, node: DrawnNode) => void;

/** Packs red, green and blue, from the channel `red` on, into the three low bytes. */
export function colorOf(values: Float64Array, red: Channel): number {
  let color = 0;
  for (let i = 0; i < 3; i++) color |= clamp((values[red + i] + 0.5) | 0, 0, 255) << (8 * i);
  return color;
}
