/* A libwebsockets context for clients: what the WebSocket and the downloads share. */
#pragma once

#include <libwebsockets.h>

#include "client/core/url.h"

/* A context for clients of one kind: `protocols` ends with a zeroed one. `uv_loop` points
 * to a libuv loop's address, or is NULL for the library's own loop. The library clears *network when it frees it. */
bool sc_network_create(struct lws_context **network, const struct lws_protocols *protocols, const sc_url *url,
                       void **uv_loop, sc_error *err);
/* Where and how to connect to `path` on that server. */
struct lws_client_connect_info sc_network_target(struct lws_context *network, const sc_url *url, const char *path);
/* Puts the library's terse account of a failed connection, which may be NULL, into words for users. */
void sc_network_explain(struct lws *wsi, const char *account, sc_error *err);

/* Makes lws_service return. All zeros is not set. */
typedef struct {
    lws_sorted_usec_list_t timer;
    struct lws_context *network;
} sc_alarm;

/* Replaces the time that it was set for. */
void sc_alarm_set(sc_alarm *alarm, struct lws_context *network, int64_t wait_us);
void sc_alarm_cancel(sc_alarm *alarm);
