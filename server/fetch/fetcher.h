/* The fetcher makes a scene's HTTP requests, with libcurl in the event loop. The end of each is an SC_INPUT_FETCHED. */
#pragma once

#include "server/input/queue.h"
#include "server/library/library.h"
#include "server/net/net.h"

enum { SC_MAX_FETCH_BYTES = 16 * 1024 * 1024, SC_MAX_FETCH_TIMEOUT_S = 24 * 60 * 60 };

typedef struct sc_fetcher sc_fetcher;

/* Without a net, as under --ticks, every fetch fails. libcurl is started at the first fetch. */
sc_fetcher *sc_fetcher_create(sc_net *net, sc_input_queue *inputs, sc_library *library);
/* Drops every fetch without calling back. Accepts NULL. */
void sc_fetcher_destroy(sc_fetcher *fetcher);

typedef struct {
    const char *name, *value;
} sc_fetch_header;

typedef struct {
    const char *failure; /* This is NULL if a response came, and then the rest is valid. */
    int status;
    const char *url; /* This is the URL after any redirects. */
    const sc_fetch_header *headers;
    size_t header_count;
    sc_bytes body;
    const char *saved_name; /* The media library holds the body under this name, if the request asked for that. */
} sc_fetch_response;

typedef struct {
    const char *url;
    const char *method; /* NULL means GET, or POST if there is a body. */
    const sc_fetch_header *headers;
    size_t header_count;
    sc_bytes body; /* The request has no body if the data is NULL. */
    double timeout_s;
    const char *save_name; /* If this is set, the body goes into the media library. */

    /* The owner stands for the show that asked. It is passed to the callback with the tag. */
    void *owner;
    int64_t tag;
    void (*done)(void *owner, int64_t tag, const sc_fetch_response *response);
} sc_fetch_request;

/* Copies the request and queues it. A request that is malformed or past a limit fails here, and is not called back. */
bool sc_fetcher_add(sc_fetcher *fetcher, const sc_fetch_request *request, sc_error *err);
/* Drops an owner's fetches without calling back. */
void sc_fetcher_cancel(sc_fetcher *fetcher, const void *owner);
/* Starts queued fetches. Call it each tick. A reload runs between ticks, so one that fails has sent no request. */
void sc_fetcher_poll(sc_fetcher *fetcher);
/* Applies an SC_INPUT_FETCHED, by calling back. */
void sc_fetcher_apply(sc_fetcher *fetcher, const sc_input *input);
