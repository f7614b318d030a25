// A lazy module is a part of the viewer that most visitors never need, so it is downloaded on first use.

interface LazyModules {
  player: typeof import("../media/player");
  agent: typeof import("./screen-agent");
}

/** The bundler defines this constant, which has the name of each module's file. */
declare const SCENECAST_LAZY_FILES: Record<keyof LazyModules, string>;

const RETRY_MS = 5000;

export class LazyModule<Name extends keyof LazyModules> {
  failures = 0;
  private requested = false;

  constructor(
    private readonly name: Name,
    private readonly arrived: (module: LazyModules[Name]) => void,
  ) {}

  /** Starts the download, unless it has been started, or has failed within the last few seconds. */
  request(): void {
    if (this.requested) return;
    this.requested = true;
    const url = new URL(SCENECAST_LAZY_FILES[this.name], location.href);
    // Chromium remembers a failed import for as long as the page lasts, so each new try needs a URL of its own.
    if (this.failures > 0) url.search = `try=${this.failures}`;
    import(url.href).then(this.arrived, () => {
      this.failures++;
      setTimeout(() => (this.requested = false), RETRY_MS);
    });
  }
}
