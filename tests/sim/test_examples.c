/* Bots play every example for ten simulated minutes. They know nothing about the scenes: they tap, drag, type and
 * scroll at random, turn their phones, hide their tabs, lose the network, and leave for good. */
#include <glob.h>

#include "tests/sim/spectator.h"
#include "tests/unit/unit.h"

enum { HZ = 10, BOTS = 5, HALF_S = 300, REST_S = 60, SPARE_NODES = 10 };

typedef struct {
    sim_spectator spectator;
    sc_display_status display;
    sc_finger finger;
    bool touching;
} sim_bot;

static uint32_t roll(sim_world *world, uint32_t sides) { return sc_random_below(&world->random, sides); }

static double fraction(sim_world *world) { return roll(world, 1001) / 1000.0; }

static void move_finger(sim_world *world, sim_bot *bot) {
    sc_touch_phase phase = !bot->touching ? SC_TOUCH_BEGAN : roll(world, 2) ? SC_TOUCH_MOVED : SC_TOUCH_ENDED;
    if (phase != SC_TOUCH_ENDED) bot->finger = (sc_finger){1, fraction(world), fraction(world)};
    bot->touching = phase != SC_TOUCH_ENDED;
    sc_session_touch(bot->spectator.session, phase, &bot->finger, 1);
}

static void press_key(sim_world *world, sc_session *session) {
    static const char *const names[] = {"PageDown", "ArrowLeft", "Enter", "Backspace", " ", "a"};
    sc_msg_keyboard key = {names[roll(world, SC_COUNT(names))], "", .down = roll(world, 2)};
    sc_session_send_input(session, (sc_message){SC_MSG_KEYBOARD, .keyboard = key});
}

static void act(sim_world *world, sim_bot *bot) {
    static const char *const answers[] = {"Ada", "Zoë", "", " ", "%s <b>", NULL};
    sc_session *session = bot->spectator.session;
    sc_display_status *display = &bot->display;
    if (!roll(world, 3)) move_finger(world, bot);
    if (!roll(world, 3 * HZ)) press_key(world, session);
    if (!roll(world, 3 * HZ)) sc_session_answer(session, answers[roll(world, SC_COUNT(answers))]);
    if (!roll(world, 10 * HZ)) sc_session_send_input(session, (sc_message){SC_MSG_TEXT, .text = "e"});
    if (!roll(world, 10 * HZ)) {
        sc_msg_wheel wheel = {.at = {fraction(world), fraction(world)}, .delta = {0, fraction(world) - 0.5}};
        sc_session_send_input(session, (sc_message){SC_MSG_WHEEL, .wheel = wheel});
    }
    if (!roll(world, 30 * HZ)) *display = (sc_display_status){.width = display->height, .height = display->width};
    if (!roll(world, (display->hidden ? 5 : 60) * HZ)) display->hidden = !display->hidden;
    sc_session_set_display(session, *display);
    if (!roll(world, 60 * HZ)) sim_spectator_cut(world, &bot->spectator, 0);
    if (!roll(world, 120 * HZ)) sc_session_connect(session, true, sim_spectator_now(world, &bot->spectator));
}

/* Plays for five minutes, and then rests while sparks fade and the clients that have gone are forgotten. Returns the
 * fewest nodes that the scene had during the rest. */
static uint32_t play_half(sim_world *world, sim_bot bots[BOTS]) {
    uint32_t fewest_nodes = UINT32_MAX;
    for (int tick = 0; tick < (HALF_S + REST_S) * HZ; tick++) {
        bool resting = tick >= HALF_S * HZ;
        sim_world_step(world);
        for (size_t i = 0; i < BOTS; i++) {
            if (!resting) act(world, &bots[i]);
            sim_spectator_step(world, &bots[i].spectator);
        }
        if (resting) fewest_nodes = SC_MIN(fewest_nodes, sc_server_show(world->server)->engine->node_count);
    }
    return fewest_nodes;
}

static void play_example(void **state) {
    static const char *const secrets[BOTS] = {"first", "second", "third", "fourth", "fifth"};
    sim_world world;
    sim_world_init(&world, (sc_server_desc){.scene = {.path = *state, .seed = 1}, .hz = HZ}, 0);
    sim_bot bots[BOTS] = {0};
    for (size_t i = 0; i < BOTS; i++) {
        bots[i].display = (sc_display_status){.width = 390, .height = 844};
        bots[i].spectator.session =
            sc_session_create(&(sc_session_desc){.secret = secrets[i], .width = 390, .height = 844, .seed = i});
    }
    uint32_t nodes_halfway = play_half(&world, bots), nodes_at_end = play_half(&world, bots);
    print_message("%u nodes halfway, and %u at the end\n", nodes_halfway, nodes_at_end);
    assert_int_equal(sim_world_counters(&world)->script_errors, 0);
    assert_in_range(nodes_at_end, 1, nodes_halfway + SPARE_NODES);
    for (size_t i = 0; i < BOTS; i++) {
        const sc_session_info *about = sc_session_about(bots[i].spectator.session);
        assert_true(about->frames > 0 && !about->desyncs);
        sc_session_destroy(bots[i].spectator.session);
    }
    sim_world_finish(&world);
}

int main(void) {
    glob_t scenes;
    if (glob("examples/*/main.lua", 0, NULL, &scenes)) return 1;
    if (glob("examples/starters/*/main.lua", GLOB_APPEND, NULL, &scenes)) return 1;
    int failures = 0;
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const struct CMUnitTest tests[] = {{scenes.gl_pathv[i], play_example, .initial_state = scenes.gl_pathv[i]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    globfree(&scenes);
    return failures != 0;
}
