/* What a server and a relay read from the broker. Each starts with a session and a client, so that a packet can reach
 * everything. The input is a list of steps: a byte that says what to do, a byte of size, and a payload. */
#include "server/app/server.h"
#include "server/relay/uplink.h"

enum { SERVER_ID = 2, RELAY_ID = 3, HZ = 10 };
typedef enum { TO_SERVER, TO_RELAY, PACKET_TO_SERVER, PACKET_TO_RELAY, INPUTS, COMMANDS, TICK, STEP_COUNT } broker_step;

static const char scene[] = "local sc = require 'scenecast'"
                            "sc.stage:add(sc.rect { width = 4000, height = 4000 }):draggable {}"
                            "sc.on('join', function(client) client.overlay:add(sc.circle { radius = 99 }) end)";

typedef struct {
    sc_server *server;
    sc_uplink *uplink;
    int64_t now_us;
    SC_ARRAY(sc_buffer *) to_server, to_relay;
    sc_broker_record roster; /* The server last sent this. */
} broker_fuzzer;

static void publish(void *context, sc_broker_address to, sc_bytes packet) {
    broker_fuzzer *f = context;
    sc_buffer *copy = sc_buffer_from(packet.data, packet.size);
    if (to == SC_TO_SERVER)
        SC_PUSH(f->to_server, copy);
    else
        SC_PUSH(f->to_relay, copy);
    sc_broker_record record;
    if (to != SC_TO_ALL_RELAYS || !sc_broker_record_read(&packet, &record)) return;
    for (sc_bytes rest = record.packet.bytes; sc_broker_record_read(&rest, &record);)
        if (record.type == SC_BROKER_ROSTER && record.roster.relay == RELAY_ID) f->roster = record;
}

static size_t max_packet_size(void *context) { return (void)context, 1 << 20; }
static void port_send(void *context, sc_connection_id id, sc_buffer *buffer) { (void)context, (void)id, (void)buffer; }
static void port_flush_now(void *context, sc_connection_id id) { (void)context, (void)id; }
static size_t port_backlog(void *context, sc_connection_id id) { return (void)context, (void)id, 0; }

static void port_close(void *context, sc_connection_id id, uint16_t code, const char *reason) {
    (void)context, (void)id, (void)code, (void)reason;
}

static void pass_packets(broker_fuzzer *f) {
    for (size_t i = 0; i < f->to_relay.count; i++) {
        if (f->uplink) sc_uplink_receive_packet(f->uplink, sc_buffer_bytes(f->to_relay.items[i]), f->now_us);
        sc_buffer_release(f->to_relay.items[i]);
    }
    f->to_relay.count = 0;
    if (f->uplink) sc_uplink_poll(f->uplink, f->now_us);
    for (size_t i = 0; i < f->to_server.count; i++) {
        if (f->server) sc_server_receive_packet(f->server, sc_buffer_bytes(f->to_server.items[i]), f->now_us);
        sc_buffer_release(f->to_server.items[i]);
    }
    f->to_server.count = 0;
}

static void run_ticks(broker_fuzzer *f, size_t count) {
    while (count--) {
        pass_packets(f);
        sc_server_tick(f->server, f->now_us = SC_MAX(f->now_us, sc_server_due_us(f->server)));
    }
    pass_packets(f);
}

static void join(broker_fuzzer *f, sc_connection_id id, bool json) {
    sc_buffer *hello = sc_buffer_create(0);
    (json ? sc_message_write_json : sc_message_write)(hello, &(sc_message){.type = SC_MSG_HELLO});
    sc_uplink_receive_event(f->uplink,
                            &(sc_connection_event){SC_CONNECTION_OPENED, id, f->now_us, json, .peer = "::1"});
    sc_uplink_receive_event(
        f->uplink, &(sc_connection_event){SC_CONNECTION_MESSAGE, id, f->now_us, .message = sc_buffer_bytes(hello)});
    sc_buffer_release(hello);
}

/* Sends the records, and then the bytes, as one message from the other end. */
static void forge(broker_fuzzer *f, sc_broker_address to, const sc_broker_record *records, size_t count,
                  sc_bytes bytes) {
    sc_buffer *message = sc_buffer_create(0);
    for (size_t i = 0; i < count; i++) sc_broker_record_write(message, &records[i]);
    if (bytes.size) sc_buffer_append(message, bytes.data, bytes.size);
    sc_broker_channel channel = {{f, publish, max_packet_size}, .id = to == SC_TO_SERVER ? RELAY_ID : SERVER_ID};
    sc_broker_channel_send(&channel, to, sc_buffer_bytes(message));
    sc_broker_channel_finish(&channel);
    sc_buffer_release(message);
}

static void forge_commands(broker_fuzzer *f, sc_bytes payload) {
    uint64_t tick = sc_uplink_describe(f->uplink, f->now_us).tick + 1;
    sc_broker_record roster = f->roster;
    const sc_broker_record private_part[] = {{SC_BROKER_PRIVATE, .private_part = {tick, roster.roster.session}},
                                             {SC_BROKER_BATCH, .batch = {roster.roster.batches_sent++, payload}}};
    roster.roster.has_private = true;
    forge(f, RELAY_ID, private_part, 2, (sc_bytes){0});
    forge(f, SC_TO_ALL_RELAYS, (sc_broker_record[]){{SC_BROKER_TICK, .tick = {tick, f->now_us, HZ}}, roster}, 2,
          (sc_bytes){0});
}

static void take_step(broker_fuzzer *f, broker_step step, sc_bytes payload) {
    const sc_broker_record inputs[] = {
        {SC_BROKER_UPLINK, .uplink = {.server = SERVER_ID, .session = f->roster.roster.session}},
        {SC_BROKER_BATCH, .batch = {f->roster.roster.batches_received, payload}}};
    switch (step) {
    case TO_SERVER: forge(f, SC_TO_SERVER, NULL, 0, payload); break;
    case TO_RELAY: forge(f, RELAY_ID, NULL, 0, payload); break;
    case PACKET_TO_SERVER: publish(f, SC_TO_SERVER, payload); break;
    case PACKET_TO_RELAY: publish(f, RELAY_ID, payload); break;
    case INPUTS: forge(f, SC_TO_SERVER, inputs, 2, (sc_bytes){0}); break;
    case COMMANDS: forge_commands(f, payload); break;
    default: run_ticks(f, 1 + SC_MIN(payload.size, (size_t)60)); break;
    }
    pass_packets(f);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    broker_fuzzer f = {.now_us = 1000000};
    sc_broker_port broker = {&f, publish, max_packet_size};
    sc_port port = {NULL, port_send, .flush_now = port_flush_now, .backlog = port_backlog, .close = port_close};
    f.server = sc_server_create(
        &(sc_server_desc){.scene.text = scene, .hz = HZ, .broker = broker, .broker_id = SERVER_ID}, NULL);
    f.uplink = sc_uplink_create(&(sc_uplink_desc){RELAY_ID, "http://relay/", 10, port, .broker = broker});
    run_ticks(&f, 4);
    join(&f, 1, false);
    join(&f, 2, true);
    run_ticks(&f, 1);
    if (sc_clients_counters(sc_server_clients(f.server))->joins != 2) abort();

    for (size_t at = 0; at + 2 <= size;) {
        sc_bytes payload = {data + at + 2, SC_MIN((size_t)data[at + 1], size - at - 2)};
        take_step(&f, (broker_step)(data[at] % STEP_COUNT), payload);
        at += 2 + payload.size;
    }
    run_ticks(&f, 2);
    sc_uplink_destroy(f.uplink);
    sc_server_destroy(f.server);
    f.uplink = NULL;
    f.server = NULL;
    pass_packets(&f);
    free(f.to_server.items);
    free(f.to_relay.items);
    return 0;
}
