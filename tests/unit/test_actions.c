/* Properties that hold for any action, and time that stays exact. */
#include <string.h>

#include "server/engine/actions/run.h"
#include "server/engine/scheduler.h"
#include "tests/unit/random_actions.h"
#include "tests/unit/unit.h"

enum { SEEDS = 1000, DAY = 86400 };

typedef struct {
    sc_callback callback;
    int64_t count;
} counter;

static void count_call(sc_callback *callback, const sc_call *call) {
    (void)call;
    ((counter *)callback)->count++;
}
static void count_firing(void *context) { ((counter *)context)->count++; }
#define COUNTER                                                                                                        \
    { {1, count_call, NULL}, 0 }

static sc_engine *engine_at(int hz) { return sc_engine_create(&(sc_engine_desc){.hz = hz}); }

static void tick_for(sc_engine *engine, double seconds) {
    engine->time_scale = seconds * engine->hz;
    tick_once(engine);
    engine->time_scale = 1;
}

static void assert_alike(const sc_node *a, const sc_node *b, uint64_t seed) {
    for (sc_channel channel = 0; channel < SC_CHANNEL_COUNT; channel++) {
        double want = sc_node_get(a, channel), got = sc_node_get(b, channel);
        double tolerance = sc_channels[channel].measure == SC_MEASURE_LEVEL ? 1 : 1e-6 * (1 + fabs(want));
        if (!(fabs(want - got) <= tolerance))
            fail_msg("seed %d: %s is %.17g and %.17g", (int)seed, sc_channels[channel].name, want, got);
    }
    const sc_slot *first = &sc_node_table_of(a)->slots[a->slot], *second = &sc_node_table_of(b)->slots[b->slot];
    if (first->flags != second->flags || first->frame != second->frame)
        fail_msg("seed %d: the flags or the frames differ", (int)seed);
}

TEST(test_f10_a_repeat_fires_exactly_n_times_and_ends_on_its_tick_at_any_rate) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sc_random random = {seed};
        int hz = 1 + (int)sc_random_below(&random, 240), laps = (int)sc_random_below(&random, 40);
        int milliseconds = (int)sc_random_below(&random, 120);
        sc_engine *engine = engine_at(hz);
        counter calls = COUNTER, firings = COUNTER;
        sc_value lap =
            ACTION(BUILD("sequence", ACTION(BUILD("move_by", NUMBER(milliseconds / 1e3), NUMBER(1), NUMBER(0))),
                         ACTION(BUILD("call", CALLBACK(&calls.callback)))));
        sc_node_id node = add_rect(engine);
        sc_run_id run = run_action(engine, node, BUILD("repeat_n", lap, NUMBER(laps)));
        sc_timer_desc timer = {{&firings, count_firing, NULL}, .interval = milliseconds / 1e3, .times = (uint64_t)laps};
        if (laps && milliseconds) sc_timer_start(engine, &timer, NULL);
        while (!sc_run_done(engine, run)) tick_once(engine);
        assert_int_equal(calls.count, laps);
        assert_int_equal(firings.count, milliseconds ? laps : 0);
        assert_int_equal(engine->tick - 1, (laps * milliseconds * hz + 999) / 1000);
        assert_true(sc_node_get(sc_engine_node(engine, node), SC_X) == laps);
        assert_int_equal(sc_scheduler_count(engine), 0);
        sc_engine_destroy(engine);
        assert_int_equal(calls.callback.references, 1);
    }
}

TEST(test_one_long_step_equals_many_short_ones) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        action_maker maker = {.random = {seed}, .orderly = true};
        sc_action *action = random_action(&maker, 4);
        if (seed % 2 && sc_action_duration(action) > 0.01) action = BUILD("forever", ACTION(action));
        sc_engine *stepped = engine_at(60), *leapt = engine_at(60);
        sc_node_id a = add_rect(stepped), b = add_rect(leapt);
        run_action(stepped, a, sc_action_retain(action));
        run_action(leapt, b, action);
        uint32_t ticks = sc_random_below(&maker.random, 200);
        for (uint32_t i = 0; i <= ticks; i++) tick_once(stepped);
        tick_once(leapt);
        tick_for(leapt, ticks / 60.0);
        assert_alike(sc_engine_node(stepped, a), sc_engine_node(leapt, b), seed);
        assert_int_equal(sc_node_running(stepped, a), sc_node_running(leapt, b));
        sc_engine_destroy(stepped);
        sc_engine_destroy(leapt);
    }
}

TEST(test_a_by_action_and_then_its_reverse_return_to_the_start) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        action_maker maker = {.random = {seed}, .returning = true, .orderly = true};
        sc_action *out = random_action(&maker, 3), *back = BUILD("reverse", ACTION(sc_action_retain(out)));
        assert_true(fabs(sc_action_duration(out) - sc_action_duration(back)) < 1e-12);
        sc_engine *engine = engine_at(1 + (int)sc_random_below(&maker.random, 60));
        sc_node_id moved = add_rect(engine), still = add_rect(engine);
        sc_run_id run = run_action(engine, moved, BUILD("sequence", ACTION(out), ACTION(back)));
        while (!sc_run_done(engine, run)) tick_once(engine);
        assert_alike(sc_engine_node(engine, still), sc_engine_node(engine, moved), seed);
        sc_engine_destroy(engine);
    }
}

/* One node goes through the manager, which takes the short cut when it can. The other is always sought from the top. */
TEST(test_the_short_cut_equals_seeking_from_the_top) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        action_maker maker = {.random = {seed}};
        sc_action *action = random_action(&maker, 4);
        if (seed % 2 && sc_action_duration(action) > 0.01) action = BUILD("forever", ACTION(action));
        sc_engine *engine = engine_at(60);
        sc_node_id managed = add_rect(engine), plain = add_rect(engine);
        sc_shapes shapes = {0};
        sc_pool pool = {0};
        sc_play play = {.engine = engine, .budget = &(sc_lap_budget){INT64_MAX, INT64_MAX, false}};
        sc_play_set_target(&play, plain);
        sc_play_load(&play, sc_run_create(&pool, &shapes, action, (sc_tag){0}));
        sc_play_start(&play);
        sc_run_id run = run_action(engine, managed, action);
        for (int tick = 0; tick < 200 && !sc_run_done(engine, run); tick++) {
            tick_once(engine);
            if (tick) sc_run_advance(play.run, engine->dt);
            bool ended = sc_play_seek(&play);
            if (ended) sc_play_finish(&play);
            assert_int_equal(ended, sc_run_done(engine, run));
            assert_alike(sc_engine_node(engine, plain), sc_engine_node(engine, managed), seed);
        }
        sc_run_destroy(&pool, play.run);
        sc_pool_finish(&pool);
        sc_shapes_finish(&shapes);
        sc_engine_destroy(engine);
    }
}

/* A lap and an interval of a tenth of a second must each come round on every sixth tick. */
static void assert_steady(double after_seconds, int ticks) {
    sc_engine *engine = engine_at(60);
    counter calls = COUNTER, firings = COUNTER;
    sc_value wait = ACTION(BUILD("delay", NUMBER(0.1))), call = ACTION(BUILD("call", CALLBACK(&calls.callback)));
    tick_for(engine, after_seconds);
    run_action(engine, add_rect(engine), BUILD("forever", ACTION(BUILD("sequence", wait, call))));
    sc_timer_start(engine, &(sc_timer_desc){{&firings, count_firing, NULL}, .interval = 0.1}, NULL);
    for (int tick = 0; tick < ticks; tick++) {
        tick_once(engine);
        if (calls.count != tick / 6 || firings.count != tick / 6) fail_msg("out of step at tick %d", tick);
    }
    sc_engine_destroy(engine);
}

TEST(test_f10_endless_loops_lose_no_time) { assert_steady(0, 60 * 3600); }
TEST(test_f9_time_is_as_exact_after_400_days) { assert_steady(400.0 * DAY + 1.0 / 3, 60 * 600); }

TEST(test_f9_a_loop_that_has_run_for_400_days_moves_as_evenly_as_ever) {
    sc_engine *engine = engine_at(60);
    sc_node_id node = add_rect(engine);
    sc_action *out = BUILD("move_by", NUMBER(3600), NUMBER(216000), NUMBER(0));
    sc_value back = ACTION(BUILD("reverse", ACTION(sc_action_retain(out))));
    run_action(engine, node, BUILD("forever", ACTION(BUILD("sequence", ACTION(out), back))));
    tick_once(engine);
    for (int i = 0; i < 400 * 100; i++) tick_for(engine, DAY / 100.0);
    for (int tick = 0; tick < 1000; tick++) {
        assert_true(fabs(sc_node_get(sc_engine_node(engine, node), SC_X) - tick) < 1e-9);
        tick_once(engine);
    }
    sc_engine_destroy(engine);
}

TEST(test_f9_a_long_wait_ends_on_its_tick) {
    sc_engine *engine = engine_at(60);
    counter firings = COUNTER;
    sc_run_id run = run_action(engine, add_rect(engine), BUILD("delay", NUMBER(7200)));
    sc_timer_start(engine, &(sc_timer_desc){{&firings, count_firing, NULL}, .interval = 7200}, NULL);
    while (!sc_run_done(engine, run) && !firings.count) tick_once(engine);
    assert_int_equal(engine->tick - 1, 7200 * 60);
    assert_true(sc_run_done(engine, run) && firings.count == 1);
    sc_engine_destroy(engine);
}

static bool snaps(sc_action *action) {
    sc_engine *engine = engine_at(60);
    sc_node_id node = add_rect(engine);
    sc_engine_end_tick(engine);
    run_action(engine, node, action);
    sc_engine_step(engine);
    bool snapped = sc_node_table_changed(&engine->main->table, sc_engine_node(engine, node)->slot, SC_CHANGE_SNAPPED);
    sc_engine_destroy(engine);
    return snapped;
}

TEST(test_place_and_actions_of_zero_length_snap) {
    assert_true(snaps(BUILD("place", NUMBER(1), NUMBER(1))));
    assert_true(snaps(BUILD("move_by", NUMBER(0), NUMBER(1), NUMBER(1))));
    assert_true(snaps(BUILD("ease", ACTION(BUILD("fade_out", NUMBER(0))), sc_value_string("sine_in"))));
    assert_false(snaps(BUILD("move_by", NUMBER(1), NUMBER(1), NUMBER(1))));
    assert_false(snaps(BUILD("delay", NUMBER(0))));
}

static bool resolve_node(void *context, const char *name, sc_node_id *node, sc_error *err) {
    (void)context;
    *node = SC_NO_NODE;
    return !strcmp(name, "later") || sc_fail(err, "no node named '%s'", name);
}

static sc_callback *resolve_callback(void *context, const char *name, sc_error *err) {
    (void)name, (void)err;
    ((sc_callback *)context)->references++;
    return context;
}

TEST(test_names_are_resolved_and_a_refusal_keeps_no_callback) {
    counter calls = COUNTER;
    sc_action_resolver resolver = {&calls, resolve_node, resolve_callback};
    sc_value call[] = {sc_value_string("call"), sc_value_string("cue")};
    sc_value aimed[] = {
        sc_value_string("targeted"), sc_value_string("later"), {SC_VALUE_LIST, .items = call, .count = 2}};
    sc_value both[] = {aimed[2], {SC_VALUE_LIST, .items = aimed, .count = 3}};
    sc_error err;
    sc_action *action = sc_action_build("sequence", both, 2, &resolver, &err);
    assert_non_null(action);
    assert_int_equal(calls.callback.references, 3);
    sc_action_release(action);
    aimed[1] = sc_value_string("never");
    assert_null(sc_action_build("sequence", both, 2, &resolver, &err));
    assert_string_equal(err.message, "bad argument #2 (action) to 'sequence': bad argument #1 (node) to 'targeted': no "
                                     "node named 'never'");
    assert_int_equal(calls.callback.references, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_f10_a_repeat_fires_exactly_n_times_and_ends_on_its_tick_at_any_rate),
        cmocka_unit_test(test_one_long_step_equals_many_short_ones),
        cmocka_unit_test(test_a_by_action_and_then_its_reverse_return_to_the_start),
        cmocka_unit_test(test_the_short_cut_equals_seeking_from_the_top),
        cmocka_unit_test(test_f10_endless_loops_lose_no_time),
        cmocka_unit_test(test_f9_time_is_as_exact_after_400_days),
        cmocka_unit_test(test_f9_a_loop_that_has_run_for_400_days_moves_as_evenly_as_ever),
        cmocka_unit_test(test_f9_a_long_wait_ends_on_its_tick),
        cmocka_unit_test(test_place_and_actions_of_zero_length_snap),
        cmocka_unit_test(test_names_are_resolved_and_a_refusal_keeps_no_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
