/* One HTTP request. Its handler is called when the headers are in, and then owes it exactly one of: a response, at once
 * or later; sc_request_read_body, which passes the debt on; or a stream and its end. Until then the request stays good,
 * even if its connection goes. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

typedef struct sc_request sc_request;

typedef enum { SC_GET, SC_POST, SC_PUT, SC_DELETE, SC_OTHER_METHOD } sc_method;

typedef struct {
    sc_method method;          /* HEAD is a GET whose body the gateway leaves out */
    const char *path;          /* from its slash, decoded, without the query; a stranger's bytes */
    const char *query;         /* decoded; "" if there is none */
    const char *authorization; /* "" if there is none */
    bool accepts_gzip;
} sc_request_head;

const sc_request_head *sc_request_about(const sc_request *request);

/* Only from the handler. Past `max_size` the gateway answers 413 itself, and `done` is not called; nor is it if the
 * connection goes first. The body is borrowed for that call. */
void sc_request_read_body(sc_request *request, size_t max_size,
                          void (*done)(void *context, sc_request *request, sc_bytes body), void *context);

typedef struct {
    int status;
    const char *media_type; /* NULL without a body */
    const char *caching;    /* Cache-Control; NULL: no-store */
    const char *headers;    /* further lines, each ending in CRLF; may be NULL */
    sc_buffer *body;        /* it takes its own reference; may be NULL */
} sc_response;

void sc_request_respond(sc_request *request, const sc_response *response);
/* {"error": "..."} */
void sc_request_refuse(sc_request *request, int status, const char *headers, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Begins a response of 200 that has no length. */
void sc_request_stream(sc_request *request, const char *media_type);
/* Takes its own reference. A reader that is too far behind is dropped. */
void sc_request_write(sc_request *request, sc_buffer *piece);
/* Whether the connection is still there. */
bool sc_request_connected(const sc_request *request);
/* Ends a stream. */
void sc_request_end(sc_request *request);
