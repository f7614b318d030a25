/* The interface between WebSocket connections and the layers above: events go up, and shared buffers come down. sc_net
 * implements it, and so does the fake network of the simulation tests. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

typedef uint64_t sc_connection_id; /* An id is never reused, and 0 means no connection. */

typedef enum { SC_CONNECTION_OPENED, SC_CONNECTION_MESSAGE, SC_CONNECTION_CLOSED } sc_connection_event_type;

/* An event is delivered between ticks, and never from inside a call of sc_port. Each OPENED is followed by one
 * CLOSED. */
typedef struct {
    sc_connection_event_type type;
    sc_connection_id connection;
    int64_t time_us;  /* This is the monotonic time of arrival. */
    bool json;        /* For OPENED: the subprotocol is scenecast.v1.json. */
    const char *peer; /* For OPENED: the peer's IP address. */
    sc_bytes message; /* For MESSAGE: one whole message within the size limit, borrowed for the call. */
} sc_connection_event;

/* Each function ignores the id of a connection that has closed. */
typedef struct {
    void *context;
    /* Queues a buffer of whole messages, taking a reference to it. On a JSON connection, a buffer is one WebSocket
     * message. On a binary one, buffers that are queued together may be joined. */
    void (*send)(void *context, sc_connection_id connection, sc_buffer *buffer);
    /* Starts writing to all connections, longest waiting first, and never blocks. Output that does not fit into a few
     * milliseconds is written between ticks. */
    void (*flush)(void *context);
    /* Writes the output of one connection now, ahead of the queue. */
    void (*flush_now)(void *context, sc_connection_id connection);
    /* Returns the bytes that wait because the kernel would take no more. Output that only waits in the write queue is
     * not counted. */
    size_t (*backlog)(void *context, sc_connection_id connection);
    /* Closes the connection, after trying briefly to send what is queued. */
    void (*close)(void *context, sc_connection_id connection, uint16_t code, const char *reason);
    /* Marks a connection as a client's, which is never evicted to make room. A screen is written to before all other
     * clients. It may be called again when that changes. A port that tells no connections apart leaves this NULL. */
    void (*admit)(void *context, sc_connection_id connection, bool is_screen);
} sc_port;
