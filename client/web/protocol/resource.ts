// A resource is data that a node shows. Each type has a file in resources/ and a row in READERS.

import { ResourceType } from "./props";
import { type FrameList, type Picture, readFrameList } from "./resources/frame-list";
import { type Glyph, readGlyph } from "./resources/glyph";
import { type Gradient, readGradient } from "./resources/gradient";
import { type Media, readMedia } from "./resources/media";
import { type Path, readPath } from "./resources/path";
import { type Qr, readQr } from "./resources/qr";
import { type PlainString, readString } from "./resources/string";
import { readStyle, type Style } from "./resources/style";
import { readText, type Text } from "./resources/text";

export { GLYPH_EM, QR_MARGIN, ResourceType, TEXT_UNITS } from "./props";
export * from "./resources/frame-list";
export * from "./resources/glyph";
export * from "./resources/gradient";
export * from "./resources/media";
export * from "./resources/path";
export * from "./resources/qr";
export * from "./resources/string";
export * from "./resources/style";
export * from "./resources/text";

export type Resource = Glyph | FrameList | Text | Qr | Path | Style | Gradient | PlainString | Media;
export type FindResource = (id: number) => Resource | undefined;

/** Each reader takes a whole section. The compiler asks for a row here when the C table gains one. */
const READERS: Record<ResourceType, (section: unknown[], find: FindResource) => Resource> = {
  [ResourceType.Glyph]: readGlyph,
  [ResourceType.FrameList]: readFrameList,
  [ResourceType.Text]: readText,
  [ResourceType.Qr]: readQr,
  [ResourceType.Path]: readPath,
  [ResourceType.Style]: readStyle,
  [ResourceType.Gradient]: readGradient,
  [ResourceType.String]: readString,
  [ResourceType.Media]: readMedia,
};

export function isResourceType(code: number): code is ResourceType {
  return code in READERS;
}

export function readResource(type: ResourceType, section: unknown[], find: FindResource): Resource {
  return READERS[type](section, find);
}

function picturesOf(resource: Resource): Picture[] {
  if (resource.type === ResourceType.FrameList) return resource.pictures;
  return resource.type === ResourceType.Glyph && resource.color ? [resource.color.picture] : [];
}

/** Returns the images that a viewer needs in order to draw a resource. */
export function imagesOf(resource: Resource): string[] {
  return picturesOf(resource).map(({ asset }) => asset);
}

/** Returns the pictures that a frame's sections name, so that they can be fetched before the frame is applied. */
export function picturesIn(sections: unknown[]): Picture[] {
  return sections.flatMap((section) => {
    if (!Array.isArray(section)) return [];
    if (section[0] === ResourceType.FrameList) return readFrameList(section).pictures;
    return section[0] === ResourceType.Glyph && section.length > 3 ? picturesOf(readGlyph(section)) : [];
  });
}
