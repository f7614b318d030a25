/* The server's one listening socket and its event loop. Everything here is for one thread, except sc_net_wake. */
#pragma once

#include "server/net/port.h"
#include "server/net/request.h"
#include "shared/error.h"

typedef struct sc_net sc_net;

typedef struct {
    const char *listen;             /* an address or a name; NULL: 127.0.0.1 */
    int port;                       /* 0 picks one */
    const char *tls_cert, *tls_key; /* PEM files: both or neither */
    const char *public_url;         /* may be NULL */
    const char *const *origins;     /* further ones whose pages may connect; "*" is any */
    size_t origin_count;
    size_t max_clients; /* it raises the descriptor limit to fit them, and warns if it cannot */
} sc_net_desc;

/* Listens, but accepts nobody before sc_net_serve. Copies what it needs, and ignores SIGPIPE from then on. */
sc_net *sc_net_create(const sc_net_desc *desc, sc_error *err);
/* Gives what is queued a short try, then closes every connection and calls no handler. So destroy it last, after
 * whatever holds requests or watches. Accepts NULL. */
void sc_net_destroy(sc_net *net);

/* Reads the TLS files again, if there are any, for connections to come. If they are wrong it logs why and keeps the
 * old ones. */
void sc_net_renew_certificate(sc_net *net);

/* "http://127.0.0.1:7420/": where this machine reaches it. */
const char *sc_net_url(const sc_net *net);
/* Where others reach it: the public URL, or this machine's LAN address if it listens on all, or else the same as
 * sc_net_url. It ends with a slash. */
const char *sc_net_join_url(const sc_net *net);

/* ---- WebSockets, at /ws. Setting NULL stops the events. */

void sc_net_on_connection(sc_net *net, void (*handler)(void *context, const sc_connection_event *event), void *context);
sc_port sc_net_port(sc_net *net);

/* ---- Every other request whose Host passes the check. */

void sc_net_on_request(sc_net *net, void (*handler)(void *context, sc_request *request), void *context);

/* ---- The loop. */

/* Writes what is queued and calls handlers, until the monotonic clock reaches `deadline_us` (true) or it is woken
 * (false). Even past the deadline it first takes what has arrived. */
bool sc_net_serve(sc_net *net, int64_t deadline_us);
/* Ends the current or the next sc_net_serve early. Safe from any thread and from a signal handler. */
void sc_net_wake(sc_net *net);

/* Calls `ready` from sc_net_serve for as long as the descriptor is readable. Makes it non-blocking. NULL if it is
 * not of a kind that can be watched. */
typedef struct sc_watch sc_watch;
sc_watch *sc_net_watch(sc_net *net, int descriptor, void (*ready)(void *context), void *context);
/* Call it before closing the descriptor. Accepts NULL. */
void sc_watch_cancel(sc_watch *watch);

/* ---- Counts, since the start. */

/* id, the label in metrics */
#define SC_NET_REFUSALS(X)                                                                                             \
    X(HOST, host)                                                                                                      \
    X(ORIGIN, origin)                                                                                                  \
    X(SUBPROTOCOL, subprotocol)                                                                                        \
    X(HANDSHAKE, slow_handshake)                                                                                       \
    X(DESCRIPTORS, descriptors)                                                                                        \
    X(MESSAGE_SIZE, message_size)                                                                                      \
    X(BODY_SIZE, body_size)                                                                                            \
    X(SLOW_READER, slow_reader)

#define SC_NET_REFUSAL_ENUM(ID, label) SC_NET_REFUSED_##ID,
typedef enum { SC_NET_REFUSALS(SC_NET_REFUSAL_ENUM) SC_NET_REFUSAL_COUNT } sc_net_refusal;

typedef struct {
    uint64_t sockets, websockets; /* open now */
    uint64_t requests;
    uint64_t messages_sent, messages_received; /* these four are of WebSockets, without their framing */
    uint64_t bytes_sent, bytes_received;
    uint64_t deferred_writes; /* connections whose turn had not come by a deadline */
    uint64_t http_bytes_sent;
    uint64_t refusals[SC_NET_REFUSAL_COUNT];
} sc_net_counts;

const sc_net_counts *sc_net_count(const sc_net *net);
