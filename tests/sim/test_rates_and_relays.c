/* Rates, relays and crowds, where exact timing matters. */
#include <stdio.h>

#include "tests/sim/puppet.h"
#include "tests/unit/unit.h"

#define MOVING "sc.stage:add(sc.rect {}):run(A.forever(A.rotate_by(1, 90))) "

static const sc_msg_hello plain = {0};

/* ---- Rates. */

/* Counts the ticks in which the puppet hears anything. */
static int count_writes(sim_fixture *t, const sim_puppet *puppet, int ticks) {
    int writes = 0;
    while (ticks--) {
        size_t before = puppet->link->down.packets.count;
        sim_run(t, 1);
        writes += puppet->link->down.packets.count != before;
    }
    return writes;
}

TEST(test_a_rate_gives_every_frame_in_fewer_writes_and_spares_screens) {
    sim_fixture *t = SIM_SCENE(MOVING "sc.rate = 20; sc.screen 'wall'");
    sim_puppet *phone = sim_join(t, plain), *wall = sim_join(t, (sc_msg_hello){.screen = "wall"});
    sim_lua(t, "assert(sc.rate == 20 and sc.clients()[1].rate == 20 and sc.clients()[2].rate == 60)");
    assert_true(sim_view(phone)->rate == 20 && !sim_view(wall)->rate);
    assert_int_equal(count_writes(t, wall, 60), 60);
    for (int rate = 1; rate <= 60; rate += rate < 8 ? 1 : 13) {
        char source[64];
        snprintf(source, sizeof source, "sc.clients()[1].rate = %d", rate);
        sim_lua(t, source);
        sim_run(t, 61);
        unsigned deltas = phone->heard[SC_MSG_DELTA];
        assert_int_equal(count_writes(t, phone, 180), 3 * rate);
        assert_int_equal(phone->heard[SC_MSG_DELTA] - deltas, 180);
    }
    sim_lua(t, "sc.clients()[1].rate = nil; sc.rate = 240; assert(sc.rate == 60 and sc.clients()[1].rate == 60)");
    sim_lua(
        t, "for _, bad in ipairs { 0, -1, 241, 0 / 0, 'fast' } do assert(not pcall(function() sc.rate = bad end)) end");
    assert_true(phone->heard[SC_MSG_KEY] == 1 && !sim_world_counters(&t->world)->fanout.skips);
    sim_fixture_destroy(t);
}

TEST(test_a_joiner_with_a_rate_gets_its_frames_whichever_tick_its_turn_is) {
    for (int phase = 0; phase < 3; phase++) {
        sim_fixture *t = SIM_SCENE(MOVING "sc.rate = 20");
        sim_run(t, 1 + phase);
        sim_puppet *phone = sim_join(t, plain);
        assert_int_equal(count_writes(t, phone, 12), 4);
        sim_fixture_destroy(t);
    }
}

TEST(test_a_touch_is_answered_at_once_whatever_the_rate) {
    sim_fixture *t = SIM_SCENE(MOVING "sc.rate = 2");
    sim_puppet *phone = sim_join(t, plain);
    for (unsigned taps = 1; taps <= 10; taps++) {
        sim_run(t, 7);
        sim_touch(t, phone, SC_TOUCH_BEGAN, 0.5, 0.5);
        sim_run(t, 1);
        assert_int_equal(phone->heard[SC_MSG_TOUCHED], taps);
        assert_int_equal(phone->last[SC_MSG_DELTA].frame.tick, phone->last[SC_MSG_TOUCHED].touched.tick);
    }
    sim_fixture_destroy(t);
}

TEST(test_an_idle_clients_heartbeat_shares_the_write_of_its_pong) {
    sim_fixture *t = SIM_SCENE(NULL);
    sim_puppet *phone = sim_join(t, plain);
    int writes = 0;
    unsigned heartbeats = 0;
    for (int second = 0; second < 13; second++) {
        if (second == 3) writes = 0, heartbeats = phone->heard[SC_MSG_HEARTBEAT];
        writes += count_writes(t, phone, 25);
        sim_say(t, phone, (sc_message){.type = SC_MSG_PING});
        writes += count_writes(t, phone, 35);
    }
    assert_int_equal(writes, 10);
    assert_int_equal(phone->heard[SC_MSG_HEARTBEAT] - heartbeats, 10);
    assert_int_equal(phone->last[SC_MSG_HEARTBEAT].heartbeat.count, 1);
    sim_fixture_destroy(t);
}

/* ---- Relays. */

static sim_fixture *with_relays(const char *scene, size_t count) {
    sim_fixture *t = sim_fixture_create((sc_server_desc){.scene.text = scene, .broker_id = 1});
    for (size_t i = 0; i < count; i++) sim_world_start_relay(&t->world, &t->world.broker.relays[i]);
    t->world.dialled_relay = t->world.broker.relays;
    sim_run(t, 5);
    return t;
}

TEST(test_a_relay_answers_pings_on_the_servers_clock_and_only_while_it_hears_the_server) {
    sim_fixture *t = with_relays(NULL, 1);
    sim_run(t, 120);
    sim_puppet *phone = sim_join(t, plain);
    sim_say(t, phone, (sc_message){.type = SC_MSG_PING});
    sim_run(t, 1);
    assert_true(llabs(phone->last[SC_MSG_PONG].pong.server_us - t->world.now_us) < 1000);
    t->world.broker.down = true;
    sim_run(t, 61);
    sim_say(t, phone, (sc_message){.type = SC_MSG_PING});
    sim_run(t, 1);
    assert_int_equal(phone->heard[SC_MSG_PONG], 1);
    assert_int_equal(sim_join(t, plain)->link->close_code, SC_BYE_SHUTDOWN);
    sim_fixture_destroy(t);
}

TEST(test_what_the_broker_loses_is_applied_once_and_frames_start_again_from_a_key_frame) {
    sim_fixture *t = with_relays(MOVING "note_touches(sc.stage, '')", 1);
    sim_puppet *phone = sim_join(t, plain), *kicked = sim_join(t, plain);
    t->world.broker.loss_per_mille = 1000;
    sim_touch(t, phone, SC_TOUCH_BEGAN, 0, 1);
    sim_lua(t, "sc.clients()[2]:kick 'rude'");
    sim_run(t, 120);
    assert_false(phone->heard[SC_MSG_TOUCHED]);
    sim_touch(t, phone, SC_TOUCH_ENDED, 0, 1);
    t->world.broker.loss_per_mille = 0;
    sim_run(t, 60);
    sim_expect(t, "join 1; join 2; leave 2; began 0,0; ended 0,0");
    assert_true(!phone->link->server_closed && phone->heard[SC_MSG_KEY] == 2);
    assert_int_equal(phone->last[SC_MSG_TOUCHED].touched.seq, 2);
    assert_string_equal(kicked->reason, "rude");
    sim_fixture_destroy(t);
}

TEST(test_a_dead_relays_clients_are_away_and_resume_at_another) {
    sim_fixture *t = with_relays("note_touches(sc.stage, '')", 2);
    sim_puppet *phone = sim_join(t, plain);
    sim_touch(t, phone, SC_TOUCH_BEGAN, 0, 1);
    sim_run(t, 1);
    sim_world_kill_relay(&t->world, t->world.dialled_relay++);
    sim_run(t, 5 * 60 + 1);
    assert_true(sim_welcome(sim_join(t, (sc_msg_hello){.token = phone->token}))->resumed);
    sim_expect(t, "join 1; began 0,0; cancelled 0,0; away 1; back 1");
    sim_fixture_destroy(t);
}

static uint64_t bytes_published_in_a_second(sim_fixture *t) {
    uint64_t before = sc_hub_counters(sc_server_hub(t->world.server))->bytes_sent;
    sim_run(t, 60);
    return sc_hub_counters(sc_server_hub(t->world.server))->bytes_sent - before;
}

TEST(test_a_shared_stream_is_published_once_and_idle_clients_send_the_server_nothing) {
    sim_fixture *t = with_relays("for i = 1, 300 do sc.stage:add(sc.node {}) end "
                                 "sc.on('tick', function() for _, node in ipairs(moving and sc.stage:children() or {}) "
                                 "do node.x = math.random(999) end end)",
                                 3);
    sim_lua(t, "moving = true");
    sim_join(t, plain);
    uint64_t for_one = bytes_published_in_a_second(t);
    for (int i = 0; i < 60; i++) {
        t->world.dialled_relay = &t->world.broker.relays[i % 3];
        sim_join(t, plain);
    }
    assert_in_range(bytes_published_in_a_second(t), for_one * 9 / 10, for_one * 11 / 10);

    sim_lua(t, "moving = false");
    const sc_broker_counters *broker = sc_hub_counters(sc_server_hub(t->world.server));
    uint64_t received[3];
    for (int round = 0; round < 3; round++) {
        sim_run(t, 60);
        uint64_t before = broker->bytes_received, tick = sc_server_show(t->world.server)->engine->tick;
        sc_msg_status status = {
            .has_ready_tick = true, .ready_tick = tick, .fps = 50 + round, .rtt = 0.1 * (round + 1)};
        for (size_t i = 0; round < 2 && i < t->count; i++)
            sim_say(t, &t->puppets[i], (sc_message){SC_MSG_STATUS, .status = status});
        sim_run(t, 64);
        received[round] = broker->bytes_received - before;
    }
    assert_true(received[0] > received[2] + 61 * 20);
    assert_in_range(received[1], received[2] - 200, received[2] + 200);
    sim_fixture_destroy(t);
}

TEST(test_a_relayed_client_is_ready_once_it_reports_the_preloads) {
    sim_fixture *t = sim_fixture_create((sc_server_desc){.scene.path = "examples/gallery/main.lua", .broker_id = 1});
    sim_world_start_relay(&t->world, t->world.dialled_relay = t->world.broker.relays);
    sim_run(t, 5);
    sim_puppet *phone = sim_join(t, plain);
    for (int ready = 0; ready < 2; ready++) {
        uint64_t tick = ready ? sc_server_show(t->world.server)->engine->tick : 1;
        sim_say(t, phone, (sc_message){SC_MSG_STATUS, .status = {.has_ready_tick = true, .ready_tick = tick}});
        sim_run(t, 1);
        sim_lua(t, ready ? "assert(require('scenecast').clients()[1].ready)"
                         : "assert(not require('scenecast').clients()[1].ready)");
    }
    sim_fixture_destroy(t);
}

/* ---- Crowds. */

TEST(test_a_crowd_rejoins_over_several_ticks_with_screens_and_those_who_touch_first) {
    enum { CROWD = 3000 };
    sim_fixture *t = SIM_SCENE("sc.screen 'wall'");
    sim_link *last = NULL;
    sc_buffer *hello = sc_buffer_create(0);
    sc_message_write(hello, &(sc_message){.type = SC_MSG_HELLO});
    for (int i = 0; i < CROWD; i++) sim_send(&t->world, last = sim_dial(&t->world, false), sc_buffer_bytes(hello));
    sc_buffer_release(hello);
    sim_run(t, 20);
    sim_puppet *wall = sim_join(t, (sc_msg_hello){.screen = "wall"}), *eager = sim_join(t, plain);
    assert_true(sc_server_reload(t->world.server, NULL));
    sim_lua(t, "assert(#sc.clients() == 2001 and #sc.screens.wall.clients == 1)");
    sim_touch(t, eager, SC_TOUCH_BEGAN, 0.5, 0.5);
    sim_hang_up(last);
    sim_run(t, 1);
    sim_lua(t, "assert(#sc.clients() == 2001 + 167 + 1)");
    assert_true(wall->heard[SC_MSG_KEY] == 2 && eager->heard[SC_MSG_KEY] == 2);
    sim_run(t, 5);
    sim_lua(t, "assert(#sc.clients() == 3002 and sc.clients()[3000].away)");
    sim_fixture_destroy(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rate_gives_every_frame_in_fewer_writes_and_spares_screens),
        cmocka_unit_test(test_a_joiner_with_a_rate_gets_its_frames_whichever_tick_its_turn_is),
        cmocka_unit_test(test_a_touch_is_answered_at_once_whatever_the_rate),
        cmocka_unit_test(test_an_idle_clients_heartbeat_shares_the_write_of_its_pong),
        cmocka_unit_test(test_a_relay_answers_pings_on_the_servers_clock_and_only_while_it_hears_the_server),
        cmocka_unit_test(test_what_the_broker_loses_is_applied_once_and_frames_start_again_from_a_key_frame),
        cmocka_unit_test(test_a_dead_relays_clients_are_away_and_resume_at_another),
        cmocka_unit_test(test_a_shared_stream_is_published_once_and_idle_clients_send_the_server_nothing),
        cmocka_unit_test(test_a_relayed_client_is_ready_once_it_reports_the_preloads),
        cmocka_unit_test(test_a_crowd_rejoins_over_several_ticks_with_screens_and_those_who_touch_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
