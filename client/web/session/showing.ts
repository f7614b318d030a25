import type { View } from "../protocol/messages";
import type { Mirror } from "../protocol/mirror";

export interface Layer {
  mirror: Mirror;
  /** Draw this far from the tick before the mirror's (0) to the mirror's own (1). */
  blend: number;
}

/** What a client has on its display at one instant. It stays when the connection drops. */
export interface Showing {
  stage?: Layer;
  overlay?: Layer;
  rect?: View["rect"];
  rotate: number;
  transparent: boolean;
  screen?: string;
  notice?: string;
  /** The instant that is shown. */
  tick: number;
}
