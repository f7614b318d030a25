/* Labels, QR codes and the caches, through the content source. Files are in tests/e2e/test_content.py. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/content/cache.h"
#include "server/content/content.h"
#include "server/content/service.h"
#include "shared/memory.h"
#include "shared/random.h"
#include "tests/unit/unit.h"

#define STRING(KEY, text_)                                                                                             \
    [SC_CONTENT_##KEY] = (sc_value[]) { sc_value_string(text_) }
#define NUMBER(KEY, number_)                                                                                           \
    [SC_CONTENT_##KEY] = (sc_value[]) { sc_value_number(number_) }
#define GIVEN(...) ((const sc_value *[SC_CONTENT_KEY_COUNT]){__VA_ARGS__})
#define LABEL(...) make(*state, SC_KIND_LABEL, GIVEN(__VA_ARGS__))
#define SPRITE(...) make(*state, SC_KIND_SPRITE, GIVEN(__VA_ARGS__))

typedef struct {
    sc_content_service *service;
    sc_content *content;
    SC_ARRAY(sc_resource *) made;
    size_t files_read;
} fixture;

static void count_file(void *context, const char *path) {
    assert_non_null(strstr(path, "examples/demo/"));
    ((fixture *)context)->files_read++;
}

static int set_up(void **state) {
    fixture *f = *state = SC_NEW(fixture);
    f->service = sc_content_service_create(NULL, NULL);
    f->content = sc_content_create(&(sc_content_desc){{"examples/demo", NULL, f, count_file}, f->service});
    return 0;
}

/* The content goes first: streams hold resources for longer than it lasts. */
static int tear_down(void **state) {
    fixture *f = *state;
    sc_content_destroy(f->content);
    sc_content_service_destroy(f->service);
    for (size_t i = 0; i < f->made.count; i++) sc_resource_release(f->made.items[i]);
    free(f->made.items);
    free(f);
    return 0;
}

static sc_resource *build(sc_content *content, sc_kind kind, const sc_value *const *given) {
    const sc_content_source *source = sc_content_as_source(content);
    sc_resource *resource = NULL;
    sc_error err;
    if (!source->build(source->context, kind, NULL, given, &resource, &err)) fail_msg("%s", err.message);
    return resource;
}

static const sc_resource *make(fixture *f, sc_kind kind, const sc_value *const *given) {
    SC_PUSH(f->made, build(f->content, kind, given));
    return f->made.items[f->made.count - 1];
}

static const sc_resource *glyph_of(void **state, const char *character) {
    const sc_resource *label = LABEL(STRING(TEXT, character));
    assert_int_equal(label->text.count, 1);
    return label->text.glyphs[0].glyph;
}

/* Glyphs are listed from the left. -1 if it is not there. */
static int place_of(const sc_resource *label, const sc_resource *glyph) {
    for (uint32_t i = 0; i < label->text.count; i++)
        if (label->text.glyphs[i].glyph == glyph) return (int)i;
    return -1;
}

static double x_of(const sc_resource *label, const sc_resource *glyph) {
    assert_true(place_of(label, glyph) >= 0);
    return (double)label->text.glyphs[place_of(label, glyph)].x / SC_TEXT_UNITS;
}

/* DejaVu Sans has 2048 units to the em; its H is 1540 wide and 1493 high, and its lines are 2384 apart. */
static void test_metrics_and_outlines_are_the_fonts_own(void **state) {
    const sc_resource *label = LABEL(STRING(TEXT, "HH"), NUMBER(FONT_SIZE, 2048));
    assert_float_equal(label->width, 2 * 1540, 1);
    assert_float_equal(label->height, 2384, 1);
    const sc_glyph *h = &label->text.glyphs[0].glyph->glyph;
    int top = 0, bottom = 0;
    for (uint32_t i = 0; h->path[i] != SC_PATH_CLOSE; i += 3) {
        top = SC_MAX(top, h->path[i + 2]);
        bottom = SC_MIN(bottom, h->path[i + 2]);
    }
    assert_int_equal(top, 1493);
    assert_int_equal(bottom, 0);
    assert_ptr_equal(label->text.glyphs[1].glyph, glyph_of(state, "H"));
}

static void test_f21_arabic_is_joined_and_keeps_its_digits_in_order(void **state) {
    const sc_resource *label = LABEL(STRING(TEXT, "ببب 14:05 م"));
    assert_int_equal(place_of(label, glyph_of(state, "م")), 0);
    const char *const digits[] = {"1", "4", ":", "0", "5"};
    int first = place_of(label, glyph_of(state, "1"));
    for (int i = 0; i < 5; i++) assert_int_equal(place_of(label, glyph_of(state, digits[i])), first + i);
    assert_int_equal(label->text.count, 9);
    assert_int_equal(place_of(label, glyph_of(state, "ب")), -1); /* the form that stands alone */
}

static void test_f21_mixed_scripts_leave_no_boxes_and_share_a_baseline(void **state) {
    const sc_resource *box = glyph_of(state, "\U0010FFF0"), *label = LABEL(STRING(TEXT, "東京 Tokyo Łódź"));
    assert_true(box->glyph.length > 0);
    assert_ptr_equal(box, glyph_of(state, "\U0010FFF1"));
    assert_int_equal(label->text.count, 11);
    assert_int_equal(place_of(label, box), -1);
    assert_int_equal(label->text.glyphs[0].y, LABEL(STRING(TEXT, "x"))->text.glyphs[0].y);
}

static void test_direction(void **state) {
    const sc_resource *mark = glyph_of(state, "!");
    assert_int_equal(place_of(LABEL(STRING(TEXT, "ab!")), mark), 2);
    assert_int_equal(place_of(LABEL(STRING(TEXT, "ab!"), STRING(DIRECTION, "rtl")), mark), 0);
    assert_int_equal(place_of(LABEL(STRING(TEXT, "אב!")), mark), 0);
    assert_int_equal(place_of(LABEL(STRING(TEXT, "אב!"), STRING(DIRECTION, "ltr")), mark), 2);
}

static void test_align(void **state) {
    static const struct {
        const char *align, *direction;
        double share;
    } cases[] = {{"start", "ltr", 0}, {"start", "rtl", 1}, {"end", "ltr", 1},     {"end", "rtl", 0},
                 {"left", "rtl", 0},  {"right", "rtl", 1}, {"center", "ltr", 0.5}};
    double spare = LABEL(STRING(TEXT, "WWWW"))->width - LABEL(STRING(TEXT, "i"))->width;
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        const sc_resource *label =
            LABEL(STRING(TEXT, "WWWW\ni"), STRING(ALIGN, cases[i].align), STRING(DIRECTION, cases[i].direction));
        assert_float_equal(x_of(label, glyph_of(state, "i")), spare * cases[i].share, 0.02);
    }
}

static void test_overflow(void **state) {
    const char *text = "one two three four";
    const sc_resource *whole = LABEL(STRING(TEXT, text));
    double limit = whole->width * 0.7;
    const sc_resource *wrapped = LABEL(STRING(TEXT, text), NUMBER(MAX_WIDTH, limit));
    assert_float_equal(wrapped->height, 2 * whole->height, 1e-3);
    assert_true(wrapped->width <= limit);
    assert_int_equal(wrapped->text.count, whole->text.count);

    const sc_resource *cut = LABEL(STRING(TEXT, text), NUMBER(MAX_WIDTH, limit), STRING(OVERFLOW, "ellipsis"));
    assert_true(cut->height == whole->height && cut->width <= limit);
    assert_int_equal(place_of(cut, glyph_of(state, "…")), cut->text.count - 1);

    const sc_resource *shrunk = LABEL(STRING(TEXT, text), NUMBER(MAX_WIDTH, limit), STRING(OVERFLOW, "shrink"));
    assert_true(shrunk->width == limit);
    assert_float_equal(shrunk->text.size, 0.7 * whole->text.size, 1e-3);

    assert_true(LABEL(STRING(TEXT, text), NUMBER(MAX_WIDTH, whole->width))->height == whole->height);
    assert_true(LABEL(STRING(TEXT, "Donaudampfschiff"), NUMBER(MAX_WIDTH, 100))->width <= 100);
}

static void test_text_is_never_markup_and_line_ends_are_alike(void **state) {
    assert_int_equal(LABEL(STRING(TEXT, "<b>&amp;</b>"))->text.count, 12);
    const sc_resource *plain = LABEL(STRING(TEXT, "a\nb")), *windows = LABEL(STRING(TEXT, "\uFEFFa\r\nb"));
    assert_true(windows->text.count == 2 && windows->width == plain->width && windows->height == plain->height);
}

static void test_a_letter_takes_only_so_many_marks(void **state) {
    sc_buffer *text = sc_buffer_create(0);
    for (int i = 0; i < 20000; i++) sc_buffer_printf(text, "%s\u0301", i % 10000 ? "" : "x");
    const sc_resource *label = LABEL(STRING(TEXT, (const char *)text->data));
    assert_int_equal(label->text.count, 2 * (1 + 30));
    assert_string_equal(label->text.text, (const char *)text->data);
    sc_buffer_release(text);
}

/* A max_width sends a text through Pango's whole layout, which short cuts must agree with. */
static void test_a_plain_line_is_set_like_any_other(void **state) {
    static const char *const fonts[] = {"", "DejaVu Serif Bold", "Droid Sans Fallback"};
    static const char often[] = "AVTofil.1 ";
    sc_random random = {1};
    for (int round = 0; round < 300; round++) {
        char text[40] = {0};
        for (int i = 0; i < round % 40; i++)
            text[i] = (char)(round % 2 ? ' ' + (int)sc_random_below(&random, 95) : often[sc_random_below(&random, 10)]);
        const sc_resource *plain = LABEL(STRING(TEXT, text), STRING(FONT, fonts[round % 3]));
        const sc_resource *full = LABEL(STRING(TEXT, text), STRING(FONT, fonts[round % 3]), NUMBER(MAX_WIDTH, 1e5));
        assert_true(plain->width == full->width && plain->height == full->height);
        assert_int_equal(plain->text.count, full->text.count);
        assert_memory_equal(plain->text.glyphs, full->text.glyphs, plain->text.count * sizeof(sc_placed_glyph));
    }
}

static void test_f9_a_changing_score_leaves_little_behind(void **state) {
    enum { CHANGES = 12000 };
    fixture *f = *state;
    const sc_resource *mark = glyph_of(state, "#");
    for (int i = 0; i < CHANGES; i++) {
        char text[16];
        snprintf(text, sizeof text, "#%d", i);
        sc_resource_release(build(f->content, SC_KIND_LABEL, GIVEN(STRING(TEXT, text))));
    }
    assert_true(mark->references < CHANGES / 2); /* each text that is still held has one */
}

TEST(test_a_cache_keeps_what_is_in_use_and_bounds_the_rest) {
    sc_cache cache = {.spare_bytes = 10000};
    sc_resource *used = sc_resource_create(SC_RESOURCE_GLYPH);
    sc_cache_add(&cache, (sc_bytes){(const uint8_t *)"u", 1}, sc_resource_retain(used), 100);
    for (int i = 0; i < 1000; i++) {
        sc_cache_add(&cache, (sc_bytes){(uint8_t *)&i, sizeof i}, sc_resource_create(SC_RESOURCE_GLYPH), 100);
        assert_true(cache.bytes < 12000);
    }
    assert_ptr_equal(sc_cache_find(&cache, (sc_bytes){(const uint8_t *)"u", 1}), used);
    sc_cache_finish(&cache);
    assert_int_equal(used->references, 1);
    sc_resource_release(used);
}

static void test_sprites_share_a_frame_list_and_a_file_is_read_once(void **state) {
    fixture *f = *state;
    size_t before = f->files_read, count;
    const sc_resource *frame_list = SPRITE(STRING(IMAGE, "fish.png"));
    assert_ptr_equal(frame_list, SPRITE(STRING(IMAGE, "fish.png")));
    assert_ptr_not_equal(frame_list, SPRITE(STRING(IMAGE, "./fish.png"), STRING(FIT, "cover")));
    assert_int_equal(f->files_read, before + 1);

    const sc_image_frame *frame = sc_image_store_find(f->service->images, frame_list->frame_list.pictures[0].asset, 0);
    sc_asset_id id = sc_asset_id_of(frame->full.file.memory->data, frame->full.file.size);
    assert_memory_equal(&id, &frame_list->frame_list.pictures[0].asset, sizeof id);
    assert_null(sc_image_store_find(f->service->images, (sc_asset_id){{1}}, 0));

    const char *const paths[] = {"fish.png", "koi.json", "koi.webp", "FISH.png"};
    for (size_t i = 0; i < SC_COUNT(paths); i++) assert_true(sc_content_preload(f->content, paths[i], NULL));
    assert_memory_equal(sc_content_preloads(f->content, &count), &id, sizeof id);
    assert_int_equal(count, 2);

    before = f->files_read;
    assert_false(sc_content_preload(f->content, "not-there-yet.png", NULL));
    assert_int_equal(f->files_read, before + 1);
}

static bool dark(const sc_qr *qr, uint32_t x, uint32_t y) {
    return qr->bits[(y * qr->side + x) / 8] >> (7 - (y * qr->side + x) % 8) & 1;
}

TEST(test_qr) {
    sc_resource *code = sc_qr_create("http://192.168.1.20:7420/", NULL);
    assert_int_equal(code->qr.side, 25);
    const uint32_t finders[][2] = {{0, 0}, {18, 0}, {0, 18}};
    for (int i = 0; i < 3 * 49; i++) {
        int x = i % 7, y = i / 7 % 7, ring = SC_MAX(abs(x - 3), abs(y - 3));
        assert_int_equal(dark(&code->qr, finders[i / 49][0] + x, finders[i / 49][1] + y), ring != 2);
    }
    sc_resource_release(code);

    char text[2955] = {0};
    code = sc_qr_create(memset(text, 'x', 2953), NULL);
    assert_int_equal(code->qr.side, 177);
    sc_resource_release(code);
    sc_error err;
    assert_null(sc_qr_create(memset(text, 'x', 2954), &err));
    assert_non_null(strstr(err.message, "2953 bytes"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_metrics_and_outlines_are_the_fonts_own),
        cmocka_unit_test(test_f21_arabic_is_joined_and_keeps_its_digits_in_order),
        cmocka_unit_test(test_f21_mixed_scripts_leave_no_boxes_and_share_a_baseline),
        cmocka_unit_test(test_direction),
        cmocka_unit_test(test_align),
        cmocka_unit_test(test_overflow),
        cmocka_unit_test(test_text_is_never_markup_and_line_ends_are_alike),
        cmocka_unit_test(test_a_letter_takes_only_so_many_marks),
        cmocka_unit_test(test_a_plain_line_is_set_like_any_other),
        cmocka_unit_test(test_f9_a_changing_score_leaves_little_behind),
        cmocka_unit_test(test_a_cache_keeps_what_is_in_use_and_bounds_the_rest),
        cmocka_unit_test(test_sprites_share_a_frame_list_and_a_file_is_read_once),
        cmocka_unit_test(test_qr),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
