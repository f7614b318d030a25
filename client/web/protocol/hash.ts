import type { Motion } from "./motion";
import type { Store } from "./store";

function term(slot: number, key: number, value: number): number {
  let h = Math.imul(slot * 32 + key + 1, 0x9e3779b1) ^ value;
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

/** The state hash that heartbeats carry. */
export function hashOf(store: Store, motion: Motion): number {
  const halves = new Int32Array(store.z.buffer);
  let sum = 0;
  for (let slot = 0; slot < store.capacity; slot++) {
    if (!store.live(slot)) continue;
    sum += term(slot, 20, store.parents[slot]) + term(slot, 21, store.arrivals[slot]);
    sum += term(slot, 22, store.z[slot] === 0 ? 0 : halves[2 * slot] ^ halves[2 * slot + 1]);
    sum += term(slot, 23, store.kinds[slot] | (store.flags[slot] << 8) | (store.frames[slot] << 16));
    sum = (sum + term(slot, 24, store.contentIds[slot])) | 0;
  }
  // A free slot's channels hold their initial values, so they add nothing.
  motion.columns.forEach(({ now, initial }, channel) => {
    for (let slot = 0; slot < now.length; slot++) {
      if (now[slot] !== initial) sum = (sum + term(slot, channel, now[slot])) | 0;
    }
  });
  return sum >>> 0;
}
