#include "server/relay/routes.h"

#include "server/process/metrics.h"
#include "shared/clock.h"
#include "shared/json.h"

static void respond(sc_request *request, int status, const char *media_type, sc_buffer *body) {
    sc_request_respond(request, &(sc_response){status, media_type, .body = body});
    sc_buffer_release(body);
}

/* A load balancer sends no phones to a relay that answers 503. */
static void serve_health(const sc_relay_routes *routes, sc_request *request) {
    sc_uplink_status status = sc_uplink_describe(routes->uplink, sc_clock_monotonic_us());
    bool connected = routes->broker.max_packet_size(routes->broker.context);
    sc_buffer *body = sc_buffer_create(64);
    sc_json_open(body, NULL, '{');
    sc_json_number(body, "tick", (double)status.tick);
    sc_json_text(body, "status", status.serving ? "ok" : connected ? "no server" : "no broker");
    sc_json_put(body, "}\n");
    respond(request, status.serving ? 200 : 503, "application/json", body);
}

static void serve_metrics(sc_relay_routes *routes, sc_request *request) {
    sc_bytes offered;
    bool bearer = sc_token_offered(request, &offered);
    if (!bearer || !sc_token_matches(&routes->token, (const char *)offered.data, offered.size)) {
        routes->wrong_tokens++;
        sc_token_refuse(request);
        return;
    }
    sc_uplink_status status = sc_uplink_describe(routes->uplink, sc_clock_monotonic_us());
    sc_asset_store_counts assets = sc_asset_store_count(routes->assets);
    const sc_net_counts *net = sc_net_count(routes->net);
    sc_buffer *out = sc_buffer_create(8192);
    sc_metrics_write_process(out, routes->started_us);
    sc_metric_write(out, "relay_serving", status.serving, "1 while the server's ticks are arriving.");
    sc_metric_write(out, "clients", status.connections, "WebSocket connections.");
    sc_metric_write(out, "relay_gaps_total", status.gaps, "Times that ticks were missed, and key frames sent again.");
    sc_metric_write(out, "relay_sessions_total", status.sessions, "Times that a server has accepted this relay.");
    sc_metric_write(out, "asset_fetches_total", assets.fetches, "Assets that were asked of the server.");
    sc_metric_write(out, "asset_fetched_bytes_total", assets.bytes, "Assets received from the server.");
    sc_metrics_write_broker(out, routes->broker.max_packet_size(routes->broker.context), status.broker);
    sc_metrics_write_traffic(out, net, status.fanout);
    sc_metrics_write_refusals(out, net, status.fanout);
    sc_metric_write_refusal(out, "token", routes->wrong_tokens);
    respond(request, 200, SC_METRICS_MEDIA_TYPE, out);
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

void sc_relay_routes_dispatch(void *context, sc_request *request) {
    sc_relay_routes *routes = context;
    const sc_request_head *head = sc_request_about(request);
    if (starts_with(head->path, "/api/") || starts_with(head->path, "/console"))
        sc_request_refuse(request, 404, NULL, "this is a relay; the console and the API are on the server");
    else if (head->method != SC_GET)
        sc_request_refuse(request, 405, "Allow: GET\r\n", "a relay takes only GET");
    else if (strcmp(head->path, "/healthz") == 0)
        serve_health(routes, request);
    else if (strcmp(head->path, "/metrics") == 0)
        serve_metrics(routes, request);
    else if (starts_with(head->path, SC_ASSET_PREFIX))
        sc_asset_store_serve(routes->assets, request, sc_clock_monotonic_us());
    else if (!sc_web_handle(routes->web, request))
        sc_request_refuse(request, 404, NULL, "nothing is at %.200s", head->path);
}
