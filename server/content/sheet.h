/* A sprite sheet's list of frames: a cocos2d plist, or JSON from TexturePacker or Aseprite. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/error.h"
#include "shared/memory.h"

enum { SC_MAX_SHEET_BYTES = 64 * 1024 * 1024 };

typedef struct {
    char *image;                      /* as the file names it; NULL if it does not */
    double image_width, image_height; /* likewise; 0 if it does not */
    bool has_polygons;
    SC_ARRAY(char *) names;        /* in the file's order, without aliases */
    SC_ARRAY(sc_picture) pictures; /* one for each name */
    struct sc_sheet_name *exact, *alike;
} sc_sheet;

/* Tells the format by the content. The error names the frame or the line. */
sc_sheet *sc_sheet_parse(sc_bytes file, sc_error *err);
/* Accepts NULL. */
void sc_sheet_destroy(sc_sheet *sheet);
/* Makes the frames those of an image of that size; false if one lies outside it. */
bool sc_sheet_bind(sc_sheet *sheet, sc_asset_id asset, uint32_t width, uint32_t height, sc_error *err);
/* By name or alias; failing that, the one that differs only in letter case or Unicode form. */
const sc_picture *sc_sheet_find(const sc_sheet *sheet, const char *name, sc_error *err);

/* ---- For the formats' readers. */

/* An sc_picture that is yet to be checked. */
typedef struct {
    double x, y, width, height, left, top, whole_width, whole_height;
    bool rotated; /* a quarter turn clockwise */
} sc_sheet_frame;

bool sc_sheet_add(sc_sheet *sheet, const char *name, const sc_sheet_frame *frame, sc_error *err);
/* Another name for the frame that was added last. A frame's own name wins over an alias, and so does an older alias. */
void sc_sheet_add_alias(sc_sheet *sheet, const char *name);

bool sc_sheet_read_json(sc_sheet *sheet, sc_bytes text, sc_error *err);
bool sc_sheet_read_plist(sc_sheet *sheet, sc_bytes text, sc_error *err);
