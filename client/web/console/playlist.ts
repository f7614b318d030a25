// This field edits a playlist: the order of its items, and the length, days and hours of each. Every change is saved.

import type { PlaylistItem } from "./api";
import { button, KeyedList, make, type Row, setText, setValue } from "./dom";
import type { Field, FieldContext } from "./fields";
import { nameOf, Thumbnail } from "./library";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const INPUTS = [
  ["from", "From", "time"],
  ["to", "Until", "time"],
  ["start", "First day", "date"],
  ["finish", "Last day", "date"],
  ["seconds", "Seconds", "number"],
] as const;

/** Returns, for each day from Monday, whether a text such as "mon-fri,sun" includes it. */
function readDays(text: string | undefined): boolean[] {
  const days = DAYS.map(() => !text);
  const ranges = (text ?? "")
    .toLowerCase()
    .replace(/\./g, "")
    .replace(/daily|every day/g, "mon-sun")
    .replace(/weekdays?/g, "mon-fri")
    .replace(/weekends?/g, "sat-sun")
    .replace(/\s*(\p{Dash}|\bto\b)\s*/gu, "-");
  for (const range of ranges.match(/[a-z-]+/g) ?? []) {
    const [first, last = first] = range
      .split("-")
      .map((name) => DAYS.findIndex((day) => day.startsWith(name.slice(0, 2))));
    for (let step = 0; first >= 0 && step <= (last - first + 7) % 7; step++) days[(first + step) % 7] = true;
  }
  return days;
}

/** Writes the days with a range for each run of three or more. Every day is written as undefined. */
function writeDays(days: boolean[]): string | undefined {
  if (days.every(Boolean)) return undefined;
  const runs = [...days.map(Number).join("").matchAll(/1+/g)].map(({ index, 0: run }) =>
    DAYS.slice(index, index + run.length),
  );
  return runs.map((run) => (run.length > 2 ? `${run[0]}-${run[run.length - 1]}` : run.join(","))).join(",");
}

function capitalise(text: string): string {
  return text.replace(/\b\w/g, (letter) => letter.toUpperCase());
}

function summarise({ seconds, days, from, to, start, finish }: PlaylistItem): string {
  const parts = [
    days && capitalise(days).replace(/,\s*/g, ", ").replace(/-/g, "–"),
    (from || to) && `${from ?? "00:00"}–${to ?? "24:00"}`,
    start && `from ${start}`,
    finish && `until ${finish}`,
  ].filter(Boolean);
  return [parts.join(" · ") || "Always", seconds && `${seconds} s`].filter(Boolean).join(" · ");
}

class PlaylistField implements Field {
  readonly element = make("div", "playlist");
  private readonly list = make("ol");
  private readonly empty = make("p", "muted", "The playlist is empty.");
  private readonly rows = new KeyedList<PlaylistItem>(
    this.list,
    ({ file }) => file,
    () => this.makeRow(),
  );
  private items: PlaylistItem[] = [];

  constructor(private readonly context: FieldContext) {
    const { control, id, picker } = context;
    const kinds = control.accept ? [control.accept] : ["picture", "video"];
    const add = button("Add…", () =>
      picker.open(`Add to ${control.label}`, kinds, ({ path }) => this.save([...this.items, { file: path }])),
    );
    this.element.append(this.list, this.empty, Object.assign(add, { id }));
  }

  show(value: unknown): void {
    this.items = Array.isArray(value) ? value : [];
    this.rows.show(this.items);
    this.empty.hidden = this.items.length > 0;
  }

  private save(items: PlaylistItem[]): void {
    this.show(items);
    void this.context.save(items);
  }

  private move(item: PlaylistItem, step: number): void {
    const items = this.items.filter((other) => other !== item);
    items.splice(this.items.indexOf(item) + step, 0, item);
    this.save(items);
  }

  private makeRow(): Row<PlaylistItem> {
    let item: PlaylistItem;
    const change = (changes: Partial<PlaylistItem>): void =>
      this.save(this.items.map((other) => (other === item ? { ...item, ...changes } : other)));
    const schedule = makeSchedule(change);
    const { library } = this.context;
    const [thumbnail, name, when] = [new Thumbnail(library), make("strong", "name"), make("small")];
    const up = button("↑", () => this.move(item, -1));
    const down = button("↓", () => this.move(item, 1));
    const remove = button("Remove", () => this.save(this.items.filter((other) => other !== item)), "danger");
    up.setAttribute("aria-label", "Move up");
    down.setAttribute("aria-label", "Move down");
    const summary = make("summary", "chosen", thumbnail.element, make("div", "", name, when));
    const details = make("details", "", summary, schedule.element, make("div", "row", up, down, remove));
    const update = (next: PlaylistItem): void => {
      item = next;
      const missing = library.isMissing(item.file);
      thumbnail.show(item.file);
      setText(name, nameOf(item.file));
      setText(when, missing ? "This file was deleted, so it is skipped." : summarise(item));
      details.classList.toggle("bad", missing);
      schedule.update(item);
      up.disabled = item === this.items[0];
      down.disabled = item === this.items[this.items.length - 1];
    };
    return { element: make("li", "", details), update };
  }
}

function makeSchedule(change: (changes: Partial<PlaylistItem>) => void): Row<PlaylistItem> {
  const boxes = DAYS.map(() => Object.assign(make("input"), { type: "checkbox" }));
  const days = make("div", "days", ...boxes.map((box, day) => make("label", "", box, capitalise(DAYS[day]))));
  days.addEventListener("change", ({ target }) => {
    const chosen = boxes.map(({ checked }) => checked);
    if (chosen.some(Boolean)) change({ days: writeDays(chosen) });
    else Object.assign(target ?? {}, { checked: true }); // An item with no day would never play.
  });
  const inputs = INPUTS.map(([name, , type]) => {
    const input = Object.assign(make("input"), { name, type }, type === "number" && { min: "0.1", step: "any" });
    input.placeholder = "usual";
    input.addEventListener("change", () => {
      const value = type === "number" ? Number(input.value) : input.value;
      // A year is "0002" and then "0020" while it is being typed, and a part that is missing makes the value empty.
      if (input.validity.badInput || (type === "date" && input.value.startsWith("0"))) return;
      change({ [name]: input.value ? value : undefined });
    });
    return input;
  });
  const times = make("div", "times", ...inputs.map((input, i) => make("label", "", INPUTS[i][1], input)));
  const update = (item: PlaylistItem): void => {
    for (const [day, checked] of readDays(item.days).entries()) boxes[day].checked = checked;
    for (const [i, [name, , type]] of INPUTS.entries()) {
      const text = String(item[name] ?? "");
      setValue(inputs[i], type === "time" && text ? text.padStart(5, "0").replace("24:", "00:") : text);
    }
  };
  return { element: make("div", "schedule", days, times), update };
}

export function playlistField(context: FieldContext): Field {
  return new PlaylistField(context);
}
