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

---@class sc.SpriteProps: sc.Props
---@field image? string|false a file; with `sheet`, a frame's name
---@field frames? string[]|false a list of those, which `frame` picks from
---@field sheet? sc.Sheet|string|false reads as its path
---@field fit? "stretch"|"contain"|"cover" how the picture fills a box of another shape

---@class sc.LabelProps: sc.Props
---@field text? string|number never markup
---@field font_size? number the em, in stage units
---@field font? string a family with any style, or the path of a font file
---@field max_width? number 0 for any width
---@field overflow? "wrap"|"ellipsis"|"shrink" what a line longer than `max_width` does
---@field align? "start"|"end"|"left"|"center"|"right" how lines of unequal length line up
---@field direction? "auto"|"ltr"|"rtl"
---@field lang? string a tag such as "ja" or "zh-TW"

---@class sc.QrProps: sc.Props
---@field text? string|number

---@class sc.Sprite: sc.Node, sc.SpriteProps
---@class sc.Label: sc.Node, sc.LabelProps
---@class sc.Qr: sc.Node, sc.QrProps

---A picture, whose box is its size in pixels until you set another.
---@param props? sc.SpriteProps
---@return sc.Sprite
function sc.sprite(props) end

---Text. Its `width` and `height` can be read at once.
---@param props? sc.LabelProps
---@return sc.Label
function sc.label(props) end

---A QR code, 256 units on a side until you set another size.
---@param props? sc.QrProps
---@return sc.Qr
function sc.qr(props) end
