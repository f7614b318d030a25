/* The state of an HTTP request, shared by the files that read it and respond to it. */
#pragma once

#include <http_parser.h>

#include "server/net/private.h"

enum {
    /* A body has this long to arrive, and an upload or a response this long to make any progress. */
    SC_PROGRESS_SECONDS = 30,
    /* Many clients read no response until they have sent their whole body. So an unwanted body is read and discarded
     * first, up to this size. */
    SC_MAX_DISCARDED_BYTES = 64 * 1024 * 1024,
};

/* A request is freed once it has neither a socket nor a handler that holds it. */
struct sc_request {
    sc_socket *socket; /* This is NULL once the connection has closed. */
    bool held_by_handler;
    sc_local_responder *respond_locally; /* A local request has this, with `context`, in place of a socket. */

    http_parser parser;
    sc_buffer *head_text; /* This holds the target, and then each header's name and value, all ending in a NUL. */
    bool in_header_name, head_complete, complete;
    sc_request_head head;
    char *path, *query;
    const char *cors_origin; /* This is the Origin header, if that page may read the response. */
    bool headers_only, keep_alive, expects_continue;

    bool reading; /* More of the body is to come. */
    uint64_t length, arrived, max_size;
    sc_body_receiver *receive; /* This is NULL if the body is being discarded. */
    void *context;
    sc_buffer *body; /* sc_request_read_body collects the parts here. */
    void (*done)(void *context, sc_request *request, sc_bytes body);

    bool answered; /* The whole response is in the outbox or the file. */
    bool streaming;
    int file; /* The body is read from this descriptor, unless it is -1. */
    uint64_t file_offset, file_left;
    struct sc_verified_file *verified; /* If this is set, the file is read through it. */
    int64_t disk_wait_us;    /* The response has waited for its next piece since this time, unless that is 0. */
    bool ignores_page_cache; /* One wait was too long, so the rest of the file is read without asking first. */
};

/* ---- request.c */

sc_request *sc_request_create(sc_socket *socket);
/* Ends the handler's hold on a request, which may free it. */
void sc_request_release(sc_request *request);
/* Separates the socket from its request, if it has one. */
void sc_request_detach(sc_socket *socket);
/* Tells the receiver of a body, if there is one, that the body will not be completed. */
void sc_request_abandon_body(sc_request *request);
bool sc_request_header_has(const sc_request *request, const char *name, const char *word);

/* ---- http_reader.c */

void sc_http_read(sc_socket *socket, sc_bytes input);
/* Handles the end of the peer's output. */
void sc_http_input_ended(sc_socket *socket);
/* Closes a socket whose response is written, or starts on its next request. */
void sc_http_next_request(sc_socket *socket);

/* ---- dispatch.c */

/* Checks a request whose head has arrived, and hands it to its handler. Returns true if it opened a WebSocket. */
bool sc_http_dispatch(sc_request *request);

/* ---- target.c */

/* Sets the request's path and query from its target. Returns false if the path cannot be decoded. */
bool sc_target_decode(sc_request *request, const char *target);

/* ---- body.c */

void sc_body_receive(sc_request *request, sc_bytes part);
void sc_body_end(sc_request *request);

/* ---- response.c */

/* Queues the socket for writing, unless the body is still arriving. */
void sc_response_schedule(sc_request *request);
/* Writes the next part of a response. Returns true when the whole response has been written. */
bool sc_response_write(sc_socket *socket);
