/* A media resource says what a video or sound node is playing: "this file, at position P on tick T, at rate R". Viewers
 * work out the present position from their clocks, so a node gets a new resource only when that statement changes. */
#pragma once

#include <math.h>

#include "protocol/media_file.h"

typedef struct {
    sc_media_file file;
    /* A take is an unbroken stretch of playing. A seek, a pause or another file starts a new take, and a change of rate
     * does not. No two nodes have the same take. */
    uint32_t take;
    uint64_t tick;
    double position; /* The position is in seconds, from 0 to the file's duration. */
    double rate;     /* The rate is 0 while the media is paused. */
    double volume;   /* This was the node's volume at `tick`, for a viewer that starts the sound ahead of the frame. */
    bool loop;
    bool once; /* This is a cue of A.sound. Its node lasts one tick, and the viewers that see that tick play it out. */
} sc_media;

/* Returns the position at an instant, given in ticks. */
static inline double sc_media_position(const sc_media *media, double tick, int hz) {
    double position = media->position + fmax(tick - (double)media->tick, 0) * media->rate / hz;
    return media->loop ? fmod(position, media->file.duration) : fmin(position, media->file.duration);
}
