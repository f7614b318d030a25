// Checked readings of decoded MessagePack values.

/** What the server sent breaks the protocol. */
export class Malformed extends Error {}

export function expect(condition: boolean, what: string): asserts condition {
  if (!condition) throw new Malformed(what);
}

export function integer(value: unknown, least = 0, most = Number.MAX_SAFE_INTEGER): number {
  expect(Number.isInteger(value) && (value as number) >= least && (value as number) <= most, "an integer is amiss");
  return value as number;
}

export function real(value: unknown): number {
  expect(Number.isFinite(value), "a number is amiss");
  return value as number;
}

export function text(value: unknown): string {
  expect(typeof value === "string", "a text is amiss");
  return value;
}

export function list(value: unknown): unknown[] {
  expect(Array.isArray(value), "an array is amiss");
  return value;
}

export function map(value: unknown): Record<string, unknown> {
  expect(typeof value === "object" && value !== null && !Array.isArray(value), "a map is amiss");
  return value as Record<string, unknown>;
}

export function bytes(value: unknown): Uint8Array {
  expect(value instanceof Uint8Array, "a bin is amiss");
  return value;
}

/** In lower-case hex, as its URL has it. */
export function assetId(value: unknown): string {
  const id = bytes(value);
  expect(id.length === 16, "an asset id is not 16 bytes");
  return Array.from(id, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
