/* Draws SVG with librsvg, the renderer behind libvips' own SVG loader. It is called directly because libvips can
 * neither draw at an exact size nor tell an SVG's size in CSS pixels. */
#pragma once

#include "server/decode/result.h"

/* Embeds the files that the SVG links to, and draws it at its own size. The SVG lies at `path`, and may link to files
 * under `folder`. With an empty `folder` it reads no file. */
bool sc_svg_read(sc_bytes file, const char *folder, const char *path, sc_decode_result *result, sc_error *err);
/* Draws an SVG that needs no other file, stretched to that size. */
bool sc_svg_draw(sc_bytes svg, int width, int height, sc_decode_result *result, sc_error *err);
