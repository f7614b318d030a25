/* This measures the viewer's work on paths and layers, without the driver: rasterising, and building the triangles. */
#include <math.h>

#include "shared/random.h"
#include "tests/bench/bench.h"
#include "tests/unit/render_fixture.h"

enum { WIDTH = 1920, HEIGHT = 1080, PATHS = 1000, FRAMES = 200 };

static void skip_drawing(sc_device *device, const sc_mesh *mesh) { (void)device, (void)mesh; }
static void skip_clearing(sc_device *device, sc_color color) { (void)device, (void)color; }

static render_fixture *create_display(int width, int height) {
    render_fixture *f = fixture_create(width, height, 2048);
    f->raster.device.draw = skip_drawing;
    f->raster.device.clear = skip_clearing;
    return f;
}

static double time_frame(render_fixture *f) {
    double start = bench_cpu_ns();
    fixture_paint(f);
    return bench_cpu_ns() - start;
}

static void move_paths(void) {
    render_fixture *f = create_display(WIDTH, HEIGHT);
    sc_random random = {1};
    uint32_t slots[PATHS];
    for (size_t i = 0; i < PATHS; i++) {
        sc_point points[8];
        for (size_t k = 0; k < SC_COUNT(points); k++)
            points[k] = (sc_point){sc_random_between(&random, 0, 50), sc_random_between(&random, 0, 50)};
        slots[i] = fixture_add_path(f, points, SC_COUNT(points), 3);
        fixture_path(f, slots[i])->smooth = true;
    }
    double first = time_frame(f), times[FRAMES];
    uint64_t made = sc_canvas_atlas(f->canvas)->made;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < PATHS; i++) {
            sc_node_table_set(&f->table, slots[i], SC_X, 900 + 1000 * sin(i + frame * 0.01));
            sc_node_table_set(&f->table, slots[i], SC_Y, 500 + 450 * cos(i * 7 + frame * 0.02));
        }
        times[frame] = time_frame(f);
    }
    bench_print((bench_row){"viewer: rasters made while 1,000 paths move", "rasters",
                            (double)(sc_canvas_atlas(f->canvas)->made - made), .at_most = BENCH_ZERO});
    bench_print((bench_row){"viewer: building those paths", "ns per path", bench_median(times, FRAMES) / PATHS,
                            "rasterising them", .reference = first / PATHS});
    fixture_destroy(f);
}

/* A finger writes loops along rows, 4 pixels a point, and goes over the display again when it is full. */
static sc_point handwriting(int i) {
    double along = i * 0.8, row = floor(along / (WIDTH - 100)), x = along - row * (WIDTH - 100);
    return (sc_point){50 + (fmod(row, 2) ? WIDTH - 100 - x : x) + 20 * cos(i * 0.2),
                      40 + fmod(row * 47, HEIGHT - 80) + 20 * sin(i * 0.2)};
}

/* Returns the time of a frame that adds one point to a line of so many, less that of a frame that adds none. The line's
 * last 500 points are the same at any length, and clear of the rest, since crossing earlier ink redraws that too. */
static double time_append(int count) {
    render_fixture *f = create_display(WIDTH, HEIGHT);
    uint32_t slot = fixture_add_path(f, NULL, 0, 6);
    fixture_path(f, slot)->smooth = true;
    fixture_set_style(f, slot, (sc_style){.cap = SC_CAP_ROUND, .join = SC_JOIN_ROUND});
    enum { TAIL = 500 };
    for (int i = TAIL; i < count; i++) {
        sc_point earlier = handwriting(i);
        sc_path_push(fixture_path(f, slot), (sc_point){earlier.x, 120 + earlier.y * 0.9});
    }
    for (int i = 0; i < TAIL; i++) sc_path_push(fixture_path(f, slot), handwriting(i));
    fixture_paint(f);
    double times[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        sc_path_push(fixture_path(f, slot), handwriting(TAIL + i));
        times[i] = time_frame(f);
        times[i] -= time_frame(f);
    }
    fixture_destroy(f);
    return bench_median(times, FRAMES) / 1000;
}

/* The deepest masks that a scene may have cover a 4K display, over more large shadows and paths than the atlas
 * holds. */
static void fill_memory(void) {
    render_fixture *f = create_display(2 * WIDTH, 2 * HEIGHT);
    uint32_t parent = SC_ROOT;
    for (int i = 0; i < 4; i++) {
        uint32_t masked = fixture_add(f, parent, SC_KIND_NODE, 0, 0, 0, 0);
        fixture_add(f, masked, SC_KIND_RECT, WIDTH, HEIGHT, 2 * WIDTH, 2 * HEIGHT);
        parent = fixture_add(f, masked, SC_KIND_NODE, 0, 0, 0, 0);
        fixture_make_mask(f, parent);
    }
    for (int i = 0; i < 8; i++) {
        uint32_t pie = fixture_add(f, parent, SC_KIND_CIRCLE, WIDTH, HEIGHT, 2 * WIDTH + i, 2 * HEIGHT);
        sc_node_table_set(&f->table, pie, SC_SWEEP, 350);
        fixture_set_style(f, pie, (sc_style){.shadow = {100, 0, 0, 255}});
    }
    fixture_paint(f);
    bench_print((bench_row){"viewer: textures of the heaviest drawing, at 4K", "MB",
                            (double)sc_atlas_bytes(sc_canvas_atlas(f->canvas)) / (1 << 20), .at_most = 208});
    fixture_destroy(f);
}

int main(void) {
    move_paths();
    bench_print((bench_row){"viewer: drawing a point appended to 50,000", "µs", time_append(50000), "to 500",
                            time_append(500), .at_most = 2});
    fill_memory();
    return 0;
}
