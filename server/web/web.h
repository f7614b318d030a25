/* The HTTP routes that need no token: the browser's pages, /assets/ID and /healthz. A relay uses this only for the
 * pages, which need neither callback. */
#pragma once

#include "protocol/resource.h"
#include "server/net/request.h"

typedef struct sc_web sc_web;

typedef struct {
    void *context;
    /* Returns the number of the latest tick, which /healthz reports. */
    uint64_t (*current_tick)(void *context);
    /* Finds an asset's rendition at that level, and passes the request to sc_web_respond_asset, at once or later. */
    void (*serve_asset)(void *context, sc_request *request, sc_asset_id id, int level);
} sc_web_desc;

sc_web *sc_web_create(const sc_web_desc *desc);
/* Accepts NULL. */
void sc_web_destroy(sc_web *web);

/* Takes over a request for one of the routes above. Returns false, and leaves the request alone, for any other. */
bool sc_web_handle(sc_web *web, sc_request *request);
#define SC_ASSET_PREFIX "/assets/"
/* Reads a path that starts with SC_ASSET_PREFIX. Returns false if it cannot name an asset. */
bool sc_web_parse_asset_path(const char *path, sc_asset_id *id, int *level);
/* Responds with an asset, taking a reference to `bytes`. If `bytes` is NULL, the response is a 404. */
void sc_web_respond_asset(sc_request *request, sc_buffer *bytes, const char *media_type);
/* Responds with a video or a sound from disk, or with the range of it that is asked for. */
void sc_web_respond_asset_file(sc_request *request, sc_asset_id id, struct sc_verified_file *file,
                               const char *media_type);
