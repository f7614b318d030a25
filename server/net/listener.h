/* The listening socket. It is ours and not libwebsockets', which cannot say why a bind failed, may listen on every
 * interface when told one, and spins when descriptors run out. */
#pragma once

#include <netdb.h>
#include <netinet/in.h>

#include "shared/error.h"

typedef struct {
    int descriptor, port;
    bool loopback;
    /* Addresses as they stand in a URL: the one for this machine, and the one for others. */
    char host[INET6_ADDRSTRLEN + 2], outer_host[INET6_ADDRSTRLEN + 2];
} sc_listener;

/* Of a name's addresses, the one that the most peers can reach: show equipment mostly knows IPv4 alone. */
const struct addrinfo *sc_prefer_ipv4(const struct addrinfo *found);

bool sc_listener_open(sc_listener *listener, const char *address, int port, sc_error *err);
/* A non-blocking socket that is ready for streaming, or -1 with errno set. */
int sc_listener_accept(const sc_listener *listener);

/* Sets the process's descriptor limit to suit that many clients, and returns how many sockets may then be open. */
size_t sc_listener_make_room(size_t clients);
