import { Kind } from "../protocol/props";
import type { Rect } from "./geometry";
import { labelInk } from "./glyph";
import { paintLabel } from "./label";
import type { DrawnNode, KindPainter } from "./node";
import { paintPath, pathInk } from "./path";
import { paintQr } from "./qr";
import { paintCircle, paintRect } from "./shape";
import { paintSprite } from "./sprite";
import { paintVideo } from "./video";

export interface KindDrawing {
  paint: KindPainter;
  /** A kind whose picture may reach outside the node's box returns the picture's bounds from this function. */
  ink?: (node: DrawnNode) => Rect;
}

/** This table says how each kind of node is drawn. A kind with no row, known or not, is drawn as a group. */
export const DRAWINGS: Partial<Record<number, KindDrawing>> = {
  [Kind.Rect]: { paint: paintRect },
  [Kind.Circle]: { paint: paintCircle },
  [Kind.Sprite]: { paint: paintSprite },
  [Kind.Video]: { paint: paintVideo },
  [Kind.Label]: { paint: paintLabel, ink: labelInk },
  [Kind.Qr]: { paint: paintQr },
  [Kind.Path]: { paint: paintPath, ink: pathInk },
};
