/* The passes of a tick. None of them visits every connection: one that waits for a message is on the pending list, and
 * the timer wheel visits each once a second. So a client on a still stage costs almost nothing. */
#pragma once

#include "server/fanout/connection.h"

typedef struct {
    sc_message_type type;
    sc_buffer *encoded[SC_FORMAT_COUNT];
} sc_shared_message;

typedef struct {
    int64_t due_us;      /* The current tick belongs to this time. */
    uint64_t clock_tick; /* The ticks have been on schedule since this one, which was due at `clock_us`. */
    int64_t clock_us;
    sc_shared_message shared[SC_MAX_SHARED_MESSAGES];
    unsigned shared_for_joiners; /* This has a bit for each shared message that a joiner is sent. */
    size_t spare_flushes;        /* This many more connections may be flushed ahead of the others in this tick. */
    sc_connection *key_cursor;   /* The pass that sends key frames goes on from this pending connection. */
} sc_delivery;
