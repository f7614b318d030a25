/* The state that the files of server/net share. No other folder includes this header. */
#pragma once

#include "server/net/listener.h"
#include "server/net/lws_workarounds.h"
#include "server/net/net.h"
#include "server/net/origin.h"
#include "server/net/outbox.h"
#include "shared/rate_limited_log.h"

enum {
    /* libwebsockets copies whatever part of a write the system refuses, for each connection. Writing in pieces, and
     * only once the last piece has gone, bounds that copy. */
    SC_PIECE_BYTES = 32 * 1024,
    SC_PIECES_AT_ONCE = 16, /* One connection gets this many pieces before the others and the tick may run. */
    SC_HANDSHAKE_SECONDS = 10,
    SC_KEEP_ALIVE_SECONDS = 30,
};

#define SC_SUBPROTOCOL "scenecast.v1"
#define SC_SUBPROTOCOL_JSON "scenecast.v1.json"

typedef enum {
    SC_SOCKET_HANDSHAKE, /* The socket has not sent a whole request head yet. */
    SC_SOCKET_HTTP,
    SC_SOCKET_WEBSOCKET,
    SC_SOCKET_CLOSING, /* The WebSocket closing handshake has begun. */
    SC_SOCKET_CLOSED,  /* The socket only waits for libwebsockets to destroy it. */
} sc_socket_state;

/* One accepted TCP socket. It is freed together with its `wsi`. */
typedef struct sc_socket {
    sc_net *net;
    struct lws *wsi;
    sc_socket_state state;
    int64_t deadline_us; /* The socket is dropped at this time, unless it is 0. */
    sc_outbox outbox;
    struct sc_socket *prev, *next;

    sc_request *request; /* This is the HTTP request in progress, or NULL. */

    /* The remaining fields are for WebSockets. */
    sc_connection_id id; /* The id is set from the OPENED event until the CLOSED event. */
    bool json;
    bool queued;            /* The id is in net->write_queue. */
    bool blocked;           /* The socket waits to become writable. */
    bool ping_due;          /* A ping is to be written when the socket is next writable. */
    size_t unwritten;       /* libwebsockets still holds at most this much of the last write. */
    sc_buffer *received;    /* This holds the start of a message that is arriving in parts. */
    sc_buffer *close_frame; /* This frame is written once the outbox is empty. */
} sc_socket;

typedef struct {
    sc_socket *socket; /* This is NULL if the slot is free. */
    uint32_t generation, next_free;
} sc_socket_slot;

struct sc_net {
    sc_loop *loop;
    sc_listener listener;
    sc_watch *accepting; /* This is NULL while the process is out of descriptors. */
    struct lws_context *context;
    struct lws_vhost *vhost;
    sc_origins origins;
    char *url, *join_url;
    char *tls_cert, *tls_key; /* These paths are NULL without TLS. */
    size_t max_sockets;
    size_t input_watches; /* Each sc_lws_input_watch holds a descriptor, which counts against max_sockets. */

    sc_socket *sockets;
    SC_ARRAY(sc_socket_slot) slots;         /* The low half of a connection id is an index into this array. */
    uint32_t first_free_slot;               /* This is an index plus one, or 0 if no slot is free. */
    SC_ARRAY(sc_connection_id) write_queue; /* These connections have output, and the first has waited longest. */
    size_t write_queue_head;                /* The entries before this index have been served. */
    sc_buffer *joined;                      /* Small messages are joined in this scratch buffer. */

    void (*on_connection)(void *context, const sc_connection_event *event);
    void (*on_request)(void *context, sc_request *request);
    void *connection_context, *request_context;

    sc_net_counts counts;
    int64_t quiet_until_us[SC_NET_REFUSAL_COUNT];
};

/* Counts a refusal, and logs at most one of each kind a minute. */
#define sc_net_refuse(net, kind, ...)                                                                                  \
    ((net)->counts.refusals[kind]++, sc_log_warning_rate_limited(&(net)->quiet_until_us[kind], __VA_ARGS__))

/* ---- accept.c */

/* Starts or resumes taking connections from the listener. */
void sc_accept_start(sc_net *net);
/* Drops the sockets whose deadlines have passed, and pings silent WebSockets. Call it once a second. */
void sc_accept_check_deadlines(sc_net *net);
/* Frees a socket whose `wsi` is being destroyed. */
void sc_socket_destroy(sc_socket *socket);

/* ---- socket.c */

/* Closes the socket from the loop, soon, and discards its unsent output. */
void sc_socket_drop(sc_socket *socket);
/* Sets the socket's deadline to that many seconds from now. */
void sc_socket_set_timeout(sc_socket *socket, int seconds);
/* Returns a copy of a request header, or NULL if it is absent. */
char *sc_socket_header(const sc_socket *socket, enum lws_token_indexes token);
bool sc_socket_header_has(const sc_socket *socket, enum lws_token_indexes token, const char *word);
/* Checks the Host header, and counts a refusal if it fails. */
bool sc_socket_check_host(sc_socket *socket, const char *host, sc_error *err);

/* ---- upgrade.c */

/* Checks a request to upgrade, and returns the result for LWS_CALLBACK_HTTP_CONFIRM_UPGRADE. */
int sc_socket_upgrade(sc_socket *socket, char *protocol_name);

/* ---- websocket.c */

int sc_websocket_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size);
/* Writes as much of the outbox as the system takes; the rest follows later. Returns false if the connection failed. */
bool sc_websocket_write(sc_socket *socket);
void sc_websocket_close(sc_socket *socket, uint16_t code, const char *reason);
/* Pings the WebSocket if it has been silent. Call it once a second. */
void sc_websocket_check(sc_socket *socket, int64_t now_us);
/* Releases the connection id, if the socket has one, and emits the CLOSED event. */
void sc_websocket_finish(sc_socket *socket);
