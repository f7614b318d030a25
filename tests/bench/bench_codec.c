/* The codec, through the real engine: what swarm costs in bytes and time, how near the picture stays to the closed
 * forms, and what a joiner and a deep tree cost. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/unit/stream.h"

#define SWARM "tests/bench/swarm.lua"
enum { TICKS = 600, HZ = 60, ROUNDS = 21 };

/* glibc lets a program stand in front of its allocator, which is how allocations are counted. */
static size_t allocations;
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size), *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
int posix_memalign(void **memptr, size_t alignment, size_t size) {
    return allocations++, !(*memptr = __libc_memalign(alignment, size));
}
void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t nmemb, size_t size) { return allocations++, __libc_calloc(nmemb, size); }
void *realloc(void *ptr, size_t size) { return allocations++, __libc_realloc(ptr, size); }

/* A scene, its stream, and the CPU time that each part has taken. */
typedef struct {
    bench_scene scene;
    test_stream stream;
    double nodes, ticks, bytes, step_ns, encode_ns, decode_ns, blend_ns;
} run;

static void run_init(run *r, const char *source, size_t nodes, const char *variant) {
    *r = (run){.nodes = (double)nodes};
    bench_scene_init(&r->scene, source, nodes, variant);
    bench_scene_step(&r->scene);
    stream_open(&r->stream, &r->scene.engine->main->table);
    sc_engine_end_tick(r->scene.engine);
}

static void run_finish(run *r) {
    stream_close(&r->stream);
    bench_scene_finish(&r->scene);
}

static double lap(double *since) {
    double before = *since;
    return (*since = bench_cpu_ns()) - before;
}

/* Runs the server's part of a tick, with the hash that it sends once a second. */
static void serve_tick(run *r) {
    test_stream *stream = &r->stream;
    double clock = bench_cpu_ns();
    bench_scene_step(&r->scene);
    r->step_ns += lap(&clock);
    sc_encoder_delta(stream->encoder, ++stream->tick, sc_buffer_reuse(&stream->frame));
    if (stream->tick % HZ == 0) sc_encoder_hash(stream->encoder, stream->tick);
    sc_engine_end_tick(r->scene.engine);
    r->encode_ns += lap(&clock);
    r->bytes += (double)stream->frame->size;
    r->ticks++;
}

static void view_tick(run *r) {
    sc_error err;
    double clock = bench_cpu_ns();
    if (r->stream.frame->size && !sc_mirror_apply(r->stream.mirror, sc_buffer_bytes(r->stream.frame), &err)) {
        fprintf(stderr, "the mirror refused %s\n", err.message);
        exit(1);
    }
    r->decode_ns += lap(&clock);
    sc_mirror_blend(r->stream.mirror, 1);
    r->blend_ns += lap(&clock);
}

static double each(const run *r, double total) { return total / r->ticks / r->nodes; }

/* ---- Bytes and precision. */

/* Returns the worst distance of a drawn corner from where the closed forms put it. */
static double swarm_error(const sc_node_table *shown, const bench_swarm *swarm) {
    double worst = 0;
    for (uint32_t i = 0; i < swarm->count; i++) {
        const bench_swarm_pose *pose = &swarm->out[i];
        double sine = sin(pose->rotation * SC_RADIANS_PER_DEGREE), cosine = cos(pose->rotation * SC_RADIANS_PER_DEGREE);
        sc_affine drawn = sc_node_table_world(shown, i + 1);
        for (int corner = 0; corner < 4; corner++) {
            sc_point at = sc_affine_apply(drawn, (sc_point){corner & 1 ? 32 : 0, corner & 2 ? 32 : 0});
            double x = (corner & 1 ? 16 : -16) * pose->scale, y = (corner & 2 ? 16 : -16) * pose->scale;
            double off_x = at.x - (pose->x + x * cosine + y * sine), off_y = at.y - (pose->y + y * cosine - x * sine);
            worst = fmax(worst, sqrt(off_x * off_x + off_y * off_y));
        }
    }
    return worst;
}

static void measure_precision(void) {
    run r;
    run_init(&r, SWARM, 10000, NULL);
    bench_swarm swarm = bench_swarm_create(10000);
    double worst = 0;
    for (int tick = 1; tick <= TICKS; tick++) {
        serve_tick(&r);
        view_tick(&r);
        bench_swarm_step(&swarm, tick);
        worst = fmax(worst, swarm_error(sc_mirror_table(r.stream.mirror), &swarm));
    }
    bench_print((bench_row){"swarm, 10,000 nodes", "bytes per node and tick", each(&r, r.bytes), .at_most = 0.45});
    bench_print((bench_row){"worst drawn corner against the closed forms", "px", worst, .at_most = 0.25});
    bench_swarm_finish(&swarm);
    run_finish(&r);
}

static void measure_bytes(const char *name, size_t nodes, const char *variant, double at_most) {
    run r;
    run_init(&r, SWARM, nodes, variant);
    while (r.ticks < TICKS) serve_tick(&r);
    bench_print((bench_row){name, "bytes per node and tick", each(&r, r.bytes), .at_most = at_most});
    run_finish(&r);
}

/* ---- Time. */

static void measure_viewer(void) {
    run r;
    run_init(&r, SWARM, 10000, NULL);
    while (r.ticks < TICKS) {
        serve_tick(&r);
        view_tick(&r);
    }
    bench_print((bench_row){"decoding, 10,000 nodes", "ns per node", .value = each(&r, r.decode_ns)});
    bench_print((bench_row){"blending, 10,000 nodes", "ns per node", .value = each(&r, r.blend_ns)});
    run_finish(&r);
}

static double tick_ms(const run *r) { return (r->step_ns + r->encode_ns) / r->ticks / 1e6; }

static void measure_joiner(run *r) {
    double best_ms = INFINITY, size = 0, clock;
    for (int i = 0; i < 3; i++) {
        clock = bench_cpu_ns();
        sc_buffer *key = sc_buffer_create(0);
        sc_encoder_key(r->stream.encoder, r->stream.tick, key);
        best_ms = fmin(best_ms, lap(&clock) / 1e6);
        size = (double)key->size;
        sc_buffer_release(key);
    }
    bench_print((bench_row){"key frame, 100,000 nodes", "bytes per node", .value = size / r->nodes});
    bench_print((bench_row){"a tick that also builds a key frame, 100,000 nodes", "ms", tick_ms(r) + best_ms,
                            "one tick at 60 Hz", 1000.0 / HZ, .at_most = 1});
    bench_print((bench_row){"building it", "ms", .value = best_ms});
    clock = bench_cpu_ns();
    sc_encoder_hash(r->stream.encoder, r->stream.tick);
    bench_print((bench_row){"state hash, 100,000 nodes", "ms", .value = lap(&clock) / 1e6});
}

/* Measures the memory of an encoder and of a mirror, once the scene has run for a while. */
static void measure_memory(void) {
    run r;
    run_init(&r, SWARM, 10000, NULL);
    while (r.ticks < HZ) {
        serve_tick(&r);
        view_tick(&r);
    }
    size_t with_both = bench_heap_bytes();
    sc_encoder_destroy(r.stream.encoder);
    size_t with_mirror = bench_heap_bytes();
    sc_mirror_destroy(r.stream.mirror);
    double mirror_bytes = (double)(with_mirror - bench_heap_bytes());
    bench_print((bench_row){"memory of an encoder, all nodes moving", "bytes per node",
                            .value = (double)(with_both - with_mirror) / r.nodes});
    bench_print((bench_row){"memory of a mirror, all nodes moving", "bytes per node", .value = mirror_bytes / r.nodes});
    r.stream.encoder = NULL;
    r.stream.mirror = NULL;
    run_finish(&r);
}

/* One size of swarm beside its plain loop, and the time of a tick of each in every round. */
typedef struct {
    run run;
    bench_swarm swarm;
    double tick_ms[ROUNDS], plain_ms[ROUNDS];
} contestant;

static void enter(contestant *c, size_t nodes, const char *variant) {
    run_init(&c->run, SWARM, nodes, variant);
    c->swarm = bench_swarm_create(nodes);
}

static void withdraw(contestant *c) {
    run_finish(&c->run);
    bench_swarm_finish(&c->swarm);
}

static void serve_round(contestant *c, int round, int ticks) {
    double before_ns = c->run.step_ns + c->run.encode_ns;
    for (int i = 0; i < ticks; i++) serve_tick(&c->run);
    c->tick_ms[round] = (c->run.step_ns + c->run.encode_ns - before_ns) / ticks / 1e6;
}

static void plain_round(contestant *c, int round, int ticks) {
    double clock = bench_cpu_ns();
    for (int i = 0; i < ticks; i++) bench_swarm_step(&c->swarm, round * ticks + i);
    c->plain_ms[round] = lap(&clock) / ticks / 1e6;
}

/* The sizes take turns, so that a busy machine slows them alike. A turn is long enough that the first tick of it, which
 * finds the cache full of another's, does not count for much. */
static void measure_server(void) {
    static contestant small, large, calm;
    enter(&small, 10000, NULL);
    enter(&large, 100000, NULL);
    enter(&calm, 100000, "mostly-still");
    for (int round = 0; round < ROUNDS; round++) {
        plain_round(&small, round, 10 * HZ);
        serve_round(&small, round, 10 * HZ);
        serve_round(&large, round, HZ);
        plain_round(&large, round, HZ);
        serve_round(&calm, round, 10 * HZ);
    }
    double small_ms = bench_median(small.tick_ms, ROUNDS), large_ms = bench_median(large.tick_ms, ROUNDS);
    double plain_ms = bench_median(large.plain_ms, ROUNDS), to_ns = 1e6 / large.run.nodes;
    bench_print((bench_row){"encoding, 100,000 nodes", "ns per node", each(&large.run, large.run.encode_ns),
                            "10,000 nodes", .reference = each(&small.run, small.run.encode_ns)});
    bench_print((bench_row){"a whole tick, 100,000 nodes", "ns per node", large_ms * to_ns, "plain loop",
                            plain_ms * to_ns, .at_most = 4});
    bench_print(
        (bench_row){"a whole tick, ten times the nodes", "ms", large_ms, "10,000 nodes", small_ms, .at_most = 12});
    bench_print((bench_row){"the plain loop, ten times the nodes", "ms", plain_ms, "10,000 nodes",
                            .reference = bench_median(small.plain_ms, ROUNDS)});
    bench_print((bench_row){"a whole tick, 100,000 nodes of which 1% move", "ms", bench_median(calm.tick_ms, ROUNDS),
                            "all moving", large_ms, .at_most = 0.03});
    measure_joiner(&large.run);
    withdraw(&small);
    withdraw(&large);
    withdraw(&calm);
}

static void count_allocations(void) {
    run r;
    run_init(&r, SWARM, 10000, NULL);
    while (r.ticks < TICKS) serve_tick(&r);
    size_t before = allocations;
    while (r.ticks < 2 * TICKS) serve_tick(&r);
    bench_print((bench_row){"allocations in 600 steady ticks, 10,000 nodes", "calls", (double)(allocations - before),
                            .at_most = BENCH_ZERO});
    run_finish(&r);
}

/* This mode lets colyseus/codec.mjs alternate the two encoders. Each line of input asks for a second of ticks, and is
 * answered with the nanoseconds that encoding has taken so far. */
static void encode_in_turns(void) {
    run r;
    run_init(&r, SWARM, 10000, NULL);
    while (getchar() == '\n') {
        for (int tick = 0; tick < HZ; tick++) serve_tick(&r);
        printf("%.0f\n", r.encode_ns);
        fflush(stdout);
    }
    run_finish(&r);
}

static double deep_tree_ms(size_t depth) {
    static const char source[] = "local sc = require 'scenecast'\n"
                                 "local A, parent = sc.actions, sc.stage\n"
                                 "for i = 1, tonumber(sc.args[1]) do\n"
                                 "  parent = parent:add(sc.rect { x = 5, y = 4, width = 8, height = 8 })\n"
                                 "  local sway = A.ease(A.rotate_by(1 + i % 7 / 3, 20), 'sine_in_out')\n"
                                 "  parent:run(A.forever(A.sequence(sway, A.reverse(sway))))\n"
                                 "end\n";
    run r;
    run_init(&r, source, depth, NULL);
    while (r.ticks < TICKS) serve_tick(&r);
    double ms = r.encode_ns / r.ticks / 1e6;
    run_finish(&r);
    return ms;
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "--in-turns")) {
        encode_in_turns();
        return 0;
    }
    measure_precision();
    measure_bytes("stop-go, 10,000 nodes", 10000, "stop-go", 0.40);
    measure_bytes("jitter, 10,000 nodes", 10000, "jitter", 3.5);
    measure_bytes("swarm, 200 nodes", 200, NULL, 0);
    measure_viewer();
    measure_memory();
    count_allocations();
    measure_server();
    bench_print((bench_row){"encoding a turning chain, 4,000 deep", "ms", deep_tree_ms(4000), "400 deep",
                            deep_tree_ms(400), .at_most = 15});
    return 0;
}
