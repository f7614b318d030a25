import { type Finger, Phase } from "../protocol/messages";
import { LISTEN_WHEEL, MAX_FINGERS } from "../protocol/props";
import type { Session } from "../session/session";
import { Accessibility } from "./accessibility";
import { Gamepads } from "./gamepads";
import { Input, type TouchTarget } from "./input";
import { Keyboard } from "./keyboard";
import { PageSettings } from "./page-settings";
import { QuestionDialog } from "./question-dialog";

/** A wheel that counts in lines moves three to a notch, which is then about 100 pixels as on other systems. */
const PIXELS_PER_LINE = 100 / 3;

/** Interaction is all that a visitor's page has and the console's preview lacks: input, questions and accessibility. */
export class Interaction {
  readonly page = new PageSettings();
  private readonly input: Input;
  private readonly keyboard: Keyboard;
  private readonly gamepads: Gamepads;
  private readonly dialog: QuestionDialog;
  private readonly accessibility: Accessibility;
  private size = { width: 1, height: 1 };

  /** The picture is drawn in `surface`, and `notices` lies over it. */
  constructor(
    surface: HTMLElement,
    notices: HTMLElement,
    private readonly target: TouchTarget,
    private readonly session: () => Session | undefined,
  ) {
    const inputState = (): Session["inputState"] | undefined => session()?.inputState;
    this.input = new Input(surface, target);
    this.keyboard = new Keyboard(notices, inputState);
    this.gamepads = new Gamepads(inputState);
    this.dialog = new QuestionDialog(notices, (text) => {
      inputState()?.answer(text);
      this.update();
    });
    this.accessibility = new Accessibility(
      () => session()?.playout.showing,
      (x, y) => this.tap({ id: MAX_FINGERS, x, y }),
    );
    surface.append(this.accessibility.root);
    surface.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  /** Follows the session after any event. */
  update(): void {
    const session = this.session();
    if (session?.page || (session?.connection.online && session.playout.keyed)) this.page.follow(session.page);
    const question = session?.connection.refusal ? undefined : session?.inputState.question;
    this.dialog.show(question, this.page.wording);
    this.keyboard.update();
    this.gamepads.update();
  }

  pictureChanged(): void {
    this.accessibility.pictureChanged();
  }

  /** The picture is this many CSS pixels when upright, and `transform` puts an element of that size over it. */
  place(width: number, height: number, transform: string): void {
    this.size = { width, height };
    Object.assign(this.accessibility.root.style, { width: `${width}px`, height: `${height}px`, transform });
    this.accessibility.resize(width, height);
  }

  /** Lets go of every finger, key and gamepad, because the page has been hidden. */
  releaseAll(): void {
    this.input.cancelAll();
    this.keyboard.releaseAll();
    this.gamepads.poll();
  }

  private tap(finger: Finger): void {
    this.target.touch(Phase.Began, [finger]);
    this.target.touch(Phase.Ended, [finger]);
  }

  private turnWheel(event: WheelEvent): void {
    const inputState = this.session()?.inputState;
    if (!inputState?.listensFor(LISTEN_WHEEL) || event.ctrlKey) return; // With Ctrl, the wheel zooms the page.
    event.preventDefault();
    const { width, height } = this.size;
    const { x, y } = this.target.locate(event.clientX, event.clientY);
    const { deltaX, deltaY, deltaMode } = event; // Firefox gives pixels only if the deltas are read before the mode.
    const pixels = [1, PIXELS_PER_LINE, height][deltaMode];
    inputState.wheel(x, y, (deltaX * pixels) / width, (deltaY * pixels) / height);
  }
}
