import { type Finger, Phase } from "../protocol/messages";
import { MAX_FINGERS } from "../protocol/props";

export interface TouchTarget {
  /** Returns where a point of the page is in the picture, as fractions from its top left. */
  locate(clientX: number, clientY: number): { x: number; y: number };
  touch(phase: Phase, fingers: Finger[]): void;
}

/** By default these events scroll, zoom or select. Safari ignores touch-action for some of them. */
const GESTURES = ["touchstart", "touchmove", "gesturestart", "dblclick", "contextmenu", "selectstart", "dragstart"];

/** Input turns pointers into fingers, each with the lowest free number. The mouse is a finger while it is pressed. */
export class Input {
  private readonly down = new Map<number, Finger>();
  private readonly moved = new Set<Finger>();

  constructor(
    private readonly element: HTMLElement,
    private readonly target: TouchTarget,
  ) {
    for (const name of GESTURES) element.addEventListener(name, (event) => event.preventDefault(), { passive: false });
    element.addEventListener("pointerdown", (event) => this.begin(event));
    element.addEventListener("pointermove", (event) => this.move(event));
    element.addEventListener("pointerup", (event) => this.end(event, Phase.Ended));
    element.addEventListener("pointercancel", (event) => this.end(event, Phase.Cancelled));
    element.addEventListener("lostpointercapture", (event) => this.end(event, Phase.Cancelled));
    window.addEventListener("blur", () => this.cancelAll());
  }

  cancelAll(): void {
    const fingers = [...this.down.values()];
    this.down.clear();
    this.moved.clear();
    if (fingers.length > 0) this.target.touch(Phase.Cancelled, fingers);
  }

  private begin(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.end(event, Phase.Cancelled);
    if (this.down.size >= MAX_FINGERS) return;
    const taken = new Set([...this.down.values()].map(({ id }) => id));
    let id = 0;
    while (taken.has(id)) id++;
    const finger = { id, ...this.target.locate(event.clientX, event.clientY) };
    this.down.set(event.pointerId, finger);
    this.element.setPointerCapture(event.pointerId);
    this.sendMoves();
    this.target.touch(Phase.Began, [finger]);
  }

  private move(event: PointerEvent): void {
    const finger = this.down.get(event.pointerId);
    if (!finger) return;
    const { x, y } = this.target.locate(event.clientX, event.clientY);
    if (x === finger.x && y === finger.y) return;
    Object.assign(finger, { x, y });
    // Each finger's move comes as its own event, just before a frame; a pinch should reach the scene as one batch.
    if (this.moved.size === 0) requestAnimationFrame(() => this.sendMoves());
    this.moved.add(finger);
  }

  private end(event: PointerEvent, phase: Phase): void {
    const finger = this.down.get(event.pointerId);
    if (!finger) return;
    this.sendMoves();
    this.down.delete(event.pointerId);
    // A cancelled pointer has no position.
    if (phase === Phase.Ended) Object.assign(finger, this.target.locate(event.clientX, event.clientY));
    this.target.touch(phase, [finger]);
  }

  private sendMoves(): void {
    if (this.moved.size > 0) this.target.touch(Phase.Moved, [...this.moved]);
    this.moved.clear();
  }
}
