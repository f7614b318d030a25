/* What one client can cost the others, and what it gains by lying. */
#include <string.h>

#include "shared/limits.h"
#include "tests/sim/puppet.h"
#include "tests/unit/unit.h"

static const sc_msg_hello plain = {0};

static sim_puppet *join_as_json(sim_fixture *t) {
    sim_puppet *puppet = sim_connect(t, true);
    sim_say(t, puppet, (sc_message){SC_MSG_HELLO, .hello = plain});
    return puppet;
}

/* ---- Large stages. */

TEST(test_a_large_stage_is_taken_in_over_several_ticks_and_is_too_large_for_json) {
    sim_fixture *t = SIM_SCENE("for i = 1, 20000 do sc.stage:add(sc.node { x = i }) end");
    sim_puppet *json = join_as_json(t), *binary = sim_join(t, plain);
    assert_false(binary->heard[SC_MSG_KEY]);
    sim_run(t, 2);
    assert_true(binary->heard[SC_MSG_KEY] == 1 && !binary->heard[SC_MSG_DELTA] && !binary->link->server_closed);
    assert_true(json->link->close_code == SC_BYE_FULL && !json->heard[SC_MSG_KEY]);
    assert_non_null(strstr(json->reason, "6 MB as JSON"));
    assert_int_equal(sim_refusals(t, SC_CAUSE_JSON_FRAME), 1);
    sim_fixture_destroy(t);
}

/* JSON repeats a name, a text or a frame list for each node that has it, so few nodes can make a huge frame. */
TEST(test_a_json_client_is_closed_when_its_stage_grows_too_large_and_may_return) {
    sim_fixture *t = SIM_SCENE("pile = sc.stage:add(sc.node {})");
    sim_puppet *json = join_as_json(t), *binary = sim_join(t, plain);
    sim_lua(t, "for i = 1, 10000 do pile:add(sc.node { name = ('n'):rep(255) }) end");
    sim_run(t, 62);
    assert_true(json->link->close_code == SC_BYE_FULL && json->heard[SC_MSG_KEY] == 1 && !json->heard[SC_MSG_DELTA]);
    assert_true(binary->heard[SC_MSG_DELTA] == 1 && !binary->link->server_closed);
    sim_lua(t, "pile:remove()");
    sim_run(t, 30);
    json = join_as_json(t);
    sim_run(t, 1);
    assert_true(json->heard[SC_MSG_KEY] == 1 && !json->link->server_closed);
    sim_fixture_destroy(t);
}

TEST(test_json_clients_share_an_allowance_and_those_past_it_skip) {
    enum { CROWD = 400, TICKS = 90 };
    sim_fixture *t = SIM_SCENE("local turn = A.forever(A.rotate_by(7, 100))"
                               "for i = 1, 500 do sc.stage:add(sc.node {}):run(turn) end");
    const sc_counters *counters = sim_world_counters(&t->world);
    sim_puppet *binary = sim_join(t, plain), *first = join_as_json(t);
    for (int i = 0; i < CROWD; i++) join_as_json(t)->discards = true;
    first->discards = true;
    sim_run(t, 60);
    uint64_t before = counters->fanout.bytes_sent;
    sim_run(t, TICKS);
    /* 256 MB of deltas a second, and the key frames of those that skip. */
    assert_true(counters->fanout.bytes_sent - before < (uint64_t)(256 + 64) * 1024 * 1024 * TICKS / 60);
    assert_true(counters->fanout.skips > 0 && !first->link->server_closed);
    assert_true(binary->heard[SC_MSG_DELTA] == 60 + TICKS && binary->heard[SC_MSG_KEY] == 1);
    sim_fixture_destroy(t);
}

/* ---- Backlog. */

TEST(test_a_client_that_talks_but_never_reads_is_closed_on_a_still_stage_too) {
    sim_fixture *t = SIM_SCENE(NULL);
    sim_puppet *puppet = sim_join(t, plain);
    sim_run(t, 1);
    puppet->link->deaf_until_us = INT64_MAX;
    for (int tick = 0; tick < 60000 && !puppet->link->server_closed; tick++) {
        sim_touch(t, puppet, SC_TOUCH_MOVED, 0, 0); /* Each touch is answered. */
        sim_run(t, 1);
    }
    assert_int_equal(puppet->link->close_code, SC_BYE_SLOW);
    sim_fixture_destroy(t);
}

/* ---- Touches. */

static void touch_with_all_fingers(sim_fixture *t, sim_puppet *puppet, sc_touch_phase phase) {
    sc_finger fingers[SC_MAX_FINGERS];
    for (int i = 0; i < SC_MAX_FINGERS; i++) fingers[i] = (sc_finger){i + 1, 0, 0};
    sc_message message = sim_touch_message(puppet, phase, fingers);
    message.touch.count = SC_MAX_FINGERS;
    sim_say(t, puppet, message);
}

TEST(test_each_finger_that_begins_counts_towards_a_flood) {
    sim_fixture *t = SIM_SCENE("begins = 0; sc.stage:add_touch_handler { began = function() begins = begins + 1 end }");
    sim_puppet *puppet = sim_join(t, plain);
    for (int i = 0; i < 200; i++) touch_with_all_fingers(t, puppet, SC_TOUCH_BEGAN);
    sim_run(t, 1);
    assert_int_equal(puppet->link->close_code, SC_BYE_FLOOD);
    sim_lua(t, "assert(begins > 1000 and begins <= 2000, begins)");
    sim_fixture_destroy(t);
}

TEST(test_a_client_past_its_share_of_a_tick_has_its_touches_cancelled) {
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, '')");
    for (int waits_with_hello = 0; waits_with_hello < 2; waits_with_hello++) {
        sim_puppet *puppet = join_as_json(t);
        if (!waits_with_hello) sim_run(t, 1);
        sim_touch(t, puppet, SC_TOUCH_BEGAN, 0, 1);
        for (int i = 0; i < 40; i++) touch_with_all_fingers(t, puppet, SC_TOUCH_ENDED);
        sim_touch(t, puppet, SC_TOUCH_ENDED, 0, 1);
        sim_run(t, 1);
        assert_false(puppet->link->server_closed);
    }
    sim_expect(t, "join 1; began 0,0; cancelled 0,0; join 2; began 0,0; cancelled 0,0");
    assert_int_equal(sim_refusals(t, SC_CAUSE_QUEUE_FULL), 2 * (40 - 31 + 1));
    sim_fixture_destroy(t);
}

TEST(test_a_full_input_queue_still_takes_an_ordinary_tap) {
    enum { CROWD = 50 };
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, '')");
    for (int i = 0; i < CROWD; i++) sim_join(t, plain);
    sim_puppet *honest = sim_join(t, plain);
    sim_lua(t, "pcall(expect, '')");
    for (int i = 0; i < 30 * CROWD; i++) touch_with_all_fingers(t, &t->puppets[i % CROWD], SC_TOUCH_ENDED);
    sim_touch(t, honest, SC_TOUCH_BEGAN, 0, 1);
    sim_touch(t, honest, SC_TOUCH_ENDED, 0, 1);
    sim_run(t, 1);
    assert_true(sim_refusals(t, SC_CAUSE_QUEUE_FULL) > 0);
    sim_expect(t, "began 0,0; ended 0,0");
    sim_fixture_destroy(t);
}

TEST(test_a_speck_of_a_rectangle_makes_no_nan) {
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, '')");
    sim_puppet *puppet = sim_join(t, (sc_msg_hello){.width = 1920, .height = 1080});
    sim_touch(t, puppet, SC_TOUCH_BEGAN, 0, 1);
    sc_message lie = sim_touch_message(puppet, SC_TOUCH_MOVED, &(sc_finger){0, 0.5, 0.5});
    lie.touch.rect = (sc_rect){0, 0, 1e-320, 1e-320};
    sim_say(t, puppet, lie);
    sim_run(t, 1);
    sim_expect(t, "join 1; began 0,0; moved 960,540");
    sim_fixture_destroy(t);
}

TEST(test_denying_an_overlay_is_no_way_past_it) {
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, '')");
    sim_puppet *puppet = sim_join(t, plain);
    sc_message unaware = sim_touch_message(puppet, SC_TOUCH_BEGAN, &(sc_finger){0, 0, 1});
    sim_lua(t, "sc.clients()[1].overlay:add_touch_handler { began = function() note 'barred' return true end }");
    sim_run(t, 10);
    sim_say(t, puppet, unaware); /* The overlay may still be on its way. */
    sim_touch(t, puppet, SC_TOUCH_ENDED, 0, 1);
    sim_run(t, 180);
    sim_say(t, puppet, unaware);
    sim_run(t, 1);
    sim_expect(t, "join 1; began 0,0; ended 0,0; barred");
    sim_fixture_destroy(t);
}

TEST(test_answers_to_touches_go_first_but_a_whole_crowds_do_not) {
    enum { CROWD = 600, FLUSHED_EARLY_IN_A_TICK = 500 };
    sim_fixture *t = SIM_SCENE(NULL);
    sim_puppet *crowd[CROWD];
    for (size_t i = 0; i < CROWD; i++) crowd[i] = sim_join(t, (sc_msg_hello){0});
    for (size_t i = 0; i < CROWD; i++) crowd[i]->link->early_flushes = 0;
    sim_touch(t, crowd[CROWD - 1], SC_TOUCH_BEGAN, 0.5, 0.5);
    sim_run(t, 1);
    for (size_t i = 0; i < CROWD; i++) assert_int_equal(crowd[i]->link->early_flushes, i == CROWD - 1);

    for (size_t i = 0; i < CROWD - 1; i++) sim_touch(t, crowd[i], SC_TOUCH_BEGAN, 0.5, 0.5);
    sim_run(t, 1);
    for (size_t i = 0; i < CROWD - 1; i++) assert_int_equal(crowd[i]->link->early_flushes, i < FLUSHED_EARLY_IN_A_TICK);
    sim_fixture_destroy(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_answers_to_touches_go_first_but_a_whole_crowds_do_not),
        cmocka_unit_test(test_a_large_stage_is_taken_in_over_several_ticks_and_is_too_large_for_json),
        cmocka_unit_test(test_a_json_client_is_closed_when_its_stage_grows_too_large_and_may_return),
        cmocka_unit_test(test_json_clients_share_an_allowance_and_those_past_it_skip),
        cmocka_unit_test(test_a_client_that_talks_but_never_reads_is_closed_on_a_still_stage_too),
        cmocka_unit_test(test_each_finger_that_begins_counts_towards_a_flood),
        cmocka_unit_test(test_a_client_past_its_share_of_a_tick_has_its_touches_cancelled),
        cmocka_unit_test(test_a_full_input_queue_still_takes_an_ordinary_tap),
        cmocka_unit_test(test_a_speck_of_a_rectangle_makes_no_nan),
        cmocka_unit_test(test_denying_an_overlay_is_no_way_past_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
