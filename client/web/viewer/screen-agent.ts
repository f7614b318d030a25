// The screen agent does what running a screen from afar needs: it reports what was shown, makes captures, and plays the
// offline list. A phone needs none of that, so the viewer loads this file only on demand.

import type { Mirror } from "../protocol/mirror";
import { ResourceType, Role, Type } from "../protocol/props";
import type { MediaFile } from "../protocol/resources/media";
import { OFFLINE_LIST_AFTER_MS } from "../protocol/timing";
import type { Session } from "../session/session";
import { encodeCapture, sendCapture } from "./capture";
import { OfflinePlayer } from "./offline";
import { ShownTracker } from "./shown";

export interface ScreenAgentHooks {
  hasImage(asset: string): boolean;
  /** Returns whether a clip can be drawn, and not only its poster. */
  hasVideo(file: MediaFile): boolean;
}

export class ScreenAgent {
  private readonly offline: OfflinePlayer;
  private readonly shown = new ShownTracker({
    hasPictures: (mirror, slot) => this.hasPictures(mirror, slot),
    report: (stream, label) => this.send(Type.Shown, stream, label),
  });
  private identity = "";

  /** The offline list plays inside `layer`, which has the picture's size and turn. */
  constructor(
    private readonly session: Session,
    layer: HTMLElement,
    private readonly hooks: ScreenAgentHooks,
  ) {
    this.offline = new OfflinePlayer(layer);
  }

  /** The viewer must show no notice about its connection. */
  get quiet(): boolean {
    return this.offline.quiet;
  }

  /** `offlineMs` is how long the connection has been down, or 0. */
  update(offlineMs: number): void {
    const { session, offline } = this;
    offline.follow(session.offline);
    // The list plays on until the show has its picture back, so that the old frame is never seen again.
    const { stage } = session.playout.showing;
    const back = session.connection.online && (!stage || session.playout.mirrors.isLive(stage.mirror));
    const gone = offlineMs >= OFFLINE_LIST_AFTER_MS && !session.connection.ended;
    offline.play(gone || (offline.playing && !back && !session.connection.ended));
  }

  /** Call this in the turn that drew the canvas. `drawn` has the slots of each mirror that has watched nodes. */
  afterDraw(canvas: HTMLCanvasElement, rotate: number, drawn: Map<Mirror, number[]>): void {
    const { session } = this;
    if (session.identity !== this.identity) this.shown.reset();
    this.identity = session.identity;
    if ([...drawn.keys()].every((mirror) => session.playout.mirrors.isLive(mirror))) this.shown.update(drawn);
    const id = session.captureId;
    session.captureId = undefined;
    if (id === undefined) return;
    sendCapture(encodeCapture(canvas, rotate), (piece, more) => this.send(Type.Captured, id, piece, Number(more)));
  }

  private send(type: Type, ...fields: unknown[]): boolean {
    if (this.session.connection.online) this.session.send(type, ...fields);
    return this.session.connection.online;
  }

  private hasPictures(mirror: Mirror, slot: number): boolean {
    const { table } = mirror;
    const media = table.resource(slot, Role.Media);
    if (media?.type === ResourceType.Media) return this.hooks.hasVideo(media.file);
    const content = table.resource(slot, Role.Content);
    if (content?.type !== ResourceType.FrameList) return true;
    return this.hooks.hasImage(content.pictures[table.frames[slot] % content.pictures.length].asset);
  }
}
