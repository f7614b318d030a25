/* The action manager starts and ends runs, and steps them in run order. */
#include "server/engine/actions.h"

#include <assert.h>

#include "server/engine/actions/run_order.h"

enum {
    FETCHED_NODES_AHEAD = SC_PLAN_BATCH_SIZE * 3 / 2,
    FETCHED_STAGE_NODES_AHEAD = 20,
    /* These are a tick's budgets for laps, in parts. Skipping laps breaks the count of a repeat_n, so counted laps get
     * more. */
    COUNTED_LAP_PARTS = 2 * SC_MAX_INSTANT_STEPS,
    ENDLESS_LAP_PARTS = 300000,
    /* sc_run_finish may have this many levels of actions on the C stack. Each call also counts as several levels. */
    MAX_FINISH_DEPTH = 2 * SC_MAX_ACTION_DEPTH,
    FINISH_CALL_DEPTH = 10,
};

struct sc_actions {
    sc_engine *engine;
    sc_run_order order;
    /* These are the number of runs that are not over, and the memory of all that are not freed. */
    size_t count, bytes;

    /* The node being stepped keeps this place in the run order until its step ends. It is 0 between steps. */
    uint32_t stepping_place;
    sc_run *stepping; /* The run being stepped stays in its node's list, even if it is over. */
    size_t chained, chained_parts;
    SC_ARRAY(sc_run_id) waiting; /* These runs are too far down a chain to be stepped in this tick. */
    unsigned finish_depth;
    sc_lap_budget budget;
    sc_shapes shapes;
    sc_pool pool;
    sc_node_table spare; /* This table absorbs what `targeted` writes to a removed node. */
};

typedef struct sc_actions manager;

/* ---- A node's runs. */

/* Returns NULL if the node has no runs or has been removed. */
static sc_node_runs *runs_of(const manager *self, sc_node_id id) {
    const sc_node *node = sc_engine_node(self->engine, id);
    return node && node->runs ? &self->order.nodes.items[node->runs] : NULL;
}

static sc_node_id node_of(const manager *self, const sc_node_runs *runs) {
    return (sc_node_id){runs->node, self->engine->nodes.items[runs->node].generation};
}

static void free_run(manager *self, sc_run *run) {
    self->bytes -= sc_run_bytes(run);
    sc_run_destroy(&self->pool, run);
}

/* Returns NULL if the run is over. */
static sc_run *find_run(const manager *self, sc_run_id id) {
    sc_run *run = sc_run_order_run_at(&self->order, id.index);
    return run && run->serial == id.serial && !(run->flags & SC_RUN_OVER) ? run : NULL;
}

static sc_play play_of(manager *self, sc_node_id node, sc_run *run) {
    sc_play play = {.engine = self->engine, .spare = &self->spare, .budget = &self->budget};
    sc_play_set_target(&play, node);
    sc_play_load(&play, run);
    return play;
}

static void notify_listener(const sc_run *run, sc_run_ending ending) {
    if (run->extra && run->extra->listener) run->extra->listener->ended(run->extra->listener, ending);
}

/* Ends a run that is not over. A busy run is freed later, by the function that is seeking it. */
static void end_run(manager *self, sc_node_id node, sc_run *run) {
    uint32_t place = sc_engine_node(self->engine, node)->runs;
    assert(place && !(run->flags & SC_RUN_OVER));
    sc_node_runs *runs = &self->order.nodes.items[place];
    run->flags |= SC_RUN_OVER;
    runs->count--;
    self->count--;
    if (run->action->parts->flags & SC_PART_RESTORES) {
        sc_play play = play_of(self, node, run);
        sc_play_finish(&play);
    }
    if (run != self->stepping) sc_run_order_unlink(&self->order, runs, run);
    if (!runs->count && place != self->stepping_place) sc_run_order_remove(&self->order, place);
    if (run->flags & SC_RUN_BUSY) return;
    notify_listener(run, SC_RUN_STOPPED);
    free_run(self, run);
}

/* Stops the node's runs that have the tag, or all of them if the tag is NULL. */
static void stop_runs(manager *self, sc_node_id node, const sc_tag *tag) {
    const sc_node_runs *runs = runs_of(self, node);
    for (sc_run *run = runs ? runs->first : NULL, *next; run; run = next) {
        next = sc_run_order_next_run(&self->order, run);
        if (!(run->flags & SC_RUN_OVER) && (!tag || sc_run_has_tag(run, *tag))) end_run(self, node, run);
    }
}

/* Ends a busy run that has been sought to its end or stopped on the way. The caller frees it. */
static void conclude(manager *self, sc_node_id node, sc_run *run) {
    bool completed = !(run->flags & SC_RUN_OVER);
    if (completed) end_run(self, node, run);
    notify_listener(run, completed ? SC_RUN_COMPLETED : SC_RUN_STOPPED);
}

/* ---- The step. */

static void refill_budget(manager *self) {
    self->budget.counted = COUNTED_LAP_PARTS;
    self->budget.endless = ENDLESS_LAP_PARTS;
}

/* Seeks a run whose time has been advanced, with all that may follow. Returns the node's next run. */
static __attribute__((noinline)) sc_run *seek_run(manager *self, uint32_t place, sc_run *run) {
    sc_node_id node = node_of(self, &self->order.nodes.items[place]);
    sc_play play = play_of(self, node, run);
    self->stepping_place = place;
    self->stepping = run;
    run->flags |= SC_RUN_BUSY;
    bool at_end = !sc_play_seek_current(&play) && sc_play_seek(&play);
    if ((run->flags & (SC_RUN_FINISHING | SC_RUN_OVER)) == SC_RUN_FINISHING) {
        if (!at_end) sc_play_seek_end(&play);
        at_end = true;
    }
    bool ends = at_end || (run->flags & SC_RUN_OVER);
    if (ends) conclude(self, node, run);
    run->flags &= ~(SC_RUN_FRESH | SC_RUN_CHAINED | SC_RUN_BUSY);
    sc_run *next = sc_run_order_next_run(&self->order, run);
    if (!ends) return next;
    sc_run_order_unlink(&self->order, &self->order.nodes.items[place], run);
    free_run(self, run);
    if (!next && !self->order.nodes.items[place].count) sc_run_order_remove(&self->order, place);
    return next;
}

static const sc_node *node_at(const manager *self, size_t place) {
    return &self->engine->nodes.items[self->order.nodes.items[SC_MIN(place, self->order.nodes.count - 1)].node];
}

/* Thousands of small stages do not stay in the cache from tick to tick. So whenever the step comes to another stage,
 * it prefetches a later node's table, and the columns of a nearer one, whose table it prefetched earlier. */
static __attribute__((noinline)) void fetch_later_stages(const manager *self, uint32_t place) {
    const sc_node *later = node_at(self, place + 2 * FETCHED_STAGE_NODES_AHEAD);
    const sc_node *nearer = node_at(self, place + FETCHED_STAGE_NODES_AHEAD);
    if (later->stage) {
        const sc_node_table *table = sc_node_table_of(later);
        sc_fetch(&table->changed_tables, offsetof(sc_node_table, changes) - offsetof(sc_node_table, changed_tables));
        sc_fetch_at(table->values, 0);
        sc_fetch_at(table->channel_changes, 0);
    }
    if (!nearer->stage) return;
    const sc_node_table *table = sc_node_table_of(nearer);
    for (sc_channel channel = SC_X; channel <= SC_Y; channel++) {
        sc_fetch(table->values[channel], SC_MIN(nearer->slot + 8, 32) * sizeof(double));
        sc_fetch_at(table->channel_changes[channel], 0);
    }
}

/* Steps one node's runs. `gathered` runs are waiting in the batch; returns how many are waiting afterwards. */
static inline size_t step_node(manager *self, uint32_t place, double dt, sc_plan_batch *batch, size_t gathered) {
    uint32_t index = self->order.nodes.items[place].node;
    /* A large scene has left the cache since the last tick, and the hardware prefetcher is too late even for the
     * arrays. */
    size_t later = SC_MIN(place + FETCHED_NODES_AHEAD, self->order.nodes.count - 1);
    const sc_node_runs *coming = &self->order.nodes.items[later];
    const sc_run *upcoming = coming->first;
    __builtin_prefetch(&self->engine->nodes.items[coming->node]);
    sc_fetch_at(coming, FETCHED_NODES_AHEAD * sizeof *coming);
    for (sc_run *run = self->order.nodes.items[place].first; run;) {
        const sc_node *node = &self->engine->nodes.items[index];
        if (gathered == SC_PLAN_BATCH_SIZE || batch->table != sc_node_table_of(node)) {
            if (batch->table != sc_node_table_of(node)) fetch_later_stages(self, place);
            sc_plan_batch_run(batch, gathered);
            batch->table = sc_node_table_of(node);
            gathered = 0;
        }
        batch->items[gathered].slot = node->slot;
        batch->items[gathered].upcoming = upcoming;
        sc_plan_item_fetch(&batch->items[gathered], 0);
        if (!(run->flags & SC_RUN_FRESH)) sc_run_advance(run, dt);
        if (sc_run_fill_plan_item(run, &batch->items[gathered])) {
            gathered++;
        } else if (!(run->flags & SC_RUN_WAITS)) {
            sc_fetch(upcoming, (size_t)SC_FETCHED_RUN_LINES * SC_CACHE_LINE);
            sc_plan_batch_run(batch, gathered);
            gathered = 0;
            run = seek_run(self, place, run);
            continue;
        }
        run = sc_run_order_next_run(&self->order, run);
    }
    return gathered;
}

static void step_nodes(manager *self) {
    double dt = self->engine->dt;
    sc_plan_batch batch;
    batch.table = NULL;
    size_t gathered = 0;
    /* The set of active places and its end are read afresh each time, since a callback may change both. */
    for (uint32_t place = 1; place < self->order.nodes.count; place++) {
        if (!sc_bits_has(self->order.active.items, place)) {
            place = sc_bits_next(self->order.active.items, place, (uint32_t)self->order.nodes.count) - 1;
            continue;
        }
        gathered = step_node(self, place, dt, &batch, gathered);
    }
    sc_plan_batch_run(&batch, gathered);
}

void sc_actions_step(manager *self) {
    assert(!self->stepping_place && !self->finish_depth);
    sc_run_order_compact(&self->order);
    refill_budget(self);
    step_nodes(self);
    self->stepping_place = 0;
    self->stepping = NULL;
    self->chained = self->chained_parts = 0;
    for (size_t i = 0; i < self->waiting.count; i++) {
        sc_run *run = find_run(self, self->waiting.items[i]);
        if (run) run->flags &= ~(SC_RUN_WAITS | SC_RUN_CHAINED);
    }
    self->waiting.count = 0;
}

/* ---- Creating and destroying the manager. */

static void on_removing(void *context, sc_node_id id) {
    manager *self = context;
    const sc_node *node = sc_engine_node(self->engine, id);
    if (!node->runs) return;
    stop_runs(self, id, NULL);
    sc_run_order_remove(&self->order, node->runs);
}

static void on_paused(void *context, sc_node_id id) {
    manager *self = context;
    sc_run_order_update(&self->order, sc_engine_node(self->engine, id));
}

static void on_restaged(void *context, sc_node_id id, sc_stage *from) {
    (void)from;
    on_paused(context, id);
}

manager *sc_actions_create(sc_engine *engine) {
    manager *self = SC_NEW(manager);
    self->engine = engine;
    sc_run_order_init(&self->order, engine);
    sc_node_table_init(&self->spare);
    refill_budget(self);
    sc_engine_observe(
        engine,
        (sc_node_observer){.context = self, .removing = on_removing, .restaged = on_restaged, .paused = on_paused});
    return self;
}

void sc_actions_destroy(manager *self) {
    if (!self) return;
    for (uint32_t i = 0; i < self->order.runs.count; i++) {
        sc_run *run = sc_run_order_run_at(&self->order, i);
        if (!run) continue;
        notify_listener(run, SC_RUN_DESTROYED);
        sc_run_destroy(&self->pool, run);
    }
    sc_shapes_finish(&self->shapes);
    sc_pool_finish(&self->pool);
    sc_node_table_finish(&self->spare);
    sc_run_order_finish(&self->order);
    free(self->waiting.items);
    free(self);
}

/* ---- Runs. */

/* A run that a callback starts takes its first step in the same tick, and so may start another without end. */
static void limit_chain(manager *self, sc_run *run, sc_run_id id) {
    if (!self->stepping_place) return;
    run->flags |= SC_RUN_CHAINED;
    if (!(self->stepping->flags & SC_RUN_CHAINED)) return;
    self->chained_parts += run->action->parts->size;
    bool affordable = self->chained_parts <= SC_MAX_CHAINED_PARTS && self->budget.counted > 0;
    if (++self->chained <= SC_MAX_CHAINED_RUNS && affordable) return;
    run->flags |= SC_RUN_WAITS;
    SC_PUSH(self->waiting, id);
}

bool sc_run_start(sc_engine *engine, sc_node_id id, const sc_run_desc *desc, sc_run_id *started, sc_error *err) {
    manager *self = engine->actions;
    sc_node *node = sc_engine_node(engine, id);
    if (!sc_action_fits(desc->action, engine, sc_node_kind(node), err)) return false;
    if (self->bytes >> 20 >= SC_MAX_RUN_MEGABYTES)
        return sc_fail(err, "the actions that a scene runs take at most %d MB", SC_MAX_RUN_MEGABYTES);
    if (desc->replace) stop_runs(self, id, &desc->tag); /* If this stops a run, the limits below cannot fail. */
    if (self->count >= SC_MAX_RUNS) return sc_fail(err, "a scene runs at most %d actions at once", SC_MAX_RUNS);
    if (sc_node_running(engine, id) >= SC_MAX_RUNS_PER_NODE)
        return sc_fail(err, "a node runs at most %d actions at once", SC_MAX_RUNS_PER_NODE);

    /* Compacting moves places, so it never happens during a step. */
    if (!self->stepping_place) sc_run_order_compact(&self->order);
    if (!node->runs) sc_run_order_add(&self->order, id.index);
    sc_run *run = sc_run_create(&self->pool, &self->shapes, desc->action, desc->tag);
    sc_node_runs *runs = runs_of(self, id);
    sc_run_order_link(&self->order, runs, run);
    runs->count++;
    self->count++;
    self->bytes += sc_run_bytes(run);
    sc_run_id handle = {id, run->index, run->serial};
    limit_chain(self, run, handle);
    sc_play play = play_of(self, id, run);
    sc_play_start(&play);
    if (started) *started = handle;
    return true;
}

void sc_run_listen(sc_engine *engine, sc_run_id id, sc_run_listener *listener) {
    sc_run_extend(find_run(engine->actions, id))->listener = listener;
}

bool sc_run_done(const sc_engine *engine, sc_run_id id) { return !find_run(engine->actions, id); }

void sc_run_stop(sc_engine *engine, sc_run_id id) {
    sc_run *run = find_run(engine->actions, id);
    if (run) end_run(engine->actions, id.node, run);
}

bool sc_run_finish(sc_engine *engine, sc_run_id id, sc_error *err) {
    manager *self = engine->actions;
    sc_run *run = find_run(self, id);
    if (!run) return true;
    if (run->flags & SC_RUN_BUSY) {
        run->flags |= SC_RUN_FINISHING;
        return true;
    }
    unsigned depth = run->action->depth + FINISH_CALL_DEPTH;
    if (self->finish_depth + depth > MAX_FINISH_DEPTH)
        return sc_fail(err, "too many runs are being finished from inside one another's callbacks");
    if (!self->stepping_place && !self->finish_depth) refill_budget(self);
    self->finish_depth += depth;
    run->flags |= SC_RUN_BUSY;
    sc_play play = play_of(self, id.node, run);
    sc_play_seek_end(&play);
    conclude(self, id.node, run);
    free_run(self, run);
    self->finish_depth -= depth;
    return true;
}

double sc_run_speed(const sc_engine *engine, sc_run_id id) {
    const sc_run *run = find_run(engine->actions, id);
    return run && run->extra ? run->extra->speed : 1;
}

void sc_run_set_speed(sc_engine *engine, sc_run_id id, double rate) {
    sc_run *run = find_run(engine->actions, id);
    if (run) sc_run_extend(run)->speed = rate;
}

/* ---- Nodes. */

size_t sc_node_running(const sc_engine *engine, sc_node_id node) {
    const sc_node_runs *runs = runs_of(engine->actions, node);
    return runs ? runs->count : 0;
}

sc_run_id sc_node_find_run(const sc_engine *engine, sc_node_id node, sc_tag tag) {
    const sc_node_runs *runs = runs_of(engine->actions, node);
    for (const sc_run *run = runs ? runs->first : NULL; run; run = sc_run_order_next_run(&engine->actions->order, run))
        if (!(run->flags & SC_RUN_OVER) && sc_run_has_tag(run, tag)) return (sc_run_id){node, run->index, run->serial};
    return (sc_run_id){node, 0, 0};
}

void sc_node_stop_tag(sc_engine *engine, sc_node_id node, sc_tag tag) {
    sc_run_stop(engine, sc_node_find_run(engine, node, tag));
}

void sc_node_stop_all(sc_engine *engine, sc_node_id node) { stop_runs(engine->actions, node, NULL); }

void sc_actions_unpaused(const sc_engine *engine, sc_node_list *nodes) {
    const manager *self = engine->actions;
    for (const sc_node_runs *runs = self->order.nodes.items; runs < self->order.nodes.items + self->order.nodes.count;
         runs++)
        if (runs->count && !(engine->nodes.items[runs->node].flags & SC_NODE_PAUSED))
            SC_PUSH(*nodes, node_of(self, runs));
}

void sc_actions_stop_all(sc_engine *engine) {
    manager *self = engine->actions;
    for (const sc_node_runs *runs = self->order.nodes.items; runs < self->order.nodes.items + self->order.nodes.count;
         runs++)
        if (runs->count) stop_runs(self, node_of(self, runs), NULL);
}

size_t sc_actions_count(const sc_engine *engine) { return engine->actions->count; }
