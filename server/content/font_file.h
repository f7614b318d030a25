/* A font file from the scene's folder. The font libraries map their files and would crash if one were overwritten
 * during the show, so they are given a copy that has no name on disk. */
#pragma once

#include <fontconfig/fontconfig.h>
#include <pango/pango.h>
#include <stdio.h>

#include "server/content/content.h"

typedef struct {
    FILE *copy;
} sc_font_file;

/* Returns whether a label's `font` is the path of a file and not the name of a family. */
bool sc_font_file_named(const char *name);
bool sc_font_file_has_ending(const char *path);
/* Reads a font file only to check it. Any thread may call this. */
bool sc_font_file_check(const sc_folder *folder, const char *path, sc_error *err);
/* Adds the file to `config` and describes its first face. Returns NULL, with nothing to close, if the file is unusable.
 * */
PangoFontDescription *sc_font_file_open(sc_font_file *file, FcConfig *config, const sc_content_desc *folder,
                                        const char *path, sc_error *err);
void sc_font_file_close(sc_font_file *file);
