---@meta _

---@class scenecast
local sc = {}

---@class sc.SoundProps: sc.Props
---@field file? string|false another file starts from its beginning
---@field playing? boolean reads false at the end, where setting it starts again
---@field loop? boolean
---@field position? number seconds from the start; setting it seeks
---@field rate? number the speed, from 0 to 4, which changes the pitch too
---@field volume? number from 0 to 1
---@field ended? fun(node: sc.Video|sc.Sound) called at the end, unless it loops

---@class sc.VideoProps: sc.SoundProps
---@field fit? "stretch"|"contain"|"cover" how the picture fills a box of another shape
---@field corner_radius? number

---@class sc.Video: sc.Node, sc.VideoProps
---@field duration number the file's length in seconds

---@class sc.Sound: sc.Node, sc.SoundProps
---@field duration number the file's length in seconds

---A video, whose box is its size in pixels until you set another.
---@param props? sc.VideoProps
---@return sc.Video
function sc.video(props) end

---A sound, which plays while it is on a stage.
---@param props? sc.SoundProps
---@return sc.Sound
function sc.sound(props) end
