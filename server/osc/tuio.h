/* This module decodes TUIO 1.1 cursor packets into frames, and turns one tracker's frames into touches. */
#pragma once

#include "server/clients/clients.h"
#include "shared/limits.h"

typedef struct {
    char source[128]; /* The source is "" if the frame names none. */
    bool has_cursors; /* This is false if the packet held only other profiles. */
    bool has_alive;
    int64_t sequence; /* A frame that is not numbered, or that repeats the state, has 0 or less. */
    int64_t alive[SC_MAX_FINGERS];
    sc_local_finger moved[SC_MAX_FINGERS];
    size_t alive_count, moved_count;
} sc_tuio_frame;

/* Decodes one packet. Cursors past SC_MAX_FINGERS are left out. */
bool sc_tuio_read(sc_bytes packet, sc_tuio_frame *frame, sc_error *err);

/* These are the fingers that one tracker has down. A zeroed value has none. */
typedef struct {
    sc_local_finger fingers[SC_MAX_FINGERS];
    size_t count;
    int64_t sequence;
    bool repeats; /* The tracker has been seen to send frames while nothing moves, so its silence is a fault. */
    size_t unchanged_frames;
} sc_tuio_cursors;

/* These are the fingers that a frame changed, by phase. */
typedef struct {
    sc_local_finger fingers[SC_PHASE_COUNT][SC_MAX_FINGERS];
    size_t counts[SC_PHASE_COUNT];
} sc_tuio_changes;

/* Updates the cursors and lists the changes. A frame that arrives after a later one changes nothing. */
void sc_tuio_apply(sc_tuio_cursors *cursors, const sc_tuio_frame *frame, sc_tuio_changes *changes);
