/* Splits a URL with uriparser. Users type URLs more loosely than RFC 3986 allows, so the scheme may be left out, and
 * the path and the query may hold any bytes, such as spaces, accents and a stray '%'. */
#pragma once

#include "shared/error.h"

typedef struct {
    char *scheme; /* The scheme is "" if the URL starts with its host. */
    char *host;   /* An IPv6 address keeps its brackets. */
    int port;     /* The port is 0 if none is given. */
    char *path;   /* The path is as it was typed, and may be "". */
    char *query;  /* The query is as it was typed, without the '?', or NULL. */
    bool has_fragment;
} sc_uri;

/* Parses "[scheme://]host[:port][/path][?query][#fragment]". The error calls the URL "it", for the caller to prefix. */
bool sc_uri_parse(sc_uri *uri, const char *text, sc_error *err);
void sc_uri_finish(sc_uri *uri);

/* Returns a copy of `text` with all but letters, digits and "-._~" percent-encoded. */
char *sc_uri_escape(const char *text);
/* Decodes percent escapes into a new string, leaving a stray '%' as it is. In a query, '+' also stands for a space.
 * Returns NULL unless the result is UTF-8 with no NUL in it. */
char *sc_uri_unescape(const char *text, size_t size, bool in_query);
