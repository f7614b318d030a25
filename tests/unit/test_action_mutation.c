/* Callbacks of every sort that do anything at random. The sanitizers judge the memory, and the books must balance.
 * SCENECAST_SEEDS sets how many seeds are tried. */
#include <math.h>

#include "server/engine/scheduler.h"
#include "tests/unit/random_actions.h"
#include "tests/unit/unit.h"

enum { NODES = 12, HANDLES = 32, TICKS = 60, CHANGES_PER_TICK = 40 };

typedef struct {
    sc_callback callback;
    sc_engine *engine;
    action_maker maker;
    sc_node_id nodes[NODES];
    sc_run_id runs[HANDLES];
    sc_timer_id timers[HANDLES];
    int changes_left;
    size_t listeners, timer_callbacks, calls;
} world;

typedef struct {
    sc_run_listener listener;
    world *world;
} watcher;

typedef struct {
    world *world;
    sc_node_id node;
} ringer;

static void change(world *w, sc_node_id subject);

static uint32_t below(world *w, uint32_t count) { return sc_random_below(&w->maker.random, count); }

static void on_call(sc_callback *callback, const sc_call *call) {
    world *w = (world *)callback;
    assert_true(isfinite(call->progress));
    w->calls++;
    change(w, call->node);
}

static void on_ended(sc_run_listener *listener, sc_run_ending ending) {
    world *w = ((watcher *)listener)->world;
    free(listener);
    w->listeners--;
    if (ending == SC_RUN_COMPLETED) change(w, SC_NO_NODE);
}

static void on_timer(void *context) {
    const ringer *self = context;
    const sc_node *node = sc_engine_node(self->world->engine, self->node);
    if (node) assert_true(sc_node_staged(self->world->engine, node) && !(node->flags & SC_NODE_PAUSED));
    change(self->world, self->node);
    self->world->calls++; /* the context outlives the call, whatever that did */
}

static void on_release(void *context) {
    ((ringer *)context)->world->timer_callbacks--;
    free(context);
}

static void start_run(world *w, sc_node_id node, sc_tag tag, sc_run_id *run) {
    sc_action *action = random_action(&w->maker, (int)below(w, 4));
    if (!below(w, 4) && sc_action_duration(action) > 0.01) action = BUILD("forever", ACTION(action));
    if (!below(w, 20)) {
        sc_action_release(action);
        action = BUILD("follow", {SC_VALUE_NODE, .node = w->nodes[below(w, NODES)]});
    }
    assert_true(sc_run_start(w->engine, node, &(sc_run_desc){action, tag, !below(w, 4)}, run, NULL));
    sc_action_release(action);
    w->listeners++;
    sc_run_listen(w->engine, *run, sc_copy(&(watcher){{on_ended, NULL}, w}, sizeof(watcher)));
}

static sc_timer_id start_timer(world *w, sc_node_id node) {
    sc_timer_callback callback = {sc_copy(&(ringer){w, node}, sizeof(ringer)), on_timer, on_release};
    w->timer_callbacks++;
    if (!below(w, 4)) return sc_ticker_start(w->engine, node, below(w, 3), callback, NULL);
    sc_timer_desc desc = {callback, node, .interval = below(w, 5) / 70.0};
    desc.times = below(w, 4);
    return sc_timer_start(w->engine, &desc, NULL);
}

/* Half of the changes are aimed at the node whose callback this is. */
static void change(world *w, sc_node_id subject) {
    if (w->changes_left-- <= 0) return;
    sc_engine *engine = w->engine;
    sc_node_id *any = &w->nodes[below(w, NODES)];
    if (!sc_engine_node(engine, *any)) *any = add_rect(engine);
    sc_node_id node = below(w, 2) && sc_engine_node(engine, subject) ? subject : *any;
    sc_tag tag = {SC_TAG_INTEGER, below(w, 3), NULL};
    sc_run_id *run = &w->runs[below(w, HANDLES)];
    sc_timer_id *timer = &w->timers[below(w, HANDLES)];
    switch (below(w, 26)) {
    case 0: sc_node_remove(engine, node); break;
    case 1: sc_node_detach(engine, node); break;
    case 2: sc_node_add(engine, *any, node, NULL); break;
    case 3:
    case 4: sc_node_add(engine, engine->main->root, node, NULL); break;
    case 5: sc_node_stop_all(engine, node); break;
    case 6: sc_node_stop_tag(engine, node, tag); break;
    case 7: sc_run_stop(engine, *run); break;
    case 8: sc_run_finish(engine, *run, NULL); break;
    case 9: sc_run_finish(engine, sc_node_find_run(engine, node, tag), NULL); break;
    case 10: sc_run_set_speed(engine, *run, below(w, 5)); break;
    case 11:
    case 12: sc_node_set_paused(engine, node, !below(w, 4)); break;
    case 13: *timer = start_timer(w, node); break;
    case 14: *timer = start_timer(w, SC_NO_NODE); break;
    case 15: sc_timer_cancel(engine, *timer); break;
    case 16: sc_timer_set_interval(engine, *timer, below(w, 5) / 70.0); break;
    case 17:
        if (!below(w, 20)) sc_actions_stop_all(engine);
        break;
    default: start_run(w, node, tag, run);
    }
    if (!below(w, 3)) change(w, subject);
}

static void check_books(const world *w) {
    size_t running = 0;
    for (size_t i = 0; i < NODES; i++) {
        const sc_node *node = sc_engine_node(w->engine, w->nodes[i]);
        running += sc_node_running(w->engine, w->nodes[i]);
        if (!node) continue;
        assert_int_equal(node->runs != 0, sc_node_running(w->engine, w->nodes[i]) != 0);
        for (sc_channel channel = 0; channel < SC_CHANNEL_COUNT; channel++)
            assert_true(isfinite(sc_node_get(node, channel)));
    }
    assert_int_equal(running, sc_actions_count(w->engine));
    assert_int_equal(w->listeners, running);
    assert_int_equal(w->timer_callbacks, sc_scheduler_count(w->engine));
}

TEST(test_callbacks_may_do_anything) {
    const char *wanted = getenv("SCENECAST_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : 60, calls = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        world w = {{1, on_call, NULL}, .engine = sc_engine_create(&(sc_engine_desc){.hz = 20})};
        w.maker = (action_maker){.random = {seed}, .callback = &w.callback, .nodes = w.nodes, .node_count = NODES};
        for (int tick = 0; tick < TICKS; tick++) {
            w.changes_left = CHANGES_PER_TICK;
            for (int i = 0; i < 3; i++) change(&w, SC_NO_NODE);
            tick_once(w.engine);
            check_books(&w);
        }
        sc_engine_destroy(w.engine);
        assert_int_equal(w.callback.references, 1);
        assert_int_equal(w.listeners + w.timer_callbacks, 0);
        calls += w.calls;
    }
    assert_true(calls > seeds * TICKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_callbacks_may_do_anything)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
