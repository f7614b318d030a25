/* The timing of a client's session. The C session reads this table, and the browser's constants are generated from it,
 * so that native viewers and browsers on one wall behave alike. Each row is X(NAME, integer), which C reads as SC_NAME.
 * A name that ends in _US is a time in microseconds; TypeScript gets it in milliseconds, as NAME_MS. */
#pragma once

#include <stdint.h>

/* When a client connects, gives up and tries again. A retry waits from half to one and a half times its figure. */
#define SC_TIMING_CONNECTION(X)                                                                                        \
    X(CONNECT_TIMEOUT_US, 10000000) /* The socket has this long to open, and then the server this long to answer. */   \
    X(SILENCE_TIMEOUT_US, 5000000)  /* A connection that carries nothing for this long is dropped. */                  \
    X(FIRST_RECONNECT_US, 250000)   /* The wait doubles after each failure, up to the next figure. */                  \
    X(LONGEST_RECONNECT_US, 2000000)                                                                                   \
    X(SLOW_RECONNECT_US, 8000000)    /* A client waits this long when the server has told it to retry slowly. */       \
    X(STEADY_CONNECTION_US, 5000000) /* A connection that lasted this long resets the back-off. */

/* How often a client writes to the server. Screens with a shared delay ping more, since a wall needs good clocks. */
#define SC_TIMING_REPORTS(X)                                                                                           \
    X(ACK_PERIOD_US, 250000)                                                                                           \
    X(LONGEST_ACK_PERIOD_US, 1000000) /* A client with a rate acknowledges and pings less often, up to these. */       \
    X(LONGEST_PING_PERIOD_US, 3000000)                                                                                 \
    X(STATUS_PERIOD_US, 5000000)                                                                                       \
    X(STATUS_GAP_US, 50000)        /* Changes of status are this far apart, so that a resize is not a flood. */        \
    X(BURST_PING_PERIOD_US, 50000) /* The first pings after a welcome are this far apart. */                           \
    X(VIEWER_PING_BURST, 10)                                                                                           \
    X(VIEWER_PING_PERIOD_US, 1000000)                                                                                  \
    X(WALL_PING_BURST, 60)                                                                                             \
    X(WALL_PING_PERIOD_US, 200000)                                                                                     \
    X(BOT_PING_PERIOD_US, 2000000)                                                                                     \
    X(FIRST_RESYNC_US, 1000000) /* The wait between requests for a key frame doubles, up to the next figure. */        \
    X(LONGEST_RESYNC_US, 32000000)                                                                                     \
    X(RESYNC_RESET_US, 60000000) /* This long without a request resets that back-off. */

/* How the estimate of the server's clock is fitted to pongs. */
#define SC_TIMING_CLOCK(X)                                                                                             \
    X(CLOCK_SPANS, 32) /* The tightest bounds of this many spans of time are kept. */                                  \
    X(CLOCK_SHORTEST_SPAN_US, 250000)                                                                                  \
    X(CLOCK_LONGEST_SPAN_US, 8000000)                                                                                  \
    X(CLOCK_JUMP_US, 5000)      /* A pong that contradicts the bounds by more means that one of the machines slept. */ \
    X(CLOCK_MAX_DRIFT_PPM, 700) /* Crystals are within 100 ppm each, and NTP steers a clock by up to 500. */           \
    X(CLOCK_DRIFT_DOUBT_US, 4000000) /* Each 100 ppm of drift needs this much history, since jitter resembles it. */   \
    X(CLOCK_SEARCH_STEPS, 14)

/* How far behind the server a client plays, and how it corrects its position. */
#define SC_TIMING_PLAYOUT(X)                                                                                           \
    X(PLAYOUT_MARGIN_US, 2000)  /* This is added to the usual lateness of frames. */                                   \
    X(FIRST_LATENESS_US, 30000) /* This lateness is assumed until a frame has been timed. */                           \
    X(MAX_LATENESS_US, 500000)                                                                                         \
    X(LATENESS_SECONDS, 8)     /* The usual lateness is the second worst of this many seconds. */                      \
    X(SLEW_DIVISOR, 20)        /* Playout runs at most one part in this many fast or slow, which is not visible. */    \
    X(PLAYOUT_JUMP_US, 250000) /* Playout jumps when it is further out than this. */                                   \
    X(SETTLING_SAMPLES, 10)    /* Until this many pongs have come, the next figure is the limit instead. */            \
    X(SETTLING_JUMP_US, 10000)                                                                                         \
    X(MAX_PLAYOUT_QUEUE_BYTES, 67108864) /* Past this size or the next age, the queue is dropped for a key frame. */   \
    X(MAX_OVERDUE_US, 3000000)                                                                                         \
    X(MAX_VIEW_DELAY_SECONDS, 60)                                                                                      \
    X(LEAST_SOUND_DELAY_US, 60000) /* Sound runs at least this far behind, since it is mixed before it is heard. */    \
    X(LATEST_CUE_US, 300000)       /* A cue of A.sound that is at most this late is still played from its start. */    \
    X(MAX_IDENTIFY_SECONDS, 3600)                                                                                      \
    X(CLOCK_WAIT_US, 500000) /* Frames wait this long for the first pong, and are then played as they come. */

/* How the clock that times sounds follows the scene's. It runs at most a little fast or slow: that changes the pitch by
 * 3 cents, and the time between two sounds by 1 ms in half a second. */
#define SC_TIMING_SOUND(X)                                                                                             \
    X(SOUND_SLEW_PPM, 2000)                                                                                            \
    X(SOUND_JUMP_US, 120000)     /* The clock jumps when it is further out than this. */                               \
    X(SOUND_SILENCE_US, 2000000) /* After a silence of this length, a jump cannot be heard. */

/* How assets are retried and released. */
#define SC_TIMING_ASSETS(X)                                                                                            \
    X(ASSET_DOWNLOADS, 4) /* At most this many downloads run at once. */                                               \
    X(ASSET_FIRST_RETRY_US, 200000)                                                                                    \
    X(ASSET_LONGEST_RETRY_US, 10000000)                                                                                \
    X(ASSET_TRIES, 3)           /* After this many failures, a waiting picture is shown without the asset. */          \
    X(SURVEY_PERIOD_US, 100000) /* While the picture moves, a viewer finds out this often which images are near. */    \
    X(SURVEY_SCREENS, 2)        /* An image with renditions is fetched once it is within this many screens. */         \
    X(SURVEY_FRAMES, 64)        /* So are this many frames of a sprite, from the one that it shows. */                 \
    X(SURVEY_WAIT_US, 1000000)  /* An image that no survey has found after this long is not waited for. */             \
    X(ASSET_SWEEP_US, 2000000)                                                                                         \
    X(ASSET_KEEP_US, 10000000) /* An unused asset is kept this long, so that one which returns is decoded once. */

/* How a screen is captured, and when it falls back on its offline list. A capture's pieces keep within the server's
 * limits on the size of a message and on bytes a second. */
#define SC_TIMING_SCREENS(X)                                                                                           \
    X(CAPTURE_SIDE, 1280)                                                                                              \
    X(MAX_CAPTURE_CHARACTERS, 600000)                                                                                  \
    X(CAPTURE_PIECE_CHARACTERS, 6000)                                                                                  \
    X(CAPTURE_PIECE_GAP_US, 15000)                                                                                     \
    X(OFFLINE_LIST_AFTER_US, 5000000)

#define SC_TIMING(X)                                                                                                   \
    SC_TIMING_CONNECTION(X)                                                                                            \
    SC_TIMING_REPORTS(X)                                                                                               \
    SC_TIMING_CLOCK(X) SC_TIMING_PLAYOUT(X) SC_TIMING_SOUND(X) SC_TIMING_ASSETS(X) SC_TIMING_SCREENS(X)

#define SC_TIMING_ENUMERATOR(name, value) SC_##name = (value),
enum { SC_TIMING(SC_TIMING_ENUMERATOR) };
#undef SC_TIMING_ENUMERATOR

/* Returns the wait after `failures` failures: it starts at `first_us` and doubles up to `longest_us`. */
static inline int64_t sc_backoff_us(int64_t first_us, int64_t longest_us, unsigned failures) {
    int64_t wait_us = first_us << (failures < 20 ? failures : 20);
    return wait_us < longest_us ? wait_us : longest_us;
}
