import type { Motion } from "./motion";
import type { NodeTable } from "./node_table";
import { HASHED_CHANNELS, HASHED_FLAGS } from "./props";

function term(slot: number, key: number, value: number): number {
  let h = Math.imul(slot * 32 + key + 1, 0x9e3779b1) ^ value;
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

/** Returns the state hash that heartbeats carry. */
export function hashOf(table: NodeTable, motion: Motion): number {
  const halves = new Int32Array(table.z.buffer);
  let sum = 0;
  for (let slot = 0; slot < table.capacity; slot++) {
    if (!table.live(slot)) continue;
    sum += term(slot, 20, table.parents[slot]) + term(slot, 21, table.arrivals[slot]);
    sum += term(slot, 22, table.z[slot] === 0 ? 0 : halves[2 * slot] ^ halves[2 * slot + 1]);
    sum += term(slot, 23, table.kinds[slot] | ((table.flags[slot] & HASHED_FLAGS) << 8) | (table.frames[slot] << 16));
    sum = (sum + term(slot, 24, table.contentIds[slot])) | 0;
  }
  // A free slot's channels hold their initial values, so they add nothing.
  motion.columns.slice(0, HASHED_CHANNELS).forEach(({ now, initial }, channel) => {
    for (let slot = 0; slot < now.length; slot++) {
      if (now[slot] !== initial) sum = (sum + term(slot, channel, now[slot])) | 0;
    }
  });
  return sum >>> 0;
}
