/* What the gateway's files share. */
#pragma once

#include <libwebsockets.h>

#include "server/net/listener.h"
#include "server/net/loop.h"
#include "server/net/net.h"
#include "server/net/origin.h"
#include "shared/memory.h"
#include "shared/rate_limited_log.h"

enum {
    /* libwebsockets copies whatever part of a write the system refuses, for each connection. Writing in pieces, and
     * only once the last has gone, bounds that copy. */
    SC_PIECE_BYTES = 32 * 1024,
    SC_PIECES_AT_ONCE = 16, /* for one connection, before the others and the tick get a turn */
    SC_HANDSHAKE_SECONDS = 10,
    SC_KEEP_ALIVE_SECONDS = 30,
};

/* Buffers that wait to be written. */
typedef struct {
    SC_ARRAY(sc_buffer *) buffers;
    size_t first;  /* those before it have gone */
    size_t offset; /* into the first */
    size_t bytes;  /* that are left */
} sc_outbox;

void sc_outbox_push(sc_outbox *outbox, sc_buffer *buffer);
/* Counts `size` bytes of the first buffer as written. */
void sc_outbox_advance(sc_outbox *outbox, size_t size);
void sc_outbox_finish(sc_outbox *outbox);
static inline bool sc_outbox_empty(const sc_outbox *outbox) { return outbox->first == outbox->buffers.count; }

typedef enum {
    SC_SOCKET_HANDSHAKE,
    SC_SOCKET_HTTP,
    SC_SOCKET_WEBSOCKET,
    SC_SOCKET_CLOSING,
    SC_SOCKET_GONE
} sc_socket_state;

/* One accepted socket. It is freed with its `wsi`. */
typedef struct sc_socket {
    sc_net *net;
    struct lws *wsi;
    sc_socket_state state;
    int64_t deadline_us; /* it is dropped then; 0: never */
    sc_outbox outbox;
    struct sc_socket *prev, *next;

    sc_request *request; /* the one under way */

    sc_connection_id id; /* from OPENED until CLOSED */
    bool json;
    bool listed;         /* in gateway->turns */
    bool blocked;        /* waiting to become writable */
    bool ping_due;       /* wanted, and not yet written */
    size_t unwritten;    /* at most this much of the last write is still held by libwebsockets */
    sc_buffer *received; /* the start of a message that came in parts */
    sc_buffer *farewell; /* the close frame, until it is written */
} sc_socket;

typedef struct {
    sc_socket *link; /* NULL: free */
    uint32_t generation, next_free;
} sc_socket_slot;

struct sc_net {
    sc_loop *loop;
    sc_listener listener;
    sc_watch *accepting; /* NULL while out of descriptors */
    struct lws_context *context;
    struct lws_vhost *vhost;
    sc_origins origins;
    char *url, *join_url;
    char *tls_cert, *tls_key;   /* paths; NULL without TLS */
    size_t max_sockets, guards; /* a request that is being answered holds a second descriptor, its guard */

    sc_socket *links;
    SC_ARRAY(sc_socket_slot) slots;   /* by the low half of a connection id */
    uint32_t first_free_slot;         /* plus one; 0: none */
    SC_ARRAY(sc_connection_id) turns; /* those with something queued, longest waiting first */
    size_t first_turn;                /* those before it have had theirs */
    sc_buffer *joined;                /* scratch */

    void (*on_connection)(void *context, const sc_connection_event *event);
    void (*on_request)(void *context, sc_request *request);
    void *connection_context, *request_context;

    sc_net_counts counts;
    int64_t quiet_until_us[SC_NET_REFUSAL_COUNT];
};

/* Counts it, and logs one of each kind a minute. */
#define sc_net_refuse(net, kind, ...)                                                                                  \
    ((net)->counts.refusals[kind]++, sc_log_warning_rate_limited(&(net)->quiet_until_us[kind], __VA_ARGS__))

/* Closes it from the loop, soon, with no farewell. */
void sc_socket_drop(sc_socket *link);
void sc_socket_allow(sc_socket *link, int seconds);
/* Writes part of a buffer that others may share. False if the connection has failed. */
bool sc_socket_write(sc_socket *link, uint8_t *bytes, size_t size, int how);
/* A copy of a header, or NULL. */
char *sc_socket_header(const sc_socket *link, enum lws_token_indexes token);
bool sc_socket_header_has(const sc_socket *link, enum lws_token_indexes token, const char *word);
bool sc_socket_check_host(sc_socket *link, const char *host, sc_error *err);
/* What to return from LWS_CALLBACK_HTTP_CONFIRM_UPGRADE. */
int sc_socket_upgrade(sc_socket *link, char *kind);

/* Without the line that ends it. */
sc_buffer *sc_response_head(const sc_response *response, bool keep_alive);
/* {"error": message} */
sc_buffer *sc_response_error(const char *message);

int sc_http_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size);
/* Its connection has gone. */
void sc_request_orphan(sc_socket *link);

#define SC_SUBPROTOCOL "scenecast.v1"
#define SC_SUBPROTOCOL_JSON "scenecast.v1.json"
int sc_websocket_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size);
/* As much of what is queued as the system takes; the rest follows when it can. False if the connection has failed. */
bool sc_websocket_write(sc_socket *link);
void sc_websocket_close(sc_socket *link, uint16_t code, const char *reason);
/* Once a second. */
void sc_websocket_check(sc_socket *link, int64_t now_us);
void sc_websocket_finish(sc_socket *link);

/* Frees a link whose `wsi` is being destroyed. */
void sc_socket_destroy(sc_socket *link);
