import { clamp } from "../protocol/clamp";
import { Channel } from "../protocol/props";
import { Filter, Fit, hasRenditions, type Picture, ResourceType } from "../protocol/resource";
import type { Batch } from "./batch";
import { Cutout } from "./cutout";
import { Affine, fitRect } from "./geometry";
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
  const { values, style } = node;
  const sliced =
    values[Channel.SliceLeft] + values[Channel.SliceTop] + values[Channel.SliceRight] + values[Channel.SliceBottom] > 0;
  if (sliced || values[Channel.CornerRadius] > 0 || style.filter === Filter.Nearest) {
    addElaborate(context, node, picture, sliced ? undefined : frameList.fit);
  } else {
    addPicture(context, t, picture, width, height, frameList.fit);
  }
}

/** Draws a sprite with round corners or the nearest filter, or with slices if it is given no `fit`. */
function addElaborate(context: DrawContext, node: DrawnNode, picture: Picture, fit: Fit | undefined): void {
  const { batch } = context;
  const { width, height } = node;
  const radius = Math.max(node.values[Channel.CornerRadius], 0);
  const shown = fit === Fit.Contain ? fitRect(picture.wholeWidth, picture.wholeHeight, width, height) : node.box;
  const t = node.t.before(new Affine());
  // A picture that is drawn smaller than it is would shimmer if pixels were dropped, so it is filtered even so.
  const magnified = Math.max(
    (t.lengthX * shown.width) / picture.wholeWidth,
    (t.lengthY * shown.height) / picture.wholeHeight,
  );
  batch.nearest = node.style.filter === Filter.Nearest && magnified > 1 - 1e-6;
  if (batch.nearest && t.square) {
    // An upright picture starts on a whole pixel, so that its own pixels all come out the same size.
    const [x, y] = [t.x(shown.x, shown.y), t.y(shown.x, shown.y)];
    t.tx += Math.floor(x + 0.501) - x;
    t.ty += Math.floor(y + 0.501) - y;
  }
  if (fit === undefined || radius > 0) batch.cutout = new Cutout(t, shown, radius);
  if (fit === undefined) addSlices(context, node, t, picture);
  else addPicture(context, t, picture, width, height, fit);
  batch.cutout = undefined;
  batch.nearest = false;
}

/**
 * Cuts an axis into three slices, each as its first pixel, its pixels, its start from the box's left or top, and its
 * size. `shrink` is the box's units in one pixel.
 */
function sliceAxis(low: number, high: number, pixels: number, box: number, shrink: number): number[][] {
  const [before, after] = [low, high].map((inset) => clamp(Math.round(inset), 0, pixels));
  // Where the sides meet or overlap, the pixel between them is what stretches.
  const middle = Math.min(before, pixels - 1);
  return [
    [0, before || 1, 0, low * shrink],
    [middle, Math.max(pixels - after - middle, 1), low * shrink, box - (low + high) * shrink],
    [pixels - (after || 1), after || 1, box - high * shrink, high * shrink],
  ].filter((slice) => slice[3] > 1e-9);
}

/** Draws each of nine slices as a picture of its own. The corners keep their size unless the box is too small. */
function addSlices(context: DrawContext, { values, width, height }: DrawnNode, t: Affine, picture: Picture): void {
  const [left, top, right, bottom] = values.subarray(Channel.SliceLeft, Channel.SliceBottom + 1);
  const shrink = Math.min(1, width / (left + right), height / (top + bottom));
  for (const [y, wholeHeight, down, tall] of sliceAxis(top, bottom, picture.wholeHeight, height, shrink)) {
    for (const [x, wholeWidth, across, wide] of sliceAxis(left, right, picture.wholeWidth, width, shrink)) {
      const part = { ...picture, left: picture.left - x, top: picture.top - y, wholeWidth, wholeHeight };
      addPicture(
        context,
        new Affine().compose(t, 1, 0, 0, 1, across, height - down - tall),
        part,
        wide,
        tall,
        Fit.Stretch,
      );
    }
  }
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
  // A side fades over a margin, unless it is inside a cutout, where it meets the next slice exactly.
  const { cutout } = batch;
  const marginLeft = cutout && !cutout.reachesSide(t, x - reachX, y) ? 0 : 0.5 / densityX;
  const marginRight = cutout && !cutout.reachesSide(t, x + reachX, y) ? 0 : 0.5 / densityX;
  const marginTop = cutout && !cutout.reachesSide(t, x, y - reachY) ? 0 : 0.5 / densityY;
  const marginBottom = cutout && !cutout.reachesSide(t, x, y + reachY) ? 0 : 0.5 / densityY;
  batch.mode = Mode.Image;
  for (const tile of image.tiles) {
    if (tile.right <= x - reachX || tile.left >= x + reachX) continue;
    if (tile.bottom <= y - reachY || tile.top >= y + reachY) continue;
    const x0 = tile.left > x - reachX ? tile.left : x - reachX - marginLeft;
    const x1 = tile.right < x + reachX ? tile.right : x + reachX + marginRight;
    const y0 = tile.top > y - reachY ? tile.top : y - reachY - marginTop;
    const y1 = tile.bottom < y + reachY ? tile.bottom : y + reachY + marginBottom;
    const { width: w, height: h } = tile.texture;
    batch.texture = tile.texture;
    batch.setShape(densityX * w, densityY * h, (x - tile.x) / w, (y - tile.y) / h, reachX / w, reachY / h);
    batch.quad(t, x0, y0, x1, y1, (x0 - tile.x) / w, (y0 - tile.y) / h, (x1 - tile.x) / w, (y1 - tile.y) / h);
  }
}
