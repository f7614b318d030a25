// This file wraps the parts of the HTTP API that the console uses. docs/http.md describes them.

export interface ClientReport {
  id: number;
  screen: string | null;
  stage: string | null;
  device: string;
  version: string;
  address: string;
  params: Record<string, string>;
  width: number | null;
  height: number | null;
  away: boolean;
  ready: boolean;
  hidden: boolean;
  behind: boolean;
  last_seen: number;
  rtt_ms: number | null;
  fps: number | null;
  asset_errors: number;
  desyncs: number;
}

export interface ScreenReport {
  name: string;
  stage: string | null;
  width: number;
  height: number;
  rotate: number;
  missing: boolean;
  clients: number[];
  last_seen: number | null;
}

export interface ClientList {
  now: number;
  clients: ClientReport[];
  screens: ScreenReport[];
}

export interface Sample {
  time: number;
  tick_ms: number;
  tick_max_ms: number;
  bytes_sent: number;
  bytes_received: number;
}

export interface ErrorReport {
  time: number;
  count: number;
  kind: string;
  message: string;
}

export interface Status {
  now: number;
  version: string;
  hz: number;
  tick: number;
  uptime: number;
  nodes: number;
  clients: number;
  overruns: number;
  script_errors: number;
  join: { url: string; qr: string[] | null };
  history: Sample[];
  errors: ErrorReport[];
}

export interface NodeReport {
  kind: string;
  name?: string;
  children?: NodeReport[];
  [property: string]: unknown;
}

export interface SceneReport {
  truncated: boolean;
  stages: NodeReport[];
}

const TIMEOUT_MS = 8000;
const RELOAD_TIMEOUT_MS = 120_000;

/** An answer from the server that has an error status. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class Api {
  constructor(readonly token: string) {}

  status(): Promise<Status> {
    return this.request("GET", "status");
  }

  clients(): Promise<ClientList> {
    return this.request("GET", "clients");
  }

  scene(): Promise<SceneReport> {
    return this.request("GET", "scene");
  }

  /** Flashes the name on one screen or one client, or on every screen if the target names neither. */
  identify(target: { screen?: string; client?: number }): Promise<{ clients: number }> {
    return this.request("POST", "identify", target);
  }

  kick(client: number): Promise<void> {
    return this.request("POST", `clients/${client}/kick`, {});
  }

  reload(): Promise<void> {
    return this.request("POST", "reload", {}, RELOAD_TIMEOUT_MS);
  }

  private async request<T>(method: string, route: string, body?: object, timeoutMs = TIMEOUT_MS): Promise<T> {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), timeoutMs);
    // A header is bytes, so a token with accents goes as its UTF-8.
    const token = String.fromCharCode(...new TextEncoder().encode(this.token));
    try {
      const response = await fetch(`api/v1/${route}`, {
        method,
        headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) },
        body: body && JSON.stringify(body),
        cache: "no-store",
        signal: abort.signal,
      });
      if (response.ok) return (response.status === 204 ? undefined : await response.json()) as T;
      const answer = (await response.json().catch(() => ({}))) as { error?: string };
      throw new ApiError(response.status, answer.error ?? `The server answered ${response.status}.`);
    } finally {
      clearTimeout(timer);
    }
  }
}

export function describeFailure(error: unknown): string {
  return error instanceof ApiError ? error.message : "The server does not answer.";
}
