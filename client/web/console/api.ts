// This file wraps the parts of the HTTP API that the console uses. docs/http.md describes them.

export interface BanReport {
  uid: string;
  reason: string;
  seconds_left: number;
}

export interface ClientReport {
  id: number;
  screen: string | null;
  stage: string | null;
  device: string;
  version: string;
  features: string[];
  missing_features: string[];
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
  connected: number;
  away: number;
  clients: ClientReport[];
  /** This is null unless the limit left some clients out. */
  next: number | null;
  screens: ScreenReport[];
}

export const NO_CLIENTS: ClientList = { now: 0, connected: 0, away: 0, clients: [], next: null, screens: [] };

export interface Sample {
  time: number;
  tick_ms: number;
  tick_max_ms: number;
  bytes_sent: number;
  bytes_received: number;
}

export interface ErrorReport {
  id: number;
  time: number;
  count: number;
  kind: string;
  message: string;
}

export interface RelayReport {
  id: string;
  url: string;
  clients: number;
  uptime: number;
  /** The server has not heard the relay for this many seconds. */
  silence: number;
  cpu: number;
  skips: number;
  gaps: number;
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
  reloads: number;
  failed_reloads: number;
  /** This is null unless the latest reload failed. */
  reload_error: string | null;
  join: { url: string; qr: string[] | null };
  /** This is null if the server runs without --nats. */
  broker: { connected: boolean; relays: RelayReport[] } | null;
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

export interface LibraryFile {
  name: string;
  path: string;
  kind: "picture" | "video" | "sound";
  bytes: number;
  modified: number;
  width?: number;
  height?: number;
  duration?: number;
  /** This says why some viewers cannot play the file. */
  warning?: string;
}

export interface LibraryList {
  files: LibraryFile[];
  max_bytes: number;
  /** This is false if the server has no state folder. */
  lasting: boolean;
}

export interface PlaylistItem {
  file: string;
  seconds?: number;
  days?: string;
  from?: string;
  to?: string;
  start?: string;
  finish?: string;
}

export interface Control {
  name: string;
  kind: "button" | "download" | "text" | "number" | "toggle" | "choice" | "color" | "media" | "playlist" | "csv";
  label: string;
  value?: unknown;
  default?: unknown;
  help?: string;
  group?: string;
  confirm?: string;
  file?: string;
  lines?: number;
  min?: number;
  max?: number;
  step?: number;
  accept?: string;
  choices?: (string | number | { value: string | number; label: string })[];
}

const TIMEOUT_MS = 8000;
const LONG_TIMEOUT_MS = 120_000;

/** An ApiError is an answer from the server that has an error status. */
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

  clients(query: string): Promise<ClientList> {
    return this.request("GET", `clients?${query}`);
  }

  scene(): Promise<SceneReport> {
    return this.request("GET", "scene");
  }

  /** Flashes the name on one screen or one client, or on every screen if the target names neither. */
  identify(target: { screen?: string; client?: number }): Promise<{ clients: number }> {
    return this.request("POST", "identify", target);
  }

  kick(client: number, banSeconds?: number): Promise<void> {
    return this.request("POST", `clients/${client}/kick`, { ban: banSeconds });
  }

  bans(): Promise<{ bans: BanReport[] }> {
    return this.request("GET", "bans");
  }

  liftBan(uid: string): Promise<void> {
    return this.request("DELETE", `bans/${uid}`);
  }

  reload(): Promise<void> {
    return this.request("POST", "reload", {}, LONG_TIMEOUT_MS);
  }

  capture(client: number): Promise<Blob> {
    return this.file(`clients/${client}/capture`);
  }

  controls(): Promise<{ controls: Control[] }> {
    return this.request("GET", "controls");
  }

  /** A button takes no value, and null restores a control's default. */
  setControl(name: string, value: unknown): Promise<void> {
    return this.request("PUT", `controls/${encodeURIComponent(name)}`, value);
  }

  controlFile(name: string): Promise<Blob> {
    return this.file(`controls/${encodeURIComponent(name)}`);
  }

  media(): Promise<LibraryList> {
    return this.request("GET", "media");
  }

  original(name: string): Promise<Blob> {
    return this.file(mediaRoute(name));
  }

  thumbnail(name: string): Promise<Blob> {
    return this.file(`${mediaRoute(name)}?thumbnail`);
  }

  deleteMedia(name: string): Promise<void> {
    return this.request("DELETE", mediaRoute(name), undefined, LONG_TIMEOUT_MS);
  }

  /** This uses XMLHttpRequest, because fetch does not report the progress of an upload. */
  upload(file: File, showProgress: (fraction: number) => void, signal: AbortSignal): Promise<LibraryFile> {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `api/v1/${mediaRoute(file.name)}`);
      request.setRequestHeader("Authorization", this.authorization);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded, total }) => showProgress(loaded / total);
      request.onloadend = () => {
        const { status, response } = request;
        if (status >= 200 && status < 300) resolve(response);
        else reject(new ApiError(status, response?.error ?? explainUploadFailure(status)));
      };
      signal.addEventListener("abort", () => request.abort());
      request.send(file);
    });
  }

  /** A header is bytes, so a token with accents goes as its UTF-8. */
  private get authorization(): string {
    return `Bearer ${String.fromCharCode(...new TextEncoder().encode(this.token))}`;
  }

  private async file(route: string): Promise<Blob> {
    return (await this.send(route, {})).blob();
  }

  private async request<T>(method: string, route: string, body?: unknown, timeoutMs = TIMEOUT_MS): Promise<T> {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), timeoutMs);
    try {
      const response = await this.send(route, { method, body: JSON.stringify(body), signal: abort.signal });
      return (response.status === 204 ? undefined : await response.json()) as T;
    } finally {
      clearTimeout(timer);
    }
  }

  private async send(route: string, options: RequestInit): Promise<Response> {
    const headers = { Authorization: this.authorization, ...(options.body && { "Content-Type": "application/json" }) };
    const response = await fetch(`api/v1/${route}`, { ...options, headers, cache: "no-store" });
    if (response.ok) return response;
    const answer = (await response.json().catch(() => ({}))) as { error?: string };
    throw new ApiError(response.status, answer.error ?? `The server answered ${response.status}.`);
  }
}

function mediaRoute(name: string): string {
  return `media/${encodeURIComponent(name)}`;
}

/** Explains a failure that came with no message from the server. */
function explainUploadFailure(status: number): string {
  if (status === 413) return "A proxy in front of the server does not take a file this large.";
  return status ? `The server answered ${status}.` : "The upload was cut off. Check the connection, and try again.";
}

export function describeFailure(error: unknown): string {
  return error instanceof ApiError ? error.message : "The server does not answer.";
}
