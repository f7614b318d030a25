/* A session has two sets of mirrors: those of the newest view, and those on the display. They differ while a new view
 * waits for its key frames and assets, which is why a reload or a change of stage never flashes. */
#pragma once

#include "client/core/asset_tracker.h"

enum { SC_VIEW_STAGE, SC_VIEW_OVERLAY, SC_VIEW_STREAMS };

typedef enum {
    SC_MIRROR_AWAITING_KEY, /* The mirror needs a key frame, and ignores deltas. */
    SC_MIRROR_SYNCED,
    SC_MIRROR_MISMATCHED, /* The mirror's hash was wrong. It plays on until a key frame comes. */
} sc_mirror_sync;

typedef struct {
    uint32_t id; /* The id becomes 0 when the server restarts. */
    sc_mirror *mirror;
    sc_mirror_sync state;
    bool wants_key; /* The session must request a key frame. */
    unsigned requests;
    int64_t next_request_us; /* No request is sent before this time. */
} sc_mirrored_stream;

typedef struct {
    sc_mirrored_stream *layers[SC_VIEW_STREAMS];
    sc_msg_view view; /* The set owns the view's texts. */
    bool present;
} sc_mirror_set;

/* To initialise this, set `info`, which receives the counts, and zero the other fields. */
typedef struct sc_mirrors {
    sc_session_info *info;
    uint32_t max_nodes; /* If this is 0, only the protocol limits a mirror's nodes. */
    sc_mirror_set newest, shown;
    bool pending; /* The newest set has yet to be shown. */
    bool changed; /* The shown set has changed. The owner clears this. */
} sc_mirrors;

void sc_mirrors_finish(sc_mirrors *mirrors);

/* These take the server's messages in their order. After a welcome, every stream starts again with a key frame. */
void sc_mirrors_welcome(sc_mirrors *mirrors, bool new_run);
void sc_mirrors_view(sc_mirrors *mirrors, const sc_msg_view *view);
void sc_mirrors_frame(sc_mirrors *mirrors, bool key, const sc_msg_frame *frame);
void sc_mirrors_check(sc_mirrors *mirrors, const sc_msg_heartbeat *heartbeat);
/* Records that frames were dropped, so that every stream needs a key frame. */
void sc_mirrors_lost(sc_mirrors *mirrors);

/* Shows the newest view if it is ready. Returns whether that view is shown with none of its assets still loading. */
bool sc_mirrors_settle(sc_mirrors *mirrors, const sc_asset_tracker *tracker);
/* Returns when a key frame should next be requested, or SC_NEVER. */
int64_t sc_mirrors_resync_due(const sc_mirrors *mirrors);
/* Returns a stream whose key frame should be requested now, or 0. */
uint32_t sc_mirrors_take_resync(sc_mirrors *mirrors, int64_t now_us);
