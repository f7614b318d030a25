#include "client/bot/delay_queue.h"
#include "client/bot/results.h"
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

TEST(test_a_delay_queue_keeps_order_delay_and_bandwidth) {
    sc_delay_queue queue = {0};
    sc_random random = {1};
    sc_impairment impairment = {.delay_us = 100000, .jitter_us = 50000, .bytes_per_s = 10000};
    for (uint8_t i = 0; i < 100; i++)
        sc_delay_queue_push(&queue, &impairment, &random, (sc_bytes){(uint8_t[100]){i}, 100}, 0);
    int64_t now_us = 0;
    for (int i = 0; i < 100; i++) {
        assert_null(sc_delay_queue_pop(&queue, sc_delay_queue_due(&queue) - 1));
        now_us = SC_MAX(now_us, sc_delay_queue_due(&queue));
        assert_in_range(now_us - (i + 1) * 10000, 100000, 150000);
        sc_buffer *message = sc_delay_queue_pop(&queue, now_us);
        assert_int_equal(message->data[0], i);
        sc_buffer_release(message);
    }
    assert_int_equal(queue.bytes, 0);
}

TEST(test_f26_a_busy_or_stalled_generator_is_invalid) {
    sc_bot_results *results = sc_bot_results_create();
    results->seconds = 60;
    results->whole_seconds = 60;
    results->busy_seconds = 6;
    sc_bot_results_lag(results, 2900000);
    assert_null(sc_bot_results_invalid(results));
    results->busy_seconds++;
    assert_non_null(sc_bot_results_invalid(results));
    results->busy_seconds = 0;
    sc_bot_results_lag(results, 200000);
    assert_non_null(sc_bot_results_invalid(results));
    sc_bot_results_destroy(results);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_percentiles_are_close_and_never_flatter),
        cmocka_unit_test(test_a_delay_queue_keeps_order_delay_and_bandwidth),
        cmocka_unit_test(test_f26_a_busy_or_stalled_generator_is_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
