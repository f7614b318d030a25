// Each function here returns a decoded MessagePack value as one type, or throws Malformed.

/** This error means that what the server sent breaks the protocol. */
export class Malformed extends Error {}

export function expect(condition: boolean, what: string): asserts condition {
  if (!condition) throw new Malformed(what);
}

export function integer(value: unknown, least = 0, most = Number.MAX_SAFE_INTEGER): number {
  expect(
    Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
    "expected an integer in range",
  );
  return value as number;
}

export function real(value: unknown): number {
  expect(Number.isFinite(value), "expected a number");
  return value as number;
}

export function text(value: unknown): string {
  expect(typeof value === "string", "expected a text");
  return value;
}

export function list(value: unknown): unknown[] {
  expect(Array.isArray(value), "expected an array");
  return value;
}

export function map(value: unknown): Record<string, unknown> {
  expect(typeof value === "object" && value !== null && !Array.isArray(value), "expected a map");
  return value as Record<string, unknown>;
}

export function bytes(value: unknown): Uint8Array {
  expect(value instanceof Uint8Array, "expected a bin");
  return value;
}

/** Returns an asset id in lower-case hex, as its URL has it. */
export function assetId(value: unknown): string {
  const id = bytes(value);
  expect(id.length === 16, "an asset id is not 16 bytes");
  return Array.from(id, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function realBetween(value: unknown, least: number, most: number): number {
  expect(real(value) >= least && real(value) <= most, "a number is out of range");
  return value as number;
}

/** Undoes the zigzag encoding of a 32-bit integer. */
export function signed(u: number): number {
  return (u >>> 1) ^ -(u & 1);
}
