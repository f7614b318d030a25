/* This header is private to server/engine/particles.
 *
 * Particles are built to be cheap on the wire. Each of a particle's numbers moves in a straight line or a parabola
 * whose coefficients are whole multiples of a step, so the codec's predictor follows it exactly after one to three
 * fixes. And a particle that dies hands its node to one that is born in the same tick. */
#pragma once

#include <uthash.h>

#include "server/engine/particles.h"
#include "shared/random.h"

/* A particle has a ramp for each channel that it can move. The first two also have an acceleration. */
typedef enum {
    SC_PARTICLE_X,
    SC_PARTICLE_Y,
    SC_PARTICLE_ROTATION,
    SC_PARTICLE_SCALE_X,
    SC_PARTICLE_SCALE_Y,
    SC_PARTICLE_RED,
    SC_PARTICLE_GREEN,
    SC_PARTICLE_BLUE,
    SC_PARTICLE_OPACITY,
    SC_PARTICLE_RAMPS
} sc_particle_ramp;

static const sc_channel sc_ramp_channels[SC_PARTICLE_RAMPS] = {SC_X,   SC_Y,     SC_ROTATION, SC_SCALE_X, SC_SCALE_Y,
                                                               SC_RED, SC_GREEN, SC_BLUE,     SC_OPACITY};

/* A particle whose path is no parabola has this too. Its figures are in the emitter's units and in seconds. */
typedef struct {
    sc_point centre;
    bool orbits;
    double angle, angle_speed, radius, radius_speed; /* An orbit has these. Its angles are in radians. */
    sc_point offset, velocity, acceleration;         /* Any other particle has these. */
    double radial, tangential;
} sc_particle_flight;

/* Times are in ticks at a time scale of 1, and the ramps are in wire units. */
typedef struct {
    uint32_t slot;
    int32_t start[SC_PARTICLE_RAMPS], velocity[SC_PARTICLE_RAMPS], acceleration[2];
    double age, life;
    sc_particle_flight *flight;
    sc_node_id node;
} sc_particle;

typedef struct {
    sc_node_id id;
    sc_emitter_settings settings;
    char *file;
    sc_random random;
    SC_ARRAY(sc_particle) alive;
    /* The particles' parent is this internal child. It moves against the emitter, so that they stay where they are. */
    sc_node_id holder;
    sc_point last_position;
    unsigned moving_ramps; /* There is a bit for each ramp that moves in some live particle. */
    double due, elapsed;   /* This many particles are waiting to be born, and emission has run for this long. */
    bool restaged;         /* The particles have gone to another stage, so their slots are out of date. */
    UT_hash_handle hh;
} sc_emitter;

sc_emitter *sc_emitter_of(const sc_engine *engine, const sc_node *node);

/* Draws a new particle's motion and looks from the emitter's settings, and gives them to the particle's node. Its life
 * is rounded to a multiple of `period` ticks. */
void sc_particle_launch(sc_engine *engine, sc_emitter *emitter, sc_particle *particle, unsigned period);
/* Returns the kind of node that the emitter's particles need. */
sc_kind sc_particle_kind(const sc_emitter *emitter, const sc_node *node);
/* Advances a flight by that many seconds, and returns where the particle then is. */
sc_point sc_particle_fly(sc_particle_flight *flight, double seconds);
