import { StoredText } from "../viewer/storage";
import { Api, ApiError, describeFailure } from "./api";
import { byId, setText, showBadge, type Tone } from "./dom";
import { EditorPanels } from "./editor";
import { OperatorPanels } from "./operator";

const POLL_MS = 1000;
const TOKEN_CHANGED =
  "The server no longer takes this token. It has probably restarted and made a new one, which is in its log.";

const savedToken = new StoredText("sessionStorage", "control token");
const lockReason = new StoredText("sessionStorage", "lock reason");

function lock(reason?: string): void {
  savedToken.write(undefined);
  lockReason.write(reason);
  location.reload();
}

function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

class Console {
  private readonly editor: EditorPanels;
  private operator: OperatorPanels | undefined;
  private role: "operator" | "editor" | undefined;

  constructor(private readonly api: Api) {
    this.editor = new EditorPanels(api);
    byId("lock").addEventListener("click", () => lock());
    document.addEventListener("visibilitychange", () => this.showPaused());
  }

  async poll(): Promise<void> {
    try {
      if (!document.hidden) {
        await this.refresh();
        this.showConnection("live", "good");
      }
    } catch (error) {
      if (hasStatus(error, 401)) return lock(TOKEN_CHANGED);
      this.showConnection("no answer", "bad");
    }
    this.showPaused();
    setTimeout(() => void this.poll(), POLL_MS);
  }

  private async refresh(): Promise<void> {
    this.role ??= await this.findRole();
    byId("desk").className = this.role;
    if (this.role === "operator") this.operator ??= new OperatorPanels(this.api);
    await Promise.all([this.operator?.refresh(), this.editor.refresh()]);
  }

  private async findRole(): Promise<"operator" | "editor"> {
    try {
      await this.api.status();
      return "operator";
    } catch (error) {
      if (hasStatus(error, 403)) return "editor";
      throw error;
    }
  }

  /** A hidden tab does not poll, so it is no longer live. It does not forget that the server gave no answer. */
  private showPaused(): void {
    if (document.hidden && byId("contact").textContent === "live") this.showConnection("paused", "");
  }

  /** Dims the panels unless they are live, so that old figures do not look current. */
  private showConnection(state: string, tone: Tone): void {
    showBadge(byId("contact"), [state, tone]);
    byId("panels").classList.toggle("stale", state !== "live");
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
  setText(byId("gate-error"), lockReason.read() ?? "");
  lockReason.write(undefined);
  field.focus();
  byId("gate").addEventListener("submit", async (event) => {
    event.preventDefault();
    const token = field.value.trim();
    unlock.disabled = true;
    try {
      await new Api(token).controls();
      open(token);
    } catch (error) {
      setText(byId("gate-error"), hasStatus(error, 401) ? "That is not this server's token." : describeFailure(error));
      unlock.disabled = false;
    }
  });
}

const token = savedToken.read();
if (token) open(token);
else ask();
