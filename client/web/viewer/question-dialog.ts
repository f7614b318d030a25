import type { Question } from "../protocol/messages";
import { charactersOf, fitTyped, isUnfinished } from "./typed-text";
import type { Wording } from "./wording";

const INPUT_MODES: Record<string, string> = { number: "decimal", email: "email" };
/** The count of characters appears when this few are left. */
const NEAR_MAX = 10;

function add<K extends keyof HTMLElementTagNameMap>(parent: Element, tag: K): HTMLElementTagNameMap[K] {
  return parent.appendChild(document.createElement(tag));
}

/** The dialog of client:ask is an ordinary text field, so that a phone opens its own keyboard for it. */
export class QuestionDialog {
  private shown: { question: Question; element: HTMLElement } | undefined;

  constructor(
    private readonly parent: HTMLElement,
    private readonly answer: (text: string | null) => void,
  ) {}

  show(question: Question | undefined, wording: Wording): void {
    if (question === this.shown?.question) return;
    this.shown?.element.remove();
    this.shown = question && { question, element: this.build(question, wording) };
  }

  private build({ label, value, kind, max }: Question, wording: Wording): HTMLElement {
    const backdrop = Object.assign(add(this.parent, "div"), { className: "question" });
    const form = add(backdrop, "form");
    const caption = Object.assign(add(form, "label"), { textContent: label, dir: "auto" });
    const field = Object.assign(add(caption, "input"), { value, dir: "auto", enterKeyHint: "done" });
    const count = add(form, "small");
    const cancel = Object.assign(add(form, "button"), { type: "button", textContent: wording.cancel });
    Object.assign(add(form, "button"), { type: "submit", textContent: wording.ok });
    form.setAttribute("role", "dialog");
    form.setAttribute("aria-modal", "true");
    if (label) form.setAttribute("aria-label", label);
    // The field's type stays "text", because "number" and "email" would refuse or rewrite what was typed.
    field.inputMode = INPUT_MODES[kind] ?? "text";
    field.autocomplete = kind === "email" ? "email" : "off";
    if (kind === "email") field.autocapitalize = "off";

    const fit = (): void => {
      const text = fitTyped(field.value, max);
      if (text !== field.value) field.value = text;
      const { length } = charactersOf(text);
      count.textContent = max - length <= NEAR_MAX ? `${length} / ${max}` : "";
    };
    field.addEventListener("input", (event) => isUnfinished(event, field.value) || fit());
    field.addEventListener("compositionend", fit);
    cancel.addEventListener("click", () => this.answer(null));
    form.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || event.isComposing) return;
      event.stopPropagation();
      this.answer(null);
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.answer(fitTyped(field.value, max));
    });
    fit();
    field.focus({ preventScroll: true });
    field.select();
    return backdrop;
  }
}
