/* A session's mirrors: those that the server feeds now, and those on the display. They differ while a new view waits
 * for its key frames and assets, which is why a reload or a change of stage never flashes. */
#pragma once

#include "client/core/needs.h"

enum { SC_STAGE_LAYER, SC_OVERLAY_LAYER, SC_LAYER_COUNT };

typedef enum {
    SC_STREAM_WAITING, /* for a key frame; deltas are of no use */
    SC_STREAM_SYNCED,
    SC_STREAM_DOUBTED, /* its hash differed: it plays on until the key frame comes */
} sc_stream_state;

typedef struct {
    uint32_t id; /* 0 once its server run is over */
    sc_mirror *mirror;
    sc_stream_state state;
    bool wants_key; /* and must ask for it */
    unsigned asks;
    int64_t ask_us; /* not again before this */
} sc_stream;

typedef struct {
    sc_stream *layers[SC_LAYER_COUNT];
    sc_msg_view view; /* owns its texts */
    bool present;
} sc_stream_set;

/* Set `info`, which takes the counts, and zero the rest. */
typedef struct {
    sc_session_info *info;
    uint32_t max_nodes; /* 0: no limit but the protocol's */
    sc_stream_set fed, shown;
    bool pending; /* `fed` has yet to be shown */
    bool changed; /* what is shown is not as it was; for the owner to clear */
} sc_streams;

void sc_streams_finish(sc_streams *streams);

/* These take the server's messages in their order. After a welcome, every stream starts again with a key frame. */
void sc_streams_welcome(sc_streams *streams, bool new_run);
void sc_streams_view(sc_streams *streams, const sc_msg_view *view);
void sc_streams_frame(sc_streams *streams, bool key, const sc_msg_frame *frame);
void sc_streams_check(sc_streams *streams, const sc_msg_heartbeat *heartbeat);
/* Frames were thrown away. */
void sc_streams_lost(sc_streams *streams);

/* Shows the newest view, if it is time to. Returns whether that view is shown, with nothing of it still on its way. */
bool sc_streams_settle(sc_streams *streams, const sc_needs *needs);
/* When a key frame should next be asked for, or SC_NEVER. */
int64_t sc_streams_resync_due(const sc_streams *streams);
/* A stream to ask for now, or 0. */
uint32_t sc_streams_take_resync(sc_streams *streams, int64_t now_us);
