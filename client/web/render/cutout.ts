import { Affine, type Rect } from "./geometry";

/** The shader takes this corner radius to mean an ellipse. */
export const ELLIPSE = -1;

/**
 * While a batch has a cutout, its textured quads show only through that shape. That rounds a picture's corners, joins
 * the slices of one without seams, and fills a shape with a gradient, all without a render target.
 */
export class Cutout {
  /** This transform takes the canvas to the shape's units, measured from its centre. */
  private readonly toShape: Affine;
  readonly uniforms: object;

  /** With a `stroke`, the shape is a band of that width inside its edge. */
  constructor(
    t: Affine,
    private readonly box: Rect,
    corner: number,
    stroke = 0,
  ) {
    const [x, y] = [box.width / 2, box.height / 2];
    const area = Math.abs(t.determinant);
    this.toShape = new Affine().compose(t, 1, 0, 0, 1, box.x + x, box.y + y).inverse();
    const { a, b, c, d, tx, ty } = this.toShape;
    this.uniforms = {
      uToCutout: [a, c, tx, b, d, ty],
      uCutout: [x, y, Math.min(corner, x, y), stroke || x + y],
      uCutoutDensity: [area / t.lengthY, area / t.lengthX],
    };
  }

  /** Returns whether a point of a quad lies on or beyond the sides of the box, where the cutout does the fading. */
  reachesSide(t: Affine, x: number, y: number): boolean {
    const { toShape, box } = this;
    const [px, py] = [t.x(x, y), t.y(x, y)];
    return Math.max(Math.abs(toShape.x(px, py) / box.width), Math.abs(toShape.y(px, py) / box.height)) > 0.5 - 1e-6;
  }
}
