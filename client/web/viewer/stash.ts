/** One text that lasts as long as the tab. Where a browser forbids storage, as in some frames, nothing is kept. */
export class Stash {
  private readonly key: string;

  /** Servers under different sub-paths of one origin keep apart. */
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
      // It then lasts as long as the page.
    }
  }
}
