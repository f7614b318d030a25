import {
  CONNECT_TIMEOUT_MS,
  FIRST_RECONNECT_MS,
  LONGEST_RECONNECT_MS,
  SILENCE_TIMEOUT_MS,
  SLOW_RECONNECT_MS,
  STEADY_CONNECTION_MS,
} from "../protocol/timing";
import { backoff } from "./backoff";

const LONGEST_SILENCE_MS = 80_000;
const BLOCKED_AFTER_FAILURES = 2;
/** After a sleep, a connection that may have died meanwhile has this long to show that it lives. */
const WAKING_MS = 1000;

export interface Socket {
  send(data: Uint8Array<ArrayBuffer>): void;
  /** Closes the socket, which reports no event afterwards. */
  close(): void;
}

export interface SocketEvents {
  opened(now: number): void;
  received(data: Uint8Array, now: number): void;
  closed(code: number, reason: string, now: number): void;
}

export type Dial = (events: SocketEvents) => Socket;

/** The server closed the connection with this code and reason. */
export interface CloseReason {
  code: number;
  reason: string;
}

/** A connection keeps one socket open, reconnecting as needed. It judges a socket by what arrives, not by its state. */
export class Connection {
  /** A refusal stays until the server admits the client again. */
  refusal: CloseReason | undefined;
  private socket: Socket | undefined;
  private open = false;
  private welcomedAt: number | undefined;
  /** With a socket, this is when to give it up. Without one, it is when to dial. */
  private deadline = 0;
  private silenceMs = SILENCE_TIMEOUT_MS;
  private failures = 0;
  private everOpened = false;

  constructor(
    private readonly dial: Dial,
    private readonly events: Omit<SocketEvents, "closed">,
    private readonly random: () => number,
  ) {}

  get online(): boolean {
    return this.welcomedAt !== undefined;
  }

  /** The page has loaded from the server, and yet several sockets have failed and none has ever opened. */
  get blocked(): boolean {
    return !this.everOpened && this.failures >= BLOCKED_AFTER_FAILURES;
  }

  get ended(): boolean {
    return this.deadline === Infinity;
  }

  /** This is when `poll` next has something to do. */
  get due(): number {
    return this.deadline;
  }

  poll(now: number): void {
    if (now < this.deadline) return;
    if (this.socket) {
      // A browser shows nothing of a message until it is whole, so a large key frame on a slow network looks like silence.
      if (this.open) this.silenceMs = Math.min(2 * this.silenceMs, LONGEST_SILENCE_MS);
      this.drop(now);
      return;
    }
    this.deadline = now + CONNECT_TIMEOUT_MS;
    this.socket = this.dial({
      opened: (at) => {
        this.open = this.everOpened = true;
        this.deadline = at + Math.max(CONNECT_TIMEOUT_MS, this.silenceMs);
        this.events.opened(at);
      },
      received: (data, at) => {
        this.deadline = at + this.silenceMs;
        if (this.isSteady(at)) this.silenceMs = SILENCE_TIMEOUT_MS;
        this.events.received(data, at);
      },
      closed: (code, reason, at) => this.drop(at, { code, reason }),
    });
  }

  send(data: Uint8Array<ArrayBuffer>): void {
    if (this.open) this.socket?.send(data);
  }

  welcome(now: number): void {
    this.welcomedAt = now;
    this.refusal = undefined;
  }

  /** The device woke or found a network, so the socket must soon show that it is alive. */
  wake(now: number): void {
    if (this.ended) return;
    this.failures = 0;
    this.deadline = this.socket ? now + WAKING_MS : now;
  }

  /** Closes the socket, and schedules the next try by the server's code, if it gave one. */
  drop(now: number, bye?: CloseReason): void {
    const advice = Math.floor((bye?.code ?? 0) / 100);
    if (this.isSteady(now)) this.failures = 0;
    const usual = backoff(FIRST_RECONNECT_MS, LONGEST_RECONNECT_MS, this.failures++);
    // A whole wall loses its server at once, and the jitter keeps its screens from all returning together.
    const wait = (advice === 41 ? SLOW_RECONNECT_MS : usual) * (0.5 + this.random());
    this.hangUp();
    this.refusal = advice === 41 || advice === 42 ? bye : undefined;
    if (advice !== 42) this.deadline = now + wait;
  }

  /** Closes the socket, and does not reconnect until `redial`. */
  hangUp(): void {
    this.socket?.close();
    this.socket = undefined;
    this.open = false;
    this.welcomedAt = undefined;
    this.deadline = Infinity;
  }

  redial(): void {
    this.hangUp();
    this.refusal = undefined;
    this.failures = 0;
    this.deadline = 0;
  }

  private isSteady(now: number): boolean {
    return now - (this.welcomedAt ?? now) >= STEADY_CONNECTION_MS;
  }
}
