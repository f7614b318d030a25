/* However a script's writes and PUTs interleave, the last one wins, in memory and in the file. */
#include <stdio.h>
#include <unistd.h>

#include "server/kv/kv.h"
#include "shared/memory.h"
#include "shared/random.h"
#include "tests/unit/unit.h"

static const char *const keys[] = {"a", "b", "c"};

static sc_input_queue *inputs;

/* Applies the saves that have ended, as a tick does, and counts off those that were commits. */
static void apply_saves(sc_kv *kv, int *waiting) {
    sc_kv_poll(kv, 0);
    sc_input_queue_begin_batch(inputs);
    for (sc_input input; sc_input_queue_next(inputs, &input);) {
        assert_null(input.saved.failure);
        assert_int_not_equal(sc_kv_apply_saved(kv, &input, 0), SC_KV_FAILED);
        *waiting -= input.saved.id != 0;
    }
}

/* A value is identified by its time, and 0 stands for no value. */
static void assert_holds(const sc_kv *kv, const int64_t *expected) {
    for (size_t i = 0; i < SC_COUNT(keys); i++) {
        sc_kv_value value = sc_kv_get(kv, keys[i]);
        assert_int_equal(value.text ? value.written_us : 0, expected[i]);
    }
}

static void write_at_random(sc_kv *kv, sc_random *random, int64_t *expected, int *waiting) {
    size_t key = sc_random_below(random, SC_COUNT(keys));
    sc_kv_value value = {sc_random_below(random, 4) ? sc_buffer_from("1", 1) : NULL,
                         1 + sc_random_below(random, 1000000)};
    expected[key] = value.text ? value.written_us : 0;
    if (sc_random_below(random, 2)) {
        sc_kv_set(kv, keys[key], value);
    } else {
        ++*waiting;
        assert_false(sc_kv_commit(kv, keys[key], value, 1));
    }
    sc_buffer_release(value.text);
    if (!sc_random_below(random, 3)) apply_saves(kv, waiting);
}

TEST(test_the_last_write_wins) {
    char folder[] = "/tmp/scenecast-kv-XXXXXX";
    assert_non_null(mkdtemp(folder));
    int64_t expected[SC_COUNT(keys)] = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        sc_random random = {seed};
        inputs = sc_input_queue_create();
        sc_kv *kv = sc_kv_create(folder, inputs, NULL);
        assert_non_null(kv);
        assert_holds(kv, expected);
        int waiting = 0;
        for (int i = 0; i < 12; i++) write_at_random(kv, &random, expected, &waiting);
        if (seed % 2) { /* With the other seeds, the store is closed with writes under way. */
            sc_kv_wait(kv);
            apply_saves(kv, &waiting);
            assert_int_equal(waiting, 0);
            assert_holds(kv, expected);
        }
        sc_kv_destroy(kv);
        sc_input_queue_destroy(inputs);
    }
    for (int journal = 0; journal < 2; journal++) {
        char *path = sc_format("%s/store.sqlite%s", folder, journal ? "-journal" : "");
        unlink(path);
        free(path);
    }
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_last_write_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
