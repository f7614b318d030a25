/* A live sprite is one that changes without being set. This module plays animated files, draws an SVG again when
 * its box changes, and notices flip_x on a photo that is stored mirrored. Other sprites cost nothing here. */
#pragma once

#include "server/content/loader.h"
#include "server/content/sprite.h"

/* Set the first three fields, and zero the rest. */
typedef struct {
    sc_file_table *files;
    sc_loader *loader;
    sc_buffer *key; /* This is scratch space. */
    struct sc_live_sprite *sprites;
    size_t job_count;
} sc_live_sprites;

void sc_live_sprites_finish(sc_live_sprites *live);

/* Call this whenever a sprite has been given content. */
void sc_live_sprites_notice(sc_live_sprites *live, sc_node_id id, const sc_node *node);
/* Call this on every tick. With `blocking`, SVGs are drawn at once and not on a worker, and animations stand still. */
void sc_live_sprites_step(sc_live_sprites *live, sc_engine *engine, bool blocking);

/* Gives the new picture to every sprite that shows a file which is marked as replaced. */
void sc_live_sprites_replace(sc_engine *engine);
