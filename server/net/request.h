/* One HTTP request. Its handler is called when the headers have arrived, and must do exactly one of three things:
 * respond, at once or later; call sc_request_read_body, whose callback then has the same duty; or start a stream and
 * later end it. Until then the request stays valid, even if its connection closes. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

typedef struct sc_request sc_request;

typedef enum { SC_GET, SC_POST, SC_PUT, SC_DELETE, SC_OTHER_METHOD } sc_method;

typedef struct {
    sc_method method;          /* HEAD is reported as GET, and the body of its response is left out. */
    const char *path;          /* The path is decoded, starts with a slash, and is untrusted. */
    const char *query;         /* The query is decoded, and is "" if there is none. */
    const char *authorization; /* This header is "" if there is none. */
    bool accepts_gzip;
} sc_request_head;

const sc_request_head *sc_request_about(const sc_request *request);

/* Reads the body and passes it to `done`, which borrows it. Call this only from the handler. `done` is not called if
 * the connection closes first, or if the body exceeds `max_size`, in which case the response is a 413. */
void sc_request_read_body(sc_request *request, size_t max_size,
                          void (*done)(void *context, sc_request *request, sc_bytes body), void *context);

typedef struct {
    int status;
    const char *media_type; /* This is NULL if there is no body. */
    const char *caching;    /* This is the value of Cache-Control. NULL means no-store. */
    const char *headers;    /* These further header lines each end in CRLF. This may be NULL. */
    sc_buffer *body;        /* The response takes its own reference. This may be NULL. */
} sc_response;

void sc_request_respond(sc_request *request, const sc_response *response);
/* Responds with the JSON body {"error": "..."}. */
void sc_request_refuse(sc_request *request, int status, const char *headers, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Begins a response with status 200 and no length. */
void sc_request_stream(sc_request *request, const char *media_type);
/* Appends to a stream, taking a reference to `piece`. A reader that is too far behind is dropped. */
void sc_request_write(sc_request *request, sc_buffer *piece);
/* Returns true while the request's connection is open. */
bool sc_request_connected(const sc_request *request);
/* Ends a stream. */
void sc_request_end(sc_request *request);
