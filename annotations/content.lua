---@meta _
-- Pictures, sheets, text and QR codes: content.md, pictures.md

---@class scenecast
local sc = {}

---A sprite sheet, which a sprite takes as its `sheet`.
---@class sc.Sheet: sc.SheetOptions
---@field path string The path as it was given.
---@field frames string[] The names of the frames in the file's order, without aliases.
---@field tags string[] The names of its Aseprite tags or TexturePacker animations.

---The options of `sc.sheet`.
---@class sc.SheetOptions
---@field pivots? boolean True makes a sprite's anchor follow the pivot of each frame.
---@field scale? boolean True gives a sprite the size that the artwork had before it was packed.

---Loads a cocos2d plist, or the JSON of TexturePacker, Phaser or Aseprite, and its images.
---@param path string relative to the scene's folder
---@param options? sc.SheetOptions
---@return sc.Sheet
function sc.sheet(path, options) end

---Has every client fetch these files, or the images of these sheets, before they are shown.
---@param ... string|sc.Sheet
function sc.preload(...) end

---Undoes `sc.preload`.
---@param ... string|sc.Sheet
function sc.unload(...) end

---Reads and checks a file without holding up the tick, afresh if it has changed. In a task, without the function, it
---waits and returns the result.
---@param path string|sc.Sheet
---@param done? fun(ok: boolean, err: string?)
---@return boolean? ok
---@return string? err
function sc.load(path, done) end

---A sprite has these properties.
---@class sc.SpriteProps: sc.Props
---@field image? string|false A picture's file or, with `sheet`, the name of a frame.
---@field frames? string[]|false A list of files or of frames' names, from which `frame` picks one.
---@field sheet? sc.Sheet|string|false A sheet, or its path. It reads as the path.
---@field fit? "stretch"|"contain"|"cover" How the picture fills a box of another shape. Default: "stretch".
---@field corner_radius? number The radius of the picture's corners.
---@field slices? number[]|number|false The edges that do not stretch, as `{left, top, right, bottom}` in pixels.
---@field filter? "smooth"|"nearest" How it is enlarged. "nearest" suits pixel art.
---@field playing? boolean An animated GIF, WebP or APNG plays while this is true.

---A label has these properties.
---@class sc.LabelProps: sc.Props
---@field text? string|number The text, which is never markup.
---@field markup? string Pango's markup, in place of `text`. Pass visitors' text through `sc.escape`.
---@field line_height? number The distance between baselines, as a multiple of `font_size`.
---@field letter_spacing? number The stage units that are added between letters.
---@field stroke? number The width of an outline, which lies outside the glyphs.
---@field stroke_color? sc.Color The colour of the outline. Default: white.
---@field gradient? sc.Gradient|false A gradient for the text, which `color` multiplies.
---@field shadow? sc.Shadow|false A shadow in the shape of the text.
---@field font_size? number The size of the em, in stage units. Default: 32.
---@field font? string A family or a font file, with any style, as in "fonts/Inter.ttf Bold Italic".
---@field max_width? number The widest that the box may be, or 0 for any width.
---@field overflow? "wrap"|"ellipsis"|"shrink" What a line that is longer than `max_width` does.
---@field align? "start"|"end"|"left"|"center"|"right" How lines of unequal length line up.
---@field direction? "auto"|"ltr"|"rtl" The direction of writing. "auto" takes that of each paragraph's first letter.
---@field lang? string A tag such as "ja" or "zh-TW", which picks among fonts and letter forms.

---A QR code has these properties.
---@class sc.QrProps: sc.Props
---@field text? string|number The text that the code holds.

---A node that `sc.sprite` makes.
---@class sc.Sprite: sc.Node, sc.SpriteProps
local Sprite = {}

---Returns an action that plays a tag of the sprite's sheet once, with its durations and direction.
---@param tag string
---@param seconds? number how long a frame with no duration of its own shows; 0.1 unless given
---@return sc.Action
function Sprite:animation(tag, seconds) end

---A node that `sc.label` makes.
---@class sc.Label: sc.Node, sc.LabelProps

---A node that `sc.qr` makes.
---@class sc.Qr: sc.Node, sc.QrProps

---Makes a picture. Its box is its size in pixels until you set another.
---@param props? sc.SpriteProps
---@return sc.Sprite
function sc.sprite(props) end

---Makes a piece of text. Its `width` and `height` can be read at once.
---@param props? sc.LabelProps
---@return sc.Label
function sc.label(props) end

---Makes a QR code, which is 256 units on a side until you set another size.
---@param props? sc.QrProps
---@return sc.Qr
function sc.qr(props) end
