import { Kind } from "../protocol/props";
import { paintLabel } from "./label";
import type { KindPainter } from "./node";
import { paintQr } from "./qr";
import { paintCircle, paintRect } from "./shape";
import { paintSprite } from "./sprite";

interface KindDrawing {
  paint: KindPainter;
  /** The picture may reach outside the node's box, so the walk does not cull the node by its box. */
  overflows?: boolean;
}

/** This table says how each kind of node is drawn. A kind with no row, known or not, is drawn as a group. */
export const DRAWINGS: Partial<Record<number, KindDrawing>> = {
  [Kind.Rect]: { paint: paintRect },
  [Kind.Circle]: { paint: paintCircle },
  [Kind.Sprite]: { paint: paintSprite },
  [Kind.Label]: { paint: paintLabel, overflows: true },
  [Kind.Qr]: { paint: paintQr },
};
