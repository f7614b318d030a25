export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const NO_RECT: Readonly<Rect> = { x: 0, y: 0, width: 0, height: 0 };

/** An Affine takes (x, y) to (a x + c y + tx, b x + d y + ty). It changes in place, so that a frame allocates none. */
export class Affine {
  a = 1;
  b = 0;
  c = 0;
  d = 1;
  tx = 0;
  ty = 0;

  set(a: number, b: number, c: number, d: number, tx: number, ty: number): this {
    this.a = a;
    this.b = b;
    this.c = c;
    this.d = d;
    this.tx = tx;
    this.ty = ty;
    return this;
  }

  /** Sets this transform to the six numbers followed by `outer`, which may be this transform itself. */
  compose(outer: Affine, a: number, b: number, c: number, d: number, tx: number, ty: number): this {
    return this.set(
      outer.a * a + outer.c * b,
      outer.b * a + outer.d * b,
      outer.a * c + outer.c * d,
      outer.b * c + outer.d * d,
      outer.x(tx, ty),
      outer.y(tx, ty),
    );
  }

  x(x: number, y: number): number {
    return this.a * x + this.c * y + this.tx;
  }

  y(x: number, y: number): number {
    return this.b * x + this.d * y + this.ty;
  }

  /** Returns a new transform that applies this one, and then `outer`. */
  before(outer: Affine): Affine {
    return new Affine().compose(outer, this.a, this.b, this.c, this.d, this.tx, this.ty);
  }

  applyTo(context: CanvasTransform): void {
    context.transform(this.a, this.b, this.c, this.d, this.tx, this.ty);
  }

  inverse(): Affine {
    const { a, b, c, d, tx, ty, determinant: n } = this;
    return new Affine().set(d / n, -b / n, -c / n, a / n, (c * ty - d * tx) / n, (b * tx - a * ty) / n);
  }

  /** Returns the upright rectangle around a transformed one. */
  bounds({ x, y, width: w, height: h }: Rect): Rect {
    const width = Math.abs(this.a * w) + Math.abs(this.c * h);
    const height = Math.abs(this.b * w) + Math.abs(this.d * h);
    return { x: this.x(x + w / 2, y + h / 2) - width / 2, y: this.y(x + w / 2, y + h / 2) - height / 2, width, height };
  }

  get determinant(): number {
    return this.a * this.d - this.b * this.c;
  }

  /** `lengthX` and `lengthY` are the lengths that a unit step along each axis has after the transform. */
  get lengthX(): number {
    return Math.sqrt(this.a * this.a + this.b * this.b);
  }

  get lengthY(): number {
    return Math.sqrt(this.c * this.c + this.d * this.d);
  }

  /** This is true if boxes stay parallel to the axes, as they do after any number of quarter turns. */
  get square(): boolean {
    const straight = Math.abs(this.a) + Math.abs(this.d);
    const across = Math.abs(this.b) + Math.abs(this.c);
    return Math.min(straight, across) <= 1e-6 * Math.max(straight, across);
  }
}

/** Returns the largest rectangle with the proportions `width` by `height` that fits, centred, in the room. */
export function fitRect(width: number, height: number, roomWidth: number, roomHeight: number): Rect {
  if (!(width > 0 && height > 0)) return { x: 0, y: 0, width: roomWidth, height: roomHeight };
  const scale = Math.min(roomWidth / width, roomHeight / height);
  return {
    x: (roomWidth - width * scale) / 2,
    y: (roomHeight - height * scale) / 2,
    width: width * scale,
    height: height * scale,
  };
}

export function rectBetween(left: number, top: number, right: number, bottom: number): Rect {
  return { x: left, y: top, width: right - left, height: bottom - top };
}

function combine(a: Rect, b: Rect, low: typeof Math.min, high: typeof Math.min): Rect {
  return rectBetween(
    low(a.x, b.x),
    low(a.y, b.y),
    high(a.x + a.width, b.x + b.width),
    high(a.y + a.height, b.y + b.height),
  );
}

export function union(a: Rect, b: Rect): Rect {
  return combine(a, b, Math.min, Math.max);
}

/** The result is empty if the rectangles do not overlap. */
export function intersect(a: Rect, b: Rect): Rect {
  return combine(a, b, Math.max, Math.min);
}

export function isEmpty({ width, height }: Rect): boolean {
  return !(width > 0 && height > 0);
}

export function grow({ x, y, width, height }: Rect, margin: number): Rect {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

/** Returns the smallest rectangle of whole numbers around one. */
export function roundOut({ x, y, width, height }: Rect): Rect {
  return rectBetween(Math.floor(x), Math.floor(y), Math.ceil(x + width), Math.ceil(y + height));
}
