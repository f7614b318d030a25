import { LISTEN_KEYS, LISTEN_TEXT, MAX_KEY_NAME_BYTES } from "../protocol/props";
import type { InputState, KeyChange } from "../session/input-state";
import { make, setHidden } from "./dom";
import { fitTyped, isUnfinished } from "./typed-text";

/** The browser keeps these keys, so that a visitor can always move the focus and leave full screen. */
const BROWSER_KEYS = ["Tab", "F11", "F12"];
const BUTTON_KEYS = ["Enter", " "];

function describe(event: KeyboardEvent): KeyChange {
  const known = event.key && new TextEncoder().encode(event.key).length <= MAX_KEY_NAME_BYTES;
  const [name, code] = [known ? event.key : "Unidentified", (event.code ?? "").slice(0, MAX_KEY_NAME_BYTES)];
  return { name, code, shift: event.shiftKey, ctrl: event.ctrlKey, alt: event.altKey };
}

/** The keyboard sends the page's keys and typed text to a scene that listens for them. */
export class Keyboard {
  /** An input method works only in a field that has the focus, so text is typed into this invisible one. */
  private readonly field = make("input", "typing");
  private readonly held = new Map<string, KeyChange>();

  constructor(
    parent: HTMLElement,
    private readonly inputState: () => InputState | undefined,
  ) {
    const { field } = this;
    Object.assign(field, { hidden: true, tabIndex: -1, autocomplete: "off", autocapitalize: "off", spellcheck: false });
    field.setAttribute("aria-label", document.title);
    // A phone's own keyboard would cover the show. client:ask is the way to open it.
    if (matchMedia("(pointer: coarse)").matches) field.inputMode = "none";
    parent.append(field);
    field.addEventListener("input", (event) => isUnfinished(event, field.value) || this.sendText());
    field.addEventListener("compositionend", () => this.sendText());
    window.addEventListener("pointerup", () => this.update());
    window.addEventListener("keydown", (event) => this.press(event));
    window.addEventListener("keyup", (event) => this.release(event));
    window.addEventListener("blur", () => this.releaseAll());
  }

  /** Gives the field the focus while the scene listens for text and nothing else has it. */
  update(): void {
    const inputState = this.inputState();
    const hidden = !inputState?.listensFor(LISTEN_TEXT) || inputState.question !== undefined;
    setHidden(this.field, hidden);
    if (!hidden && document.activeElement === document.body) this.field.focus({ preventScroll: true });
  }

  releaseAll(): void {
    for (const { name, code } of this.held.values()) this.inputState()?.key({ name, code });
    this.held.clear();
  }

  private press(event: KeyboardEvent): void {
    const inputState = this.inputState();
    const pressesButton = event.target instanceof HTMLButtonElement && BUTTON_KEYS.includes(event.key);
    if (!inputState || inputState.question || pressesButton || event.isComposing) return;
    const types = !this.field.hidden && !/^[A-Z]\w+$/.test(event.key.replace(/^(Dead|Process|Unidentified)$/, "?"));
    if (types) this.field.focus({ preventScroll: true });
    if (!inputState.listensFor(LISTEN_KEYS)) return;
    const key = describe(event);
    this.held.set(key.code || key.name, key);
    inputState.key({ ...key, down: true, repeated: event.repeat });
    if (!types && !event.ctrlKey && !event.metaKey && !BROWSER_KEYS.includes(event.key)) event.preventDefault();
  }

  private release(event: KeyboardEvent): void {
    const key = describe(event);
    if (this.held.delete(key.code || key.name)) this.inputState()?.key(key);
    // macOS reports no release of a key while Command is down.
    if (event.key === "Meta") this.releaseAll();
  }

  private sendText(): void {
    this.inputState()?.text(fitTyped(this.field.value));
    this.field.value = "";
  }
}
