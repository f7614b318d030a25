import { clamp } from "../protocol/clamp";
import { GAMEPAD_AXIS_SCALE, GAMEPAD_DEAD_ZONE, LISTEN_GAMEPADS, MAX_GAMEPADS } from "../protocol/props";
import type { GamepadState, InputState } from "../session/input-state";

const POLL_MS = 16;
const [LEFT_TRIGGER, RIGHT_TRIGGER, STANDARD_BUTTONS] = [6, 7, 17];

function hundredths(value = 0): number {
  const scaled = Math.round(clamp(value, -1, 1) * GAMEPAD_AXIS_SCALE);
  return Math.abs(scaled) > GAMEPAD_DEAD_ZONE ? scaled : 0;
}

function stateOf({ buttons, axes }: Gamepad): GamepadState {
  const sticks = [axes[0], -axes[1], axes[2], -axes[3]];
  return {
    buttons: buttons.slice(0, STANDARD_BUTTONS).reduce((bits, { pressed }, i) => bits | (Number(pressed) << i), 0),
    axes: [...sticks, buttons[LEFT_TRIGGER]?.value, buttons[RIGHT_TRIGGER]?.value].map(hundredths),
  };
}

function connectedGamepads(): (Gamepad | null)[] {
  try {
    return document.hidden ? [] : navigator.getGamepads();
  } catch {
    return []; // Some browsers have gamepads only over https, and a frame may be forbidden them.
  }
}

/** A browser has no event for a gamepad's changes, so the gamepads are polled while the scene listens for them. */
export class Gamepads {
  private timer = 0;

  constructor(private readonly inputState: () => InputState | undefined) {}

  update(): void {
    if (this.inputState()?.listensFor(LISTEN_GAMEPADS)) {
      this.timer ||= setInterval(() => this.poll(), POLL_MS);
    } else {
      clearInterval(this.timer);
      this.timer = 0;
    }
  }

  poll(): void {
    const pads = connectedGamepads();
    for (let index = 0; index < MAX_GAMEPADS; index++) {
      const pad = pads[index];
      this.inputState()?.gamepad(index, pad && pad.connected !== false ? stateOf(pad) : undefined);
    }
  }
}
