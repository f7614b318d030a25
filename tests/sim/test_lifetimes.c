/* Who gets in, who stays, and what the scene hears of it. */
#include <string.h>

#include "server/clients/report.h"
#include "tests/sim/puppet.h"
#include "tests/unit/unit.h"

static const sc_msg_hello plain = {0};

TEST(test_a_client_is_away_then_back_then_leaves) {
    sim_fixture *t = SIM_SCENE("sc.grace = 2; note_touches(sc.stage, '')");
    sim_puppet *first = sim_join(t, plain);
    sim_lua(t, "held = sc.clients()[1]; held.data.score = 7");
    sim_touch(t, first, SC_TOUCH_BEGAN, 0.5, 0.5);
    sim_hang_up(first->link);
    sim_run(t, 100);
    sim_expect(t, "join 1; began 960,540; cancelled 960,540; away 1");
    sim_lua(t, "assert(held.away and not held.ready and sc.clients()[1] == held)");

    sim_puppet *second = sim_join(t, (sc_msg_hello){.token = first->token, .width = 300, .height = 600});
    assert_true(sim_welcome(second)->resumed);
    sim_expect(t, "back 1; resize 1");
    sim_lua(t, "assert(not held.away and held.data.score == 7 and held.width == 300); pad = held.overlay");

    sim_hang_up(second->link);
    sim_run(t, 120);
    sim_expect(t, "away 1");
    sim_run(t, 1);
    sim_expect(t, "leave 1");
    sim_lua(
        t,
        "assert(#sc.clients() == 0 and not held.alive and not pad.alive and held.id == 1);"
        "held:watch(sc.stage); held:kick(); held.screen = 'x'; assert(not pcall(function() return held.overlay end))");
    assert_false(sim_welcome(sim_join(t, (sc_msg_hello){.token = second->token}))->resumed);
    sim_fixture_destroy(t);
}

TEST(test_f3_resume_closes_the_old_socket_and_makes_no_twin) {
    sim_fixture *t = SIM_SCENE("sc.grace = 0");
    sim_puppet *old = sim_join(t, plain), *late = sim_connect(t, false);
    sim_puppet *new = sim_join(t, (sc_msg_hello){.token = old->token});
    assert_int_equal(old->link->close_code, SC_BYE_REPLACED);
    /* A hello that was held up on an older connection does not replace the newer one. */
    sim_say(t, late, (sc_message){SC_MSG_HELLO, .hello.token = new->token});
    sim_run(t, 120);
    assert_int_equal(late->link->close_code, SC_BYE_REPLACED);
    assert_false(new->link->server_closed);
    sim_expect(t, "join 1; away 1; back 1");
    sim_fixture_destroy(t);
}

TEST(test_a_token_lasts_until_its_successor_is_acknowledged) {
    sim_fixture *t = SIM_SCENE(NULL);
    sim_puppet *first = sim_join(t, plain), *unheard = sim_connect(t, false);
    unheard->acks = false;
    sim_say(t, unheard, (sc_message){SC_MSG_HELLO, .hello.token = first->token});
    sim_run(t, 2);
    sim_puppet *third = sim_join(t, (sc_msg_hello){.token = first->token});
    assert_true(sim_welcome(unheard)->resumed && sim_welcome(third)->resumed);
    sim_run(t, 1);
    assert_false(sim_welcome(sim_join(t, (sc_msg_hello){.token = first->token}))->resumed);
    third->token[strlen(third->token) - 1] ^= 1;
    assert_false(sim_welcome(sim_join(t, (sc_msg_hello){.token = third->token}))->resumed);
    assert_false(third->link->server_closed);
    sim_fixture_destroy(t);
}

TEST(test_f2_silence_ends_a_connection_and_its_touches) {
    sim_fixture *t = SIM_SCENE("note_touches(sc.stage, '')");
    sim_puppet *locked = sim_join(t, plain), *json = sim_connect(t, true), *mute = sim_connect(t, false);
    sim_say(t, json, (sc_message){SC_MSG_HELLO, .hello = plain});
    sim_touch(t, locked, SC_TOUCH_BEGAN, 0, 1);
    locked->acks = false;
    sim_run(t, 4 * 60);
    assert_false(mute->link->server_closed);
    sim_run(t, 5 * 60);
    assert_int_equal(mute->link->close_code, SC_BYE_SILENT);
    assert_false(locked->link->server_closed);
    sim_run(t, 3 * 60);
    assert_int_equal(locked->link->close_code, SC_BYE_SILENT);
    assert_false(json->link->server_closed);
    assert_in_range(json->heard[SC_MSG_HEARTBEAT], 12, 14);
    sim_expect(t, "join 1; began 0,0; join 2; cancelled 0,0; away 1");
    assert_true(sim_refusals(t, SC_CAUSE_NO_HELLO) == 1 && sim_refusals(t, SC_CAUSE_SILENT) == 1);
    sim_fixture_destroy(t);
}

TEST(test_a_stalled_server_drops_time_says_so_and_blames_nobody) {
    sim_fixture *t = SIM_SCENE(NULL);
    sim_puppet *puppet = sim_join(t, plain);
    const sc_counters *counters = sim_world_counters(&t->world);
    t->world.now_us += 150000;
    sim_run(t, 60);
    assert_true(puppet->heard[SC_MSG_CLOCK] == 1 && !counters->dropped_ticks);
    assert_int_equal(t->world.now_us, 2000000);

    t->world.now_us += 60000000;
    sim_run(t, 1);
    assert_int_equal(counters->dropped_ticks, 3599);
    assert_int_equal(puppet->last[SC_MSG_CLOCK].clock.tick, 61);
    assert_int_equal(puppet->last[SC_MSG_CLOCK].clock.server_us, 62000000);
    sim_run(t, 120);
    assert_true(puppet->heard[SC_MSG_CLOCK] == 2 && !puppet->link->server_closed);
    sim_fixture_destroy(t);
}

TEST(test_a_kicked_client_is_told_why_and_cannot_resume) {
    sim_fixture *t = SIM_SCENE("sc.on('join', function(c) if c.params.age == '3' then c:kick('too young') end end)");
    sim_puppet *child = sim_join(t, (sc_msg_hello){.params = &(sc_param){"age", "3"}, .param_count = 1});
    assert_true(child->link->close_code == SC_BYE_KICKED && !child->heard[SC_MSG_KEY]);
    assert_string_equal(child->reason, "too young");
    assert_false(sim_welcome(sim_join(t, (sc_msg_hello){.token = child->token}))->resumed);
    sim_expect(t, "join 1; leave 1; join 2");
    sim_fixture_destroy(t);
}

TEST(test_a_full_server_refuses_but_an_absent_client_gives_up_its_place) {
    sim_fixture *t = sim_fixture_create((sc_server_desc){.max_clients = 2});
    sim_puppet *first = sim_join(t, plain), *second = sim_join(t, plain);
    assert_int_equal(sim_join(t, plain)->link->close_code, SC_BYE_FULL);
    assert_true(sim_welcome(sim_join(t, (sc_msg_hello){.token = second->token}))->resumed);
    sim_hang_up(first->link);
    sim_join(t, plain);
    sim_expect(t, "join 1; join 2; away 2; back 2; away 1; leave 1; join 3");
    assert_int_equal(sim_refusals(t, SC_CAUSE_FULL), 1);
    sim_fixture_destroy(t);
}

TEST(test_keys) {
    sim_fixture *t = sim_fixture_create(
        (sc_server_desc){.join_key = "join", .scene.text = "sc.screen('open'); sc.screen('locked', { key = 'own' })"});
    const struct {
        const char *screen, *key, *reason;
    } cases[] = {{NULL, "join", ""},
                 {"open", "join", ""},
                 {"locked", "own", ""},
                 {"later", "join", ""},
                 {NULL, NULL, "this show needs a join key"},
                 {"open", "own", "wrong join key"},
                 {"locked", NULL, "this screen needs a key"},
                 {"locked", "join", "wrong key for this screen"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_string_equal(sim_join(t, (sc_msg_hello){.screen = cases[i].screen, .key = cases[i].key})->reason,
                            cases[i].reason);
    /* Waiting for a screen is no way past its key, but the scene may assign whom it likes. */
    sim_lua(t, "sc.screen('later', { key = 'new' }); sc.clients()[1].screen = 'later'");
    sim_run(t, 2);
    assert_true(t->puppets[3].link->close_code == SC_BYE_WRONG_KEY && !t->puppets[3].heard[SC_MSG_KEY]);
    sim_expect(t, "join 1; join 2; join 3; join 4; leave 4");
    /* Moving a screen asks for no key, but changing its key does. */
    sim_lua(t, "sc.screens.locked.x = 5");
    sim_run(t, 2);
    assert_true(!t->puppets[2].link->server_closed && sim_view(&t->puppets[2])->rect.x == 5);
    sim_lua(t, "sc.screens.locked.key = 'other'");
    sim_run(t, 2);
    sim_expect(t, "leave 3");
    sim_fixture_destroy(t);
}

TEST(test_a_crowd_is_let_in_over_several_ticks_on_few_key_frames) {
    sim_fixture *t = SIM_SCENE("sc.stage:add(sc.rect{}):run(A.forever(A.rotate_by(1, 90)))");
    sim_puppet *resident = sim_join(t, plain);
    for (int i = 0; i < 1000; i++) sim_say(t, sim_connect(t, false), (sc_message){SC_MSG_HELLO, .hello = plain});
    sim_puppet *last = &t->puppets[1000];
    sim_touch(t, last, SC_TOUCH_BEGAN, 0.5, 0.5);
    sim_run(t, 1);
    assert_int_equal(sim_world_counters(&t->world)->joins, 1 + 167);
    sim_run(t, 19);
    for (int i = 0; i <= 1000; i++) assert_int_equal(t->puppets[i].heard[SC_MSG_KEY], 1);
    assert_int_equal(last->heard[SC_MSG_TOUCHED], 1);
    assert_int_equal(resident->heard[SC_MSG_DELTA], 20);
    assert_int_equal(sim_world_counters(&t->world)->streams.key_frames_built, 1);
    sim_fixture_destroy(t);
}

TEST(test_a_crowd_whose_grace_runs_out_leaves_over_several_ticks) {
    sim_fixture *t = SIM_SCENE("sc.grace = 1");
    for (int i = 0; i < 400; i++) sim_join(t, plain);
    for (int i = 0; i < 400; i++) sim_hang_up(t->puppets[i].link);
    sim_run(t, 1);
    assert_int_equal(sc_clients_census(sc_server_clients(t->world.server)).away, 167);
    sim_run(t, 60);
    assert_int_equal(sim_world_counters(&t->world)->leaves, 167);
    sim_run(t, 2);
    assert_int_equal(sim_world_counters(&t->world)->leaves, 400);
    sim_fixture_destroy(t);
}

TEST(test_a_reload_keeps_clients_and_has_them_join_again) {
    sim_fixture *t = SIM_SCENE("sc.keep.n = 1; note_touches(sc.stage, '');"
                               "sc.on('join', function(c) c.data.old = c.overlay; c.screen = 'x' end)");
    sim_puppet *present = sim_join(t, plain);
    sim_hang_up(sim_join(t, plain)->link);
    sim_run(t, 1);

    sim_fixture_rewrite(t, "assert(#sc.clients() == 0); sc.keep.n = 2; sc.screen('x'); error('broken')");
    unsigned views = present->heard[SC_MSG_VIEW];
    assert_false(sc_server_reload(t->world.server, NULL));
    sim_run(t, 1);
    assert_int_equal(present->heard[SC_MSG_VIEW], views);
    sim_lua(t, "assert(sc.keep.n == 1 and not sc.screens.x and sc.clients()[1].data.old.alive)");

    sim_fixture_rewrite(t, "assert(sc.reloaded and sc.keep.n == 1 and sc.tick == 4)");
    assert_true(sc_server_reload(t->world.server, NULL));
    sim_run(t, 1);
    sim_expect(t, "join 1; join 2; away 2");
    sim_lua(t, "local c = sc.clients()[1]; assert(next(c.data) == nil and c.screen == nil)");
    assert_true(sim_view(present)->stream && !sim_view(present)->overlay && !present->link->server_closed);
    assert_int_equal(present->last[SC_MSG_KEY].frame.stream, sim_view(present)->stream);
    sim_fixture_destroy(t);
}

static void describe_screen(void *context, const sc_screen_report *screen) {
    sc_buffer_printf(context, "%s:%d%d%zu@%g ", screen->name, screen->declared, screen->seen, screen->client_count,
                     screen->fps);
}

TEST(test_f22_missing_screens_are_reported) {
    sim_fixture *t = SIM_SCENE("sc.wall { columns = 3 }");
    sc_clients *clients = sc_server_clients(t->world.server);
    sim_puppet *here = sim_join(t, (sc_msg_hello){.screen = "r1c1"});
    sim_puppet *gone = sim_join(t, (sc_msg_hello){.screen = "r1c2"});
    sim_join(t, (sc_msg_hello){.screen = "r9c9"});
    sim_say(t, gone, (sc_message){SC_MSG_STATUS, .status.fps = 24});
    sim_hang_up(gone->link);
    sim_run(t, 1);
    sc_buffer *text = sc_buffer_create(0);
    sc_clients_each_screen(clients, describe_screen, text);
    assert_string_equal((char *)text->data, "r1c1:111@0 r1c2:110@24 r1c3:100@0 r9c9:011@0 ");
    sc_buffer_release(text);
    sc_census census = sc_clients_census(clients);
    assert_true(census.connected == 2 && census.away == 1 && census.screens == 3 && census.missing_screens == 2);
    assert_int_equal(sc_clients_identify(clients, 0, "r1c1", NULL, 2), 1);
    sim_run(t, 1);
    assert_int_equal(here->heard[SC_MSG_IDENTIFY], 1);
    sim_fixture_destroy(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_client_is_away_then_back_then_leaves),
        cmocka_unit_test(test_f3_resume_closes_the_old_socket_and_makes_no_twin),
        cmocka_unit_test(test_a_token_lasts_until_its_successor_is_acknowledged),
        cmocka_unit_test(test_f2_silence_ends_a_connection_and_its_touches),
        cmocka_unit_test(test_a_stalled_server_drops_time_says_so_and_blames_nobody),
        cmocka_unit_test(test_a_kicked_client_is_told_why_and_cannot_resume),
        cmocka_unit_test(test_a_full_server_refuses_but_an_absent_client_gives_up_its_place),
        cmocka_unit_test(test_keys),
        cmocka_unit_test(test_a_crowd_is_let_in_over_several_ticks_on_few_key_frames),
        cmocka_unit_test(test_a_crowd_whose_grace_runs_out_leaves_over_several_ticks),
        cmocka_unit_test(test_a_reload_keeps_clients_and_has_them_join_again),
        cmocka_unit_test(test_f22_missing_screens_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
