const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const SLOW_RETRY_MS = 8000;
const CONNECT_MS = 10_000;
const SILENCE_MS = 5000;
const LONGEST_SILENCE_MS = 80_000;
/** After a sleep, a connection that may have died meanwhile has this long to show that it lives. */
const WAKING_MS = 1000;

export interface Socket {
  send(data: Uint8Array<ArrayBuffer>): void;
  /** Nothing more is reported of it afterwards. */
  close(): void;
}

export interface SocketEvents {
  opened(now: number): void;
  received(data: Uint8Array, now: number): void;
  closed(code: number, reason: string, now: number): void;
}

export type Dial = (events: SocketEvents) => Socket;

/** Why the server closed the connection, in its own words. */
export interface CloseReason {
  code: number;
  reason: string;
}

/** Keeps one socket open for ever. It trusts what arrives, not the socket's state. */
export class Connection {
  /** Stays until the server lets it in again. */
  refusal: CloseReason | undefined;
  private socket: Socket | undefined;
  private open = false;
  private welcomed = false;
  /** With a socket, when to give it up; without one, when to dial. */
  private deadline = 0;
  private silenceMs = SILENCE_MS;
  private failures = 0;

  constructor(
    private readonly dial: Dial,
    private readonly events: Omit<SocketEvents, "closed">,
    private readonly random: () => number,
  ) {}

  get online(): boolean {
    return this.welcomed;
  }

  get ended(): boolean {
    return this.deadline === Infinity;
  }

  /** When `poll` next has something to do. */
  get due(): number {
    return this.deadline;
  }

  poll(now: number): void {
    if (now < this.deadline) return;
    if (this.socket) {
      // A browser shows nothing of a message until it is whole, so a large key frame on a slow line looks like silence.
      if (this.open) this.silenceMs = Math.min(2 * this.silenceMs, LONGEST_SILENCE_MS);
      this.drop(now);
      if (now < this.deadline) return;
    }
    this.deadline = now + CONNECT_MS;
    this.socket = this.dial({
      opened: (at) => {
        this.open = true;
        this.events.opened(at);
      },
      received: (data, at) => {
        this.deadline = at + this.silenceMs;
        this.events.received(data, at);
      },
      closed: (code, reason, at) => this.drop(at, { code, reason }),
    });
  }

  send(data: Uint8Array<ArrayBuffer>): void {
    if (this.open) this.socket?.send(data);
  }

  welcome(): void {
    this.welcomed = true;
    this.refusal = undefined;
  }

  /** The connection has done its job for a while, so the next trouble starts from a clean record. */
  prove(): void {
    this.failures = 0;
    this.silenceMs = SILENCE_MS;
  }

  /** The device woke, or found a network: what it knew of the connection is stale. */
  wake(now: number): void {
    if (this.ended) return;
    this.failures = 0;
    this.deadline = this.socket ? now + WAKING_MS : now;
  }

  /** Hangs up, and plans the next try by the server's code, if it gave one. */
  drop(now: number, bye?: CloseReason): void {
    const advice = Math.floor((bye?.code ?? 0) / 100);
    const backoff = this.failures === 0 ? 0 : Math.min(FIRST_RETRY_MS * 2 ** (this.failures - 1), LONGEST_RETRY_MS);
    // A whole wall loses its server at once, and should not come back in step.
    const wait = (advice === 41 ? SLOW_RETRY_MS : backoff) * (0.5 + this.random() / 2);
    this.hangUp();
    this.failures++;
    this.refusal = advice === 41 || advice === 42 ? bye : undefined;
    if (advice !== 42) this.deadline = now + wait;
  }

  /** Stays away until `redial`. */
  hangUp(): void {
    this.socket?.close();
    this.socket = undefined;
    this.open = false;
    this.welcomed = false;
    this.deadline = Infinity;
  }

  redial(): void {
    this.hangUp();
    this.refusal = undefined;
    this.failures = 0;
    this.deadline = 0;
  }
}
