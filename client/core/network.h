/* These functions set up libwebsockets for both the WebSocket and the downloads. */
#pragma once

#include <libwebsockets.h>

#include "client/core/url.h"

/* Creates a client context. `protocols` ends with a zeroed entry. `uv_loop` points to a libuv loop's address, or is
 * NULL for the library's own loop. The library clears *network when it frees the context. */
bool sc_network_create(struct lws_context **network, const struct lws_protocols *protocols, const sc_url *url,
                       void **uv_loop, sc_error *err);
/* Returns the parameters for connecting to `path` on the URL's server. */
struct lws_client_connect_info sc_network_target(struct lws_context *network, const sc_url *url, const char *path);
/* Turns the library's error text for a failed connection, which may be NULL, into a message for users. */
void sc_network_explain(struct lws *wsi, const char *lws_error, sc_error *err);

/* An alarm makes lws_service return at a set time. A zeroed alarm is not set. */
typedef struct {
    lws_sorted_usec_list_t timer;
    struct lws_context *network;
} sc_alarm;

/* Sets the alarm, replacing any earlier time. */
void sc_alarm_set(sc_alarm *alarm, struct lws_context *network, int64_t wait_us);
void sc_alarm_cancel(sc_alarm *alarm);
