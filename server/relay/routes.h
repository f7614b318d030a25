/* A relay's HTTP routes: the viewer's page, assets, /healthz and /metrics. It has no control route and no console. */
#pragma once

#include "server/net/net.h"
#include "server/process/token.h"
#include "server/relay/asset_store.h"
#include "server/web/web.h"

typedef struct {
    sc_net *net;
    sc_broker_port broker;
    sc_uplink *uplink;
    sc_asset_store *assets;
    sc_web *web;
    sc_api_token token;
    int64_t started_us;
    uint64_t wrong_tokens;
} sc_relay_routes;

/* Takes an HTTP request from the event loop. The context is the sc_relay_routes. */
void sc_relay_routes_dispatch(void *context, sc_request *request);
