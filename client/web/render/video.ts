import { Role } from "../protocol/props";
import { ResourceType } from "../protocol/resource";
import { TiledImage } from "./image";
import type { DrawContext, DrawnNode } from "./node";
import { paintSprite } from "./sprite";

/** A video is drawn as a sprite of its poster, with the present frame in the poster's place if there is one. */
export function paintVideo(context: DrawContext, node: DrawnNode): void {
  const media = node.mirror.table.resource(node.slot, Role.Media);
  const poster = node.content?.type === ResourceType.FrameList ? node.content.pictures[0] : undefined;
  const frame = poster && media?.type === ResourceType.Media ? context.videoFrameOf?.(media, poster) : undefined;
  paintSprite(frame ? { ...context, imageOf: () => TiledImage.of(frame) } : context, node);
}
