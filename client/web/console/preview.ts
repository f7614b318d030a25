import { Viewer } from "../viewer/viewer";
import type { ScreenReport } from "./api";
import { byId, KeyedList, make } from "./dom";

/** The preview draws one screen with a viewer of its own, which the scene does not count as a client. */
export class Preview {
  private readonly choice = byId<HTMLSelectElement>("preview-choice");
  private readonly frame = byId("preview");
  private readonly viewer = new Viewer(this.frame, { preview: true });
  private readonly options = new KeyedList<string>(
    this.choice,
    (name) => name,
    (name) => ({ element: Object.assign(make("option", "", name || "Main stage"), { value: name }), update() {} }),
  );
  private watching: string | undefined;

  constructor(private readonly token: string) {
    this.choice.addEventListener("change", () => this.watch(this.choice.value));
  }

  /** Updates the choice of screens, which a reload may change. */
  offer(screens: ScreenReport[]): void {
    const names = screens.map(({ name }) => name).sort(new Intl.Collator("en", { numeric: true }).compare);
    this.options.show(["", ...names]);
    this.watch(this.choice.value);
  }

  watch(screen: string): void {
    if (screen === this.watching) return;
    this.watching = screen;
    this.choice.value = screen;
    this.viewer.join({ preview: screen, control: this.token });
  }

  reveal(): void {
    this.frame.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }
}
