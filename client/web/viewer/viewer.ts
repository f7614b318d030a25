import type { Finger, Introduction, Phase } from "../protocol/messages";
import { TiledImage } from "../render/image";
import { type Display, pictureOf, Renderer, upright } from "../render/renderer";
import { Assets } from "../session/assets";
import { Session } from "../session/session";
import { make } from "./dom";
import { Interaction } from "./interaction";
import { LazyModule } from "./lazy-module";
import { MediaLoader } from "./media-loader";
import { dial, download } from "./network";
import { explain, Notices } from "./notices";
import type { ScreenAgent } from "./screen-agent";
import { survey } from "./survey";
import { DEFAULT_WORDING } from "./wording";

/** The viewer tells the visitor about a lost connection only after this long. */
const QUIET_OFFLINE_MS = 2000;
/** A browser that has not restored a lost WebGL context after this long never will. */
const LOST_CONTEXT_MS = 5000;
/** Decoded images take 64 MiB for each GiB that the device has. Only Chromium tells how much that is. */
const IMAGE_BUDGET_BYTES = Math.max((navigator as { deviceMemory?: number }).deviceMemory ?? 4, 1) * 2 ** 26;
const FPS_WINDOW_MS = 1000;

/** A viewer shows a session in an element. It draws only when the picture has changed. */
export class Viewer {
  private readonly surface = make("div", "surface");
  private readonly notices: Notices;
  private readonly interaction: Interaction | undefined;
  private readonly assets = new Assets<TiledImage>({
    load: download,
    decode: (file, size) => TiledImage.decode(file, this.renderer?.gpu.maxTextureSize ?? 2048, size),
    survey: (visit) => {
      const { width, height } = pictureOf(this.display);
      for (const set of this.session?.playout.mirrors.sets() ?? []) survey(set, width, height, visit);
    },
    budget: IMAGE_BUDGET_BYTES,
    release: (image) => image.destroy(),
    settled: () => this.redraw(),
  });
  private readonly media: MediaLoader;
  private session: Session | undefined;
  private renderer: Renderer | undefined;
  private agent: ScreenAgent | undefined;
  private readonly agentCode = new LazyModule("agent", ({ ScreenAgent }) => this.startAgent(ScreenAgent));
  private broken = false;
  private pixels = { width: 0, height: 0 };
  private placed = "";
  private stale = false;
  private frameRequest = 0;
  private timer = { id: 0, at: Infinity };
  private onlineAt = 0;
  private counted = { since: 0, frames: 0, fps: 0 };

  /** A preview takes no touches, is never turned, and tells the server no size. */
  constructor(
    private readonly frame: HTMLElement,
    private readonly options: { preview: boolean },
  ) {
    this.media = new MediaLoader({ silent: options.preview, download, changed: () => this.redraw() });
    frame.classList.add("viewer");
    frame.append(this.surface);
    this.notices = new Notices(frame, () => this.rejoin());
    if (!options.preview) this.interaction = new Interaction(this.surface, this.notices.root, this, () => this.session);
    this.startRenderer();
    this.watchSize();
    document.addEventListener("visibilitychange", () => (document.hidden ? this.hide() : this.wake()));
    document.addEventListener("resume", () => this.wake());
    window.addEventListener("online", () => this.wake());
    window.addEventListener("pagehide", () => this.session?.connection.hangUp());
    window.addEventListener("pageshow", ({ persisted }) => persisted && this.rejoin());
  }

  /** This token resumes the client on a later connection. */
  get token(): string | undefined {
    return this.session?.token;
  }

  join(introduction: Introduction, token?: string): void {
    // A screen may outlive this version of the server, and with it the address of the player's code.
    if (introduction.screen) this.media.code.request();
    this.session?.connection.hangUp();
    const wake = (): void => this.update();
    const { assets } = this;
    this.session = new Session({
      dial: (events) => dial(events, wake),
      assets,
      media: this.media,
      introduction,
      token,
      random: Math.random,
      wake,
    });
    this.onlineAt = performance.now();
    this.update();
  }

  locate(clientX: number, clientY: number): { x: number; y: number } {
    const { left, top, width, height } = this.surface.getBoundingClientRect();
    return upright(this.display.rotate, (clientX - left) / (width || 1), (clientY - top) / (height || 1));
  }

  touch(phase: Phase, fingers: Finger[]): void {
    this.session?.touch(phase, fingers);
  }

  private get display(): Display {
    return { ...this.pixels, rotate: this.options.preview ? 0 : (this.session?.playout.showing.rotate ?? 0) };
  }

  private startRenderer(): void {
    const canvas = make("canvas");
    let timer = 0;
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // Without this, the browser never restores the context.
      timer = setTimeout(() => {
        this.renderer?.destroy();
        this.renderer = undefined;
        this.startRenderer();
      }, LOST_CONTEXT_MS);
    });
    canvas.addEventListener("webglcontextrestored", () => {
      if (!canvas.isConnected) return;
      this.renderer?.restore(); // If this throws, the timer starts a new renderer.
      clearTimeout(timer);
      this.redraw();
    });
    canvas.setAttribute("aria-hidden", "true");
    this.surface.querySelector("canvas")?.remove();
    this.surface.prepend(canvas);
    try {
      this.renderer = new Renderer(
        canvas,
        (id) => this.assets.get(id),
        (media, size) => this.media.player?.elements.frame(media, size),
      );
    } catch (error) {
      console.warn("scenecast: no WebGL", error);
      // The GPU may only be restarting.
      setTimeout(() => this.startRenderer(), 2 * LOST_CONTEXT_MS);
    }
    this.broken = !this.renderer;
    this.redraw();
  }

  private watchSize(): void {
    const measure = (exact?: ResizeObserverSize): void => {
      const box = this.surface.getBoundingClientRect();
      // Only the observer knows how the box was snapped to pixels; but a device emulator leaves its figures unscaled.
      const side = (css: number, snapped = Infinity): number =>
        Math.abs(snapped - css * devicePixelRatio) <= 1.5 ? snapped : Math.round(css * devicePixelRatio);
      this.pixels = { width: side(box.width, exact?.inlineSize), height: side(box.height, exact?.blockSize) };
      this.redraw();
    };
    const observer = new ResizeObserver(([entry]) => measure(entry.devicePixelContentBoxSize?.[0]));
    const knowsPixels = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
    observer.observe(this.surface, { box: knowsPixels ? "device-pixel-content-box" : "content-box" });
    measure();
  }

  private hide(): void {
    this.interaction?.releaseAll();
    this.update();
  }

  private wake(): void {
    this.onlineAt = performance.now();
    this.session?.wake(performance.now());
    this.redraw();
  }

  private rejoin(): void {
    this.session?.connection.redial();
    this.wake();
  }

  private redraw(): void {
    this.stale = true;
    this.update();
  }

  /** This runs after every event. It lets the session do what is due, and schedules the next frame and its next call. */
  private update(): void {
    const { session } = this;
    if (!session) return;
    const now = performance.now();
    const size = this.options.preview ? {} : { ...pictureOf(this.display), density: devicePixelRatio };
    session.display = { ...size, fps: this.countFrames(now), hidden: document.hidden };
    const due = Math.min(session.poll(now), session.identify?.until ?? Infinity);
    this.interaction?.update();
    if (!this.options.preview && (session.offline || this.renderer?.painter.drawn.size)) this.agentCode.request();
    this.stale ||= this.agent !== undefined && session.captureId !== undefined;
    this.showNotices(session, now);
    if (this.stale || session.playout.changed || session.playout.busy || this.media.player?.elements.moving)
      this.requestFrame();
    if (due >= this.timer.at) return;
    clearTimeout(this.timer.id);
    const expire = (): void => {
      this.timer.at = Infinity;
      this.update();
    };
    this.timer = { id: setTimeout(expire, Math.ceil(due - now)), at: due };
  }

  private startAgent(Agent: typeof ScreenAgent): void {
    if (!this.session) return;
    this.agent = new Agent(this.session, this.notices.root, {
      hasImage: (asset) => this.assets.get(asset) !== undefined,
      hasVideo: (file) => this.media.player?.elements.status(file) === "held",
    });
    this.redraw();
  }

  private requestFrame(): void {
    this.frameRequest ||= requestAnimationFrame((now) => {
      this.frameRequest = 0;
      this.drawFrame(now);
    });
  }

  private drawFrame(now: number): void {
    const { session, renderer } = this;
    if (!session) return;
    const { playout } = session;
    session.advance(now);
    const { display } = this;
    const elements = this.media.player?.elements;
    const due =
      (this.stale || playout.changed || elements?.moving) && playout.started && display.width > 0 && display.height > 0;
    if (due || playout.mirrors.waiting) this.assets.moved();
    this.stale = playout.changed = false;
    if (due && renderer && !renderer.gpu.lost) {
      elements?.beginPaint();
      this.stale = renderer.draw({ ...playout.showing, overlayIsStale: this.overlayIsStale(session) }, display);
      this.frame.classList.toggle("opaque", !playout.showing.transparent);
      this.counted.frames++;
      this.agent?.afterDraw(renderer.canvas, display.rotate, renderer.painter.drawn);
    }
    if (due) this.interaction?.pictureChanged();
    // A new view may have turned the picture, or brought a notice.
    if (due || playout.mirrors.waiting) this.update();
    else if (playout.busy) this.requestFrame();
  }

  /** The server reshapes an overlay when the phone turns, which it cannot do for one from a lost connection. */
  private overlayIsStale({ connection, playout }: Session): boolean {
    const { overlay } = playout.showing;
    return overlay !== undefined && !(connection.online && playout.mirrors.isLive(overlay.mirror));
  }

  private countFrames(now: number): number {
    const { since, frames } = this.counted;
    if (now - since >= FPS_WINDOW_MS)
      this.counted = { since: now, frames: 0, fps: Math.round((1000 * frames) / (now - since)) };
    return this.counted.fps;
  }

  private showNotices(session: Session, now: number): void {
    const { connection, playout } = session;
    const { notice, transparent } = playout.showing;
    if (connection.online) this.onlineAt = now;
    if (session.identify && now >= session.identify.until) session.identify = undefined;
    const offline = now - this.onlineAt >= QUIET_OFFLINE_MS && !connection.refusal;
    const wording = this.interaction?.page.wording ?? DEFAULT_WORDING;
    let message = connection.refusal ? explain(connection.refusal, wording) : notice ? { title: notice } : undefined;
    if (offline && !playout.started)
      message = { title: wording.connecting, detail: connection.blocked ? wording.blocked_detail : undefined };
    // A transparent screen is part of a broadcast, which must not show a message about the network.
    let pill = offline && playout.started && !transparent ? wording.reconnecting : undefined;
    if (this.media.player?.needsGesture && !transparent) pill ??= wording.tap_for_sound;
    this.agent?.update(now - this.onlineAt);
    const quiet = this.agent?.quiet && !connection.online && !connection.ended;
    if (quiet) message = undefined;
    if (this.broken) message = { title: wording.no_webgl, detail: wording.no_webgl_detail };
    this.notices.show(message, quiet ? undefined : pill, session.identify?.text);

    const { display } = this;
    const placed = `${Object.values(display)} ${devicePixelRatio}`;
    if (placed === this.placed) return;
    const { width, height } = pictureOf(display);
    const transform = `translate(-50%, -50%) rotate(${display.rotate}deg)`;
    for (const layer of [this.notices, this.interaction])
      layer?.place(width / devicePixelRatio, height / devicePixelRatio, transform);
    this.placed = placed;
  }
}
