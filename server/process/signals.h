/* A thread of its own receives SIGINT, SIGTERM and SIGHUP. Unlike a signalfd, it can still end a process whose tick is
 * stuck in a scene's code. */
#pragma once

#include "server/net/net.h"

typedef struct sc_signals sc_signals;

/* Blocks the three signals until sc_signals_start. Call it before any other thread starts. */
void sc_signals_block(void);
/* Starts the thread. Each signal wakes `net`, which may be NULL. */
sc_signals *sc_signals_start(sc_net *net);
void sc_signals_stop(sc_signals *signals);

/* Returns true if a signal has asked the server to end. If this is not called within ten seconds of that signal, the
 * process exits with status 1. */
bool sc_signals_quit(sc_signals *signals);
/* Returns true if SIGHUP has arrived since the last call. */
bool sc_signals_take_reload(sc_signals *signals);
