/* Datagrams, for OSC and TUIO. */
#pragma once

#include <sys/socket.h>

#include "server/net/net.h"

typedef struct {
    char host[256];
    int port;
} sc_endpoint;

/* Parses "host:port" or "[v6]:port". With a `default_host`, it also accepts a bare port, and port 0. */
bool sc_endpoint_parse(const char *text, const char *default_host, sc_endpoint *endpoint, sc_error *err);

typedef struct {
    struct sockaddr_storage storage;
    socklen_t size;
} sc_address;

/* Resolves an endpoint. Without `may_block`, it understands only a numeric address or localhost. */
bool sc_endpoint_resolve(const sc_endpoint *endpoint, bool may_block, sc_address *address, sc_error *err);

/* Returns the numeric host and the port. The rest of the host's array is zeros, so the result can be a hash key. */
sc_endpoint sc_address_name(const sc_address *address);

typedef struct sc_udp_port sc_udp_port;

/* A port reads this many bytes in one tick. Further packets wait in the kernel's buffer, so a burst is spread over
 * ticks and a flood cannot stop them. */
enum { SC_UDP_BYTES_A_TICK = 128 * 1024 };
/* Returns what a packet counts for against the quota, since even an empty one takes time. */
static inline size_t sc_udp_weight(sc_bytes packet) { return packet.size < 64 ? 64 : packet.size; }

/* Receives a borrowed packet. Returns false if it dropped the packet unread, which then does not count against the
 * quota. */
typedef bool sc_udp_receiver(void *context, sc_bytes packet, const sc_endpoint *from);

/* Opens a UDP port. `what` names its protocol in the log, as in "OSC". */
sc_udp_port *sc_udp_listen(sc_net *net, const sc_endpoint *endpoint, const char *what, sc_udp_receiver *receive,
                           void *context, sc_error *err);
/* Opens a port for sending, which the system binds on first use. Returns NULL with errno set if it cannot. */
sc_udp_port *sc_udp_open(sc_net *net, int family, sc_udp_receiver *receive, void *context);
/* Never blocks. Returns false with errno set if the packet was not sent. */
bool sc_udp_send(sc_udp_port *port, const sc_address *to, sc_bytes packet);
/* Renews the port's quota for the next tick. Accepts NULL. */
void sc_udp_tick(sc_udp_port *port);
/* Accepts NULL. */
void sc_udp_close(sc_udp_port *port);
