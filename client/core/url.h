/* Where a server is, as users type it: http://, https://, ws://, wss:// or host:port, with a sub-path and a query. */
#pragma once

#include "shared/error.h"
#include "shared/memory.h"

enum { SC_MAX_URL_BYTES = 4096, SC_DEFAULT_PORT = 7420 };

typedef struct {
    char *name, *value;
} sc_url_param;
typedef SC_ARRAY(sc_url_param) sc_url_params;

typedef struct {
    bool tls;
    char *host; /* an IPv6 address has no brackets */
    int port;
    char *authority;      /* for the Host header and for messages: "[::1]:7420" */
    char *base;           /* begins and ends with a slash; the socket is at `ws` under it */
    sc_url_params params; /* the query, decoded; `screen` and `key` are among them */
} sc_url;

bool sc_url_parse(sc_url *url, const char *text, sc_error *err);
void sc_url_finish(sc_url *url);

/* NULL if there is none. */
const char *sc_url_params_get(const sc_url_params *params, const char *name);
/* Copies both, and replaces an earlier value. */
void sc_url_params_set(sc_url_params *params, const char *name, const char *value);
void sc_url_params_finish(sc_url_params *params);
