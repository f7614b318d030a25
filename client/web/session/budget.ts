// This file decides which images are decoded, and at which level, as the planning in client/core/assets.c does.

import { hasRenditions, type Picture } from "../protocol/resource";
import { SURVEY_SCREENS } from "../protocol/timing";

/** A picture is wanted at a level. Its distance is in screens, and is 0 only if the picture shows now. */
export type SurveyVisitor = (picture: Picture, level: number, distance: number) => void;

/** A decoded image is held as a bitmap, and as a texture with its mipmaps. */
const BYTES_PER_PIXEL = 9;
/** A preloaded image comes after everything that a survey finds. */
const PRELOAD_DISTANCE = 1000;

/** A claim is what one image asks of the budget. A level of Infinity stands for none. */
export class Claim {
  /** The image is fetched at full size, wherever it is shown. */
  whole = false;
  /** The size is 0 until a survey or a decoding tells it. */
  width = 0;
  height = 0;
  decodedLevel = Infinity;
  /** A painter has asked for the image since the last plan. */
  drawn = false;
  /** Some survey has found the image, near or far. One last found it near the screen at `nearAt`. */
  surveyed = false;
  nearAt = 0;
  distance = Infinity;
  level = Infinity;
  coarsest = 0;
  /** The image is to be decoded at this level or a finer one. */
  plannedLevel = Infinity;
  /** What is decoded no longer fits. */
  evicted = false;

  sizeAt(level: number): { width: number; height: number } {
    return { width: Math.ceil(this.width / 2 ** level), height: Math.ceil(this.height / 2 ** level) };
  }

  /** An image of unknown size is let in while anything is left, and is evicted afterwards if it does not fit. */
  bytesAt(level: number): number {
    const { width, height } = this.sizeAt(level);
    return level === Infinity ? 0 : Math.max(width * height * BYTES_PER_PIXEL, 1);
  }

  coarsened(steps: number): number {
    return Math.min(this.level + steps, this.coarsest);
  }
}

/** Runs the survey, and returns the claims with the nearest first. */
export function rank<T extends Claim>(
  claims: Map<string, T>,
  survey: (visit: SurveyVisitor) => void,
  now: number,
): T[] {
  for (const claim of claims.values()) claim.level = claim.distance = claim.coarsest = Infinity;
  survey((picture, level, distance) => {
    const claim = claims.get(picture.asset);
    if (!claim) return;
    claim.surveyed = true;
    if (hasRenditions(picture)) [claim.width, claim.height] = [picture.width, picture.height];
    if (!(distance <= SURVEY_SCREENS)) return;
    claim.coarsest = Math.min(claim.coarsest, picture.coarsest);
    claim.level = Math.min(claim.level, level);
    claim.distance = Math.min(claim.distance, distance);
    claim.nearAt = now;
  });
  for (const claim of claims.values()) {
    if (claim.level === Infinity && claim.whole) {
      claim.distance = claim.drawn ? 0 : PRELOAD_DISTANCE;
      claim.level = claim.coarsest = claim.decodedLevel === Infinity ? 0 : claim.decodedLevel;
    }
    claim.drawn = false;
  }
  return [...claims.values()].sort((a, b) => a.distance - b.distance || b.nearAt - a.nearAt);
}

/** Returns by how many levels the images that show must be blurred to fit the budget. */
function findCoarsening(shown: Claim[], budget: number): number {
  for (let steps = 0; ; steps++) {
    let [all, flexible] = [0, 0];
    for (const claim of shown) {
      const level = claim.coarsened(steps);
      all += claim.bytesAt(level);
      if (level < claim.coarsest) flexible += claim.bytesAt(level);
    }
    // If sheets alone fill the budget, blurring the photos beside them further would save little.
    if (all <= budget || flexible <= budget / 8) return steps;
  }
}

/** Gives each of the ranked claims its level. What shows is always decoded. */
export function shareBudget(ranked: Claim[], budget: number): void {
  const shown = ranked.filter(({ distance }) => distance === 0);
  const steps = findCoarsening(shown, budget);
  let left = budget;
  let full = false;
  for (const claim of ranked) {
    const level = claim.coarsened(steps);
    const fits: boolean = claim.bytesAt(level) <= left && !(full && claim.width === 0);
    full ||= !fits;
    claim.plannedLevel = fits || claim.distance === 0 ? level : Infinity;
    left -= claim.bytesAt(claim.plannedLevel);
  }
  // What is left over keeps images that are sharper than they need be, or that nothing is near just now.
  for (const claim of ranked) {
    const extra = Math.max(claim.bytesAt(claim.decodedLevel) - claim.bytesAt(claim.plannedLevel), 0);
    claim.evicted = extra > Math.max(left, 0);
    if (!claim.evicted) left -= extra;
  }
}
