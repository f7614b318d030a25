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
    const char *query;         /* The query is decoded, and is "" if it is absent or not UTF-8. */
    const char *authorization; /* This header is "" if there is none. */
    bool accepts_gzip;
} sc_request_head;

const sc_request_head *sc_request_about(const sc_request *request);

/* Returns the value of a header, or NULL. It lasts as long as the request. */
const char *sc_request_header(const sc_request *request, const char *name);

typedef enum { SC_BODY_MORE, SC_BODY_DONE, SC_BODY_FAILED } sc_body_state;

/* Receives a body's borrowed parts with SC_BODY_MORE, and then one call with no bytes. After SC_BODY_DONE the handler
 * must respond. SC_BODY_FAILED means that the body was too large or malformed, or that the connection closed: the
 * handler must then forget the request, without responding. A response before the end stops the calls. */
typedef void sc_body_receiver(void *context, sc_request *request, sc_bytes part, sc_body_state state);

/* Passes the body on as it arrives. Call this only from the handler, and only for an authorised request, whose socket
 * it protects from eviction. If the announced length is too large, `receive` is called before this returns. */
void sc_request_read_parts(sc_request *request, uint64_t max_size, sc_body_receiver *receive, void *context);
/* Stops or resumes reading a body. Parts that have already been read may still be delivered. */
void sc_request_pause(sc_request *request, bool paused);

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
    /* With sc_request_respond_file, this may be the same file from its start. The body is then read through it, and is
     * cut short where the file has changed. The response takes its own reference. */
    struct sc_verified_file *verified;
} sc_response;

void sc_request_respond(sc_request *request, const sc_response *response);
/* Responds with `length` bytes of a file from `offset`, or with the part of them that a Range header asks for. It
 * closes `file` when it is done, and never moves its position. response->body must be NULL. */
void sc_request_respond_file(sc_request *request, const sc_response *response, int file, uint64_t offset,
                             uint64_t length);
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

/* ---- Requests from within the program. */

/* The response is borrowed. Its body is `body`, or all of `verified`, or nothing. */
typedef void sc_local_responder(void *context, const sc_response *response);
/* Makes a GET that has no socket, for a handler that does not stream and sends only verified files. The server answers
 * a relay's fetch with one. */
sc_request *sc_request_create_local(const char *path, sc_local_responder *respond, void *context);
