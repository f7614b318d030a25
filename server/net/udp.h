/* Datagrams, for OSC and TUIO. */
#pragma once

#include <sys/socket.h>

#include "server/net/net.h"

typedef struct {
    char host[256];
    int port;
} sc_endpoint;

/* "host:port" or "[v6]:port". With a `default_host`, "port" will do, and so will port 0. */
bool sc_endpoint_parse(const char *text, const char *default_host, sc_endpoint *endpoint, sc_error *err);

typedef struct {
    struct sockaddr_storage storage;
    socklen_t size;
} sc_address;

/* Without `may_block` only a numeric address or localhost is understood. */
bool sc_endpoint_resolve(const sc_endpoint *endpoint, bool may_block, sc_address *address, sc_error *err);

typedef struct sc_udp_port sc_udp_port;

/* What a port takes in one tick. Past it, packets wait in the system's buffer: a burst is spread over ticks, and a
 * flood cannot stop them. */
enum { SC_UDP_BYTES_A_TICK = 128 * 1024 };
/* Even an empty packet is work. */
static inline size_t sc_udp_weight(sc_bytes packet) { return packet.size < 64 ? 64 : packet.size; }

/* The packet is borrowed. False: it was dropped unread, and does not count against the tick's share. */
typedef bool sc_udp_receiver(void *context, sc_bytes packet, const sc_endpoint *from);

/* `what` is for the log: "OSC". */
sc_udp_port *sc_udp_listen(sc_net *net, const sc_endpoint *endpoint, const char *what, sc_udp_receiver *receive,
                           void *context, sc_error *err);
/* Gives it its share for the next tick. Accepts NULL. */
void sc_udp_tick(sc_udp_port *port);
/* Accepts NULL. */
void sc_udp_close(sc_udp_port *port);
