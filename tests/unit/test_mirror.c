/* These tests give the mirror frames that are written out as docs/protocol.md describes them. */
#include <math.h>
#include <string.h>

#include "protocol/frame.h"
#include "shared/limits.h"
#include "tests/unit/packed.h"
#include "tests/unit/stream.h"
#include "tests/unit/unit.h"

#define ASSET "'#ab000000000000000000000000000001'"
#define PICTURE "[" ASSET ", 1, 2, 3, 4, 1, 5, -6, 7, 8]"

/* This key frame has a group in slot 1, with a label in 2 and a sprite in 3. The group's x is 1, and gains 1 each
 * tick. */
#define KEY                                                                                                            \
    "[34, 7, 10, [1, 1, [0, 0, 0, 1, 9, 9, 4]], [3, 2, 'hi', 12, [1, 64, 8, 1, 32, 0]], [2, 3, 1, [" PICTURE "]],"     \
    "[17, 1, 0, 0, 5, 0, 4], [18, 1, 0, 0, 1, 0, 1, 0, 2, 0, 1, 0, -1], [21, 1, 'group'], [22, 2, 2, 0, 3],"           \
    "[32, 0, -31, 16352], [36, 1, 8192, 0, 32800]]"

static void take(sc_mirror *mirror, sc_buffer *frame) {
    stream_apply(mirror, frame);
    sc_buffer_release(frame);
}

static sc_mirror *keyed(void) {
    sc_mirror *mirror = sc_mirror_create();
    take(mirror, packed(KEY));
    return mirror;
}

static double units(sc_mirror *mirror, uint32_t slot, sc_channel channel) {
    return sc_node_table_get(sc_mirror_table(mirror), slot, channel) * sc_channels[channel].units;
}

TEST(test_a_key_frame_builds_the_tree_and_its_contents) {
    sc_mirror *mirror = keyed();
    sc_node_table *table = sc_mirror_table(mirror);
    assert_int_equal(sc_mirror_stream(mirror), 7);
    assert_int_equal(sc_mirror_tick(mirror), 10);
    assert_int_equal(sc_node_table_find(table, SC_ROOT, SC_ROOT, "group"), 1);
    assert_int_equal(sc_node_table_first_child(table, 1), 3); /* Slot 3 arrived before slot 2. */
    assert_true(sc_node_table_get(table, 1, SC_X) == 1 && sc_node_table_get(table, SC_ROOT, SC_RED) == 255);
    const sc_text *text = &sc_node_table_content(table, 2)->text;
    assert_string_equal(text->text, "hi");
    assert_true(text->count == 2 && text->glyphs[1].x == 96 && text->glyphs[1].y == 8);
    assert_int_equal(text->glyphs[1].glyph->glyph.length, 7);
    const sc_frame_list *frame_list = &sc_node_table_content(table, 3)->frame_list;
    assert_true(frame_list->fit == SC_FIT_CONTAIN && frame_list->pictures[0].top == -6 &&
                frame_list->pictures[0].whole_height == 8);
    /* This hash was worked out in Python from the manual's table. */
    assert_int_equal(sc_mirror_hash(mirror), 0x21be9183u);
    sc_mirror_destroy(mirror);
}

TEST(test_fixes_follow_the_three_cases) {
    /* Each row has a motion list for slot 1's y, or none, and P after it. */
    static const struct {
        const char *section;
        double p;
    } ticks[] = {
        {"[42, 3, -20]", 1024}, /* u = 4 from rest: a sharp turn, so V = 1024 */
        {"0", 2048},
        {"[42, 3, -23]", 2560}, /* e = -512, m = 0, n = 2: V = 768 */
        {"0", 3328},
        {"0", 4096},
        {"[41, 3, -20], [42, 3, -22]", 4912}, /* step 16, e = 48, n = 3, m = 2: V = 768 + 22, A = 6 */
        {"0", 5708},
        {"[43, 0, -31, -29]", 6508}, /* advances to 6510, then a set of -2 */
        {"0", 6508},
    };
    sc_mirror *mirror = keyed();
    for (size_t i = 0; i < SC_COUNT(ticks); i++) {
        take(mirror, packed("[35, 7, %zu, 1, %s]", 11 + i, ticks[i].section));
        assert_float_equal(units(mirror, 1, SC_Y), ticks[i].p, 0);
    }
    assert_float_equal(units(mirror, 1, SC_X), 10 * 8192, 0);
    sc_mirror_destroy(mirror);
}

TEST(test_a_parabola_is_followed_for_long_with_no_word_from_the_server) {
    sc_mirror *mirror = sc_mirror_create();
    take(mirror, packed("[34, 7, 0, [52, 0, -2000000000, 1234567, 32768]]"));
    uint32_t p = 0, v = (uint32_t)-2000000000;
    for (int tick = 1; tick <= 1000; tick++) {
        take(mirror, packed("[35, 7, %d, 1]", tick));
        sc_mirror_blend(mirror, 0);
        assert_int_equal((uint32_t)llround(units(mirror, SC_ROOT, SC_ROTATION)), p);
        sc_mirror_blend(mirror, 1);
        assert_int_equal((uint32_t)llround(units(mirror, SC_ROOT, SC_ROTATION)), p += v += 1234567);
    }
    sc_mirror_destroy(mirror);
}

static void reference_fix(int64_t state[5], uint32_t u, unsigned shift) {
    int64_t e = (int32_t)(uint32_t)((((int64_t)u >> 1) + 2) * (INT64_C(1) << shift) * (u & 1 ? -1 : 1));
    int64_t n = state[3], m = state[4];
    bool sharp = u >= 4 && n > 2;
    state[0] += e;
    state[1] += sharp ? e : !m ? e / n : e * (2 * n + m - 1) / (n * (n + m));
    state[2] += sharp || !m ? 0 : 2 * e / (n * (n + m));
    state[3] = 0;
    state[4] = sharp ? 0 : n;
}

TEST(test_the_branchless_fix_is_the_manuals_formula) {
    static const uint32_t us[] = {0, 1, 2, 3, 4, 5, 250, 1000001, 0x7ffffffe, UINT32_MAX - 1, UINT32_MAX};
    for (uint32_t n = 1; n <= 32; n++)
        for (uint32_t m = 0; m <= 32; m++)
            for (unsigned shift = 0; shift <= SC_MAX_SHIFT; shift += 3)
                for (size_t i = 0; i < SC_COUNT(us); i++) {
                    int64_t want[5] = {INT32_MAX, -5, 7, n, m};
                    sc_predictor got = {INT32_MAX, (uint32_t)-5, 7, n | m << 6 | shift << 12};
                    reference_fix(want, us[i], shift);
                    sc_predictor_fix(&got, us[i]);
                    assert_true(got.p == (uint32_t)want[0] && got.v == (uint32_t)want[1] && got.a == (uint32_t)want[2]);
                    assert_int_equal(got.timing, want[4] << 6 | shift << 12);
                }
}

TEST(test_blending_glides_through_sets_but_not_jumps) {
    sc_mirror *mirror = keyed();
    /* y is set to 100 units and rotation jumps to just short of its wrap; opacity overshoots. */
    take(mirror, packed("[35, 7, 11, 1, [43, 0, -31, 168], [48, 0, -31, 4294967162], [75, 0, -31, 2000]]"));
    sc_mirror_blend(mirror, 0.25);
    assert_float_equal(units(mirror, 1, SC_X), 1.25 * 8192, 0);
    assert_float_equal(units(mirror, 1, SC_Y), 25, 0);
    assert_true(fabs(units(mirror, 1, SC_ROTATION) - (INT32_MAX - 50.0)) < 0.01);
    assert_float_equal(sc_node_table_get(sc_mirror_table(mirror), 1, SC_OPACITY), 255, 0);

    take(mirror, packed("[35, 7, 12, 1, [35, 0, -31, -32], [51, 0, -31, 368]]"));
    sc_mirror_blend(mirror, 0.5);
    assert_float_equal(units(mirror, 1, SC_Y), 100, 0);
    double turned = sc_node_table_get(sc_mirror_table(mirror), 1, SC_ROTATION) -
                    (INT32_MAX - 50.0) / sc_channels[SC_ROTATION].units;
    assert_true(fabs(remainder(turned, 360) * sc_channels[SC_ROTATION].units - 100) < 0.01);
    assert_true(sc_mirror_moving(mirror));

    take(mirror, packed("[35, 7, 500, 488]"));
    assert_false(sc_mirror_moving(mirror));
    assert_float_equal(units(mirror, 1, SC_X), 3 * 8192, 0);
    sc_mirror_destroy(mirror);
}

TEST(test_the_format_can_grow) {
    sc_mirror *mirror = keyed();
    sc_node_table *table = sc_mirror_table(mirror);
    take(mirror,
         packed("[35.0, 7, 11, 1, {'new': 1}, 'text', [], ['x'], [-1, [[1]]], [2.5], [14, 4, 'a later resource'],"
                "[2, 5, 9, [[" ASSET
                ", 0, 0, 1, 1, 0, 0, 0, 1, 1, 'more']], 'more'], [3, 6, '', 1, [4, 0, 0, 1, 7, 0]],"
                "[17, 4, 200], [31, 1, 2], [18, 4, 0, 0, 9], [19, 4, 4097], [22, 2, 6, 0, 5, 0, 4], [23, 4],"
                "[37, 'a later operation'], [536, 0, -32, 5], [43, 0.0, -31.0, -30.0]]"));
    assert_int_equal(table->slots[4].kind, SC_KIND_NODE);
    assert_true(sc_node_table_flag(table, 4, SC_VISIBLE) && !sc_node_table_flag(table, 4, SC_FILLED));
    assert_null(sc_node_table_content(table, 4));
    assert_int_equal(sc_node_table_content(table, 3)->frame_list.fit, SC_FIT_STRETCH);
    assert_true(sc_node_table_content(table, 2)->text.count == 1 &&
                sc_node_table_content(table, 2)->text.glyphs[0].x == 7);
    assert_float_equal(units(mirror, 1, SC_Y), 1, 0);

    take(mirror, packed("[35, 7, 12, 1, [22, 2, 5]]"));
    assert_null(sc_node_table_content(table, 2)); /* a label cannot show a frame list */
    sc_mirror_destroy(mirror);
}

/* Releases the frame. The mirror must then go on exactly as one that never saw it. */
static void assert_refused(sc_buffer *frame, const char *words) {
    sc_mirror *mirror = keyed(), *witness = keyed();
    sc_error err = {""};
    if (sc_mirror_apply(mirror, sc_buffer_bytes(frame), &err) || !strstr(err.message, words))
        fail_msg("wanted \"%s\", got \"%s\"", words, err.message);
    take(mirror, packed("[35, 7, 11, 1, [22, 2, 2, 0, 3]]"));
    take(witness, packed("[35, 7, 11, 1]"));
    assert_null(tables_differ(sc_mirror_table(witness), sc_mirror_table(mirror)));
    assert_true(tables_have_equal_numbers(sc_mirror_table(witness), sc_mirror_table(mirror)));
    assert_int_equal(sc_mirror_hash(mirror), sc_mirror_hash(witness));
    sc_mirror_destroy(mirror);
    sc_mirror_destroy(witness);
    sc_buffer_release(frame);
}

TEST(test_a_malformed_frame_is_explained_and_changes_nothing) {
    static const char *const heads[][2] = {
        {"[36, 7, 11]", "must start with its type"},
        {"[35, 7, 11]", "which tick it follows"},
        {"[35, 8, 11, 1]", "no key frame of its stream"},
        {"[35, 7, 12, 1]", "follows tick 11, but the mirror is at 10"},
        {"[35, 7, 10, 1]", "follows tick 9, but the mirror is at 10"},
        {"[34, 8, 11, [17, 1, 2]]", "key frame of stream 8 at tick 11: slot 1 is made but not placed"},
        {"[34, 8, 11, [34, 0, -32, 0]]", "does not belong"},
        {"[34, 8, 11, [36, 0, 0, 0, 33]]", "section 36"},
        {"[34, 8, 11, [36, 0, 0, 0, 102400]]", "section 36"},
    };
    static const char *const sections[][2] = {
        {"[16, 0]", "the root must stay"},
        {"[16, 4]", "no node in slot 4"},
        {"[16, 1, 0]", "slot 1 is removed, but its child 3 stays"},
        {"[16, 2], [18, 3, 2, 0, 1]", "no parent in slot 2"},
        {"[16, 2], [34, 0, -30, 0]", "no node in slot 2"},
        {"[17, 3, 2]", "already a node in slot 3"},
        {"[17, 2000000, 2]", "slot 2000000"},
        {"[17, 4, 256], [18, 4, 0, 0, 1]", "section 17"},
        {"[18, 1, 2, 0, 9]", "cycle"},
        {"[18, 1, 1, 0, 9]", "cycle"},
        {"[17, 4, 0, 0, 0], [18, 4, 5, 0, 9, 0, 4, 0, 1]", "cycle"},
        {"[18, 2, 0, 'high', 9]", "section 18"},
        {"[18, 2, 0, 0, -1]", "section 18"},
        {"[19, 1]", "section 19"},
        {"[5, 9, 0, 6, [1], [0]]", "section 5"},
        {"[5, 9, 0, 6, [0, 3], [0, 0]]", "section 5"},
        {"[5, 9, 0, 0, [], [[262144, 0]]]", "section 5"},
        {"[5, 9, 0, 6, [0], [0]], [15, 9, 4]", "no list of points with id 9"},
        {"[5, 9, 0, 6, [], [0]], [15, 9, 4], [15, 9, 'x']", "section 15"},
        {"[15, 1, 4]", "no list of points with id 1"},
        {"[6, 9, 0, 0, 0, 0, 0, 501, 0, 0, 255, []]", "section 6"},
        {"[7, 9, 0, 0, [0, 255]]", "section 7"},
        {"[7, 9, 0, 0, [0.5, 255, 0.25, 255]]", "section 7"},
        {"[24, 0, 8]", "the root must stay"},
        {"[19, -1, 1]", "section 19"},
        {"[20, 1, 65536]", "section 20"},
        {"[21, 1, 'a\\u0000']", "section 21"},
        {"[20, 1, 1], [19, 1, 1]", "section 19 is out of order"},
        {"[34, 3, -24], [34, 3, -24]", "section 34 is out of order"},
        {"[19, 1, 1], [4, 9, 1, '#80']", "section 4 is out of order"},
        {"[33, 5, 25]", "section 33"},
        {"[34, 11, -32]", "section 34"},
        {"[34, 0, -31]", "section 34"},
        {"[34, 0, -33, 0]", "section 34"},
        {"[34, 0, -31, 4294967264]", "section 34"},
        {"[34, 0, 2147483615, 0]", "no node in slot 2147483647"},
        {"[36, 1, 0, 0, 0]", "does not belong"},
        {"[1, 9, [5]]", "section 1"},
        {"[1, 9, [3, 0, 0]]", "section 1"},
        {"[1, 0, []]", "section 1"},
        {"[1, 4194304, []]", "section 1"},
        {"[2, 9, 0, []]", "section 2"},
        {"[2, 9, 0, [['#00', 0, 0, 1, 1, 0, 0, 0, 1, 1]]]", "section 2"},
        {"[3, 9, 'x', 12, [1, 0]]", "section 3"},
        {"[4, 9, 21, '#00']", "section 4"},
        {"[4, 2, 1, '#80'], [4, 3, 1, '#80'], [4, 3, 1, '#00'], [23, 2, 3], [35, 0, 9, 0]", "no node in slot 41"},
    };
    for (size_t i = 0; i < SC_COUNT(heads); i++) assert_refused(packed("%s", heads[i][0]), heads[i][1]);
    for (size_t i = 0; i < SC_COUNT(sections); i++)
        assert_refused(packed("[35, 7, 11, 1, %s]", sections[i][0]), sections[i][1]);
    assert_refused(from_hex("95 23 07 0b 01 dd10000000"), "cut short");
    assert_refused(from_hex("95 23 07 0b 01 93 01 09 dd10000000"), "section 1");
    assert_refused(from_hex("95 23 07 0b 01 95 12 02 00 ca7fc00000 09"), "section 18");
    assert_refused(from_hex("94 23 07 0b 01 00"), "bytes follow");
}

TEST(test_points_of_a_refused_frame_are_taken_back) {
    sc_mirror *mirror = keyed();
    take(mirror, packed("[35, 7, 11, 1, [5, 9, 0, 1, [], [131075]], [17, 4, 7], [18, 4, 0, 0, 9], [22, 4, 9]]"));
    const sc_path *path = &sc_node_table_content(sc_mirror_table(mirror), 4)->path;
    sc_buffer *bad = packed("[35, 7, 12, 1, [15, 9, 2, 2], [16, 0]]");
    assert_false(sc_mirror_apply(mirror, sc_buffer_bytes(bad), NULL));
    take(mirror, packed("[35, 7, 12, 1, [15, 9, [100001, 2]]]"));
    assert_true(path->count == 2 && path->points[0].x == 0.5 && path->points[0].y == -1);
    assert_true(path->points[1].x == 50001 && path->points[1].y == 0);
    sc_buffer_release(bad);
    sc_mirror_destroy(mirror);
}

TEST(test_the_second_hash_covers_what_the_first_leaves_out) {
    static const char *const later[] = {"[19, 1, 49]", "[8, 9, 'alt'], [27, 1, 9]", "[24, 1, 8]",
                                        "[5, 9, 0, 6, [], []]", "[192, 0, -31, -30]"};
    sc_mirror *plain = keyed();
    take(plain, packed("[35, 7, 11, 1]"));
    assert_true(sc_mirror_hash(plain) <= UINT32_MAX);
    for (size_t i = 0; i < SC_COUNT(later); i++) {
        sc_mirror *mirror = keyed();
        char *frame = sc_format("[35, 7, 11, 1, %s]", later[i]);
        take(mirror, packed(frame));
        assert_int_equal((uint32_t)sc_mirror_hash(mirror), sc_mirror_hash(plain));
        assert_int_not_equal(sc_mirror_hash(mirror) >> 32, 0);
        free(frame);
        sc_mirror_destroy(mirror);
    }
    sc_mirror_destroy(plain);
}

TEST(test_every_truncation_of_a_frame_is_refused) {
    sc_buffer *whole = packed(KEY);
    for (size_t size = 0; size < whole->size; size++) assert_refused(sc_buffer_from(whole->data, size), "frame");
    sc_buffer_release(whole);
}

/* Makes a chain under the root from slot 4 on, after placing what `first` says. */
static sc_buffer *chain(int length, const char *first) {
    sc_buffer *text = sc_buffer_create(0);
    sc_buffer_printf(text, "[35, 7, 11, 1, [17");
    for (int i = 0; i < length; i++) sc_buffer_printf(text, ", %d, 0", i ? 0 : 4);
    sc_buffer_printf(text, "], [18, %s, 0, 0, 9", first);
    for (int i = 1; i < length; i++) sc_buffer_printf(text, ", 0, %d, 0, 1", 3 + i);
    sc_buffer *frame = packed("%s]]", (char *)text->data);
    sc_buffer_release(text);
    return frame;
}

TEST(test_the_depth_of_the_tree_is_limited) {
    sc_mirror *mirror = keyed();
    take(mirror, chain(SC_MAX_DEPTH, "4"));
    assert_int_equal(sc_mirror_table(mirror)->count, 4 + SC_MAX_DEPTH);
    assert_refused(chain(SC_MAX_DEPTH + 1, "4"), "deeper than 4096");
    /* The group fits at the end of this chain, but its children do not. */
    assert_refused(chain(SC_MAX_DEPTH - 1, "1, 4098, 0, 5, 2"), "deeper than 4096");
    sc_mirror_destroy(mirror);
}

static void count_asset(void *count, sc_asset_id asset, bool has_renditions) {
    *(int *)count += !has_renditions && asset.bytes[0] == 0xab && asset.bytes[15] == 1;
}

TEST(test_images_are_reported_from_frames_and_mirrors) {
    sc_mirror *mirror = keyed();
    sc_buffer *key = packed(KEY);
    int count = 0;
    sc_frame_each_asset(sc_buffer_bytes(key), count_asset, &count);
    sc_mirror_each_asset(mirror, count_asset, &count);
    assert_int_equal(count, 2);
    take(mirror, packed("[35, 7, 11, 1, [16, 3], [23, 3]]"));
    sc_mirror_each_asset(mirror, count_asset, &count);
    assert_int_equal(count, 2);
    sc_buffer_release(key);
    sc_mirror_destroy(mirror);
}

TEST(test_f1_a_key_frame_leaves_nothing_of_the_old_stream) {
    sc_mirror *mirror = keyed();
    sc_node_table *table = sc_mirror_table(mirror);
    take(mirror, packed("[34, 1, 0]"));
    assert_ptr_equal(sc_mirror_table(mirror), table);
    assert_true(table->count == 1 && sc_mirror_stream(mirror) == 1 && !sc_mirror_moving(mirror));
    sc_mirror_destroy(mirror);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_key_frame_builds_the_tree_and_its_contents),
        cmocka_unit_test(test_fixes_follow_the_three_cases),
        cmocka_unit_test(test_a_parabola_is_followed_for_long_with_no_word_from_the_server),
        cmocka_unit_test(test_the_branchless_fix_is_the_manuals_formula),
        cmocka_unit_test(test_blending_glides_through_sets_but_not_jumps),
        cmocka_unit_test(test_the_format_can_grow),
        cmocka_unit_test(test_a_malformed_frame_is_explained_and_changes_nothing),
        cmocka_unit_test(test_points_of_a_refused_frame_are_taken_back),
        cmocka_unit_test(test_the_second_hash_covers_what_the_first_leaves_out),
        cmocka_unit_test(test_every_truncation_of_a_frame_is_refused),
        cmocka_unit_test(test_the_depth_of_the_tree_is_limited),
        cmocka_unit_test(test_images_are_reported_from_frames_and_mirrors),
        cmocka_unit_test(test_f1_a_key_frame_leaves_nothing_of_the_old_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
