/* A relay whose clients have no sockets, so that one machine can play a stadium through a real broker. It runs the
 * relay's own uplink and fanout. Its clients join, acknowledge, send their routine statuses and vote.
 *
 *     crowd_relay NATS_URL SHOW CLIENTS
 *
 * It prints "ready". The byte 'j' on stdin makes the clients join, and 'v' makes them tap. It prints "joined" and
 * "voted" once the server has answered them all, and ends with its stdin. */
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "server/broker/nats.h"
#include "server/relay/uplink.h"
#include "shared/clock.h"

enum { TURN_MS = 5, JOINS_PER_TURN = 100, VOTES_PER_TURN = 60, ROUND_US = 4000000 };

typedef struct {
    uint32_t stream;
    uint64_t tick;
    bool keyed;
} crowd_member;

typedef struct {
    sc_uplink *uplink;
    sc_reader *reader;
    sc_buffer *out;
    crowd_member *members;
    size_t count, dialled, joined, tapped, answered;
    SC_ARRAY(size_t) owing_acks; /* These members have a key frame that they have yet to acknowledge. */
    uint64_t reports;
    bool joining, voting;
} socketless_crowd;

static void count_up(size_t *done, size_t count, const char *line) {
    if (++*done == count) puts(line);
    fflush(stdout);
}

static void port_send(void *context, sc_connection_id id, sc_buffer *buffer) {
    socketless_crowd *crowd = context;
    crowd_member *member = &crowd->members[id - 1];
    sc_message message;
    if (sc_read_from_server(crowd->reader, &(sc_bytes){buffer->data, buffer->size}, &message, NULL)) abort();
    if (message.type == SC_MSG_VIEW) member->stream = message.view.stream;
    if (message.type == SC_MSG_HEARTBEAT) member->tick = message.heartbeat.tick;
    if (message.type == SC_MSG_TOUCHED && message.touched.seq == 2) count_up(&crowd->answered, crowd->count, "voted");
    if (message.type != SC_MSG_KEY) return;
    member->tick = SC_MAX(member->tick, message.frame.tick);
    SC_PUSH(crowd->owing_acks, id - 1);
    if (member->keyed) return;
    member->keyed = true;
    count_up(&crowd->joined, crowd->count, "joined");
}

static void port_flush_now(void *context, sc_connection_id id) { (void)context, (void)id; }

static size_t port_backlog(void *context, sc_connection_id id) {
    (void)context, (void)id;
    return 0;
}

static void port_close(void *context, sc_connection_id id, uint16_t code, const char *reason) {
    (void)id, (void)code;
    if (!((socketless_crowd *)context)->joining) return;
    fprintf(stderr, "a client was closed: %s\n", reason);
    _exit(1);
}

static void say(socketless_crowd *crowd, size_t index, sc_message message, int64_t now_us) {
    sc_message_write(sc_buffer_reuse(&crowd->out), &message);
    sc_connection_event event = {SC_CONNECTION_MESSAGE, index + 1, now_us, .message = sc_buffer_bytes(crowd->out)};
    sc_uplink_receive_event(crowd->uplink, &event);
}

static void dial(socketless_crowd *crowd, size_t index, int64_t now_us) {
    sc_uplink_receive_event(crowd->uplink,
                            &(sc_connection_event){SC_CONNECTION_OPENED, index + 1, now_us, .peer = "198.51.100.200"});
    char secret[33];
    snprintf(secret, sizeof secret, "%016zx%016x", index, (unsigned)getpid());
    sc_msg_hello hello = {.device = "Safari on iPhone",
                          .version = "1.1.0",
                          .lang = "en-GB",
                          .secret = secret,
                          .width = 1170,
                          .height = 2532};
    say(crowd, index, (sc_message){SC_MSG_HELLO, .hello = hello}, now_us);
}

static void tap(socketless_crowd *crowd, size_t index, int64_t now_us) {
    const crowd_member *member = &crowd->members[index];
    const sc_finger finger = {0, 0.5, 0.5};
    sc_msg_touch touch = {1, SC_TOUCH_BEGAN, member->tick, member->stream, .fingers = &finger, .count = 1};
    say(crowd, index, (sc_message){SC_MSG_TOUCH, .touch = touch}, now_us);
    touch.seq = 2;
    touch.phase = SC_TOUCH_ENDED;
    say(crowd, index, (sc_message){SC_MSG_TOUCH, .touch = touch}, now_us);
}

/* Each client acknowledges a key frame at once. It also acknowledges and sends a status once in each round. */
static void report(socketless_crowd *crowd, int64_t start_us, int64_t now_us) {
    while (crowd->owing_acks.count) {
        size_t index = crowd->owing_acks.items[--crowd->owing_acks.count];
        say(crowd, index, (sc_message){SC_MSG_ACK, .ack.tick = crowd->members[index].tick}, now_us);
    }
    for (uint64_t due = (uint64_t)(now_us - start_us) * crowd->count / ROUND_US; crowd->reports < due;
         crowd->reports++) {
        size_t index = crowd->reports % crowd->count;
        const crowd_member *member = &crowd->members[index];
        if (!member->keyed) continue;
        say(crowd, index, (sc_message){SC_MSG_ACK, .ack.tick = member->tick}, now_us);
        sc_msg_status status = {1170, 2532, true, member->tick, .rtt = 0.02 + (double)(now_us % 1000) / 1e5};
        say(crowd, index, (sc_message){SC_MSG_STATUS, .status = status}, now_us);
    }
}

static void on_packet(void *context, sc_bytes packet) {
    sc_uplink_receive_packet(context, packet, sc_clock_monotonic_us());
}

static void play(socketless_crowd *crowd, sc_nats *nats) {
    struct pollfd ready[] = {{STDIN_FILENO, POLLIN, 0}, {sc_nats_descriptor(nats), POLLIN, 0}};
    int64_t start_us = sc_clock_monotonic_us(), turn_us = start_us;
    for (bool announced = false;;) {
        char order = 0;
        poll(ready, SC_COUNT(ready), TURN_MS);
        if (ready[0].revents && read(STDIN_FILENO, &order, 1) != 1) return;
        crowd->joining |= order == 'j';
        crowd->voting |= order == 'v';
        sc_nats_receive(nats, on_packet, crowd->uplink);
        int64_t now_us = sc_clock_monotonic_us();
        bool serving = sc_uplink_describe(crowd->uplink, now_us).serving;
        if (serving && !announced) count_up(&(size_t){0}, 1, "ready");
        announced |= serving;
        for (; turn_us < now_us; turn_us += TURN_MS * 1000) {
            for (int i = 0; serving && crowd->joining && i < JOINS_PER_TURN && crowd->dialled < crowd->count; i++)
                dial(crowd, crowd->dialled++, now_us);
            for (int i = 0; crowd->voting && i < VOTES_PER_TURN && crowd->tapped < crowd->count; i++)
                tap(crowd, crowd->tapped++, now_us);
        }
        report(crowd, start_us, now_us);
        sc_uplink_poll(crowd->uplink, now_us);
    }
}

int main(int argc, char **argv) {
    uint64_t random;
    if (argc != 4 || getentropy(&random, sizeof random) != 0) return 2;
    sc_error err;
    sc_nats *nats =
        sc_nats_create(&(sc_nats_settings){argv[1], argv[2], NULL}, sc_broker_id(random), "it keeps trying", &err);
    if (!nats) return fprintf(stderr, "%s\n", err.message), 1;
    socketless_crowd crowd = {.reader = sc_reader_create(), .count = strtoul(argv[3], NULL, 10)};
    crowd.members = sc_alloc(crowd.count, sizeof *crowd.members);
    sc_port port = {&crowd, port_send, .flush_now = port_flush_now, .backlog = port_backlog, .close = port_close};
    crowd.uplink = sc_uplink_create(&(sc_uplink_desc){sc_broker_id(random), "http://198.51.100.1/", crowd.count, port,
                                                      .broker = sc_nats_port(nats)});
    play(&crowd, nats);
    crowd.joining = false;
    sc_uplink_destroy(crowd.uplink);
    sc_nats_destroy(nats);
    sc_reader_destroy(crowd.reader);
    sc_buffer_release(crowd.out);
    free(crowd.members);
    free(crowd.owing_acks.items);
    return 0;
}
