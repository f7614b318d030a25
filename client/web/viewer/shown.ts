// This file tells the server when the viewer begins to draw a watched node, as client/view/shown.c does.

import type { Mirror } from "../protocol/mirror";
import { ResourceType, Role } from "../protocol/props";

export interface ShownHooks {
  hasPictures(mirror: Mirror, slot: number): boolean;
  /** Returns false if the report could not be sent. */
  report(stream: number, label: string): boolean;
}

export class ShownTracker {
  /** These nodes have been reported, and have stayed on the display since. */
  private reported = new Set<string>();

  constructor(private readonly hooks: ShownHooks) {}

  /** Forgets what was reported, because the server no longer knows this client. */
  reset(): void {
    this.reported.clear();
  }

  /** Takes in the slots that a paint drew of each mirror. */
  update(drawn: Map<Mirror, number[]>): void {
    const reported = new Set<string>();
    for (const [mirror, parts] of drawn) {
      for (const [label, whole] of this.watchedIn(mirror, parts)) {
        const key = `${mirror.stream} ${label}`;
        if (this.reported.has(key) || (whole && this.hooks.report(mirror.stream, label))) reported.add(key);
      }
    }
    this.reported = reported;
  }

  /** Maps the label of each watched node that has a drawn part to whether all of those parts have their pictures. */
  private watchedIn(mirror: Mirror, parts: number[]): Map<string, boolean> {
    const { table } = mirror;
    const watched = new Map<string, boolean>();
    for (const part of parts) {
      for (let slot = part; ; slot = table.parents[slot]) {
        const label = table.resource(slot, Role.Shown);
        if (label?.type === ResourceType.String)
          watched.set(label.text, (watched.get(label.text) ?? true) && this.hooks.hasPictures(mirror, part));
        if (slot === 0) break;
      }
    }
    return watched;
  }
}
