/* A sprite sheet's list of frames: a cocos2d plist, or JSON from TexturePacker or Aseprite. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/error.h"
#include "shared/memory.h"

enum { SC_MAX_SHEET_BYTES = 64 * 1024 * 1024 };

typedef struct {
    char *image;                      /* The image's path is NULL if the sheet names none. */
    double image_width, image_height; /* The size is 0 if the sheet states none. */
    bool has_polygons;
    SC_ARRAY(char *) names;        /* Names are in the file's order, without aliases. */
    SC_ARRAY(sc_picture) pictures; /* There is one picture for each name. */
    struct sc_sheet_name *exact, *alike;
} sc_sheet;

/* Parses a sheet, telling its format from its content. An error names the frame or the line. */
sc_sheet *sc_sheet_parse(sc_bytes file, sc_error *err);
void sc_sheet_destroy(sc_sheet *sheet);
/* Points the frames at an image of that size. Fails if a frame lies outside the image. */
bool sc_sheet_bind(sc_sheet *sheet, sc_asset_id asset, uint32_t width, uint32_t height, sc_error *err);
/* Finds a frame by name or alias, or else by a name that differs only in letter case or Unicode form. */
const sc_picture *sc_sheet_find(const sc_sheet *sheet, const char *name, sc_error *err);

/* ---- For the formats' readers. */

/* A frame as the file gives it, before it is checked. */
typedef struct {
    double x, y, width, height, left, top, whole_width, whole_height;
    bool rotated; /* The packer turned the frame a quarter turn clockwise. */
} sc_sheet_frame;

bool sc_sheet_add(sc_sheet *sheet, const char *name, const sc_sheet_frame *frame, sc_error *err);
/* Gives the frame that was added last another name. A frame's own name wins over an alias, and so does an older alias.
 * */
void sc_sheet_add_alias(sc_sheet *sheet, const char *name);

bool sc_sheet_read_json(sc_sheet *sheet, sc_bytes text, sc_error *err);
bool sc_sheet_read_plist(sc_sheet *sheet, sc_bytes text, sc_error *err);
