// A path is an outline in its node's own space, with y up. It has verbs and points, or is a plain list of points. Such a
// list can grow: points are appended in place, and the earlier ones never change.

import { MAX_PATH_COORDINATE, MAX_PATH_POINTS, MAX_PATH_SHIFT, ResourceType } from "../props";
import { expect, integer, list, signed } from "../wire";
import { POINTS_OF_VERB, Verb } from "./glyph";

const CLOSED = 1;
const SMOOTH = 2;

export interface Path {
  type: ResourceType.Path;
  /** The first verb is a move, and none is a quadratic. A plain list of points has no verbs. */
  verbs: Verb[];
  /** This holds x and y for each point. */
  points: number[];
  closed: boolean;
  smooth: boolean;
  /** This many wire units make 1. */
  units: number;
}

function readStep(step: unknown): [number, number] {
  if (Array.isArray(step))
    return [integer(step[0], Number.MIN_SAFE_INTEGER), integer(step[1], Number.MIN_SAFE_INTEGER)];
  const packed = integer(step, 0, 2 ** 32 - 1);
  return [signed(packed >>> 16), signed(packed & 0xffff)];
}

/** Returns the x and y of the points that the steps add after `points`, which it does not change. */
export function readPoints(steps: unknown[], points: readonly number[], units: number): number[] {
  expect(points.length / 2 + steps.length <= MAX_PATH_POINTS, "a path has too many points");
  let [x, y] = points.length > 0 ? points.slice(-2) : [0, 0];
  return steps.flatMap((step) => {
    const [dx, dy] = readStep(step);
    x += dx / units;
    y += dy / units;
    expect(Math.max(Math.abs(x), Math.abs(y)) <= MAX_PATH_COORDINATE, "a path's point is out of range");
    return [x, y];
  });
}

export function readPath([, , flags, shift, verbList, steps]: unknown[]): Path {
  const verbs = list(verbList).map((verb) => integer(verb, Verb.Move, Verb.Close));
  const needed = verbs.reduce((sum, verb) => sum + POINTS_OF_VERB[verb], 0);
  const whole = verbs[0] === Verb.Move && !verbs.includes(Verb.Quad) && needed === list(steps).length;
  expect(verbs.length === 0 || (whole && verbs.length <= MAX_PATH_POINTS), "a path's verbs do not fit its points");
  const units = 2 ** integer(shift, 0, MAX_PATH_SHIFT);
  const [closed, smooth] = [CLOSED, SMOOTH].map((bit) => (integer(flags) & bit) !== 0);
  return { type: ResourceType.Path, verbs, points: readPoints(list(steps), [], units), closed, smooth, units };
}

/** Returns a number that depends on how many points the path has and on where the last one is, for the state hash. */
export function checksumOf({ points, units }: Path): number {
  const [x, y] = points.length > 0 ? points.slice(-2) : [0, 0];
  return points.length / 2 + Math.imul(257, x * units) + Math.imul(65537, y * units);
}
