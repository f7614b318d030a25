/* Holds the messages of bundles until their time tags are due, for --osc-time-tags. */
#pragma once

#include "server/net/udp.h"

enum { SC_MAX_SCHEDULED_PACKETS = 4096, SC_MAX_SCHEDULED_BYTES = 4 * 1024 * 1024, SC_MAX_SCHEDULED_HOURS = 24 };

typedef struct sc_scheduled_packet {
    int64_t due_us; /* This is monotonic time, so setting the clock moves nothing that is scheduled. */
    sc_endpoint from;
    sc_buffer *bundle;
    struct sc_scheduled_packet *prev, *next;
} sc_scheduled_packet;

/* All zeros is an empty schedule. */
typedef struct {
    sc_scheduled_packet *packets; /* The earliest is first, and those of one time keep their order. */
    size_t count, bytes;
} sc_osc_schedule;

/* Returns how far ahead of the clock the latest time tag of a well-formed packet is, or 0. */
int64_t sc_osc_delay_us(sc_bytes packet, int64_t unix_us);

/* Schedules a well-formed packet, as one bundle for each time in it. Past a limit it schedules nothing. */
bool sc_osc_schedule_add(sc_osc_schedule *schedule, sc_bytes packet, const sc_endpoint *from, int64_t unix_us,
                         int64_t now_us, sc_error *err);
void sc_osc_schedule_remove_first(sc_osc_schedule *schedule);
