/* Bare clients on loopback, for where a real one would hide or outweigh what is looked at. */
#pragma once

#include <stdbool.h>

/* Unless `good`, ends the program with "cannot WHAT". */
void must(bool good, const char *what);
int loopback_connect(int port);
/* Connects and sends the handshake. The answer is the caller's to read. */
int loopback_ask_for_websocket(int port);
