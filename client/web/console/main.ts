import { TabStorage } from "../viewer/tab-storage";
import { Api, ApiError, describeFailure } from "./api";
import { ClientsPanel } from "./clients";
import { byId, setText } from "./dom";
import { plural } from "./format";
import { HealthPanel } from "./health";
import { Preview } from "./preview";
import { TreePanel } from "./tree";

const POLL_MS = 1000;
const TOAST_MS = 5000;
/** The server builds the tree between two ticks, so a larger one is fetched only on request. */
const MAX_POLLED_NODES = 1000;

const savedToken = new TabStorage("control token");

function lock(): void {
  savedToken.write(undefined);
  location.reload();
}

class Console {
  private readonly health = new HealthPanel();
  private readonly tree = new TreePanel();
  private readonly preview: Preview;
  private readonly clients = new ClientsPanel({
    preview: (screen) => {
      this.preview.watch(screen);
      this.preview.reveal();
    },
    identify: (target) => this.identify(target),
    kick: (id) => this.confirmed(`Kick client #${id}?`, () => this.api.kick(id), `Kicked #${id}.`),
  });
  private treeWanted = true;
  private toastTimer = 0;

  constructor(private readonly api: Api) {
    this.preview = new Preview(api.token);
    byId("lock").addEventListener("click", lock);
    byId("identify-all").addEventListener("click", () => this.identify({}));
    byId("reload").addEventListener("click", () =>
      this.confirmed("Run the scene afresh on every screen?", () => api.reload(), "Reloaded."),
    );
    byId("tree-refresh").addEventListener("click", () => {
      this.treeWanted = true;
    });
  }

  async poll(): Promise<void> {
    try {
      if (!document.hidden) await this.refresh();
      this.showConnection(true);
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) return lock();
      this.showConnection(false);
    }
    setTimeout(() => void this.poll(), POLL_MS);
  }

  private async refresh(): Promise<void> {
    const [status, clientList] = await Promise.all([this.api.status(), this.api.clients()]);
    this.health.show(status, clientList);
    this.clients.show(clientList);
    this.preview.offer(clientList.screens);
    byId("tree-refresh").hidden = status.nodes <= MAX_POLLED_NODES;
    if (this.treeWanted || status.nodes <= MAX_POLLED_NODES) this.tree.show(await this.api.scene());
    this.treeWanted = false;
  }

  /** Dims the panels while the server does not answer, so that old figures do not look current. */
  private showConnection(live: boolean): void {
    byId("contact").className = `badge ${live ? "good" : "bad"}`;
    setText(byId("contact"), live ? "live" : "no answer");
    byId("panels").classList.toggle("stale", !live);
  }

  private identify(target: { screen?: string; client?: number }): void {
    this.report(this.api.identify(target).then(({ clients }) => `Flashing on ${plural(clients, "display")}.`));
  }

  private confirmed(question: string, act: () => Promise<void>, done: string): void {
    if (confirm(question)) this.report(act().then(() => done));
  }

  private report(outcome: Promise<string>): void {
    outcome.then(
      (text) => this.toast(text, ""),
      (error: unknown) => this.toast(describeFailure(error).split("\n")[0], "bad"),
    );
  }

  private toast(text: string, tone: string): void {
    const toast = Object.assign(byId("toast"), { textContent: text, className: tone, hidden: false });
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => toast.toggleAttribute("hidden", true), TOAST_MS);
  }
}

function open(token: string): void {
  savedToken.write(token);
  byId("gate").remove();
  byId("desk").hidden = false;
  void new Console(new Api(token)).poll();
}

function ask(): void {
  const [field, unlock] = [byId<HTMLInputElement>("token"), byId<HTMLButtonElement>("unlock")];
  byId("gate").hidden = false;
  field.focus();
  byId("gate").addEventListener("submit", async (event) => {
    event.preventDefault();
    const token = field.value.trim();
    unlock.disabled = true;
    try {
      await new Api(token).status();
      open(token);
    } catch (error) {
      const wrong = error instanceof ApiError && error.status === 401;
      setText(byId("gate-error"), wrong ? "That is not this server's token." : describeFailure(error));
      unlock.disabled = false;
    }
  });
}

const token = savedToken.read();
if (token) open(token);
else ask();
