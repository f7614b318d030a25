/* These tests check sprites, labels and QR codes, and the atlas behind them. */
#include "tests/unit/unit.h"

#include <math.h>

#include "shared/random.h"
#include "tests/unit/render_fixture.h"

enum { WHOLE_WIDTH = 41, WHOLE_HEIGHT = 30, LEFT = 9, TOP = 5, WIDTH = 21, HEIGHT = 14, AT = 3 };
#define NEIGHBOUR 0xffff00ffU

static uint32_t noise(int x, int y) {
    return 0xff000000 | (uint32_t)sc_random_next(&(sc_random){(uint64_t)x << 32 | (uint32_t)y});
}

static uint32_t trimmed(int x, int y) { return x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT ? noise(x, y) : NEIGHBOUR; }
static uint32_t plain(int x, int y) { return trimmed(x - LEFT, y - TOP) == NEIGHBOUR ? 0 : noise(x - LEFT, y - TOP); }
static uint32_t sheet_upright(int x, int y) { return trimmed(x - AT, y - AT); }
static uint32_t sheet_right(int x, int y) { return trimmed(y - AT, HEIGHT - 1 - (x - AT)); }
static uint32_t sheet_upside_down(int x, int y) { return trimmed(WIDTH - 1 - (x - AT), HEIGHT - 1 - (y - AT)); }
static uint32_t sheet_left(int x, int y) { return trimmed(WIDTH - 1 - (y - AT), x - AT); }

static render_fixture *pose(render_fixture *f, sc_picture picture, double scale, double rotation, uint8_t flips) {
    uint32_t slot = fixture_add_sprite(f, picture, SC_FIT_STRETCH, 60.5, 60);
    fixture_scale(f, slot, scale);
    sc_node_table_set(&f->table, slot, SC_ROTATION, rotation);
    sc_node_table_set_flags(&f->table, slot, SC_INITIAL_FLAGS | flips);
    fixture_paint(f);
    return f;
}

TEST(test_f19_a_frame_draws_the_same_however_it_was_packed) {
    uint32_t (*const sheets[])(int, int) = {sheet_upright, sheet_right, sheet_upside_down, sheet_left};
    static const double scales[] = {1, 2.3, 0.7, 0.3};
    for (int i = 0; i < 64; i++) {
        uint8_t turns = i % 4, flips = (i & 4 ? SC_FLIP_X : 0) | (i & 8 ? SC_FLIP_Y : 0);
        double scale = scales[i / 16], rotation = scale == 1 ? 0 : i * 17;
        render_fixture *a = fixture_create(120, 120, 256), *b = fixture_create(120, 120, 256);
        sc_asset_id sheet = fixture_add_image(b, 30, 30, sheets[turns]).asset;
        pose(a, fixture_add_image(a, WHOLE_WIDTH, WHOLE_HEIGHT, plain), scale, rotation, flips);
        pose(b, (sc_picture){sheet, AT, AT, WIDTH, HEIGHT, turns, LEFT, TOP, WHOLE_WIDTH, WHOLE_HEIGHT, .finest = 0},
             scale, rotation, flips);
        assert_in_range(fixture_difference(a, b), 0, scale == 1 ? 0 : 3);
        if (scale == 1)
            assert_int_equal(fixture_pixel(b, 40 + (i & 4 ? WHOLE_WIDTH - 1 - LEFT : LEFT),
                                           45 + (i & 8 ? TOP : WHOLE_HEIGHT - 1 - TOP)),
                             noise(0, 0));
        fixture_destroy(a);
        fixture_destroy(b);
    }
}

static uint32_t green_among_others(int x, int y) {
    return x >= 7 && x < 27 && y >= 7 && y < 27 ? 0xff00ff00 : NEIGHBOUR;
}
static uint32_t green_dot(int x, int y) { return hypot(x - 20, y - 20) < 15 ? 0xff00ff00 : 0; }

TEST(test_edges_take_no_colour_from_a_neighbour_or_from_transparent_pixels) {
    for (int i = 0; i < 16; i++) {
        render_fixture *f = fixture_create(120, 120, 256);
        sc_picture picture = fixture_add_image(f, 40, 40, i % 2 ? green_dot : green_among_others);
        if (i % 2 == 0) picture = (sc_picture){picture.asset, 7, 7, 20, 20, 0, 0, 0, 20, 20, .finest = 0};
        pose(f, picture, 0.1 + i * 0.21, i * 11 + 3, 0);
        int partial = 0;
        for (int y = 0; y < 120; y++)
            for (int x = 0; x < 120; x++) {
                uint32_t pixel = fixture_pixel(f, x, y), alpha = pixel >> 24;
                assert_int_equal(pixel, alpha << 24 | alpha << 8);
                partial += alpha > 0 && alpha < 255;
            }
        assert_true(partial > 0);
        fixture_destroy(f);
    }
}

static uint32_t chequers(int x, int y) { return (x + y) % 2 ? UINT32_MAX : 0xff000000; }

TEST(test_fine_detail_drawn_small_is_an_even_grey) {
    render_fixture *f = fixture_create(120, 120, 2048);
    pose(f, fixture_add_image(f, 1100, 900, chequers), 0.093, 0, 0);
    for (int y = 30; y < 90; y++)
        for (int x = 20; x < 100; x++) assert_in_range(fixture_pixel(f, x, y) & 255, 126, 129);
    fixture_destroy(f);
}

static uint32_t thirds(int x, int y) { return y < 0 ? 0 : 0xff000000 | 0xff << 8 * (x / 20); }

TEST(test_fit_letterboxes_or_crops_about_the_centre) {
    for (sc_fit fit = SC_FIT_STRETCH; fit <= SC_FIT_COVER; fit++) {
        render_fixture *f = fixture_create(100, 100, 256);
        uint32_t slot = fixture_add_sprite(f, fixture_add_image(f, 60, 20, thirds), fit, 50, 50);
        sc_node_table_set(&f->table, slot, SC_HEIGHT, 60);
        fixture_paint(f);
        assert_float_equal(fixture_ink(f), fit == SC_FIT_CONTAIN ? 1200 : 3600, 0);
        assert_int_equal(fixture_pixel(f, 25, 50), fit == SC_FIT_COVER ? 0xff00ff00 : 0xff0000ff);
        fixture_destroy(f);
    }
}

TEST(test_f20_tiles_leave_no_seam_and_only_those_that_show_are_made) {
    static const double scales[] = {0.6, 1, 3.7};
    for (int i = 0; i < 6; i++) {
        render_fixture *whole = fixture_create(120, 120, 2048), *tiled = fixture_create(120, 120, 256);
        pose(whole, fixture_add_image(whole, 1000, 1000, noise), scales[i / 2], i % 2 * 31, 0);
        pose(tiled, fixture_add_image(tiled, 1000, 1000, noise), scales[i / 2], i % 2 * 31, 0);
        assert_in_range(fixture_difference(whole, tiled), 0, 4);
        assert_float_equal(fixture_ink(tiled), 120 * 120, 0);
        assert_int_equal(sc_canvas_atlas(tiled->canvas)->made, 4); /* The image has 16 tiles. */
        fixture_destroy(whole);
        fixture_destroy(tiled);
    }
}

TEST(test_sprites_that_share_a_frame_list_are_drawn_as_if_each_had_its_own) {
    render_fixture *both[] = {fixture_create(120, 120, 256), fixture_create(120, 120, 256)};
    for (int shared = 0; shared < 2; shared++) {
        render_fixture *f = both[shared];
        sc_picture picture = fixture_add_image(f, 60, 60, noise);
        sc_random random = {4};
        for (int i = 0; i < 200; i++) {
            uint32_t slot =
                fixture_add_sprite(f, picture, SC_FIT_COVER, i % 14 * 8, sc_random_between(&random, 0, 120));
            fixture_scale(f, slot, sc_random_between(&random, 0.05, 0.6));
            if (i % 5 == 0) sc_node_table_set(&f->table, slot, SC_WIDTH, 31);
            if (shared) sc_node_table_set_content(&f->table, slot, sc_node_table_content(&f->table, 1));
        }
        fixture_paint(f);
    }
    assert_int_equal(fixture_difference(both[0], both[1]), 0);
    fixture_destroy(both[0]);
    fixture_destroy(both[1]);
}

TEST(test_a_frame_that_is_not_in_its_image_or_has_no_image_draws_nothing) {
    render_fixture *f = fixture_create(120, 120, 256);
    sc_picture outside = fixture_add_image(f, 20, 20, noise), missing = outside;
    outside.x = UINT32_MAX - 5;
    missing.asset.bytes[0] = 5;
    pose(pose(f, outside, 1, 0, 0), missing, 1, 0, 0);
    assert_float_equal(fixture_ink(f), 0, 0);
    fixture_destroy(f);
}

TEST(test_shapes_glyphs_and_small_sprites_are_one_draw_call) {
    render_fixture *f = fixture_create(100, 100, 2048);
    sc_picture pictures[] = {fixture_add_image(f, 20, 20, noise), fixture_add_image(f, 40, 40, green_dot)};
    for (int i = 0; i < 20; i++) {
        fixture_add(f, SC_ROOT, SC_KIND_CIRCLE, 5 * i, 20, 9, 9);
        fixture_add_sprite(f, pictures[i % 2], SC_FIT_STRETCH, 5 * i, 50);
        fixture_add_label(f, "Hi", 8 + i, 5 * i, 80);
    }
    assert_int_equal(fixture_paint(f).counts.draw_calls, 1);
    uint64_t made = sc_canvas_atlas(f->canvas)->made;
    fixture_paint(f);
    assert_int_equal(sc_canvas_atlas(f->canvas)->made, made);
    fixture_destroy(f);
}

TEST(test_f15_text_is_as_sharp_enlarged_as_set_at_that_size) {
    render_fixture *set = fixture_create(400, 200, 2048), *enlarged = fixture_create(400, 200, 2048);
    fixture_add_label(set, "H", 128, 200, 100);
    fixture_scale(enlarged, fixture_add_label(enlarged, "H", 16, 200, 100), 8);
    fixture_paint(set);
    fixture_paint(enlarged);
    assert_true(fixture_ink(set) > 2000);
    assert_float_equal(fixture_ink(enlarged), fixture_ink(set), 10);
    int partial = 0;
    for (int x = 0; x < 400; x++) partial += (fixture_pixel(enlarged, x, 75) >> 24) % 255 != 0;
    assert_in_range(partial, 0, 4); /* Each of two stems has two edges. */
    fixture_destroy(set);
    fixture_destroy(enlarged);
}

TEST(test_f9_text_that_zooms_for_ever_stays_bounded_and_is_sharp_again_at_rest) {
    render_fixture *f = fixture_create(160, 60, 512), *still = fixture_create(160, 60, 512);
    uint32_t label = fixture_add_label(f, "Zoom 123", 20, 80, 30);
    sc_atlas *atlas = sc_canvas_atlas(f->canvas);
    for (int frame = 0; frame < 300; frame++) {
        fixture_scale(f, label, 1.5 + sin(frame * 0.1));
        assert_int_equal(fixture_paint(f).settled, frame == 0);
    }
    assert_in_range(atlas->made, 7, 7 * 12);    /* Frames share their cells. */
    for (int frame = 0; frame < 300; frame++) { /* The label comes to rest at a new size each time. */
        fixture_scale(f, label, 1 + frame * 0.005);
        fixture_paint(f);
        assert_true(fixture_paint(f).settled);
    }
    assert_int_equal(sc_atlas_bytes(atlas), 512 * 512 * 4);
    fixture_scale(still, fixture_add_label(still, "Zoom 123", 20, 80, 30),
                  sc_node_table_get(&f->table, label, SC_SCALE_X));
    fixture_paint(still);
    assert_int_equal(fixture_difference(f, still), 0);
    fixture_destroy(f);
    fixture_destroy(still);
}

TEST(test_a_picture_that_needs_more_than_every_page_is_still_right) {
    render_fixture *both[] = {fixture_create(300, 300, 2048), fixture_create(300, 300, 256)};
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < 100; i++)
            sc_node_table_set(&both[k]->table, fixture_add_label(both[k], "ABCDEFGHK", 40 + i * 0.2, 150, 3 * i),
                              SC_RED, i);
        fixture_paint(both[k]);
    }
    assert_int_equal(sc_atlas_bytes(sc_canvas_atlas(both[1]->canvas)), SC_MAX_PAGES * 256 * 256 * 4);
    assert_int_equal(fixture_difference(both[0], both[1]), 0);
    fixture_destroy(both[0]);
    fixture_destroy(both[1]);
}

TEST(test_f20_a_huge_glyph_and_a_long_ticker_cost_only_what_shows) {
    render_fixture *f = fixture_create(200, 100, 2048);
    uint32_t label = fixture_add_label(f, "|", 40000, 100, 50);
    sc_node_table_set(&f->table, label, SC_ANCHOR_X, 0);
    sc_node_table_set(&f->table, label, SC_X,
                      100 - 40000 * 260.0 / SC_GLYPH_EM); /* The stem's left edge is in the middle. */
    fixture_paint(f);
    assert_float_equal(fixture_ink(f), 100 * 100, 30);
    assert_in_range(sc_canvas_atlas(f->canvas)->made, 1, 2);
    sc_node_table_set_flag(&f->table, label, SC_VISIBLE, false);
    char *ticker = sc_format("%020000d", 0);
    fixture_add_label(f, ticker, 40, 100, 50);
    free(ticker);
    assert_in_range(fixture_paint(f).counts.vertices, 4 * 7, 4 * 10);
    fixture_destroy(f);
}

TEST(test_textures_are_freed_once_unused_and_can_be_made_again) {
    render_fixture *f = fixture_create(120, 120, 2048), *fresh = fixture_create(120, 120, 2048);
    pose(f, fixture_add_image(f, 800, 800, noise), 1, 0, 0);
    pose(fresh, fixture_add_image(fresh, 800, 800, noise), 1, 0, 0);
    sc_atlas *atlas = sc_canvas_atlas(f->canvas);
    for (int i = 0; i < 3; i++) sc_atlas_sweep(atlas);
    assert_true(sc_atlas_bytes(atlas) > 0); /* The picture is still on the display. */
    sc_node_table_set_flag(&f->table, 1, SC_VISIBLE, false);
    fixture_paint(f);
    sc_atlas_sweep(atlas);
    assert_int_equal(sc_atlas_bytes(atlas), 0);
    sc_node_table_set_flag(&f->table, 1, SC_VISIBLE, true);
    fixture_paint(f);
    sc_atlas_empty(atlas);
    fixture_paint(f);
    assert_int_equal(fixture_difference(f, fresh), 0);
    fixture_destroy(f);
    fixture_destroy(fresh);
}

TEST(test_a_qr_code_has_its_margin_and_its_first_bit_at_the_top_left) {
    render_fixture *f = fixture_create(33, 33, 256);
    sc_resource *code = sc_resource_create(SC_RESOURCE_QR);
    code->qr = (sc_qr){3, sc_copy("\xc0\x80", 2)};
    sc_node_table_set_content(&f->table, fixture_add(f, SC_ROOT, SC_KIND_QR, 16.5, 16.5, 33, 33), code);
    sc_resource_release(code);
    fixture_paint(f);
    for (int y = 0; y < 33; y++)
        for (int x = 0; x < 33; x++) {
            bool dark = (y / 3 == 6 && (x / 3 == 4 || x / 3 == 5)) || (y / 3 == 4 && x / 3 == 6);
            assert_int_equal(fixture_pixel(f, x, y), dark ? 0xff000000 : UINT32_MAX);
        }
    fixture_destroy(f);
}

#define FILE_OF(text) ((sc_bytes){(const uint8_t *)(text), sizeof(text) - 1})

TEST(test_an_image_past_the_limit_is_refused_from_its_header) {
    const sc_bytes headers[] = {
        FILE_OF("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x30\0\0\0\x20\0\x08\x02\0\0\0\x53\x3e\x99\xc5\0\0\0\1IDAT"),
        FILE_OF("\xff\xd8\xff\xc0\0\x0b\x08\x20\0\x30\0\x01\x01\x11\0\xff\xda\0\x08\x01\x01\0\0\x3f\0"),
    };
    sc_error err;
    for (size_t i = 0; i < SC_COUNT(headers); i++) {
        assert_null(sc_mipmaps_decode(headers[i], 0, &err));
        assert_non_null(strstr(err.message, "12288 x 8192 pixels; the limit"));
        for (size_t size = 0; size < headers[i].size; size++)
            assert_null(sc_mipmaps_decode((sc_bytes){headers[i].data, size}, 0, &err));
    }
    assert_null(sc_mipmaps_decode(FILE_OF("%PDF-1.4"), 0, &err));
    assert_non_null(strstr(err.message, "a PDF document, not a PNG"));
}

TEST(test_the_viewers_own_font_has_every_accented_latin_letter) {
    sc_builtin_font font = {0};
    sc_resource *known = sc_builtin_font_layout(&font, "e\u00e9\u6771", 10, INFINITY, false);
    assert_int_equal(known->text.count, 3);
    const sc_placed_glyph *placed = known->text.glyphs, *box = &placed[2];
    assert_ptr_not_equal(placed[1].glyph, placed[0].glyph);
    for (int code = 0xc0; code < 0x180; code++) {
        const char text[] = {(char)(0xc0 | code >> 6), (char)(0x80 | (code & 0x3f)), '\0'};
        sc_resource *set = sc_builtin_font_layout(&font, text, 10, INFINITY, false);
        assert_int_equal(set->text.count, 1);
        for (uint32_t i = 0; i < set->text.count; i++) {
            assert_ptr_not_equal(set->text.glyphs[i].glyph, box->glyph);
            assert_true(set->text.glyphs[i].glyph->glyph.length > 0);
        }
        sc_resource_release(set);
    }
    sc_resource_release(known);
    sc_builtin_font_finish(&font);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_f19_a_frame_draws_the_same_however_it_was_packed),
        cmocka_unit_test(test_edges_take_no_colour_from_a_neighbour_or_from_transparent_pixels),
        cmocka_unit_test(test_fine_detail_drawn_small_is_an_even_grey),
        cmocka_unit_test(test_fit_letterboxes_or_crops_about_the_centre),
        cmocka_unit_test(test_f20_tiles_leave_no_seam_and_only_those_that_show_are_made),
        cmocka_unit_test(test_sprites_that_share_a_frame_list_are_drawn_as_if_each_had_its_own),
        cmocka_unit_test(test_a_frame_that_is_not_in_its_image_or_has_no_image_draws_nothing),
        cmocka_unit_test(test_shapes_glyphs_and_small_sprites_are_one_draw_call),
        cmocka_unit_test(test_f15_text_is_as_sharp_enlarged_as_set_at_that_size),
        cmocka_unit_test(test_f9_text_that_zooms_for_ever_stays_bounded_and_is_sharp_again_at_rest),
        cmocka_unit_test(test_a_picture_that_needs_more_than_every_page_is_still_right),
        cmocka_unit_test(test_f20_a_huge_glyph_and_a_long_ticker_cost_only_what_shows),
        cmocka_unit_test(test_textures_are_freed_once_unused_and_can_be_made_again),
        cmocka_unit_test(test_a_qr_code_has_its_margin_and_its_first_bit_at_the_top_left),
        cmocka_unit_test(test_an_image_past_the_limit_is_refused_from_its_header),
        cmocka_unit_test(test_the_viewers_own_font_has_every_accented_latin_letter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
