#include "tests/sim/broker.h"

#include "tests/unit/unit.h"

enum { MAX_PACKET_BYTES = 1024 };

static void post(sim_broker *broker, sim_mailbox *mailbox, sc_bytes packet) {
    if (sc_random_below(&broker->random, 1000) < broker->loss_per_mille)
        broker->lost++;
    else
        SC_PUSH(mailbox->packets, sc_buffer_from(packet.data, packet.size));
}

static void publish(void *context, sc_broker_address to, sc_bytes packet) {
    sim_broker *broker = context;
    assert_true(packet.size <= MAX_PACKET_BYTES);
    broker->published_bytes += packet.size;
    if (to == SC_TO_SERVER) post(broker, &broker->to_server, packet);
    for (sim_relay *relay = broker->relays; relay < broker->relays + SIM_MAX_RELAYS; relay++)
        if (relay->uplink && (to == SC_TO_ALL_RELAYS || to == relay->id)) post(broker, &relay->mailbox, packet);
}

static size_t max_packet_size(void *context) { return ((sim_broker *)context)->down ? 0 : MAX_PACKET_BYTES; }

sc_broker_port sim_broker_port(sim_broker *broker) { return (sc_broker_port){broker, publish, max_packet_size}; }

void sim_mailbox_empty(sim_mailbox *mailbox, void (*receive)(void *context, sc_bytes packet), void *context) {
    sim_mailbox full = *mailbox;
    *mailbox = (sim_mailbox){0};
    for (size_t i = 0; i < full.packets.count; i++) {
        if (receive) receive(context, sc_buffer_bytes(full.packets.items[i]));
        sc_buffer_release(full.packets.items[i]);
    }
    free(full.packets.items);
}

void sim_relay_start(sim_broker *broker, sim_relay *relay, sc_port port) {
    *relay = (sim_relay){.id = sc_broker_id(sc_random_next(&broker->random)),
                         .clock_offset_us = sc_random_below(&broker->random, 1000000000)};
    relay->uplink = sc_uplink_create(&(sc_uplink_desc){.id = relay->id,
                                                       .url = "http://192.0.2.2/",
                                                       .max_clients = 100000,
                                                       .port = port,
                                                       .broker = sim_broker_port(broker)});
}

void sim_relay_kill(sim_broker *broker, sim_relay *relay) {
    bool down = broker->down;
    broker->down = true;
    sc_uplink_destroy(relay->uplink);
    broker->down = down;
    relay->uplink = NULL;
    sim_mailbox_empty(&relay->mailbox, NULL, NULL);
}

void sim_broker_finish(sim_broker *broker) {
    for (size_t i = 0; i < SIM_MAX_RELAYS; i++) sim_relay_kill(broker, &broker->relays[i]);
    sim_mailbox_empty(&broker->to_server, NULL, NULL);
}

typedef struct {
    sc_uplink *uplink;
    int64_t now_us;
} relay_turn;

static void receive_packet(void *context, sc_bytes packet) {
    const relay_turn *turn = context;
    sc_uplink_receive_packet(turn->uplink, packet, turn->now_us);
}

void sim_relay_run(sim_relay *relay, int64_t now_us) {
    if (!relay->uplink || now_us < relay->stopped_until_us) return;
    relay_turn turn = {relay->uplink, now_us + relay->clock_offset_us};
    sim_mailbox_empty(&relay->mailbox, receive_packet, &turn);
    sc_uplink_poll(relay->uplink, turn.now_us);
}
