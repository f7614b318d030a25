/* The order in which sc_net writes to its connections, on loopback. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/net/net.h"
#include "shared/clock.h"
#include "shared/memory.h"
#include "tests/unit/loopback.h"
#include "tests/unit/unit.h"

enum { CLIENTS = 3, TIMEOUT_S = 60, LONG_PAST = 0 };

typedef struct {
    sc_net *net;
    const sc_net_counts *counts;
    sc_port port;
    sc_connection_id ids[CLIENTS];
    int sockets[CLIENTS];
    size_t opened;
} fixture;

static void on_event(void *context, const sc_connection_event *event) {
    fixture *r = context;
    if (event->type == SC_CONNECTION_OPENED) r->ids[r->opened++] = event->connection;
}

#define SERVE_UNTIL(r, condition)                                                                                      \
    for (int64_t end_us = sc_clock_monotonic_us() + TIMEOUT_S * 1000000; !(condition);) {                              \
        assert_true(sc_clock_monotonic_us() < end_us);                                                                 \
        sc_net_serve((r)->net, sc_clock_monotonic_us() + 1000);                                                        \
    }

static int set_up(void **state) {
    fixture *r = *state = SC_NEW(fixture);
    r->net = sc_net_create(&(sc_net_desc){.max_clients = CLIENTS}, NULL);
    r->counts = sc_net_count(r->net);
    r->port = sc_net_port(r->net);
    sc_net_on_connection(r->net, on_event, r);
    int port = (int)strtol(strrchr(sc_net_url(r->net), ':') + 1, NULL, 10);
    for (size_t i = 0; i < CLIENTS; i++) {
        char answer[1024];
        r->sockets[i] = loopback_ask_for_websocket(port);
        setsockopt(r->sockets[i], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){TIMEOUT_S, 0}, sizeof(struct timeval));
        SERVE_UNTIL(r, r->opened > i)
        assert_true(recv(r->sockets[i], answer, sizeof answer, 0) > 0);
    }
    return 0;
}

static int tear_down(void **state) {
    fixture *r = *state;
    for (size_t i = 0; i < CLIENTS; i++) close(r->sockets[i]);
    sc_net_destroy(r->net);
    free(r);
    return 0;
}

static void send_to_all(const fixture *r, const void *bytes, size_t size) {
    sc_buffer *buffer = sc_buffer_from(bytes, size);
    for (size_t i = 0; i < CLIENTS; i++) r->port.send(r->port.context, r->ids[i], buffer);
    sc_buffer_release(buffer);
}

static void expect_message(const fixture *r, size_t client, const char *text) {
    char got[64] = "";
    size_t size = strlen(text);
    assert_int_equal(recv(r->sockets[client], got, 2 + size, MSG_WAITALL), 2 + size);
    assert_int_equal(got[1], size);
    assert_string_equal(got + 2, text);
}

static void what_misses_a_tick_shares_the_next_write(void **state) {
    fixture *r = *state;
    send_to_all(r, "one", 3);
    assert_true(sc_net_serve(r->net, LONG_PAST));
    assert_int_equal(r->counts->deferred_writes, CLIENTS);
    assert_int_equal(r->port.backlog(r->port.context, r->ids[0]), 0);

    send_to_all(r, "two", 3);
    SERVE_UNTIL(r, r->counts->messages_sent == CLIENTS)
    for (size_t i = 0; i < CLIENTS; i++) expect_message(r, i, "onetwo");
}

static void flushes_alone_reach_everyone(void **state) {
    fixture *r = *state;
    for (size_t i = 0; i < CLIENTS; i++) {
        send_to_all(r, "x", 1);
        r->port.flush(r->port.context);
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        char head[3];
        assert_int_equal(recv(r->sockets[i], head, sizeof head, MSG_WAITALL), sizeof head);
        assert_int_equal(head[2], 'x');
    }
}

static void one_that_is_hurried_goes_ahead_and_still_gets_what_follows(void **state) {
    fixture *r = *state;
    send_to_all(r, "one", 3);
    r->port.flush_now(r->port.context, r->ids[1]);
    r->port.flush_now(r->port.context, r->ids[2]);
    assert_int_equal(r->counts->messages_sent, 2);

    send_to_all(r, "two", 3);
    SERVE_UNTIL(r, r->counts->messages_sent == 2 + CLIENTS)
    expect_message(r, 0, "onetwo");
    for (size_t i = 1; i < CLIENTS; i++) {
        expect_message(r, i, "one");
        expect_message(r, i, "two");
    }
}

static void only_a_socket_that_is_full_has_a_backlog(void **state) {
    enum { BYTES = 32 * 1024 * 1024 };
    fixture *r = *state;
    void *bytes = sc_alloc(BYTES, 1);
    send_to_all(r, bytes, BYTES);
    free(bytes);
    assert_int_equal(r->port.backlog(r->port.context, r->ids[0]), 0);
    r->port.flush(r->port.context);
    assert_in_range(r->port.backlog(r->port.context, r->ids[0]), BYTES / 2, BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(what_misses_a_tick_shares_the_next_write, set_up, tear_down),
        cmocka_unit_test_setup_teardown(flushes_alone_reach_everyone, set_up, tear_down),
        cmocka_unit_test_setup_teardown(one_that_is_hurried_goes_ahead_and_still_gets_what_follows, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_a_socket_that_is_full_has_a_backlog, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
