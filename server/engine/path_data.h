/* This module reads the path data of SVG, which is the text of a `d` attribute. */
#pragma once

#include "protocol/resource.h"

enum { SC_MAX_PATH_DATA_BYTES = 4 * 1024 * 1024 };

/* Fills an empty path with moves, lines, cubics and closes, turned over so that y is up. A NUL must follow the text. An
 * error says at which character the text is wrong. The path holds memory even after a failure. */
bool sc_path_parse(sc_path *path, const char *text, size_t size, sc_error *err);
