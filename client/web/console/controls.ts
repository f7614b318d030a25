// This panel shows the scene's controls as a form.

import { type Api, type Control, describeFailure } from "./api";
import { csvField } from "./csv";
import { byId, KeyedList, make, type Row, saveFile, setText } from "./dom";
import * as fields from "./fields";
import type { Library } from "./library";
import type { MediaPicker } from "./media";
import { playlistField } from "./playlist";

const CONFIRMATION_MS = 2000;

const FIELDS: Record<Control["kind"], (context: fields.FieldContext) => fields.Field> = {
  button: fields.buttonField,
  download: fields.downloadField,
  text: fields.textField,
  number: fields.numberField,
  toggle: fields.toggleField,
  choice: fields.choiceField,
  color: fields.colorField,
  media: fields.mediaField,
  playlist: playlistField,
  csv: csvField,
};

type Group = [title: string, controls: Control[]];

export class ControlsPanel {
  controls: Control[] = [];
  private readonly groups = new KeyedList<Group>(
    byId("controls"),
    ([title]) => title,
    ([title]) => this.makeGroup(title),
  );
  /** Requests are sent one after another, so that the last change made is the last applied. */
  private queue: Promise<unknown> = Promise.resolve();
  private started = 0;
  private ended = 0;
  private lastId = 0;

  constructor(
    private readonly api: Api,
    private readonly library: Library,
    private readonly picker: MediaPicker,
  ) {}

  /** Fetches the values. An answer that may be older than a change made here is dropped. */
  async refresh(): Promise<void> {
    const { ended } = this;
    const { controls } = await this.api.controls();
    if (this.started !== ended) return;
    this.controls = controls;
    const groups = new Map<string, Control[]>();
    for (const control of controls)
      groups.set(control.group ?? "", [...(groups.get(control.group ?? "") ?? []), control]);
    this.groups.show([...groups]);
    byId("controls-panel").classList.toggle("empty", controls.length === 0);
    byId("no-controls").hidden = controls.length > 0;
  }

  private makeGroup(title: string): Row<Group> {
    const list = make("div", "controls");
    // A reload may change a declaration, and the control is then built again.
    const rows = new KeyedList<Control>(
      list,
      (control) => JSON.stringify({ ...control, value: undefined }),
      (control) => this.makeControl(control),
    );
    const element = make("section", "", ...(title ? [make("h3", "", title)] : []), list);
    return { element, update: ([, controls]) => rows.show(controls) };
  }

  private makeControl(control: Control): Row<Control> {
    const { name, kind, label, help } = control;
    const id = `control-${++this.lastId}`;
    const outcome = Object.assign(make("small", "outcome"), { role: "status" });
    let timer = 0;
    const showOutcome = (failure: string | undefined, done = ""): boolean => {
      clearTimeout(timer);
      setText(outcome, failure ?? done);
      outcome.className = `outcome ${failure ? "bad" : "good"}`;
      if (!failure) timer = setTimeout(() => setText(outcome, ""), CONFIRMATION_MS);
      return !failure;
    };
    const report = async (request: () => Promise<void>, done: string): Promise<boolean> =>
      showOutcome(await this.send(request), done);
    const download = async (): Promise<void> => saveFile(await this.api.controlFile(name), control.file ?? name);
    const field = FIELDS[kind]({
      control,
      id,
      library: this.library,
      picker: this.picker,
      save: (value) => report(() => this.api.setControl(name, value), kind === "button" ? "Done" : "Saved"),
      download: () => report(download, "Downloaded"),
      refuse: showOutcome,
    });
    const labelled = kind !== "button" && kind !== "download";
    // A label would replace the name of a button that it pointed to.
    const title = Object.assign(make("label", "", label), kind !== "media" && kind !== "playlist" && { htmlFor: id });
    const parts = [labelled && title, field.element, help && make("small", "", help), outcome];
    const element = make("div", `control ${kind}-control`, ...parts.filter((part) => part instanceof Node));
    element.dataset.name = name;
    return { element, update: ({ value }) => field.show(value) };
  }

  /** Resolves to why the request failed, or to undefined. */
  private async send(request: () => Promise<void>): Promise<string | undefined> {
    this.started++;
    const sent = this.queue.then(request).then(() => undefined, describeFailure);
    this.queue = sent;
    const failure = await sent;
    this.ended++;
    // The refresh comes after the field has heard the outcome. If it fails, the next poll says so.
    setTimeout(() => this.refresh().catch(() => undefined));
    return failure;
  }
}
