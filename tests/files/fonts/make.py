# Needs fontTools and brotli. It packs variable-font-thin's font as WOFF and WOFF2, and builds two more fonts. In
# layers.ttf the letter "l" is a red square with a blue one on its lower left quarter. In dense.ttf it has 8,000 points.
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

for flavor in ("woff", "woff2"):
    packed = TTFont("../variable-font-thin/bars.ttf")
    packed.flavor = flavor
    packed.save(f"bars.{flavor}")


def polygon(*points):
    pen = TTGlyphPen(None)
    pen.moveTo(points[0])
    for point in points[1:]:
        pen.lineTo(point)
    pen.closePath()
    return pen.glyph()


def square(side):
    return polygon((0, 0), (0, side), (side, side), (side, 0))


def build(glyphs):
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord("l"): "l"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (800, 0) for name in glyphs})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Test", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    return font


layers = build({".notdef": square(10), "l": square(800), "large": square(800), "small": square(400)})
layers.setupCOLR({"l": [("large", 0), ("small", 1)]})
layers.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
layers.save("layers.ttf")
build({".notdef": square(10), "l": polygon(*((i // 10, 700 * (i % 2)) for i in range(8000)))}).save("dense.ttf")
