/* A sprite sheet's frames, pages and tags: from a cocos2d plist, or JSON from TexturePacker, Phaser or Aseprite. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/error.h"
#include "shared/memory.h"

enum { SC_MAX_SHEET_BYTES = 64 * 1024 * 1024, SC_MAX_SHEET_PAGES = 256 };

/* A page is one image of a sheet. */
typedef struct {
    char *image;          /* The image's path is NULL if the sheet names none. */
    double width, height; /* The size is 0 if the sheet states none. */
    double scale;         /* The packer multiplied the artwork's size by this. */
} sc_sheet_page;

typedef struct {
    sc_picture picture;
    size_t page;
    double pivot_x, pivot_y; /* The pivot is in fractions of the whole frame, from its top left. */
    double duration_s;       /* The duration is 0 if the sheet states none. */
} sc_sheet_frame;

/* A tag is a named animation. Its frames are kept by name, because they may lie in a pack that is read later. */
typedef struct {
    char *name;
    SC_ARRAY(char *) frames;
} sc_sheet_tag;

/* A zeroed sheet is empty. */
typedef struct {
    SC_ARRAY(sc_sheet_page) pages;
    SC_ARRAY(char *) names;          /* Names are in the file's order, without aliases. */
    SC_ARRAY(sc_sheet_frame) frames; /* There is one frame for each name. */
    SC_ARRAY(sc_sheet_tag) tags;
    SC_ARRAY(char *) related; /* These are the other data files of a multipack. */
    size_t tagged_frames;
    bool has_polygons, has_pivots, has_scale; /* A pivot in the middle and a scale of 1 do not count. */
    struct sc_sheet_name *exact, *alike;
} sc_sheet;

/* Adds a data file to the sheet, telling its format from its content. An error names the frame or the line. */
bool sc_sheet_parse(sc_sheet *sheet, sc_bytes file, sc_error *err);
/* Frees a sheet that came from malloc. Accepts NULL. */
void sc_sheet_destroy(sc_sheet *sheet);
/* Points a page's frames at an image of that size. Fails if a frame lies outside the image. */
bool sc_sheet_bind(sc_sheet *sheet, size_t page, sc_asset_id asset, uint32_t width, uint32_t height, sc_error *err);
/* Finds a frame by name or alias, or else by a name that differs only in letter case or Unicode form. */
const sc_sheet_frame *sc_sheet_find(const sc_sheet *sheet, const char *name, sc_error *err);
/* Finds the first tag of that name. */
const sc_sheet_tag *sc_sheet_find_tag(const sc_sheet *sheet, const char *name, sc_error *err);

/* ---- The formats' readers use the following. */

/* A frame as the file gives it, before it is checked. */
typedef struct {
    double x, y, width, height, left, top, whole_width, whole_height;
    bool rotated; /* The packer turned the frame a quarter turn clockwise. */
    double pivot_x, pivot_y, duration_s;
} sc_packed_frame;

/* Copies the page's path. The frames that are added next lie on this page. */
bool sc_sheet_add_page(sc_sheet *sheet, const char *image, double width, double height, double scale, sc_error *err);
bool sc_sheet_add(sc_sheet *sheet, const char *name, const sc_packed_frame *frame, sc_error *err);
/* Gives the frame that was added last another name. A frame's own name wins over an alias, and so does an older
 * alias. */
void sc_sheet_add_alias(sc_sheet *sheet, const char *name);
void sc_sheet_add_tag(sc_sheet *sheet, const char *name);
/* Appends a frame to the tag that was added last. */
bool sc_sheet_add_to_tag(sc_sheet *sheet, const char *frame, sc_error *err);

bool sc_sheet_read_json(sc_sheet *sheet, sc_bytes text, sc_error *err);
bool sc_sheet_read_plist(sc_sheet *sheet, sc_bytes text, sc_error *err);
