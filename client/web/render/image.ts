import { Texture } from "./texture";

/** Tiles repeat this much of their neighbours, so that filtering shows no seam down to a 32nd of full size. */
const TILE_OVERLAP = 32;
const LARGEST_TILE = 4096;
const DECODING: ImageBitmapOptions = { premultiplyAlpha: "premultiply", colorSpaceConversion: "none" };

/** A tile draws an image from (left, top) to (right, bottom), from a texture whose corner is at (x, y) of the image. */
export interface Tile {
  texture: Texture;
  x: number;
  y: number;
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Splits one axis into the spans that tiles draw (`from`, `to`) and the wider ones that they hold (`start`, `size`). */
function split(length: number, side: number): { from: number; to: number; start: number; size: number }[] {
  const stride = length <= side ? length : side - 2 * TILE_OVERLAP;
  return Array.from({ length: Math.ceil(length / stride) }, (_, i) => {
    const [from, to] = [i * stride, Math.min((i + 1) * stride, length)];
    const start = Math.max(from - TILE_OVERLAP, 0);
    return { from, to, start, size: Math.min(to + TILE_OVERLAP, length) - start };
  });
}

/** A decoded image is cut into as many textures as the GPU needs. Each is uploaded when it is first drawn. */
export class TiledImage {
  private constructor(
    readonly tiles: readonly Tile[],
    readonly width: number,
    readonly height: number,
  ) {}

  /** The image borrows the texture. */
  static of(texture: Texture): TiledImage {
    const { width, height } = texture;
    return new TiledImage([{ texture, x: 0, y: 0, left: 0, top: 0, right: width, bottom: height }], width, height);
  }

  /** With a `size`, the image is shrunk to that as it is decoded, if it then fits one texture. */
  static async decode(
    file: Blob,
    maxTextureSize: number,
    size?: { width: number; height: number },
  ): Promise<TiledImage> {
    const side = Math.min(maxTextureSize, LARGEST_TILE);
    const shrinks = size && Math.max(size.width, size.height) <= side;
    const resizing = shrinks && { resizeWidth: size.width, resizeHeight: size.height, resizeQuality: "high" as const };
    const whole = await createImageBitmap(file, { ...DECODING, ...resizing });
    const { width, height } = whole;
    const fits = Math.max(whole.width, whole.height) <= side;
    const tiles: Tile[] = [];
    for (const row of split(whole.height, side)) {
      for (const column of split(whole.width, side)) {
        const [x, y] = [column.start, row.start];
        // Tiles are cut from the file: cut from a bitmap, WebKit premultiplies them twice and Firefox ignores the crop.
        const resource = fits ? whole : await createImageBitmap(file, x, y, column.size, row.size, DECODING);
        const texture = new Texture(resource, column.size, row.size, true);
        tiles.push({ texture, x, y, left: column.from, top: row.from, right: column.to, bottom: row.to });
      }
    }
    if (!fits) whole.close();
    return new TiledImage(tiles, width, height);
  }

  destroy(): void {
    for (const { texture } of this.tiles) {
      texture.destroy();
      (texture.source as ImageBitmap).close();
    }
  }
}
