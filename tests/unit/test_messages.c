#include <string.h>

#include "protocol/messages.h"
#include "protocol/wire.h"
#include "shared/limits.h"
#include "shared/memory.h"
#include "tests/unit/packed.h"
#include "tests/unit/unit.h"

static const sc_param params[] = {{"team", "red"}};
static const sc_finger fingers[] = {{0, 0.5, 0.1}, {-7, 1, 0}};
static const sc_stream_hash hashes[] = {{3, 0xdeadbeef}};
static const sc_asset_id assets[] = {{{0xab, [15] = 1}}};

/* Deployed clients depend on every byte of these. */
static const struct {
    sc_message message;
    const char *hex, *json;
} pinned[] = {
    {{SC_MSG_HELLO, .hello = {0}}, "92 01 80", "[\"hello\",{}]"},
    {{SC_MSG_HELLO, .hello = {"r1c1", "t", "k", "pi", "1.0", .width = 1920, 200, params, 1}},
     "92 01 88 a6'screen' a4'r1c1' a5'width' cd0780 a6'height' ccc8 a6'params' 81 a4'team' a3'red' a5'token' a1't'"
     "a3'key' a1'k' a6'device' a2'pi' a7'version' a3'1.0'",
     "[\"hello\",{\"screen\":\"r1c1\",\"width\":1920,\"height\":200,\"params\":{\"team\":\"red\"},\"token\":\"t\","
     "\"key\":\"k\",\"device\":\"pi\",\"version\":\"1.0\"}]"},
    {{SC_MSG_HELLO, .hello = {.previews = true, .control = "c"}},
     "92 01 82 a7'preview' a0 a7'control' a1'c'",
     "[\"hello\",{\"preview\":\"\",\"control\":\"c\"}]"},
    {{SC_MSG_TOUCH, .touch = {9, SC_TOUCH_MOVED, 300, 3, 4, {-8, 0, 64.5, 32}, fingers, 2}},
     "98 02 09 01 cd012c 03 04 94 f8 00 ca42810000 20 92 93 00 ca3f000000 cb3fb999999999999a 93 f9 01 00",
     "[\"touch\",9,1,300,3,4,[-8,0,64.5,32],[[0,0.5,0.1],[-7,1,0]]]"},
    {{SC_MSG_TOUCH, .touch = {.seq = 1, .phase = SC_TOUCH_CANCELLED}},
     "98 02 01 03 00 00 00 c0 90",
     "[\"touch\",1,3,0,0,0,null,[]]"},
    {{SC_MSG_PING, .ping = {1.5}}, "92 03 ca3fc00000", "[\"ping\",1.5]"},
    {{SC_MSG_ACK, .ack = {UINT64_C(1) << 32}}, "92 04 cf0000000100000000", "[\"ack\",4294967296]"},
    {{SC_MSG_STATUS, .status = {80, 60, true, 0, 59.5, 0.25, 1, 2, true}},
     "92 05 88 a5'width' 50 a6'height' 3c aa'ready_tick' 00 a3'fps' ca426e0000 a3'rtt' ca3e800000 ac'asset_errors' 01"
     "a7'desyncs' 02 a6'hidden' c3",
     "[\"status\",{\"width\":80,\"height\":60,\"ready_tick\":0,\"fps\":59.5,\"rtt\":0.25,\"asset_errors\":1,"
     "\"desyncs\":2,\"hidden\":true}]"},
    {{SC_MSG_RESYNC, .resync = {3}}, "92 06 03", "[\"resync\",3]"},
    {{SC_MSG_WELCOME, .welcome = {7, "t", "r", 60, false}},
     "92 20 85 a2'id' 07 a5'token' a1't' a2'hz' 3c a3'run' a1'r' a7'resumed' c2",
     "[\"welcome\",{\"id\":7,\"token\":\"t\",\"hz\":60,\"run\":\"r\",\"resumed\":false}]"},
    {{SC_MSG_VIEW, .view = {.tick = 5}}, "93 21 05 80", "[\"view\",5,{}]"},
    {{SC_MSG_VIEW, .view = {5, 3, 4, {0, 0, 16, 9}, 90, true, 0, true, .screen = "s", .notice = "n"}},
     "93 21 05 88 a6'stream' 03 a7'overlay' 04 a4'rect' 94 00 00 10 09 a6'rotate' 5a a5'delay' 00 ab'transparent' c3"
     "a6'screen' a1's' a6'notice' a1'n'",
     "[\"view\",5,{\"stream\":3,\"overlay\":4,\"rect\":[0,0,16,9],\"rotate\":90,\"delay\":0,\"transparent\":true,"
     "\"screen\":\"s\",\"notice\":\"n\"}]"},
    {{SC_MSG_HEARTBEAT, .heartbeat = {5, hashes, 1}},
     "93 24 05 91 92 03 cedeadbeef",
     "[\"heartbeat\",5,[[3,3735928559]]]"},
    {{SC_MSG_PONG, .pong = {2, INT64_C(34560000000000)}}, "93 25 02 cf00001f6ea0860000", "[\"pong\",2,34560000000000]"},
    {{SC_MSG_CLOCK, .clock = {5, -200}}, "93 26 05 d1ff38", "[\"clock\",5,-200]"},
    {{SC_MSG_TOUCHED, .touched = {9, 5}}, "93 27 09 05", "[\"touched\",9,5]"},
    {{SC_MSG_PRELOAD, .preload = {assets, 1}},
     "92 28 91 c410 ab000000000000000000000000000001",
     "[\"preload\",[\"ab000000000000000000000000000001\"]]"},
    {{SC_MSG_IDENTIFY, .identify = {"é\"\\\n", 3}}, "93 29 a5 c3a9225c0a 03", "[\"identify\",\"é\\\"\\\\\\n\",3]"},
    {{SC_MSG_BYE, .bye = {SC_BYE_KICKED, "go\xff"}}, "93 2a cd1068 a3'go?'", "[\"bye\",4200,\"go?\"]"},
};

typedef sc_refusal read_function(sc_reader *, sc_bytes *, sc_message *, sc_error *);

static void assert_writes(const sc_message *message, const char *hex) {
    sc_buffer *written = sc_buffer_create(0), *wanted = from_hex(hex);
    sc_message_write(written, message);
    assert_int_equal(written->size, wanted->size);
    assert_memory_equal(written->data, wanted->data, wanted->size);
    sc_buffer_release(written);
    sc_buffer_release(wanted);
}

static void assert_reads_as(read_function *read, sc_bytes bytes, const char *hex) {
    sc_reader *reader = sc_reader_create();
    sc_message message;
    sc_error err;
    if (read(reader, &bytes, &message, &err)) fail_msg("%s: %s", hex, err.message);
    assert_int_equal(bytes.size, 0);
    assert_writes(&message, hex);
    sc_reader_destroy(reader);
}

static sc_bytes text_bytes(const char *text) { return (sc_bytes){(const uint8_t *)text, strlen(text)}; }

TEST(test_every_message_has_its_exact_bytes_and_reads_back) {
    for (size_t i = 0; i < SC_COUNT(pinned); i++) {
        sc_buffer *bytes = from_hex(pinned[i].hex);
        assert_writes(&pinned[i].message, pinned[i].hex);
        assert_reads_as(pinned[i].message.type < SC_MSG_WELCOME ? sc_read_from_client : sc_read_from_server,
                        sc_buffer_bytes(bytes), pinned[i].hex);
        sc_buffer_release(bytes);
    }
}

TEST(test_every_message_has_its_exact_json_and_reads_back) {
    for (size_t i = 0; i < SC_COUNT(pinned); i++) {
        sc_buffer *text = sc_buffer_create(0);
        sc_message_write_json(text, &pinned[i].message);
        sc_buffer_append(text, "", 1);
        assert_string_equal((const char *)text->data, pinned[i].json);
        assert_reads_as(pinned[i].message.type < SC_MSG_WELCOME ? sc_read_json_from_client : sc_read_json_from_server,
                        text_bytes(pinned[i].json), pinned[i].hex);
        sc_buffer_release(text);
    }
}

static void assert_packed_reads_as(const char *json, const char *hex) {
    sc_buffer *bytes = packed("%s", json);
    assert_reads_as(sc_read_from_client, sc_buffer_bytes(bytes), hex);
    sc_buffer_release(bytes);
}

TEST(test_readers_take_what_other_libraries_and_later_versions_send) {
    assert_packed_reads_as("[4.0, 5.0, 'more', {'and': ['more']}]", "92 04 05");
    assert_packed_reads_as("[1]", "92 01 80");
    assert_packed_reads_as("[1, {'new': [1], 'screen': null, 'width': 99.6, 'params': {'a': null}}]",
                           "92 01 81 a5'width' 64");
    assert_packed_reads_as("[2, 1, 0, 0, null, null, null, [[5, 1e9, 0, 'pressure']], 0]",
                           "98 02 01 00 00 00 00 c0 91 93 05 cd0400 00");
    assert_reads_as(sc_read_json_from_client,
                    text_bytes("\xef\xbb\xbf [\"touch\", 1.0, \"ended\", 0, 0, 0, null, []]\r\n"),
                    "98 02 01 02 00 00 00 c0 90");
}

TEST(test_one_websocket_message_holds_many_and_unknown_ones_are_skipped) {
    static const sc_message_type types[] = {SC_MSG_TOUCHED, SC_MSG_UNKNOWN, SC_MSG_UNKNOWN, SC_MSG_DELTA, SC_MSG_CLOCK};
    sc_buffer *bytes =
        from_hex("93 27 09 05  93 63 81 a1'x' d40100 c70201aabb  92 04 05  95 23 03 cd012c 01 90  93 26 05 00");
    sc_reader *reader = sc_reader_create();
    sc_bytes rest = sc_buffer_bytes(bytes);
    for (size_t i = 0; i < SC_COUNT(types); i++) {
        sc_message message;
        assert_int_equal(sc_read_from_server(reader, &rest, &message, NULL), SC_ACCEPTED);
        assert_int_equal(message.type, types[i]);
        if (message.type != SC_MSG_DELTA) continue;
        assert_int_equal(message.frame.stream, 3);
        assert_int_equal(message.frame.tick, 300);
        assert_int_equal(message.frame.bytes.size, 8);
        assert_ptr_equal(message.frame.bytes.data + 8, rest.data);
    }
    assert_int_equal(rest.size, 0);
    sc_reader_destroy(reader);
    sc_buffer_release(bytes);
}

/* Releases the bytes. */
static void assert_refused(read_function *read, sc_buffer *bytes, sc_refusal refusal, const char *words) {
    sc_reader *reader = sc_reader_create();
    sc_bytes rest = sc_buffer_bytes(bytes);
    sc_message message;
    sc_error err = {""};
    sc_refusal got = read(reader, &rest, &message, &err);
    if (got != refusal || (refusal && !strstr(err.message, words)))
        fail_msg("wanted %s (%s), got %s (%s)", sc_refusal_names[refusal], words, sc_refusal_names[got], err.message);
    if (refusal) assert_int_equal(message.type, SC_MSG_UNKNOWN);
    sc_reader_destroy(reader);
    sc_buffer_release(bytes);
}

static sc_buffer *repeated(const char *head, const char *part, int count, const char *tail) {
    sc_buffer *text = sc_buffer_create(0);
    sc_buffer_printf(text, "%s", head);
    for (int i = 0; i < count; i++) sc_buffer_printf(text, part, i);
    sc_buffer_printf(text, "%s", tail);
    return text;
}

static sc_buffer *converted(sc_buffer *text, bool hex) {
    sc_buffer *bytes = hex ? from_hex((char *)text->data) : packed("%s", (char *)text->data);
    sc_buffer_release(text);
    return bytes;
}

TEST(test_bytes_that_claim_too_much_are_refused_before_anything_is_allocated) {
    static const char *const broken[] = {
        "",           "c1",       "dd10000000",     "df10000000",        "92 01 dbffffffff", "92 01 c6ffffffff",
        "92 03 cb00", "93 04 05", "92 01 81 a1'x'", "92 63 c9ffffffff01"};
    for (size_t i = 0; i < SC_COUNT(broken); i++)
        assert_refused(sc_read_from_client, from_hex(broken[i]), SC_REFUSED_SYNTAX, "not MessagePack, or is cut short");
    assert_refused(sc_read_from_client, converted(repeated("93 04 05", "91", 15, "00"), true), SC_ACCEPTED, "");
    assert_refused(sc_read_from_client, converted(repeated("93 04 05", "91", 16, "00"), true), SC_REFUSED_DEPTH,
                   "than 16");
    assert_refused(sc_read_from_client, converted(repeated("93 04 05 dc0028", "9190", 40, ""), true), SC_ACCEPTED, "");
    assert_refused(sc_read_from_client, converted(repeated("", "920405", 5462, ""), true), SC_REFUSED_SIZE,
                   "16384 bytes");
}

TEST(test_wrong_fields_are_refused_by_name) {
    static const struct {
        const char *json;
        sc_refusal refusal;
        const char *words;
    } cases[] = {
        {"5", SC_REFUSED_SHAPE, "must be an array"},
        {"[]", SC_REFUSED_SHAPE, "must be an array"},
        {"['hello', {}]", SC_REFUSED_SHAPE, "number of its type"},
        {"[1, []]", SC_REFUSED_SHAPE, "hello: its field must be a map"},
        {"[1, {'screen': 5}]", SC_REFUSED_SHAPE, "screen must be text"},
        {"[1, {'params': {'a': 1}}]", SC_REFUSED_SHAPE, "a param's value must be text"},
        {"[1, {'device': 'a\\u0000b'}]", SC_REFUSED_TEXT, "device must be UTF-8 with no NUL"},
        {"[1, {'width': 70000}]", SC_REFUSED_NUMBER, "width must be from 0 to 65535"},
        {"[2, 1, 4, 0, 0, 0, null, []]", SC_REFUSED_NUMBER, "touch: the phase must be from 0 to 3"},
        {"[2, 1, 0, 0, 0, 0, [0, 0, -1, 1], []]", SC_REFUSED_NUMBER, "a rectangle's width"},
        {"[2, 1, 0, 0, 0, 0, null, [[0.5, 0, 0]]]", SC_REFUSED_NUMBER, "a finger's id must be a whole number"},
        {"[2, 1, 0, 0, 0, 0, null, [[0, 0]]]", SC_REFUSED_SHAPE, "a finger's y must be a number"},
        {"[2, 1, 0]", SC_REFUSED_SHAPE, "the tick must be a number"},
        {"[4, -1]", SC_REFUSED_NUMBER, "ack: the tick must be from 0"},
        {"[4, 1e300]", SC_REFUSED_NUMBER, "ack: the tick must be from 0"},
        {"[5, {'hidden': 1}]", SC_REFUSED_SHAPE, "hidden must be true or false"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_refused(sc_read_from_client, packed("%s", cases[i].json), cases[i].refusal, cases[i].words);
    assert_refused(sc_read_from_client, from_hex("98 02 01 00 00 00 00 c0 91 93 00 ca7fc00000 00"), SC_REFUSED_NUMBER,
                   "a finger's x must be a finite number");
    assert_refused(sc_read_from_client, from_hex("92 03 ca7f800000"), SC_REFUSED_NUMBER, "finite");
    assert_refused(sc_read_from_client, from_hex("92 01 81 a3'key' a2 c328"), SC_REFUSED_TEXT, "key must be UTF-8");
    assert_refused(sc_read_from_server, packed("[32, {'id': 1, 'hz': 0}]"), SC_REFUSED_NUMBER,
                   "hz must be from 1 to 240");
    assert_refused(sc_read_from_server, packed("[33, 0, {'rotate': 45}]"), SC_REFUSED_NUMBER, "rotate must be");
    assert_refused(sc_read_from_server, packed("[34, 0, 0]"), SC_REFUSED_SHAPE, "stream and tick");
    assert_refused(sc_read_from_server, packed("[40, ['#00']]"), SC_REFUSED_SHAPE, "16 bytes");
}

static sc_buffer *touch_of(int count) {
    return converted(repeated("[2, 1, 0, 0, 0, 0, null, [", "[%d, 0, 0],", count - 1, "[-1, 0, 0]]]"), false);
}

TEST(test_f13_lists_have_limits) {
    assert_refused(sc_read_from_client, touch_of(SC_MAX_FINGERS), SC_ACCEPTED, "");
    assert_refused(sc_read_from_client, touch_of(1000), SC_REFUSED_SIZE, "more than 128 fingers");
    assert_refused(sc_read_from_client, converted(repeated("[1, {'params': {", "'%d': '',", 64, "'a': ''}}]"), false),
                   SC_REFUSED_SIZE, "more than 64 params");
    assert_refused(sc_read_from_client, converted(repeated("[1, {'screen': '", "s", 256, "'}]"), false),
                   SC_REFUSED_SIZE, "screen is longer than 255 bytes");
}

TEST(test_bad_json_is_refused_like_bad_bytes) {
    static const struct {
        const char *json;
        sc_refusal refusal;
        const char *words;
    } cases[] = {
        {"", SC_REFUSED_SYNTAX, "not JSON"},
        {"[\"ping\", NaN]", SC_REFUSED_SYNTAX, "not JSON"},
        {"[\"ack\", 1] [\"ack\", 2]", SC_REFUSED_SYNTAX, "not JSON"},
        {"[\"ping\", 1e999]", SC_REFUSED_NUMBER, "too large"},
        {"[\"hello\", {\"key\": \"\xc3(\"}]", SC_REFUSED_TEXT, "UTF-8"},
        {"[\"hello\", {\"key\": \"\\u0000\"}]", SC_REFUSED_TEXT, "NUL"},
        {"{\"type\": \"hello\"}", SC_REFUSED_SHAPE, "name of its type"},
        {"[\"touch\", 1, \"down\"]", SC_REFUSED_SHAPE, "began, moved, ended or cancelled"},
        {"[\"hello\", {\"key\": \"\\\"[[[[[[[[[[[[[[[[[[[[\"}]", SC_ACCEPTED, ""},
        {"[\"shout\", {}]", SC_ACCEPTED, ""},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_refused(sc_read_json_from_client, sc_buffer_from(cases[i].json, strlen(cases[i].json)), cases[i].refusal,
                       cases[i].words);
    assert_refused(sc_read_json_from_client, repeated("", "[", 10000, ""), SC_REFUSED_DEPTH, "deeper than 16");
}

TEST(test_integers_of_every_size_are_written_as_msgpack_c_writes_them) {
    for (int bit = 0; bit < 53; bit++) {
        for (int near = 0; near < 6; near++) {
            int64_t value = ((INT64_C(1) << bit) + near % 3 - 1) * (near < 3 ? 1 : -1);
            sc_buffer *written = sc_buffer_create(0), *wanted = packed("[%lld]", (long long)value);
            sc_put_array(written, 1);
            sc_put_integer(written, value);
            assert_int_equal(written->size, wanted->size);
            assert_memory_equal(written->data, wanted->data, wanted->size);
            sc_cursor cursor = sc_cursor_over(sc_buffer_bytes(written));
            sc_list list = sc_list_open(&cursor);
            assert_int_equal(sc_list_integer(&list), value);
            sc_buffer_release(written);
            sc_buffer_release(wanted);
        }
    }
}

TEST(test_a_bye_code_that_is_not_known_still_says_whether_to_retry) {
    assert_int_equal(sc_bye_retry(1006), SC_RETRY_SOON);
    assert_int_equal(sc_bye_retry(4099), SC_RETRY_SOON);
    assert_int_equal(sc_bye_retry(4199), SC_RETRY_SLOWLY);
    assert_int_equal(sc_bye_retry(4299), SC_RETRY_NEVER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_message_has_its_exact_bytes_and_reads_back),
        cmocka_unit_test(test_every_message_has_its_exact_json_and_reads_back),
        cmocka_unit_test(test_readers_take_what_other_libraries_and_later_versions_send),
        cmocka_unit_test(test_one_websocket_message_holds_many_and_unknown_ones_are_skipped),
        cmocka_unit_test(test_bytes_that_claim_too_much_are_refused_before_anything_is_allocated),
        cmocka_unit_test(test_wrong_fields_are_refused_by_name),
        cmocka_unit_test(test_f13_lists_have_limits),
        cmocka_unit_test(test_bad_json_is_refused_like_bad_bytes),
        cmocka_unit_test(test_integers_of_every_size_are_written_as_msgpack_c_writes_them),
        cmocka_unit_test(test_a_bye_code_that_is_not_known_still_says_whether_to_retry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
