// Usage: node driver.mjs CHROMIUM
// Lends playwright-core to the Python tests. Each line on stdin is a call, [tab, method, ...arguments], and is answered by
// one on stdout. A method is one of `own` below, or else one of Playwright's Page.

import { createInterface } from "node:readline";
import { webPackage } from "./packages.mjs";

const PATIENCE_MS = 60_000;

const browser = await webPackage("playwright-core").chromium.launch({
  executablePath: process.argv[2],
  args: [
    "--disable-quic",
    // The address bar is a web page of its own, which costs a second of CPU for each window.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,HttpsUpgrades,Translate",
    "--enable-unsafe-swiftshader",
    "--no-proxy-server",
    // Pages from this name are no secure context, like those from a server on a LAN. No other name resolves.
    "--host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
const tabs = [];

async function open(options) {
  const page = await (await browser.newContext({ ignoreHTTPSErrors: true, ...options })).newPage();
  const log = { errors: [], urls: [] };
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => log.errors.push(error.stack));
  page.on("console", (line) => /scenecast|INVALID_|Content Security/.test(line.text()) && log.errors.push(line.text()));
  page.on("request", (request) => log.urls.push(request.url()));
  page.on("websocket", (socket) => log.urls.push(socket.url()));
  page.on("dialog", (dialog) => dialog.accept());
  return tabs.push({ page, log, devtools: await page.context().newCDPSession(page) }) - 1;
}

const own = {
  open: (_, options) => open(options),
  close: ({ page }) => page.context().close(),
  log: ({ log }) => log,
  devtools: ({ devtools }, method, parameters) => devtools.send(method, parameters),
  goto: async ({ page }, url) => (await page.goto(url))?.status(),
  reload: async ({ page }) => (await page.reload()).status(),
  addInitScript: async ({ page }, script) => void (await page.addInitScript(script)),
  screenshot: async ({ page }, options) => (await page.screenshot(options)).toString("base64"),
  keyboard: ({ page }, method, text) => page.keyboard[method](text),
  waitFor: ({ page }, selector, options) => page.locator(selector).first().waitFor(options),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [index, method, ...rest] = JSON.parse(line);
  try {
    const value = await (own[method] ? own[method](tabs[index], ...rest) : tabs[index].page[method](...rest));
    console.log(JSON.stringify({ value: value ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
await browser.close();
