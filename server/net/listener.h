/* The listening socket, this machine's addresses, and the limit on descriptors. */
#pragma once

#include <netdb.h>
#include <netinet/in.h>

#include "shared/error.h"

typedef struct {
    int descriptor, port;
    bool loopback, on_all_addresses;
    /* These addresses are written as in a URL: `host` is for this machine, and `lan_host` for others. */
    char host[INET6_ADDRSTRLEN + 2], lan_host[INET6_ADDRSTRLEN + 2];
} sc_listener;

/* Returns whether the host of a URL is a loopback address or "localhost". */
bool sc_host_is_loopback(const char *host);

/* Returns a name's first IPv4 address, or else its first address. Most show equipment knows only IPv4. */
const struct addrinfo *sc_prefer_ipv4(const struct addrinfo *found);

bool sc_listener_open(sc_listener *listener, const char *address, int port, bool shared, sc_error *err);
/* Returns a non-blocking socket that is set up for streaming, or -1 with errno set. `peer` receives its address. */
int sc_listener_accept(const sc_listener *listener, char peer[INET6_ADDRSTRLEN]);
/* Looks up the LAN address again, if the listener is on all addresses. Returns true if lan_host has changed. */
bool sc_listener_update_lan_host(sc_listener *listener);

/* Sets the process's descriptor limit to suit that many clients, and returns how many sockets may then be open. */
size_t sc_listener_set_descriptor_limit(size_t clients);
