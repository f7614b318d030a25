// Notices are the viewer's own messages, shown over the picture. They are always set as text, never as HTML.
// Their CSS class names stay as they are, since OBS sources and kiosks may style them.

import { Bye } from "../protocol/messages";
import type { CloseReason } from "../session/connection";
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

function add<K extends keyof HTMLElementTagNameMap>(parent: Element, tag: K, name = ""): HTMLElementTagNameMap[K] {
  return parent.appendChild(Object.assign(document.createElement(tag), { className: name, hidden: true }));
}

function show(element: HTMLElement, text: string | undefined): void {
  if (element.hidden !== !text) element.hidden = !text;
  if (text && element.textContent !== text) element.textContent = text;
}

export class Notices {
  readonly root: HTMLElement;
  private readonly card: HTMLElement;
  private readonly title: HTMLElement;
  private readonly detail: HTMLElement;
  private readonly action: HTMLElement;
  private readonly pill: HTMLElement;
  private readonly name: HTMLElement;

  constructor(parent: HTMLElement, onAction: () => void) {
    this.root = Object.assign(add(parent, "div", "signs"), { hidden: false });
    this.name = add(this.root, "div", "sign-name");
    this.card = add(this.root, "div", "sign-card");
    this.title = add(this.card, "strong");
    this.detail = add(this.card, "p");
    this.action = add(this.card, "button");
    this.pill = add(this.root, "div", "sign-pill");
    this.card.setAttribute("role", "alert");
    this.pill.setAttribute("role", "status");
    this.action.addEventListener("click", onAction);
  }

  /** Lays the notices over the picture, which is this many CSS pixels when upright. */
  place(width: number, height: number, transform: string): void {
    Object.assign(this.root.style, { width: `${width}px`, height: `${height}px`, transform });
    this.root.style.setProperty("--side", `${Math.min(width, height)}px`);
  }

  show(message: Message | undefined, pill: string | undefined, name: string | undefined): void {
    if (this.card.hidden !== !message) this.card.hidden = !message;
    show(this.title, message?.title);
    show(this.detail, message?.detail);
    show(this.action, message?.action);
    show(this.pill, pill);
    show(this.name, name);
  }
}
