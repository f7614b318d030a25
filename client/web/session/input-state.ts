// This is the browser's counterpart of client/core/input_state.c.

import { type Question, Type } from "../protocol/messages";
import { LISTEN_GAMEPADS, LISTEN_KEYS, LISTEN_TEXT, LISTEN_WHEEL } from "../protocol/props";

export interface KeyChange {
  name: string;
  code: string;
  down?: boolean;
  repeated?: boolean;
  shift?: boolean;
  ctrl?: boolean;
  alt?: boolean;
}

/** `buttons` has a bit for each button, and the axes are in hundredths. */
export interface GamepadState {
  buttons: number;
  axes: number[];
}

/** The input state sends the input other than touches, while the scene listens for it, and holds the open question. */
export class InputState {
  question: Question | undefined;
  private listening = 0;
  private client = "";
  private lastAnswer: { id: number; text: string | null } | undefined;
  /** The server has been told these states of the gamepads, by index. */
  private readonly sentGamepads = new Map<number, string>();

  constructor(
    private readonly send: (type: Type, ...fields: unknown[]) => void,
    private readonly describeShown: () => unknown[],
  ) {}

  listensFor(inputs: number): boolean {
    return (this.listening & inputs) !== 0;
  }

  /** A question stays open if the same client has resumed, so that what was typed is not lost. */
  welcome(client: string): void {
    if (client !== this.client) this.question = this.lastAnswer = undefined;
    this.client = client;
    this.listening = 0;
    this.sentGamepads.clear();
  }

  take(message: Question | { type: Type.Listen; inputs: number }): void {
    if (message.type === Type.Listen) {
      this.listening = message.inputs;
      if (!this.listensFor(LISTEN_GAMEPADS)) this.sentGamepads.clear();
    } else if (message.id === this.lastAnswer?.id) {
      // The server asks again because the answer was lost with a connection.
      this.send(Type.Answer, message.id, this.lastAnswer.text);
    } else if (message.id !== this.question?.id) {
      this.question = message.id ? message : undefined;
    }
  }

  /** Answers the open question, or dismisses it with null. */
  answer(text: string | null): void {
    if (!this.question) return;
    this.lastAnswer = { id: this.question.id, text };
    this.send(Type.Answer, this.question.id, text);
    this.question = undefined;
  }

  key(key: KeyChange): void {
    if (this.listensFor(LISTEN_KEYS)) this.send(Type.Keyboard, key);
  }

  text(text: string): void {
    if (text && this.listensFor(LISTEN_TEXT)) this.send(Type.Text, text);
  }

  /** All four numbers are fractions of the picture. */
  wheel(x: number, y: number, dx: number, dy: number): void {
    if (this.listensFor(LISTEN_WHEEL)) this.send(Type.Wheel, ...this.describeShown(), x, y, dx, dy);
  }

  /** Sends a gamepad's state if it has changed. No state means that it is not connected. */
  gamepad(index: number, state: GamepadState | undefined): void {
    const summary = state ? `${state.buttons} ${state.axes}` : "";
    if (!this.listensFor(LISTEN_GAMEPADS) || summary === (this.sentGamepads.get(index) ?? "")) return;
    this.sentGamepads.set(index, summary);
    this.send(Type.Gamepad, index, ...(state ? [state.buttons, state.axes] : []));
  }
}
