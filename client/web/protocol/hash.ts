import type { Motion } from "./motion";
import type { NodeTable } from "./node-table";
import { HASHED_CHANNELS, HASHED_FLAGS, KEY_FLAGS, KEY_KIND, KEY_POINTS, KINDS, ResourceType } from "./props";
import { checksumOf, type Resource } from "./resource";

function term(slot: number, key: number, value: number): number {
  let h = Math.imul(slot * 32 + key + 1, 0x9e3779b1) ^ value;
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

function termUnlessZero(slot: number, key: number, value: number): number {
  return value === 0 ? 0 : term(slot, key, value);
}

function sentKind(kind: number): number {
  return KINDS[kind]?.standIn ?? kind;
}

/** Sums the terms of a range of channels. A free slot's channels hold their initial values, so they add nothing. */
function sumChannels(motion: Motion, from: number, to: number): number {
  let sum = 0;
  for (let channel = from; channel < to; channel++) {
    const { now, initial } = motion.columns[channel];
    for (let slot = 0; slot < now.length; slot++) {
      if (now[slot] !== initial) sum = (sum + term(slot, channel, now[slot])) | 0;
    }
  }
  return sum;
}

/** Returns the first state hash, which covers what release 1.0 knew. */
export function hashOf(table: NodeTable, motion: Motion): number {
  const halves = new Int32Array(table.z.buffer);
  let sum = 0;
  for (let slot = 0; slot < table.capacity; slot++) {
    if (!table.live(slot)) continue;
    sum += term(slot, 20, table.parents[slot]) + term(slot, 21, table.arrivals[slot]);
    sum += term(slot, 22, table.z[slot] === 0 ? 0 : halves[2 * slot] ^ halves[2 * slot + 1]);
    sum += term(
      slot,
      23,
      sentKind(table.kinds[slot]) | ((table.flags[slot] & HASHED_FLAGS) << 8) | (table.frames[slot] << 16),
    );
    sum = (sum + term(slot, 24, table.contentIds[slot])) | 0;
  }
  return (sum + sumChannels(motion, 0, HASHED_CHANNELS)) >>> 0;
}

/** Returns the second state hash, which covers what release 1.1 added. */
export function secondHashOf(table: NodeTable, motion: Motion, resources: ReadonlyMap<number, Resource>): number {
  let sum = sumChannels(motion, HASHED_CHANNELS, motion.columns.length);
  for (let slot = 0; slot < table.capacity; slot++) {
    if (!table.live(slot)) continue;
    const kind = table.kinds[slot];
    sum += termUnlessZero(slot, KEY_FLAGS, table.flags[slot] & ~HASHED_FLAGS);
    sum = (sum + termUnlessZero(slot, KEY_KIND, sentKind(kind) === kind ? 0 : kind)) | 0;
  }
  table.roleIds.forEach((ids, role) => {
    for (const [slot, id] of ids) sum = (sum + termUnlessZero(slot, KEY_KIND + role, id)) | 0;
  });
  for (const [id, resource] of resources) {
    if (resource.type === ResourceType.Path) sum = (sum + term(id, KEY_POINTS, checksumOf(resource))) | 0;
  }
  return sum >>> 0;
}
