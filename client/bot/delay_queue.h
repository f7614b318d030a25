/* A delay queue is one direction of an impaired connection. Like TCP it keeps order, so a late message delays those
 * behind it. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"
#include "shared/random.h"

/* A zeroed impairment is a perfect connection. */
typedef struct {
    int64_t delay_us, jitter_us; /* Each direction has this delay, and up to `jitter_us` more for each message. */
    double bytes_per_s;          /* Each direction has this bandwidth, or no limit if it is 0. */
    bool stalled;                /* Once the bot has joined, it reads nothing and goes on sending. */
} sc_impairment;

static inline bool sc_impairment_delays(const sc_impairment *impairment) {
    return impairment->delay_us || impairment->jitter_us || impairment->bytes_per_s > 0;
}

/* A zeroed queue is empty. */
typedef struct {
    struct sc_delayed_message *first, *last;
    int64_t busy_until_us; /* The queue's bandwidth is taken until this time. */
    size_t bytes;
} sc_delay_queue;

void sc_delay_queue_push(sc_delay_queue *queue, const sc_impairment *impairment, sc_random *random, sc_bytes message,
                         int64_t now_us);
/* Returns when the first message arrives, or INT64_MAX. */
int64_t sc_delay_queue_due(const sc_delay_queue *queue);
/* Returns a message that has arrived, which the caller releases, or NULL. */
sc_buffer *sc_delay_queue_pop(sc_delay_queue *queue, int64_t now_us);
void sc_delay_queue_clear(sc_delay_queue *queue);
