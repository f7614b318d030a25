// A QR code is a square of bits, by rows from the top, highest bit first. A 1 is dark.

import { MAX_QR_SIDE, ResourceType } from "../props";
import { bytes, expect, integer } from "../wire";

export interface Qr {
  type: ResourceType.Qr;
  side: number;
  bits: Uint8Array;
}

export function readQr(section: unknown[]): Qr {
  const side = integer(section[2], 1, MAX_QR_SIDE);
  const bits = bytes(section[3]).slice(); // A view would keep the whole message alive.
  expect(bits.length * 8 >= side * side, "a QR code is cut short");
  return { type: ResourceType.Qr, side, bits };
}
