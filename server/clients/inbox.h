/* Everything that arrives between two ticks, in order of arrival: joins, touches, commands, OSC and TUIO. The tick
 * drains it whole, before it steps the engine. For the tick's thread only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each lane has its own share of the room, so that a flood of one kind cannot keep the others out. */
typedef enum {
    SC_LANE_PRESENCE, /* never full: a connection posts only a few letters here in a tick */
    SC_LANE_TOUCHES,
    SC_LANE_HTTP,
    SC_LANE_OSC,
    SC_LANE_TUIO,
    SC_LANE_COUNT,
} sc_lane;

enum { SC_LANE_BYTES = 4 * 1024 * 1024 }; /* for one tick, counting a few dozen bytes for each letter */

/* Called once for each letter. `apply` is false if the server is ending: then only release what the payload holds. */
typedef void sc_letter_handler(void *context, void *payload, size_t size, bool apply);

typedef struct sc_inbox sc_inbox;

sc_inbox *sc_inbox_create(void);
/* Discards what is waiting first. */
void sc_inbox_destroy(sc_inbox *inbox);

/* Returns `size` zeroed, aligned bytes for the payload, to be filled in before the next post; NULL if the lane is
 * full. A letter posted from inside a handler waits for the next tick. */
void *sc_inbox_post(sc_inbox *inbox, sc_lane lane, sc_letter_handler *handler, void *context, size_t size);
/* Names the letter posted last, so that its sender can add to it. Never 0. */
uint64_t sc_inbox_ticket(const sc_inbox *inbox);
/* That letter's payload, or NULL once a tick has taken it. Accepts 0. */
void *sc_inbox_reopen(sc_inbox *inbox, uint64_t ticket);

void sc_inbox_drain(sc_inbox *inbox);
/* Calls the handlers of all that is waiting with `apply` false. */
void sc_inbox_discard(sc_inbox *inbox);
