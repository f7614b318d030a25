// A survey finds how large each sprite's picture is drawn, and how far from the screen it is. This is the browser's
// counterpart of client/core/survey.c.

import { clamp } from "../protocol/clamp";
import type { Mirror } from "../protocol/mirror";
import { Channel, Flag } from "../protocol/props";
import { Filter, Fit, type FrameList, hasRenditions, type Picture, ResourceType } from "../protocol/resource";
import { SURVEY_FRAMES } from "../protocol/timing";
import { Affine, type Rect } from "../render/geometry";
import { place } from "../render/painter";
import type { SurveyVisitor } from "../session/budget";
import type { MirrorSet } from "../session/mirrors";

/** A sprite that is hidden, and each frame that is still to come, counts as this much further away. */
const HIDDEN_DISTANCE = 0.25;
const FRAME_DISTANCE = 0.01;
/** A rendition may be enlarged by this many doublings, so that rounding does not call for the next larger one. */
const LEVEL_TOLERANCE = 0.02;
const SLICES = [Channel.SliceLeft, Channel.SliceTop, Channel.SliceRight, Channel.SliceBottom];

function distanceFrom(watched: Rect, { x, y, width, height }: Rect): number {
  const across = Math.max(x - watched.x - watched.width, watched.x - x - width) / watched.width;
  const down = Math.max(y - watched.y - watched.height, watched.y - y - height) / watched.height;
  return Math.max(across, down, 0);
}

/** `width` and `height` are the sprite's size in pixels. */
function levelFor(picture: Picture, { fit }: FrameList, width: number, height: number): number {
  const scale = (fit === Fit.Contain ? Math.min : Math.max)(width / picture.wholeWidth, height / picture.wholeHeight);
  return clamp(Math.floor(LEVEL_TOLERANCE - Math.log2(scale || 0)), picture.finest, picture.coarsest);
}

/** A unit of the stage covers `zoom` pixels. */
function surveyStage({ table, motion }: Mirror, watched: Rect, zoom: number, visit: SurveyVisitor): void {
  const waiting = [{ slot: 0, parent: new Affine(), parentShown: true }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { slot, parent, parentShown } = next;
    const values = motion.read(slot, 1);
    const t = place(new Affine(), parent, values);
    const shown = parentShown && (table.flags[slot] & (Flag.Visible | Flag.Mask)) !== 0 && values[Channel.Opacity] > 0;
    for (const child of table.childrenOf(slot)) {
      if (table.contentIds[child] || table.childrenOf(child).length > 0)
        waiting.push({ slot: child, parent: t, parentShown: shown });
    }
    const list = table.contents.get(slot);
    if (list?.type !== ResourceType.FrameList) continue;
    const [width, height] = [values[Channel.Width], values[Channel.Height]];
    const distance = distanceFrom(watched, t.bounds({ x: 0, y: 0, width, height })) + (shown ? 0 : HIDDEN_DISTANCE);
    // Pixel art must not be smoothed, and the corners of a sliced picture do not shrink with its box.
    const whole = table.style(slot).filter === Filter.Nearest || SLICES.some((side) => values[side] > 0);
    for (let ahead = 0, previous = ""; ahead < Math.min(list.pictures.length, SURVEY_FRAMES); ahead++) {
      const picture = list.pictures[(table.frames[slot] + ahead) % list.pictures.length];
      if (picture.asset === previous) continue;
      previous = picture.asset;
      const scales = hasRenditions(picture) && !whole;
      const level = scales ? levelFor(picture, list, width * t.lengthX * zoom, height * t.lengthY * zoom) : 0;
      visit(picture, level, distance + ahead * FRAME_DISTANCE);
    }
  }
}

/** Visits the picture of every sprite of a view, and the frames that follow it, for a picture of that many pixels. */
export function survey({ view, stage, overlay }: MirrorSet, width: number, height: number, visit: SurveyVisitor): void {
  if (stage) {
    const watched = view.rect ?? stage.bounds(1);
    surveyStage(stage, watched, Math.min(width / watched.width, height / watched.height), visit);
  }
  if (overlay) surveyStage(overlay, overlay.bounds(1), width / overlay.bounds(1).width, visit);
}
