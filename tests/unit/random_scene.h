/* A random scene is a node table that is edited at random, in every way that the engine can edit one. */
#pragma once

#include "protocol/node_table.h"
#include "shared/random.h"

enum { RANDOM_SCENE_GLYPHS = 24, RANDOM_SCENE_MOTIONS = 48 };

typedef struct {
    uint32_t slot;
    sc_channel channel;
    int ticks_left, shape;
    double speed, acceleration;
} random_motion;

typedef struct {
    sc_node_table table;
    sc_random random;
    bool wild; /* Values may be huge, or out of the wire's range. */
    uint32_t most_nodes;
    int quiet_ticks;
    sc_resource *glyphs[RANDOM_SCENE_GLYPHS];
    random_motion motions[RANDOM_SCENE_MOTIONS];
} random_scene;

void random_scene_init(random_scene *scene, uint64_t seed, bool wild);
void random_scene_finish(random_scene *scene);
/* Makes one tick's edits. The caller clears the table's changes. */
void random_scene_step(random_scene *scene);

/* Each of these returns a resource with one reference. */
sc_resource *make_glyph(int16_t size);
sc_resource *make_text(const char *words, sc_resource *const *glyphs, uint32_t count);
sc_resource *make_frame_list(uint8_t image, uint32_t frames);
sc_resource *make_qr(uint32_t side, uint8_t pattern);
