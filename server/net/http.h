/* The state of an HTTP request, shared by request.c (its head), body.c and response.c. */
#pragma once

#include "server/net/chunked.h"
#include "server/net/private.h"

enum {
    /* A body has this long to arrive, and a response this long to make any progress. */
    SC_PROGRESS_SECONDS = 30,
    /* Closing a socket with unread bytes resets the connection, and the sender may never see the response. So an
     * unwanted body is read and discarded first, up to this size. */
    SC_MAX_DISCARDED_BYTES = 64 * 1024 * 1024,
};

/* A request is freed once it has neither a socket nor a handler that holds it. */
struct sc_request {
    sc_socket *socket; /* This is NULL once the connection has closed. */
    bool held_by_handler;
    sc_request_head head;
    char *path, *query, *authorization;
    char *cors_origin; /* This is the Origin header, if that page may read the response. */
    bool headers_only, keep_alive, expects_continue;
    sc_lws_input_watch input;

    bool answered; /* The whole response is in the outbox. */
    bool streaming;

    bool reading; /* More of the body is to come. */
    bool is_chunked;
    sc_chunked chunked;
    uint64_t length, arrived;
    size_t max_size;
    sc_buffer *body; /* This is NULL if the body is being discarded. */
    void (*done)(void *context, sc_request *request, sc_bytes body);
    void *context;
};

/* The sc_http_on functions handle libwebsockets' callbacks, and return -1 to close the connection. */

/* ---- request.c */

int sc_http_on_head(sc_socket *socket);
void sc_request_destroy(sc_request *request);
/* Separates the socket from its request, if it has one. */
void sc_request_detach(sc_socket *socket);

/* ---- body.c */

int sc_http_on_body(sc_socket *socket, sc_bytes part);

/* ---- response.c */

int sc_http_on_writable(sc_socket *socket);
/* Asks for a WRITEABLE callback, unless the body is still arriving. */
void sc_response_start_writing(sc_request *request);
/* Watches for a peer that closes or sends more while its response is pending. */
void sc_response_watch_input(sc_socket *socket);
/* Returns the status line and the common headers, without the empty line that ends them. */
sc_buffer *sc_response_head(const sc_response *response, bool keep_alive);
/* Returns the body {"error": message}. */
sc_buffer *sc_response_error(const char *message);
