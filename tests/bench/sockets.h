/* Bare clients on loopback, for the benchmarks in which a real one would cost more than what is measured. */
#pragma once

#include <stdbool.h>

/* Unless `good`, ends the program with "cannot WHAT". */
void bench_require(bool good, const char *what);
int bench_connect(int port);
/* Connects and sends the handshake. The answer is the caller's to read. */
int bench_ask_for_websocket(int port);
