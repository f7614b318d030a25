local sc = require "scenecast"
local checks = require "checks"
local equal, near, fails = checks.equal, checks.near, checks.fails

local function width(settings) return sc.label(settings).width end

do -- text and markup
  local label = sc.label { markup = "A <b>carved</b> &amp; <span color='red'>fox</span>" }
  equal(label.text, "A carved & fox")
  assert(label.width > width { text = label.text })
  label.font_size = 16
  equal(label.markup, "A <b>carved</b> &amp; <span color='red'>fox</span>")
  label.text = "<b>"
  assert(label.text == "<b>" and label.markup == nil)
  label.markup = nil
  equal(label.text, "<b>")
  fails(function() label:set { text = "a", markup = "b" } end, "not both")
end

do -- sc.escape
  local names = { "<b>x</b>", "a & b &amp; 'c' \"d\"", "</markup>", " two\r\nlines\r ", "\1_x\t", "<!--", "" }
  for _, typed in ipairs(names) do
    local label, plain = sc.label { markup = sc.escape(typed) }, sc.label { text = typed }
    equal(label.text, typed)
    near(label.width, plain.width)
    near(label.height, plain.height)
  end
  equal(sc.escape(12), "12")
end

do -- sizes are in the label's units
  local double = sc.label { text = "Wide", font_size = 40 }
  for _, span in ipairs { "size='40pt'", "size='200%'", "font='40'" } do
    local label = sc.label { markup = ("<span %s>Wide</span>"):format(span), font_size = 20 }
    near(label.width, double.width, 0.1)
    near(label.height, double.height, 0.1)
  end
  near(sc.label({ text = "a\nb\nc", font_size = 20, line_height = 1.5 }).height, 90)
  near(width { text = "HHHHH", letter_spacing = 3 }, width { text = "HHHHH" } + 12, 0.1)
  near(width { text = "HHHHH", letter_spacing = -2 }, width { text = "HHHHH" } - 8, 0.1)
end

do -- runs wrap together, and Arabic stays joined across them
  local plain = sc.label { text = ("one two "):rep(9), max_width = 200 }
  local colored = sc.label { markup = ("one <span color='red'>two</span> "):rep(9), max_width = 200 }
  assert(plain.height > 100)
  near(colored.height, plain.height)
  near(width { markup = "مك<span color='red'>تب</span>ة" }, width { text = "مكتبة" }, 0.01)
end

do -- errors say where
  local function wrong(markup, ...) fails(function() sc.label { markup = markup } end, "markup: ", ...) end
  wrong("ééé <blink>x</blink>", "near character 11", "blink")
  wrong("one\ntwo <b>x</i>", "near line 2, character 1", "“i”")
  wrong("a <b>bold", "at its end", "<b> is never closed")
  wrong("a <b", "at its end", "cut short")
  wrong("a</markup>", "</markup> was never opened")
  wrong("a</markup><b>c", "</markup> was never opened")
  wrong("a&nbsp;b", "nbsp")
  wrong("<b>a</b>&#0;", "Character reference")
  wrong("fish & chips", "at character 6", "&amp;")
  wrong("<span color='nope'>x</span>", "near character", "nope")
  wrong("a <span size='900pt'>giant</span>", 'at "giant"', "times font_size")
  wrong(("<big>"):rep(500) .. "x" .. ("</big>"):rep(500), "times font_size")
  wrong(("<b>x</b>"):rep(2001), "the limit is 2000")
  wrong("<span alpha='50%'>x</span>", "needs a color")
  assert(sc.label { markup = ("<b>x</b> <u>y</u> "):rep(1000), max_width = 500 })
  assert(sc.label { markup = "e" .. ("&#769;"):rep(5000) .. "<b>x</b>" })
end

print "done"
