/* This file parses a server's URL as users type it: http://, https://, ws://, wss:// or host:port, with an optional
 * sub-path and query. */
#pragma once

#include "shared/error.h"
#include "shared/memory.h"

enum { SC_MAX_URL_BYTES = 4096, SC_DEFAULT_PORT = 7420 };

typedef struct {
    char *name, *value;
} sc_url_param;
typedef SC_ARRAY(sc_url_param) sc_url_params;

typedef struct {
    char *host; /* An IPv6 address has no brackets here. */
    int port;
    bool tls;
    char *authority;      /* This is for the Host header and for messages, as in "[::1]:7420". */
    char *base;           /* The base path begins and ends with a slash. The WebSocket is at `ws` under it. */
    sc_url_params params; /* These are the decoded query parameters, including `screen` and `key`. */
} sc_url;

bool sc_url_parse(sc_url *url, const char *text, sc_error *err);
void sc_url_finish(sc_url *url);

/* Returns a parameter's value, or NULL. */
const char *sc_url_params_get(const sc_url_params *params, const char *name);
/* Sets a parameter, copying both strings and replacing any earlier value. */
void sc_url_params_set(sc_url_params *params, const char *name, const char *value);
void sc_url_params_finish(sc_url_params *params);
