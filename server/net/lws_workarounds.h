/* The places where the server works round libwebsockets (4.1 in Debian 12, 4.3 in Debian 13). Each comment names the
 * behaviour that its function avoids, so that the function can go when the library changes. Two larger jobs that the
 * library leaves undone have files of their own: listener.c and chunked.c. */
#pragma once

#include <libwebsockets.h>

#include "server/net/loop.h"

/* libwebsockets keeps its timers in a sorted list, so with its own idle checks each message received would cost a walk
 * past every other connection. This policy turns them off, and websocket.c sends the pings. */
extern const lws_retry_bo_t sc_lws_no_idle_checks;

/* Destroys the context. On a loop that is not its own, libwebsockets needs two calls, with its handles closing in
 * between. `context` must be the variable that it was given as `pcontext`. */
void sc_lws_destroy_context(struct lws_context **context, sc_loop *loop);

/* Writes part of an sc_buffer that other connections may share, and returns false if the connection has failed.
 * libwebsockets puts its header in front of the bytes, over data that the others have yet to send. */
bool sc_lws_write(struct lws *wsi, uint8_t *bytes, size_t size, int how);

/* Closes a connection from the loop, soon. A timeout alone is not enough, because libwebsockets clears it if it reads
 * the end of a body first. So this also asks for a WRITEABLE callback, which the caller must fail. */
void sc_lws_close_soon(struct lws *wsi);

/* ---- HTTP. */

/* Returns true if libwebsockets takes all that follows the head for the body, so that no further request can follow.
 * It does that for a POST, PUT or PATCH with no Content-Length. */
bool sc_lws_body_is_unbounded(struct lws *wsi, int method);

/* Returns false if a connection must close after its response. The body of a pipelined request would send libwebsockets
 * 4.1 round a loop for ever. It says only whether any connection has pipelined bytes, but closing is always allowed. */
bool sc_lws_can_keep_alive(struct lws *wsi);

/* Stops libwebsockets from timing a response out. It closes a connection that has held its request's headers for six
 * minutes, so a response that may last longer gives them up. */
void sc_lws_cancel_timeouts(struct lws *wsi, bool long_response);

/* Declines an upgrade to HTTP/2, which Java's client offers. libwebsockets cannot be told to decline, but it reads the
 * name of the protocol again after the callback, so this spoils the name. */
void sc_lws_decline_upgrade(char *protocol_name);

/* Between a request and the end of its response, libwebsockets polls the socket but does not read it, and so would spin
 * on a peer that closes or sends more. An input watch lets the server read that input, through a second descriptor. */
typedef struct {
    sc_watch *watch; /* This is NULL while the watch is stopped. */
    int descriptor;
} sc_lws_input_watch;

bool sc_lws_input_watch_start(sc_lws_input_watch *input, struct lws *wsi, sc_loop *loop, void (*ready)(void *context),
                              void *context);
/* Returns false if the watch was not running. */
bool sc_lws_input_watch_stop(sc_lws_input_watch *input);

/* ---- WebSockets. */

/* Writes a ping of one byte, because libwebsockets does not report an empty pong. */
bool sc_lws_write_ping(struct lws *wsi);

/* Builds a close frame, to be written as plain bytes with LWS_WRITE_HTTP. On libuv, libwebsockets 4.1 closes the socket
 * before it has sent its own. A long reason is cut between characters. */
sc_buffer *sc_lws_close_frame(uint16_t code, const char *reason);
