/* Seeded runs of the real server and client core under every kind of trouble. After the trouble ends, every client
 * must show exactly what the server has, and every claimed touch must have had exactly one end. Even seeds add relays,
 * and a broker that loses packets.
 *
 *     test_simulation [COUNT [FIRST_SEED]] */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "server/clients/report.h"
#include "server/script/binding.h"
#include "tests/sim/spectator.h"
#include "tests/unit/unit.h"

enum { HZ = 10, SPECTATORS = 3, TROUBLE_S = 20, HEALING_S = 40, SECOND_US = 1000000, FINGERS = 3 };

typedef struct {
    uint64_t first_seed, count;
} plan;

/* What a set of seeds went through, to show that the trouble was real. */
typedef struct {
    uint64_t claims, resumes, skips, reloads, restarts, hash_checks, dropped_ticks, gaps, resends, relay_deaths, trace;
} tally;

typedef struct {
    uint64_t seed;
    bool relayed; /* Clients dial the server and its relays at random, and the broker loses packets. */
    bool healing; /* The trouble has ended. A relay that is dead stays so, but no client is sent to it. */
    sim_world world;
    sim_spectator spectators[SPECTATORS];
    sc_display_status displays[SPECTATORS];
    SC_ARRAY(lua_Integer) held; /* This has a touch's id once for each claim that has not ended. */
    bool ended_unclaimed;
    tally *tally;
} simulation;

static uint32_t roll(simulation *sim, uint32_t sides) { return sc_random_below(&sim->world.random, sides); }

/* ---- The ledger of touches. */

static int claimed(lua_State *L) {
    simulation *sim = lua_touserdata(L, lua_upvalueindex(1));
    SC_PUSH(sim->held, lua_tointeger(L, 1));
    sim->tally->claims++;
    return 0;
}

static int ended(lua_State *L) {
    simulation *sim = lua_touserdata(L, lua_upvalueindex(1));
    for (size_t i = 0; i < sim->held.count; i++) {
        if (sim->held.items[i] != lua_tointeger(L, 1)) continue;
        sim->held.items[i] = sim->held.items[--sim->held.count];
        return 0;
    }
    sim->ended_unclaimed = true;
    return 0;
}

static int provide_ledger(lua_State *L) {
    lua_pushglobaltable(L);
    lua_pushvalue(L, 1);
    luaL_setfuncs(L, (const luaL_Reg[]){{"claimed", claimed}, {"ended", ended}, {0}}, 1);
    return 0;
}

static void open_ledger(simulation *sim) {
    assert_true(sc_script_call(sc_server_show(sim->world.server)->script, provide_ledger, sim));
}

/* ---- Trouble. */

static void require(const simulation *sim, bool holds, const char *what) {
    if (!holds) fail_msg("%s. To replay it: make simulate SEEDS=1 FIRST_SEED=%" PRIu64, what, sim->seed);
}

static void close_books(simulation *sim) {
    const sc_counters *counters = sim_world_counters(&sim->world);
    require(sim, !counters->script_errors, "the scene raised an error");
    for (int cause = 0; cause <= SC_CAUSE_OUT_OF_TURN; cause++)
        require(sim, !counters->fanout.refusals[cause], "the server refused what the client core sent");
    if (sim->relayed) {
        const sc_broker_counters *broker = sc_hub_counters(sc_server_hub(sim->world.server));
        require(sim, !broker->malformed, "the server refused what a relay sent");
        sim->tally->resends += broker->resends;
    }
    sim->tally->resumes += counters->resumes;
    sim->tally->skips += counters->fanout.skips;
    sim->tally->reloads += counters->reloads;
    sim->tally->dropped_ticks += counters->dropped_ticks;
    sim->tally->trace = sim->tally->trace * 31 + counters->fanout.bytes_sent + counters->fanout.bytes_received;
}

static void start_server(simulation *sim) {
    sim_world_start(&sim->world);
    open_ledger(sim);
    sim->tally->restarts++;
}

static void trouble_server(simulation *sim) {
    sim_world *world = &sim->world;
    if (!world->server) {
        if (!roll(sim, HZ)) start_server(sim);
        return;
    }
    uint32_t chance = roll(sim, 60 * HZ);
    if (chance == 0) {
        close_books(sim);
        sim_world_crash(world);
        sim->held.count = 0;
    } else if (chance <= 2) {
        require(sim, sc_server_reload(world->server, NULL), "a reload failed");
        require(sim, !sim->held.count, "a touch outlived its show");
        open_ledger(sim);
    } else if (chance <= 5) {
        world->now_us += roll(sim, 2 * SECOND_US);
    }
}

static void count_relay(simulation *sim, const sim_relay *relay) {
    sc_uplink_status status = sc_uplink_describe(relay->uplink, 0);
    require(sim, !status.broker->malformed, "a relay refused what the server sent");
    sim->tally->gaps += status.gaps;
    sim->tally->resends += status.broker->resends;
    sim->tally->trace = sim->tally->trace * 31 + status.fanout->bytes_sent;
}

static void trouble_relays(simulation *sim) {
    static const uint32_t losses_per_mille[] = {0, 0, 10, 100, 500};
    sim_world *world = &sim->world;
    sim_broker *broker = &world->broker;
    if (!roll(sim, 3 * HZ)) broker->loss_per_mille = losses_per_mille[roll(sim, SC_COUNT(losses_per_mille))];
    if (!roll(sim, broker->down ? 3 * HZ : 30 * HZ)) broker->down = !broker->down;
    sim_relay *relay = &broker->relays[roll(sim, SIM_MAX_RELAYS)];
    if (!relay->uplink) {
        if (!roll(sim, HZ / 2)) sim_world_start_relay(world, relay);
    } else if (!roll(sim, 15 * HZ)) {
        count_relay(sim, relay);
        sim_world_kill_relay(world, relay);
        sim->tally->relay_deaths++;
    } else if (!roll(sim, 15 * HZ)) {
        relay->stopped_until_us = world->now_us + roll(sim, 8 * SECOND_US);
    }
}

static void touch(simulation *sim, sim_spectator *spectator) {
    sc_finger fingers[2];
    for (size_t i = 0; i < SC_COUNT(fingers); i++) {
        fingers[i].id = roll(sim, FINGERS);
        fingers[i].x = roll(sim, 101) / 100.0;
        fingers[i].y = roll(sim, 101) / 100.0;
    }
    static const sc_touch_phase phases[] = {SC_TOUCH_BEGAN, SC_TOUCH_BEGAN, SC_TOUCH_MOVED,
                                            SC_TOUCH_MOVED, SC_TOUCH_ENDED, SC_TOUCH_CANCELLED};
    sc_touch_phase phase = phases[roll(sim, SC_COUNT(phases))];
    sc_session_touch(spectator->session, phase, fingers, 1 + roll(sim, 2));
}

static void trouble_spectator(simulation *sim, int index) {
    sim_world *world = &sim->world;
    sim_spectator *spectator = &sim->spectators[index];
    sc_display_status *display = &sim->displays[index];
    sim_link *link = spectator->link;
    while (!roll(sim, 5)) touch(sim, spectator);
    switch (roll(sim, 25 * HZ)) {
    case 0:
    case 1:
        if (link && link->deaf_until_us < world->now_us) link->deaf_until_us = world->now_us + roll(sim, 6 * SECOND_US);
        break;
    case 2:
        if (link) link->mute_until_us = world->now_us + roll(sim, 12 * SECOND_US);
        break;
    case 3: sim_spectator_cut(world, spectator, 0); break;
    case 4: sim_spectator_cut(world, spectator, roll(sim, 12 * SECOND_US)); break;
    case 5: sc_session_connect(spectator->session, !roll(sim, 3), sim_spectator_now(world, spectator)); break;
    case 6: display->hidden = !display->hidden; break;
    case 7: display->width = 100 + roll(sim, 2000); break;
    default: return;
    }
    sc_session_set_display(spectator->session, *display);
}

/* ---- A run. */

static void step(simulation *sim) {
    sim_world_step(&sim->world);
    for (int i = 0; i < SPECTATORS; i++) {
        uint32_t choice = sim->relayed ? roll(sim, 2 * SIM_MAX_RELAYS + 1) : 0;
        sim_relay *relay = choice ? &sim->world.broker.relays[choice % SIM_MAX_RELAYS] : NULL;
        sim->world.dialled_relay = relay && sim->healing && !relay->uplink ? NULL : relay;
        sim_spectator_step(&sim->world, &sim->spectators[i]);
    }
}

static void begin(simulation *sim) {
    static const int64_t origins_us[] = {SECOND_US, ((INT64_C(1) << 31) - 5000) * 1000,
                                         ((INT64_C(1) << 32) - 5000) * 1000, INT64_C(400) * 86400 * SECOND_US};
    static const char *const screens[] = {NULL, NULL, "left", "side"};
    sc_server_desc desc = {.scene = {.path = "tests/sim/chaos.lua", .seed = (int64_t)sim->seed},
                           .hz = HZ,
                           .broker_id = sim->relayed,
                           .first_tick = sim->seed % 3 ? 0 : (UINT64_C(1) << 32) - 50};
    sim_world_init(&sim->world, desc, origins_us[sim->seed % SC_COUNT(origins_us)]);
    open_ledger(sim);
    for (int i = 0; sim->relayed && i < SIM_MAX_RELAYS; i++)
        sim_world_start_relay(&sim->world, &sim->world.broker.relays[i]);
    for (int i = 0; i < SPECTATORS; i++) {
        sim->displays[i] = (sc_display_status){.width = 640, .height = 480};
        sc_session_desc session = {.width = 640, .height = 480, .seed = sim->seed + (uint64_t)i};
        session.screen = screens[roll(sim, SC_COUNT(screens))];
        session.immediate = roll(sim, 2);
        sim->spectators[i].session = sc_session_create(&session);
        sim->spectators[i].latency_us = roll(sim, 300000);
        sim->spectators[i].clock_offset_us = roll(sim, 1000 * SECOND_US);
    }
}

static bool healed(simulation *sim, sc_error *err) {
    bool well = !sim->held.count || sc_fail(err, "a claimed touch never ended");
    for (int i = 0; i < SPECTATORS; i++) {
        sim_spectator *spectator = &sim->spectators[i];
        if (sc_session_about(spectator->session)->phase == SC_SESSION_ENDED) /* The client was kicked. */
            sc_session_connect(spectator->session, true, sim_spectator_now(&sim->world, spectator));
        if (well && !sim_spectator_agrees(&sim->world, spectator, err)) well = sc_fail_within(err, "client %d", i);
    }
    return well && (sc_clients_census(sc_server_clients(sim->world.server)).connected == SPECTATORS ||
                    sc_fail(err, "the server has a client too many"));
}

static void heal(simulation *sim) {
    static const sc_finger all[FINGERS] = {{.id = 0}, {.id = 1}, {.id = 2}};
    sim->healing = true;
    if (!sim->world.server) start_server(sim);
    sim_world_lua(&sim->world, "calm = true");
    sim->world.broker.down = false;
    sim->world.broker.loss_per_mille = 0;
    for (int i = 0; i < SPECTATORS; i++) {
        sim->displays[i].hidden = false;
        sc_session_set_display(sim->spectators[i].session, sim->displays[i]);
        sc_session_touch(sim->spectators[i].session, SC_TOUCH_ENDED, all, FINGERS);
    }
    sc_error err;
    for (int second = 0; second < 3 || !healed(sim, &err); second++) {
        require(sim, second < HEALING_S, err.message);
        for (int tick = 0; tick < HZ; tick++) step(sim);
    }
}

static void simulate(uint64_t seed, tally *sum) {
    simulation *sim = &(simulation){.seed = seed, .relayed = seed % 2 == 0, .tally = sum};
    begin(sim);
    for (int tick = 0; tick < TROUBLE_S * HZ; tick++) {
        trouble_server(sim);
        if (sim->relayed) trouble_relays(sim);
        for (int i = 0; i < SPECTATORS; i++) trouble_spectator(sim, i);
        step(sim);
    }
    heal(sim);
    close_books(sim);
    require(sim, !sim->ended_unclaimed, "a touch ended twice");
    for (int i = 0; i < SPECTATORS; i++) {
        const sc_session_info *info = sc_session_about(sim->spectators[i].session);
        require(sim, !info->desyncs, "a mirror went out of step");
        sum->hash_checks += info->hash_checks;
        sc_session_destroy(sim->spectators[i].session);
    }
    for (int i = 0; i < SIM_MAX_RELAYS; i++)
        if (sim->world.broker.relays[i].uplink) count_relay(sim, &sim->world.broker.relays[i]);
    sim_world_finish(&sim->world);
    free(sim->held.items);
}

static void test_f1_f4_f11_mirrors_agree_and_touches_end_once(void **state) {
    const plan *seeds = *state;
    tally sum = {0};
    for (uint64_t i = 0; i < seeds->count; i++) simulate(seeds->first_seed + i, &sum);
    printf("# %" PRIu64 " seeds: %" PRIu64 " claims, %" PRIu64 " resumes, %" PRIu64 " skips, %" PRIu64
           " reloads, %" PRIu64 " restarts, %" PRIu64 " hash checks\n",
           seeds->count, sum.claims, sum.resumes, sum.skips, sum.reloads, sum.restarts, sum.hash_checks);
    printf("# through relays: %" PRIu64 " gaps, %" PRIu64 " resends, %" PRIu64 " deaths\n", sum.gaps, sum.resends,
           sum.relay_deaths);
    if (seeds->count >= 100)
        assert_true(sum.claims && sum.resumes && sum.skips && sum.reloads && sum.restarts && sum.hash_checks &&
                    sum.dropped_ticks && sum.gaps && sum.resends && sum.relay_deaths);
}

TEST(test_a_seed_replays) {
    for (uint64_t seed = 1; seed <= 5; seed++) {
        tally first = {0}, second = {0};
        simulate(seed, &first);
        simulate(seed, &second);
        assert_memory_equal(&first, &second, sizeof first);
    }
}

/* ---- Old clocks. */

/* The largest error in the step that a steadily moving node takes from one picture to the next. */
static double unevenness(int64_t origin_us, uint64_t first_tick) {
    const char *scene = "local sc = require 'scenecast' sc.stage:add(sc.rect{}):run(sc.actions.move_by(20, 1200, 0))";
    sim_world world;
    sim_world_init(&world, (sc_server_desc){.scene.text = scene, .first_tick = first_tick}, origin_us);
    sim_spectator viewer = {.session = sc_session_create(&(sc_session_desc){0})};
    double worst = 0, last_x = 0;
    for (int tick = 0; tick < 10 * 60; tick++) {
        sim_world_step(&world);
        sim_spectator_step(&world, &viewer);
        if (tick < 3 * 60) continue;
        double x = sc_node_table_get(sc_mirror_table(viewer.showing->stage.mirror), 1, SC_X);
        if (last_x > 0) worst = fmax(worst, fabs(x - last_x - 1));
        last_x = x;
    }
    assert_true(last_x > 580);
    sc_session_destroy(viewer.session);
    sim_world_finish(&world);
    return worst;
}

TEST(test_f9_old_clocks_move_as_smoothly_as_new_ones) {
    double first_day = unevenness(SECOND_US, 0);
    assert_true(first_day < 0.25);
    const int64_t ages_ms[] = {(INT64_C(1) << 31) - 5000, (INT64_C(1) << 32) - 5000, INT64_C(400) * 86400 * 1000};
    for (size_t i = 0; i < SC_COUNT(ages_ms); i++)
        assert_float_equal(unevenness(ages_ms[i] * 1000, (uint64_t)(ages_ms[i] * 60 / 1000)), first_day, 0.001);
}

int main(int argc, char **argv) {
    plan seeds = {argc > 2 ? strtoull(argv[2], NULL, 10) : 1, argc > 1 ? strtoull(argv[1], NULL, 10) : 300};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_f1_f4_f11_mirrors_agree_and_touches_end_once, &seeds),
        cmocka_unit_test(test_a_seed_replays),
        cmocka_unit_test(test_f9_old_clocks_move_as_smoothly_as_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
