/* What the gateway's files share. */
#pragma once

#include <libwebsockets.h>

#include "server/gateway/gateway.h"
#include "server/gateway/listener.h"
#include "server/gateway/loop.h"
#include "server/gateway/origin.h"
#include "server/gateway/seldom.h"
#include "shared/memory.h"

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

typedef enum { SC_LINK_HANDSHAKE, SC_LINK_HTTP, SC_LINK_WEBSOCKET, SC_LINK_CLOSING, SC_LINK_GONE } sc_link_state;

/* One accepted socket. It is freed with its `wsi`. */
typedef struct sc_link {
    sc_gateway *gateway;
    struct lws *wsi;
    sc_link_state state;
    int64_t deadline_us; /* it is dropped then; 0: never */
    sc_outbox outbox;
    struct sc_link *prev, *next;

    sc_request *request; /* the one under way */

    sc_connection_id id; /* from OPENED until CLOSED */
    bool json;
    bool listed;         /* in gateway->turns */
    bool blocked;        /* waiting to become writable */
    bool ping_due;       /* wanted, and not yet written */
    size_t unwritten;    /* at most this much of the last write is still held by libwebsockets */
    sc_buffer *received; /* the start of a message that came in parts */
    sc_buffer *farewell; /* the close frame, until it is written */
} sc_link;

typedef struct {
    sc_link *link; /* NULL: free */
    uint32_t generation, next_free;
} sc_link_slot;

struct sc_gateway {
    sc_loop *loop;
    sc_listener listener;
    sc_watch *accepting; /* NULL while out of descriptors */
    struct lws_context *context;
    struct lws_vhost *vhost;
    sc_origins origins;
    char *url, *join_url;
    char *tls_cert, *tls_key;   /* paths; NULL without TLS */
    size_t max_sockets, guards; /* a request that is being answered holds a second descriptor, its guard */

    sc_link *links;
    SC_ARRAY(sc_link_slot) slots;     /* by the low half of a connection id */
    uint32_t first_free_slot;         /* plus one; 0: none */
    SC_ARRAY(sc_connection_id) turns; /* those with something queued, longest waiting first */
    size_t first_turn;                /* those before it have had theirs */
    sc_buffer *joined;                /* scratch */

    void (*on_connection)(void *context, const sc_connection_event *event);
    void (*on_request)(void *context, sc_request *request);
    void *connection_context, *request_context;

    sc_gateway_counts counts;
    int64_t quiet_until_us[SC_GATEWAY_REFUSAL_COUNT];
};

/* Counts it, and logs one of each kind a minute. */
#define sc_gateway_refuse(gateway, kind, ...)                                                                          \
    ((gateway)->counts.refusals[kind]++, sc_warn_seldom(&(gateway)->quiet_until_us[kind], __VA_ARGS__))

/* Closes it from the loop, soon, with no farewell. */
void sc_link_drop(sc_link *link);
void sc_link_allow(sc_link *link, int seconds);
/* Writes part of a buffer that others may share. False if the connection has failed. */
bool sc_link_write(sc_link *link, uint8_t *bytes, size_t size, int how);
/* A copy of a header, or NULL. */
char *sc_link_header(const sc_link *link, enum lws_token_indexes token);
bool sc_link_header_has(const sc_link *link, enum lws_token_indexes token, const char *word);
bool sc_link_check_host(sc_link *link, const char *host, sc_error *err);
/* What to return from LWS_CALLBACK_HTTP_CONFIRM_UPGRADE. */
int sc_link_upgrade(sc_link *link, char *kind);

/* Without the line that ends it. */
sc_buffer *sc_response_head(const sc_response *response, bool keep_alive);
/* {"error": message} */
sc_buffer *sc_response_error(const char *message);

int sc_http_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size);
/* Its connection has gone. */
void sc_request_orphan(sc_link *link);

#define SC_SUBPROTOCOL "scenecast.v1"
#define SC_SUBPROTOCOL_JSON "scenecast.v1.json"
int sc_websocket_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size);
/* As much of what is queued as the system takes; the rest follows when it can. False if the connection has failed. */
bool sc_websocket_write(sc_link *link);
void sc_websocket_close(sc_link *link, uint16_t code, const char *reason);
/* Once a second. */
void sc_websocket_check(sc_link *link, int64_t now_us);
void sc_websocket_finish(sc_link *link);

/* Frees a link whose `wsi` is being destroyed. */
void sc_link_destroy(sc_link *link);
