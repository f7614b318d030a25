/* This header is private to server/api. It defines the state that the route handlers share. */
#pragma once

#include "server/api/api.h"
#include "server/api/pending_calls.h"
#include "server/api/stats_history.h"
#include "server/process/token.h"
#include "server/web/web.h"

struct sc_api {
    sc_api_desc desc;
    sc_api_token token, editor_token;
    sc_web *web;
    sc_pending_calls *pending;
    sc_event_stream *events;
    struct sc_store_save *saves;             /* These calls wait for the store, oldest first. */
    struct sc_capture_call *capture_calls;   /* These calls wait for a screen. */
    struct sc_media_request *media_requests; /* These requests wait for the media library. */
    sc_scene_io *io; /* This belongs to the show that is served. It is NULL once the API has stopped. */

    sc_stats_history history;
    char *reload_error; /* This is NULL unless the latest reload failed. */
    int64_t started_us;
    size_t script_bytes;
    uint64_t commands_applied;
    struct {
        uint64_t token, command, store_check, subscribers;
    } refusals;
};

static inline sc_engine *sc_api_engine(const sc_api *api) { return sc_scene_io_engine(api->io); }
