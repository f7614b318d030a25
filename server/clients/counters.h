/* What the server counts for /metrics and the console. All of it lasts for the whole run, through reloads. */
#pragma once

#include <stdint.h>

/* Why a client's connection or message was turned down: id, label. */
#define SC_CAUSES(X)                                                                                                   \
    X(SYNTAX, syntax) /* these six are the reader's sc_refusal, in its order */                                        \
    X(DEPTH, depth)                                                                                                    \
    X(SHAPE, shape)                                                                                                    \
    X(NUMBER, number)                                                                                                  \
    X(TEXT, text)                                                                                                      \
    X(SIZE, size)                                                                                                      \
    X(OUT_OF_TURN, out_of_turn)       /* something before hello, or a second hello */                                  \
    X(NO_HELLO, no_hello)             /* connected and said nothing */                                                 \
    X(FLOOD, flood)                   /* too many messages */                                                          \
    X(FULL, full)                     /* --max-clients */                                                              \
    X(WRONG_KEY, wrong_key)           /* --join-key, a screen's key or a preview's token */                            \
    X(SILENT, silent)                 /* nothing heard for too long */                                                 \
    X(SLOW, slow)                     /* read nothing for too long */                                                  \
    X(STRAY_TOUCH, stray_touch)       /* a move or end with no begin, or a begin past the limit of fingers */          \
    X(MISAIMED_TOUCH, misaimed_touch) /* a begin on a stream or rectangle that the client does not have */             \
    X(INBOX_FULL, inbox_full)         /* more touches than one tick takes, from one client or from all */              \
    X(JSON_FRAME, json_frame)         /* a JSON client's stage is too large for one frame */

#define SC_CAUSE_ENUM(ID, label) SC_CAUSE_##ID,
typedef enum { SC_CAUSES(SC_CAUSE_ENUM) SC_CAUSE_COUNT } sc_cause;
extern const char *const sc_cause_names[SC_CAUSE_COUNT];

/* The upper bounds of the tick time's histogram. */
enum { SC_TICK_BUCKET_COUNT = 12 };
extern const int64_t sc_tick_bucket_us[SC_TICK_BUCKET_COUNT];

typedef struct {
    uint64_t ticks;
    uint64_t tick_us;                            /* spent in all of them */
    uint64_t tick_buckets[SC_TICK_BUCKET_COUNT]; /* each tick is in the first that it fits, or in none */
    int64_t slowest_recent_tick_us;              /* in the last whole second */
    uint64_t overruns;                           /* ticks that ended after the next was due */
    uint64_t dropped_ticks;                      /* time given up, when catching up would take too long */

    uint64_t joins, resumes, leaves, kicks;
    uint64_t bytes_sent, bytes_received, messages_received, touch_batches;
    uint64_t key_frames_built, key_frames_sent, deltas_built;
    uint64_t skips;   /* times that a slow client was made to skip to now */
    uint64_t desyncs; /* times that a client asked for a key frame because its mirror differed */
    uint64_t refusals[SC_CAUSE_COUNT];

    uint64_t script_errors, reloads, failed_reloads;
} sc_counters;

void sc_counters_add_tick(sc_counters *counters, int64_t duration_us);
