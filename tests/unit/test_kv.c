/* However a script's writes and PUTs interleave, the last one wins, in memory and in the file. */
#include <stdio.h>
#include <unistd.h>

#include "server/kv/kv.h"
#include "shared/memory.h"
#include "shared/random.h"
#include "tests/unit/unit.h"

static const char *const keys[] = {"a", "b", "c"};

static void count_answer(void *waiting, sc_kv_outcome outcome, const char *failure) {
    assert_int_not_equal(outcome, SC_KV_FAILED);
    assert_null(failure);
    --*(int *)waiting;
}

/* A value is told by its time, which is 0 for none. */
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
        sc_kv_commit(kv, keys[key], value, count_answer, waiting);
    }
    sc_buffer_release(value.text);
    if (!sc_random_below(random, 3)) sc_kv_poll(kv, 0);
}

TEST(test_the_last_write_wins) {
    char folder[] = "/tmp/scenecast-kv-XXXXXX";
    assert_non_null(mkdtemp(folder));
    int64_t expected[SC_COUNT(keys)] = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        sc_random random = {seed};
        sc_kv *kv = sc_kv_create(folder, NULL);
        assert_non_null(kv);
        assert_holds(kv, expected);
        int waiting = 0;
        for (int i = 0; i < 12; i++) write_at_random(kv, &random, expected, &waiting);
        if (seed % 2) { /* the others are closed with writes under way */
            for (; waiting; usleep(200)) sc_kv_poll(kv, 0);
            assert_holds(kv, expected);
        }
        sc_kv_destroy(kv);
        assert_int_equal(waiting, 0);
    }
    for (int history = 0; history < 2; history++) {
        char *path = sc_format("%s/store.sqlite%s", folder, history ? "-journal" : "");
        unlink(path);
        free(path);
    }
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_last_write_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
