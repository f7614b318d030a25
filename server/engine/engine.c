#include "server/engine/engine.h"

#include "server/engine/actions.h"
#include "server/engine/intern.h"
#include "server/engine/node.h"
#include "server/engine/particles.h"
#include "server/engine/playback.h"
#include "server/engine/scheduler.h"
#include "server/engine/touch.h"
#include "server/engine/value.h"

enum { DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

struct sc_scratch_values {
    SC_ARRAY(sc_value) values;
};

sc_engine *sc_engine_create(const sc_engine_desc *desc) {
    sc_engine *engine = SC_NEW(sc_engine);
    engine->hz = desc->hz;
    engine->tick = desc->first_tick;
    engine->time_scale = 1;
    engine->dt = 1.0 / desc->hz;
    engine->content = desc->content;
    SC_PUSH(engine->nodes, (sc_node){0}); /* Index 0 means no node. */
    engine->detached = SC_NEW(sc_stage);
    sc_node_table_init(&engine->detached->table);
    engine->main = sc_stage_create(engine, DEFAULT_WIDTH, DEFAULT_HEIGHT, NULL);
    sc_node_table_set_name(&engine->main->table, SC_ROOT, "main", sizeof "main" - 1);
    engine->interned = sc_interned_create();
    engine->scratch = SC_NEW(struct sc_scratch_values);
    engine->actions = sc_actions_create(engine);
    engine->scheduler = sc_scheduler_create(engine);
    engine->touches = sc_touches_create(engine);
    engine->particles = sc_particles_create(engine);
    engine->playbacks = sc_playbacks_create(engine);
    return engine;
}

void sc_engine_destroy(sc_engine *engine) {
    if (!engine) return;
    sc_particles_destroy(engine->particles);
    sc_playbacks_destroy(engine->playbacks);
    sc_touches_destroy(engine->touches);
    sc_scheduler_destroy(engine->scheduler);
    sc_actions_destroy(engine->actions);
    SC_PUSH(engine->stages, engine->detached);
    for (size_t i = 0; i < engine->stages.count; i++) {
        sc_node_table_finish(&engine->stages.items[i]->table);
        free(engine->stages.items[i]);
    }
    free(engine->stages.items);
    free(engine->nodes.items);
    free(engine->changed.items);
    free(engine->observers.items);
    sc_interned_destroy(engine->interned);
    free(engine->scratch->values.items);
    free(engine->scratch);
    free(engine);
}

void sc_engine_observe(sc_engine *engine, sc_node_observer observer) { SC_PUSH(engine->observers, observer); }

sc_value *sc_engine_scratch(const sc_engine *engine, size_t count) {
    SC_RESERVE(engine->scratch->values, count + 1);
    return engine->scratch->values.items;
}

void sc_engine_begin_tick(sc_engine *engine) { engine->dt = engine->time_scale / engine->hz; }

void sc_engine_step(sc_engine *engine) {
    sc_touches_step(engine->touches);
    sc_actions_step(engine->actions);
    sc_scheduler_step(engine->scheduler);
    sc_touches_finish_step(engine->touches);
    sc_particles_step(engine->particles);
    sc_playbacks_step(engine->playbacks);
}

void sc_engine_end_tick(sc_engine *engine) {
    sc_touches_end_tick(engine->touches);
    for (size_t i = 0; i < engine->changed.count; i++) sc_node_table_clear_changes(engine->changed.items[i]);
    engine->changed.count = 0;
    sc_node_table_clear_changes(&engine->detached->table);
    engine->tick++;
    /* The sum is compensated, because a plain sum of sixtieths is seconds out after a year. */
    double step = engine->dt - engine->time_excess, time = engine->time + step;
    engine->time_excess = (time - engine->time) - step;
    engine->time = time;
}
