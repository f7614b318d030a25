/* These tests check that every drawn corner is within 0.25 of the server's doubles in motion, and 0.02 at rest. */
#include <math.h>

#include "tests/unit/stream.h"
#include "tests/unit/unit.h"

enum { TICKS = 900 };

static uint32_t add_box(sc_node_table *table, uint32_t parent, double x, double width, double height) {
    uint32_t slot = sc_node_table_make(table, SC_KIND_RECT);
    sc_node_table_place(table, slot, parent, 0);
    sc_node_table_set(table, slot, SC_X, x);
    sc_node_table_set(table, slot, SC_WIDTH, width);
    sc_node_table_set(table, slot, SC_HEIGHT, height);
    return slot;
}

static void set_scale(sc_node_table *table, uint32_t slot, double scale) {
    sc_node_table_set(table, slot, SC_SCALE_X, scale);
    sc_node_table_set(table, slot, SC_SCALE_Y, scale);
}

static void wander(sc_node_table *table, uint32_t slot, int tick, double radius) {
    sc_node_table_set(table, slot, SC_X, radius * sin(tick * 0.021 + slot));
    sc_node_table_set(table, slot, SC_Y, radius * cos(tick * 0.034 + slot));
}

/* `script` builds the scene at tick 0 and moves it at the others. Returns the bytes of the last 300 ticks. */
static size_t check(void (*script)(sc_node_table *table, int tick)) {
    sc_node_table table;
    test_stream stream;
    size_t bytes = 0;
    sc_node_table_init(&table);
    sc_node_table_set(&table, SC_ROOT, SC_WIDTH, 1920);
    sc_node_table_set(&table, SC_ROOT, SC_HEIGHT, 1080);
    script(&table, 0);
    stream_open(&stream, &table);
    for (int tick = 1; tick <= TICKS + 1; tick++) {
        if (tick <= TICKS) script(&table, tick);
        stream_tick(&stream);
        double error = tables_corner_error(&table, sc_mirror_table(stream.mirror));
        if (error > (tick <= TICKS ? 0.25 : 0.02)) fail_msg("a corner is off by %g at tick %d", error, tick);
        if (tick > TICKS - 300) bytes += stream.frame->size;
    }
    assert_true(sc_encoder_still(stream.encoder));
    stream_close(&stream);
    sc_node_table_finish(&table);
    return bytes;
}

static void crowd_under(sc_node_table *table, int tick, double zoom) {
    if (!tick) add_box(table, SC_ROOT, 960, 0, 0);
    for (int i = 0; !tick && i < 100; i++) add_box(table, 1, 0, 32, 32);
    set_scale(table, 1, zoom);
    for (uint32_t slot = 2; slot < table->end; slot++) {
        wander(table, slot, tick, 100);
        sc_node_table_set(table, slot, SC_ROTATION, 40 * sin(tick * 0.03 + slot));
    }
}

static void no_zoom(sc_node_table *table, int tick) { crowd_under(table, tick, 1); }
static void slow_zoom(sc_node_table *table, int tick) { crowd_under(table, tick, pow(20, tick / (double)TICKS)); }
static void sudden_zoom(sc_node_table *table, int tick) {
    crowd_under(table, tick, tick % 100 < 50 ? 20 : tick % 200 < 100);
}
static void past_zoom(sc_node_table *table, int tick) {
    crowd_under(table, tick, 1 + 19 * sin(fmin(tick, 400) * M_PI / 400));
}

TEST(test_under_a_slow_zoom_of_twenty) { check(slow_zoom); }
TEST(test_under_a_zoom_that_snaps_between_nothing_and_twenty) { check(sudden_zoom); }
TEST(test_steps_are_coarse_again_after_a_zoom) { assert_true(check(past_zoom) < check(no_zoom) * 5 / 4); }

static void root_zoom(sc_node_table *table, int tick) {
    crowd_under(table, tick, 1);
    wander(table, SC_ROOT, tick, 500);
    set_scale(table, SC_ROOT, 4 + 3 * sin(tick * 0.01));
    sc_node_table_set(table, SC_ROOT, SC_ROTATION, tick * 0.1);
}

TEST(test_under_a_stage_that_pans_turns_and_zooms) { check(root_zoom); }

static void turning_chain(sc_node_table *table, int tick, uint32_t length, double link) {
    for (uint32_t slot = 1; slot <= length; slot++) {
        if (!tick) add_box(table, slot - 1, link, 20, 20);
        sc_node_table_set(table, slot, SC_ROTATION, 12 * sin(tick * 0.02 + slot * 0.3) + tick * 0.01);
    }
}

static void chain_of_twenty(sc_node_table *table, int tick) { turning_chain(table, tick, 20, 100); }
static void chain_of_two_hundred(sc_node_table *table, int tick) { turning_chain(table, tick, 200, 15); }

static void restless_chain(sc_node_table *table, int tick) {
    turning_chain(table, tick, 20, 0);
    for (uint32_t slot = 1; slot <= 20; slot++) {
        wander(table, slot, tick, 60);
        set_scale(table, slot, 1 + 0.05 * sin(tick * 0.03 + slot));
    }
}

TEST(test_in_a_chain_of_twenty_turning_parents) { check(chain_of_twenty); }
TEST(test_in_a_chain_of_two_hundred) { check(chain_of_two_hundred); }
TEST(test_in_a_chain_that_also_moves_and_scales) { check(restless_chain); }

static void backdrop(sc_node_table *table, int tick) {
    if (!tick) add_box(table, SC_ROOT, 960, 8000, 6000);
    set_scale(table, 1, 1 + 1e-7 * tick * tick);
    sc_node_table_set(table, 1, SC_ROTATION, 2 * sin(tick * 0.003));
}

TEST(test_on_a_huge_sprite_that_scales_slowly) { check(backdrop); }

/* The parent's steps were chosen while it was small. */
static void far_child(sc_node_table *table, int tick) {
    if (!tick) add_box(table, SC_ROOT, 960, 8, 8);
    sc_node_table_set(table, 1, SC_ROTATION, 90 * sin(tick * 0.02));
    if (tick == 100) add_box(table, 1, 300, 8, 8);
    if (tick > 200) sc_node_table_set(table, 2, SC_Y, (tick - 200) * 10.0);
    if (tick == 150) add_box(table, SC_ROOT, 20000, 8, 8);
    if (tick == 700) sc_node_table_place(table, 3, 1, 0);
}

TEST(test_when_a_far_child_arrives_or_drifts_away) { check(far_child); }

static void everything(sc_node_table *table, int tick) {
    for (uint32_t slot = 1; slot <= 3; slot++) {
        double wave = sin(tick * 0.013 + slot), ripple = cos(tick * 0.029 + slot);
        if (!tick) add_box(table, slot - 1, 0, 0, 0);
        wander(table, slot, tick, 200);
        set_scale(table, slot, 1.2 * wave);
        sc_node_table_set(table, slot, SC_ROTATION, 200 * ripple);
        sc_node_table_set(table, slot, SC_SKEW_X, slot == 3 ? 80 * ripple : 20 * wave);
        sc_node_table_set(table, slot, SC_SKEW_Y, 180 + 30 * wave);
        sc_node_table_set(table, slot, SC_ANCHOR_X, 0.5 + 2 * wave);
        sc_node_table_set(table, slot, SC_ANCHOR_Y, ripple);
        sc_node_table_set(table, slot, SC_WIDTH, 150 + 150 * ripple);
        sc_node_table_set(table, slot, SC_HEIGHT, 100 + 50 * wave);
    }
}

TEST(test_when_every_channel_moves_at_once) { check(everything); }

static void zoom_of_two_hundred(sc_node_table *table, int tick) {
    if (!tick) set_scale(table, add_box(table, SC_ROOT, 960, 0, 0), 200);
    if (!tick) add_box(table, 1, 0, 1, 1);
    wander(table, 2, tick, 3);
}

TEST(test_near_the_stated_zoom_where_the_units_run_out) { check(zoom_of_two_hundred); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_under_a_slow_zoom_of_twenty),
        cmocka_unit_test(test_under_a_zoom_that_snaps_between_nothing_and_twenty),
        cmocka_unit_test(test_steps_are_coarse_again_after_a_zoom),
        cmocka_unit_test(test_under_a_stage_that_pans_turns_and_zooms),
        cmocka_unit_test(test_in_a_chain_of_twenty_turning_parents),
        cmocka_unit_test(test_in_a_chain_of_two_hundred),
        cmocka_unit_test(test_in_a_chain_that_also_moves_and_scales),
        cmocka_unit_test(test_on_a_huge_sprite_that_scales_slowly),
        cmocka_unit_test(test_when_a_far_child_arrives_or_drifts_away),
        cmocka_unit_test(test_when_every_channel_moves_at_once),
        cmocka_unit_test(test_near_the_stated_zoom_where_the_units_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
