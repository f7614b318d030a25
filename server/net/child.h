/* Runs work that may crash, hang or eat memory in a child process, under limits. The child reads requests on its
 * standard input and writes one reply to each, and every message starts with its size. A call blocks, so any thread
 * may make one, but only one thread may use a child at a time. */
#pragma once

#include <stdatomic.h>

#include "shared/buffer.h"
#include "shared/error.h"

typedef struct sc_child sc_child;

typedef struct {
    int cpu_s; /* The call may also take six times this long by the clock, for a machine that is busy. */
    int memory_mb;
    size_t max_reply_bytes;
    const atomic_bool *cancelled; /* Setting this optional flag ends the call early. */
} sc_child_limits;

/* Starts one of our helper programs, which lie beside this program or in ../lib/scenecast from there. The child gets
 * none of our descriptors and none of our SCENECAST_ variables. */
sc_child *sc_child_start(const char *helper, sc_error *err);
/* Kills the child and waits for it. Accepts NULL. */
void sc_child_stop(sc_child *child);
bool sc_child_is_running(sc_child *child);

/* Sends a request and returns the reply. After a failure the child is gone, and can only be stopped. The error reads
 * on from a subject, as in "decoding it" + " took more than the limit of 5 s". */
sc_buffer *sc_child_call(sc_child *child, sc_bytes request, const sc_child_limits *limits, sc_error *err);

/* This is the main loop of a helper program. It returns the exit status once the parent has gone. */
int sc_child_serve(void (*answer)(sc_bytes request, sc_buffer *reply));
