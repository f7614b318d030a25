---@meta _

---@class scenecast
local sc = {}

---A sprite sheet. Give it to a sprite as `sheet`.
---@class sc.Sheet
---@field path string as it was given
---@field frames string[] the frames' names in the file's order, without aliases

---Loads a cocos2d plist, or TexturePacker or Aseprite JSON, and its image.
---@param path string relative to the scene's folder
---@return sc.Sheet
function sc.sheet(path) end

---Has every client fetch these images, or the images of these sheets, before they are shown.
---@param ... string|sc.Sheet
function sc.preload(...) end
