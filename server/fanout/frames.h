/* Sending deltas and key frames. Every subscriber of a stream is handed the same buffer. */
#pragma once

#include "server/fanout/connection.h"

/* Renews the budgets, and drops the cached key frames that have expired. */
void sc_frames_begin_tick(sc_fanout *fanout);
/* Returns true, with a request, if the connection needs a key frame that is not cached and has not been asked for. */
bool sc_frames_request_key(sc_fanout *fanout, const sc_connection *connection, sc_key_frame_request *request);
/* Sends the connection the cached key frames that it needs. Returns whether all its subscriptions are then live. */
bool sc_frames_send_keys(sc_fanout *fanout, sc_connection *connection);
