/* The state that the files of server/net share. No other folder includes this header. */
#pragma once

#include <openssl/ssl.h>

#include "server/net/listener.h"
#include "server/net/loop.h"
#include "server/net/net.h"
#include "server/net/origin.h"
#include "server/net/outbox.h"
#include "shared/eviction.h"
#include "shared/rate_limited_log.h"

enum {
    /* Whatever part of a write the kernel refuses is copied, for each socket. Writing in pieces, and only once the last
     * piece has gone, bounds that copy. */
    SC_PIECE_BYTES = 32 * 1024,
    SC_PIECES_AT_ONCE = 16, /* One socket gets this many pieces before the others and the tick may run. */
    SC_FRAME_HEADER_BYTES = 4,
    SC_HANDSHAKE_SECONDS = 10,
    SC_KEEP_ALIVE_SECONDS = 30,
    SC_CLOSING_SECONDS = 2,
};

#define SC_SUBPROTOCOL "scenecast.v1"
#define SC_SUBPROTOCOL_JSON "scenecast.v1.json"

typedef enum {
    SC_SOCKET_HANDSHAKE, /* The socket has not sent a whole request head yet. */
    SC_SOCKET_HTTP,
    SC_SOCKET_WEBSOCKET,
    SC_SOCKET_CLOSING,   /* A WebSocket is writing its last messages and its close frame. */
    SC_SOCKET_LINGERING, /* All output is written, and input is discarded until the peer closes. */
    SC_SOCKET_CLOSED,    /* The socket is in net->closed, and only waits to be freed. */
} sc_socket_state;

typedef struct sc_websocket_reader sc_websocket_reader;

/* One accepted TCP socket. */
typedef struct sc_socket {
    sc_net *net;
    int descriptor;
    sc_socket_state state;
    SSL *tls; /* This is NULL without TLS. */
    sc_watch *watch;
    sc_outbox outbox;
    sc_buffer *unsent;    /* This holds the part of the last write that the kernel refused, or is NULL. */
    bool awaits_writable; /* Nothing more is written until the socket is writable. */
    bool input_paused;
    int64_t deadline_us; /* The socket is dropped at this time, unless it is 0. */

    /* These fields are for WebSockets. */
    sc_connection_id id; /* The id is set from the OPENED event until the CLOSED event. */
    bool json;
    bool is_screen;              /* The socket is written to before all that are not screens. */
    bool queued;                 /* The id is in a write queue. */
    bool backlogged;             /* The last write left output behind. */
    sc_websocket_reader *reader; /* A socket has a reader only while it is in the middle of a message. */
    sc_buffer *close_frame;      /* This frame is written once the outbox is empty. */

    /* These fields are for HTTP. */
    sc_request *request;      /* This is the request in progress, or NULL. */
    sc_buffer *pipelined;     /* This holds input that belongs to later requests, or is NULL. */
    struct sc_socket **queue; /* This points to one of the net's HTTP queues while the socket is in it. */
    struct sc_socket *queue_prev, *queue_next;

    struct sc_socket *prev, *next;
    sc_evictable evictable;
    char peer[INET6_ADDRSTRLEN];
} sc_socket;

typedef struct {
    sc_socket *socket; /* This is NULL if the slot is free. */
    uint32_t generation, next_free;
} sc_socket_slot;

/* The WebSockets that have output. The first has waited longest. */
typedef struct {
    SC_ARRAY(sc_connection_id) ids;
    size_t head; /* The ids before this index have been served. */
} sc_write_queue;

struct sc_net {
    sc_loop *loop;
    sc_listener listener;
    sc_watch *accepting; /* This is NULL while the process is out of descriptors. */
    SSL_CTX *tls;        /* This is NULL without TLS. */
    char *tls_cert, *tls_key;
    sc_origins origins;
    char *url, *join_url;
    bool has_public_url;

    sc_socket *sockets, *closed;
    size_t descriptors, max_descriptors; /* These count sockets, and the files that are being downloaded. */
    sc_eviction_pool evictable;          /* The sockets of clients and of authorised requests are not in it. */
    int64_t checked_us;                  /* The sockets' deadlines were last checked at this time. */

    SC_ARRAY(sc_socket_slot) slots; /* The low half of a connection id is an index into this array. */
    uint32_t first_free_slot;       /* This is an index plus one, or 0 if no slot is free. */
    sc_write_queue screen_queue, crowd_queue;
    sc_websocket_reader *spare_reader;

    sc_socket *responses, *downloads; /* These queues hold the HTTP sockets with a little and with much to write. */
    sc_socket *disk_waits;            /* This queue holds the downloads whose next piece the kernel is still reading. */
    int64_t disk_retry_us;            /* They are tried again at this time. */
    size_t collecting_bytes;          /* This much has arrived of the bodies that are being collected in memory. */
    int64_t download_resume_us;       /* Downloads have used their time budget until then. */
    int64_t deadline_us;              /* This is the deadline of the current sc_net_serve. */
    int64_t http_input_us;            /* Reading HTTP has taken this long since the deadline passed. */

    void (*on_connection)(void *context, const sc_connection_event *event);
    void (*on_request)(void *context, sc_request *request);
    bool (*on_idle)(void *context, int64_t until_us);
    void *connection_context, *request_context, *idle_context;

    sc_net_counts counts;
    int64_t quiet_until_us[SC_NET_REFUSAL_COUNT];
    uint8_t input[SC_PIECE_BYTES], output[SC_FRAME_HEADER_BYTES + SC_PIECE_BYTES]; /* These are scratch buffers. */
};

/* Counts a refusal, and logs at most one of each kind a minute. */
#define sc_net_refuse(net, kind, ...)                                                                                  \
    ((net)->counts.refusals[kind]++, sc_log_warning_rate_limited(&(net)->quiet_until_us[kind], __VA_ARGS__))

/* ---- accept.c */

/* Starts or resumes taking connections from the listener. */
void sc_accept_start(sc_net *net);
/* Drops the sockets whose deadlines have passed, and pings silent WebSockets. Call it once a second. */
void sc_accept_check_deadlines(sc_net *net);
/* Frees the sockets that have been dropped, and emits their CLOSED events. */
void sc_accept_free_closed(sc_net *net);

/* ---- socket.c */

/* Reads once into net->input. The result is empty if nothing has arrived, and `*ended` tells if nothing will. */
sc_bytes sc_socket_read(sc_socket *socket, bool *ended);
/* Writes bytes, and keeps what the kernel refuses for later. A socket that fails is dropped. */
void sc_socket_write(sc_socket *socket, const uint8_t *bytes, size_t size);
/* Retries the refused bytes, now that the socket is writable. Returns true if more may be written. */
bool sc_socket_resume_writing(sc_socket *socket);
void sc_socket_await_writable(sc_socket *socket);
void sc_socket_pause_input(sc_socket *socket, bool paused);
/* Puts the socket at the end of one of the net's HTTP queues, or with NULL takes it out. */
void sc_socket_enqueue(sc_socket *socket, sc_socket **queue);
/* Sets the socket's deadline to that many seconds from now. */
void sc_socket_set_timeout(sc_socket *socket, int seconds);
/* Lets the socket be evicted, after the others from its address, or protects it from eviction. */
void sc_socket_set_evictable(sc_socket *socket, bool evictable);
/* Ends the output, and closes the socket when the peer does. Closing on unread input would reset the connection, and
 * the peer might never see the last bytes. */
void sc_socket_linger(sc_socket *socket);
/* Closes the socket at once, and discards its unsent output. */
void sc_socket_drop(sc_socket *socket);
/* Evicts sockets until no more than max_descriptors are open. */
void sc_socket_enforce_limit(sc_net *net);

/* ---- websocket.c */

/* Gives the socket a connection id, and emits the OPENED event. */
void sc_websocket_open(sc_socket *socket, bool json);
/* Emits a MESSAGE event. */
void sc_websocket_deliver(sc_socket *socket, sc_bytes message);
/* Notes that the peer is alive. */
void sc_websocket_heard(sc_socket *socket, int64_t now_us);
/* Writes as much of the outbox as the kernel takes. The rest follows when the socket is writable. */
void sc_websocket_write(sc_socket *socket);
void sc_websocket_close(sc_socket *socket, uint16_t code, const char *reason);
/* Pings the WebSocket if it has been silent. Call it once a second. */
void sc_websocket_check(sc_socket *socket, int64_t now_us);
/* Releases the connection id, if the socket has one, and emits the CLOSED event. */
void sc_websocket_finish(sc_socket *socket);

/* ---- websocket_reader.c */

void sc_websocket_read(sc_socket *socket, sc_bytes input);
/* Accepts NULL. */
void sc_websocket_reader_destroy(sc_websocket_reader *reader);

/* ---- write_queue.c */

void sc_write_queue_add(sc_socket *socket);
/* Returns how many WebSockets are queued. */
size_t sc_write_queue_length(const sc_net *net);
/* Writes to the queued screens, and then to the other WebSockets until `end_us`. */
void sc_write_queue_run(sc_net *net, int64_t end_us);
