/* A stream is the frames of one watched stage. This folder keeps an encoder for each, and hands what it writes to
 * fanout, with the show's preload list. A stage that nobody watches has no stream, and so costs nothing. */
#pragma once

#include "server/broker/router.h"
#include "server/engine/engine.h"

struct sc_content;
typedef struct sc_streams sc_streams;
typedef struct sc_stream sc_stream;

typedef struct {
    uint64_t key_frames_built, deltas_built;
} sc_stream_counters;

/* The router and the counters must outlive the streams. */
sc_streams *sc_streams_create(int hz, const sc_router *router, sc_stream_counters *counters);
/* Touches neither the engine nor the viewers, which may be gone. Accepts NULL. */
void sc_streams_destroy(sc_streams *streams);

/* Ends every stream, and serves this show from now on. No stream may have a viewer. `content` may be NULL. */
void sc_streams_set_show(sc_streams *streams, sc_engine *engine, struct sc_content *content);
size_t sc_streams_count(const sc_streams *streams);
/* Encodes each watched stage that has changed, and has fanout send all of this tick's frames and messages. Call it once
 * the engine has stepped and the views are set. It runs none of the scene's code. */
void sc_streams_send(sc_streams *streams);

/* ---- Viewers. A stream starts when its stage gets a viewer, and ends soon after it loses the last. */

/* Its owner embeds a viewer, and starts it zeroed but for `owner`. */
typedef struct sc_stream_viewer {
    void *owner;
    sc_stream *stream; /* NULL means that it watches no stage. */
    uint64_t since_tick;
    struct sc_stream_viewer *prev, *next;
} sc_stream_viewer;

/* Makes the viewer watch the stage, which may be NULL. Returns whether that is a change. */
bool sc_streams_watch(sc_streams *streams, sc_stream_viewer *viewer, sc_stage *stage);
/* Returns the id of the viewer's stream on the wire, or 0. */
uint32_t sc_stream_viewer_id(const sc_stream_viewer *viewer);
/* Returns those of the features `among` that the viewer's stage uses or has used. It may pass over every node. */
sc_feature_set sc_stream_viewer_features(const sc_stream_viewer *viewer, sc_feature_set among);
/* Has an overlay's hash worked out in the same tick as its stage's, so that one heartbeat can carry both. */
void sc_streams_align_hashes(sc_streams *streams, const sc_stream_viewer *overlay, const sc_stream_viewer *stage);
/* Returns any viewer of the stage, or NULL. */
sc_stream_viewer *sc_streams_first_viewer(const sc_stage *stage);
/* Ends the stream of a stage that is being removed, if it has one. It may have no viewer. */
void sc_streams_forget_stage(sc_streams *streams, sc_stage *stage);

/* ---- Assets. */

/* Returns whether a client needs any assets for these viewers' stages or for the preload list. If so, it has them all
 * once it holds those named up to `*tick`. */
bool sc_streams_need_assets(const sc_streams *streams, const sc_stream_viewer *viewers, size_t count, uint64_t *tick);
