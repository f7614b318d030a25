/** This stores one text for as long as the tab lasts. Where storage is forbidden, as in some frames, it keeps nothing. */
export class TabStorage {
  private readonly key: string;

  /** The key includes the path, so that servers under different sub-paths of one origin do not share values. */
  constructor(name: string) {
    this.key = `scenecast ${location.pathname} ${name}`;
  }

  read(): string | undefined {
    try {
      return sessionStorage.getItem(this.key) ?? undefined;
    } catch {
      return undefined;
    }
  }

  write(value: string | undefined): void {
    try {
      if (value === undefined) sessionStorage.removeItem(this.key);
      else sessionStorage.setItem(this.key, value);
    } catch {
      // Without storage, the caller's own copy lasts as long as the page.
    }
  }
}
