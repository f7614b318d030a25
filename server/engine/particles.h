/* A particles node is an emitter. Its particles are ordinary internal nodes, which this module makes, moves and
 * removes, so viewers need no code for them and every panel of a wall shows the same ones. */
#pragma once

#include "server/engine/field.h"

enum {
    SC_MAX_PARTICLES = 100000, /* At most this many are alive in a scene. Further ones are not born. */
    SC_MAX_PARTICLE_COLORS = 32,
};

/* Each particle draws its own value from a range. */
typedef struct {
    double low, high;
} sc_range;

/* Each row has an id, a field's name, its default, and the least and greatest values allowed. A default of NaN means
 * that the value follows from others. */
#define SC_EMITTER_FIELDS(X)                                                                                           \
    X(RATE, rate, 50, 0, SC_MAX_PARTICLES)                                                                             \
    X(LIFE, life, 1, 0, 3600)                                                                                          \
    X(SPEED, speed, 100, -1e5, 1e5)                                                                                    \
    X(ANGLE, angle, 0, -1e5, 1e5)                                                                                      \
    X(SPREAD, spread, 360, 0, 720)                                                                                     \
    X(GRAVITY, gravity, 0, -1e5, 1e5)                                                                                  \
    X(WIND, wind, 0, -1e5, 1e5)                                                                                        \
    X(SPIN, spin, 0, -1e5, 1e5)                                                                                        \
    X(SIZE, size, NAN, 0, 8000)                                                                                        \
    X(END_SIZE, end_size, NAN, 0, 8000)

#define SC_EMITTER_ENUM(ID, ...) SC_EMIT_##ID,
typedef enum {
    SC_EMITTER_FIELDS(SC_EMITTER_ENUM)
    /* Only a file can set the rest. */
    SC_EMIT_OFFSET_X,
    SC_EMIT_OFFSET_Y,
    SC_EMIT_RADIAL, /* These two accelerate a particle away from its birthplace, and anticlockwise round it. */
    SC_EMIT_TANGENTIAL,
    SC_EMIT_ROTATION,
    SC_EMIT_END_ROTATION,
    SC_EMIT_RADIUS, /* These three describe an orbit. Its speed is in degrees a second, anticlockwise. */
    SC_EMIT_END_RADIUS,
    SC_EMIT_ORBIT_SPEED,
    SC_EMIT_RGBA, /* This is the first of four ranges of levels, and so is the next. */
    SC_EMIT_END_RGBA = SC_EMIT_RGBA + 4,
    SC_EMIT_RANGE_COUNT = SC_EMIT_END_RGBA + 4,
} sc_emitter_range;

typedef enum { SC_EMIT_EMITTING, SC_EMIT_FADE, SC_EMIT_ATTACHED, SC_EMIT_SWITCH_COUNT } sc_emitter_switch;

/* A range that is not set has NaN at both ends. */
typedef struct sc_emitter_settings {
    sc_range ranges[SC_EMIT_RANGE_COUNT];
    bool switches[SC_EMIT_SWITCH_COUNT];
    uint32_t colors[SC_MAX_PARTICLE_COLORS], color_count, end_color; /* Colours are 0xRRGGBBAA. */
    bool has_end_color;
    bool rectangles;   /* Particles with no image are squares instead of discs. */
    bool orbits;       /* Particles circle the emitter, and speed and acceleration are not used. */
    bool faces_motion; /* A particle starts turned to the direction in which it leaves. */
    uint32_t max_count;
    double duration; /* Emission stops after this many seconds. */
    sc_blend blend;
} sc_emitter_settings;

sc_emitter_settings sc_emitter_defaults(void);

typedef struct sc_particles sc_particles;
sc_particles *sc_particles_create(sc_engine *engine);
void sc_particles_destroy(sc_particles *particles);
/* Steps every emitter that is on a stage and is not paused. */
void sc_particles_step(sc_particles *particles);

/* Finishes sc_patch_check for a particles node: reads its file if it is given one, and builds its picture. */
bool sc_emitter_check_patch(sc_patch *patch, const sc_resource *old, const sc_value *const given[SC_CONTENT_KEY_COUNT],
                            sc_error *err);
/* Makes the node's emitter if it has none yet, and gives it the patch's picture and the settings of its file. */
void sc_emitter_apply_patch(const sc_patch *patch, const sc_node *node);
/* Returns the value of one of the node's content fields. */
sc_value sc_emitter_get_content(const sc_engine *engine, const sc_node *node, sc_content_key key);
bool sc_emitter_check_burst(const sc_value *count, sc_error *err);
/* Emits that many particles at once. It makes nodes, so pointers to nodes are not valid afterwards. */
void sc_emitter_burst(sc_engine *engine, sc_node_id id, uint32_t count);

/* The keys of the first two are an sc_emitter_range and an sc_emitter_switch. */
extern const sc_field_ops sc_emitter_range_ops, sc_emitter_switch_ops, sc_emitter_colors_ops, sc_emitter_end_color_ops,
    sc_emitter_shape_ops, sc_emitter_count_ops;
