// Notices are the viewer's own messages, shown over the picture. They are always set as text, never as HTML.
// Their CSS class names stay as they are, since OBS sources and kiosks may style them.

import { Bye } from "../protocol/messages";
import type { CloseReason } from "../session/connection";
import { make, setHidden, setText } from "./dom";
import type { Wording } from "./wording";

export interface Message {
  title: string;
  detail?: string;
  /** This is the label of a button that joins again. */
  action?: string;
}

function sentence(reason: string): string {
  return reason && `${reason[0].toUpperCase()}${reason.slice(1)}${/[.!?]$/.test(reason) ? "" : "."}`;
}

export function explain({ code, reason }: CloseReason, wording: Wording): Message {
  switch (code) {
    case Bye.Full:
      return { title: wording.full, detail: wording.full_detail };
    case Bye.WrongKey:
      return { title: wording.wrong_key, detail: wording.wrong_key_detail };
    case Bye.Kicked:
      return { title: wording.kicked, detail: sentence(reason), action: wording.kicked_action };
    case Bye.Replaced:
      return { title: wording.replaced, action: wording.replaced_action };
    default:
      return { title: wording.refused, detail: sentence(reason) };
  }
}

function show(element: HTMLElement, text: string | undefined): void {
  setHidden(element, !text);
  if (text) setText(element, text);
}

export class Notices {
  private readonly title = make("strong");
  private readonly detail = make("p");
  private readonly action = make("button");
  private readonly card = make("div", "sign-card", this.title, this.detail, this.action);
  private readonly pill = make("div", "sign-pill");
  private readonly name = make("div", "sign-name");
  readonly root = make("div", "signs", this.name, this.card, this.pill);

  constructor(parent: HTMLElement, onAction: () => void) {
    this.card.setAttribute("role", "alert");
    this.pill.setAttribute("role", "status");
    this.action.addEventListener("click", onAction);
    this.show();
    parent.append(this.root);
  }

  /** Lays the notices over the picture, which is this many CSS pixels when upright. */
  place(width: number, height: number, transform: string): void {
    Object.assign(this.root.style, { width: `${width}px`, height: `${height}px`, transform });
    this.root.style.setProperty("--side", `${Math.min(width, height)}px`);
  }

  show(message?: Message, pill?: string, name?: string): void {
    setHidden(this.card, !message);
    show(this.title, message?.title);
    show(this.detail, message?.detail);
    show(this.action, message?.action);
    show(this.pill, pill);
    show(this.name, name);
  }
}
