/* All that passes between WebSocket connections and the tick: plain events one way, counted buffers the other. The
 * gateway is one end; the simulation's fake network is another. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

typedef uint64_t sc_connection_id; /* never reused; 0: none */

typedef enum { SC_CONNECTION_OPENED, SC_CONNECTION_MESSAGE, SC_CONNECTION_CLOSED } sc_connection_event_type;

/* Delivered as it happens, between ticks and never from inside a call of sc_port. Every OPENED gets one CLOSED. */
typedef struct {
    sc_connection_event_type type;
    sc_connection_id connection;
    int64_t time_us;  /* monotonic, on arrival */
    bool json;        /* OPENED: the subprotocol is scenecast.v1.json */
    const char *peer; /* OPENED: its address */
    sc_bytes message; /* MESSAGE: a whole one, within the size limit; borrowed */
} sc_connection_event;

/* A connection that has gone is accepted and ignored. */
typedef struct {
    void *context;
    /* Queues whole messages, taking its own reference. On a JSON connection a buffer is one WebSocket message; on a
     * binary one, those queued together may be joined into one. */
    void (*send)(void *context, sc_connection_id connection, sc_buffer *buffer);
    /* Starts writing what has been queued for all connections, longest waiting first. Never blocks. What a few
     * milliseconds do not see to is written between ticks. */
    void (*flush)(void *context);
    /* Writes what has been queued for this one, now. */
    void (*hurry)(void *context, sc_connection_id connection);
    /* The bytes that wait because the system would take no more. 0 while they only wait for their turn. */
    size_t (*backlog)(void *context, sc_connection_id connection);
    /* Closes after a short try at sending what is queued. */
    void (*close)(void *context, sc_connection_id connection, uint16_t code, const char *reason);
} sc_port;
