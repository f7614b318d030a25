import { Changes } from "./changes";
import { hashOf, secondHashOf } from "./hash";
import { type Frame, Type } from "./messages";
import { Motion } from "./motion";
import { NodeTable } from "./node-table";
import { Channel, Operation } from "./props";
import { imagesOf, type Resource } from "./resource";
import { expect } from "./wire";

/** A mirror is a client's copy of one stage, kept up to date from a stream's frames. */
export class Mirror {
  /** These are the stream and tick of the last frame. The stream is 0 before the first key frame. */
  stream = 0;
  tick = 0;
  /** This is the tick of the last key frame, or of a later delta that placed a node, changed its flags or made it jump. */
  abruptTick = 0;
  table = new NodeTable();
  motion = new Motion();
  private resources = new Map<number, Resource>();
  private entries: Int32Array = new Int32Array(0);

  /** Takes a key frame, or the next delta. If it throws Malformed, the mirror is as it was. */
  apply(frame: Frame): void {
    const key = frame.type === Type.Key;
    const follows = frame.stream === this.stream && frame.tick - frame.since <= this.tick && this.tick < frame.tick;
    expect(key || follows, "a delta does not follow the frame before it");
    const table = key ? new NodeTable() : this.table;
    const resources = key ? new Map<number, Resource>() : this.resources;
    const changes = new Changes(frame.sections, key, table, resources, this.entries);
    this.entries = changes.entries;
    this.table = table;
    this.resources = resources;
    if (key) this.motion = new Motion();
    this.stream = frame.stream;
    this.tick = frame.tick;
    if (key || changes.placed.size > 0 || changes.flags.size > 0) this.abruptTick = frame.tick;
    for (const column of this.motion.used) column.advance();
    this.commitNodes(changes);
    for (const { channel, operation, start, end } of changes.lists) {
      if (operation === Operation.Jump) this.abruptTick = frame.tick;
      this.motion.use(channel, table.capacity).apply(operation, changes.entries, start, end);
    }
  }

  hash(): number {
    return hashOf(this.table, this.motion);
  }

  secondHash(): number {
    return secondHashOf(this.table, this.motion, this.resources);
  }

  /** Returns the rectangle of the whole stage. */
  bounds(blend: number): { x: number; y: number; width: number; height: number } {
    const values = this.motion.read(0, blend);
    return { x: 0, y: 0, width: values[Channel.Width], height: values[Channel.Height] };
  }

  /** Yields the images that the stage's sprites can show, some more than once. */
  *assets(): Generator<string> {
    for (const resource of this.resources.values()) yield* imagesOf(resource);
  }

  private commitNodes(changes: Changes): void {
    const { table, resources } = this;
    for (const [id, resource] of changes.resources) resources.set(id, resource);
    for (const slot of changes.removed) {
      table.remove(slot);
      for (const column of this.motion.used) column.reset(slot);
    }
    if (changes.slotsNeeded > table.capacity) table.reserve(Math.max(changes.slotsNeeded, 2 * table.capacity));
    for (const [slot, kind] of changes.made) table.make(slot, kind);
    for (const [slot, { parent, z, arrival }] of changes.placed) table.place(slot, parent, z, arrival);
    for (const [slot, flags] of changes.flags) table.flags[slot] = flags;
    for (const [slot, frame] of changes.frames) table.frames[slot] = frame;
    for (const [slot, kind] of changes.trueKinds) table.setTrueKind(slot, kind);
    for (const { slot, role, id } of changes.resourceIds) table.setResource(slot, role, id, resources.get(id));
    for (const [path, added] of changes.appended) for (const coordinate of added) path.points.push(coordinate);
    for (const id of changes.forgotten) resources.delete(id);
  }
}
