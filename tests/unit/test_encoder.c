#include <math.h>
#include <string.h>

#include "protocol/encoder/catalog.h"
#include "tests/unit/packed.h"
#include "tests/unit/random_scene.h"
#include "tests/unit/stream.h"
#include "tests/unit/unit.h"

/* The fixture is a 1280 by 720 stage with a 32 by 32 rect in slot 1, and its stream. */
typedef struct {
    sc_node_table table;
    test_stream stream;
    sc_node_table *shown;
} fixture;

enum { RECT = 1 };

static uint32_t add(sc_node_table *table, uint32_t parent, sc_kind kind) {
    uint32_t slot = sc_node_table_make(table, kind);
    sc_node_table_place(table, slot, parent, 0);
    return slot;
}

static int set_up(void **state) {
    fixture *f = *state = SC_NEW(fixture);
    sc_node_table_init(&f->table);
    sc_node_table_set(&f->table, SC_ROOT, SC_WIDTH, 1280);
    sc_node_table_set(&f->table, SC_ROOT, SC_HEIGHT, 720);
    add(&f->table, SC_ROOT, SC_KIND_RECT);
    sc_node_table_set(&f->table, RECT, SC_WIDTH, 32);
    sc_node_table_set(&f->table, RECT, SC_HEIGHT, 32);
    stream_open(&f->stream, &f->table);
    f->shown = sc_mirror_table(f->stream.mirror);
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    stream_close(&f->stream);
    sc_node_table_finish(&f->table);
    free(f);
    return 0;
}

static void assert_bytes(const sc_buffer *frame, const char *json) {
    sc_buffer *wanted = packed("%s", json);
    assert_int_equal(frame->size, wanted->size);
    assert_memory_equal(frame->data, wanted->data, wanted->size);
    sc_buffer_release(wanted);
}

static void assert_delta(fixture *f, const char *json) {
    assert_true(stream_tick(&f->stream));
    assert_bytes(f->stream.frame, json);
}

static void show(fixture *f, uint32_t slot, sc_resource *content) {
    sc_node_table_set_content(&f->table, slot, content);
    sc_resource_release(content);
}

/* The key frame carries the stage's anchor and colour, and both sizes. */
#define STILL_VALUES                                                                                                   \
    "[96, 0, -32, 1048543], [104, 0, -32, 1048543],"                                                                   \
    "[112, 0, -32, 20971488, -32, 20447199], [120, 0, -32, 11796448, -32, 11272159],"                                  \
    "[128, 0, -32, 130527], [136, 0, -32, 130527], [144, 0, -32, 130527]"

TEST(test_frames_of_motion_have_their_exact_bytes) {
    fixture *f = *state;
    assert_bytes(f->stream.frame, "[34, 1, 0, [17, 1, 2], [18, 1, 0, 0, 1], " STILL_VALUES "]");
    sc_node_table_set(&f->table, RECT, SC_X, 1);
    assert_delta(f, "[35, 1, 1, 1, [33, 4, -7], [34, 5, 28]]");
    sc_node_table_set(&f->table, RECT, SC_X, 2);
    assert_delta(f, "[35, 1, 2, 1]");
    sc_encoder_key(f->stream.encoder, 2, sc_buffer_reuse(&f->stream.frame));
    assert_bytes(f->stream.frame,
                 "[34, 1, 2, [17, 1, 2], [18, 1, 0, 0, 1], [32, 0, -31, 32736], [36, 1, 8192, 0, 36865], " STILL_VALUES
                 "]");
    assert_delta(f, "[35, 1, 3, 1, [35, 0, -31, 16351]]");
}

TEST(test_frames_of_nodes_have_their_exact_bytes) {
    fixture *f = *state;
    uint32_t sprite = add(&f->table, RECT, SC_KIND_SPRITE), qr = add(&f->table, SC_ROOT, SC_KIND_QR);
    show(f, sprite, make_frame_list(1, 1));
    show(f, qr, make_qr(3, 0xf0));
    sc_node_table_set_z(&f->table, sprite, -2);
    sc_node_table_set_frame(&f->table, sprite, 3);
    sc_node_table_set_flag(&f->table, RECT, SC_CLIP, true);
    sc_node_table_set_name(&f->table, qr, "join", 4);
    assert_delta(f, "[35, 1, 1, 1, [2, 1, 1, [['#01000000000000000000000000000000', 0, 8, 30, 20, 0, 1, -2, 32, 24]]],"
                    "[4, 2, 3, '#f0f0'], [17, 2, 4, 0, 6], [18, 2, 1, -2, 4, 0, 0, 0, -1], [19, 1, 25], [20, 2, 3],"
                    "[21, 3, 'join'], [22, 2, 1, 0, 2]]");
    assert_false(stream_tick(&f->stream));
    sc_node_table_remove(&f->table, sprite);
    assert_delta(f, "[35, 1, 3, 2, [16, 2], [23, 1]]");
}

static void assert_json(sc_buffer *text, const char *wanted) {
    sc_buffer_append(text, "", 1);
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == '"') text->data[i] = '\'';
    if (!strstr((char *)text->data, wanted)) fail_msg("%s is not in %s", wanted, (char *)text->data);
    text->size = 0;
}

static void assert_json_delta(fixture *f, const char *wanted) {
    sc_buffer *out = f->stream.frame;
    sc_encoder_delta(f->stream.encoder, ++f->stream.tick, out);
    out->size = 0;
    assert_int_equal(sc_encoder_json_delta(f->stream.encoder, f->stream.tick, out), wanted != NULL);
    if (wanted) assert_json(out, wanted);
    sc_node_table_clear_changes(&f->table);
}

TEST(test_json_frames_give_absolute_values_by_name) {
    fixture *f = *state;
    sc_encoder_json_key(f->stream.encoder, 0, sc_buffer_reuse(&f->stream.frame));
    assert_json(f->stream.frame,
                "},{'id':1,'kind':'rect','parent':0,'z':0,'arrival':1,'name':null,'x':0,'y':0,'rotation':0,'scale_x':1,"
                "'scale_y':1,'opacity':255,'skew_x':0,'skew_y':0,'anchor_x':0.5,'anchor_y':0.5,'width':32,'height':32,"
                "'red':255,'green':255,'blue':255,'corner_radius':0,'stroke':0,'stroke_red':255,'stroke_green':255,"
                "'stroke_blue':255,'visible':true,'flip_x':false,'flip_y':false,'clip':false,'filled':true,'frame':0,"
                "'content':null}]}]");
    sc_encoder_json_key(f->stream.encoder, 0, f->stream.frame);
    assert_json(f->stream.frame, "['key',1,0,{'nodes':[{'id':0,'kind':'stage','parent':null,");

    sc_node_table_set(&f->table, RECT, SC_X, -100.0 / 3);
    sc_node_table_set(&f->table, RECT, SC_Y, 0.005);
    sc_node_table_set(&f->table, RECT, SC_SKEW_X, -1e-9);
    sc_node_table_set(&f->table, RECT, SC_ROTATION, 1e20);
    assert_json_delta(
        f, "['delta',1,1,{'removed':[],'nodes':[{'id':1,'x':-33.333333,'y':0.005,'rotation':1e+20,'skew_x':0}]}]");
    assert_json_delta(f, NULL);
    sc_node_table_set(&f->table, RECT, SC_X, 900);
    assert_json_delta(f, "[{'id':1,'x':900,'jump':true}]");
    sc_node_table_remove(&f->table, RECT);
    show(f, add(&f->table, SC_ROOT, SC_KIND_LABEL), make_text("a\nb", NULL, 0));
    assert_json_delta(f, "{'removed':[1],'nodes':[{'id':1,'kind':'label',");
    show(f, 1, make_text("a\tb", NULL, 0));
    assert_json_delta(f, "[{'id':1,'content':{'text':'a\\u0009b','size':24.5}}]");
    show(f, add(&f->table, SC_ROOT, SC_KIND_QR), make_qr(3, 0xc5));
    assert_json_delta(f, "'content':{'rows':['110','001','011']}}]");
    show(f, add(&f->table, SC_ROOT, SC_KIND_SPRITE), make_frame_list(2, 1));
    assert_json_delta(f, "'content':{'fit':'cover','pictures':[{'asset':'02000000000000000000000000000000','x':0,'y':8,"
                         "'width':30,'height':20,'turns':0,'left':1,'top':-2,'whole_width':32,'whole_height':24}]}}]");
}

TEST(test_a_still_stage_sends_nothing_and_needs_no_visit) {
    fixture *f = *state;
    assert_true(sc_encoder_still(f->stream.encoder));
    assert_false(sc_encoder_delta(f->stream.encoder, ++f->stream.tick, sc_buffer_reuse(&f->stream.frame)));
    assert_int_equal(f->stream.frame->size, 0);
    for (int tick = 1; tick <= 50; tick++) {
        sc_node_table_set(&f->table, RECT, SC_X, tick * 0.3);
        sc_node_table_set(&f->table, RECT, SC_OPACITY, 255 - tick);
        assert_true(stream_tick(&f->stream));
    }
    int more = 0;
    while (stream_tick(&f->stream)) more++;
    assert_int_equal(more, 4);
    assert_true(sc_encoder_still(f->stream.encoder));
    assert_true(sc_node_table_get(f->shown, RECT, SC_X) == 15 && sc_node_table_get(f->shown, RECT, SC_OPACITY) == 205);
}

/* Ends the tick, and says whether the channel is at its new value from the tick's very start. */
static bool jumps_to(fixture *f, uint32_t slot, sc_channel channel, double value) {
    sc_node_table_set(&f->table, slot, channel, value);
    stream_tick(&f->stream);
    sc_mirror_blend(f->stream.mirror, 0);
    return fabs(sc_node_table_get(f->shown, slot, channel) - value) < 0.25;
}

TEST(test_a_move_of_more_than_a_quarter_of_the_shorter_side_is_a_jump) {
    fixture *f = *state;
    assert_true(jumps_to(f, RECT, SC_X, 181));
    assert_false(jumps_to(f, RECT, SC_X, 2));
    sc_node_table_set(&f->table, RECT, SC_X, 2 + 170);
    assert_true(jumps_to(f, RECT, SC_Y, 70));
    sc_node_table_set(&f->table, RECT, SC_X, 2 + 170 + 125);
    assert_false(jumps_to(f, RECT, SC_Y, 70 + 125));

    uint32_t child = add(&f->table, RECT, SC_KIND_RECT);
    sc_node_table_set(&f->table, RECT, SC_SCALE_X, 10);
    sc_node_table_set(&f->table, RECT, SC_SCALE_Y, 0.1);
    stream_tick(&f->stream);
    assert_true(jumps_to(f, child, SC_X, 19));
    assert_false(jumps_to(f, child, SC_Y, 1700));
}

TEST(test_snaps_new_nodes_and_new_parents_are_not_blended) {
    fixture *f = *state;
    uint32_t other = add(&f->table, SC_ROOT, SC_KIND_LABEL);
    assert_true(jumps_to(f, other, SC_X, 10));
    assert_false(jumps_to(f, other, SC_X, 20));
    sc_node_table_note(&f->table, other, SC_CHANGE_SNAPPED);
    assert_true(jumps_to(f, other, SC_X, 30));
    sc_node_table_set_z(&f->table, other, 3);
    assert_false(jumps_to(f, other, SC_X, 40));
    sc_node_table_place(&f->table, other, RECT, 0);
    assert_true(jumps_to(f, other, SC_X, 50));

    sc_node_table_set(&f->table, other, SC_WIDTH, 80);
    sc_node_table_note(&f->table, other, SC_CHANGE_RESIZED);
    assert_false(jumps_to(f, other, SC_X, 60));
    assert_true(sc_node_table_get(f->shown, other, SC_WIDTH) == 80);
}

TEST(test_f9_rotation_turns_the_right_way_at_any_speed_and_for_ever) {
    static const double speeds[] = {0.7, 359, -20000}, starts[] = {0, 256 * 360 - 20, 3e11};
    fixture *f = *state;
    for (size_t run = 0; run < 9; run++) {
        double speed = speeds[run % 3], angle = starts[run / 3];
        sc_node_table_note(&f->table, RECT, SC_CHANGE_SNAPPED);
        jumps_to(f, RECT, SC_ROTATION, angle);
        for (int tick = 0; tick < 60; tick++) {
            jumps_to(f, RECT, SC_ROTATION, angle += speed);
            sc_mirror_blend(f->stream.mirror, 0.3);
            assert_true(fabs(remainder(sc_node_table_get(f->shown, RECT, SC_ROTATION) - (angle - 0.7 * speed), 360)) <
                        0.05);
        }
    }
}

TEST(test_values_out_of_range_are_clamped) {
    fixture *f = *state;
    for (int tick = 0; tick < 200; tick++) {
        double x = 262000 + tick * 1.37;
        jumps_to(f, RECT, SC_X, x);
        sc_mirror_blend(f->stream.mirror, 1);
        assert_true(fabs(sc_node_table_get(f->shown, RECT, SC_X) - fmin(x, 262143)) < 0.25);
    }
    sc_node_table_set(&f->table, RECT, SC_Y, -HUGE_VAL);
    sc_node_table_set(&f->table, RECT, SC_SCALE_X, NAN);
    sc_node_table_set(&f->table, RECT, SC_ROTATION, HUGE_VAL);
    for (int tick = 0; tick < 2; tick++) stream_tick(&f->stream);
    assert_true(sc_encoder_still(f->stream.encoder));
    assert_true(sc_node_table_get(f->shown, RECT, SC_Y) == -262143 &&
                sc_node_table_get(f->shown, RECT, SC_SCALE_X) == 0);
}

/* The scene is so large that stopped nodes wait to be dropped, and the predictors free their memory at the end. */
TEST(test_nodes_of_a_crowd_stop_and_start_one_by_one) {
    enum { CROWD = 1500 };
    fixture *f = *state;
    for (int i = 1; i < CROWD; i++) add(&f->table, SC_ROOT, SC_KIND_NODE);
    for (uint32_t tick = 0; tick < 300; tick++) {
        for (uint32_t slot = 1; slot <= CROWD; slot++)
            if (slot != 7 && (slot > tick / 40 || tick > 290) && (slot != 100 || tick % 3) && (slot % 9 || tick < 280))
                sc_node_table_set(&f->table, slot, SC_X, sin(tick * 0.05 + slot) * 50);
        sc_node_table_set(&f->table, 7, SC_X, tick < 3 ? tick / 3.0 : 1 / 3.0);
        stream_tick(&f->stream);
        assert_int_equal(sc_mirror_hash(f->stream.mirror), sc_encoder_hash(f->stream.encoder, f->stream.tick));
        if (tick > 3) assert_true(fabs(sc_node_table_get(f->shown, 7, SC_X) - 1 / 3.0) < 0.0001);
        if (tick % 20 == 0) assert_true(tables_corner_error(&f->table, f->shown) <= 0.25);
    }
    stream_tick(&f->stream);
    assert_true(sc_encoder_still(f->stream.encoder));
    assert_true(tables_corner_error(&f->table, f->shown) <= 0.02);
    assert_false(jumps_to(f, CROWD, SC_X, 100));
    assert_int_equal(sc_mirror_hash(f->stream.mirror), sc_encoder_hash(f->stream.encoder, f->stream.tick));
}

static size_t key_size(fixture *f) {
    sc_encoder_key(f->stream.encoder, f->stream.tick, sc_buffer_reuse(&f->stream.frame));
    return f->stream.frame->size;
}

TEST(test_f9_a_changing_label_neither_resends_glyphs_nor_leaks) {
    fixture *f = *state;
    uint32_t label = add(&f->table, SC_ROOT, SC_KIND_LABEL);
    sc_resource *digits[10];
    for (int i = 0; i < 10; i++) digits[i] = make_glyph((int16_t)i);
    for (int tick = 0; tick < 1000; tick++) {
        show(f, label, make_text("7", &digits[tick % 10], 1));
        stream_tick(&f->stream);
        if (tick >= 10) assert_in_range(f->stream.frame->size, 1, 32);
    }
    for (int i = 0; i < 10; i++) sc_resource_release(digits[i]);

    size_t full = 0;
    for (int tick = 1; tick <= 4 * SC_IDLE_GLYPHS; tick++) {
        sc_resource *glyph = make_glyph(1000);
        show(f, label, make_text("字", &glyph, 1));
        sc_resource_release(glyph);
        stream_tick(&f->stream);
        if (tick == 2 * SC_IDLE_GLYPHS) full = key_size(f);
    }
    assert_in_range(key_size(f), full - 8, full + 8);
    assert_null(tables_differ(&f->table, f->shown));
}

TEST(test_only_a_new_image_moves_the_image_tick) {
    fixture *f = *state;
    uint64_t tick;
    assert_false(sc_encoder_image_tick(f->stream.encoder, &tick));
    uint32_t sprite = add(&f->table, SC_ROOT, SC_KIND_SPRITE);
    for (uint32_t frames = 1; frames <= 3; frames++) {
        show(f, sprite, make_frame_list(1, frames));
        stream_tick(&f->stream);
        assert_true(sc_encoder_image_tick(f->stream.encoder, &tick) && tick == 1);
    }
    show(f, sprite, make_frame_list(2, 1));
    stream_tick(&f->stream);
    assert_true(sc_encoder_image_tick(f->stream.encoder, &tick) && tick == 4);
    sc_node_table_remove(&f->table, sprite);
    stream_tick(&f->stream);
    assert_false(sc_encoder_image_tick(f->stream.encoder, &tick));
}

TEST(test_a_resource_that_changes_hands_is_not_sent_again) {
    fixture *f = *state;
    sc_resource *frame_list = make_frame_list(1, 1);
    show(f, add(&f->table, SC_ROOT, SC_KIND_SPRITE), sc_resource_retain(frame_list));
    stream_tick(&f->stream);
    sc_node_table_remove(&f->table, 2);
    show(f, add(&f->table, SC_ROOT, SC_KIND_SPRITE), frame_list);
    assert_delta(f, "[35, 1, 2, 1, [16, 2], [17, 2, 4], [18, 2, 0, 0, 3], [22, 2, 1]]");
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(test_frames_of_motion_have_their_exact_bytes),
        WITH_FIXTURE(test_frames_of_nodes_have_their_exact_bytes),
        WITH_FIXTURE(test_json_frames_give_absolute_values_by_name),
        WITH_FIXTURE(test_a_still_stage_sends_nothing_and_needs_no_visit),
        WITH_FIXTURE(test_a_move_of_more_than_a_quarter_of_the_shorter_side_is_a_jump),
        WITH_FIXTURE(test_snaps_new_nodes_and_new_parents_are_not_blended),
        WITH_FIXTURE(test_f9_rotation_turns_the_right_way_at_any_speed_and_for_ever),
        WITH_FIXTURE(test_values_out_of_range_are_clamped),
        WITH_FIXTURE(test_nodes_of_a_crowd_stop_and_start_one_by_one),
        WITH_FIXTURE(test_f9_a_changing_label_neither_resends_glyphs_nor_leaks),
        WITH_FIXTURE(test_only_a_new_image_moves_the_image_tick),
        WITH_FIXTURE(test_a_resource_that_changes_hands_is_not_sent_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
