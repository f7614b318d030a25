---@meta _

---@class scenecast
---@field media sc.MediaLibrary
local sc = {}

---@alias sc.ControlKind "button"|"text"|"number"|"toggle"|"choice"|"color"|"media"|"playlist"|"download"
---@alias sc.MediaKind "picture"|"video"|"sound"

---@class sc.ControlOptions
---@field kind sc.ControlKind
---@field label? string what the console calls it
---@field help? string a line of explanation
---@field group? string a heading that it stands under
---@field default? any the value until one is set
---@field key? string its key in the store; "controls/NAME" by default
---@field confirm? string for a button, a question that the console asks first
---@field lines? integer for a text, the height of its box
---@field min? number
---@field max? number for a text, the most characters
---@field step? number
---@field choices? (string|number|{ value: string|number, label: string })[]
---@field accept? sc.MediaKind for media and playlists, the one kind of file allowed
---@field file? string for a download, the file's name

---@class sc.Control
---@field name string read-only
---@field value any setting it stores it and calls the control's function; nil restores the default

---Declares a control, which the console shows. The function gets each new value, and a stored or default one at once.
---A button's function runs on each press, and a download's returns the file.
---@param name string
---@param options sc.ControlOptions
---@param callback? fun(value: any): string?
---@return sc.Control
function sc.control(name, options, callback) end

---@class sc.MediaFile
---@field name string
---@field path string "media:NAME", for use wherever a scene names a file
---@field kind sc.MediaKind
---@field bytes integer
---@field modified number Unix time
---@field width? integer
---@field height? integer
---@field duration? number seconds

---@class sc.MediaLibrary
local media = {}

---Returns every uploaded file, in order of name.
---@return sc.MediaFile[]
function media.list() end

---@param name string a name, or a path "media:NAME"
---@return sc.MediaFile?
function media.get(name) end

---Calls the function after a file is added or replaced, and without `file` after it is deleted.
---@param callback fun(name: string, file: sc.MediaFile?)
---@return sc.Listener
function media.watch(callback) end

---@class sc.OfflineList
---@field [integer] string|{ file: string, seconds?: number } a picture or a clip
---@field seconds? number how long a picture shows; 8 by default

---@class sc.Node
local Node = {}

---Calls the function each time that a viewer reports having begun to draw the node, with its pictures.
---@param callback fun(client: sc.Client)? nil stops it
---@return self
function Node:on_shown(callback) end
