/* The event loop: libuv's, with deadlines in microseconds. */
#pragma once

#include "server/net/net.h"

typedef struct sc_loop sc_loop;

/* Calls `each_second` from sc_loop_poll. */
sc_loop *sc_loop_create(void (*each_second)(void *context), void *context, sc_error *err);
/* Cancel every watch first. Accepts NULL. */
void sc_loop_destroy(sc_loop *loop);

/* Handles the events that have arrived. If there are none, it first waits for one, until `deadline_us` at the latest.
 * Returns true if sc_loop_wake was called. */
bool sc_loop_poll(sc_loop *loop, int64_t deadline_us);

/* These implement sc_net_wake and sc_net_watch, which net.h describes. */
void sc_loop_wake(sc_loop *loop);
sc_watch *sc_loop_watch(sc_loop *loop, int descriptor, void (*ready)(void *context), void *context);

/* Watches a socket, at first only for being readable. A socket that fails is reported as readable and writable. */
sc_watch *sc_loop_watch_socket(sc_loop *loop, int descriptor,
                               void (*ready)(void *context, bool readable, bool writable), void *context);
void sc_watch_set_events(sc_watch *watch, bool readable, bool writable);
