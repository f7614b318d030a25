/* The manager: steps every run in its turn, and starts and ends runs. */
#include "server/engine/actions.h"

#include "server/engine/actions/turns.h"

enum {
    FETCHED_TURNS_AHEAD = SC_BATCH_SIZE * 3 / 2,
    /* A tick's allowance for laps, in parts. Skipping the laps of a repeat_n breaks its count, so it has more. */
    COUNTED_LAP_PARTS = 2 * SC_MAX_INSTANT_STEPS,
    ENDLESS_LAP_PARTS = 300000,
    /* The levels of actions that sc_run_finish may have on the C stack, where each call also counts as some. */
    MAX_FINISH_DEPTH = 2 * SC_MAX_ACTION_DEPTH,
    FINISH_CALL_DEPTH = 10,
};

struct sc_actions {
    sc_engine *engine;
    sc_turns turns;
    size_t count, bytes; /* of the runs that are not over; of all that are not freed */

    uint32_t turn;    /* the place of the one under way, or 0. It is kept until that ends */
    sc_run *stepping; /* likewise it stays in its node's list, even if it is over */
    size_t chained, chained_parts;
    SC_ARRAY(sc_run_id) waiting; /* too far down a chain for this tick */
    unsigned finish_depth;
    sc_lap_budget budget;
    sc_shapes shapes;
    sc_pool pool;
    sc_node_table spare; /* takes what `targeted` writes to a node that has been removed */
};

typedef struct sc_actions manager;

/* ---- A node's runs. */

/* NULL if the node has none, or has been removed. */
static sc_turn *turn_of(const manager *self, sc_node_id id) {
    const sc_node *node = sc_engine_node(self->engine, id);
    return node && node->runs ? &self->turns.order.items[node->runs] : NULL;
}

static sc_node_id node_of(const manager *self, const sc_turn *of) {
    return (sc_node_id){of->node, self->engine->nodes.items[of->node].generation};
}

static void free_run(manager *self, sc_run *run) {
    self->bytes -= sc_run_bytes(run);
    sc_run_destroy(&self->pool, run);
}

/* NULL if it is over. */
static sc_run *find_run(const manager *self, sc_run_id id) {
    sc_run *run = sc_turns_run_at(&self->turns, id.index);
    return run && run->serial == id.serial && !(run->flags & SC_RUN_OVER) ? run : NULL;
}

static sc_play play_of(manager *self, sc_node_id node, sc_run *run) {
    sc_play play = {.engine = self->engine, .spare = &self->spare, .budget = &self->budget};
    sc_play_aim(&play, node);
    sc_play_load(&play, run);
    return play;
}

static void tell_listener(const sc_run *run, sc_run_ending ending) {
    if (run->extra && run->extra->listener) run->extra->listener->ended(run->extra->listener, ending);
}

/* Ends a run that is not over. One that is busy is freed by whoever is seeking it. */
static void end_run(manager *self, sc_node_id node, sc_run *run) {
    uint32_t place = sc_engine_node(self->engine, node)->runs;
    sc_turn *of = &self->turns.order.items[place];
    run->flags |= SC_RUN_OVER;
    of->count--;
    self->count--;
    if (run->action->parts->flags & SC_PART_RESTORES) {
        sc_play play = play_of(self, node, run);
        sc_play_finish(&play);
    }
    if (run != self->stepping) sc_turns_unlink(&self->turns, of, run);
    if (!of->count && place != self->turn) sc_turns_give_up(&self->turns, place);
    if (run->flags & SC_RUN_BUSY) return;
    tell_listener(run, SC_RUN_STOPPED);
    free_run(self, run);
}

/* Stops those with the tag, or all of them if it is NULL. */
static void stop_runs(manager *self, sc_node_id node, const sc_tag *tag) {
    const sc_turn *of = turn_of(self, node);
    for (sc_run *run = of ? of->first : NULL, *next; run; run = next) {
        next = sc_turns_next_run(&self->turns, run);
        if (!(run->flags & SC_RUN_OVER) && (!tag || sc_run_has_tag(run, *tag))) end_run(self, node, run);
    }
}

/* For a busy run that has been sought to its end or stopped on the way. The caller frees it. */
static void conclude(manager *self, sc_node_id node, sc_run *run) {
    bool completed = !(run->flags & SC_RUN_OVER);
    if (completed) end_run(self, node, run);
    tell_listener(run, completed ? SC_RUN_COMPLETED : SC_RUN_STOPPED);
}

/* ---- The step. */

static void refill_budget(manager *self) {
    self->budget.counted = COUNTED_LAP_PARTS;
    self->budget.endless = ENDLESS_LAP_PARTS;
}

/* Seeks a run whose time has been advanced, with all that may follow. Returns the node's next run. */
static __attribute__((noinline)) sc_run *seek_run(manager *self, uint32_t place, sc_run *run) {
    sc_node_id node = node_of(self, &self->turns.order.items[place]);
    sc_play play = play_of(self, node, run);
    self->turn = place;
    self->stepping = run;
    run->flags |= SC_RUN_BUSY;
    bool at_end = !sc_play_seek_current(&play) && sc_play_seek(&play);
    if ((run->flags & (SC_RUN_FINISHING | SC_RUN_OVER)) == SC_RUN_FINISHING) {
        if (!at_end) sc_play_seek_end(&play);
        at_end = true;
    }
    bool ends = at_end || (run->flags & SC_RUN_OVER);
    if (ends) conclude(self, node, run);
    run->flags &= ~(SC_RUN_FRESH | SC_RUN_BORN | SC_RUN_BUSY);
    sc_run *next = sc_turns_next_run(&self->turns, run);
    if (!ends) return next;
    sc_turns_unlink(&self->turns, &self->turns.order.items[place], run);
    free_run(self, run);
    if (!next && !self->turns.order.items[place].count) sc_turns_give_up(&self->turns, place);
    return next;
}

/* `gathered` runs wait in the batch; returns how many do afterwards. */
static inline size_t step_turn(manager *self, uint32_t place, double dt, sc_batch *batch, size_t gathered) {
    uint32_t index = self->turns.order.items[place].node;
    /* A large scene has left the cache since the last tick, and the processor does not foresee even the arrays in time.
     */
    size_t later = SC_MIN(place + FETCHED_TURNS_AHEAD, self->turns.order.count - 1);
    const sc_turn *coming = &self->turns.order.items[later];
    const sc_run *upcoming = coming->first;
    __builtin_prefetch(&self->engine->nodes.items[coming->node]);
    sc_fetch_at(coming, FETCHED_TURNS_AHEAD * sizeof *coming);
    for (sc_run *run = self->turns.order.items[place].first; run;) {
        const sc_node *node = &self->engine->nodes.items[index];
        if (gathered == SC_BATCH_SIZE || batch->table != sc_node_store(node)) {
            sc_batch_follow(batch, gathered);
            batch->table = sc_node_store(node);
            gathered = 0;
        }
        batch->items[gathered].slot = node->slot;
        batch->items[gathered].upcoming = upcoming;
        sc_follower_fetch(&batch->items[gathered], 0);
        if (!(run->flags & SC_RUN_FRESH)) sc_run_advance(run, dt);
        if (sc_run_follow_plan(run, &batch->items[gathered])) {
            gathered++;
        } else if (!(run->flags & SC_RUN_WAITS)) {
            sc_fetch(upcoming, (size_t)SC_FETCHED_RUN_LINES * SC_CACHE_LINE);
            sc_batch_follow(batch, gathered);
            gathered = 0;
            run = seek_run(self, place, run);
            continue;
        }
        run = sc_turns_next_run(&self->turns, run);
    }
    return gathered;
}

static void step_turns(manager *self) {
    double dt = self->engine->dt;
    sc_batch batch;
    batch.table = NULL;
    size_t gathered = 0;
    /* The set and its end are read afresh each time, since a callback may change both. */
    for (uint32_t place = 1; place < self->turns.order.count; place++) {
        if (!sc_bits_has(self->turns.active.items, place)) {
            place = sc_bits_next(self->turns.active.items, place, (uint32_t)self->turns.order.count) - 1;
            continue;
        }
        gathered = step_turn(self, place, dt, &batch, gathered);
    }
    sc_batch_follow(&batch, gathered);
}

void sc_actions_step(manager *self) {
    sc_turns_close_gaps(&self->turns);
    refill_budget(self);
    step_turns(self);
    self->turn = 0;
    self->stepping = NULL;
    self->chained = self->chained_parts = 0;
    for (size_t i = 0; i < self->waiting.count; i++) {
        sc_run *run = find_run(self, self->waiting.items[i]);
        if (run) run->flags &= ~(SC_RUN_WAITS | SC_RUN_BORN);
    }
    self->waiting.count = 0;
}

/* ---- The manager's life. */

static void on_removing(void *context, sc_node_id id) {
    manager *self = context;
    const sc_node *node = sc_engine_node(self->engine, id);
    if (!node->runs) return;
    stop_runs(self, id, NULL);
    sc_turns_give_up(&self->turns, node->runs);
}

static void on_paused(void *context, sc_node_id id) {
    manager *self = context;
    sc_turns_update(&self->turns, sc_engine_node(self->engine, id));
}

static void on_restaged(void *context, sc_node_id id, sc_stage *from) {
    (void)from;
    on_paused(context, id);
}

manager *sc_actions_create(sc_engine *engine) {
    manager *self = SC_NEW(manager);
    self->engine = engine;
    sc_turns_init(&self->turns, engine);
    sc_node_table_init(&self->spare);
    refill_budget(self);
    sc_engine_observe(
        engine,
        (sc_node_observer){.context = self, .removing = on_removing, .restaged = on_restaged, .paused = on_paused});
    return self;
}

void sc_actions_destroy(manager *self) {
    if (!self) return;
    for (uint32_t i = 0; i < self->turns.runs.count; i++) {
        sc_run *run = sc_turns_run_at(&self->turns, i);
        if (!run) continue;
        tell_listener(run, SC_RUN_DESTROYED);
        sc_run_destroy(&self->pool, run);
    }
    sc_shapes_finish(&self->shapes);
    sc_pool_finish(&self->pool);
    sc_node_table_finish(&self->spare);
    sc_turns_finish(&self->turns);
    free(self->waiting.items);
    free(self);
}

/* ---- Runs. */

/* A run that a callback starts takes its first step in the same tick, and so may start another without end. */
static void limit_chain(manager *self, sc_run *run, sc_run_id id) {
    if (!self->turn) return;
    run->flags |= SC_RUN_BORN;
    if (!(self->stepping->flags & SC_RUN_BORN)) return;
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
    if (desc->replace) stop_runs(self, id, &desc->tag); /* if that stops any, the other limits cannot be in the way */
    if (self->count >= SC_MAX_RUNS) return sc_fail(err, "a scene runs at most %d actions at once", SC_MAX_RUNS);
    if (sc_node_running(engine, id) >= SC_MAX_RUNS_PER_NODE)
        return sc_fail(err, "a node runs at most %d actions at once", SC_MAX_RUNS_PER_NODE);

    if (!self->turn) sc_turns_close_gaps(&self->turns); /* never under a step, which holds a place */
    if (!node->runs) sc_turns_take(&self->turns, id.index);
    sc_run *run = sc_run_create(&self->pool, &self->shapes, desc->action, desc->tag);
    sc_turn *of = turn_of(self, id);
    sc_turns_link(&self->turns, of, run);
    of->count++;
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
    if (!self->turn && !self->finish_depth) refill_budget(self);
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
    const sc_turn *of = turn_of(engine->actions, node);
    return of ? of->count : 0;
}

sc_run_id sc_node_find_run(const sc_engine *engine, sc_node_id node, sc_tag tag) {
    const sc_turn *of = turn_of(engine->actions, node);
    for (const sc_run *run = of ? of->first : NULL; run; run = sc_turns_next_run(&engine->actions->turns, run))
        if (!(run->flags & SC_RUN_OVER) && sc_run_has_tag(run, tag)) return (sc_run_id){node, run->index, run->serial};
    return (sc_run_id){node, 0, 0};
}

void sc_node_stop_tag(sc_engine *engine, sc_node_id node, sc_tag tag) {
    sc_run_stop(engine, sc_node_find_run(engine, node, tag));
}

void sc_node_stop_all(sc_engine *engine, sc_node_id node) { stop_runs(engine->actions, node, NULL); }

void sc_actions_unpaused(const sc_engine *engine, sc_node_list *nodes) {
    const manager *self = engine->actions;
    for (const sc_turn *of = self->turns.order.items; of < self->turns.order.items + self->turns.order.count; of++)
        if (of->count && !(engine->nodes.items[of->node].flags & SC_NODE_PAUSED)) SC_PUSH(*nodes, node_of(self, of));
}

void sc_actions_stop_all(sc_engine *engine) {
    manager *self = engine->actions;
    for (const sc_turn *of = self->turns.order.items; of < self->turns.order.items + self->turns.order.count; of++)
        if (of->count) stop_runs(self, node_of(self, of), NULL);
}

size_t sc_actions_count(const sc_engine *engine) { return engine->actions->count; }
