#include <string.h>

#include "server/engine/actions/pool.h"
#include "shared/random.h"
#include "tests/unit/unit.h"

TEST(nothing_overlaps_as_a_pool_grows_through_several_huge_pages) {
    enum { COUNT = 30000 };
    static struct {
        uint8_t *bytes;
        size_t size;
    } taken[COUNT];
    sc_pool pool = {0};
    sc_random random = {1};
    for (size_t i = 0; i < COUNT; i++) {
        taken[i].size = (size_t)SC_POOL_GRAIN * (1 + sc_random_below(&random, SC_POOL_CLASSES - 1));
        taken[i].bytes = sc_pool_take(&pool, taken[i].size);
        assert_int_equal(taken[i].bytes[0] | taken[i].bytes[taken[i].size - 1], 0);
        memset(taken[i].bytes, (int)(1 + i % 255), taken[i].size);
    }
    assert_true(pool.huge_pages.count >= 3);
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(taken[i].bytes[0], 1 + i % 255);
        assert_memory_equal(taken[i].bytes, taken[i].bytes + 1, taken[i].size - 1);
        sc_pool_give(&pool, taken[i].bytes, taken[i].size);
    }
    sc_pool_finish(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_overlaps_as_a_pool_grows_through_several_huge_pages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
