/* The state of a fanout, which is private to this folder. Each file calls only those listed after it.
 *
 *     fanout        creation, and the calls that name a connection by its id
 *     receive       reading a connection's messages, and their rate limits
 *     forward       putting touches and other messages into the input queue
 *     delivery      the passes of a tick: pending messages and timeouts
 *     frames        sending deltas and key frames, within budgets
 *     backpressure  whether a connection keeps up, and skipping when it does not
 *     heartbeat     heartbeats and their hashes
 *     subscription  streams, their subscribers and their cached key frames
 *     connection    the table of connections; writing to one and closing it
 */
#pragma once

#include "server/fanout/connection.h"
#include "server/fanout/delivery.h"
#include "server/fanout/subscription.h"

struct sc_fanout {
    int hz;
    sc_port port;
    sc_input_queue *inputs;
    sc_fanout_counters *counters;
    sc_reader *reader;
    bool is_relay;
    size_t max_clients;
    int64_t clock_offset_us;
    bool clock_is_stale;

    uint64_t tick;      /* This is the tick under way, or between ticks the last one. */
    uint64_t sent_tick; /* This is the last tick whose deltas have gone out. */

    sc_connection_table connections;
    sc_stream_table streams;
    sc_delivery delivery;
};

static inline uint64_t sc_fanout_ticks_in(const sc_fanout *fanout, uint64_t seconds) {
    return seconds * (uint64_t)fanout->hz;
}
