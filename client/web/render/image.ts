import { ImageSource } from "pixi.js";

/** Tiles repeat this much of their neighbours, so that filtering shows no seam down to a 32nd of full size. */
const TILE_OVERLAP = 32;
const LARGEST_TILE = 4096;
const DECODING: ImageBitmapOptions = { premultiplyAlpha: "premultiply", colorSpaceConversion: "none" };

/** The part of an image from (left, top) to (right, bottom), in a texture whose corner is at (x, y) of it. */
export interface Tile {
  texture: ImageSource;
  x: number;
  y: number;
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** One axis, as the spans that tiles draw and the wider ones that they hold. */
function split(length: number, side: number): { from: number; to: number; start: number; size: number }[] {
  const stride = length <= side ? length : side - 2 * TILE_OVERLAP;
  return Array.from({ length: Math.ceil(length / stride) }, (_, i) => {
    const [from, to] = [i * stride, Math.min((i + 1) * stride, length)];
    const start = Math.max(from - TILE_OVERLAP, 0);
    return { from, to, start, size: Math.min(to + TILE_OVERLAP, length) - start };
  });
}

/** A decoded image, in as many textures as the GPU needs for it. Each is uploaded when it is first drawn. */
export class TiledImage {
  private constructor(readonly tiles: readonly Tile[]) {}

  static async decode(file: Blob, maxTextureSize: number): Promise<TiledImage> {
    const whole = await createImageBitmap(file, DECODING);
    const side = Math.min(maxTextureSize, LARGEST_TILE);
    const fits = Math.max(whole.width, whole.height) <= side;
    const tiles: Tile[] = [];
    for (const row of split(whole.height, side)) {
      for (const column of split(whole.width, side)) {
        const [x, y] = [column.start, row.start];
        const resource = fits ? whole : await createImageBitmap(whole, x, y, column.size, row.size, DECODING);
        const texture = new ImageSource({ resource, autoGenerateMipmaps: true, alphaMode: "premultiplied-alpha" });
        tiles.push({ texture, x, y, left: column.from, top: row.from, right: column.to, bottom: row.to });
      }
    }
    if (!fits) whole.close();
    return new TiledImage(tiles);
  }

  destroy(): void {
    for (const { texture } of this.tiles) {
      const bitmap = texture.resource as ImageBitmap;
      texture.destroy();
      bitmap.close();
    }
  }
}
