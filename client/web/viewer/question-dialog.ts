import type { Question } from "../protocol/messages";
import { make } from "./dom";
import { charactersOf, fitTyped, isUnfinished } from "./typed-text";
import type { Wording } from "./wording";

const INPUT_MODES: Record<string, string> = { number: "decimal", email: "email" };
/** The count of characters appears when this few are left. */
const NEAR_MAX = 10;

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
    const field = Object.assign(make("input"), { value, dir: "auto", enterKeyHint: "done" });
    const caption = Object.assign(make("label", "", label, field), { dir: "auto" });
    const count = make("small");
    const cancel = Object.assign(make("button", "", wording.cancel), { type: "button" });
    const ok = Object.assign(make("button", "", wording.ok), { type: "submit" });
    const form = make("form", "", caption, count, cancel, ok);
    const backdrop = this.parent.appendChild(make("div", "question", form));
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
