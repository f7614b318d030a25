// This file answers the server's request for a capture, as client/view/capture.c does.

import {
  CAPTURE_PIECE_CHARACTERS,
  CAPTURE_PIECE_GAP_MS,
  CAPTURE_SIDE,
  MAX_CAPTURE_CHARACTERS,
} from "../protocol/timing";

const QUALITIES = [0.8, 0.55, 0.3, 0.05];

/** Returns the picture upright as a JPEG in base 64, or "". WebGL keeps its pixels only in the turn that drew them. */
export function encodeCapture(source: HTMLCanvasElement, rotate: number): string {
  const scale = Math.min(1, CAPTURE_SIDE / Math.max(source.width, source.height));
  const [width, height] = [source.width, source.height].map((side) => Math.max(Math.round(side * scale), 1));
  const canvas = Object.assign(
    document.createElement("canvas"),
    rotate % 180 ? { width: height, height: width } : { width, height },
  );
  const context = canvas.getContext("2d");
  if (!context) return "";
  context.imageSmoothingQuality = "high";
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate((-rotate * Math.PI) / 180);
  context.drawImage(source, -width / 2, -height / 2, width, height);
  for (const quality of QUALITIES) {
    const text = canvas.toDataURL("image/jpeg", quality).split(",")[1];
    if (text.length <= MAX_CAPTURE_CHARACTERS) return text;
  }
  return "";
}

/** Sends the text in pieces, slowly enough for the server's rate limit. `send` returns false once it is offline. */
export function sendCapture(text: string, send: (piece: string, more: boolean) => boolean): void {
  const rest = text.slice(CAPTURE_PIECE_CHARACTERS);
  if (send(text.slice(0, CAPTURE_PIECE_CHARACTERS), rest !== "") && rest)
    setTimeout(() => sendCapture(rest, send), CAPTURE_PIECE_GAP_MS);
}
