#include "server/input/queue.h"
#include "shared/memory.h"
#include "tests/unit/unit.h"

static const sc_finger fingers[] = {{7, 0.1, 1.0 / 3}, {-2, 0.5, 2}};
static const sc_param params[] = {{"team", "rød"}};
#define BODY ((sc_bytes){(const uint8_t *)"a\0b", 3})

static sc_input touch_of(size_t count) {
    sc_msg_touch touch = {.seq = 9, .phase = SC_TOUCH_MOVED, .fingers = fingers, .count = count};
    return (sc_input){SC_INPUT_MESSAGE, .connection = {4, {SC_MSG_TOUCH, .touch = touch}}};
}

static sc_input example_of(sc_input_type type) {
    sc_msg_hello hello = {.screen = "left", .previews = true, .preview = "", .params = params, .param_count = 1};
    switch (type) {
    case SC_INPUT_HELLO: return (sc_input){type, .connection = {3, {SC_MSG_HELLO, .hello = hello}, 99, true, "::1"}};
    case SC_INPUT_MESSAGE: return touch_of(2);
    case SC_INPUT_HTTP_REQUEST: return (sc_input){type, .request = {UINT64_C(1) << 53, 5, "not \xff UTF-8", BODY}};
    case SC_INPUT_OSC_PACKET:
    case SC_INPUT_TUIO_PACKET: return (sc_input){type, .packet = {1, "", 3333, BODY}};
    case SC_INPUT_SAVED: return (sc_input){type, .saved = {8, NULL}};
    default: return (sc_input){type, .client = {12}}; /* The other variants start with a number. */
    }
}

static void every_variant_survives_a_round_trip_and_no_truncation_is_read(void **state) {
    (void)state;
    sc_reader *reader = sc_reader_create();
    for (sc_input_type type = SC_INPUT_NONE + 1; type < SC_INPUT_END; type++) {
        sc_input input = example_of(type), read;
        sc_buffer *first = sc_buffer_create(0), *second = sc_buffer_create(0);
        sc_input_write(first, &input);
        for (size_t size = 0; size < first->size; size++)
            assert_false(sc_input_read(reader, &(sc_bytes){first->data, size}, &read));
        sc_bytes rest = sc_buffer_bytes(first);
        assert_true(sc_input_read(reader, &rest, &read));
        assert_int_equal(rest.size, 0);
        assert_int_equal(read.type, type);
        assert_int_equal(read.client.id, input.client.id);
        sc_input_write(second, &read);
        assert_int_equal(second->size, first->size);
        assert_memory_equal(second->data, first->data, first->size);
        sc_buffer_release(first);
        sc_buffer_release(second);
    }
    sc_reader_destroy(reader);
}

static void the_queue_gives_back_what_was_pushed_in_order(void **state) {
    (void)state;
    sc_input_queue *queue = sc_input_queue_create();
    sc_input inputs[] = {example_of(SC_INPUT_HELLO), touch_of(2), example_of(SC_INPUT_HTTP_REQUEST),
                         example_of(SC_INPUT_SAVED)},
             input;
    for (size_t i = 0; i < SC_COUNT(inputs); i++) assert_true(sc_input_queue_push(queue, SC_QUOTA_HTTP, &inputs[i]));
    sc_input_queue_begin_batch(queue);
    assert_true(sc_input_queue_next(queue, &input));
    assert_string_equal(input.connection.peer, "::1");
    assert_true(input.connection.json && input.connection.message.hello.previews);
    assert_string_equal(input.connection.message.hello.params[0].value, "rød");
    assert_true(sc_input_queue_next(queue, &input));
    assert_memory_equal(input.connection.message.touch.fingers, fingers, sizeof fingers);
    assert_true(sc_input_queue_next(queue, &input));
    sc_input_queue_push(queue, SC_QUOTA_UNLIMITED, &(sc_input){.type = SC_INPUT_RELOAD});
    assert_string_equal(input.request.name, "not \xff UTF-8");
    assert_int_equal(input.request.body.size, 3);
    assert_memory_equal(input.request.body.data, "a\0b", 3);
    assert_true(sc_input_queue_next(queue, &input));
    assert_null(input.saved.failure);
    assert_false(sc_input_queue_next(queue, &input));
    sc_input_queue_begin_batch(queue);
    assert_true(sc_input_queue_next(queue, &input));
    assert_int_equal(input.type, SC_INPUT_RELOAD);
    sc_input_queue_destroy(queue);
}

static void a_full_quota_keeps_out_only_its_own_source(void **state) {
    (void)state;
    sc_input_queue *queue = sc_input_queue_create();
    sc_input packet = example_of(SC_INPUT_OSC_PACKET), input;
    size_t pushed = 0;
    while (sc_input_queue_push(queue, SC_QUOTA_OSC, &packet)) pushed++;
    assert_in_range(pushed, 10000, 100000);
    assert_true(sc_input_queue_push(queue, SC_QUOTA_TUIO, &packet));
    sc_input_queue_begin_batch(queue);
    assert_true(sc_input_queue_push(queue, SC_QUOTA_OSC, &packet));
    size_t read = 0;
    while (sc_input_queue_next(queue, &input)) read++;
    assert_int_equal(read, pushed + 1);
    sc_input_queue_destroy(queue);
}

static void a_replaced_input_keeps_its_place_until_it_is_taken(void **state) {
    (void)state;
    sc_input_queue *queue = sc_input_queue_create();
    sc_input small = touch_of(1), large = touch_of(2), input;
    sc_input_ticket ticket = sc_input_queue_push(queue, SC_QUOTA_CLIENTS, &small);
    sc_input_queue_push(queue, SC_QUOTA_UNLIMITED, &(sc_input){.type = SC_INPUT_RELOAD});
    assert_true(sc_input_queue_replace(queue, ticket, &large));
    assert_true(sc_input_queue_peek(queue, ticket, &input));
    assert_int_equal(input.connection.message.touch.count, 2);
    assert_true(sc_input_queue_replace(queue, ticket, &small));
    sc_input_queue_begin_batch(queue);
    assert_false(sc_input_queue_replace(queue, ticket, &large));
    assert_true(sc_input_queue_next(queue, &input));
    assert_int_equal(input.connection.message.touch.count, 1);
    assert_true(sc_input_queue_next(queue, &input));
    assert_int_equal(input.type, SC_INPUT_RELOAD);
    sc_input_queue_destroy(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_survives_a_round_trip_and_no_truncation_is_read),
        cmocka_unit_test(the_queue_gives_back_what_was_pushed_in_order),
        cmocka_unit_test(a_full_quota_keeps_out_only_its_own_source),
        cmocka_unit_test(a_replaced_input_keeps_its_place_until_it_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
