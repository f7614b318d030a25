/* Labels that each get a text never seen before once a second, from Lua to the encoded frame. */
#include <math.h>
#include <pango/pangocairo.h>
#include <stdio.h>

#include "protocol/encoder.h"
#include "tests/bench/bench.h"

/* Many short runs alternate, so that a busy machine slows all three cases alike. */
enum { HZ = 60, RUNS = 100, CHANGES_TIMED = 1000 };

static const char scene_source[] =
    "local sc = require 'scenecast'\n"
    "local labels, count, last = {}, tonumber(sc.args[1]), 0\n"
    "for i = 1, count do labels[i] = sc.stage:add(sc.label { x = i % 20 * 96, y = i // 20 * 4 }) end\n"
    "sc.on('tick', function(tick)\n"
    "  for n = last + 1, (tick + 1) * count // 60 do labels[n % count + 1].text, last = 'Score ' .. 100000 + n, n end\n"
    "end)\n";

typedef struct {
    bench_scene scene;
    size_t labels;
    sc_encoder *encoder;
    sc_buffer *frame;
    double us, bytes; /* Both figures are for one change of text. */
} board;

/* Returns the bytes sent. */
static size_t change_labels(board *b, size_t changes) {
    size_t bytes = 0;
    for (size_t ticks = changes * HZ / b->labels; ticks; ticks--) {
        bench_scene_step(&b->scene);
        sc_encoder_delta(b->encoder, b->scene.engine->tick, sc_buffer_reuse(&b->frame));
        sc_engine_end_tick(b->scene.engine);
        bytes += b->frame->size;
    }
    return bytes;
}

static void board_init(board *b, size_t labels) {
    *b = (board){.labels = labels};
    bench_scene_init(&b->scene, scene_source, labels, NULL);
    b->encoder = sc_encoder_create(&b->scene.engine->main->table, 1);
    change_labels(b, 2 * labels);
}

static void board_finish(board *b) {
    sc_encoder_destroy(b->encoder);
    sc_buffer_release(b->frame);
    bench_scene_finish(&b->scene);
}

static void time_board(board *b) {
    double start = bench_cpu_ns();
    b->bytes = (double)change_labels(b, CHANGES_TIMED) / CHANGES_TIMED;
    b->us += (bench_cpu_ns() - start) / 1000 / CHANGES_TIMED / RUNS;
}

/* The cache fills and empties by turns, so memory is compared at its peaks. */
static double peak_heap_mb(board *b) {
    double peak = 0;
    for (int part = 0; part < 200; part++) {
        change_labels(b, 250);
        peak = fmax(peak, (double)bench_heap_bytes() / 1e6);
    }
    return peak;
}

static double plain_pango_us(void) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoLayout *layout = pango_layout_new(context);
    PangoFontDescription *font = pango_font_description_from_string("DejaVu Sans 24");
    pango_layout_set_font_description(layout, font);
    pango_layout_set_text(layout, "Score 0123456789", -1);
    pango_layout_get_size(layout, NULL, NULL); /* This first layout loads the font. */
    double start = bench_cpu_ns();
    for (int i = 0; i < CHANGES_TIMED; i++) {
        char text[32];
        int width, height;
        pango_layout_set_text(layout, text, snprintf(text, sizeof text, "Score %d", 100000 + i));
        pango_layout_get_size(layout, &width, &height);
    }
    double us = (bench_cpu_ns() - start) / 1000 / CHANGES_TIMED;
    pango_font_description_free(font);
    g_object_unref(layout);
    g_object_unref(context);
    return us;
}

/* Each show has fonts of its own, as after a reload. */
static double heap_mb_after_shows(int shows) {
    for (; shows; shows--) {
        bench_scene scene;
        bench_scene_init(&scene, "require('scenecast').label { text = '東京 Tokyo' }", 1, NULL);
        bench_scene_finish(&scene);
    }
    return (double)bench_heap_bytes() / 1e6;
}

int main(void) {
    double settled = heap_mb_after_shows(100);
    bench_print((bench_row){"memory after 30 more reloads with labels", "MB", heap_mb_after_shows(30), "before them",
                            settled, .at_most = 1.1});
    board few, many;
    board_init(&few, 500);
    double before = peak_heap_mb(&few), after = peak_heap_mb(&few), pango_us = 0;
    board_init(&many, 5000);
    for (int run = 0; run < RUNS; run++) {
        time_board(&few);
        time_board(&many);
        pango_us += plain_pango_us() / RUNS;
    }
    bench_print((bench_row){"500 labels changing each second", "µs per change", few.us, "Pango measuring the text",
                            pango_us, .at_most = 2});
    bench_print((bench_row){"5,000 labels changing each second", "µs per change", many.us, "500 labels", few.us,
                            .at_most = 1.5});
    bench_print((bench_row){.name = "a label of 12 characters changing", .unit = "bytes sent", .value = few.bytes});
    bench_print(
        (bench_row){"memory after 50,000 more label changes", "MB", after, "before them", before, .at_most = 1.05});
    board_finish(&few);
    board_finish(&many);
    return 0;
}
