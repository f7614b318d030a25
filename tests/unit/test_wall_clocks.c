/* A wall's screens, each a real session with a clock of its own, behind links that delay every message. The other end
 * only keeps time: it answers pings and says which tick it has reached. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "client/core/session.h"
#include "shared/random.h"
#include "tests/unit/unit.h"

enum { HZ = 60, SCREENS = 6, SECOND = 1000000, HOUR_S = 3600, DAY_S = 24 * HOUR_S };
#define SERVER_START_US (INT64_C(400) * DAY_S * SECOND)

typedef struct {
    double up_ms, down_ms; /* the least delay each way */
    double jitter_ms;      /* up to this much more for each message */
    double ppm;
    int64_t start_us; /* what its clock reads at the start */
} setup;

typedef struct {
    int64_t at_us;
    sc_message message;
} delivery;

typedef struct {
    setup is;
    sc_session *session;
    sc_random random;
    SC_ARRAY(delivery) coming;
    int64_t now_us, up_free_us, down_free_us; /* true time since the start, which is also the server's */
} screen;

typedef struct {
    screen screens[SCREENS];
    size_t count;
    sc_reader *reader;
    sc_buffer *bytes;
} wall;

/* Besides its steady error, a crystal wanders by 2 ppm as the room warms and cools each hour. */
static int64_t local_time(const screen *s, int64_t true_us) {
    double period_us = 1e6 * HOUR_S / (2 * M_PI);
    double wander_us = copysign(2e-6, s->is.ppm) * period_us * sin((double)true_us / period_us);
    return s->is.start_us + true_us + llround((double)true_us * s->is.ppm / 1e6 + wander_us);
}

/* One message in 200 is held up for a retransmission, and like TCP the link keeps order. */
static int64_t cross(screen *s, double least_ms, int64_t *free_us, int64_t sent_us) {
    double ms = least_ms + sc_random_between(&s->random, 0, s->is.jitter_ms);
    if (sc_random_below(&s->random, 200) == 0) ms += 200;
    return *free_us = SC_MAX(*free_us, sent_us + llround(ms * 1000));
}

static void reply(screen *s, int64_t sent_us, sc_message message) {
    int64_t at_us = cross(s, s->is.down_ms, &s->down_free_us, sent_us);
    SC_PUSH(s->coming, (delivery){at_us, message});
}

static void serve(wall *w, screen *s, sc_bytes rest) {
    int64_t at_us = cross(s, s->is.up_ms, &s->up_free_us, s->now_us);
    for (sc_message in; rest.size;) {
        assert_int_equal(sc_read_from_client(w->reader, &rest, &in, NULL), SC_ACCEPTED);
        if (in.type == SC_MSG_PING)
            reply(s, at_us, (sc_message){SC_MSG_PONG, .pong = {in.ping.client_time, SERVER_START_US + at_us}});
        if (in.type != SC_MSG_HELLO) continue;
        reply(s, at_us, (sc_message){SC_MSG_WELCOME, .welcome = {.id = 1, .token = "t", .run = "r", .hz = HZ}});
        reply(s, at_us, (sc_message){SC_MSG_CLOCK, .clock = {0, SERVER_START_US}});
        reply(s, at_us, (sc_message){SC_MSG_VIEW, .view = {.has_delay = true, .delay = 0.1}});
    }
}

static void hand_over(wall *w, screen *s, const sc_message *message, int64_t local_us) {
    sc_message_write(sc_buffer_reuse(&w->bytes), message);
    sc_session_receive(s->session, sc_buffer_bytes(w->bytes), local_us);
}

static void run_until(wall *w, screen *s, int64_t end_us) {
    while (s->now_us < end_us) {
        int64_t local_us = local_time(s, s->now_us);
        while (s->coming.count && s->coming.items[0].at_us <= s->now_us) {
            hand_over(w, s, &s->coming.items[0].message, local_us);
            memmove(s->coming.items, s->coming.items + 1, --s->coming.count * sizeof(delivery));
        }
        sc_session_order order = sc_session_poll(s->session, local_us);
        assert_int_not_equal(order, SC_SESSION_HANG_UP);
        if (order == SC_SESSION_DIAL) sc_session_opened(s->session, local_us);
        sc_bytes output = sc_session_take_output(s->session);
        if (output.size) serve(w, s, output);
        int64_t next_us = s->now_us + sc_session_deadline(s->session) - local_us + 50;
        if (s->coming.count) next_us = SC_MIN(next_us, s->coming.items[0].at_us);
        s->now_us = SC_MIN(next_us, end_us);
    }
}

static void boot(screen *s) {
    sc_session_destroy(s->session);
    s->session = sc_session_create(&(sc_session_desc){.seed = s->random.state});
    s->coming.count = 0;
}

static wall *wall_create(const setup *setups, size_t count, uint64_t seed) {
    wall *w = SC_NEW(wall);
    w->reader = sc_reader_create();
    w->count = count;
    for (size_t i = 0; i < count; i++) {
        w->screens[i] = (screen){.is = setups[i], .random.state = seed * SCREENS + i};
        boot(&w->screens[i]);
    }
    return w;
}

static void wall_destroy(wall *w) {
    for (size_t i = 0; i < w->count; i++) {
        sc_session_destroy(w->screens[i].session);
        free(w->screens[i].coming.items);
    }
    sc_reader_destroy(w->reader);
    sc_buffer_release(w->bytes);
    free(w);
}

/* How far apart the instants are that the screens show at one true time, in ms. */
static double skew_at(wall *w, int64_t true_us) {
    double first = INFINITY, last = -INFINITY;
    for (size_t i = 0; i < w->count; i++) {
        screen *s = &w->screens[i];
        run_until(w, s, true_us);
        int64_t local_us = local_time(s, true_us);
        /* Frames are not the subject here, so word that they have all come does not cross the link. */
        hand_over(w, s, &(sc_message){SC_MSG_HEARTBEAT, .heartbeat.tick = true_us * HZ / SECOND}, local_us);
        double shown_ms = sc_session_advance(s->session, local_us)->tick * 1000 / HZ;
        first = fmin(first, shown_ms);
        last = fmax(last, shown_ms);
    }
    if (true_us > 5 * SECOND && fabs(last + 100 - (double)true_us / 1000) > 20)
        fail_msg("not 100 ms behind the server");
    return last - first;
}

static double worst_skew(wall *w, int64_t from_s, int64_t to_s) {
    double worst = 0;
    for (int64_t second = from_s; second < to_s; second++) worst = fmax(worst, skew_at(w, second * SECOND + 1234));
    return worst;
}

/* Links of 2 to 40 ms; clocks 100 ppm fast and slow, which start at 0, just short of 2^31 ms and of 2^32 ms, at 400
 * days, and at dates decades apart. */
static const setup panels[SCREENS] = {
    {2, 2, 1, 100, 0},
    {40, 40, 10, -100, (INT64_C(1) << 31) * 1000 - 30 * SECOND},
    {10, 10, 5, -100, (INT64_C(1) << 32) * 1000 - 30 * SECOND},
    {25, 25, 15, 100, SERVER_START_US},
    {2, 2, 38, 100, INT64_C(30) * 365 * DAY_S *SECOND},
    {2, 2, 38, -100, INT64_C(70) * 365 * DAY_S *SECOND},
};
enum { SETTLING_S = 60 };

TEST(test_f7_a_wall_stays_within_2_ms_for_a_day) {
    wall *w = wall_create(panels, SCREENS, 1);
    worst_skew(w, 1, 5);
    double settling_ms = worst_skew(w, 5, SETTLING_S), day_ms = worst_skew(w, SETTLING_S, DAY_S);
    print_message("worst skew: %.2f ms from 5 s, %.2f ms from %d s to a day\n", settling_ms, day_ms, SETTLING_S);
    assert_true(settling_ms < 1000.0 / HZ / 4);
    assert_true(day_ms < 2);
    wall_destroy(w);
}

TEST(test_f6_a_rebooted_screen_is_soon_in_step) {
    double worst_ms = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        wall *w = wall_create(panels, 4, seed);
        worst_skew(w, 1, 100);
        w->screens[seed % 4].is.start_us = -99 * SECOND;
        boot(&w->screens[seed % 4]);
        for (size_t i = 0; i < w->count; i++) run_until(w, &w->screens[i], 103 * SECOND);
        worst_ms = fmax(worst_ms, worst_skew(w, 104, 200));
        wall_destroy(w);
    }
    print_message("worst skew from 5 s after a reboot: %.2f ms\n", worst_ms);
    assert_true(worst_ms < 2);
}

TEST(test_a_link_that_is_slower_one_way_costs_half_the_difference) {
    wall *w = wall_create((setup[]){{5, 5, 2, 0, 0}, {5, 15, 2, 0, 0}}, 2, 1);
    worst_skew(w, 1, 60);
    assert_float_equal(skew_at(w, 60 * SECOND), 5, 0.2);
    wall_destroy(w);
}

TEST(test_a_screen_whose_clock_stood_still_catches_up) {
    wall *w = wall_create(panels, 2, 1);
    worst_skew(w, 1, 60);
    w->screens[1].is.start_us -= 3 * SECOND; /* a sleep that its monotonic clock did not count */
    for (size_t i = 0; i < w->count; i++) run_until(w, &w->screens[i], 66 * SECOND);
    assert_true(worst_skew(w, 70, 100) < 2);
    wall_destroy(w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_f7_a_wall_stays_within_2_ms_for_a_day),
        cmocka_unit_test(test_f6_a_rebooted_screen_is_soon_in_step),
        cmocka_unit_test(test_a_link_that_is_slower_one_way_costs_half_the_difference),
        cmocka_unit_test(test_a_screen_whose_clock_stood_still_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
