import { Changes } from "./changes";
import { hashOf } from "./hash";
import { type Frame, Type } from "./messages";
import { Motion } from "./motion";
import { Channel, Kind } from "./props";
import { type Resource, ResourceType } from "./resource";
import { Store } from "./store";
import { expect } from "./wire";

const CONTENT_OF_KIND: Partial<Record<number, ResourceType>> = {
  [Kind.Sprite]: ResourceType.FrameList,
  [Kind.Label]: ResourceType.Text,
  [Kind.Qr]: ResourceType.Qr,
};

/** A client's copy of one stage, kept up from a stream's frames. */
export class Mirror {
  /** Of the last frame; the stream is 0 before the first key frame. */
  stream = 0;
  tick = 0;
  store = new Store();
  motion = new Motion();
  private resources = new Map<number, Resource>();
  private entries: Int32Array = new Int32Array(0);

  /** Takes a key frame, or the next delta. If it throws Malformed, the mirror is as it was. */
  apply(frame: Frame): void {
    const key = frame.type === Type.Key;
    const follows = frame.stream === this.stream && frame.tick - frame.since <= this.tick && this.tick < frame.tick;
    expect(key || follows, "a delta does not follow the frame before it");
    const store = key ? new Store() : this.store;
    const resources = key ? new Map<number, Resource>() : this.resources;
    const changes = new Changes(frame.sections, key, store, resources, this.entries);
    this.entries = changes.entries;
    this.store = store;
    this.resources = resources;
    if (key) this.motion = new Motion();
    this.stream = frame.stream;
    this.tick = frame.tick;
    for (const column of this.motion.columns) column.advance();
    this.commitNodes(changes);
    for (const { channel, operation, start, end } of changes.lists) {
      this.motion.use(channel, store.capacity).apply(operation, changes.entries, start, end);
    }
  }

  hash(): number {
    return hashOf(this.store, this.motion);
  }

  /** The whole stage. */
  bounds(blend: number): { x: number; y: number; width: number; height: number } {
    const values = this.motion.read(0, blend);
    return { x: 0, y: 0, width: values[Channel.Width], height: values[Channel.Height] };
  }

  /** The images that its sprites can show, some more than once. */
  *assets(): Generator<string> {
    for (const resource of this.resources.values()) {
      if (resource.type === ResourceType.FrameList) for (const { asset } of resource.pictures) yield asset;
    }
  }

  private commitNodes(changes: Changes): void {
    const { store, resources } = this;
    for (const [id, resource] of changes.resources) resources.set(id, resource);
    for (const slot of changes.removed) {
      store.remove(slot);
      for (const column of this.motion.columns) column.reset(slot);
    }
    if (changes.slotsNeeded > store.capacity) store.reserve(Math.max(changes.slotsNeeded, 2 * store.capacity));
    for (const [slot, kind] of changes.made) store.make(slot, kind);
    for (const [slot, { parent, z, arrival }] of changes.placed) store.place(slot, parent, z, arrival);
    for (const [slot, flags] of changes.flags) store.flags[slot] = flags;
    for (const [slot, frame] of changes.frames) store.frames[slot] = frame;
    for (const [slot, id] of changes.contents) {
      const content = resources.get(id);
      store.contentIds[slot] = id;
      if (content && content.type === CONTENT_OF_KIND[store.kinds[slot]]) store.contents.set(slot, content);
      else store.contents.delete(slot);
    }
    for (const id of changes.forgotten) resources.delete(id);
  }
}
