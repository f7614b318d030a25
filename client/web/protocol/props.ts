// The property table, as protocol/props.h has it.

export enum Kind {
  Node,
  Stage,
  Rect,
  Circle,
  Sprite,
  Label,
  Qr,
}

export enum Flag {
  Visible = 1,
  FlipX = 2,
  FlipY = 4,
  Clip = 8,
  Filled = 16,
}

export const INITIAL_FLAGS = Flag.Visible | Flag.Filled;

export enum Channel {
  X,
  Y,
  Rotation,
  ScaleX,
  ScaleY,
  Opacity,
  SkewX,
  SkewY,
  AnchorX,
  AnchorY,
  Width,
  Height,
  Red,
  Green,
  Blue,
  CornerRadius,
  Stroke,
  StrokeRed,
  StrokeGreen,
  StrokeBlue,
}

export interface ChannelInfo {
  readonly initial: number;
  /** Wire units in one of its own. */
  readonly units: number;
}

const LENGTH = { initial: 0, units: 8192 };
const ANGLE = { initial: 0, units: 8388608 / 360 };
const SCALE = { initial: 1, units: 262144 };
const ANCHOR = { initial: 0.5, units: 1048576 };
const LEVEL = { initial: 255, units: 256 };

/** In the order of Channel. */
export const CHANNELS: readonly ChannelInfo[] = [
  ...[LENGTH, LENGTH, ANGLE, SCALE, SCALE, LEVEL, ANGLE, ANGLE, ANCHOR, ANCHOR],
  ...[LENGTH, LENGTH, LEVEL, LEVEL, LEVEL, LENGTH, LENGTH, LEVEL, LEVEL, LEVEL],
];

export const MAX_NODES = 2_000_000;
export const MAX_DEPTH = 4096;
export const MAX_FINGERS = 128;
