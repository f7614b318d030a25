import { Viewer } from "../viewer/viewer";
import { type Api, type ClientList, describeFailure, NO_CLIENTS } from "./api";
import { byId, KeyedList, make, setText } from "./dom";
import { ago, byName } from "./format";

/** A screen may have any number of viewers, and at most this many are captured. */
const MAX_CAPTURES = 4;

/**
 * The preview draws what one screen should show, with a viewer of its own that the scene does not count as a client. A
 * capture, beside it, is what the screen's own viewer really drew.
 */
export class Preview {
  private readonly choice = byId<HTMLSelectElement>("preview-choice");
  private readonly captureButton = byId<HTMLButtonElement>("capture");
  private readonly viewer = new Viewer(byId("preview"), { preview: true });
  private readonly options = new KeyedList<string>(
    this.choice,
    (name) => name,
    (name) => ({ element: Object.assign(make("option", "", name || "Main stage"), { value: name }), update() {} }),
  );
  private list = NO_CLIENTS;
  private watching: string | undefined;
  private capturing = false;
  private captures: { client: number; url?: string; failure?: string }[] = [];
  private capturedAt = 0;

  constructor(private readonly api: Api) {
    this.choice.addEventListener("change", () => this.watch(this.choice.value));
    this.captureButton.addEventListener("click", () => void this.capture());
  }

  /** Updates the choice of screens, which a reload may change. */
  offer(list: ClientList): void {
    this.list = list;
    const names = list.screens.map(({ name }) => name).sort(byName);
    this.options.show(["", ...names]);
    this.watch(this.choice.value);
    this.showCaptureState();
  }

  /** Previews a screen, and scrolls the panel into view. */
  reveal(screen: string): void {
    this.watch(screen);
    byId("preview-panel").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  private get viewers(): number[] {
    const away = new Set(this.list.clients.filter((client) => client.away).map(({ id }) => id));
    return this.list.screens.find(({ name }) => name === this.watching)?.clients.filter((id) => !away.has(id)) ?? [];
  }

  private watch(screen: string): void {
    if (screen === this.watching) return;
    this.watching = screen;
    this.choice.value = screen;
    this.viewer.join({ preview: screen, control: this.api.token });
    this.showCaptures([]);
  }

  private async capture(): Promise<void> {
    const { watching } = this;
    this.capturing = true;
    this.showCaptureState();
    const captures = await Promise.all(
      this.viewers.slice(0, MAX_CAPTURES).map((client) =>
        this.api.capture(client).then(
          (picture) => ({ client, url: URL.createObjectURL(picture) }),
          (error: unknown) => ({ client, failure: describeFailure(error) }),
        ),
      ),
    );
    this.capturing = false;
    this.capturedAt = this.list.now;
    this.showCaptures(captures);
    if (watching !== this.watching) this.showCaptures([]);
  }

  private showCaptures(captures: Preview["captures"]): void {
    for (const { url } of this.captures) if (url) URL.revokeObjectURL(url);
    this.captures = captures;
    const parts = captures.map(({ client, url, failure = "" }) =>
      url
        ? Object.assign(make("img"), { src: url, alt: `What client #${client} drew`, title: `#${client}` })
        : make("p", "outcome bad", failure),
    );
    byId("captures").replaceChildren(...parts);
    this.showCaptureState();
  }

  private showCaptureState(): void {
    const present = this.viewers.length > 0;
    byId("capture-bar").hidden = !this.watching;
    this.captureButton.disabled = this.capturing || !present;
    setText(this.captureButton, this.capturing ? "Capturing…" : "Capture");
    const idle = present ? "See what the screen itself is drawing." : "No viewer is connected as this screen.";
    const taken = this.captures.some(({ url }) => url);
    setText(byId("capture-note"), taken ? `What the screen drew, ${ago(this.capturedAt, this.list.now)}:` : idle);
  }
}
