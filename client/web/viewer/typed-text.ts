// These are the rules by which the server checks typed text, so that a visitor's text is never refused.

import { MAX_BYTES_PER_CHARACTER, MAX_TYPED_BYTES } from "../protocol/props";

const FORBIDDEN = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu;

/** Splits text as people count characters. A browser without Intl.Segmenter counts code points, which is stricter. */
export function charactersOf(text: string): string[] {
  if (!Intl.Segmenter) return [...text];
  return Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
}

/** Returns the text on one line, without control characters, and cut to `max` characters. */
export function fitTyped(text: string, max = MAX_TYPED_BYTES): string {
  let room = Math.min(max * MAX_BYTES_PER_CHARACTER, MAX_TYPED_BYTES);
  const plain = text
    .slice(0, 2 * room)
    .replace(/[\t\n]/g, " ")
    .replace(FORBIDDEN, "");
  const encoder = new TextEncoder();
  const fits = (character: string): boolean => {
    room -= encoder.encode(character).length;
    return room >= 0;
  };
  return charactersOf(plain).slice(0, max).filter(fits).join("");
}

/** An input method may be in the middle of a word, and Firefox types an emoji as two halves, one after the other. */
export function isUnfinished(event: Event, text: string): boolean {
  return (event as InputEvent).isComposing || /\p{Cs}/u.test(text);
}
