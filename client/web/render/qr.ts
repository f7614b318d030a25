import { clamp } from "../protocol/clamp";
import { QR_MARGIN, ResourceType } from "../protocol/resource";
import { addCell, LARGEST_CELL } from "./atlas";
import { Affine } from "./geometry";
import type { DrawContext, DrawnNode } from "./node";

const fromCell = new Affine();

/** Fills the box with the code and its margin. The code is one cell, because separate squares would show seams. */
export function paintQr({ batch, atlas }: DrawContext, { t, width, height, content: code }: DrawnNode): void {
  if (code?.type !== ResourceType.Qr) return;
  const side = code.side + 2 * QR_MARGIN;
  const shown = Math.max(t.lengthX * width, t.lengthY * height) / side;
  const module = clamp(Math.ceil(shown), 1, Math.floor(LARGEST_CELL / side));
  const size = side * module;
  const cell =
    atlas.find(code, module) ??
    atlas.add(code, module, { left: -1, top: -1, width: size + 2, height: size + 2 }, (context) => {
      context.fillStyle = "#fff";
      context.fillRect(0, 0, size, size);
      context.fillStyle = "#000";
      for (let i = 0; i < code.side * code.side; i++) {
        const [x, y] = [(i % code.side) + QR_MARGIN, Math.floor(i / code.side) + QR_MARGIN];
        if (code.bits[i >> 3] & (0x80 >> (i & 7))) context.fillRect(x * module, y * module, module, module);
      }
    });
  batch.color |= 0xffffff;
  addCell(batch, fromCell.compose(t, width / size, 0, 0, -height / size, 0, height), cell);
}
