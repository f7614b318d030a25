// A string is plain text that is not drawn, such as what a screen reader says for a node.

import { ResourceType } from "../props";
import { text } from "../wire";

export interface PlainString {
  type: ResourceType.String;
  text: string;
}

export function readString(section: unknown[]): PlainString {
  return { type: ResourceType.String, text: text(section[2]) };
}
