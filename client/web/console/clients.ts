// This panel shows a card for each screen and a table of the clients.

import { type ClientList, type ClientReport, NO_CLIENTS, type ScreenReport } from "./api";
import { type Badge, button, byId, figureCell, KeyedList, make, type Row, setText, showBadge } from "./dom";
import { ago, byName, count, frameRate, milliseconds, size, UNKNOWN } from "./format";
import { matcherOf } from "./search";

export const MAX_ROWS = 100;
const MAX_FACT_LENGTH = 80;

export interface ClientActions {
  preview(screen: string): void;
  identify(target: { screen?: string; client?: number }): void;
  kick(client: ClientReport): void;
  ban(client: ClientReport): void;
}

interface ScreenCard {
  name: string;
  /** The declaration is absent if a viewer gives a name that the scene does not declare. */
  declared?: ScreenReport;
  viewers: ClientReport[];
}

function clientBadge(client: ClientReport): Badge {
  if (client.away) return ["away", "warn"];
  if (client.asset_errors > 0) return ["asset errors", "bad"];
  if (client.behind) return ["behind", "warn"];
  if (client.hidden) return ["hidden", "warn"];
  if (client.missing_features.length > 0) return ["old viewer", "warn"];
  return client.ready ? ["live", "good"] : ["loading", "warn"];
}

function screenBadge({ declared, viewers }: ScreenCard): Badge {
  if (!declared) return ["not declared", "warn"];
  if (declared.missing) return ["missing", "bad"];
  const states = viewers.map(clientBadge);
  return states.find(([, tone]) => tone !== "good") ?? ["live", "good"];
}

function cardsOf({ screens, clients }: ClientList): ScreenCard[] {
  const cards = new Map<string, ScreenCard>(
    screens.map((each) => [each.name, { name: each.name, declared: each, viewers: [] }]),
  );
  for (const client of clients) {
    if (!client.screen || client.away) continue;
    const card = cards.get(client.screen) ?? { name: client.screen, viewers: [] };
    card.viewers.push(client);
    // Any visitor can make names up, so only so many of those get a card.
    if (cards.size < screens.length + MAX_ROWS) cards.set(card.name, card);
  }
  return [...cards.values()].sort((a, b) => Number(!a.declared) - Number(!b.declared) || byName(a.name, b.name));
}

/** Picks the worst figure among the viewers of one screen. */
function worst(values: (number | null)[], pick: (a: number, b: number) => number): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? known.reduce((a, b) => pick(a, b)) : null;
}

function describeParams({ params }: ClientReport): string {
  return Object.entries(params)
    .map(([name, value]) => `${name}=${value}`)
    .join("  ");
}

function describeDevice(client: ClientReport): string {
  const lacks = client.missing_features.length > 0 && `lacks ${client.missing_features.join(", ")}`;
  return [client.device, size(client.width, client.height), client.address, lacks].filter(Boolean).join(" · ");
}

/** Says who a client is, in one line. Strangers choose these texts, so each is cut short. */
export function describeClient(client: ClientReport): string {
  const facts = [client.screen, describeParams(client), client.device, client.address];
  const known = facts.map((fact) => fact?.replace(/\s+/g, " ").slice(0, MAX_FACT_LENGTH)).filter(Boolean);
  return `#${client.id}${known.length > 0 ? ` (${known.join(", ")})` : ""}`;
}

/**
 * A viewer that draws nothing reports no frame rate. It still reports its round trip, which tells it from one that has
 * not reported yet.
 */
function fpsOf({ fps, rtt_ms, device, away, hidden }: ClientReport): number | null {
  if (away || hidden) return null;
  return fps ?? (rtt_ms === null || device === "bot" ? null : 0);
}

export class ClientsPanel {
  private list = NO_CLIENTS;
  /** In a crowd, the server does the filtering, and these are the first clients that it found. */
  private matches: ClientList | undefined;
  private readonly filter = byId<HTMLInputElement>("filter");
  private readonly cards = new KeyedList<ScreenCard>(
    byId("screens"),
    ({ name }) => name,
    (card) => this.makeCard(card),
  );
  private readonly rows = new KeyedList<ClientReport>(
    byId("clients"),
    ({ id }) => String(id),
    (client) => this.makeRow(client),
  );

  constructor(private readonly actions: ClientActions) {
    this.filter.addEventListener("input", () => this.showClients());
  }

  get search(): string {
    return this.filter.value.trim();
  }

  show(list: ClientList, matches?: ClientList): void {
    this.list = list;
    this.matches = matches;
    const cards = cardsOf(list);
    this.cards.show(cards);
    byId("no-screens").hidden = cards.length > 0;
    byId("identify-all").hidden = cards.length === 0;
    this.showClients();
  }

  private showClients(): void {
    const wanted = this.search;
    const matches = matcherOf(wanted);
    const words = (c: ClientReport): string =>
      `#${c.id} ${c.screen ?? ""} ${clientBadge(c)[0]} ${describeDevice(c)} ${describeParams(c)}`;
    const found = this.matches?.clients ?? this.list.clients.filter((client) => matches(words(client)));
    this.rows.show(found.slice(0, MAX_ROWS));
    byId("client-table").hidden = found.length === 0;
    const total = this.matches && !wanted ? this.list.connected + this.list.away : found.length;
    const known = total > MAX_ROWS ? `And ${count(total - MAX_ROWS)} more. Filter to find them.` : "";
    const more = wanted && this.matches?.next ? "More clients match. Add a word to find them." : known;
    setText(byId("clients-note"), found.length > 0 ? more : wanted ? "No client matches." : "Nobody has joined.");
  }

  private makeCard({ name }: ScreenCard): Row<ScreenCard> {
    const [badge, about] = [make("span"), make("p", "muted")];
    const facts = ["Last seen", "Round trip", "Frame rate", "Asset errors"].map((label) => ({
      label,
      value: make("dd"),
    }));
    const preview = button("Preview", () => this.actions.preview(name));
    const flash = button("Flash name", () => this.actions.identify({ screen: name }));
    const element = make(
      "article",
      "",
      make("header", "", make("h3", "", name), badge),
      about,
      make("dl", "", ...facts.map(({ label, value }) => make("div", "", make("dt", "", label), value))),
      make("footer", "", preview, flash),
    );
    const update = (card: ScreenCard): void => {
      const { declared, viewers } = card;
      const state = screenBadge(card);
      const rtts = viewers.map((viewer) => viewer.rtt_ms);
      const rates = viewers.map(fpsOf);
      showBadge(badge, state);
      element.className = `screen ${state[1]}`;
      const parts = declared ? [size(declared.width, declared.height), declared.stage] : ["Unknown to the scene"];
      setText(about, [...parts, viewers.length > 1 && `${viewers.length} viewers`].filter(Boolean).join(" · "));
      setText(facts[0].value, ago(declared ? declared.last_seen : viewers[0].last_seen, this.list.now));
      setText(facts[1].value, milliseconds(worst(rtts, Math.max)));
      setText(facts[2].value, frameRate(worst(rates, Math.min)));
      setText(facts[3].value, viewers.length > 0 ? count(viewers.reduce((n, v) => n + v.asset_errors, 0)) : UNKNOWN);
      flash.disabled = viewers.length === 0;
      preview.disabled = !declared;
    };
    return { element, update };
  }

  private makeRow(first: ClientReport): Row<ClientReport> {
    const { id } = first;
    let latest = first;
    const [name, device, params, badge] = [make("strong"), make("small"), make("small", "params"), make("span")];
    const [seen, rtt, fps] = ["Last seen", "Round trip", "Frame rate"].map(figureCell);
    const flash = button("Flash", () => this.actions.identify({ client: id }));
    const kick = button("Kick", () => this.actions.kick(latest), "danger");
    const ban = button("Ban", () => this.actions.ban(latest), "danger");
    const who = make("td", "who", name, device, params);
    const element = make(
      "tr",
      "",
      who,
      make("td", "state", badge),
      seen,
      rtt,
      fps,
      make("td", "actions", flash, kick, ban),
    );
    const update = (client: ClientReport): void => {
      setText(name, client.screen ? `#${id} · ${client.screen}` : `#${id}`);
      latest = client;
      setText(device, describeDevice(client));
      device.title = `Features: ${client.features.join(", ") || "none beyond release 1.0"}`;
      setText(params, describeParams(client));
      showBadge(badge, clientBadge(client));
      setText(seen, ago(client.last_seen, this.list.now));
      setText(rtt, milliseconds(client.rtt_ms));
      setText(fps, frameRate(fpsOf(client)));
      flash.disabled = client.away;
    };
    return { element, update };
  }
}
