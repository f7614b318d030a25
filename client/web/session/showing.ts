import type { View } from "../protocol/messages";
import type { Mirror } from "../protocol/mirror";

export interface Layer {
  mirror: Mirror;
  /** The blend runs from the tick before the mirror's (0) to the mirror's own (1). */
  blend: number;
}

/** This describes what a client has on its display at one instant. It stays when the connection drops. */
export interface Showing {
  stage?: Layer;
  overlay?: Layer;
  /** A stale overlay may have the shape of an earlier picture, so it is fitted into this one and not stretched. */
  overlayIsStale?: boolean;
  rect?: View["rect"];
  rotate: number;
  transparent: boolean;
  screen?: string;
  notice?: string;
  /** This is the instant that is shown. */
  tick: number;
}
