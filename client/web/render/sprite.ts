import { Fit, hasRenditions, type Picture, ResourceType } from "../protocol/resource";
import type { Batch } from "./batch";
import { Affine } from "./geometry";
import type { TiledImage } from "./image";
import type { DrawContext, DrawnNode } from "./node";
import { Mode } from "./shader";

/** These matrices turn a frame's pixels back upright, for each number of quarter turns that a packer gave it. */
const UNTURN = [
  [1, 0, 0, 1],
  [0, -1, 1, 0],
  [-1, 0, 0, -1],
  [0, 1, -1, 0],
];

const fromImage = new Affine();

export function paintSprite(context: DrawContext, node: DrawnNode): void {
  const { t, width, height, content: frameList } = node;
  if (frameList?.type !== ResourceType.FrameList) return;
  const picture = frameList.pictures[node.mirror.table.frames[node.slot] % frameList.pictures.length];
  addPicture(context, t, picture, width, height, frameList.fit);
}

/** Draws a picture in a box, whose lower left is the origin of `t`. */
export function addPicture(
  { batch, imageOf }: DrawContext,
  t: Affine,
  picture: Picture,
  width: number,
  height: number,
  fit: Fit,
): void {
  const image = imageOf(picture.asset);
  if (!image) return;
  let scaleX = width / picture.wholeWidth;
  let scaleY = height / picture.wholeHeight;
  if (fit === Fit.Contain) scaleX = scaleY = Math.min(scaleX, scaleY);
  if (fit === Fit.Cover) scaleX = scaleY = Math.max(scaleX, scaleY);
  if (!(scaleX > 0 && scaleY > 0)) return;

  // The visible part of the trimmed frame is measured in its pixels from the centre of the whole one, y down.
  const reachX = width / scaleX / 2;
  const reachY = height / scaleY / 2;
  const centreX = picture.left + (picture.width - picture.wholeWidth) / 2;
  const centreY = picture.top + (picture.height - picture.wholeHeight) / 2;
  const left = Math.max(centreX - picture.width / 2, -reachX) - centreX;
  const right = Math.min(centreX + picture.width / 2, reachX) - centreX;
  const top = Math.max(centreY - picture.height / 2, -reachY) - centreY;
  const bottom = Math.min(centreY + picture.height / 2, reachY) - centreY;
  if (left >= right || top >= bottom) return;

  // That part is then located in the image, where the frame may lie turned.
  const [a, b, c, d] = UNTURN[picture.turns & 3];
  const odd = (picture.turns & 1) === 1;
  const regionX = picture.x + (odd ? picture.height : picture.width) / 2;
  const regionY = picture.y + (odd ? picture.width : picture.height) / 2;
  fromImage
    .compose(t, scaleX, 0, 0, -scaleY, width / 2 + centreX * scaleX, height / 2 - centreY * scaleY)
    .compose(fromImage, a, b, c, d, -a * regionX - c * regionY, -b * regionX - d * regionY);
  // A rendition covers the same frame as its image does, with more or fewer pixels.
  const perX = hasRenditions(picture) ? image.width / picture.width : 1;
  const perY = hasRenditions(picture) ? image.height / picture.height : 1;
  addRegion(
    batch,
    fromImage.compose(fromImage, 1 / perX, 0, 0, 1 / perY, 0, 0),
    image,
    perX * (regionX + (a * (left + right) + b * (top + bottom)) / 2),
    perY * (regionY + (c * (left + right) + d * (top + bottom)) / 2),
    (perX * (odd ? bottom - top : right - left)) / 2,
    (perY * (odd ? right - left : bottom - top)) / 2,
  );
}

/** Draws the part of the image that reaches this far around (x, y). */
function addRegion(
  batch: Batch,
  t: Affine,
  image: TiledImage,
  x: number,
  y: number,
  reachX: number,
  reachY: number,
): void {
  const area = Math.abs(t.determinant);
  const densityX = area / t.lengthY;
  const densityY = area / t.lengthX;
  const marginX = 0.5 / densityX;
  const marginY = 0.5 / densityY;
  batch.mode = Mode.Image;
  for (const tile of image.tiles) {
    if (tile.right <= x - reachX || tile.left >= x + reachX) continue;
    if (tile.bottom <= y - reachY || tile.top >= y + reachY) continue;
    const x0 = tile.left > x - reachX ? tile.left : x - reachX - marginX;
    const x1 = tile.right < x + reachX ? tile.right : x + reachX + marginX;
    const y0 = tile.top > y - reachY ? tile.top : y - reachY - marginY;
    const y1 = tile.bottom < y + reachY ? tile.bottom : y + reachY + marginY;
    const { width: w, height: h } = tile.texture;
    batch.texture = tile.texture;
    batch.setShape(densityX * w, densityY * h, (x - tile.x) / w, (y - tile.y) / h, reachX / w, reachY / h);
    batch.quad(t, x0, y0, x1, y1, (x0 - tile.x) / w, (y0 - tile.y) / h, (x1 - tile.x) / w, (y1 - tile.y) / h);
  }
}
