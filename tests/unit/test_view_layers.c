/* These tests check blend modes, masks, flattening, and sprites that are rounded, sliced or unfiltered. */
#include "tests/unit/unit.h"

#include <math.h>

#include "tests/unit/render_fixture.h"

static uint32_t add_rect(render_fixture *f, uint32_t parent, double x, double y, double side, uint32_t color) {
    uint32_t slot = fixture_add(f, parent, SC_KIND_RECT, x, y, side, side);
    fixture_set_color(f, slot, SC_RED, color);
    return slot;
}

static uint32_t add_group(render_fixture *f, uint32_t parent) {
    return fixture_add(f, parent, SC_KIND_NODE, 0, 0, 0, 0);
}

static void assert_pixel(const render_fixture *f, int x, int y, uint32_t expected) {
    uint32_t pixel = fixture_pixel(f, x, y);
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(pixel >> shift & 255) - (int)(expected >> shift & 255)) > 1)
            fail_msg("the pixel at %d, %d is %08x, and not %08x", x, y, pixel, expected);
}

TEST(test_blend_modes_are_inherited_and_are_right_over_transparent_pixels_too) {
    static const uint32_t over_color[] = {0xff80c000, 0xffffff40, 0xff806000, 0xffffe040};
    for (uint8_t blend = 0; blend < 4; blend++) {
        render_fixture *f = fixture_create(40, 20, 256);
        add_rect(f, SC_ROOT, 10, 10, 20, 0xff8040ff);
        uint32_t group = add_group(f, SC_ROOT);
        fixture_set_style(f, group, (sc_style){.blend = blend});
        add_rect(f, add_group(f, group), 20, 10, 20, 0x80c000ff);
        add_rect(f, SC_ROOT, 2, 2, 2, 0x0000ffff);
        fixture_paint(f);
        assert_pixel(f, 15, 10, over_color[blend]);
        assert_pixel(f, 25, 10, 0xff80c000);
        assert_pixel(f, 2, 2, 0xff0000ff);
        fixture_destroy(f);
    }
}

TEST(test_a_flattened_group_fades_as_one_picture_and_needs_no_target_while_opaque) {
    render_fixture *f = fixture_create(40, 20, 256);
    uint32_t group = add_group(f, SC_ROOT);
    sc_node_table_set_flag(&f->table, group, SC_FLATTEN, true);
    add_rect(f, group, 10, 10, 20, 0xff0000ff);
    add_rect(f, group, 20, 10, 20, 0x00ff00ff);
    assert_int_equal(fixture_paint(f).counts.draw_calls, 1);
    assert_int_equal(sc_layer_pool_bytes(&sc_canvas_atlas(f->canvas)->layers), 0);
    sc_node_table_set(&f->table, group, SC_OPACITY, 128);
    fixture_paint(f);
    assert_pixel(f, 5, 10, 0x80800000);
    assert_pixel(f, 15, 10, 0x80008000);
    assert_pixel(f, 35, 10, 0);
    fixture_destroy(f);
}

TEST(test_a_mask_is_not_drawn_and_its_alpha_cuts_its_parent_and_the_other_children) {
    render_fixture *f = fixture_create(40, 40, 256);
    uint32_t parent = add_rect(f, SC_ROOT, 10, 10, 20, 0x0000ffff), mask = add_rect(f, parent, 20, 20, 20, 0xff000080);
    fixture_make_mask(f, mask);
    add_rect(f, parent, 25, 25, 20, 0x00ff00ff);
    fixture_paint(f);
    assert_pixel(f, 5, 5, 0);
    assert_pixel(f, 12, 12, 0x80000080);
    assert_pixel(f, 25, 25, 0x80008000);
    assert_pixel(f, 12, 28, 0);
    assert_pixel(f, 32, 32, 0);
    sc_node_table_set(&f->table, mask, SC_OPACITY, 0);
    fixture_paint(f);
    assert_true(fixture_ink(f) == 0);
    fixture_destroy(f);
}

/* Builds masks that nest, each over the whole stage, round a gradient with a shadow. */
static render_fixture *create_nested(int width, int height, int max_texture, int depth) {
    render_fixture *f = fixture_create(width, height, max_texture);
    uint32_t parent = SC_ROOT;
    for (int i = 0; i < depth; i++) {
        parent = add_group(f, parent);
        fixture_make_mask(f, fixture_add(f, parent, SC_KIND_CIRCLE, 300, 200, 700 - i, 380 - i));
    }
    uint32_t card = fixture_add(f, parent, SC_KIND_RECT, 300.3, 200.2, 500, 300);
    fixture_set_gradient(f, card, (sc_gradient){(sc_gradient_stop[]){{0, 0xff0000ff}, {1, 0x0000ffff}}, 2, false, 70});
    fixture_set_style(f, card, (sc_style){.shadow = {30, 10, -10, 0x000000c0}});
    fixture_paint(f);
    return f;
}

TEST(test_layers_in_tiles_show_no_seams_and_their_memory_is_bounded_at_any_depth) {
    render_fixture *whole = create_nested(600, 400, 2048, 4), *tiled = create_nested(600, 400, 256, 4);
    assert_true(fixture_ink(whole) > 100000);
    assert_in_range(fixture_difference(whole, tiled), 0, 3);
    render_fixture *deep = create_nested(600, 400, 2048, 200);
    assert_in_range(sc_layer_pool_bytes(&sc_canvas_atlas(deep->canvas)->layers), 1, SC_MAX_LAYERS * 600 * 400 * 4);
    assert_pixel(deep, 300, 200, fixture_pixel(whole, 300, 200));
    for (int i = 0; i < 2; i++) sc_atlas_sweep(sc_canvas_atlas(deep->canvas));
    assert_int_equal(sc_layer_pool_bytes(&sc_canvas_atlas(deep->canvas)->layers), 0);
    fixture_destroy(whole);
    fixture_destroy(tiled);
    fixture_destroy(deep);
}

/* The image is 12 pixels square, and has another colour in each of nine blocks. */
static uint32_t blocks(int x, int y) {
    return 0xff000000 | (uint32_t)(x / 4 * 100) << 16 | (uint32_t)(y / 4 * 100) << 8;
}

TEST(test_slices_keep_their_corners_stretch_their_middles_and_meet_without_seams) {
    render_fixture *f = fixture_create(100, 60, 256);
    uint32_t slot = fixture_add_sprite(f, fixture_add_image(f, 12, 12, blocks), SC_FIT_STRETCH, 50, 30);
    for (int side = 0; side < 4; side++) sc_node_table_set(&f->table, slot, SC_SLICE_LEFT + side, 4);
    sc_node_table_set(&f->table, slot, SC_WIDTH, 100);
    sc_node_table_set(&f->table, slot, SC_HEIGHT, 60);
    assert_int_equal(fixture_paint(f).counts.draw_calls, 1);
    for (int y = 0; y < 60; y++)
        for (int x = 0; x < 100; x++)
            assert_pixel(f, x, 59 - y, blocks(x < 4 ? 0 : x < 96 ? 4 : 8, y < 4 ? 0 : y < 56 ? 4 : 8));
    sc_node_table_set(&f->table, slot, SC_OPACITY, 100);
    sc_node_table_set(&f->table, slot, SC_ROTATION, 21);
    fixture_scale(f, slot, 0.43);
    fixture_paint(f);
    for (int i = 0; i < 100 * 60; i++) assert_in_range(f->raster.target.pixels[i] >> 24, 0, 100);
    assert_true(fabs(fixture_ink(f) - 6000 * 0.43 * 0.43 * 100 / 255) < 1);
    fixture_destroy(f);
}

TEST(test_the_nearest_filter_keeps_pixels_square_and_leaves_the_next_sprite_smooth) {
    render_fixture *f = fixture_create(80, 36, 256);
    sc_picture picture = fixture_add_image(f, 12, 12, blocks);
    uint32_t sharp = fixture_add_sprite(f, picture, SC_FIT_STRETCH, 18.3, 17.8);
    fixture_set_style(f, sharp, (sc_style){.filter = SC_FILTER_NEAREST});
    fixture_scale(f, sharp, 3);
    fixture_scale(f, fixture_add_sprite(f, picture, SC_FIT_STRETCH, 60, 18), 3);
    fixture_paint(f);
    for (int y = 0; y < 36; y++)
        for (int x = 0; x < 36; x++) assert_int_equal(fixture_pixel(f, x, 35 - y), blocks(x / 3, y / 3));
    assert_pixel(f, 53, 18, 0xff216400);
    fixture_destroy(f);
}

static uint32_t opaque(int x, int y) { return 0xff000000 | (uint32_t)(x + y) % 256; }

TEST(test_a_rounded_sprite_has_the_outline_of_a_rounded_rect_even_when_it_is_tiled) {
    render_fixture *sprite = fixture_create(640, 440, 256), *rect = fixture_create(640, 440, 256);
    uint32_t slot =
        fixture_add_sprite(sprite, fixture_add_image(sprite, 600, 400, opaque), SC_FIT_STRETCH, 320.4, 220.3);
    sc_node_table_set(&sprite->table, slot, SC_CORNER_RADIUS, 150);
    sc_node_table_set(&rect->table, fixture_add(rect, SC_ROOT, SC_KIND_RECT, 320.4, 220.3, 600, 400), SC_CORNER_RADIUS,
                      150);
    fixture_paint(sprite);
    fixture_paint(rect);
    for (int i = 0; i < 640 * 440; i++)
        assert_in_range((sprite->raster.target.pixels[i] >> 24) - (rect->raster.target.pixels[i] >> 24) + 3, 0, 6);
    assert_int_equal(sc_layer_pool_bytes(&sc_canvas_atlas(sprite->canvas)->layers), 0);
    fixture_destroy(sprite);
    fixture_destroy(rect);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_blend_modes_are_inherited_and_are_right_over_transparent_pixels_too),
        cmocka_unit_test(test_a_flattened_group_fades_as_one_picture_and_needs_no_target_while_opaque),
        cmocka_unit_test(test_a_mask_is_not_drawn_and_its_alpha_cuts_its_parent_and_the_other_children),
        cmocka_unit_test(test_layers_in_tiles_show_no_seams_and_their_memory_is_bounded_at_any_depth),
        cmocka_unit_test(test_slices_keep_their_corners_stretch_their_middles_and_meet_without_seams),
        cmocka_unit_test(test_the_nearest_filter_keeps_pixels_square_and_leaves_the_next_sprite_smooth),
        cmocka_unit_test(test_a_rounded_sprite_has_the_outline_of_a_rounded_rect_even_when_it_is_tiled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
