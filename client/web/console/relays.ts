// This panel lists the relays of a server that has a broker.

import type { RelayReport, Status } from "./api";
import { byId, KeyedList, make, type Row, setText } from "./dom";
import { count, duration, plural } from "./format";

const SILENT_SECONDS = 1.5;
const BUSY_SHARE = 0.85;

function stateOf({ silence, cpu }: RelayReport): [word: string, tone: string] {
  if (silence > SILENT_SECONDS) return ["silent", "bad"];
  return cpu > BUSY_SHARE ? ["busy", "warn"] : ["live", "good"];
}

function makeRow(): Row<RelayReport> {
  const [url, about, badge] = [make("strong"), make("small"), make("span")];
  const [clients, cpu, gaps] = ["Clients", "CPU", "Gaps"].map((label) => {
    const cell = make("td", "figure");
    cell.dataset.label = label;
    return cell;
  });
  const update = (relay: RelayReport): void => {
    const [word, tone] = stateOf(relay);
    setText(url, relay.url);
    setText(about, `${relay.id.slice(-6)} · up ${duration(relay.uptime)} · ${plural(relay.skips, "skip")}`);
    setText(badge, word);
    badge.className = `badge ${tone}`;
    setText(clients, count(relay.clients));
    setText(cpu, `${Math.round(100 * relay.cpu)}%`);
    setText(gaps, count(relay.gaps));
  };
  const element = make("tr", "", make("td", "who", url, about), make("td", "state", badge), clients, cpu, gaps);
  return { element, update };
}

export class RelaysPanel {
  private readonly rows = new KeyedList<RelayReport>(byId("relays"), ({ id }) => id, makeRow);

  show(broker: Status["broker"]): void {
    byId("relays-panel").hidden = !broker;
    if (!broker) return;
    setText(byId("broker"), broker.connected ? "broker connected" : "no broker");
    byId("broker").className = `badge ${broker.connected ? "good" : "bad"}`;
    this.rows.show(broker.relays);
    byId("relay-table").hidden = broker.relays.length === 0;
    byId("no-relays").hidden = broker.relays.length > 0;
  }
}
