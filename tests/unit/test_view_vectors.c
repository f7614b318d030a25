/* These tests hold paths, arcs, gradients and shadows to Cairo's own drawing of them, and check what is rasterised. */
#include "tests/unit/unit.h"

#include <math.h>

#include "client/view/draw/surface.h"
#include "shared/random.h"
#include "tests/unit/render_fixture.h"

/* Returns a context that draws, in a node's own space, on the blank pixels of a fixture that serves as the
 * reference. */
static cairo_t *open_reference(render_fixture *reference, const render_fixture *f, uint32_t slot) {
    sc_bitmap target = reference->raster.target;
    memset(target.pixels, 0, (size_t)target.width * target.height * sizeof(uint32_t));
    sc_affine y_down = {1, 0, 0, -1, 0, target.height};
    cairo_t *cairo = sc_cairo_open(target, sc_affine_multiply(y_down, sc_node_table_world(&f->table, slot)), 0, 0);
    cairo_set_miter_limit(cairo, 4);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    return cairo;
}

/* The tolerance is the manual's: 0.5 of 255 levels in the mean, and over 48 in at most one pixel in a thousand. */
static void assert_alike(const render_fixture *a, const render_fixture *b, int round) {
    const uint8_t *p = (const uint8_t *)a->raster.target.pixels, *q = (const uint8_t *)b->raster.target.pixels;
    int count = a->raster.target.width * a->raster.target.height;
    double sum = 0, outliers = 0;
    for (int i = 0; i < count; i++) {
        int largest = 0;
        for (int k = 4 * i; k < 4 * i + 4; k++) {
            sum += abs(p[k] - q[k]);
            largest = SC_MAX(largest, abs(p[k] - q[k]));
        }
        outliers += largest > 48;
    }
    if (sum / (4 * count) > 0.5 || outliers > count / 1000.0 || fixture_ink(b) < 20)
        fail_msg("round %d: mean %g, %g outliers, ink %g", round, sum / (4 * count), outliers, fixture_ink(b));
}

static uint64_t made(render_fixture *f) { return sc_canvas_atlas(f->canvas)->made; }

TEST(test_paths_match_cairo_with_every_cap_join_dash_and_fill_rule) {
    sc_random random = {1};
    for (int round = 0; round < 54; round++) {
        render_fixture *f = fixture_create(300, 300, 256), *reference = fixture_create(300, 300, 256);
        sc_point p[7];
        for (size_t i = 0; i < SC_COUNT(p); i++)
            p[i] = (sc_point){sc_random_between(&random, -150, 150), sc_random_between(&random, -150, 150)};
        bool curved = round % 2, closed = round % 4 < 2, filled = round % 5 == 0, dashed = round >= 27;
        double width = sc_random_between(&random, 1, 14), dash[] = {22, 17, 5};
        uint32_t slot = fixture_add_path(f, p, SC_COUNT(p), width);
        static const uint8_t verbs[] = {SC_PATH_MOVE, SC_PATH_CUBIC, SC_PATH_CUBIC, SC_PATH_CLOSE};
        sc_path *path = fixture_path(f, slot);
        if (curved) path->verbs = sc_copy(verbs, sizeof verbs), path->verb_count = 3 + closed;
        path->closed = closed && !curved;
        sc_style style = {.cap = round % 3,
                          .join = round / 3 % 3,
                          .fill_rule = round / 5 % 2,
                          .dash_count = dashed * 3,
                          .dash = (float[]){22, 17, 5}};
        fixture_set_style(f, slot, style);
        fixture_set_color(f, slot, SC_RED, 0x0000ffff);
        fixture_set_color(f, slot, SC_STROKE_RED, 0xff000099);
        sc_node_table_set_flag(&f->table, slot, SC_FILLED, filled);
        sc_node_table_set(&f->table, slot, SC_X, 150.25);
        sc_node_table_set(&f->table, slot, SC_Y, 149.5);
        sc_node_table_set(&f->table, slot, SC_ROTATION, round * 17);
        sc_node_table_set(&f->table, slot, SC_SCALE_X, sc_random_between(&random, 0.6, 1.4));
        fixture_paint(f);

        cairo_t *cairo = open_reference(reference, f, slot);
        cairo_set_tolerance(cairo, 0.02); /* Cairo measures its dashes along chords. */
        cairo_move_to(cairo, p[0].x, p[0].y);
        for (size_t i = 1; i < SC_COUNT(p) && !curved; i++) cairo_line_to(cairo, p[i].x, p[i].y);
        for (size_t i = 1; i < SC_COUNT(p) && curved; i += 3)
            cairo_curve_to(cairo, p[i].x, p[i].y, p[i + 1].x, p[i + 1].y, p[i + 2].x, p[i + 2].y);
        if (closed) cairo_close_path(cairo);
        cairo_set_fill_rule(cairo, style.fill_rule ? CAIRO_FILL_RULE_EVEN_ODD : CAIRO_FILL_RULE_WINDING);
        cairo_set_source_rgb(cairo, 0, 0, 1);
        if (filled) cairo_fill_preserve(cairo);
        cairo_set_source_rgba(cairo, 1, 0, 0, 0.6);
        cairo_set_line_width(cairo, width);
        cairo_set_line_cap(cairo, (cairo_line_cap_t)style.cap);
        cairo_set_line_join(cairo, (cairo_line_join_t)style.join);
        cairo_set_dash(cairo, dash, style.dash_count, 0);
        cairo_stroke(cairo);
        sc_cairo_close(cairo);
        assert_alike(f, reference, round);
        fixture_destroy(f);
        fixture_destroy(reference);
    }
}

TEST(test_a_path_is_sharp_at_any_zoom_and_only_the_part_that_shows_is_made) {
    for (int zoom = 1; zoom <= 10000; zoom *= 10) {
        render_fixture *f = fixture_create(64, 64, 2048);
        uint32_t slot = fixture_add_path(f, (sc_point[]){{-100, 0}, {100, 0}, {100, 100}}, 3, 20.0 / zoom);
        sc_node_table_set(&f->table, slot, SC_Y, 32);
        fixture_scale(f, slot, zoom);
        fixture_paint(f);
        for (int y = 0; y < 64; y++) assert_int_equal(fixture_pixel(f, 30, y), y >= 22 && y < 42 ? UINT32_MAX : 0);
        assert_in_range(made(f), 1, 4);
        fixture_destroy(f);
    }
}

TEST(test_trimming_keeps_a_share_of_the_length_and_an_arc_a_share_of_the_turn) {
    render_fixture *f = fixture_create(300, 300, 2048);
    uint32_t slot = fixture_add_path(f, (sc_point[]){{0, 10}, {200, 10}, {200, 210}}, 3, 4);
    sc_node_table_set(&f->table, slot, SC_TRIM_START, 0.25);
    sc_node_table_set(&f->table, slot, SC_TRIM_END, 0.75);
    fixture_paint(f);
    assert_true(fabs(fixture_ink(f) - 800) < 1);
    assert_true(!fixture_pixel(f, 99, 10) && fixture_pixel(f, 100, 10) && fixture_pixel(f, 200, 109) &&
                !fixture_pixel(f, 200, 110));
    sc_node_table_set(&f->table, slot, SC_TRIM_END, 0.25);
    uint32_t pie = fixture_add(f, SC_ROOT, SC_KIND_CIRCLE, 150, 150, 200, 200);
    for (int sweep = -330; sweep < 360; sweep += 30) {
        sc_node_table_set(&f->table, pie, SC_SWEEP, sweep);
        fixture_paint(f);
        assert_true(fabs(fixture_ink(f) - M_PI * 1e4 * abs(sweep) / 360) < 40);
        if (abs(sweep) < 180)
            assert_true(!!fixture_pixel(f, 160, 230) == (sweep > 0) && !!fixture_pixel(f, 140, 230) == (sweep < 0));
    }
    /* The pie was redrawn in its own cell, so the atlas does not fill with its past. */
    assert_in_range(HASH_COUNT(sc_canvas_atlas(f->canvas)->cells), 1, 16);
    fixture_destroy(f);
}

TEST(test_gradients_match_cairo_on_shapes_and_paths_of_any_size) {
    for (int round = 0; round < 24; round++) {
        bool radial = round % 4 == 3, hard = round % 3 == 2, is_path = round % 2 == 0;
        double w = round < 18 ? 60 + 9 * round : 2400, h = 150, angle = round * 50;
        render_fixture *f = fixture_create((int)w + 20, 170, 2048), *reference = fixture_create((int)w + 20, 170, 256);
        uint32_t slot = is_path ? fixture_add_path(f, (sc_point[]){{0, 0}, {w, 0}, {w, h}, {0, h}}, 4, 0)
                                : fixture_add(f, SC_ROOT, SC_KIND_RECT, 0, 0, w, h);
        sc_node_table_set_flag(&f->table, slot, SC_FILLED, true);
        sc_node_table_set(&f->table, slot, SC_X, is_path ? 10 : 10 + w / 2);
        sc_node_table_set(&f->table, slot, SC_Y, is_path ? 10 : 10 + h / 2);
        sc_gradient_stop stops[] = {{0, 0xff0000ff}, {hard ? 0.7 : 0.3, 0x00ff0066}, {0.7, 0x0000ffff}};
        fixture_set_gradient(f, slot, (sc_gradient){stops, 3, radial, angle});
        fixture_paint(f);

        cairo_t *cairo = open_reference(reference, f, slot);
        cairo_rectangle(cairo, 0, 0, w, h);
        cairo_translate(cairo, w / 2, h / 2);
        if (radial) cairo_scale(cairo, 1, h / w);
        double x = sin(angle * M_PI / 180), y = cos(angle * M_PI / 180), half = (fabs(w * x) + fabs(h * y)) / 2;
        cairo_pattern_t *pattern = radial ? cairo_pattern_create_radial(0, 0, 0, 0, 0, w / 2)
                                          : cairo_pattern_create_linear(-x * half, -y * half, x * half, y * half);
        cairo_pattern_add_color_stop_rgb(pattern, 0, 1, 0, 0);
        cairo_pattern_add_color_stop_rgba(pattern, stops[1].offset, 0, 1, 0, 0.4);
        cairo_pattern_add_color_stop_rgb(pattern, 0.7, 0, 0, 1);
        cairo_set_source(cairo, pattern);
        cairo_fill(cairo);
        cairo_pattern_destroy(pattern);
        sc_cairo_close(cairo);
        assert_alike(f, reference, round);
        fixture_destroy(f);
        fixture_destroy(reference);
    }
}

TEST(test_a_straight_line_takes_a_gradient_at_any_angle) {
    for (int angle = 0; angle < 360; angle += 45) {
        render_fixture *f = fixture_create(600, 20, 2048);
        uint32_t slot = fixture_add_path(f, (sc_point[]){{0, 10}, {600, 10}}, 2, 8);
        fixture_set_gradient(
            f, slot, (sc_gradient){(sc_gradient_stop[]){{0, 0xff0000ff}, {1, 0x0000ffff}}, 2, angle == 45, angle});
        fixture_paint(f);
        assert_true(fixture_ink(f) == 4800);
        if (angle == 90) assert_true(fixture_pixel(f, 0, 10) == 0xffff0000 && fixture_pixel(f, 599, 10) == 0xff0000ff);
        fixture_destroy(f);
    }
}

TEST(test_a_shadow_is_a_gaussian_whose_deviation_is_half_its_blur) {
    for (int blur = 2; blur <= 500; blur *= 3) {
        render_fixture *f = fixture_create(1200, 4, 256);
        uint32_t slot =
            fixture_add(f, SC_ROOT, SC_KIND_RECT, -2000, 0, 4000, 4000); /* The rect itself is out of sight. */
        fixture_set_style(f, slot, (sc_style){.shadow = {(float)blur, 600, 0, 0x000000ff}});
        fixture_paint(f);
        for (int x = 2; x < 1200; x++)
            assert_true(
                fabs((fixture_pixel(f, x, 1) >> 24) - 255 * erfc((x + 0.5 - 600) / (blur / 2.0) / M_SQRT2) / 2) < 4);
        fixture_destroy(f);
    }
}

static size_t texels_written;
static void (*write_texture)(sc_device *device, void *texture, int x, int y, sc_bitmap bitmap);

static void count_texels(sc_device *device, void *texture, int x, int y, sc_bitmap bitmap) {
    texels_written += (size_t)bitmap.width * bitmap.height;
    write_texture(device, texture, x, y, bitmap);
}

TEST(test_appending_redraws_only_the_end_and_gives_the_picture_of_the_whole_line) {
    enum { COUNT = 400 };
    sc_point points[COUNT];
    for (int i = 0; i < COUNT; i++) points[i] = (sc_point){100 + 90 * sin(i * 0.11), 100 + 90 * sin(i * 0.073)};
    for (int round = 0; round < 3; round++) {
        render_fixture *grown = fixture_create(200, 200, 2048), *whole = fixture_create(200, 200, 2048);
        write_texture = grown->raster.device.write_texture;
        grown->raster.device.write_texture = count_texels;
        uint32_t slot = 0;
        for (int i = 0; i < 2; i++) {
            render_fixture *f = i ? whole : grown;
            slot = fixture_add_path(f, points, i ? COUNT : 1, 6);
            fixture_path(f, slot)->smooth = round > 0;
            fixture_set_color(f, slot, SC_STROKE_RED, 0xffffff80);
            fixture_set_style(
                f, slot,
                (sc_style){.cap = SC_CAP_ROUND, .join = round % 2, .dash_count = round == 2, .dash = (float[]){15}});
            fixture_paint(f);
        }
        for (int i = 1; i < COUNT; i++) {
            sc_path_push(fixture_path(grown, slot), points[i]);
            texels_written = 0;
            fixture_paint(grown);
            if (i > COUNT / 2) assert_in_range(texels_written, 1, 60 * 60);
        }
        assert_alike(grown, whole, round);
        /* The translucent line is no denser where it crosses itself. */
        for (int i = 0; i < 200 * 200; i++) assert_in_range(grown->raster.target.pixels[i] >> 24, 0, 128);
        fixture_destroy(grown);
        fixture_destroy(whole);
    }
}

TEST(test_moving_fading_and_tinting_rasterise_nothing_and_rest_is_sharp_again) {
    render_fixture *f = fixture_create(100, 100, 2048);
    uint32_t slot = fixture_add_path(f, (sc_point[]){{0, 10}, {40, 10}}, 2, 4);
    assert_true(fixture_paint(f).settled);
    uint64_t before = made(f);
    for (int frame = 1; frame <= 40; frame++) {
        sc_node_table_set(&f->table, slot, SC_X, frame % 10 == 5 ? 900 : frame * 0.37);
        sc_node_table_set(&f->table, slot, SC_Y, floor(frame / 2.0) * 0.625 + 0.5 * (frame == 40));
        sc_node_table_set(&f->table, slot, SC_OPACITY, 215 + frame);
        sc_node_table_set(&f->table, slot, SC_STROKE_RED, 215 + frame);
        fixture_paint(f);
    }
    assert_int_equal(made(f), before);
    int frames = 0;
    while (!fixture_paint(f).settled) assert_in_range(++frames, 1, 10);
    for (int y = 0; y < 100; y++) assert_int_equal(fixture_pixel(f, 30, y), y >= 21 && y < 25 ? UINT32_MAX : 0);
    before = made(f);
    for (int frame = 1; frame <= 90; frame++) {
        sc_node_table_set(&f->table, slot, SC_ROTATION, -frame);
        fixture_paint(f);
    }
    assert_int_equal(made(f), before + 1);
    assert_true(fabs(fixture_ink(f) - 160) < 4);
    fixture_destroy(f);
}

TEST(test_absurd_numbers_in_vector_pictures_spoil_nothing_else) {
    static const double numbers[] = {0, 1e-300, 1e-9, 0.5, 1, 16, 90, 89.999999, 1e5, 1e13, 1e200, -1, -1e7, -1e300};
    static const sc_channel channels[] = {SC_X,      SC_ROTATION, SC_SCALE_X,  SC_SCALE_Y,
                                          SC_SKEW_X, SC_WIDTH,    SC_HEIGHT,   SC_CORNER_RADIUS,
                                          SC_STROKE, SC_SWEEP,    SC_TRIM_END, SC_SLICE_LEFT};
    sc_random random = {3};
    render_fixture *f = fixture_create(32, 32, 256);
    uint32_t slots[] = {fixture_add(f, SC_ROOT, SC_KIND_RECT, 16, 16, 9, 9),
                        fixture_add(f, SC_ROOT, SC_KIND_CIRCLE, 16, 16, 9, 9), fixture_add_label(f, "ab", 9, 16, 16),
                        fixture_add_path(f, (sc_point[]){{0, 0}, {9, 30}, {262143, 5}}, 3, 2)};
    fixture_path(f, slots[3])->smooth = true;
    for (size_t i = 0; i < SC_COUNT(slots); i++) {
        fixture_set_style(
            f, slots[i],
            (sc_style){.cap = SC_CAP_ROUND, .shadow = {3, 1, 1, 255}, .dash_count = 1, .dash = (float[]){1}});
        fixture_set_gradient(f, slots[i], (sc_gradient){(sc_gradient_stop[]){{0, 255}, {1, 65535}}, 2, i % 2, 30});
    }
    sc_node_table_set(&f->table, fixture_add(f, SC_ROOT, SC_KIND_RECT, 16, 16, 4, 4), SC_RED, 0);
    for (int round = 0; round < 600; round++) {
        for (size_t i = 0; i < SC_COUNT(slots); i++) {
            sc_channel channel = channels[sc_random_below(&random, SC_COUNT(channels))];
            double value = round % 3 ? 1 : numbers[sc_random_below(&random, SC_COUNT(numbers))];
            sc_node_table_set(&f->table, slots[i], channel,
                              sc_channels[channel].measure == SC_MEASURE_LENGTH ? fabs(value) : value);
            sc_node_table_set_flag(&f->table, slots[i], SC_FLATTEN, round % 2);
            sc_node_table_set_flag(&f->table, slots[i], SC_FILLED, round % 5);
            sc_node_table_set(&f->table, slots[i], SC_OPACITY, 200);
        }
        fixture_paint(f);
        assert_int_equal(fixture_pixel(f, 16, 16), 0xff00ffff);
    }
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_paths_match_cairo_with_every_cap_join_dash_and_fill_rule),
        cmocka_unit_test(test_a_path_is_sharp_at_any_zoom_and_only_the_part_that_shows_is_made),
        cmocka_unit_test(test_trimming_keeps_a_share_of_the_length_and_an_arc_a_share_of_the_turn),
        cmocka_unit_test(test_gradients_match_cairo_on_shapes_and_paths_of_any_size),
        cmocka_unit_test(test_a_straight_line_takes_a_gradient_at_any_angle),
        cmocka_unit_test(test_a_shadow_is_a_gaussian_whose_deviation_is_half_its_blur),
        cmocka_unit_test(test_appending_redraws_only_the_end_and_gives_the_picture_of_the_whole_line),
        cmocka_unit_test(test_moving_fading_and_tinting_rasterise_nothing_and_rest_is_sharp_again),
        cmocka_unit_test(test_absurd_numbers_in_vector_pictures_spoil_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
