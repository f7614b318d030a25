import type { Introduction } from "../protocol/messages";
import { Stash } from "./stash";
import { Viewer } from "./viewer";

/** Set by the bundler. */
declare const SCENECAST_VERSION: string;

/** The first that fits names it, since every user agent also claims to be those after it. */
const BROWSERS = { OBS: /OBS\//, Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Mac/,
  Linux: /Linux|X11/,
};

function describeDevice(): string {
  const pick = (names: Record<string, RegExp>): string | undefined =>
    Object.keys(names).find((name) => names[name].test(navigator.userAgent));
  return [pick(BROWSERS) ?? "Browser", pick(SYSTEMS)].filter(Boolean).join(" on ");
}

function introduce(): Introduction {
  const { screen, key, ...params } = Object.fromEntries(new URLSearchParams(location.search));
  return { screen, key, params, device: describeDevice(), version: SCENECAST_VERSION };
}

/** Browsers offer this only over https, and let go whenever the page is hidden. */
function keepAwake(): void {
  if (!document.hidden && "wakeLock" in navigator) navigator.wakeLock.request("screen").catch(() => undefined);
}

const introduction = introduce();
const viewer = new Viewer(document.body, { preview: false });
if (introduction.screen) document.title = `${introduction.screen} · scenecast`;
else document.body.classList.add("opaque"); // only a screen can be transparent, so a visitor need not see white first

// The token is stored only while the page is out of sight, when a reload or the system may end it. A duplicate of a
// visible tab then finds none, and becomes a client of its own.
const stash = new Stash(`resume ${location.search}`);
const stow = (): void => stash.write(viewer.token);
viewer.join(introduction, stash.read());
stash.write(undefined);
window.addEventListener("pagehide", stow);
document.addEventListener("visibilitychange", () => (document.hidden ? stow() : stash.write(undefined)));

document.addEventListener("visibilitychange", keepAwake);
keepAwake();
