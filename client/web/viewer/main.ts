import type { Introduction } from "../protocol/messages";
import { StoredText } from "./storage";
import { Viewer } from "./viewer";

/** The bundler defines this constant. */
declare const SCENECAST_VERSION: string;

/** The first pattern that matches names the browser, since each user agent also claims to be the browsers after it. */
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

/** Returns the secret from which the server derives `client.uid`. It is made on the first visit. */
function deviceSecret(): string {
  const stored = new StoredText("localStorage", "secret");
  const secret = stored.read() || crypto.getRandomValues(new Uint32Array(4)).join("-");
  stored.write(secret);
  return secret;
}

function introduce(): Introduction {
  const { screen, key, ...params } = Object.fromEntries(new URLSearchParams(location.search));
  const about = { device: describeDevice(), version: SCENECAST_VERSION, lang: navigator.language };
  return { screen, key, params, secret: deviceSecret(), ...about };
}

/** Browsers offer the wake lock only over https, and release it whenever the page is hidden. */
function keepAwake(): void {
  if (!document.hidden && "wakeLock" in navigator) navigator.wakeLock.request("screen").catch(() => undefined);
}

const introduction = introduce();
// Only a screen can be transparent, so a visitor's page is dark from the start.
if (introduction.screen) document.title = `${introduction.screen} · scenecast`;
else document.body.classList.add("opaque");
const viewer = new Viewer(document.body, { preview: false });

// The token is stored only while the page is out of sight, when a reload or the system may end it. A duplicate of a
// visible tab then finds none, and becomes a client of its own.
const savedToken = new StoredText("sessionStorage", `resume ${location.search}`);
const saveToken = (): void => savedToken.write(viewer.token);
viewer.join(introduction, savedToken.read());
savedToken.write(undefined);
window.addEventListener("pagehide", saveToken);
document.addEventListener("visibilitychange", () => (document.hidden ? saveToken() : savedToken.write(undefined)));

document.addEventListener("visibilitychange", keepAwake);
keepAwake();
