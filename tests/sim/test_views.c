/* What clients are shown, where their touches land, and what happens to one that cannot keep up. */
#include "server/clients/report.h"
#include "tests/sim/puppet.h"
#include "tests/unit/unit.h"

/* Some thousands of bytes a tick, which no predictor can shorten. */
#define JITTER                                                                                                         \
    "for i = 1, 300 do sc.stage:add(sc.rect{}) end "                                                                   \
    "sc.on('tick', function() for _, n in ipairs(sc.stage:children()) do n.x = math.random() * 200 end end)"
static const sc_msg_hello plain = {0};

static const sc_counters *counters(const sim_fixture *t) { return sim_world_counters(&t->world); }

TEST(test_f15_touches_map_through_the_letterbox_to_overlay_and_stage) {
    sim_fixture *t =
        SIM_SCENE("note_touches(sc.stage, ''); sc.screen('s', { x = 100, y = 200, width = 400, height = 200 })"
                  "sc.on('join', function(c) note_touches(c.overlay, 'pad ') end)");
    sim_puppet *phone = sim_join(t, (sc_msg_hello){.screen = "s", .width = 800, .height = 1600});
    sim_touch(t, phone, SC_TOUCH_BEGAN, 0.25, 0.5625);
    sim_touch(t, phone, SC_TOUCH_ENDED, 1.5, 0.5);
    sim_touch(t, phone, SC_TOUCH_BEGAN, 0.5, 0.25); /* This lands beside the picture. */
    sim_run(t, 1);
    sim_expect(t, "join 1; pad began 180,630; began 200,250; pad ended 1080,720; ended 700,300; pad began 360,1080");
    assert_true(phone->heard[SC_MSG_TOUCHED] == 1 && phone->last[SC_MSG_TOUCHED].touched.seq == 3);

    sim_touch(t, phone, SC_TOUCH_CANCELLED, 0.5, 0.25);
    sim_say(t, phone, (sc_message){SC_MSG_STATUS, .status = {.width = 1600, .height = 800}});
    sim_touch(t, phone, SC_TOUCH_BEGAN, 1, 0);
    sim_run(t, 1);
    sim_expect(t, "pad cancelled 360,1080; resize 1; pad began 1440,720; began 500,400");
    sim_fixture_destroy(t);
}

TEST(test_a_client_cannot_touch_outside_what_it_was_given) {
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, ''); sc.screen('s', { width = 100, height = 100 })");
    sim_puppet *puppet = sim_join(t, (sc_msg_hello){.screen = "s"});
    const sc_finger centre = {0, 0.5, 0.5};
    sc_message honest = sim_touch_message(puppet, SC_TOUCH_BEGAN, &centre),
               lies[] = {honest, honest, honest, honest, honest};
    lies[0].touch.rect.x = 1;
    lies[1].touch.rect = (sc_rect){0};
    lies[2].touch.stream++;
    lies[3].touch.overlay = 9;
    lies[4].touch.fingers = &(sc_finger){0, 3, 0.5};
    for (size_t i = 0; i < SC_COUNT(lies); i++) sim_say(t, puppet, lies[i]);
    sim_touch(t, puppet, SC_TOUCH_ENDED, 0, 0);
    sim_run(t, 1);
    sim_expect(t, "join 1");
    assert_int_equal(counters(t)->fanout.refusals[SC_CAUSE_MISAIMED_TOUCH], SC_COUNT(lies));
    assert_int_equal(counters(t)->fanout.refusals[SC_CAUSE_STRAY_TOUCH], 1);

    /* A rectangle that it was showing a moment ago counts, but not for long. */
    sim_lua(t, "sc.screens.s.x = 1000");
    sim_run(t, 20);
    sim_say(t, puppet, honest);
    sim_touch(t, puppet, SC_TOUCH_ENDED, 0.5, 0.5);
    sim_run(t, 60);
    sim_say(t, puppet, honest);
    sim_run(t, 1);
    sim_expect(t, "began 50,50; ended 1050,50");
    sim_fixture_destroy(t);
}

TEST(test_moves_merge_within_a_tick_but_not_across_an_end) {
    sim_fixture *t = SIM_SCENE("sc.stage:set { width = 100, height = 100 }; note_touches(sc.stage, '')");
    sim_puppet *puppet = sim_join(t, plain);
    for (int drag = 0; drag < 2; drag++) {
        sim_touch(t, puppet, SC_TOUCH_BEGAN, 0, drag);
        for (int i = 1; i <= 5; i++) sim_touch(t, puppet, SC_TOUCH_MOVED, i / 10.0, drag);
        if (!drag) sim_touch(t, puppet, SC_TOUCH_ENDED, 0.6, drag);
    }
    sim_run(t, 1);
    sim_touch(t, puppet, SC_TOUCH_MOVED, 0.9, 1);
    sim_run(t, 1);
    sim_expect(t, "join 1; began 0,100; moved 50,100; ended 60,100; began 0,0; moved 50,0; moved 90,0");
    sim_fixture_destroy(t);
}

TEST(test_f11_a_change_of_stage_cancels_touches) {
    sim_fixture *t = SIM_SCENE("room = sc.new_stage { width = 10, height = 10 }; note_touches(sc.stage, '');"
                               "note_touches(room, 'room ')");
    sim_puppet *puppet = sim_join(t, plain);
    sim_touch(t, puppet, SC_TOUCH_BEGAN, 0, 1);
    sim_run(t, 1);
    sim_lua(t, "sc.clients()[1]:watch(room)");
    sim_say(t, puppet,
            sim_touch_message(puppet, SC_TOUCH_BEGAN, &(sc_finger){1, 0.5, 0.5})); /* It has left that stage. */
    sim_run(t, 1);
    sim_touch(t, puppet, SC_TOUCH_BEGAN, 0.5, 0.5);
    sim_run(t, 1);
    sim_expect(t, "join 1; began 0,0; cancelled 0,0; room began 5,5");
    sim_lua(t, "room:remove()");
    sim_run(t, 20);
    assert_int_equal(sim_view(puppet)->stream, 0);
    assert_int_equal(sc_touches_count(sc_server_show(t->world.server)->engine), 0);
    assert_int_equal(sc_clients_census(sc_server_clients(t->world.server)).streams, 0);
    sim_fixture_destroy(t);
}

TEST(test_a_tracker_is_a_client_whose_surface_may_be_turned) {
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, '')");
    sc_clients *clients = sc_server_clients(t->world.server);
    for (int rotate = 0; rotate < 360; rotate += 90) {
        sc_client_id id = sc_clients_add_local(clients, &(sc_local_desc){.rect = {10, 20, 100, 50}, .rotate = rotate});
        assert_true(sc_clients_touch_local(clients, id, SC_BEGAN, &(sc_local_finger){0, 0, 0}, 1));
    }
    sim_expect(t, "join 1; began 10,70; join 2; began 10,20; join 3; began 110,20; join 4; began 110,70");
    sc_clients_remove_local(clients, 1);
    sim_expect(t, "cancelled 10,70; leave 1");
    assert_true(sc_server_reload(t->world.server, NULL));
    assert_false(sc_clients_touch_local(clients, 2, SC_MOVED, NULL, 0));
    sim_fixture_destroy(t);
}

TEST(test_an_undeclared_screen_shows_a_notice_until_it_is_declared) {
    sim_fixture *t = SIM_SCENE(NULL);
    sim_puppet *puppet = sim_join(t, (sc_msg_hello){.screen = "r2c1"});
    assert_string_equal(puppet->notice, "The scene has no screen named \"r2c1\".");
    assert_false(sim_view(puppet)->stream);
    sim_lua(t, "sc.wall { columns = 3, rows = 2, bezel = 40 }");
    sim_run(t, 1);
    assert_true(!*puppet->notice && puppet->heard[SC_MSG_KEY] == 1 && sim_view(puppet)->has_delay);
    assert_memory_equal(&sim_view(puppet)->rect, (&(sc_rect){0, 0, 1920, 1080}), sizeof(sc_rect));
    sim_fixture_destroy(t);
}

TEST(test_a_still_or_unwatched_stage_is_not_encoded) {
    sim_fixture *t = SIM_SCENE("sc.new_stage{}:add(sc.rect{}):run(A.forever(A.rotate_by(1, 90)))"
                               "sc.on('join', function(c) c.overlay:add(sc.rect{}) end)");
    sim_puppet *puppet = sim_join(t, plain);
    sim_run(t, 300);
    assert_true(puppet->heard[SC_MSG_KEY] == 2 && !counters(t)->streams.deltas_built);
    assert_int_equal(puppet->heard[SC_MSG_HEARTBEAT], 6);
    sim_fixture_destroy(t);
}

TEST(test_f6_a_panel_that_restarts_leaves_the_others_alone) {
    sim_fixture *t = SIM_SCENE("sc.wall { columns = 2 } " JITTER);
    sim_puppet *steady = sim_join(t, (sc_msg_hello){.screen = "r1c1"});
    sim_run(t, 30);
    size_t deltas = steady->heard[SC_MSG_DELTA];
    uint64_t tick = steady->last[SC_MSG_DELTA].frame.tick;
    for (int restart = 0; restart < 3; restart++) {
        sim_puppet *panel = sim_join(t, (sc_msg_hello){.screen = "r1c2"});
        sim_run(t, 30);
        assert_int_equal(sim_view(panel)->stream, sim_view(steady)->stream);
        assert_int_equal(panel->last[SC_MSG_DELTA].frame.tick, steady->last[SC_MSG_DELTA].frame.tick);
        sim_hang_up(panel->link);
        sim_run(t, 30);
    }
    uint64_t ticks = steady->last[SC_MSG_DELTA].frame.tick - tick;
    assert_true(ticks >= 180 && steady->heard[SC_MSG_DELTA] - deltas == ticks);
    assert_true(steady->heard[SC_MSG_KEY] == 1 && steady->heard[SC_MSG_VIEW] == 1);
    sim_fixture_destroy(t);
}

TEST(test_f5_a_client_that_stops_reading_skips_to_now) {
    for (int json = 0; json < 2; json++) {
        sim_fixture *t = SIM_SCENE(JITTER);
        sim_puppet *steady = sim_join(t, plain), *stalled = sim_connect(t, json);
        sim_say(t, stalled, (sc_message){SC_MSG_HELLO, .hello = plain});
        sim_run(t, 90);
        stalled->link->deaf_until_us = INT64_MAX;
        for (int second = 0; second < 20; second++) {
            sim_say(t, stalled, (sc_message){SC_MSG_PING, .ping.client_time = second});
            sim_run(t, 60);
        }
        assert_true(stalled->link->down.bytes < 700 * 1024);
        assert_true(steady->heard[SC_MSG_DELTA] == 1290 && steady->heard[SC_MSG_KEY] == 1);

        sim_lua(t, "sc.clients()[2]:watch(sc.stage, { width = 500 })");
        sim_run(t, 1);
        stalled->link->deaf_until_us = 0;
        for (int tick = 0; tick < 65; tick++) {
            sim_run(t, 1);
            assert_true(stalled->heard[SC_MSG_KEY] <= stalled->heard[SC_MSG_VIEW]); /* The view comes first. */
        }
        assert_true(stalled->heard[SC_MSG_KEY] == 2 && stalled->heard[SC_MSG_DELTA] < 400 &&
                    counters(t)->fanout.skips == 1);
        assert_int_equal(stalled->last[SC_MSG_DELTA].frame.tick, steady->last[SC_MSG_DELTA].frame.tick);
        sim_fixture_destroy(t);
    }
}

TEST(test_a_client_that_never_reads_again_is_closed) {
    sim_fixture *t = sim_fixture_create((sc_server_desc){.hz = 2, .scene.text = JITTER});
    sim_puppet *puppet = sim_join(t, plain);
    puppet->link->deaf_until_us = INT64_MAX;
    for (int second = 0; second < 130; second++) {
        sim_say(t, puppet, (sc_message){SC_MSG_PING, .ping.client_time = second});
        sim_run(t, 2);
    }
    assert_int_equal(puppet->link->close_code, SC_BYE_SLOW);
    sim_fixture_destroy(t);
}

TEST(test_f8_a_hidden_client_is_sent_no_frames) {
    sim_fixture *t = SIM_SCENE(JITTER "note_touches(sc.stage, '')");
    sim_puppet *tab = sim_join(t, plain);
    sim_touch(t, tab, SC_TOUCH_BEGAN, 0, 1);
    sim_say(t, tab, (sc_message){SC_MSG_STATUS, .status.hidden = true});
    sim_run(t, 180);
    sim_expect(t, "join 1; began 0,0; cancelled 0,0");
    assert_true(!tab->heard[SC_MSG_DELTA] && tab->heard[SC_MSG_HEARTBEAT] >= 1 + 2);
    sim_say(t, tab, (sc_message){SC_MSG_STATUS, .status.hidden = false});
    sim_run(t, 1);
    assert_int_equal(tab->last[SC_MSG_KEY].frame.tick, 181);
    sim_fixture_destroy(t);
}

TEST(test_asking_for_key_frames_builds_four_a_second_at_most) {
    sim_fixture *t = SIM_SCENE(JITTER);
    sim_puppet *puppet = sim_join(t, plain);
    for (int tick = 1; tick < 120; tick++) {
        sim_say(t, puppet, (sc_message){SC_MSG_RESYNC, .resync.stream = sim_view(puppet)->stream});
        sim_run(t, 1);
    }
    assert_int_equal(counters(t)->streams.key_frames_built, 8);
    assert_in_range(puppet->heard[SC_MSG_KEY], 8, 16);
    sim_fixture_destroy(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_f15_touches_map_through_the_letterbox_to_overlay_and_stage),
        cmocka_unit_test(test_a_client_cannot_touch_outside_what_it_was_given),
        cmocka_unit_test(test_moves_merge_within_a_tick_but_not_across_an_end),
        cmocka_unit_test(test_f11_a_change_of_stage_cancels_touches),
        cmocka_unit_test(test_a_tracker_is_a_client_whose_surface_may_be_turned),
        cmocka_unit_test(test_an_undeclared_screen_shows_a_notice_until_it_is_declared),
        cmocka_unit_test(test_a_still_or_unwatched_stage_is_not_encoded),
        cmocka_unit_test(test_f5_a_client_that_stops_reading_skips_to_now),
        cmocka_unit_test(test_a_client_that_never_reads_again_is_closed),
        cmocka_unit_test(test_f6_a_panel_that_restarts_leaves_the_others_alone),
        cmocka_unit_test(test_f8_a_hidden_client_is_sent_no_frames),
        cmocka_unit_test(test_asking_for_key_frames_builds_four_a_second_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
