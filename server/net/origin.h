/* Who may connect, going by the Host and Origin headers. They keep a web page that the operator happens to visit from
 * reaching the server, directly or by rebinding its own name to a loopback address. */
#pragma once

#include "server/net/net.h"

typedef struct {
    char scheme[8], host[256]; /* lower case; the scheme is empty for a Host header */
    int port;                  /* 0: not given */
} sc_origin;

typedef struct {
    bool loopback;
    bool any;
    sc_origin public_url; /* its host is empty if there is none */
    sc_origin *allowed;
    size_t allowed_count;
} sc_origins;

bool sc_origins_init(sc_origins *origins, const sc_net_desc *desc, bool loopback, sc_error *err);
void sc_origins_finish(sc_origins *origins);

/* A header that is absent is NULL. */
bool sc_origins_accept_host(const sc_origins *origins, const char *host);
bool sc_origins_accept_origin(const sc_origins *origins, const char *origin, const char *host);
