/* The event loop. It is libuv's, so that the cost of a wake-up grows with the number of events. With libwebsockets' own
 * poll() it would grow with the number of sockets. */
#pragma once

#include "server/net/net.h"

typedef struct sc_loop sc_loop;

/* Calls `each_second` from sc_loop_run. */
sc_loop *sc_loop_create(void (*each_second)(void *context), void *context, sc_error *err);
/* Closes the loop's own handles, and runs until every closing handle has closed. Close all other handles first. */
void sc_loop_drain(sc_loop *loop);
void sc_loop_destroy(sc_loop *loop);
/* Returns the uv_loop_t. */
void *sc_loop_native(sc_loop *loop);

/* Handles the events that have arrived, without waiting. Returns true if sc_loop_wake was called. */
bool sc_loop_poll(sc_loop *loop);

/* These implement sc_net_serve (apart from its writing), sc_net_wake and sc_net_watch, which net.h describes. */
bool sc_loop_run(sc_loop *loop, int64_t deadline_us);
void sc_loop_wake(sc_loop *loop);
sc_watch *sc_loop_watch(sc_loop *loop, int descriptor, void (*ready)(void *context), void *context);
