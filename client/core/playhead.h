/* The playhead says which instant a client should be showing: its estimate of the server's time, less a delay. */
#pragma once

#include "protocol/server_clock.h"

/* A zeroed playhead knows nothing. It is zeroed again when the server restarts. */
typedef struct {
    sc_server_clock clock;
    int hz;
    bool anchored;
    uint64_t anchor_tick;
    int64_t anchor_us; /* This is the server time of `anchor_tick`. */

    uint32_t ticks_per_write; /* The server writes this many ticks together at most. 0 means 1. */
    bool fixed;               /* The scene sets the delay, so it is not fitted to the connection. */
    int64_t fixed_delay_us, fitted_delay_us;
    /* Each entry is the worst lateness of a frame in one of the last seconds that had frames. */
    int32_t lateness_us[SC_LATENESS_SECONDS];
    uint32_t seconds;
    int64_t second_end_us;

    bool running;
    /* The offset is the server time being played less local time. It was last corrected at `offset_at_us`. */
    int64_t offset_us, offset_at_us;
} sc_playhead;

void sc_playhead_anchor(sc_playhead *playhead, uint64_t tick, int64_t server_us);
/* Measures the lateness of a frame that the server sent as soon as it was made. */
void sc_playhead_note_frame(sc_playhead *playhead, uint64_t tick, int64_t now_us);
int64_t sc_playhead_delay(const sc_playhead *playhead);

static inline bool sc_playhead_known(const sc_playhead *playhead) {
    return playhead->anchored && sc_server_clock_known(&playhead->clock);
}

/* Returns the instant to show, in ticks. The playhead must be known. It slews, and jumps only when it is far out. */
double sc_playhead_advance(sc_playhead *playhead, int64_t now_us);
/* Returns the local time at which the playhead will reach `tick`. It must have been advanced. */
int64_t sc_playhead_when(const sc_playhead *playhead, double tick);
