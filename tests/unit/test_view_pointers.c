#include "tests/unit/unit.h"

#include "client/view/pointers.h"

typedef struct {
    sc_pointers pointers;
    char log[256]; /* "b0 m0,1 e0 ": the phase and fingers of each batch, while there is room */
    size_t batches, last_count;
    sc_finger last;
} recorder;

static void record(void *context, sc_touch_phase phase, const sc_finger *fingers, size_t count) {
    recorder *r = context;
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(r->log);
        snprintf(r->log + used, sizeof r->log - used, "%c%d%s", i ? ',' : "bmec"[phase], (int)fingers[i].id,
                 i + 1 < count ? "" : " ");
    }
    r->batches++;
    r->last_count = count;
    r->last = fingers[count - 1];
}

static void start(recorder *r, int rotate) {
    *r = (recorder){.pointers = {.send = record, .context = r, .width = 200, .height = 100, .rotate = rotate}};
}

static void finger(recorder *r, Uint32 type, SDL_TouchID device, SDL_FingerID id, float x, float y) {
    sc_pointers_take(&r->pointers,
                     &(SDL_Event){.tfinger = {.type = type, .touchId = device, .fingerId = id, .x = x, .y = y}});
}

static void button(recorder *r, Uint32 type, Uint32 mouse, Uint8 which) {
    sc_pointers_take(&r->pointers,
                     &(SDL_Event){.button = {.type = type, .which = mouse, .button = which, .x = 49, .y = 9}});
}

TEST(test_moves_are_merged_but_never_pass_an_end_and_numbers_are_used_again) {
    recorder r;
    start(&r, 0);
    finger(&r, SDL_FINGERDOWN, 1, INT64_MAX, 0, 0);
    finger(&r, SDL_FINGERDOWN, 2, INT64_MAX, 0, 0); /* the same id on another device */
    for (int i = 0; i < 10; i++) finger(&r, SDL_FINGERMOTION, 1 + i % 2, INT64_MAX, 0.5f, 0.5f);
    finger(&r, SDL_FINGERUP, 1, INT64_MAX, 0, 0);
    finger(&r, SDL_FINGERUP, 1, 77, 0, 0); /* never began */
    sc_pointers_flush(&r.pointers);
    finger(&r, SDL_FINGERDOWN, 1, 5, 0, 0);
    sc_pointers_cancel(&r.pointers);
    finger(&r, SDL_FINGERUP, 1, 5, 0, 0);
    assert_string_equal(r.log, "b0 b1 m0,1 e0 b0 c0,1 ");
}

TEST(test_f13_fingers_past_the_limit_are_ignored_and_the_rest_go_on) {
    recorder r;
    start(&r, 0);
    for (int id = 0; id < 200; id++) finger(&r, SDL_FINGERDOWN, 1, id, 0, 0);
    assert_int_equal(r.batches, SC_MAX_FINGERS);
    for (int id = 0; id < 200; id++) finger(&r, SDL_FINGERMOTION, 1, id, 1, 1);
    sc_pointers_flush(&r.pointers);
    assert_int_equal(r.last_count, SC_MAX_FINGERS);
    for (int id = 0; id < 200; id++) finger(&r, SDL_FINGERUP, 1, id, 1, 1);
    assert_int_equal(r.batches, 2 * SC_MAX_FINGERS + 1);
}

TEST(test_f15_touches_turn_with_the_picture) {
    static const sc_point upright[] = {{0.25, 0.125}, {0.125, 0.75}, {0.75, 0.875}, {0.875, 0.25}};
    for (int turns = 0; turns < 4; turns++) {
        recorder r;
        start(&r, 90 * turns);
        finger(&r, SDL_FINGERDOWN, 1, 1, 0.25f, 0.125f);
        assert_true(r.last.x == upright[turns].x && r.last.y == upright[turns].y);
    }
}

TEST(test_only_the_left_button_of_a_real_mouse_touches) {
    recorder r;
    start(&r, 0);
    sc_pointers_take(&r.pointers, &(SDL_Event){.type = SDL_MOUSEMOTION});
    button(&r, SDL_MOUSEBUTTONDOWN, 0, SDL_BUTTON_RIGHT);
    button(&r, SDL_MOUSEBUTTONDOWN, SDL_TOUCH_MOUSEID, SDL_BUTTON_LEFT);
    button(&r, SDL_MOUSEBUTTONDOWN, 0, SDL_BUTTON_LEFT);
    button(&r, SDL_MOUSEBUTTONUP, 0, SDL_BUTTON_LEFT);
    assert_string_equal(r.log, "b0 e0 ");
    assert_true(r.last.x == 49.5 / 200 && r.last.y == 9.5 / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_moves_are_merged_but_never_pass_an_end_and_numbers_are_used_again),
        cmocka_unit_test(test_f13_fingers_past_the_limit_are_ignored_and_the_rest_go_on),
        cmocka_unit_test(test_f15_touches_turn_with_the_picture),
        cmocka_unit_test(test_only_the_left_button_of_a_real_mouse_touches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
