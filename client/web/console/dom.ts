import { make, setText } from "../viewer/dom";

export { make, setText };

/** A browser may ask its user before it starts a download, so the file is kept for this long. */
const DOWNLOAD_START_MS = 60_000;

export function byId<T extends Element = HTMLElement>(id: string): T {
  const found = document.querySelector<T>(`#${id}`);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function button(label: string, onClick: () => void, className = ""): HTMLButtonElement {
  const element = make("button", className, label);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

export type Tone = "good" | "warn" | "bad" | "";
export type Badge = [word: string, tone: Tone];

export function showBadge(badge: HTMLElement, [word, tone]: Badge): void {
  setText(badge, word);
  badge.className = `badge ${tone}`;
}

/** Makes a table cell for a figure. A narrow page has no table head, and shows the label above the figure. */
export function figureCell(label: string): HTMLElement {
  const cell = make("td", "figure");
  cell.dataset.label = label;
  return cell;
}

export interface Row<T> {
  element: HTMLElement;
  update(item: T): void;
}

/**
 * A keyed list keeps each item's element across refreshes, so that no button is taken from under a finger. Items that
 * have the same key are told apart by their order.
 */
export class KeyedList<T> {
  private rows = new Map<string, Row<T>>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly keyOf: (item: T) => string,
    private readonly makeRow: (item: T) => Row<T>,
  ) {}

  show(items: readonly T[]): void {
    const rows = new Map<string, Row<T>>();
    const occurrences = new Map<string, number>();
    for (const item of items) {
      const name = this.keyOf(item);
      const occurrence = occurrences.get(name) ?? 0;
      occurrences.set(name, occurrence + 1);
      const key = `${occurrence} ${name}`;
      const row = this.rows.get(key) ?? this.makeRow(item);
      row.update(item);
      rows.set(key, row);
    }
    for (const [key, { element }] of this.rows) if (!rows.has(key)) element.remove();
    let next = this.parent.firstElementChild;
    for (const { element } of rows.values()) {
      if (element === next) next = element.nextElementSibling;
      else this.parent.insertBefore(element, next);
    }
    this.rows = rows;
  }
}

/** Leaves the input alone while it has the focus, so that a refresh does not undo what is being typed. */
export function setValue(input: HTMLInputElement, value: string): void {
  if (input !== document.activeElement && input.value !== value) input.value = value;
}

/** Hands a file to the browser as a download. */
export function saveFile(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(make("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_MS);
}
