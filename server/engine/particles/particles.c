/* This file keeps the emitters, and steps them. */
#include "server/engine/particles/emitter.h"

#include <assert.h>

#include "server/engine/slack.h"
#include "shared/log.h"

/* Dense emitters give birth at most this often, because each tick with births costs the same few bytes for each channel
 * however many there are. It applies once a batch would hold LEAST_BATCH particles, which hides the batching. */
enum { BATCHES_PER_SECOND = 30, LEAST_BATCH = 8 };

/* A set of slots is listed as those of its words that have members. */
typedef struct {
    uint32_t index;
    uint64_t bits;
} slot_word;

struct sc_particles {
    sc_engine *engine;
    sc_emitter *emitters; /* The key is the node's index, and they are stepped in the order of their making. */
    uint64_t emitters_made;
    size_t alive_count;
    bool limit_logged;
    SC_ARRAY(slot_word) moved;
    SC_ARRAY(uint32_t) dead; /* These are indices into the current emitter's particles, in rising order. */
};

/* ---- Emitters. */

static sc_emitter *find(const sc_particles *particles, uint32_t node_index) {
    sc_emitter *emitter;
    HASH_FIND(hh, particles->emitters, &node_index, sizeof node_index, emitter);
    return emitter;
}

sc_emitter *sc_emitter_of(const sc_engine *engine, const sc_node *node) {
    assert(sc_node_kind(node) == SC_KIND_PARTICLES);
    sc_particles *particles = engine->particles;
    sc_node_id id = sc_engine_id_at(engine, node->stage, node->slot);
    sc_emitter *emitter = find(particles, id.index);
    if (emitter) return emitter;
    emitter = SC_NEW(sc_emitter);
    *emitter = (sc_emitter){.id = id,
                            .settings = sc_emitter_defaults(),
                            .random = {++particles->emitters_made << 32},
                            .last_position = {NAN, NAN}};
    HASH_ADD(hh, particles->emitters, id.index, sizeof id.index, emitter);
    return emitter;
}

static void destroy_emitter(sc_particles *particles, sc_emitter *emitter) {
    HASH_DEL(particles->emitters, emitter); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
    particles->alive_count -= emitter->alive.count;
    for (size_t i = 0; i < emitter->alive.count; i++) free(emitter->alive.items[i].flight);
    free(emitter->alive.items);
    free(emitter->file);
    free(emitter);
}

static void on_removing(void *context, sc_node_id id) {
    sc_emitter *emitter = find(context, id.index);
    if (emitter) destroy_emitter(context, emitter);
}

static void on_restaged(void *context, sc_node_id id, sc_stage *from) {
    (void)from;
    sc_emitter *emitter = find(context, id.index);
    if (emitter) emitter->restaged = true;
}

/* A position under the old parent says nothing about how far the emitter has moved. */
static void on_reparented(void *context, sc_node_id id) {
    sc_emitter *emitter = find(context, id.index);
    if (emitter) emitter->last_position = (sc_point){NAN, NAN};
}

sc_particles *sc_particles_create(sc_engine *engine) {
    sc_particles *particles = SC_NEW(sc_particles);
    particles->engine = engine;
    sc_engine_observe(engine, (sc_node_observer){.context = particles,
                                                 .removing = on_removing,
                                                 .restaged = on_restaged,
                                                 .reparented = on_reparented});
    return particles;
}

void sc_particles_destroy(sc_particles *particles) {
    while (particles->emitters) destroy_emitter(particles, particles->emitters);
    free(particles->moved.items);
    free(particles->dead.items);
    free(particles);
}

/* Brings the particles' slots and their holder up to date with where the emitter now is. */
static void follow_emitter(sc_engine *engine, sc_emitter *emitter) {
    const sc_node *node = sc_engine_node(engine, emitter->id), *holder = sc_engine_node(engine, emitter->holder);
    const sc_node_table *table = sc_node_table_of(node);
    for (size_t i = 0; emitter->restaged && i < emitter->alive.count; i++)
        emitter->alive.items[i].slot = sc_engine_node(engine, emitter->alive.items[i].node)->slot;
    emitter->restaged = false;

    sc_point position = {sc_node_get(node, SC_X), sc_node_get(node, SC_Y)};
    sc_point travel = {position.x - emitter->last_position.x, position.y - emitter->last_position.y};
    emitter->last_position = position;
    if (!holder || emitter->settings.switches[SC_EMIT_ATTACHED] || !(fabs(travel.x) + fabs(travel.y) > 0)) return;
    sc_affine linear = sc_node_table_local(table, node->slot);
    linear.tx = linear.ty = 0;
    if (!sc_affine_unapply(linear, travel, &travel)) return;
    sc_point to = {sc_node_get(holder, SC_X) - travel.x, sc_node_get(holder, SC_Y) - travel.y};
    if (!(fmax(fabs(to.x), fabs(to.y)) < SC_MAX_PATH_COORDINATE / 4.0)) return; /* The particles must stay in range. */
    sc_node_set(holder, SC_X, to.x);
    sc_node_set(holder, SC_Y, to.y);
    if (sc_node_table_changed(table, node->slot, SC_CHANGE_SNAPPED)) sc_node_snap(holder);
}

/* ---- Births and deaths. */

static void relaunch(sc_engine *engine, sc_emitter *emitter, sc_particle *particle, unsigned period) {
    free(particle->flight);
    *particle = (sc_particle){.slot = particle->slot, .node = particle->node};
    sc_particle_launch(engine, emitter, particle, period);
}

static bool has_room(sc_particles *particles, const sc_emitter *emitter) {
    if (particles->alive_count < SC_MAX_PARTICLES) return emitter->alive.count < emitter->settings.max_count;
    if (!particles->limit_logged)
        sc_log_warning("%d particles are alive, which is the limit, so some are not born", SC_MAX_PARTICLES);
    particles->limit_logged = true;
    return false;
}

/* Makes new nodes for that many particles, or as many as the limits allow. */
static void give_birth(sc_particles *particles, sc_emitter *emitter, size_t count, unsigned period) {
    sc_engine *engine = particles->engine;
    sc_kind kind = sc_particle_kind(emitter, sc_engine_node(engine, emitter->id));
    for (; count && has_room(particles, emitter); count--) {
        if (!emitter->holder.index) emitter->holder = sc_node_create_internal(engine, emitter->id, SC_KIND_NODE);
        sc_node_id id = emitter->holder.index ? sc_node_create_internal(engine, emitter->holder, kind) : SC_NO_NODE;
        if (!id.index) return;
        SC_PUSH(emitter->alive, (sc_particle){.slot = sc_engine_node(engine, id)->slot, .node = id});
        particles->alive_count++;
        relaunch(engine, emitter, &emitter->alive.items[emitter->alive.count - 1], period);
    }
}

/* Gives the nodes of the dead particles to as many as `births` new ones, and removes the rest. It returns how many
 * births are left. */
static size_t replace_dead(sc_particles *particles, sc_emitter *emitter, size_t births, unsigned period) {
    sc_engine *engine = particles->engine;
    const sc_node *node = sc_engine_node(engine, emitter->id);
    sc_kind kind = sc_particle_kind(emitter, node);
    while (particles->dead.count) { /* From the back, the particle that fills a gap is never a dead one. */
        sc_particle *particle = &emitter->alive.items[particles->dead.items[--particles->dead.count]];
        if (births && sc_node_table_of(node)->slots[particle->slot].kind == kind) {
            relaunch(engine, emitter, particle, period);
            births--;
            continue;
        }
        sc_node_remove(engine, particle->node);
        free(particle->flight);
        *particle = emitter->alive.items[--emitter->alive.count];
        particles->alive_count--;
    }
    return births;
}

static unsigned batch_period(const sc_engine *engine, const sc_emitter *emitter) {
    unsigned period = SC_MAX(engine->hz / BATCHES_PER_SECOND, 1);
    return emitter->settings.ranges[SC_EMIT_RATE].low * period / engine->hz >= LEAST_BATCH ? period : 1;
}

static size_t count_births(const sc_engine *engine, sc_emitter *emitter, unsigned period) {
    sc_emitter_settings *settings = &emitter->settings;
    if (!settings->switches[SC_EMIT_EMITTING]) return 0;
    sc_range rate = settings->ranges[SC_EMIT_RATE];
    emitter->due += sc_random_between(&emitter->random, rate.low, rate.high) *
                    fmin(engine->dt, settings->duration - emitter->elapsed);
    emitter->elapsed += engine->dt;
    if (sc_reached(emitter->elapsed, settings->duration))
        settings->switches[SC_EMIT_EMITTING] = false;
    else if (engine->tick % period)
        return 0;
    double births = floor(emitter->due + 1e-6);
    emitter->due -= births;
    return (size_t)sc_clamp(births, 0, SC_MAX_PARTICLES);
}

void sc_emitter_burst(sc_engine *engine, sc_node_id id, uint32_t count) {
    sc_emitter *emitter = sc_emitter_of(engine, sc_engine_node(engine, id));
    size_t first = emitter->alive.count;
    follow_emitter(engine, emitter);
    give_birth(engine->particles, emitter, count, 1);
    /* This tick's step is still to come, and should leave them at their birthplace. */
    for (size_t i = first; i < emitter->alive.count; i++) emitter->alive.items[i].age = -engine->dt * engine->hz;
}

/* ---- Moving. */

static void list_moved(sc_particles *particles, uint32_t slot) {
    if (!particles->moved.count || particles->moved.items[particles->moved.count - 1].index != slot / 64)
        SC_PUSH(particles->moved, (slot_word){slot / 64, 0});
    particles->moved.items[particles->moved.count - 1].bits |= UINT64_C(1) << slot % 64;
}

/* Writes the columns directly, and notes the changes a word at a time afterwards. */
static void move_particles(sc_particles *particles, sc_emitter *emitter, sc_node_table *table) {
    struct {
        double *column, unit;
        size_t ramp;
    } ramps[SC_PARTICLE_RAMPS];
    size_t count = 0;
    unsigned positions = 1u << SC_PARTICLE_X | 1u << SC_PARTICLE_Y;
    SC_EACH_IN_WORD(ramp, 0, emitter->moving_ramps & ~positions) {
        ramps[count].column = sc_node_table_column(table, sc_ramp_channels[ramp]);
        ramps[count].unit = 1 / sc_channels[sc_ramp_channels[ramp]].units;
        ramps[count++].ramp = ramp;
    }
    double *xs = sc_node_table_column(table, SC_X), *ys = sc_node_table_column(table, SC_Y);
    const double dt = particles->engine->dt, ticks = dt * particles->engine->hz, unit = 1 / sc_channels[SC_X].units;
    particles->moved.count = 0;
    for (sc_particle *p = emitter->alive.items, *end = p + emitter->alive.count; p < end; p++) {
        double age = fmax(p->age += ticks, 0), fall = age * (age + 1) / 2;
        uint32_t slot = p->slot;
        if (age >= p->life - 1e-6) {
            SC_PUSH(particles->dead, (uint32_t)(p - emitter->alive.items));
            continue;
        }
        for (size_t i = 0; i < count; i++)
            ramps[i].column[slot] = (p->start[ramps[i].ramp] + p->velocity[ramps[i].ramp] * age) * ramps[i].unit;
        sc_point at = {
            (p->start[SC_PARTICLE_X] + p->velocity[SC_PARTICLE_X] * age + p->acceleration[SC_PARTICLE_X] * fall) * unit,
            (p->start[SC_PARTICLE_Y] + p->velocity[SC_PARTICLE_Y] * age + p->acceleration[SC_PARTICLE_Y] * fall) *
                unit};
        if (p->flight && age > 0) at = sc_particle_fly(p->flight, dt);
        xs[slot] = at.x;
        ys[slot] = at.y;
        list_moved(particles, slot);
    }
    SC_EACH_IN_WORD(ramp, 0, particles->moved.count ? emitter->moving_ramps : 0) {
        sc_channel channel = sc_ramp_channels[ramp];
        const slot_word *words = particles->moved.items;
        sc_node_table_note_channel(table, words->index * 64 + (uint32_t)__builtin_ctzll(words->bits), channel);
        for (size_t i = 0; i < particles->moved.count; i++)
            table->channel_changes[channel][words[i].index] |= words[i].bits;
    }
}

static void step_emitter(sc_particles *particles, sc_emitter *emitter) {
    sc_engine *engine = particles->engine;
    const sc_node *node = sc_engine_node(engine, emitter->id);
    if (!sc_node_staged(engine, node)) return;
    follow_emitter(engine, emitter);
    if (node->flags & SC_NODE_PAUSED || engine->dt == 0) return;
    if (emitter->alive.count) move_particles(particles, emitter, sc_node_table_of(node));
    unsigned period = batch_period(engine, emitter);
    give_birth(particles, emitter, replace_dead(particles, emitter, count_births(engine, emitter, period), period),
               period);
    if (emitter->alive.count || !emitter->holder.index) return;
    sc_node_remove(engine, emitter->holder);
    emitter->holder = SC_NO_NODE;
    emitter->moving_ramps = 0;
}

void sc_particles_step(sc_particles *particles) {
    for (sc_emitter *emitter = particles->emitters; emitter; emitter = emitter->hh.next)
        step_emitter(particles, emitter);
}
