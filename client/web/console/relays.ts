// This panel lists the relays of a server that has a broker.

import type { RelayReport, Status } from "./api";
import { type Badge, byId, figureCell, KeyedList, make, type Row, setText, showBadge } from "./dom";
import { count, duration, plural } from "./format";

const SILENT_SECONDS = 1.5;
const BUSY_SHARE = 0.85;

function stateOf({ silence, cpu }: RelayReport): Badge {
  if (silence > SILENT_SECONDS) return ["silent", "bad"];
  return cpu > BUSY_SHARE ? ["busy", "warn"] : ["live", "good"];
}

function makeRow(): Row<RelayReport> {
  const [url, about, badge] = [make("strong"), make("small"), make("span")];
  const [clients, cpu, gaps] = ["Clients", "CPU", "Gaps"].map(figureCell);
  const update = (relay: RelayReport): void => {
    setText(url, relay.url);
    setText(about, `${relay.id.slice(-6)} · up ${duration(relay.uptime)} · ${plural(relay.skips, "skip")}`);
    showBadge(badge, stateOf(relay));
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
    showBadge(byId("broker"), broker.connected ? ["broker connected", "good"] : ["no broker", "bad"]);
    this.rows.show(broker.relays);
    byId("relay-table").hidden = broker.relays.length === 0;
    byId("no-relays").hidden = broker.relays.length > 0;
  }
}
