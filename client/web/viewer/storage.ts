/**
 * A stored text lasts as long as the tab in sessionStorage, and across tabs and restarts in localStorage. Where storage
 * is forbidden, as it is in some frames, nothing is kept.
 */
export class StoredText {
  private readonly key: string;

  /** The key includes the path, so that servers under different sub-paths of one origin do not share values. */
  constructor(
    private readonly area: "localStorage" | "sessionStorage",
    name: string,
  ) {
    this.key = `scenecast ${new URL(".", location.href).pathname} ${name}`;
  }

  read(): string | undefined {
    try {
      return window[this.area].getItem(this.key) ?? undefined;
    } catch {
      return undefined;
    }
  }

  write(value: string | undefined): void {
    try {
      if (value === undefined) window[this.area].removeItem(this.key);
      else window[this.area].setItem(this.key, value);
    } catch {
      // Without storage, the caller's own copy lasts as long as the page.
    }
  }
}
