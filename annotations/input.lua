---@meta _
-- Keys, gamepads, questions and the page: input.md, browser.md

---What the "key" event gives. Each key that goes down comes up exactly once.
---@class sc.Key
---@field name string What the key means, as a browser's `key`: "a", "Enter" or "PageDown".
---@field code string Where the key is, as a browser's `code`: "KeyA" or "Space".
---@field down boolean True when it goes down or repeats, and false when it comes up.
---@field repeated boolean True if it repeats because it is held.
---@field shift boolean Whether Shift was down.
---@field ctrl boolean Whether Ctrl was down.
---@field alt boolean Whether Alt was down.

---Each button is true while it is pressed.
---@class sc.GamepadButtons
---@field a boolean The lowest of the four buttons on the right.
---@field b boolean The right one of the four.
---@field x boolean The left one of the four.
---@field y boolean The top one of the four.
---@field left_shoulder boolean The button above the left trigger.
---@field right_shoulder boolean The button above the right trigger.
---@field left_trigger boolean The left trigger, as a button.
---@field right_trigger boolean The right trigger, as a button.
---@field back boolean The left one of the buttons in the middle.
---@field start boolean The right one of the buttons in the middle.
---@field left_stick boolean The left stick, pressed in.
---@field right_stick boolean The right stick, pressed in.
---@field up boolean Up on the direction pad.
---@field down boolean Down on the direction pad.
---@field left boolean Left on the direction pad.
---@field right boolean Right on the direction pad.
---@field guide boolean The button with the maker's logo.

---The sticks and triggers. Each is 0 at rest.
---@class sc.GamepadAxes
---@field left_x number The left stick, from -1 (left) to 1 (right).
---@field left_y number The left stick, from -1 (down) to 1 (up).
---@field right_x number The right stick, from -1 (left) to 1 (right).
---@field right_y number The right stick, from -1 (down) to 1 (up).
---@field left_trigger number The left trigger, from 0 to 1.
---@field right_trigger number The right trigger, from 0 to 1.

---What the "gamepad" event gives at each change: the gamepad's whole state.
---@class sc.Gamepad
---@field index integer Its number among its client's gamepads, from 1.
---@field connected boolean False once it is unplugged or its client has gone.
---@field buttons sc.GamepadButtons Its buttons.
---@field axes sc.GamepadAxes Its sticks and triggers.

---The options of `client:ask`.
---@class sc.QuestionOptions
---@field label? string The question.
---@field value? string|number The text that the field starts with.
---@field max? integer The longest answer, in characters as people count them. Default: 200.
---@field kind? "text"|"number"|"email" Which keyboard to show. The answer is text in any case.

---@class sc.Client
local Client = {}

---Asks the visitor to type something. In a task, without the function, it waits and returns the answer.
---@param options? sc.QuestionOptions
---@param fn? fun(text: string?) gets nil if the question was dismissed
---@return string? text
function Client:ask(options, fn) end

---Closes the client's question, if one is open. The question's function gets nil.
function Client:dismiss() end

---The wording of a browser's notices, in place of the English.
---@class sc.PageMessages
---@field connecting? string It is shown until the first picture comes.
---@field blocked_detail? string It is added if the page loads but its WebSocket does not connect.
---@field reconnecting? string It is shown once the server has been gone for 2 seconds.
---@field full? string It is shown when the server has no room.
---@field full_detail? string It is the line under `full`.
---@field wrong_key? string It is shown when the key is missing or wrong.
---@field wrong_key_detail? string It is the line under `wrong_key`.
---@field kicked? string It is shown, with the reason, after a kick.
---@field kicked_action? string It is on the button that joins again after a kick.
---@field replaced? string It is shown when another tab has taken this client over.
---@field replaced_action? string It is on the button that takes the client back.
---@field refused? string It is shown after any other refusal.
---@field no_webgl? string It is shown if the browser cannot draw.
---@field no_webgl_detail? string It is the line under `no_webgl`.
---@field tap_for_sound? string It is shown until the browser allows sound.
---@field ok? string It is on the button that answers a question.
---@field cancel? string It is on the button that dismisses a question.

---The options of `sc.page`.
---@class sc.PageOptions
---@field title? string The title of the tab.
---@field icon? string The path of a picture for the tab and the home screen.
---@field color? sc.Color The colour of the browser's own bars, and of the margin round a notch.
---@field lang? string The language of the scene's text, for screen readers.
---@field messages? sc.PageMessages The wording of the viewer's notices.

---@class scenecast
local sc = {}

---Sets how browsers present the show. Each call replaces the one before.
---@param options sc.PageOptions
function sc.page(options) end
