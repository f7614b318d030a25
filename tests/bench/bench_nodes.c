/* Hit tests, and scripts that move nodes themselves. */
#include "server/engine/touch.h"
#include "shared/random.h"
#include "tests/bench/bench.h"

enum { TICKS = 120, TAPS_PER_TICK = 5, LATENCY_TICKS = 9, SMALL = 10000, LARGE = 100000 };
#define TICK_US (1e6 / 60)

static const char touchable[] =
    "local sc = require 'scenecast'\n"
    "for _ = 1, tonumber(sc.args[1]) do\n"
    "  local parent = sc.args[2] and sc.stage:add(sc.node {}) or sc.stage\n"
    "  local node = parent:add(sc.rect { x = math.random(1920), y = math.random(1080), width = 32, height = 32 })\n"
    "  local move = sc.actions.move_by(1 + math.random(), math.random(-300, 300), math.random(-300, 300))\n"
    "  node:run(sc.actions.forever(sc.actions.sequence(move, sc.actions.reverse(move))))\n"
    "  node:on_touch { began = function() end }\n"
    "end\n";

static const char moved_by_script[] =
    "local sc = require 'scenecast'\n"
    "local nodes = {}\n"
    "for i = 1, tonumber(sc.args[1]) do nodes[i] = sc.stage:add(sc.rect { width = 32, height = 32 }) end\n"
    "sc.on('tick', function(tick)\n"
    "  for i = 1, #nodes do\n"
    "    local node = nodes[i]\n"
    "    node.x, node.y = node.x + 0.25, (i + tick) % 1080\n"
    "  end\n"
    "end)\n";

/* Times the press and release of one tap, hit-tested 150 ms in the past. */
static double tap_us(const char *variant) {
    bench_scene scene;
    bench_scene_init(&scene, touchable, SMALL, variant);
    sc_engine *engine = scene.engine;
    sc_random random = {1};
    double spent = 0;
    for (int tick = 0; tick < LATENCY_TICKS + TICKS; tick++) {
        double began = bench_cpu_ns();
        for (int tap = 0; tick >= LATENCY_TICKS && tap < TAPS_PER_TICK; tap++) {
            sc_contact contact = {
                .at[SC_TOUCH_STAGE] = {sc_random_below(&random, 1920), sc_random_below(&random, 1080)}};
            sc_touch_batch batch = {0,        SC_BEGAN,  engine->tick - LATENCY_TICKS, {SC_NO_NODE, engine->main->root},
                                    &contact, .count = 1};
            sc_touches_dispatch(engine, &batch);
            batch.phase = SC_ENDED;
            sc_touches_dispatch(engine, &batch);
        }
        spent += bench_cpu_ns() - began;
        bench_scene_step(&scene);
        sc_engine_end_tick(engine);
    }
    bench_scene_finish(&scene);
    return spent / 1e3 / TICKS / TAPS_PER_TICK;
}

/* The sizes take turns, so that a busy machine slows both alike. */
static void measure_script(void) {
    enum { ROUNDS = 31 };
    bench_scene small, large;
    bench_scene_init(&small, moved_by_script, SMALL, NULL);
    bench_scene_init(&large, moved_by_script, LARGE, NULL);
    double small_ms[ROUNDS], large_ms[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        small_ms[round] = bench_scene_tick_ns(&small, 40) / 1e6;
        large_ms[round] = bench_scene_tick_ns(&large, 4) / 1e6;
    }
    bench_print((bench_row){"a Lua callback that moves 100,000 nodes", "ms", bench_median(large_ms, ROUNDS),
                            "10,000 nodes", bench_median(small_ms, ROUNDS), .at_most = 12});
    bench_scene_finish(&small);
    bench_scene_finish(&large);
}

int main(void) {
    bench_print(
        (bench_row){"a hit test among 10,000 moving nodes", "µs", tap_us(NULL), "one tick", TICK_US, .at_most = 0.01});
    bench_print((bench_row){"the same, each in a group of its own", "µs", tap_us("grouped"), "one tick", TICK_US,
                            .at_most = 0.01});
    measure_script();
    return 0;
}
