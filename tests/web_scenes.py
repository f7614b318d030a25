"""Scenes and pictures that the browser tests share."""

import json

from PIL import Image, ImageDraw

# This scene prints each client event and touch.
REPORTING = """
local sc = require "scenecast"
sc.stage:set { width = 400, height = 200, background = "#f00" }
for _, event in ipairs { "join", "away", "back", "leave", "resize" } do
  sc.on(event, function(c) print(("%s %d %dx%d %s"):format(event, c.id, c.width, c.height, c.params.name)) end)
end
local handler = { kind = "targeted" }
for _, phase in ipairs { "began", "moved", "ended", "cancelled" } do
  handler[phase] = function(touch)
    print(("%s %d at %.0f,%.0f"):format(phase, touch.finger, touch.x, touch.y))
    return true
  end
end
sc.stage:add_touch_handler(handler)
sc.on_event("paint", function(color) sc.stage:set { background = color } end)
"""


def draw_images(folder):
    card = Image.new("RGBA", (80, 56))
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, 79, 55), 12, fill="#fafafa")
    pen.polygon([(8, 48), (30, 10), (52, 48)], fill="#2e7d32")
    pen.ellipse((54, 6, 72, 24), fill="#ff6f00")
    card.save(folder / "card.png")
    exif = Image.Exif()
    exif[0x0112] = 8  # stored a quarter turn clockwise
    card.convert("RGB").save(folder / "photo.jpg", exif=exif, subsampling=0)
    sheet = Image.new("RGBA", (128, 64), "#f0f")  # a colour that must not bleed into any frame
    sheet.paste(card.crop((20, 4, 76, 44)), (2, 2))
    sheet.paste(card.crop((20, 4, 76, 44)).rotate(-90, expand=True), (70, 2))
    sheet.save(folder / "sheet.png")
    frames = {name: {"frame": {"x": x, "y": 2, "w": 56, "h": 40}, "rotated": name == "turned", "trimmed": True,
                     "spriteSourceSize": {"x": 20, "y": 4, "w": 56, "h": 40}, "sourceSize": {"w": 80, "h": 56}}
              for name, x in (("trimmed", 2), ("turned", 70))}
    (folder / "sheet.json").write_text(json.dumps({"frames": frames, "meta": {"image": "sheet.png"}}))
    wide = Image.linear_gradient("L").rotate(90).resize((9000, 300))
    Image.merge("RGB", (wide, wide.point(lambda level: 255 - level), wide.point(lambda level: level * 8 % 256))) \
        .save(folder / "wide.png", compress_level=1)
