---@meta _
-- Keys, gamepads, questions and the page.

---@class sc.Key
---@field name string what it means, as a browser's `key`: "a", "Enter", "PageDown"
---@field code string where it is, as a browser's `code`: "KeyA", "Space"
---@field down boolean false when it comes up
---@field repeated boolean
---@field shift boolean
---@field ctrl boolean
---@field alt boolean

---@class sc.GamepadButtons
---@field a boolean
---@field b boolean
---@field x boolean
---@field y boolean
---@field left_shoulder boolean
---@field right_shoulder boolean
---@field left_trigger boolean
---@field right_trigger boolean
---@field back boolean
---@field start boolean
---@field left_stick boolean
---@field right_stick boolean
---@field up boolean
---@field down boolean
---@field left boolean
---@field right boolean
---@field guide boolean

---@class sc.GamepadAxes
---@field left_x number from -1 to 1
---@field left_y number positive is up
---@field right_x number
---@field right_y number
---@field left_trigger number from 0 to 1
---@field right_trigger number

---@class sc.Gamepad
---@field index integer from 1, among its client's gamepads
---@field connected boolean false once it is unplugged or its client has gone
---@field buttons sc.GamepadButtons
---@field axes sc.GamepadAxes

---@class sc.QuestionOptions
---@field label? string
---@field value? string|number the text that the field starts with
---@field max? integer the longest answer, in characters as people count them; 200 if not given
---@field kind? "text"|"number"|"email" which keyboard to show

---@class sc.Client
---@field uid string the same for one device across tabs, reloads and restarts
---@field hidden boolean nobody can see it, as with a tab in the background
---@field density number its pixels to a CSS pixel
---@field lang string its user's language, such as "de-CH", or ""
local Client = {}

---Asks the visitor to type something. In a task, without the function, it waits and returns the answer.
---@param options? sc.QuestionOptions
---@param fn? fun(text: string?) gets nil if the question was dismissed
---@return string? text
function Client:ask(options, fn) end

---Closes its question, if one is open. The question's function gets nil.
function Client:dismiss() end

---@class sc.PageMessages
---@field connecting? string
---@field blocked_detail? string
---@field reconnecting? string
---@field full? string
---@field full_detail? string
---@field wrong_key? string
---@field wrong_key_detail? string
---@field kicked? string
---@field kicked_action? string
---@field replaced? string
---@field replaced_action? string
---@field refused? string
---@field no_webgl? string
---@field no_webgl_detail? string
---@field tap_for_sound? string
---@field ok? string
---@field cancel? string

---@class sc.PageOptions
---@field title? string
---@field icon? string the path of a picture
---@field color? sc.Color of the browser's own bars, and of the margin round a notch
---@field lang? string the language of the scene's text, for screen readers
---@field messages? sc.PageMessages the wording of the viewer's notices

---@class scenecast
local sc = {}

---Sets how browsers present the show. Each call replaces the one before.
---@param options sc.PageOptions
function sc.page(options) end
