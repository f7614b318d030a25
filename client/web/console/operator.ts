// These are the panels that only the control token opens, and the actions that they offer.

import { type Api, ApiError, type ClientReport } from "./api";
import { BanList } from "./bans";
import { ClientsPanel, describeClient, MAX_ROWS } from "./clients";
import { byId, setText } from "./dom";
import { plural } from "./format";
import { HealthPanel } from "./health";
import { Preview } from "./preview";
import { RelaysPanel } from "./relays";
import { report } from "./toast";
import { TreePanel } from "./tree";

const BAN_SECONDS = 3600;
/** With more clients than this, the console no longer fetches them all. */
const CROWD = 2000;

export class OperatorPanels {
  private readonly health = new HealthPanel();
  private readonly relays = new RelaysPanel();
  private readonly tree: TreePanel;
  private readonly preview: Preview;
  private readonly clients = new ClientsPanel({
    preview: (screen) => this.preview.reveal(screen),
    identify: (target) => this.identify(target),
    kick: (client) => this.kick(client),
    ban: (client) => this.ban(client),
  });
  private readonly bans = new BanList((uid) => report(this.api.liftBan(uid).then(() => "The ban is lifted.")));

  constructor(private readonly api: Api) {
    this.preview = new Preview(api);
    this.tree = new TreePanel(api);
    byId("identify-all").addEventListener("click", () => this.identify({}));
    byId("reload").addEventListener("click", () => {
      if (confirm("Run the scene afresh on every screen?")) report(this.reload());
    });
  }

  async refresh(): Promise<void> {
    const [status, { bans }] = await Promise.all([this.api.status(), this.api.bans()]);
    const screens = await this.api.clients(`only=screens&limit=${CROWD}`);
    const crowded = screens.connected + screens.away > CROWD;
    const search = `limit=${MAX_ROWS}&search=${encodeURIComponent(this.clients.search)}`;
    const others = await this.api.clients(crowded ? search : `limit=${2 * CROWD}`);
    const clientList = crowded ? screens : others;
    this.health.show(status, clientList);
    this.relays.show(status.broker);
    this.clients.show(clientList, crowded ? others : undefined);
    this.bans.show(bans);
    this.preview.offer(clientList);
    await this.tree.refresh(status);
  }

  private async reload(): Promise<string> {
    const reload = byId<HTMLButtonElement>("reload");
    reload.disabled = true;
    setText(reload, "Reloading…");
    try {
      await this.api.reload();
      return "Reloaded.";
    } catch (error) {
      // The banner, which the status feeds, gives the scene's error and stays until a reload works.
      throw error instanceof ApiError && error.status === 422 ? new ApiError(422, "The reload failed.") : error;
    } finally {
      await this.refresh().catch(() => undefined);
      reload.disabled = false;
      setText(reload, "Reload");
    }
  }

  private identify(target: { screen?: string; client?: number }): void {
    report(this.api.identify(target).then(({ clients }) => `Flashing on ${plural(clients, "display")}.`));
  }

  private ban(client: ClientReport): void {
    const who = describeClient(client);
    if (confirm(`Kick ${who}, and refuse its device for an hour?`))
      report(this.api.kick(client.id, BAN_SECONDS).then(() => `Banned ${who}.`));
  }

  private kick(client: ClientReport): void {
    const who = describeClient(client);
    if (confirm(`Kick ${who}?`)) report(this.api.kick(client.id).then(() => `Kicked ${who}.`));
  }
}
