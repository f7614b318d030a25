/* Decides who may connect, from the Host and Origin headers. The checks keep a web page that the operator happens to
 * visit from reaching the server, directly or by DNS rebinding. */
#pragma once

#include "server/net/net.h"

typedef struct {
    char scheme[8], host[256]; /* Both are in lower case. A Host header has an empty scheme. */
    int port;                  /* This is 0 if no port was given. */
} sc_origin;

typedef struct {
    bool loopback;
    bool any;
    sc_origin public_url; /* The host is empty if there is no public URL. */
    sc_origin *allowed;
    size_t allowed_count;
} sc_origins;

bool sc_origins_init(sc_origins *origins, const sc_net_desc *desc, bool loopback, sc_error *err);
void sc_origins_finish(sc_origins *origins);

/* Pass NULL for a header that is absent. */
bool sc_origins_accept_host(const sc_origins *origins, const char *host);
bool sc_origins_accept_origin(const sc_origins *origins, const char *origin, const char *host);
