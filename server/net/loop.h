/* The event loop: libuv's, so that a wake-up costs as much as there are events and not as much as there are sockets,
 * which is what libwebsockets' own poll() would cost. */
#pragma once

#include "server/net/net.h"

typedef struct sc_loop sc_loop;

/* Calls `each_second` from sc_loop_run. */
sc_loop *sc_loop_create(void (*each_second)(void *context), void *context, sc_error *err);
/* Stops its own events, and runs until all that is closing has closed. Everything else must be closed or closing. */
void sc_loop_drain(sc_loop *loop);
void sc_loop_destroy(sc_loop *loop);
/* The uv_loop_t. */
void *sc_loop_native(sc_loop *loop);

/* Takes what has arrived, without waiting. True if it has been woken. */
bool sc_loop_glance(sc_loop *loop);

/* As sc_net_serve without the writing, and as their namesakes in gateway.h. */
bool sc_loop_run(sc_loop *loop, int64_t deadline_us);
void sc_loop_wake(sc_loop *loop);
sc_watch *sc_loop_watch(sc_loop *loop, int descriptor, void (*ready)(void *context), void *context);
