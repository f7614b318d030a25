/* TUIO 1.1 cursors: from packets to frames, and from a tracker's frames to touches. */
#pragma once

#include "server/clients/clients.h"
#include "shared/limits.h"

typedef struct {
    char source[128]; /* "" if it names none */
    bool has_cursors; /* false: it was all of other profiles */
    bool has_alive;
    int64_t sequence; /* 0 or less: the frame is not numbered, or repeats the state */
    int64_t alive[SC_MAX_FINGERS];
    sc_local_finger moved[SC_MAX_FINGERS];
    size_t alive_count, moved_count;
} sc_tuio_frame;

/* One packet. Cursors past SC_MAX_FINGERS are left out. */
bool sc_tuio_read(sc_bytes packet, sc_tuio_frame *frame, sc_error *err);

/* The fingers that one tracker has down. Start from {0}. */
typedef struct {
    sc_local_finger fingers[SC_MAX_FINGERS];
    size_t count;
    int64_t sequence;
} sc_tuio_cursors;

/* What a frame did, by phase. */
typedef struct {
    sc_local_finger fingers[SC_PHASE_COUNT][SC_MAX_FINGERS];
    size_t counts[SC_PHASE_COUNT];
} sc_tuio_changes;

/* A frame that another has overtaken changes nothing. */
void sc_tuio_apply(sc_tuio_cursors *cursors, const sc_tuio_frame *frame, sc_tuio_changes *changes);
