/* SIGINT, SIGTERM and SIGHUP, taken by a thread of their own. Unlike a handler it needs no global, and unlike a
 * signalfd it can still end a process whose tick is stuck in a scene's code. */
#pragma once

#include "server/net/net.h"

typedef struct sc_signals sc_signals;

/* Call it before any other thread starts. */
void sc_signals_block(void);
/* A signal wakes the gateway, which may be NULL. */
sc_signals *sc_signals_start(sc_net *net);
void sc_signals_stop(sc_signals *signals);

/* Whether the server has been asked to end. If nobody asks within a few seconds, the process is ended with status 1. */
bool sc_signals_quit(sc_signals *signals);
/* Whether a reload has been asked for since the last call. */
bool sc_signals_take_reload(sc_signals *signals);
