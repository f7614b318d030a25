/* Bare clients on loopback, for measurements that a real client's cost would hide. */
#pragma once

#include <stdbool.h>

/* Ends the program with "cannot WHAT" unless `good` is true. */
void must(bool good, const char *what);
int loopback_connect(int port);
/* Connects and sends the handshake. The answer is the caller's to read. */
int loopback_ask_for_websocket(int port);
