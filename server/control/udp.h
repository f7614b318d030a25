/* Datagrams, for OSC and TUIO. */
#pragma once

#include <sys/socket.h>

#include "server/gateway/gateway.h"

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

/* `what` is for the log: "OSC". The packet is borrowed for the call. */
sc_udp_port *sc_udp_listen(sc_gateway *gateway, const sc_endpoint *endpoint, const char *what,
                           void (*receive)(void *context, sc_bytes packet, const sc_endpoint *from), void *context,
                           sc_error *err);
/* Accepts NULL. */
void sc_udp_close(sc_udp_port *port);
