// This panel shows the figures at the top, the plots, the script errors and the join code.

import { QR_MARGIN } from "../protocol/props";
import type { ClientList, ErrorReport, Sample, Status } from "./api";
import { byId, KeyedList, make, type Row, setText } from "./dom";
import { ago, byteRate, count, duration, milliseconds, plural, UNKNOWN } from "./format";

const PLOT_SECONDS = 120;

function tile(id: string, value: string, note: string, alarm = false): void {
  const [, figure, small] = byId(id).children;
  setText(figure, value);
  setText(small, note);
  byId(id).classList.toggle("bad", alarm);
}

/** Returns the first of 1, 2, 5, 10, 20... that holds the value. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/** Fills one of the page's plots, whose drawing is 100 units square: the first series as an area, the other a line. */
function plot(
  id: string,
  history: Sample[],
  series: ((sample: Sample) => number)[],
  least: number,
  label: (value: number) => string,
): void {
  const top = roundUp(Math.max(least, ...series.flatMap((read) => history.map(read))));
  const end = history[history.length - 1]?.time ?? 0;
  // A young server's few samples still fill a good part of the plot.
  const span = Math.min(Math.max(end - (history[0]?.time ?? 0), 20), PLOT_SECONDS);
  const shown = history.filter(({ time }) => end - time <= span);
  const x = ({ time }: Sample): string => (100 - (100 * (end - time)) / span).toFixed(2);
  const [first, second] = series.map((read) =>
    shown.map((sample) => `${x(sample)},${(100 - (100 * read(sample)) / top).toFixed(2)}`).join(" "),
  );
  const [area, line, other] = byId(id).querySelectorAll("polyline");
  area.setAttribute("points", shown.length > 0 ? `${x(shown[0])},100 ${first} 100,100` : "");
  line.setAttribute("points", first);
  other.setAttribute("points", second);
  setText(byId(`${id}-top`), label(top));
  setText(byId(`${id}-span`), `${duration(Math.round(span))} ago`);
}

function showJoin({ url, qr }: Status["join"]): void {
  const link = byId<HTMLAnchorElement>("join-url");
  if (link.textContent === url) return;
  link.textContent = url;
  if (/^https?:\/\//i.test(url)) link.href = url;
  const side = (qr?.length ?? 0) + 2 * QR_MARGIN;
  const modules = (qr ?? []).flatMap((row, y) => [...row].map((bit, x) => (bit === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  byId("qr").setAttribute("viewBox", `${-QR_MARGIN} ${-QR_MARGIN} ${side} ${side}`);
  byId("qr").toggleAttribute("hidden", !qr);
  byId("qr-modules").setAttribute("d", modules.join(""));
  byId("join-local").hidden = !/^https?:\/\/(127\.|localhost[:/]|\[::1\])/.test(url);
}

export class HealthPanel {
  private now = 0;
  private readonly errors = new KeyedList<ErrorReport>(
    byId("errors"),
    ({ id }) => String(id),
    () => this.makeError(),
  );

  show(status: Status, { screens, connected, away }: ClientList): void {
    const { history, hz } = status;
    const last: Sample | undefined = history[history.length - 1];
    const missing = screens.filter((screen) => screen.missing).length;
    const screensNote = missing > 0 ? `${missing} missing` : screens.length > 0 ? "all present" : "none declared";
    this.now = status.now;
    setText(byId("about"), `${status.version} · up ${duration(status.uptime)}`);
    tile("tile-screens", `${screens.length - missing} / ${screens.length}`, screensNote, missing > 0);
    tile("tile-clients", count(connected), `${count(away)} away`);
    tile("tile-nodes", count(status.nodes), `at ${hz} Hz`);
    tile(
      "tile-tick",
      milliseconds(last?.tick_ms ?? null),
      plural(status.overruns, "overrun"),
      last?.tick_ms > 1000 / hz,
    );
    tile("tile-traffic", last ? byteRate(last.bytes_sent) : UNKNOWN, last ? `${byteRate(last.bytes_received)} in` : "");
    const errors = status.script_errors + status.failed_reloads;
    const errorsNote = status.failed_reloads > 0 ? plural(status.failed_reloads, "failed reload") : "since the start";
    tile("tile-errors", count(errors), errorsNote, errors > 0);
    plot("plot-tick", history, [(s) => s.tick_ms, (s) => s.tick_max_ms], 0.1, milliseconds);
    plot("plot-traffic", history, [(s) => s.bytes_sent, (s) => s.bytes_received], 1000, byteRate);
    showJoin(status.join);
    this.errors.show(status.errors);
    byId("errors-panel").hidden = status.errors.length === 0;
    byId("reload-failure").hidden = status.reload_error === null;
    setText(byId("reload-error"), status.reload_error?.split("\n")[0] ?? "");
  }

  private makeError(): Row<ErrorReport> {
    const [headline, when, traceback] = [make("span"), make("small"), make("pre")];
    const summary = make("summary", "", headline, when);
    const element = make("details", "error", summary, traceback);
    const update = (error: ErrorReport): void => {
      const [first, ...trace] = error.message.split("\n");
      setText(headline, first);
      setText(traceback, trace.join("\n") || "No traceback.");
      const parts = [error.kind === "reload" && "reload failed", error.count > 1 && `${count(error.count)} times`];
      setText(when, [...parts, ago(error.time, this.now)].filter(Boolean).join(" · "));
    };
    return { element, update };
  }
}
