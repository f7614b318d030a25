/* These tests check shapes, clipping and the tree against the areas and points that geometry gives. */
#include "tests/unit/unit.h"

#include <math.h>

#include "shared/random.h"
#include "tests/unit/render_fixture.h"

static void assert_near(double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance)) fail_msg("%g is not within %g of %g", value, tolerance, expected);
}

TEST(test_a_rect_on_whole_pixels_is_sharp_and_one_between_them_is_shared) {
    render_fixture *f = fixture_create(20, 20, 256);
    uint32_t rect = fixture_add(f, SC_ROOT, SC_KIND_RECT, 10, 8, 8, 4);
    fixture_paint(f);
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 20; x++)
            assert_int_equal(fixture_pixel(f, x, y), x >= 6 && x < 14 && y >= 6 && y < 10 ? UINT32_MAX : 0);
    sc_node_table_set(&f->table, rect, SC_X, 10.25);
    fixture_paint(f);
    assert_int_equal(fixture_pixel(f, 6, 8) >> 24, 191);
    assert_int_equal(fixture_pixel(f, 14, 8) >> 24, 64);
    fixture_destroy(f);
}

static double rounded_area(double width, double height, double radius) {
    return width * height - (4 - M_PI) * radius * radius;
}

TEST(test_shapes_cover_their_true_area_at_any_scale_angle_and_skew) {
    sc_random random = {1};
    for (int i = 0; i < 200; i++) {
        render_fixture *f = fixture_create(220, 220, 256);
        bool ellipse = i % 4 == 0, hollow = i % 4 == 3;
        double zoom = exp(sc_random_between(&random, -6, 6)), stretch = sc_random_between(&random, 0.6, 1.5);
        double w = sc_random_between(&random, 30, 90), h = sc_random_between(&random, 30, 90);
        double radius = i % 4 == 1 ? 0 : sc_random_between(&random, 0, 15), stroke = sc_random_between(&random, 2, 9);
        uint32_t slot =
            fixture_add(f, SC_ROOT, ellipse ? SC_KIND_CIRCLE : SC_KIND_RECT, 110.3, 109.6, w / zoom, h / zoom);
        sc_node_table_set(&f->table, slot, SC_SCALE_X, zoom * stretch);
        sc_node_table_set(&f->table, slot, SC_SCALE_Y, i % 3 ? zoom : -zoom);
        sc_node_table_set(&f->table, slot, SC_ROTATION, sc_random_between(&random, 0, 360));
        sc_node_table_set(&f->table, slot, SC_SKEW_X, sc_random_between(&random, -25, 25));
        sc_node_table_set(&f->table, slot, SC_CORNER_RADIUS, radius / zoom);
        sc_node_table_set(&f->table, slot, SC_STROKE, hollow || i % 8 < 4 ? stroke / zoom : 0);
        sc_node_table_set_flag(&f->table, slot, SC_FILLED, !hollow);
        fixture_paint(f);
        double area = ellipse ? M_PI * w * h / 4 : rounded_area(w, h, radius);
        if (hollow) area -= rounded_area(w - 2 * stroke, h - 2 * stroke, fmax(radius - stroke, 0));
        assert_near(fixture_ink(f), area * stretch, 0.08 * 2 * (w + h));
        fixture_destroy(f);
    }
}

TEST(test_a_small_circle_is_one_quad_with_an_edge_of_one_pixel) {
    for (int i = 0; i < 40; i++) {
        render_fixture *f = fixture_create(64, 64, 256);
        double radius = 2.6 + i * 0.63;
        sc_node_table_set(&f->table, fixture_add(f, SC_ROOT, SC_KIND_CIRCLE, 32.3, 31.8, 2 * radius, 2 * radius),
                          SC_ROTATION, i * 7);
        assert_int_equal(fixture_paint(f).counts.triangles, 2);
        for (int y = 0; y < 64; y++)
            for (int x = 0; x < 64; x++) {
                double depth = radius - hypot(x + 0.5 - 32.3, y + 0.5 - 31.8);
                assert_near(fixture_pixel(f, x, y) >> 24, 255 * sc_clamp(depth + 0.5, 0, 1), 40);
            }
        fixture_destroy(f);
    }
}

TEST(test_lines_and_strokes_thinner_than_a_pixel_fade_and_do_not_break_up) {
    render_fixture *f = fixture_create(120, 120, 256);
    uint32_t slot = fixture_add(f, SC_ROOT, SC_KIND_RECT, 60, 60, 100, 0.3);
    sc_node_table_set(&f->table, slot, SC_ROTATION, 7);
    fixture_paint(f);
    for (int x = 15; x < 105; x++) {
        uint32_t column = 0;
        for (int y = 0; y < 120; y++) column += fixture_pixel(f, x, y) >> 24;
        assert_near(column, 0.3 * 255, 4);
    }
    sc_node_table_set(&f->table, slot, SC_HEIGHT, 100);
    sc_node_table_set(&f->table, slot, SC_STROKE, 0.25);
    sc_node_table_set_flag(&f->table, slot, SC_FILLED, false);
    fixture_paint(f);
    assert_near(fixture_ink(f), 100, 3);
    sc_node_table_set_flag(&f->table, slot, SC_CLIP, true);
    fixture_paint(f);
    assert_near(fixture_ink(f), 100, 3);
    fixture_destroy(f);
}

TEST(test_opacity_multiplies_down_the_tree_and_no_fill_shows_through_a_stroke) {
    render_fixture *f = fixture_create(40, 40, 256);
    uint32_t group = fixture_add(f, SC_ROOT, SC_KIND_NODE, 0, 0, 0, 0);
    uint32_t circle = fixture_add(f, group, SC_KIND_CIRCLE, 20, 20, 36, 36);
    sc_node_table_set(&f->table, group, SC_OPACITY, 204);
    sc_node_table_set(&f->table, group, SC_BLUE, 0);
    sc_node_table_set(&f->table, circle, SC_OPACITY, 102);
    sc_node_table_set(&f->table, circle, SC_RED, 0);
    sc_node_table_set(&f->table, circle, SC_STROKE, 6);
    sc_node_table_set(&f->table, circle, SC_STROKE_GREEN, 0);
    fixture_paint(f);
    assert_int_equal(fixture_pixel(f, 20, 20), 0x52005252);
    assert_int_equal(fixture_pixel(f, 5, 20), 0x52520052);
    fixture_destroy(f);
}

/* Returns how far a point is inside a node's box, which is not scaled. */
static double depth_in(const sc_node_table *table, uint32_t slot, sc_point p) {
    sc_affine_unapply(sc_node_table_world(table, slot), p, &p);
    return fmin(fmin(p.x, sc_node_table_get(table, slot, SC_WIDTH) - p.x),
                fmin(p.y, sc_node_table_get(table, slot, SC_HEIGHT) - p.y));
}

TEST(test_nested_turned_clips_leave_what_is_in_all_of_them_with_smooth_edges) {
    sc_random random = {2};
    for (int round = 0; round < 20; round++) {
        render_fixture *f = fixture_create(100, 100, 256);
        uint32_t clips[3], parent = SC_ROOT;
        for (int i = 0; i < 3; i++) {
            double centre = i ? 35 : 50;
            parent = clips[i] =
                fixture_add(f, parent, SC_KIND_NODE, centre + sc_random_between(&random, -9, 9), centre, 70, 60);
            sc_node_table_set(&f->table, parent, SC_ROTATION, round % 4 ? sc_random_between(&random, 0, 360) : 90);
            sc_node_table_set_flag(&f->table, parent, SC_CLIP, true);
        }
        sc_node_table_set(&f->table, fixture_add(f, parent, SC_KIND_CIRCLE, 0, 0, 9000, 9000), SC_OPACITY, 200);
        assert_int_equal(fixture_paint(f).counts.draw_calls, 1);
        for (int y = 0; y < 100; y++)
            for (int x = 0; x < 100; x++) {
                double depth = INFINITY;
                int near = 0;
                for (int i = 0; i < 3; i++) {
                    double inside = depth_in(&f->table, clips[i], (sc_point){x + 0.5, y + 0.5});
                    depth = fmin(depth, inside);
                    near += inside < 0.5;
                }
                double alpha = fixture_pixel(f, x, y) >> 24, expected = 200 * sc_clamp(depth + 0.5, 0, 1);
                if (fabs(depth) >= 0.51) assert_near(alpha, expected, 0);
                /* At a corner two edges share the pixel. */
                else if (near == 1)
                    assert_near(alpha, expected, 64);
            }
        fixture_destroy(f);
    }
}

TEST(test_a_clip_ends_with_its_subtree) {
    render_fixture *f = fixture_create(40, 40, 256);
    uint32_t window = fixture_add(f, SC_ROOT, SC_KIND_NODE, 10, 10, 10, 10);
    sc_node_table_set_flag(&f->table, window, SC_CLIP, true);
    sc_node_table_set_z(&f->table, fixture_add(f, window, SC_KIND_RECT, 0, 0, 100, 100), -1);
    fixture_add(f, SC_ROOT, SC_KIND_RECT, 30, 30, 4, 4);
    fixture_paint(f);
    assert_near(fixture_ink(f), 116, 0);
    sc_node_table_set(&f->table, window, SC_WIDTH, 0);
    fixture_paint(f);
    assert_near(fixture_ink(f), 16, 0);
    fixture_destroy(f);
}

TEST(test_f15_a_turned_display_is_letterboxed_and_the_stage_is_cut_to_the_rectangle) {
    render_fixture *f = fixture_create(40, 100, 256);
    sc_node_table_set(&f->table, SC_ROOT, SC_BLUE, 255);
    fixture_add(f, SC_ROOT, SC_KIND_RECT, 100, 220, 10, 10); /* It lies on the watched rectangle's top left corner. */
    sc_pane pane = {&f->table, {100, 200, 20, 20}, .background = true};
    sc_canvas_paint(f->canvas, (sc_display){40, 100, 90}, false, &pane, 1);
    for (int y = 0; y < 100; y++)
        for (int x = 0; x < 40; x++) {
            uint32_t expected = y < 30 || y >= 70 ? 0xff000000 : x >= 30 && y >= 60 ? UINT32_MAX : 0xff0000ff;
            assert_int_equal(fixture_pixel(f, x, y), expected);
        }
    fixture_destroy(f);
}

TEST(test_nothing_is_built_for_what_is_off_screen_hidden_or_transparent) {
    render_fixture *f = fixture_create(50, 50, 256);
    fixture_add(f, SC_ROOT, SC_KIND_CIRCLE, -40, 20, 60, 60);
    fixture_add_label(f, "far away", 20, 25, 300);
    sc_node_table_set_flag(&f->table, fixture_add(f, SC_ROOT, SC_KIND_RECT, 20, 20, 9, 9), SC_VISIBLE, false);
    sc_node_table_set(&f->table, fixture_add(f, SC_ROOT, SC_KIND_RECT, 20, 20, 9, 9), SC_OPACITY, 0);
    assert_int_equal(fixture_paint(f).counts.vertices, 0);
    assert_int_equal(sc_canvas_atlas(f->canvas)->made, 0);
    fixture_add(f, fixture_add(f, SC_ROOT, SC_KIND_RECT, 500, 0, 0, 0), SC_KIND_RECT, -480, 20, 4, 4);
    fixture_paint(f);
    assert_near(fixture_ink(f), 16, 0); /* The child of a node that is off screen still shows. */
    fixture_destroy(f);
}

static uint32_t white(int x, int y) { return x >= 0 && y >= 0 ? UINT32_MAX : 0; }

TEST(test_absurd_numbers_are_drawn_or_skipped_and_spoil_nothing_else) {
    static const double numbers[] = {0, 1e-300, 1e-9, 0.5, 1, 16, 90, 89.999999, 1e5, 1e13, 1e200, -1, -1e7, -1e300};
    static const sc_channel channels[] = {SC_X,      SC_ROTATION, SC_SCALE_X, SC_SCALE_Y,       SC_SKEW_X,
                                          SC_SKEW_Y, SC_WIDTH,    SC_HEIGHT,  SC_CORNER_RADIUS, SC_STROKE};
    sc_random random = {3};
    render_fixture *f = fixture_create(32, 32, 256);
    uint32_t slots[] = {fixture_add(f, SC_ROOT, SC_KIND_RECT, 16, 16, 9, 9),
                        fixture_add(f, SC_ROOT, SC_KIND_CIRCLE, 16, 16, 9, 9), fixture_add_label(f, "ab", 9, 16, 16),
                        fixture_add_sprite(f, fixture_add_image(f, 600, 9, white), SC_FIT_COVER, 16, 16)};
    sc_node_table_set(&f->table, fixture_add(f, SC_ROOT, SC_KIND_RECT, 16, 16, 4, 4), SC_RED, 0);
    for (int round = 0; round < 1500; round++) {
        for (size_t i = 0; i < SC_COUNT(slots); i++) {
            sc_channel channel = channels[sc_random_below(&random, SC_COUNT(channels))];
            double value = round % 3 ? 1 : numbers[sc_random_below(&random, SC_COUNT(numbers))];
            sc_node_table_set(&f->table, slots[i], channel,
                              sc_channels[channel].measure == SC_MEASURE_LENGTH ? fabs(value) : value);
            sc_node_table_set_flag(&f->table, slots[i], SC_CLIP, round % 2);
        }
        fixture_paint(f);
        assert_int_equal(fixture_pixel(f, 16, 16), 0xff00ffff);
    }
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rect_on_whole_pixels_is_sharp_and_one_between_them_is_shared),
        cmocka_unit_test(test_shapes_cover_their_true_area_at_any_scale_angle_and_skew),
        cmocka_unit_test(test_a_small_circle_is_one_quad_with_an_edge_of_one_pixel),
        cmocka_unit_test(test_lines_and_strokes_thinner_than_a_pixel_fade_and_do_not_break_up),
        cmocka_unit_test(test_opacity_multiplies_down_the_tree_and_no_fill_shows_through_a_stroke),
        cmocka_unit_test(test_nested_turned_clips_leave_what_is_in_all_of_them_with_smooth_edges),
        cmocka_unit_test(test_a_clip_ends_with_its_subtree),
        cmocka_unit_test(test_f15_a_turned_display_is_letterboxed_and_the_stage_is_cut_to_the_rectangle),
        cmocka_unit_test(test_nothing_is_built_for_what_is_off_screen_hidden_or_transparent),
        cmocka_unit_test(test_absurd_numbers_are_drawn_or_skipped_and_spoil_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
