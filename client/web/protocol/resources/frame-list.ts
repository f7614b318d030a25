// A frame list holds the pictures of a sprite.

import { ResourceType } from "../props";
import { assetId, expect, integer, list } from "../wire";

const MAX_LEVEL = 9;

export enum Fit {
  Stretch,
  Contain,
  Cover,
}

export interface Picture {
  asset: string;
  x: number;
  y: number;
  width: number;
  height: number;
  turns: number;
  left: number;
  top: number;
  wholeWidth: number;
  wholeHeight: number;
  /** A picture that covers all of its image may have renditions, at the levels from `finest` to `coarsest`. */
  finest: number;
  coarsest: number;
}

export interface FrameList {
  type: ResourceType.FrameList;
  fit: Fit;
  pictures: Picture[];
}

export const hasRenditions = ({ finest, coarsest }: Picture): boolean => finest !== coarsest;

export function readPicture(value: unknown): Picture {
  const fields = list(value);
  return {
    asset: assetId(fields[0]),
    x: integer(fields[1]),
    y: integer(fields[2]),
    width: integer(fields[3]),
    height: integer(fields[4]),
    turns: integer(fields[5], 0, 3),
    left: integer(fields[6], -(2 ** 31)),
    top: integer(fields[7], -(2 ** 31)),
    wholeWidth: integer(fields[8]),
    wholeHeight: integer(fields[9]),
    finest: integer(fields[10] ?? 0, -MAX_LEVEL, 0),
    coarsest: integer(fields[11] ?? 0, 0, MAX_LEVEL),
  };
}

export function readFrameList([, , fit, pictures]: unknown[]): FrameList {
  expect(list(pictures).length > 0, "a frame list has no pictures");
  return { type: ResourceType.FrameList, fit: integer(fit), pictures: list(pictures).map(readPicture) };
}
