/* sc_client_socket is one WebSocket to a server. It runs on libwebsockets' own event loop or on libuv's. */
#pragma once

#include "client/core/network.h"
#include "shared/buffer.h"

/* The hooks are called from the event loop, and `closed` also from sc_client_socket_open. They may send and close. */
typedef struct {
    void (*opened)(void *context);
    /* `received` gets each whole message, and an empty one for each earlier part of a long message. */
    void (*received)(void *context, sc_bytes message);
    /* `closed` is called when the socket ends or fails to open, unless sc_client_socket_close ended it. */
    void (*closed)(void *context, const char *reason);
} sc_client_socket_hooks;

/* To initialise a socket, set `hooks` and `context` and zero the other fields. It must not move until it is closed. */
typedef struct {
    const sc_client_socket_hooks *hooks;
    void *context;
    struct lws *wsi;
    sc_buffer *partial;
    char *close_reason; /* This says why the socket is closing, if that is known in advance. */
    bool active, open, paused;
} sc_client_socket;

/* Returns the protocols to pass to sc_network_create. */
const struct lws_protocols *sc_client_socket_protocols(void);

/* Starts to connect. This blocks while the host's name is looked up, unless `address` gives a numeric address. */
void sc_client_socket_open(sc_client_socket *socket, struct lws_context *network, const sc_url *url,
                           const char *address);
/* Sends a message if the socket is open. The message and the SC_BUFFER_HEADROOM bytes before it are overwritten. */
void sc_client_socket_send(sc_client_socket *socket, sc_bytes message);
/* Returns a copy of the numeric address that an open socket has reached, or NULL. */
char *sc_client_socket_address(const sc_client_socket *socket);
/* Stops or resumes reading, which puts backpressure on the server. A pause ends when the socket closes. */
void sc_client_socket_pause(sc_client_socket *socket, bool paused);
/* Closes the socket, which may already be closed. No hook is called afterwards. */
void sc_client_socket_close(sc_client_socket *socket);
/* Works as sc_client_socket_close does, but leaves the connection to be closed with its context. The library keeps
 * closing connections in a sorted list, so closing thousands one by one takes quadratic time. */
void sc_client_socket_forget(sc_client_socket *socket);
