/* A session against a server that the test plays by hand, with real encoders. Both have the same clock. */
#include <math.h>
#include <string.h>

#include "client/core/playout.h"
#include "protocol/encoder.h"
#include "tests/unit/unit.h"

enum { HZ = 50, TICK_US = 20000, SECOND = 1000000 };

typedef struct {
    sc_node_table table;
    sc_encoder *encoder;
    uint32_t id, ball;
} stage;

typedef struct {
    sc_session *session;
    sc_reader *reader;
    sc_buffer *wire; /* on its way to the client */
    int64_t now_us, run_start_us;
    uint64_t tick;
    stage stages[2], *watched;
    bool moving, blocked, hidden, deaf, lying, pongless;
    const sc_showing *showing;

    unsigned said[SC_MSG_END], dials, hang_ups, redraws, unused;
    char token[16];
    sc_msg_status status;
    sc_msg_touch touch;
    uint64_t acked;
    sc_asset_state asset;
} rig;

static sc_asset_state ask_asset(void *context, sc_asset_id id) { return (void)id, ((rig *)context)->asset; }
static void drop_asset(void *context, sc_asset_id id) { (void)id, ((rig *)context)->unused++; }

static void tell(rig *r, sc_message message) { sc_message_write(r->wire, &message); }

static void listen_to_client(rig *r) {
    for (sc_session_order order; (order = sc_session_poll(r->session, r->now_us)) != SC_SESSION_CARRY_ON;)
        ++*(order == SC_SESSION_DIAL ? &r->dials : &r->hang_ups);
    assert_true(sc_session_deadline(r->session) > r->now_us);
    sc_message in;
    for (sc_bytes rest = sc_session_take_output(r->session); rest.size;) {
        assert_int_equal(sc_read_from_client(r->reader, &rest, &in, NULL), SC_ACCEPTED);
        r->said[in.type]++;
        if (in.type == SC_MSG_HELLO) strncpy(r->token, in.hello.token, sizeof r->token - 1);
        if (in.type == SC_MSG_STATUS) r->status = in.status;
        if (in.type == SC_MSG_TOUCH) r->touch = in.touch;
        if (in.type == SC_MSG_ACK) r->acked = in.ack.tick;
        if (in.type == SC_MSG_PING && !r->pongless)
            tell(r, (sc_message){SC_MSG_PONG, .pong = {in.ping.client_time, r->now_us}});
        if (in.type == SC_MSG_RESYNC && !r->deaf) sc_encoder_key(r->watched->encoder, r->tick, r->wire);
    }
}

static void exchange(rig *r) {
    listen_to_client(r);
    if (r->blocked || !r->wire->size) return;
    sc_session_receive(r->session, sc_buffer_bytes(r->wire), r->now_us);
    r->wire->size = 0;
}

/* The ball's x is the tick, so that the picture says what instant it shows. */
static void run_tick(rig *r) {
    stage *s = r->watched;
    r->tick++;
    if (r->moving) sc_node_table_set(&s->table, s->ball, SC_X, (double)r->tick);
    sc_encoder_delta(s->encoder, r->tick, r->wire);
    sc_node_table_clear_changes(&s->table);
    if (r->tick % HZ) return;
    sc_stream_hash hash = {s->id, sc_encoder_hash(s->encoder, r->tick) + r->lying};
    tell(r, (sc_message){SC_MSG_HEARTBEAT, .heartbeat = {r->tick, &hash, 1}});
}

static void pass(rig *r, double seconds) {
    for (long steps = lround(seconds * 200); steps > 0; steps--) {
        r->now_us += SECOND / 200;
        if (r->watched && r->now_us >= r->run_start_us + (int64_t)(r->tick + 1) * TICK_US) run_tick(r);
        exchange(r);
        if (r->hidden) continue;
        r->showing = sc_session_advance(r->session, r->now_us);
        r->redraws += r->showing->changed;
    }
}

static void watch(rig *r, stage *s, double delay) {
    r->watched = s;
    sc_msg_view view = {.tick = r->tick, .stream = s->id, .has_delay = delay > 0, .delay = delay};
    tell(r, (sc_message){SC_MSG_VIEW, .view = view});
    sc_encoder_key(s->encoder, r->tick, r->wire);
    sc_node_table_clear_changes(&s->table);
}

static void welcome(rig *r, const char *run, const char *token) {
    r->watched = NULL;
    r->blocked = false;
    while (sc_session_about(r->session)->phase != SC_SESSION_CONNECTING) pass(r, 0.02);
    r->wire->size = 0;
    r->run_start_us = r->now_us - (int64_t)r->tick * TICK_US;
    sc_session_opened(r->session, r->now_us);
    tell(r, (sc_message){SC_MSG_WELCOME, .welcome = {.id = 7, .token = token, .run = run, .hz = HZ}});
    tell(r, (sc_message){SC_MSG_CLOCK, .clock = {0, r->run_start_us}});
    exchange(r);
    exchange(r);
}

static void make_stage(stage *s, uint32_t id) {
    sc_node_table_init(&s->table);
    sc_node_table_set(&s->table, SC_ROOT, SC_WIDTH, 1000 * id);
    sc_node_table_set(&s->table, SC_ROOT, SC_HEIGHT, 1000);
    s->ball = sc_node_table_make(&s->table, SC_KIND_SPRITE);
    sc_node_table_place(&s->table, s->ball, SC_ROOT, 0);
    s->encoder = sc_encoder_create(&s->table, s->id = id);
}

static void give_image(stage *s) {
    sc_resource *frame_list = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    frame_list->frame_list = (sc_frame_list){.pictures = SC_NEW(sc_picture), .count = 1};
    *frame_list->frame_list.pictures =
        (sc_picture){.asset = sc_asset_id_of("a", 1), .width = 1, .height = 1, .whole_width = 1, .whole_height = 1};
    sc_node_table_set_content(&s->table, s->ball, frame_list);
    sc_resource_release(frame_list);
}

static int set_up(void **state) {
    rig *r = *state = SC_NEW(rig);
    *r = (rig){.reader = sc_reader_create(), .wire = sc_buffer_create(0), .now_us = 5 * SECOND, .moving = true};
    r->session = sc_session_create(&(sc_session_desc){.hooks = {r, ask_asset, .asset_unused = drop_asset}});
    make_stage(&r->stages[0], 1);
    make_stage(&r->stages[1], 2);
    welcome(r, "first run", "one");
    watch(r, &r->stages[0], 0.1);
    pass(r, 2);
    return 0;
}

static int tear_down(void **state) {
    rig *r = *state;
    for (int i = 0; i < 2; i++) {
        sc_encoder_destroy(r->stages[i].encoder);
        sc_node_table_finish(&r->stages[i].table);
    }
    sc_session_destroy(r->session);
    sc_reader_destroy(r->reader);
    sc_buffer_release(r->wire);
    free(r);
    return 0;
}

static double ball_x(const rig *r) { return sc_node_table_get(sc_mirror_table(r->showing->stage.mirror), 1, SC_X); }
static double ticks_behind(const rig *r) { return (double)(r->now_us - r->run_start_us) / TICK_US - ball_x(r); }
static const sc_session_info *info(const rig *r) { return sc_session_about(r->session); }

#define RIG_TEST(name)                                                                                                 \
    static void name##_body(rig *r);                                                                                   \
    static void name(void **state) { name##_body(*state); }                                                            \
    static void name##_body(rig *r)

RIG_TEST(test_it_blends_between_ticks_at_the_scenes_delay) {
    for (int i = 0; i < 40; i++) {
        pass(r, 0.005);
        assert_float_equal(ticks_behind(r), 5, 0.1);
        assert_true(r->showing->changed);
    }
    assert_true(r->showing->ready);
    assert_float_equal(r->showing->rect.width, 1000, 0);
    assert_in_range(r->acked, r->tick - HZ / 3, r->tick);
    assert_true(info(r)->hash_checks > 0 && info(r)->desyncs == 0);
}

RIG_TEST(test_without_one_the_delay_follows_the_link) {
    watch(r, r->watched, 0);
    pass(r, 4);
    assert_in_range(info(r)->delay_us, TICK_US, TICK_US + 8000);
    for (int i = 0; i < 60; i++) { /* frames come in clumps, every 120 ms */
        double before = ball_x(r);
        r->blocked = true;
        pass(r, 0.115);
        if (i > 50) assert_float_equal(ball_x(r) - before, 0.115 * HZ, 0.4);
        r->blocked = false;
        pass(r, 0.005);
    }
    assert_in_range(info(r)->delay_us, 120000, 160000);
    pass(r, 15);
    assert_float_equal(ticks_behind(r), 1.2, 0.3);
}

RIG_TEST(test_a_still_picture_is_not_redrawn) {
    r->moving = false;
    pass(r, 1);
    r->redraws = 0;
    pass(r, 10.5);
    assert_int_equal(r->redraws, 0);
    assert_true(r->showing->next_change_us == SC_NEVER);

    r->moving = true;
    pass(r, 0.02);
    int64_t due_us = r->showing->next_change_us;
    assert_in_range(due_us - r->now_us, 50000, 100000);
    assert_false(sc_session_advance(r->session, due_us - 1000)->changed);
    assert_true(sc_session_advance(r->session, due_us)->changed);
}

RIG_TEST(test_starved_it_holds_its_picture_and_then_skips_to_now) {
    double last = (double)r->tick;
    r->blocked = true;
    pass(r, 2);
    assert_float_equal(ball_x(r), last, 0.1);
    assert_true(r->showing->next_change_us == SC_NEVER);
    r->blocked = false;
    pass(r, 0.005);
    assert_float_equal(ticks_behind(r), 5, 0.1);
}

RIG_TEST(test_when_the_server_drops_time_the_picture_never_goes_back) {
    r->run_start_us += 150000;
    tell(r, (sc_message){SC_MSG_CLOCK, .clock = {0, r->run_start_us}});
    for (int i = 0; i < 100; i++) {
        double before = r->showing->tick;
        pass(r, 0.005);
        assert_true(r->showing->tick >= before);
    }
    assert_float_equal(ticks_behind(r), 5, 0.1);
}

RIG_TEST(test_f8_a_hidden_viewer_keeps_no_backlog_and_plays_none) {
    uint64_t frames = info(r)->frames;
    r->hidden = true;
    pass(r, 600);
    r->hidden = false;
    pass(r, 0.15);
    assert_float_equal(ticks_behind(r), 5, 0.1);
    assert_true(info(r)->frames - frames < 10);
    assert_int_equal(info(r)->desyncs + info(r)->drops, 0);
}

RIG_TEST(test_f2_silence_ends_the_connection_and_the_next_resumes) {
    r->blocked = true;
    pass(r, 4.9);
    assert_int_equal(r->hang_ups, 0);
    pass(r, 0.2);
    assert_int_equal(r->hang_ups, 1);
    assert_string_equal(info(r)->reason, "the server fell silent");
    assert_non_null(r->showing->stage.mirror);
    welcome(r, "first run", "two");
    assert_string_equal(r->token, "one");
    watch(r, &r->stages[0], 0.1);
    pass(r, 3);
    assert_true(r->showing->ready);
    assert_float_equal(ticks_behind(r), 5, 0.1);
}

RIG_TEST(test_a_slow_name_lookup_is_not_held_against_the_server) {
    r->watched = NULL;
    sc_session_connect(r->session, false, r->now_us);
    listen_to_client(r);
    r->hang_ups = 0;
    r->now_us += 15 * SECOND;
    sc_session_dialled(r->session, r->now_us);
    pass(r, 9.9);
    assert_int_equal(r->hang_ups, 0);
    pass(r, 0.2);
    assert_int_equal(r->hang_ups, 1);
}

RIG_TEST(test_f1_it_retries_for_ever_and_takes_a_new_run_afresh) {
    double held = ball_x(r);
    r->watched = NULL;
    r->dials = 0;
    for (int i = 0; i < 3000; i++) {
        if (info(r)->phase != SC_SESSION_OFFLINE) sc_session_closed(r->session, "refused", r->now_us);
        pass(r, 0.1);
    }
    assert_in_range(r->dials, 120, 180);

    /* The same stream id now names another stage, at an earlier tick. */
    r->tick = 0;
    welcome(r, "second run", "two");
    pass(r, 0.02);
    assert_true(ball_x(r) >= held && !r->showing->ready);
    sc_session_touch(r->session, SC_TOUCH_BEGAN, &(sc_finger){0}, 1);
    exchange(r);
    assert_int_equal(r->touch.stream, 0);
    sc_encoder_destroy(r->stages[1].encoder);
    r->stages[1].encoder = sc_encoder_create(&r->stages[1].table, r->stages[1].id = 1);
    watch(r, &r->stages[1], 0.1);
    pass(r, 1.5);
    assert_float_equal(r->showing->rect.width, 2000, 0);
    assert_float_equal(ticks_behind(r), 5, 0.1);
    assert_int_equal(info(r)->desyncs, 0);
}

RIG_TEST(test_with_no_pong_it_still_shows_the_scene) {
    sc_session_closed(r->session, NULL, r->now_us);
    r->pongless = true;
    welcome(r, "second run", "two");
    watch(r, &r->stages[1], 0.1);
    pass(r, 5);
    assert_int_equal(r->showing->stage.stream, 2);
    assert_true(ticks_behind(r) < HZ);
}

RIG_TEST(test_a_bye_says_how_soon_to_return) {
    tell(r, (sc_message){SC_MSG_BYE, .bye = {SC_BYE_FULL, "full"}});
    pass(r, 3.9);
    assert_true(info(r)->phase == SC_SESSION_OFFLINE && info(r)->refused);
    assert_string_equal(info(r)->reason, "full");
    welcome(r, "first run", "two");
    tell(r, (sc_message){SC_MSG_BYE, .bye = {SC_BYE_KICKED, "out"}});
    pass(r, 100);
    assert_int_equal(info(r)->phase, SC_SESSION_ENDED);
    assert_true(sc_session_deadline(r->session) == SC_NEVER);
    sc_session_connect(r->session, true, r->now_us);
    welcome(r, "first run", "three");
    assert_string_equal(r->token, "");
}

RIG_TEST(test_a_wrong_hash_asks_for_a_key_frame_and_backs_off) {
    r->lying = true;
    pass(r, 1);
    r->lying = false;
    pass(r, 3);
    assert_int_equal(info(r)->desyncs, 1);
    assert_int_equal(r->said[SC_MSG_RESYNC], 1);
    assert_int_equal(r->status.desyncs, 1);
    r->lying = true;
    pass(r, 120);
    assert_in_range(r->said[SC_MSG_RESYNC], 6, 10);
    assert_float_equal(ticks_behind(r), 5, 0.1);
}

RIG_TEST(test_a_bad_frame_leaves_the_picture_until_a_key_frame_comes) {
    r->deaf = true;
    double last = (double)r->tick;
    sc_encoder_delta(r->watched->encoder, ++r->tick, r->wire);
    r->wire->size = 0; /* lost, so the next does not follow */
    pass(r, 0.5);
    assert_int_equal(info(r)->desyncs, 1);
    assert_float_equal(ball_x(r), last, 0.1);
    r->deaf = false;
    pass(r, 1);
    assert_float_equal(ticks_behind(r), 5, 0.1);
}

RIG_TEST(test_garbage_ends_the_connection_and_keeps_the_picture) {
    sc_buffer_append(r->wire, "\xdd\x10\x00\x00\x00", 5);
    pass(r, 0.02);
    assert_int_equal(r->hang_ups, 1);
    assert_non_null(strstr(info(r)->reason, "malformed"));
    assert_non_null(r->showing->stage.mirror);
}

RIG_TEST(test_f18_the_old_picture_stays_until_the_new_ones_images_are_held) {
    give_image(&r->stages[1]);
    uint64_t swap_tick = r->tick;
    watch(r, &r->stages[1], 0.1);
    pass(r, 6);
    assert_int_equal(r->showing->stage.stream, 1);
    assert_false(r->showing->ready);
    assert_true(r->status.ready_tick < swap_tick);
    r->asset = SC_ASSET_HELD;
    pass(r, 0.06);
    assert_int_equal(r->showing->stage.stream, 2);
    assert_float_equal(ticks_behind(r), 5, 0.1);
    assert_true(r->showing->ready && r->status.ready_tick >= swap_tick);

    pass(r, 30);
    assert_int_equal(r->unused, 0);
    watch(r, &r->stages[0], 0.1);
    pass(r, 15);
    assert_int_equal(r->unused, 1);
}

RIG_TEST(test_an_image_that_fails_is_reported_and_holds_nothing_up) {
    give_image(&r->stages[1]);
    r->asset = SC_ASSET_FAILED;
    watch(r, &r->stages[1], 0.1);
    pass(r, 0.3);
    assert_int_equal(r->showing->stage.stream, 2);
    assert_int_equal(r->status.asset_errors, 1);
}

RIG_TEST(test_preloads_are_kept_until_another_list_comes) {
    r->asset = SC_ASSET_HELD;
    sc_asset_id id = sc_asset_id_of("b", 1);
    tell(r, (sc_message){SC_MSG_PRELOAD, .preload = {&id, 1}});
    pass(r, 30);
    assert_int_equal(r->unused, 0);
    tell(r, (sc_message){SC_MSG_PRELOAD, .preload = {NULL, 0}});
    pass(r, 3);
    assert_int_equal(r->unused, 1);
}

RIG_TEST(test_a_touch_says_what_was_shown_and_ends_with_its_connection) {
    sc_finger finger = {.id = 3, .x = 0.5, .y = 0.25};
    assert_int_equal(sc_session_touch(r->session, SC_TOUCH_MOVED, &finger, 1), 0);
    assert_int_equal(sc_session_touch(r->session, SC_TOUCH_BEGAN, &finger, 1), 1);
    exchange(r);
    assert_int_equal(r->touch.tick, r->tick - 5);
    assert_int_equal(r->touch.stream, 1);
    sc_session_closed(r->session, NULL, r->now_us);
    assert_int_equal(sc_session_touch(r->session, SC_TOUCH_BEGAN, &finger, 1), 0);
    welcome(r, "first run", "two");
    assert_int_equal(sc_session_touch(r->session, SC_TOUCH_ENDED, &finger, 1), 0);
}

RIG_TEST(test_identify_shows_for_its_time) {
    tell(r, (sc_message){SC_MSG_IDENTIFY, .identify = {"r1c2", 1}});
    pass(r, 0.9);
    assert_string_equal(r->showing->identify, "r1c2");
    pass(r, 0.2);
    assert_null(r->showing->identify);
}

#define WITH_RIG(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_RIG(test_it_blends_between_ticks_at_the_scenes_delay),
        WITH_RIG(test_without_one_the_delay_follows_the_link),
        WITH_RIG(test_a_still_picture_is_not_redrawn),
        WITH_RIG(test_starved_it_holds_its_picture_and_then_skips_to_now),
        WITH_RIG(test_when_the_server_drops_time_the_picture_never_goes_back),
        WITH_RIG(test_f8_a_hidden_viewer_keeps_no_backlog_and_plays_none),
        WITH_RIG(test_f2_silence_ends_the_connection_and_the_next_resumes),
        WITH_RIG(test_a_slow_name_lookup_is_not_held_against_the_server),
        WITH_RIG(test_f1_it_retries_for_ever_and_takes_a_new_run_afresh),
        WITH_RIG(test_with_no_pong_it_still_shows_the_scene),
        WITH_RIG(test_a_bye_says_how_soon_to_return),
        WITH_RIG(test_a_wrong_hash_asks_for_a_key_frame_and_backs_off),
        WITH_RIG(test_a_bad_frame_leaves_the_picture_until_a_key_frame_comes),
        WITH_RIG(test_garbage_ends_the_connection_and_keeps_the_picture),
        WITH_RIG(test_f18_the_old_picture_stays_until_the_new_ones_images_are_held),
        WITH_RIG(test_an_image_that_fails_is_reported_and_holds_nothing_up),
        WITH_RIG(test_preloads_are_kept_until_another_list_comes),
        WITH_RIG(test_a_touch_says_what_was_shown_and_ends_with_its_connection),
        WITH_RIG(test_identify_shows_for_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
