import { Affine, fitRect, type Rect } from "../render/geometry";
import type { Layer, Showing } from "../session/showing";
import { type AccessibleItem, findItems } from "./accessible-items";
import { make, setText } from "./dom";

/** The elements follow a changing picture this often. */
const REFRESH_MS = 250;
/** A click this soon after a real pointer's event comes from that pointer, which the scene has heard of already. */
const POINTER_CLICK_MS = 500;

function itemsOf(layer: Layer, watched: Rect, box: Rect): AccessibleItem[] {
  const [across, down] = [box.width / watched.width, box.height / watched.height];
  const t = new Affine().set(across, 0, 0, -down, box.x - watched.x * across, box.y + box.height + watched.y * down);
  return findItems(layer, t, box);
}

/** Accessibility lays an invisible element over each label and button, for screen readers and the Tab key. */
export class Accessibility {
  readonly root = make("main", "accessible");
  private elements = new Map<string, { element: HTMLElement; item: AccessibleItem }>();
  private size = { width: 0, height: 0 };
  private timer = 0;
  private pointerAt = -Infinity;

  /** `tap` takes fractions of the picture. */
  constructor(
    private readonly showing: () => Showing | undefined,
    private readonly tap: (x: number, y: number) => void,
  ) {
    const notePointer = (): void => {
      this.pointerAt = performance.now();
    };
    window.addEventListener("pointerup", notePointer, { capture: true });
    // A button that took the focus from a mouse would keep Space and Enter from the scene.
    this.root.addEventListener("mousedown", (event) => event.preventDefault());
    this.root.addEventListener("click", (event) => this.activate(event));
  }

  /** The picture is this many CSS pixels when upright. */
  resize(width: number, height: number): void {
    this.size = { width, height };
    this.pictureChanged();
  }

  pictureChanged(): void {
    this.timer ||= setTimeout(() => {
      this.timer = 0;
      this.refresh();
    }, REFRESH_MS);
  }

  private activate({ target, detail }: MouseEvent): void {
    if (detail > 0 && performance.now() - this.pointerAt < POINTER_CLICK_MS) return;
    this.refresh();
    const pressed = [...this.elements.values()].find(({ element }) => element === target)?.item;
    if (pressed?.role !== "button") return;
    const { x, y, width, height } = pressed.box;
    this.tap((x + width / 2) / this.size.width, (y + height / 2) / this.size.height);
  }

  private findAll(): AccessibleItem[] {
    const { stage, overlay, rect } = this.showing() ?? {};
    const { width, height } = this.size;
    const watched = stage && (rect ?? stage.mirror.bounds(stage.blend));
    return [
      ...(stage && watched ? itemsOf(stage, watched, fitRect(watched.width, watched.height, width, height)) : []),
      ...(overlay ? itemsOf(overlay, overlay.mirror.bounds(overlay.blend), { x: 0, y: 0, width, height }) : []),
    ];
  }

  /** An element stays for as long as its node does, and the focused one is never moved, so the reader keeps its place. */
  private refresh(): void {
    const old = this.elements;
    this.elements = new Map();
    for (const item of this.findAll()) {
      const key = `${item.role} ${item.key}`;
      const element = old.get(key)?.element ?? make(item.role === "button" ? "button" : "p");
      this.describe(element, item);
      this.elements.set(key, { element, item });
    }
    for (const [key, { element }] of old) if (!this.elements.has(key)) element.remove();
    let next = this.root.firstChild;
    for (const { element } of this.elements.values()) {
      if (element === next || element === document.activeElement) next = element.nextSibling;
      else this.root.insertBefore(element, next);
    }
  }

  private describe(element: HTMLElement, { role, name, box }: AccessibleItem): void {
    if (role === "img") {
      element.setAttribute("role", "img");
      element.setAttribute("aria-label", name);
    } else {
      setText(element, name);
    }
    const [left, top, width, height] = [box.x, box.y, box.width, box.height].map((side) => `${Math.round(side)}px`);
    Object.assign(element.style, { left, top, width, height });
  }
}
