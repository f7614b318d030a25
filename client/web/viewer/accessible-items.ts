// This file finds what a screen reader can be told of a picture: its labels, its buttons and the nodes with an `alt`.

import type { Mirror } from "../protocol/mirror";
import { Channel, Flag, ResourceType, Role } from "../protocol/props";
import { Affine, intersect, isEmpty, type Rect } from "../render/geometry";
import { place } from "../render/painter";
import type { Layer } from "../session/showing";

/** These limits keep a huge scene from slowing the page. They hold for the stage and the overlay separately. */
const MAX_VISITED_NODES = 20_000;
const MAX_ITEMS = 300;

export interface AccessibleItem {
  /** The key stays the same for as long as the node exists. */
  key: string;
  role: "button" | "img" | "text";
  name: string;
  /** The box is in the picture's CSS pixels, from its top left. */
  box: Rect;
}

/** A button that has no `alt` is named by the labels in it and on it. */
interface Candidate extends AccessibleItem {
  parent: number;
  named: boolean;
}

interface Visit {
  slot: number;
  outer: Affine;
  clip: Rect;
  faded: boolean;
  button?: Candidate;
}

function holdsCentreOf(outer: Rect, { x, y, width, height }: Rect): boolean {
  return !isEmpty(intersect(outer, { x: x + width / 2, y: y + height / 2, width: 1, height: 1 }));
}

function textOf({ table }: Mirror, slot: number, role: Role): string {
  const resource = table.resource(slot, role);
  return resource?.type === ResourceType.Text || resource?.type === ResourceType.String ? resource.text : "";
}

/** Returns a layer's items in paint order. `t` takes the stage to the picture, and `within` is the part that shows. */
export function findItems({ mirror, blend }: Layer, t: Affine, within: Rect): AccessibleItem[] {
  const { table, motion } = mirror;
  const items: Candidate[] = [];
  const waiting: Visit[] = [{ slot: 0, outer: t, clip: within, faded: false }];
  for (let left = MAX_VISITED_NODES; left > 0 && items.length < MAX_ITEMS; left--) {
    const visit = waiting.pop();
    if (!visit) break;
    const { slot, outer } = visit;
    const [flags, children] = [table.flags[slot], table.childrenOf(slot)];
    const [alt, text] = [textOf(mirror, slot, Role.Alt), textOf(mirror, slot, Role.Content)];
    // A stage that takes taps is not a button, unless the scene has named it.
    const isButton = flags & Flag.Button && (slot > 0 || alt);
    if (!(flags & Flag.Visible) || !(isButton || alt || text || children.length > 0)) continue;

    const values = motion.read(slot, blend);
    const own = place(new Affine(), outer, values);
    const [width, height] = [Math.max(values[Channel.Width], 0), Math.max(values[Channel.Height], 0)];
    const whole = own.bounds({ x: 0, y: 0, width, height });
    // A group has no size, so its `alt` is given a box at its position.
    const box = intersect(visit.clip, alt && width * height === 0 ? { ...whole, width: 1, height: 1 } : whole);
    const faded = visit.faded || values[Channel.Opacity] < 1;
    const item = { key: `${mirror.stream} ${slot}`, name: alt || text, box, parent: table.parents[slot], named: !!alt };
    let { button } = visit;
    if (isButton && !isEmpty(box)) {
      items.push({ ...item, role: "button" });
      if (slot > 0) button = items[items.length - 1];
    } else if (item.name && !faded && !isEmpty(box)) {
      const beneath = (other: Candidate): boolean =>
        other.role === "button" && other.parent === item.parent && holdsCentreOf(other.box, box);
      const owner = items.filter(beneath).pop() ?? button;
      if (!owner) items.push({ ...item, role: text ? "text" : "img" });
      else if (!owner.named) owner.name = `${owner.name} ${item.name}`.trim();
    }
    const clip = flags & Flag.Clip ? intersect(visit.clip, whole) : visit.clip;
    for (let i = Math.min(children.length, left) - 1; i >= 0; i--)
      waiting.push({ slot: children[i], outer: own, clip, faded, button });
  }
  return items;
}
