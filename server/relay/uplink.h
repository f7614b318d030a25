/* The uplink is a relay's end of the broker. It drives a fanout with the server's ticks, and sends the server that
 * fanout's inputs. It reads no clock and opens no socket, so the simulation runs the code that ships. */
#pragma once

#include "server/broker/channel.h"

typedef struct sc_uplink sc_uplink;

typedef struct {
    uint64_t id;     /* This comes from sc_broker_id. */
    const char *url; /* The console shows this. It must outlive the uplink. */
    size_t max_clients;
    sc_port port;
    sc_broker_port broker;
    void *context; /* Each of the callbacks may be NULL. */
    int64_t (*read_cpu_us)(void);
    void (*on_piece)(void *context, const sc_broker_piece *piece);
} sc_uplink_desc;

sc_uplink *sc_uplink_create(const sc_uplink_desc *desc);
/* Says goodbye to the clients and to the server. Accepts NULL. */
void sc_uplink_destroy(sc_uplink *uplink);

void sc_uplink_receive_packet(sc_uplink *uplink, sc_bytes packet, int64_t now_us);
void sc_uplink_receive_event(sc_uplink *uplink, const sc_connection_event *event);
/* Sends the server what is due. Call it after receiving, and again by the time that it returns. */
int64_t sc_uplink_poll(sc_uplink *uplink, int64_t now_us);
/* Returns whether inputs have arrived since the last poll, so that another is due soon. */
bool sc_uplink_has_inputs(const sc_uplink *uplink);
/* Asks the server for a piece of a page or an asset. The request or its answer may be lost. */
void sc_uplink_fetch(sc_uplink *uplink, const sc_broker_fetch *fetch);

typedef struct {
    bool serving; /* The relay has a session with a server, whose ticks are arriving. */
    uint64_t server, tick;
    size_t connections;
    uint64_t gaps;     /* Ticks were missed this many times, and every client was sent new key frames. */
    uint64_t sessions; /* This counts the sessions that servers have accepted. */
    const sc_fanout_counters *fanout;
    const sc_broker_counters *broker;
} sc_uplink_status;

sc_uplink_status sc_uplink_describe(const sc_uplink *uplink, int64_t now_us);
