std = "lua54"
max_line_length = 120
exclude_files = { "build", "**/node_modules" }
-- through-lua puts `case` in front of the driver.
files["tests/conformance/driver.lua"] = { read_globals = { "case" } }
-- Annotations declare arguments and classes that nothing uses.
files["annotations"] = { unused = false, unused_args = false }
