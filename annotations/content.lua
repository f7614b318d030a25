---@meta _

---@class scenecast
local sc = {}

---A sprite sheet. Give it to a sprite as `sheet`.
---@class sc.Sheet
---@field path string as it was given
---@field frames string[] the frames' names in the file's order, without aliases
---@field tags string[] the names of its Aseprite tags or TexturePacker animations
---@field pivots? boolean
---@field scale? boolean

---@class sc.SheetOptions
---@field pivots? boolean a sprite's anchor follows the pivot of each frame
---@field scale? boolean a sprite's box is the size of the artwork before it was packed

---Loads a cocos2d plist, or TexturePacker, Phaser or Aseprite JSON, and its images.
---@param path string relative to the scene's folder
---@param options? sc.SheetOptions
---@return sc.Sheet
function sc.sheet(path, options) end

---Has every client fetch these images, or the images of these sheets, before they are shown.
---@param ... string|sc.Sheet
function sc.preload(...) end

---Undoes `sc.preload`.
---@param ... string|sc.Sheet
function sc.unload(...) end

---Reads and checks a file on a worker, afresh if it has changed. In a task, without the function, it waits.
---@param path string|sc.Sheet
---@param done? fun(ok: boolean, err: string?)
---@return boolean? ok
---@return string? err
function sc.load(path, done) end

---@class sc.SpriteProps: sc.Props
---@field image? string|false a file; with `sheet`, a frame's name
---@field frames? string[]|false a list of those, which `frame` picks from
---@field sheet? sc.Sheet|string|false reads as its path
---@field fit? "stretch"|"contain"|"cover" how the picture fills a box of another shape
---@field corner_radius? number
---@field slices? number[]|number|false `{left, top, right, bottom}` in pixels: the edges that do not stretch
---@field filter? "smooth"|"nearest"
---@field playing? boolean an animated GIF, WebP or APNG plays while this is true

---@class sc.LabelProps: sc.Props
---@field text? string|number never markup
---@field markup? string Pango's markup, in place of `text`; pass visitors' text through `sc.escape`
---@field line_height? number between baselines, as a multiple of `font_size`
---@field letter_spacing? number stage units
---@field stroke? number the width of an outline, outside the glyphs
---@field stroke_color? sc.Color
---@field gradient? sc.Gradient|false
---@field shadow? sc.Shadow|false
---@field font_size? number the em, in stage units
---@field font? string a family with any style, or the path of a font file with any style
---@field max_width? number 0 for any width
---@field overflow? "wrap"|"ellipsis"|"shrink" what a line longer than `max_width` does
---@field align? "start"|"end"|"left"|"center"|"right" how lines of unequal length line up
---@field direction? "auto"|"ltr"|"rtl"
---@field lang? string a tag such as "ja" or "zh-TW"

---@class sc.QrProps: sc.Props
---@field text? string|number

---@class sc.Sprite: sc.Node, sc.SpriteProps
local Sprite = {}

---An action that plays a tag of the sprite's sheet once, with its durations and direction.
---@param tag string
---@param seconds? number how long a frame with no duration of its own shows (0.1)
---@return sc.Action
function Sprite:animation(tag, seconds) end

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
