/* The viewer's work for one frame, without the driver: decode a delta, blend, and build the triangles. */
#include <stdio.h>

#include "protocol/encoder.h"
#include "protocol/mirror.h"
#include "tests/bench/bench.h"
#include "tests/unit/render_fixture.h"

enum { NODES = 10000, TICKS = 240, TURN_TICKS = 20, ROUNDS = 5 };

typedef struct {
    sc_buffer *frames[1 + TICKS]; /* A key frame comes first, then the deltas. */
} recording;

typedef struct {
    double ns, plain_ns; /* Both times are for one node in one frame. */
    sc_draw_counts counts;
} cost;

static uint32_t opaque(int x, int y) { return 0xff000000 | (uint32_t)(x << 11 | y << 3); }

static void skip_drawing(sc_device *device, const sc_mesh *mesh) { (void)device, (void)mesh; }
static void skip_clearing(sc_device *device, sc_color color) { (void)device, (void)color; }

/* Records swarm's frames, with its rects made into another kind before they are first encoded. */
static recording record(size_t nodes, sc_kind kind, sc_resource *content) {
    bench_scene scene;
    bench_scene_init(&scene, "tests/bench/swarm.lua", nodes, NULL);
    sc_node_table *table = &scene.engine->main->table;
    SC_EACH_CHILD(slot, table, SC_ROOT) {
        table->slots[slot].kind = kind;
        sc_node_table_set_content(table, slot, content);
    }
    sc_encoder *encoder = sc_encoder_create(table, 1);
    recording r;
    for (int tick = 0; tick <= TICKS; tick++) {
        bench_scene_step(&scene);
        r.frames[tick] = sc_buffer_create(0);
        sc_encoder_delta(encoder, tick, r.frames[tick]);
        if (!tick) sc_encoder_key(encoder, tick, r.frames[tick]);
        sc_engine_end_tick(scene.engine);
    }
    sc_encoder_destroy(encoder);
    bench_scene_finish(&scene);
    return r;
}

static void discard(recording *r) {
    for (size_t i = 0; i < SC_COUNT(r->frames); i++) sc_buffer_release(r->frames[i]);
}

static void apply(sc_mirror *mirror, const sc_buffer *frame) {
    sc_error err;
    if (sc_mirror_apply(mirror, sc_buffer_bytes(frame), &err)) return;
    fprintf(stderr, "a frame was refused: %s\n", err.message);
    exit(1);
}

/* The viewer and the plain loop take turns, so that a busy machine slows both alike. */
static cost play(render_fixture *e, const recording *r, sc_rect watched) {
    enum { TURNS = ROUNDS * TICKS / TURN_TICKS };
    double ours[TURNS], plain[TURNS];
    bench_swarm swarm = bench_swarm_create(NODES);
    sc_draw_counts counts = {0};
    for (int turn = 0; turn < TURNS;) {
        sc_mirror *mirror = sc_mirror_create();
        apply(mirror, r->frames[0]);
        sc_pane pane = {sc_mirror_table(mirror), watched, .background = true};
        for (int first = 1; first <= TICKS; first += TURN_TICKS, turn++) {
            double start = bench_cpu_ns();
            for (int tick = first; tick < first + TURN_TICKS; tick++) {
                apply(mirror, r->frames[tick]);
                sc_mirror_blend(mirror, 0.5);
                counts = sc_canvas_paint(e->canvas, (sc_display){1920, 1080, 0}, false, &pane, 1).counts;
            }
            double middle = bench_cpu_ns();
            for (int tick = first; tick < first + TURN_TICKS; tick++) bench_swarm_step(&swarm, tick);
            plain[turn] = (bench_cpu_ns() - middle) / TURN_TICKS / NODES;
            ours[turn] = (middle - start) / TURN_TICKS / NODES;
        }
        sc_mirror_destroy(mirror);
    }
    bench_swarm_finish(&swarm);
    return (cost){bench_median(ours, TURNS), bench_median(plain, TURNS), counts};
}

static void print_time(const char *name, cost c, double at_most) {
    bench_print((bench_row){name, "ns per node", c.ns, "plain loop", c.plain_ns, .at_most = at_most});
}

int main(void) {
    const sc_rect stage = {0, 0, 1920, 1080}, elsewhere = {5000, 0, 1920, 1080};
    render_fixture *e = fixture_create(1, 1, 2048);
    e->raster.device.draw = skip_drawing;
    e->raster.device.clear = skip_clearing;
    /* The image is opaque to its edges, which costs more because the edges need smoothing. */
    uint32_t model = fixture_add_sprite(e, fixture_add_image(e, 32, 32, opaque), SC_FIT_STRETCH, 0, 0);

    recording r = record(NODES, SC_KIND_SPRITE, sc_node_table_content(&e->table, model));
    cost shown = play(e, &r, stage);
    print_time("viewer: decode, blend and build 10,000 sprites", shown, 8);
    bench_print((bench_row){"viewer: draw calls for them", "calls", (double)shown.counts.draw_calls, .at_most = 1});
    cost unseen = play(e, &r, elsewhere);
    print_time("viewer: the same, all off screen", unseen, 0);
    bench_print((bench_row){"viewer: vertices built for those", "vertices", (double)unseen.counts.vertices,
                            .at_most = BENCH_ZERO});
    discard(&r);

    r = record(NODES, SC_KIND_RECT, NULL);
    print_time("viewer: 10,000 rects", play(e, &r, stage), 0);
    discard(&r);
    r = record(NODES, SC_KIND_CIRCLE, NULL);
    print_time("viewer: 10,000 circles", play(e, &r, stage), 0);
    discard(&r);
    fixture_destroy(e);
    return shown.counts.triangles ? 0 : 1;
}
