/* What clients, overlays, stages and a joiner add to the server's tick. The port takes each buffer and does nothing
 * with it, so the cost of sockets, which would dwarf these, does not hide them. */
#include <math.h>
#include <stdio.h>

#include "protocol/messages.h"
#include "server/app/server.h"
#include "tests/bench/bench.h"

enum { HZ = 60, ROUNDS = 15 };

typedef struct {
    sc_server *server;
    sc_connection_id clients;
    sc_connection_id stranger; /* This connection, if not 0, speaks JSON or may be refused. */
    char size[16], *args[1];
} house;

static void port_send(void *context, sc_connection_id connection, sc_buffer *buffer) {
    (void)context, (void)connection, (void)buffer;
}

static void port_flush(void *context) { (void)context; }

static void port_flush_now(void *context, sc_connection_id connection) { (void)context, (void)connection; }

static size_t port_backlog(void *context, sc_connection_id connection) {
    (void)context, (void)connection;
    return 0;
}

static void port_close(void *context, sc_connection_id connection, uint16_t code, const char *reason) {
    if (code == SC_BYE_SHUTDOWN || connection == ((house *)context)->stranger) return;
    fprintf(stderr, "a client was closed: %s\n", reason);
    exit(1);
}

static void require(bool well, const char *fault) {
    if (well) return;
    fprintf(stderr, "%s\n", fault);
    exit(1);
}

/* Runs the swarm scene, and then some more Lua. */
static void open_house(house *h, size_t nodes, const char *more) {
    *h = (house){.args = {h->size}};
    snprintf(h->size, sizeof h->size, "%zu", nodes);
    sc_error err;
    h->server = sc_server_create(
        &(sc_server_desc){.scene = {"tests/bench/swarm.lua", NULL, h->args, 1, 1},
                          .hz = HZ,
                          .port = {h, port_send, port_flush, port_flush_now, port_backlog, port_close, NULL}},
        &err);
    require(h->server && sc_script_run_text(sc_server_show(h->server)->script, "more", more, &err), err.message);
}

static void close_house(house *h) {
    const sc_counters *counters = sc_clients_counters(sc_server_clients(h->server));
    require(!counters->fanout.skips && !counters->script_errors && counters->joins == h->clients,
            "the clients were not served");
    sc_server_destroy(h->server);
}

static void say(house *h, sc_connection_id first, sc_message message) {
    sc_buffer *bytes = sc_buffer_create(0);
    sc_message_write(bytes, &message);
    sc_connection_event event = {SC_CONNECTION_MESSAGE, first, sc_server_due_us(h->server),
                                 .message = sc_buffer_bytes(bytes)};
    for (; event.connection <= h->clients; event.connection++) sc_fanout_receive(sc_server_fanout(h->server), &event);
    sc_buffer_release(bytes);
}

static void invite(house *h, size_t count) {
    sc_connection_id first = h->clients + 1;
    while (count--)
        sc_fanout_receive(sc_server_fanout(h->server),
                          &(sc_connection_event){.type = SC_CONNECTION_OPENED, .connection = ++h->clients});
    say(h, first, (sc_message){.type = SC_MSG_HELLO});
}

static double time_tick(house *h) {
    double start = bench_cpu_ns();
    sc_server_tick(h->server, sc_server_due_us(h->server));
    return bench_cpu_ns() - start;
}

static void acknowledge(house *h) {
    say(h, 1, (sc_message){SC_MSG_ACK, .ack.tick = sc_server_show(h->server)->engine->tick});
}

/* Returns the mean tick of one second, which takes in everything that is done once a second. */
static double time_second(house *h) {
    double total = 0;
    for (int tick = 0; tick < HZ; tick++) total += time_tick(h);
    acknowledge(h);
    return total / HZ;
}

/* Finds the best second of each server, taken in turns so that both meet the same machine. */
static void compare(house pair[2], double best_us[2]) {
    best_us[0] = best_us[1] = INFINITY;
    for (int round = 0; round < 2 * ROUNDS; round++)
        best_us[round % 2] = fmin(best_us[round % 2], time_second(&pair[round % 2]) / 1000);
    close_house(&pair[0]);
    close_house(&pair[1]);
}

static void measure_overlays(void) {
    house pair[2];
    double best_us[2];
    open_house(&pair[0], 200, "");
    open_house(&pair[1], 200,
               "local sc = require 'scenecast' sc.on('join', function(client)"
               "  for i = 1, 5 do client.overlay:add(sc.circle { x = 100 * i, y = 100, radius = 40 }) end end)");
    for (int i = 0; i < 2; i++) invite(&pair[i], 1000);
    compare(pair, best_us);
    bench_print((bench_row){"a tick with 1,000 clients, each with a still overlay", "µs", best_us[1],
                            "without overlays", best_us[0], .at_most = 1.1});
}

static void measure_stages(void) {
    house pair[2];
    double best_us[2];
    for (int i = 0; i < 2; i++) {
        open_house(
            &pair[i], 1,
            "local sc = require 'scenecast' local A = sc.actions sc.on('join', function(client)"
            "  local stage = sc.new_stage {} client:watch(stage) for i = 1, 10 do"
            "  local glide = A.ease(A.move_by(1 + math.random(), 300, 100), 'sine_in_out')"
            "  stage:add(sc.rect { width = 30, height = 30 }):run(A.forever(A.sequence(glide, A.reverse(glide))))"
            "  end end)");
        invite(&pair[i], i ? 2000 : 200);
    }
    compare(pair, best_us);
    bench_print((bench_row){"a tick with 2,000 watched stages of 10 moving nodes", "µs", best_us[1], "200 stages",
                            best_us[0], .at_most = 15});
}

/* The others miss no tick if the one after the join still ends before the one after that is due. */
static void measure_joiner(void) {
    house h;
    open_house(&h, 100000, "");
    invite(&h, 1);
    time_second(&h);
    double best_ns = INFINITY;
    for (int round = 0; round < 5; round++) {
        invite(&h, 1);
        double join_ns = time_tick(&h);
        best_ns = fmin(best_ns, join_ns + time_tick(&h));
        for (int tick = 0; tick < HZ / 3; tick++) time_tick(&h);
        acknowledge(&h);
    }
    require(sc_clients_counters(sc_server_clients(h.server))->streams.key_frames_built == h.clients,
            "a key frame was cached");
    close_house(&h);
    bench_print((bench_row){"the tick in which a client joins 100,000 nodes, and the next", "ms", best_ns / 1e6,
                            "two ticks at 60 Hz", 2000.0 / HZ, .at_most = 1});
}

/* ---- What one stranger can do to the ticks of a client that watches a stage of its own. */

typedef struct {
    const char *name;
    size_t nodes;
    bool json, resyncs;
} visit;

static void stranger_says(house *h, bool json, sc_message message) {
    sc_buffer *bytes = sc_buffer_create(0);
    (json ? sc_message_write_json : sc_message_write)(bytes, &message);
    sc_fanout_receive(sc_server_fanout(h->server),
                      &(sc_connection_event){SC_CONNECTION_MESSAGE, h->stranger, sc_server_due_us(h->server),
                                             .message = sc_buffer_bytes(bytes)});
    sc_buffer_release(bytes);
}

/* Returns the slowest two successive ticks of the stranger's second. Each visit finds the swarm unwatched. */
static double time_visit(house *h, const visit *how, uint32_t stream) {
    sc_connection_event event = {.type = SC_CONNECTION_OPENED, .connection = h->stranger += 1000, .json = how->json};
    sc_fanout_receive(sc_server_fanout(h->server), &event);
    stranger_says(h, how->json, (sc_message){.type = SC_MSG_HELLO});
    double worst_ns = 0, last_ns = 0;
    for (int tick = 0; tick < HZ; tick++) {
        double ns = time_tick(h);
        worst_ns = fmax(worst_ns, last_ns + ns);
        last_ns = ns;
        if (how->resyncs) stranger_says(h, how->json, (sc_message){SC_MSG_RESYNC, .resync.stream = stream});
    }
    event.type = SC_CONNECTION_CLOSED;
    sc_fanout_receive(sc_server_fanout(h->server), &event);
    acknowledge(h);
    time_second(h);
    return worst_ns;
}

static void measure_stranger(const visit *how) {
    house h;
    open_house(&h, how->nodes,
               "local sc = require 'scenecast'"
               "sc.on('join', function(client) if client.id == 1 then client:watch(sc.new_stage {}) end end)");
    invite(&h, 1);
    time_second(&h);
    double best_ns = INFINITY;
    for (uint32_t stream = 2; stream < 5; stream++) best_ns = fmin(best_ns, time_visit(&h, how, stream));
    const sc_counters *counters = sc_clients_counters(sc_server_clients(h.server));
    require(!how->resyncs || counters->fanout.desyncs > 3, "the stranger's resyncs were not heard");
    sc_server_destroy(h.server);
    bench_print((bench_row){how->name, "ms", best_ns / 1e6, "two ticks at 60 Hz", 2000.0 / HZ, .at_most = 1});
}

int main(void) {
    static const visit visits[] = {
        {"the slowest two ticks as the first watcher joins 100,000 nodes and resyncs", 100000, false, true},
        {"the slowest two ticks as a JSON client joins 10,000 nodes and resyncs", 10000, true, true},
        {"the slowest two ticks as a JSON client tries to join 100,000 nodes", 100000, true, false}};
    measure_overlays();
    measure_stages();
    measure_joiner();
    for (size_t i = 0; i < SC_COUNT(visits); i++) measure_stranger(&visits[i]);
    return 0;
}
