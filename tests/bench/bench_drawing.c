/* This measures what particles and appended points cost, through the real engine and encoder. */
#include "tests/bench/bench.h"
#include "tests/unit/stream.h"

enum { HZ = 60, RATE = 500, LIFE_S = 2, ROUNDS = 21 };

#define PRELUDE "local sc = require 'scenecast' local A = sc.actions\n"

/* In both scenes, each particle lives for 2 s, falls, grows, changes all three levels of its colour and fades out. */
static const char emitter_scene[] = PRELUDE
    "sc.stage:add(sc.particles { x = 960, y = 600, rate = tonumber(sc.args[1]), life = 2, speed = { 200, 400 },\n"
    "  gravity = -600, size = 16, end_size = 48, colors = { '#ffd040' }, end_color = '#c020a000' })";

static const char hand_made_scene[] = PRELUDE
    "local due = 0\n"
    "sc.on('tick', function(_, dt)\n"
    "  due = due + tonumber(sc.args[1]) * dt\n"
    "  while due >= 1 do\n"
    "    due = due - 1\n"
    "    local angle, speed = math.random() * 2 * math.pi, 200 + 200 * math.random()\n"
    "    local p = sc.stage:add(sc.circle { x = 960, y = 600, radius = 8, color = '#ffd040' })\n"
    "    p:run(A.sequence(A.spawn(A.jump_by(2, 2 * speed * math.sin(angle), 2 * speed * math.cos(angle) - 1200,\n"
    "      300, 1), A.scale_to(2, 3), A.tint_to(2, 192, 32, 160), A.fade_out(2)), A.remove_self()))\n"
    "  end\n"
    "end)";

/* A finger draws one point in each tick, with steps of up to 30 units. */
static const char ink_scene[] =
    PRELUDE "local ink = sc.stage:add(sc.path { smooth = true, stroke = 6 })\n"
            "for i = 1, tonumber(sc.args[1]) do ink:append(i % 1000, i // 1000) end\n"
            "sc.on('tick', function(t) ink:append(900 + 600 * math.sin(t / 20), 500 + 400 * math.sin(t / 17)) end)";

typedef struct {
    bench_scene scene;
    test_stream stream;
    double bytes;
} watched_scene;

static void watch(watched_scene *w, const char *source, size_t size) {
    *w = (watched_scene){0};
    bench_scene_init(&w->scene, source, size, NULL);
    stream_open(&w->stream, &w->scene.engine->main->table);
    sc_engine_end_tick(w->scene.engine);
}

static void unwatch(watched_scene *w) {
    stream_close(&w->stream);
    bench_scene_finish(&w->scene);
}

static void serve(watched_scene *w, int ticks) {
    w->bytes = 0;
    for (; ticks; ticks--) {
        bench_scene_step(&w->scene);
        sc_encoder_delta(w->stream.encoder, ++w->stream.tick, sc_buffer_reuse(&w->stream.frame));
        sc_engine_end_tick(w->scene.engine);
        w->bytes += (double)w->stream.frame->size;
    }
}

/* Divides every byte of every frame, from the first birth on, by the particles that were born. */
static double particle_bytes(const char *source) {
    enum { SECONDS = 30 };
    watched_scene w;
    watch(&w, source, RATE);
    serve(&w, SECONDS * HZ);
    double bytes = w.bytes;
    unwatch(&w);
    return bytes / (RATE * SECONDS);
}

static void measure_stepping(void) {
    enum { COUNT = 10000 };
    bench_scene particles, swarm;
    double particle_ns[ROUNDS], swarm_ns[ROUNDS];
    bench_scene_init(&particles, emitter_scene, COUNT / LIFE_S, NULL);
    bench_scene_init(&swarm, "tests/bench/swarm.lua", COUNT, NULL);
    bench_scene_tick_ns(&particles, (size_t)LIFE_S * HZ);
    for (int round = 0; round < ROUNDS; round++) {
        particle_ns[round] = bench_scene_tick_ns(&particles, HZ) / COUNT;
        swarm_ns[round] = bench_scene_tick_ns(&swarm, HZ) / COUNT;
    }
    bench_print((bench_row){"stepping a particle, births included, 10,000 alive", "ns",
                            bench_median(particle_ns, ROUNDS), "a swarm node", bench_median(swarm_ns, ROUNDS),
                            .at_most = 1});
    bench_scene_finish(&particles);
    bench_scene_finish(&swarm);
}

static void measure_appending(void) {
    enum { TICKS = 120, DELTA_HEAD_BYTES = 7 }; /* Any delta has this head, from tick 256 on. */
    watched_scene brief, lengthy;
    double brief_ns[ROUNDS], lengthy_ns[ROUNDS];
    watch(&brief, ink_scene, 1);
    watch(&lengthy, ink_scene, 90000);
    serve(&brief, 256);
    serve(&lengthy, 256);
    for (int round = 0; round < ROUNDS; round++) {
        double start = bench_cpu_ns();
        serve(&brief, TICKS);
        brief_ns[round] = (bench_cpu_ns() - start) / TICKS;
        start = bench_cpu_ns();
        serve(&lengthy, TICKS);
        lengthy_ns[round] = (bench_cpu_ns() - start) / TICKS;
    }
    bench_print((bench_row){"an appended point, alone in its delta, without the delta's head", "bytes",
                            lengthy.bytes / TICKS - DELTA_HEAD_BYTES, .at_most = 8});
    bench_print((bench_row){"a tick that appends to a line of 90,000 points", "ns", bench_median(lengthy_ns, ROUNDS),
                            "a short line", bench_median(brief_ns, ROUNDS), .at_most = 1.5});
    unwatch(&brief);
    unwatch(&lengthy);
}

int main(void) {
    bench_print((bench_row){"a particle's whole life, 500 new ones a second", "bytes", particle_bytes(emitter_scene),
                            .at_most = 45});
    bench_print((bench_row){"a like one that Lua makes by hand", "bytes", .value = particle_bytes(hand_made_scene)});
    measure_stepping();
    measure_appending();
    return 0;
}
