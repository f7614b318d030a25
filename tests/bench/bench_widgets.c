/* This benchmark scrolls a short and a long ui.list at the same speed. The long one must cost no more in each tick. */
#include "tests/bench/bench.h"

enum { ROUNDS = 21, TICKS = 240 };

/* Each list goes back and forth over its last 100 rows. */
static const char scene_source[] =
    "local sc, ui = require 'scenecast', require 'scenecast.ui'\n"
    "local list = sc.stage:add(ui.list { count = tonumber(sc.args[1]), row = function(index)\n"
    "  return ui.button { text = ('Row %06d'):format(index) }\n"
    "end })\n"
    "list:on_tick(function(tick) list.position = list.max_position - 80 * math.abs(tick % 240 - 120) end)";

int main(void) {
    bench_scene scenes[2];
    double tick_us[2][ROUNDS];
    bench_scene_init(&scenes[0], scene_source, 100, NULL);
    bench_scene_init(&scenes[1], scene_source, 100000, NULL);
    for (int round = 0; round < ROUNDS; round++)
        for (int size = 0; size < 2; size++) tick_us[size][round] = bench_scene_tick_ns(&scenes[size], TICKS) / 1000;
    /* The two do the same work, so the target allows only for noise. */
    bench_print((bench_row){"a tick of a scrolling list of 100,000 rows", "µs", bench_median(tick_us[1], ROUNDS),
                            "100 rows", bench_median(tick_us[0], ROUNDS), .at_most = 1.05});
    for (int size = 0; size < 2; size++) bench_scene_finish(&scenes[size]);
    return 0;
}
