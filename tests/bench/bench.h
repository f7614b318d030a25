/* What the benchmarks share: the clock, the rows that they print, the reference loop, and scenes. */
#pragma once

#include "server/engine/engine.h"
#include "server/script/script.h"

/* Returns this thread's CPU time. */
double bench_cpu_ns(void);
/* Returns the median, and leaves the values sorted. */
double bench_median(double *values, size_t count);
/* Returns the bytes in use from malloc and from sc_huge_page_create. */
size_t bench_heap_bytes(void);

#define BENCH_ZERO (-0.0) /* As `at_most`, this sets a target of zero. A plain 0 means that there is no target. */

typedef struct {
    const char *name, *unit;
    double value;
    const char *reference_name; /* If a reference is named, the target applies to value / reference. */
    double reference;
    double at_most, at_least;
} bench_row;

void bench_print(bench_row row);

/* ---- swarm.lua's motion, in closed form. */

typedef struct {
    double x0, y0, d, dx, dy, ax, ay, bx, by;
} bench_swarm_input;

typedef struct {
    double x, y, rotation, scale, opacity;
} bench_swarm_pose;

typedef struct {
    size_t count;
    bench_swarm_input *in;
    bench_swarm_pose *out;
} bench_swarm;

/* Creates the swarm with the same random numbers that swarm.lua draws. */
bench_swarm bench_swarm_create(size_t count);
void bench_swarm_finish(bench_swarm *swarm);
/* The plain loop, which is the reference for speed: fills `out` for that tick. */
void bench_swarm_step(bench_swarm *swarm, int tick);

/* ---- A Lua scene on the real engine, with no clients. Any error ends the program. */

typedef struct {
    sc_engine *engine;
    sc_script *script;
    struct sc_content *content;
    char *args[2];
} bench_scene;

/* `scene` is a path that ends in .lua, or else Lua source. Its sc.args are `size` and `variant`, which may be NULL. */
void bench_scene_init(bench_scene *scene, const char *source, size_t size, const char *variant);
void bench_scene_finish(bench_scene *scene);
/* Runs the part of a tick that comes before encoding. The caller ends it with sc_engine_end_tick. */
void bench_scene_step(bench_scene *scene);
/* Runs that many ticks without encoding, and returns the mean time of one. */
double bench_scene_tick_ns(bench_scene *scene, size_t ticks);
