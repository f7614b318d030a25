#include "client/bot/lane.h"
#include "client/bot/tally.h"
#include "tests/unit/unit.h"

TEST(test_percentiles_are_close_and_never_flatter) {
    sc_histogram *times = SC_NEW(sc_histogram);
    assert_int_equal(sc_histogram_percentile(times, 0.99), 0);
    for (int64_t us = 1; us <= 100000; us++) sc_histogram_add(times, us);
    for (int per_mille = 1; per_mille <= 1000; per_mille++) {
        int64_t exact = 100 * per_mille;
        assert_in_range(sc_histogram_percentile(times, per_mille / 1000.0), exact, exact + exact / 256 + 1);
    }
    sc_histogram_add(times, INT64_MAX);
    sc_histogram_add(times, -5);
    assert_int_equal(sc_histogram_percentile(times, 0), 0);
    assert_int_equal(sc_histogram_percentile(times, 1), times->max_us);
    free(times);
}

TEST(test_a_lane_keeps_order_delay_and_bandwidth) {
    sc_lane lane = {0};
    sc_random random = {1};
    sc_impairment how = {.delay_us = 100000, .jitter_us = 50000, .bytes_per_s = 10000};
    for (uint8_t i = 0; i < 100; i++) sc_lane_push(&lane, &how, &random, (sc_bytes){(uint8_t[100]){i}, 100}, 0);
    int64_t now_us = 0;
    for (int i = 0; i < 100; i++) {
        assert_null(sc_lane_pop(&lane, sc_lane_due(&lane) - 1));
        now_us = SC_MAX(now_us, sc_lane_due(&lane));
        assert_in_range(now_us - (i + 1) * 10000, 100000, 150000);
        sc_buffer *message = sc_lane_pop(&lane, now_us);
        assert_int_equal(message->data[0], i);
        sc_buffer_release(message);
    }
    assert_int_equal(lane.bytes, 0);
}

TEST(test_f26_a_busy_or_stalled_generator_is_invalid) {
    sc_tally *tally = sc_tally_create();
    tally->seconds = 60;
    tally->whole_seconds = 60;
    tally->busy_seconds = 6;
    sc_tally_lag(tally, 2900000);
    assert_null(sc_tally_invalid(tally));
    tally->busy_seconds++;
    assert_non_null(sc_tally_invalid(tally));
    tally->busy_seconds = 0;
    sc_tally_lag(tally, 200000);
    assert_non_null(sc_tally_invalid(tally));
    sc_tally_destroy(tally);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_percentiles_are_close_and_never_flatter),
        cmocka_unit_test(test_a_lane_keeps_order_delay_and_bandwidth),
        cmocka_unit_test(test_f26_a_busy_or_stalled_generator_is_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
