/* A show's fonts outlast the lookups that Pango runs on threads of its own. */
#include "server/content/fonts.h"
#include "tests/unit/unit.h"

typedef struct {
    PangoFontMap *map;
    gint has_ended;
} lookup;

/* This stands in for a lookup whose thread is slow to start, as on a busy machine. */
static gpointer end_late(gpointer pointer) {
    lookup *slow = pointer;
    g_usleep(100 * G_TIME_SPAN_MILLISECOND);
    g_atomic_int_set(&slow->has_ended, TRUE);
    g_object_unref(slow->map);
    return NULL;
}

static sc_fonts *create_used_fonts(void) {
    static const sc_folder no_folder;
    sc_error err;
    sc_fonts *fonts = sc_fonts_create(&no_folder, &err);
    assert_non_null(fonts);
    assert_non_null(sc_fonts_find(fonts, SC_DEFAULT_FONT, &err));
    return fonts;
}

TEST(test_fonts_are_not_freed_before_a_slow_lookup_ends) {
    sc_fonts *fonts = create_used_fonts();
    lookup slow = {.map = g_object_ref(pango_context_get_font_map(sc_fonts_context(fonts)))};
    GThread *thread = g_thread_new(NULL, end_late, &slow);
    sc_fonts_destroy(fonts);
    bool had_ended = g_atomic_int_get(&slow.has_ended);
    g_thread_join(thread);
    assert_true(had_ended);
}

TEST(test_freed_fonts_leave_no_map_behind) {
    sc_fonts *fonts = create_used_fonts();
    gpointer map = pango_context_get_font_map(sc_fonts_context(fonts));
    g_object_add_weak_pointer(map, &map);
    sc_fonts_destroy(fonts);
    assert_null(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_fonts_are_not_freed_before_a_slow_lookup_ends),
                                       cmocka_unit_test(test_freed_fonts_leave_no_map_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
