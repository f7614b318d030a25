/* Which instant of the server's time a client should be showing: its estimate of that time, less a delay. */
#pragma once

#include "client/core/server_clock.h"

enum { SC_LATENESS_SECONDS = 8 };

/* All zeros knows nothing: so it is again when the server is another run. */
typedef struct {
    sc_server_clock clock;
    int hz;
    bool anchored;
    uint64_t anchor_tick;
    int64_t anchor_us; /* the server time that the tick belongs to */

    bool fixed; /* the delay is the scene's, not fitted to the link */
    int64_t fixed_delay_us, fitted_delay_us;
    int32_t lateness_us[SC_LATENESS_SECONDS]; /* of the latest frame in each of the last seconds that had any */
    uint32_t seconds;
    int64_t second_end_us;

    bool running;
    int64_t offset_us, offset_at_us; /* the server time that is played, less local time; when that was last steered */
} sc_playhead;

void sc_playhead_anchor(sc_playhead *playhead, uint64_t tick, int64_t server_us);
/* A frame that was sent as soon as it was made has arrived. */
void sc_playhead_note_frame(sc_playhead *playhead, uint64_t tick, int64_t now_us);
int64_t sc_playhead_delay(const sc_playhead *playhead);

static inline bool sc_playhead_known(const sc_playhead *playhead) {
    return playhead->anchored && sc_server_clock_known(&playhead->clock);
}

/* These two need it known. The instant to show, in ticks; it slews, and jumps only when it is far out. */
double sc_playhead_advance(sc_playhead *playhead, int64_t now_us);
/* The local time at which it will reach that tick. */
int64_t sc_playhead_when(const sc_playhead *playhead, double tick);
