/* The server's one listening socket and its event loop. Everything here is for one thread, except sc_net_wake. */
#pragma once

#include "server/net/port.h"
#include "server/net/request.h"
#include "shared/error.h"

typedef struct sc_net sc_net;

typedef struct {
    const char *listen; /* This is an address or a host name. NULL means 127.0.0.1. */
    int port;           /* With port 0, the system picks a free one. */
    bool share_port; /* Other processes of this user may listen on the port too, and the system shares out sockets. */
    const char *tls_cert, *tls_key; /* Give both PEM files or neither. */
    const char *public_url;         /* This may be NULL. */
    const char *const *origins;     /* Pages from these origins may connect too; "*" allows any. */
    size_t origin_count;
    size_t max_clients; /* The descriptor limit is raised to fit this many, with a warning if it cannot be. */
} sc_net_desc;

/* Starts listening, but accepts no connection before sc_net_serve. Copies the strings, and makes the process ignore
 * SIGPIPE. */
sc_net *sc_net_create(const sc_net_desc *desc, sc_error *err);
/* Tries briefly to send what is queued, then closes every connection without calling a handler. Call it after
 * destroying whatever holds requests or watches. Accepts NULL. */
void sc_net_destroy(sc_net *net);

/* Reads the TLS files again, for future connections. If the files are faulty, this logs why and keeps the old
 * certificate. */
void sc_net_renew_certificate(sc_net *net);

/* Returns the URL at which this machine reaches the server, such as "http://127.0.0.1:7420/". */
const char *sc_net_url(const sc_net *net);
/* Returns the URL for other devices, ending with a slash. That is the public URL if there is one, or the LAN address if
 * the server listens on all addresses, or else sc_net_url. The LAN address is looked up every second, so the result is
 * valid until the next sc_net_serve. */
const char *sc_net_join_url(const sc_net *net);

/* Returns how many clients the limit on open files leaves room for, apart from a reserve for screens and requests. */
size_t sc_net_client_capacity(const sc_net *net);

/* ---- WebSockets, at /ws. Setting NULL stops the events. */

void sc_net_on_connection(sc_net *net, void (*handler)(void *context, const sc_connection_event *event), void *context);
sc_port sc_net_port(sc_net *net);

/* ---- Every other request whose Host passes the check. */

void sc_net_on_request(sc_net *net, void (*handler)(void *context, sc_request *request), void *context);

/* ---- The loop. */

/* Writes queued output and calls handlers. Returns true when the monotonic clock reaches `deadline_us`, or false if
 * sc_net_wake ends it early. Even past the deadline, it first handles the input that has arrived. */
bool sc_net_serve(sc_net *net, int64_t deadline_us);
/* Has sc_net_serve offer its spare time in short slices, between which it handles input. The handler works until about
 * `until_us`, and returns true if it wants another slice. */
void sc_net_on_idle(sc_net *net, bool (*handler)(void *context, int64_t until_us), void *context);
/* Ends the current or the next sc_net_serve early. Safe from any thread and from a signal handler. */
void sc_net_wake(sc_net *net);

/* Calls `ready` from sc_net_serve for as long as the descriptor is readable, and makes the descriptor non-blocking.
 * Returns NULL if that kind of descriptor cannot be watched. */
typedef struct sc_watch sc_watch;
sc_watch *sc_net_watch(sc_net *net, int descriptor, void (*ready)(void *context), void *context);
/* Cancels a watch. Call it before closing the descriptor. Accepts NULL. */
void sc_watch_cancel(sc_watch *watch);

/* ---- Counts, since the start. */

/* Each row gives an enum suffix and its label in /metrics. */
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
    uint64_t sockets, websockets; /* These two count what is open now. */
    uint64_t requests;
    uint64_t messages_sent, messages_received; /* These four count WebSocket payloads, without framing. */
    uint64_t bytes_sent, bytes_received;
    uint64_t deferred_writes; /* This counts connections still in the write queue at a deadline. */
    uint64_t http_bytes_sent;
    uint64_t refusals[SC_NET_REFUSAL_COUNT];
} sc_net_counts;

const sc_net_counts *sc_net_count(const sc_net *net);
