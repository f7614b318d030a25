// A digest folds the numbers that decide a drawing into one key for the atlas. It is quick, not cryptographic.

const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);
const serials = new WeakMap<object, number>();
let lastSerial = 0;

/** Returns a whole number of 53 bits. */
export function digest(...numbers: number[]): number {
  let low = 0x2545f491;
  let high = 0x1b873593;
  for (let i = 0; i < 2 * numbers.length; i++) {
    number[0] = numbers[i >> 1];
    low = Math.imul(low ^ halves[i & 1], 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ halves[i & 1], 0xc2b2ae35);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Returns a number that stands for an object in digests. */
export function serialOf(object: object): number {
  if (!serials.has(object)) serials.set(object, ++lastSerial);
  return serials.get(object) ?? 0;
}
