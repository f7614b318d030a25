/* This benchmark times a batch of 1,000 JSON commands, from its text to the scene. The batch must fit in one tick, in a
 * big scene too. */
#include <stdio.h>

#include "server/api/commands.h"
#include "tests/bench/bench.h"

enum { ROUNDS = 15, GROUPS = 200 /* Each group has five commands. */ };

/* Every node has a name, and half of them the same one: the worst case for finding them. */
static const char scene_source[] = "local sc = require 'scenecast'\n"
                                   "for i = 1, tonumber(sc.args[1]) // 2 do\n"
                                   "  sc.stage:add(sc.node { name = 'row' .. i }):add(sc.rect { name = 'cell' })\n"
                                   "end";

static sc_buffer *write_batch(int step) {
    sc_buffer *text = sc_buffer_create(0);
    for (int i = 0, row = 1; i < GROUPS; i++, row += step)
        sc_buffer_printf(
            text,
            "%c[\"add\", \"row%d\", \"rect\", {\"name\": \"new%d\", \"width\": 80, \"color\": \"#00c853\"}],"
            "[\"set\", \"row%d/cell\", {\"x\": %d.5, \"opacity\": 128}],"
            "[\"replace\", \"row%d\", [\"ease\", [\"move_to\", 1, 600, 100], \"bounce_out\"], \"slide\"],"
            "[\"run\", \"new%d\", [\"fade_to\", 1, 0]], [\"remove\", \"new%d\"]",
            i ? ',' : '[', row, i, row, i, row, i, i);
    sc_buffer_printf(text, "]");
    return text;
}

static double best_ms(size_t nodes) {
    bench_scene scene;
    bench_scene_init(&scene, scene_source, nodes, NULL);
    sc_buffer *text = write_batch((int)nodes / 2 / GROUPS);
    double best = 1e18;
    for (int round = 0; round < ROUNDS; round++) {
        sc_error err;
        size_t fault;
        double start = bench_cpu_ns();
        json_t *batch = sc_json_parse(sc_buffer_bytes(text), &err);
        if (!batch || !sc_commands_apply(scene.engine, batch, (sc_event_sink){0}, &fault, &err)) {
            fprintf(stderr, "%s\n", err.message);
            exit(1);
        }
        json_decref(batch);
        double spent = bench_cpu_ns() - start;
        best = SC_MIN(best, spent);
        bench_scene_step(&scene);
        sc_engine_end_tick(scene.engine);
    }
    sc_buffer_release(text);
    bench_scene_finish(&scene);
    return best / 1e6;
}

int main(void) {
    bench_print(
        (bench_row){"1,000 commands, 1,000 named nodes", "ms", best_ms(1000), "one tick", 1000.0 / 60, .at_most = 1});
    bench_print((bench_row){"1,000 commands, 100,000 named nodes", "ms", best_ms(100000), "one tick", 1000.0 / 60,
                            .at_most = 1});
    return 0;
}
