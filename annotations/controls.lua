---@meta _
-- Controls and the media library: controls.md, media-library.md

---@class scenecast
---@field media sc.MediaLibrary The media library, which holds uploaded files.
local sc = {}

---What the console shows for a control.
---@alias sc.ControlKind "button"|"text"|"number"|"toggle"|"choice"|"color"|"media"|"playlist"|"csv"|"download"

---What a file of the media library holds.
---@alias sc.MediaKind "picture"|"video"|"sound"

---The options of `sc.control`.
---@class sc.ControlOptions
---@field kind sc.ControlKind What the console shows for it.
---@field label? string What the console calls it. Default: its name.
---@field help? string A line of explanation under it.
---@field group? string A heading that it stands under.
---@field default? any The value until one is set.
---@field key? string Its key in the store. Default: "controls/NAME".
---@field check? fun(value: any, names: string[]?): boolean?, string? Refuses a value by returning false and a reason.
---@field confirm? string For a button, a question that the console asks first.
---@field lines? integer For a text, the height of its box in lines.
---@field min? number For a number, the least value.
---@field max? number For a number, the greatest value. For a text, the most characters.
---@field step? number For a number, the distance between allowed values.
---@field choices? (string|number|{ value: string|number, label: string })[] For a choice, what can be chosen.
---@field accept? sc.MediaKind For media and playlists, the one kind of file that is allowed.
---@field file? string For a download, the name of the file. For a csv, the scene's file that is its default.
---@field columns? string[] For a csv, the names that its header must have.

---A control that the scene has declared.
---@class sc.Control
---@field name string The name that it was declared with. Read-only.
---@field value any Writing it stores the value and calls the control's function. Writing nil restores the default.

---Declares a control, which the console shows. The function gets each new value, and a stored or default one at once. A
---button's function runs on each press, a download's returns the file, and a csv's gets the rows and column names.
---@param name string
---@param options sc.ControlOptions
---@param callback? fun(value: any, names: string[]?): string?
---@return sc.Control
function sc.control(name, options, callback) end

---The description of an uploaded file.
---@class sc.MediaFile
---@field name string The name that it was uploaded under.
---@field path string "media:NAME", for use wherever a scene names a file.
---@field kind sc.MediaKind What the file holds.
---@field bytes integer The size of the file.
---@field modified number When it was uploaded, in Unix seconds.
---@field width? integer The width of a picture or a video, in pixels.
---@field height? integer The height of a picture or a video, in pixels.
---@field duration? number The length of a video or a sound, in seconds.

---The media library holds the pictures, clips and sounds that people upload.
---@class sc.MediaLibrary
local media = {}

---Returns every uploaded file, in order of name.
---@return sc.MediaFile[]
function media.list() end

---Returns one file, or nil if the library does not have it.
---@param name string a name, or a path "media:NAME"
---@return sc.MediaFile?
function media.get(name) end

---Calls the function after a file is added or replaced, and without `file` after it is deleted.
---@param callback fun(name: string, file: sc.MediaFile?)
---@return sc.Listener
function media.watch(callback) end
