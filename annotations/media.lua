---@meta _
-- Video and sound: media.md

---@class scenecast
local sc = {}

---Sounds and videos have these properties.
---@class sc.SoundProps: sc.Props
---@field file? string|false The file to play. Another file starts from its beginning.
---@field playing? boolean False pauses it. It reads false at the end, where setting it starts again.
---@field loop? boolean True makes the start follow the end, with no gap.
---@field position? number The seconds from the start. Setting it seeks.
---@field rate? number The speed, from 0 to 4, which changes the pitch too.
---@field volume? number The volume, from 0 to 1.
---@field ended? fun(node: sc.Video|sc.Sound) It is called at the end, unless the node loops.

---A video has these properties.
---@class sc.VideoProps: sc.SoundProps
---@field fit? "stretch"|"contain"|"cover" How the picture fills a box of another shape. Default: "stretch".
---@field corner_radius? number The radius of the picture's corners.

---A node that `sc.video` makes.
---@class sc.Video: sc.Node, sc.VideoProps
---@field duration number The file's length in seconds. Read-only.

---A node that `sc.sound` makes.
---@class sc.Sound: sc.Node, sc.SoundProps
---@field duration number The file's length in seconds. Read-only.

---Makes a video. Its box is its size in pixels until you set another.
---@param props? sc.VideoProps
---@return sc.Video
function sc.video(props) end

---Makes a sound, which plays while it is on a stage.
---@param props? sc.SoundProps
---@return sc.Sound
function sc.sound(props) end
