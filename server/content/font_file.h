/* A font file from the scene's folder. The font libraries map their files and would crash if one were overwritten
 * during the show, so they are given a copy that has no name on disk. */
#pragma once

#include <fontconfig/fontconfig.h>
#include <pango/pango.h>
#include <stdio.h>

#include "server/content/folder.h"

typedef struct {
    char *path;
    FILE *copy;
    PangoFontDescription *description; /* This is the regular style of a variable font, or else the first face. */
} sc_font_file;

/* Returns the size of the path that a label's `font` starts with, or 0 if it starts with the name of a family. A space
 * and a style may follow the path. */
size_t sc_font_file_path_size(const char *font);
/* Returns whether a path ends as that of a font does. */
bool sc_font_file_has_ending(const char *path);

/* Reads a font file only to check it. Any thread may call this. */
bool sc_font_file_check(const sc_folder *folder, const char *path, sc_error *err);
/* Adds the file's faces to `config`. After a failure there is nothing to close. */
bool sc_font_file_open(sc_font_file *file, FcConfig *config, const sc_folder *folder, const char *path, sc_error *err);
void sc_font_file_close(sc_font_file *file);
