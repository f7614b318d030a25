import { describeFailure } from "./api";
import { byId } from "./dom";

const TOAST_MS = 5000;
let timer = 0;

function toast(text: string, tone: string): void {
  const element = Object.assign(byId("toast"), { textContent: text, className: tone, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => element.toggleAttribute("hidden", true), TOAST_MS);
}

/** Shows for a few seconds the text that an action resolves to, or why it failed. */
export function report(outcome: Promise<string>): void {
  outcome.then(
    (text) => toast(text, ""),
    (error: unknown) => toast(describeFailure(error).split("\n")[0], "bad"),
  );
}
