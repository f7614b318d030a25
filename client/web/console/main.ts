import { Stash } from "../viewer/stash";
import { Api, describeFailure, Refusal } from "./api";
import { AudiencePanel } from "./audience";
import { byId, setText } from "./dom";
import { plural } from "./format";
import { HealthPanel } from "./health";
import { Preview } from "./preview";
import { TreePanel } from "./tree";

const POLL_MS = 1000;
const TOAST_MS = 5000;
/** The server builds the tree between two ticks, so a larger one is fetched only on request. */
const MOST_POLLED_NODES = 1000;

const savedToken = new Stash("control token");

function lock(): void {
  savedToken.write(undefined);
  location.reload();
}

class Console {
  private readonly health = new HealthPanel();
  private readonly tree = new TreePanel();
  private readonly preview: Preview;
  private readonly audience = new AudiencePanel({
    preview: (screen) => {
      this.preview.watch(screen);
      this.preview.reveal();
    },
    identify: (whom) => this.identify(whom),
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
      this.showContact(true);
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) return lock();
      this.showContact(false);
    }
    setTimeout(() => void this.poll(), POLL_MS);
  }

  private async refresh(): Promise<void> {
    const [status, audience] = await Promise.all([this.api.status(), this.api.audience()]);
    this.health.show(status, audience);
    this.audience.show(audience);
    this.preview.offer(audience.screens);
    byId("tree-refresh").hidden = status.nodes <= MOST_POLLED_NODES;
    if (this.treeWanted || status.nodes <= MOST_POLLED_NODES) this.tree.show(await this.api.scene());
    this.treeWanted = false;
  }

  /** Old figures must not look current. */
  private showContact(live: boolean): void {
    byId("contact").className = `badge ${live ? "good" : "bad"}`;
    setText(byId("contact"), live ? "live" : "no answer");
    byId("panels").classList.toggle("stale", !live);
  }

  private identify(whom: { screen?: string; client?: number }): void {
    this.report(this.api.identify(whom).then(({ clients }) => `Flashing on ${plural(clients, "display")}.`));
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
      const wrong = error instanceof Refusal && error.status === 401;
      setText(byId("gate-error"), wrong ? "That is not this server's token." : describeFailure(error));
      unlock.disabled = false;
    }
  });
}

const token = savedToken.read();
if (token) open(token);
else ask();
