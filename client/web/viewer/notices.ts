// Notices are the viewer's own messages, shown over the picture. They are always set as text, never as HTML.
// Their CSS class names stay as they are, since OBS sources and kiosks may style them.

import { Bye } from "../protocol/messages";
import type { CloseReason } from "../session/connection";

export interface Message {
  title: string;
  detail?: string;
  /** This is the label of a button that joins again. */
  action?: string;
}

function sentence(reason: string): string {
  return reason && `${reason[0].toUpperCase()}${reason.slice(1)}${/[.!?]$/.test(reason) ? "" : "."}`;
}

export function explain({ code, reason }: CloseReason): Message {
  switch (code) {
    case Bye.Full:
      return { title: "The server is full", detail: "Keep this page open. It joins by itself when there is room." };
    case Bye.WrongKey:
      return { title: "The key is wrong or missing", detail: "Scan the code again, or ask for a new link." };
    case Bye.Kicked:
      return { title: "You have been disconnected", detail: sentence(reason), action: "Join again" };
    case Bye.Replaced:
      return { title: "This is now open in another tab", action: "Use it here" };
    default:
      return { title: "The server turned this page away", detail: sentence(reason) };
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
  private readonly root: HTMLElement;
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
  place(width: number, height: number, rotate: number): void {
    const transform = `translate(-50%, -50%) rotate(${rotate}deg)`;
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
