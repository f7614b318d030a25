/* server/net sending one frame to many clients on loopback, against a plain send() loop over as many sockets. The
 * clients' own reading and writing is left out of both figures. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "server/net/net.h"
#include "shared/clock.h"
#include "shared/memory.h"
#include "tests/bench/bench.h"
#include "tests/unit/loopback.h"

enum { FEW = 1000, MANY = 2500, FRAME_BYTES = 500, HEADER_BYTES = 4, ROUNDS = 121, HZ = 60, ACKS_PER_S = 4 };

typedef struct {
    sc_net *net;
    sc_connection_id ids[MANY];
    int clients[MANY];
    size_t count, acks;
    int plain_senders[FEW], plain_clients[FEW];
} crowd;

static void on_event(void *context, const sc_connection_event *event) {
    crowd *c = context;
    must(event->type != SC_CONNECTION_CLOSED, "keep the clients");
    if (event->type == SC_CONNECTION_OPENED) c->ids[c->count++] = event->connection;
    c->acks += event->type == SC_CONNECTION_MESSAGE;
}

static void join(crowd *c, size_t total) {
    int port = (int)strtol(strrchr(sc_net_url(c->net), ':') + 1, NULL, 10);
    for (size_t i = c->count; i < total; i++) {
        char answer[1024];
        c->clients[i] = loopback_ask_for_websocket(port);
        for (int64_t end_us = sc_clock_monotonic_us() + 10000000; c->count == i; sc_net_serve(c->net, 0))
            must(sc_clock_monotonic_us() < end_us, "join");
        must(recv(c->clients[i], answer, sizeof answer, 0) > 0, "read the handshake");
    }
}

static void open_plain_sockets(crowd *c) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    must(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0, "listen");
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    for (size_t i = 0; i < FEW; i++) {
        c->plain_clients[i] = loopback_connect(ntohs(address.sin_port));
        c->plain_senders[i] = accept(listener, NULL, NULL);
        setsockopt(c->plain_senders[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    close(listener);
}

static void read_frames(const int *clients, size_t count) {
    char frame[HEADER_BYTES + FRAME_BYTES];
    for (size_t i = 0; i < count; i++)
        must(recv(clients[i], frame, sizeof frame, MSG_WAITALL) == sizeof frame, "read a frame");
}

static double plain_round_ns(const crowd *c) {
    static const char frame[HEADER_BYTES + FRAME_BYTES];
    double start = bench_cpu_ns();
    for (size_t i = 0; i < FEW; i++) must(send(c->plain_senders[i], frame, sizeof frame, 0) == sizeof frame, "send");
    double spent = bench_cpu_ns() - start;
    read_frames(c->plain_clients, FEW);
    return spent;
}

static double net_round_ns(const crowd *c, sc_buffer *frame) {
    sc_port port = sc_net_port(c->net);
    double start = bench_cpu_ns();
    for (size_t i = 0; i < c->count; i++) port.send(port.context, c->ids[i], frame);
    const sc_net_counts *counts = sc_net_count(c->net);
    for (uint64_t all = counts->messages_sent + c->count; counts->messages_sent < all; sc_net_serve(c->net, 0))
        port.flush(port.context);
    double spent = bench_cpu_ns() - start;
    read_frames(c->clients, c->count);
    return spent;
}

/* One tick's worth, each with a turn of the loop to itself, which is the worst case. */
static double acks_ns(crowd *c, int round) {
    static const uint8_t ack[] = {0x82, 0x83, 0, 0, 0, 0, 0x92, 0x03, 0x01};
    double spent = 0;
    for (size_t i = (size_t)round % (HZ / ACKS_PER_S); i < c->count; i += HZ / ACKS_PER_S) {
        size_t before = c->acks;
        must(send(c->clients[i], ack, sizeof ack, 0) > 0, "acknowledge");
        double start = bench_cpu_ns();
        while (c->acks == before) sc_net_serve(c->net, 0);
        spent += bench_cpu_ns() - start;
    }
    return spent;
}

int main(void) {
    crowd *c = SC_NEW(crowd);
    sc_error err;
    c->net = sc_net_create(&(sc_net_desc){.max_clients = MANY + FEW}, &err);
    must(c->net, err.message);
    sc_net_on_connection(c->net, on_event, c);
    sc_buffer *frame = sc_buffer_from((uint8_t[FRAME_BYTES]){0}, FRAME_BYTES);
    size_t heap = bench_heap_bytes();

    join(c, FEW);
    open_plain_sockets(c);
    double ours[ROUNDS], plain[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = net_round_ns(c, frame);
        plain[round] = plain_round_ns(c);
    }
    bench_print((bench_row){"CPU per frame sent, 1,000 clients", "µs", bench_median(ours, ROUNDS) / FEW / 1e3,
                            "plain send() loop", bench_median(plain, ROUNDS) / FEW / 1e3, .at_most = 1.5});

    join(c, MANY);
    for (int round = 0; round < ROUNDS; round++) ours[round] = net_round_ns(c, frame) + acks_ns(c, round);
    bench_print((bench_row){"server/net alone, 2,500 clients at 60 Hz, a write for each frame", "% of a core",
                            bench_median(ours, ROUNDS) * HZ / 1e7, .at_most = 100});
    bench_print((bench_row){"server/net alone, memory per client", "bytes",
                            .value = (double)(bench_heap_bytes() - heap) / MANY});

    for (size_t i = 0; i < MANY; i++) close(c->clients[i]);
    sc_net_destroy(c->net);
    sc_buffer_release(frame);
    free(c);
    return 0;
}
