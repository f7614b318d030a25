/* One WebSocket to a server, over libwebsockets, on that library's own event loop or on libuv's. */
#pragma once

#include "client/core/network.h"
#include "shared/buffer.h"

/* Called from the event loop, and `closed` from sc_client_socket_open too. They may send and close. */
typedef struct {
    void (*opened)(void *context);
    /* A whole message, or an empty one for each earlier part of a long one. */
    void (*received)(void *context, sc_bytes message);
    /* It ended or never opened, other than by sc_client_socket_close. */
    void (*closed)(void *context, const char *reason);
} sc_client_socket_hooks;

/* Set the first two and zero the rest. It must stay where it is until it is closed. */
typedef struct {
    const sc_client_socket_hooks *hooks;
    void *context;
    struct lws *wsi;
    sc_buffer *partial;
    char *farewell; /* why it is closing, if that is known before it has closed */
    bool active, open, paused;
} sc_client_socket;

/* For sc_network_create. */
const struct lws_protocols *sc_client_socket_protocols(void);

/* Blocks while the host's name is looked up, unless `address` gives it in figures. */
void sc_client_socket_open(sc_client_socket *socket, struct lws_context *network, const sc_url *url,
                           const char *address);
/* `message` has SC_BUFFER_HEADROOM bytes before it, and is overwritten. Ignored unless the socket is open. */
void sc_client_socket_send(sc_client_socket *socket, sc_bytes message);
/* Stops or resumes reading, so that the sender feels it. It lasts until the socket closes. */
void sc_client_socket_pause(sc_client_socket *socket, bool paused);
/* No hook is called afterwards. Accepts a closed one. */
void sc_client_socket_close(sc_client_socket *socket);
/* Likewise, but it leaves the connection to be closed with its network. The library keeps those that wait to close in a
 * sorted list, so closing thousands one by one takes quadratic time. */
void sc_client_socket_forget(sc_client_socket *socket);
