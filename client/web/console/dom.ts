// Everything that the console shows goes in as text nodes. Nothing here, or anywhere in it, parses HTML.

/** A browser may ask its user before it starts a download, so the file is kept for this long. */
const DOWNLOAD_START_MS = 60_000;

export function byId<T extends Element = HTMLElement>(id: string): T {
  const found = document.querySelector<T>(`#${id}`);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function button(label: string, onClick: () => void, className = ""): HTMLButtonElement {
  const element = make("button", className, label);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/** Leaves unchanged text alone, so that a selection in it survives. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export interface Row<T> {
  element: HTMLElement;
  update(item: T): void;
}

/** Keeps one element for each key, so that a refresh takes no button from under a finger. */
export class KeyedList<T> {
  private rows = new Map<string, Row<T>>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly keyOf: (item: T, index: number) => string,
    private readonly makeRow: (item: T) => Row<T>,
  ) {}

  show(items: readonly T[]): void {
    const rows = new Map<string, Row<T>>();
    items.forEach((item, index) => {
      const key = this.keyOf(item, index);
      const row = rows.get(key) ?? this.rows.get(key) ?? this.makeRow(item);
      row.update(item);
      rows.set(key, row);
    });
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
