#include "client/core/playhead.h"

#include <assert.h>
#include <math.h>

#include "shared/geometry.h"
#include "shared/memory.h"

void sc_playhead_anchor(sc_playhead *playhead, uint64_t tick, int64_t server_us) {
    playhead->anchored = true;
    playhead->anchor_tick = tick;
    playhead->anchor_us = server_us;
}

static double server_time_of(const sc_playhead *playhead, double tick) {
    return (double)playhead->anchor_us + (tick - (double)playhead->anchor_tick) * 1e6 / playhead->hz;
}

/* Returns how long the server may hold a frame back, to write it with later ones. */
static int64_t hold_us(const sc_playhead *playhead) {
    return (int64_t)(SC_MAX(playhead->ticks_per_write, 1U) - 1) * 1000000 / playhead->hz;
}

/* Returns the second worst lateness of the last seconds, so that one stall does not raise the delay but repeated ones
 * do. */
static int64_t usual_lateness(const sc_playhead *playhead) {
    int32_t worst = 0, second = 0;
    for (uint32_t i = 0; i < SC_LATENESS_SECONDS; i++) {
        second = SC_MAX(second, SC_MIN(worst, playhead->lateness_us[i]));
        worst = SC_MAX(worst, playhead->lateness_us[i]);
    }
    return playhead->seconds > 2 ? second : worst;
}

void sc_playhead_note_frame(sc_playhead *playhead, uint64_t tick, int64_t now_us) {
    if (!sc_playhead_known(playhead)) return;
    if (!playhead->seconds || now_us >= playhead->second_end_us) {
        playhead->lateness_us[++playhead->seconds % SC_LATENESS_SECONDS] = 0;
        playhead->second_end_us = now_us + 1000000;
    }
    int64_t server_us = now_us + sc_server_clock_offset(&playhead->clock, now_us);
    int32_t late_us = (int32_t)sc_clamp((double)server_us - server_time_of(playhead, (double)tick), 0,
                                        (double)(SC_MAX_LATENESS_US + hold_us(playhead)));
    int32_t *worst = &playhead->lateness_us[playhead->seconds % SC_LATENESS_SECONDS];
    *worst = SC_MAX(*worst, late_us);
    playhead->fitted_delay_us = usual_lateness(playhead);
}

/* The delay includes one tick, because blending towards a tick needs its frame a tick early. */
int64_t sc_playhead_delay(const sc_playhead *playhead) {
    if (playhead->fixed) return playhead->fixed_delay_us;
    int64_t held_us = hold_us(playhead);
    int64_t late_us = playhead->seconds ? SC_MAX(playhead->fitted_delay_us, held_us) : SC_FIRST_LATENESS_US + held_us;
    return late_us + 1000000 / playhead->hz + SC_PLAYOUT_MARGIN_US;
}

double sc_playhead_advance(sc_playhead *playhead, int64_t now_us) {
    assert(sc_playhead_known(playhead) && playhead->hz > 0);
    int64_t wanted_us = sc_server_clock_offset(&playhead->clock, now_us) - sc_playhead_delay(playhead);
    int64_t error_us = wanted_us - playhead->offset_us;
    int64_t far_us = playhead->clock.samples < SC_SETTLING_SAMPLES ? SC_SETTLING_JUMP_US : SC_PLAYOUT_JUMP_US;
    if (playhead->running && llabs(error_us) <= far_us) {
        int64_t most_us = SC_MAX(now_us - playhead->offset_at_us, 0) / SC_SLEW_DIVISOR;
        error_us = SC_MAX(-most_us, SC_MIN(error_us, most_us));
    }
    playhead->running = true;
    playhead->offset_us += error_us;
    playhead->offset_at_us = now_us;
    /* The difference is taken in integers, so that 400 days of uptime cost no precision. */
    return (double)playhead->anchor_tick +
           (double)(now_us + playhead->offset_us - playhead->anchor_us) * playhead->hz / 1e6;
}

int64_t sc_playhead_when(const sc_playhead *playhead, double tick) {
    assert(playhead->running);
    return (int64_t)sc_clamp(ceil(server_time_of(playhead, tick)), -0x1p60, 0x1p60) - playhead->offset_us;
}
