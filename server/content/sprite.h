/* Turns a sprite's settings into a frame list. Sprites with equal settings share one resource. */
#pragma once

#include "server/content/file_table.h"
#include "server/content/setting.h"

/* These two implement sc_content_source for sprites. `key` is scratch space. */
bool sc_sprite_build(sc_file_table *table, sc_buffer *key, const sc_resource *old, sc_given given,
                     sc_resource **content, sc_error *err);
sc_value sc_sprite_get(const sc_resource *content, sc_content_key key);

/* This is what a sprite's frame list was made from. */
typedef struct {
    SC_ARRAY(sc_loaded *) files;  /* There is one file for a sheet or an animation, and otherwise one for each frame. */
    SC_ARRAY(sc_image *) rasters; /* These are the SVG files drawn for a box, or none while they have their own size. */
    const sc_image *animation;    /* This is the animated file that the sprite shows, or NULL. */
    bool playing, has_svg, has_mirrored;
} sc_sprite_sources;

const sc_sprite_sources *sc_sprite_sources_of(const sc_resource *frame_list);
/* Returns a new reference to a frame list like `old`, whose SVG frames are `rasters`. There is one raster for each
 * file, which is NULL for a file that is not an SVG. */
sc_resource *sc_sprite_with_rasters(sc_file_table *table, sc_buffer *key, const sc_resource *old,
                                    sc_image *const *rasters);

/* These are the options of sc.sheet. */
enum { SC_SHEET_PIVOTS = 1, SC_SHEET_SCALE = 2 };
/* Logs once that a sheet has pivots or a scale that go unused, unless `decided` has the option's bit. */
void sc_sprite_advise_on_sheet(sc_loaded *loaded, unsigned decided);
/* Logs once that a sprite which has flip_x shows a photo that is stored mirrored. */
void sc_sprite_advise_on_flip(const sc_sprite_sources *sources);
