// A field is the input for one kind of control.

import type { Control } from "./api";
import { button, make, setText, setValue } from "./dom";
import { type Library, nameOf, Thumbnail } from "./library";
import type { MediaPicker } from "./media";

export interface Field {
  element: HTMLElement;
  /** Shows the server's value, unless that would undo something that is being typed. */
  show(value: unknown): void;
}

export interface FieldContext {
  control: Control;
  /** The field gives this id to its main input, which the control's label names. */
  id: string;
  library: Library;
  picker: MediaPicker;
  /** Sends a value, and resolves to whether the server took it. The control shows the outcome. */
  save(value?: unknown): Promise<boolean>;
  download(): Promise<boolean>;
  /** Shows why something cannot be sent. */
  refuse(reason: string): void;
}

function actionField(label: string, question: string | undefined, act: () => Promise<boolean>): Field {
  const element = button(label, async () => {
    if (question && !confirm(question)) return;
    element.disabled = true;
    await act();
    element.disabled = false;
  });
  return { element, show() {} };
}

export function buttonField({ control, save }: FieldContext): Field {
  return actionField(control.label, control.confirm, save);
}

export function downloadField({ control, download }: FieldContext): Field {
  return actionField(`↓ ${control.label}`, undefined, download);
}

/** What is typed goes to the screens only when it is saved, so that no half of a notice is ever shown. */
export function typedField(
  input: HTMLInputElement | HTMLTextAreaElement,
  { id, save }: FieldContext,
  read: (text: string) => unknown,
): Field {
  const submit = Object.assign(make("button", "primary", "Save"), { disabled: true });
  const element = make("form", "row", Object.assign(input, { id }), submit);
  let saved = "";
  const showEdited = (): void => {
    submit.disabled = input.value === saved;
  };
  input.addEventListener("input", showEdited);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value;
    if (await save(read(text))) saved = text;
    showEdited();
  });
  const show = (value: unknown): void => {
    const text = String(value ?? "");
    const edited = input.value !== saved;
    if (!edited && input.value !== text) input.value = text;
    // A one-line input drops line breaks, so what it made of the text is what counts as saved.
    saved = edited ? text : input.value;
    showEdited();
  };
  return { element, show };
}

export function textField(context: FieldContext): Field {
  const { lines = 1 } = context.control;
  const input = lines > 1 ? Object.assign(make("textarea"), { rows: lines }) : make("input");
  input.dir = "auto";
  return typedField(input, context, (text) => text);
}

export function numberField(context: FieldContext): Field {
  const { min = "", max = "", step = "any" } = context.control;
  const limits = { min: String(min), max: String(max), step: String(step) };
  const input = Object.assign(make("input"), { type: "number", ...limits });
  const field = typedField(input, context, (text) => (text === "" ? null : Number(text)));
  if (min === "" || max === "") return field;

  const slider = Object.assign(make("input"), { type: "range", ...limits });
  if (step === "any") slider.step = String(10 ** Math.floor(Math.log10((max - min || 1) / 100)));
  slider.setAttribute("aria-label", `${context.control.label}, as a slider`);
  slider.addEventListener("input", () => {
    input.value = slider.value;
  });
  slider.addEventListener("change", () => input.form?.requestSubmit());
  field.element.prepend(slider);
  const show = (value: unknown): void => {
    field.show(value);
    slider.value = input.value;
  };
  return { element: field.element, show };
}

export function toggleField({ id, save }: FieldContext): Field {
  const element = Object.assign(make("input", "switch"), { id, type: "checkbox", role: "switch" });
  element.addEventListener("change", () => void save(element.checked));
  return { element, show: (value) => Object.assign(element, { checked: value === true }) };
}

export function choiceField({ control, id, save }: FieldContext): Field {
  const choices = (control.choices ?? []).map((choice) =>
    typeof choice === "object" ? choice : { value: choice, label: String(choice) },
  );
  const element = Object.assign(make("select", "", ...choices.map(({ label }) => make("option", "", label))), { id });
  element.addEventListener("change", () => void save(choices[element.selectedIndex].value));
  const show = (value: unknown): void => {
    const index = choices.findIndex((choice) => choice.value === value);
    if (element.selectedIndex !== index) element.selectedIndex = index;
  };
  return { element, show };
}

/** A colour input takes only "#rrggbb", and a canvas can turn any CSS colour into that. */
function toHex(color: unknown): string {
  const canvas = make("canvas").getContext("2d");
  if (!canvas) return String(color);
  canvas.fillStyle = Array.isArray(color) ? `rgb(${color.slice(0, 3)})` : String(color);
  const hex = String(canvas.fillStyle);
  const parts = hex.startsWith("#") ? [] : (hex.match(/\d+/g) ?? []).slice(0, 3);
  return parts.length > 0 ? `#${parts.map((part) => Number(part).toString(16).padStart(2, "0")).join("")}` : hex;
}

export function colorField({ id, save }: FieldContext): Field {
  const element = Object.assign(make("input"), { id, type: "color" });
  element.addEventListener("change", () => void save(element.value));
  let shown: string | undefined;
  const show = (value: unknown): void => {
    if (shown !== JSON.stringify(value)) element.value = toHex(value);
    else setValue(element, toHex(value));
    shown = JSON.stringify(value);
  };
  return { element, show };
}

export function mediaField({ control, id, library, picker, save }: FieldContext): Field {
  const [thumbnail, name] = [new Thumbnail(library), make("strong", "name")];
  const kinds = control.accept ? [control.accept] : ["picture", "video", "sound"];
  const choose = button("Choose…", () => picker.open(control.label, kinds, ({ path }) => void save(path)));
  const clear = button(control.default ? "Reset" : "Clear", () => void save(null));
  const buttons = make("div", "row", Object.assign(choose, { id }), clear);
  const show = (value: unknown): void => {
    const path = typeof value === "string" ? value : "";
    thumbnail.show(path);
    setText(name, nameOf(path) || "Nothing chosen");
    clear.hidden = !path || path === control.default;
  };
  return { element: make("div", "chosen", thumbnail.element, make("div", "", name, buttons)), show };
}
