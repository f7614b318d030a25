/* Measures stepping actions against the plain loop, the memory that they take, and the cost of idle nodes. */
#include <math.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/engine/actions.h"
#include "server/engine/node.h"
#include "tests/bench/bench.h"

#define SWARM "tests/bench/swarm.lua"

enum { ROUNDS = 21, NODE_TICKS = 2000000, HZ = 60, WARM_TICKS = 4 * HZ };

/* Each tick makes a sixtieth of the nodes, which move and fade for a second and then remove themselves. */
static const char churn[] =
    "local sc = require 'scenecast'\n"
    "local A, each_second, made = sc.actions, tonumber(sc.args[1]), 0\n"
    "sc.on('tick', function(tick)\n"
    "  while made < each_second * (tick + 1) / 60 do\n"
    "    made = made + 1\n"
    "    local spark = sc.stage:add(sc.rect { x = made % 1920, y = made % 1080, width = 8, height = 8 })\n"
    "    local fly = A.ease(A.move_by(1, made % 200 - 100, made % 300), 'sine_out')\n"
    "    spark:run(A.sequence(A.spawn(fly, A.fade_out(1)), A.remove_self()))\n"
    "  end\n"
    "end)\n";

/* Every node loops the kind of action that the second argument names, with numbers of its own. */
static const char looping[] =
    "local sc = require 'scenecast'\n"
    "local A = sc.actions\n"
    "local kinds = {\n"
    "  move_by = function(d, n) return A.move_by(d, n, -n) end,\n"
    "  spline = function(d, n) return A.catmull_rom_by(d, { {0, 0}, {n, 9}, {n, n}, {9, n}, {0, 0} }) end,\n"
    "  tween = function(d, n) return A.sequence(A.tween(d, { width = n }), A.tween(d, { width = 9 })) end,\n"
    "  ['uneven spawn'] = function(d, n) return A.spawn(A.move_by(d, n, -n), A.fade_in(d / 2)) end,\n"
    "  custom = function(d, n) return A.custom(d, function(node, p) node.x = n * p end) end,\n"
    "}\n"
    "for i = 1, tonumber(sc.args[1]) do\n"
    "  sc.stage:add(sc.rect {}):run(A.forever(kinds[sc.args[2]](1 + i % 301 / 100, 10 + i % 293)))\n"
    "end\n";

static double median_tick_ns(bench_scene *scene, size_t ticks) {
    double rounds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) rounds[round] = bench_scene_tick_ns(scene, ticks);
    return bench_median(rounds, ROUNDS);
}

/* The engine and the plain loop take turns over the same ticks, so that a busy machine slows both alike. Stores the
 * time of one tick of each. */
static void race(bench_scene *scene, bench_swarm *swarm, double *engine_ns, double *plain_ns) {
    size_t ticks = NODE_TICKS / swarm->count;
    double engine[ROUNDS], plain[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double began = bench_cpu_ns();
        for (size_t i = 0; i < ticks; i++) bench_swarm_step(swarm, (int)(scene->engine->tick + i));
        plain[round] = (bench_cpu_ns() - began) / (double)ticks;
        engine[round] = bench_scene_tick_ns(scene, ticks);
    }
    *engine_ns = bench_median(engine, ROUNDS);
    *plain_ns = bench_median(plain, ROUNDS);
}

/* A fast step that computes something else would be worth nothing. */
static void check_against_closed_form(const bench_scene *scene, const bench_swarm *swarm) {
    const sc_node_table *table = &scene->engine->main->table;
    for (uint32_t i = 0; i < swarm->count; i++) {
        bench_swarm_pose want = swarm->out[i];
        double error =
            fabs(sc_node_table_get(table, i + 1, SC_X) - want.x) + fabs(sc_node_table_get(table, i + 1, SC_Y) - want.y);
        if (i % 4 == 2) error += fabs(sc_node_table_get(table, i + 1, SC_ROTATION) - want.rotation);
        if (i % 4 == 3) error += fabs(sc_node_table_get(table, i + 1, SC_SCALE_Y) - want.scale);
        if (error < 1e-4) continue;
        fprintf(stderr, "node %u is %g away from its closed form\n", i, error);
        exit(1);
    }
}

/* Returns the bytes that destroying the engine frees, so that none of Lua's memory is counted. */
static double engine_bytes(bench_scene *scene) {
    size_t before = bench_heap_bytes();
    sc_engine_destroy(scene->engine);
    scene->engine = NULL;
    return (double)(before - bench_heap_bytes());
}

static double pause_all_and_time(bench_scene *scene) {
    sc_node_list nodes = {0};
    sc_actions_unpaused(scene->engine, &nodes);
    for (size_t i = 0; i < nodes.count; i++) sc_node_set_paused(scene->engine, nodes.items[i], true);
    free(nodes.items);
    return median_tick_ns(scene, 1000);
}

static void print_share(const char *name, double ns, double all_moving_ns, double at_most) {
    bench_print((bench_row){name, "µs per tick", ns / 1e3, "all moving", all_moving_ns / 1e3, .at_most = at_most});
}

/* Returns the time of one tick. */
static double measure_swarm(size_t count, const char *nodes, bool with_pause) {
    char name[100];
    bench_scene scene;
    bench_scene_init(&scene, SWARM, count, NULL);
    bench_swarm swarm = bench_swarm_create(count);
    double all, plain;
    race(&scene, &swarm, &all, &plain);
    check_against_closed_form(&scene, &swarm);
    bench_swarm_finish(&swarm);
    snprintf(name, sizeof name, "stepping actions, %s", nodes);
    bench_print(
        (bench_row){name, "ns per node", all / (double)count, "plain loop", plain / (double)count, .at_most = 2});
    if (with_pause) print_share("stepping 100,000 paused nodes", pause_all_and_time(&scene), all, 0.005);
    snprintf(name, sizeof name, "engine heap, %s with actions", nodes);
    bench_print((bench_row){name, "B per node", engine_bytes(&scene) / (double)count, .at_most = 400});
    bench_scene_finish(&scene);
    return all;
}

static double steady_tick_ns(const char *source, size_t size, const char *variant, size_t ticks) {
    bench_scene scene;
    bench_scene_init(&scene, source, size, variant);
    bench_scene_tick_ns(&scene, WARM_TICKS);
    double ns = median_tick_ns(&scene, ticks);
    bench_scene_finish(&scene);
    return ns;
}

static void pass_turn(int peer, double ns) {
    if (write(peer, &ns, sizeof ns) != sizeof ns) exit(1);
}

static double await_turn(int peer) {
    double ns;
    if (read(peer, &ns, sizeof ns) != sizeof ns) exit(1);
    return ns;
}

/* The two sizes take turns, so that a busy machine slows both alike. Each has a process of its own, because in one heap
 * the larger would scatter the smaller's memory and flatter the ratio. */
static void measure_churn(void) {
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ? -1 : fork();
    if (child < 0) exit(1);
    int peer = ends[!child];
    close(ends[!!child]);
    bench_scene scene;
    bench_scene_init(&scene, churn, child ? 2000 : 20000, NULL);
    bench_scene_tick_ns(&scene, WARM_TICKS);
    if (!child) {
        for (int round = 0; round < ROUNDS; round++) {
            pass_turn(peer, bench_scene_tick_ns(&scene, 40));
            await_turn(peer);
        }
        bench_scene_finish(&scene);
        _exit(0);
    }
    double few[ROUNDS], many[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        many[round] = await_turn(peer);
        few[round] = bench_scene_tick_ns(&scene, 200);
        pass_turn(peer, 0);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status) exit(1);
    close(peer);
    bench_scene_finish(&scene);
    double few_us = bench_median(few, ROUNDS) / 1e3, many_us = bench_median(many, ROUNDS) / 1e3;
    bench_print((bench_row){"2,000 nodes with actions made and removed each second", "µs per tick", .value = few_us});
    bench_print((bench_row){"20,000 nodes with actions made and removed each second", "µs per tick", many_us, "2,000",
                            few_us, .at_most = 15});
}

/* Measures the kinds of action that swarm.lua does not use. */
static void measure_other_kinds(void) {
    enum { NODES = 10000, TICKS = 5 };
    static const char *const kinds[] = {"spline", "tween", "uneven spawn", "custom"};
    double move = steady_tick_ns(looping, NODES, "move_by", TICKS) / NODES;
    for (size_t i = 0; i < SC_COUNT(kinds); i++) {
        char name[100];
        snprintf(name, sizeof name, "stepping 10,000 nodes: %s", kinds[i]);
        double ns = steady_tick_ns(looping, NODES, kinds[i], TICKS) / NODES;
        bench_print((bench_row){name, "ns per node", ns, "move_by", .reference = move});
    }
}

int main(void) {
    /* Churn is measured first, because the swarms leave the heap more fragmented than a real show's. */
    measure_churn();

    measure_swarm(10000, "10,000 nodes", false);
    double all = measure_swarm(100000, "100,000 nodes", true);
    print_share("stepping 100,000 nodes of which 1% move", steady_tick_ns(SWARM, 100000, "mostly-still", 100), all,
                0.03);
    measure_other_kinds();
    return 0;
}
