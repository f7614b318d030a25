/* This file writes /metrics in Prometheus's text format. */
#include "server/api/routes.h"

#include <inttypes.h>

#include "server/clients/report.h"
#include "server/engine/actions.h"
#include "server/process/metrics.h"

static void write_ticks(sc_buffer *out, const sc_counters *counters) {
    sc_metric_describe(out, "tick_seconds", "histogram", "How long ticks take, sending included.");
    uint64_t below = 0;
    for (size_t i = 0; i < SC_TICK_BUCKET_COUNT; i++) {
        below += counters->tick_buckets[i];
        sc_buffer_printf(out, "scenecast_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
                         (double)sc_tick_bucket_us[i] / 1e6, below);
    }
    sc_buffer_printf(out, "scenecast_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", counters->ticks);
    sc_buffer_printf(out, "scenecast_tick_seconds_sum %.6f\n", (double)counters->tick_us / 1e6);
    sc_buffer_printf(out, "scenecast_tick_seconds_count %" PRIu64 "\n", counters->ticks);
    sc_metric_write(out, "tick_overruns_total", counters->overruns, "Ticks that ended after the next was due.");
    sc_metric_write(out, "dropped_ticks_total", counters->dropped_ticks,
                    "Ticks given up because the server was behind.");
}

static void write_scene(sc_buffer *out, const sc_api *api, const sc_counters *counters) {
    const sc_engine *engine = sc_api_engine(api);
    sc_metric_write(out, "nodes", engine->node_count, "Nodes, stages included.");
    sc_metric_write(out, "running_actions", sc_actions_count(engine), "Actions that are running or paused.");
    sc_metric_write(out, "script_memory_bytes", api->script_bytes, "Memory that the scene's Lua holds.");
    sc_metric_write(out, "script_errors_total", counters->script_errors, "Errors raised by the scene's callbacks.");
    sc_metric_write(out, "reloads_total", counters->reloads, "Reloads that took effect.");
    sc_metric_write(out, "failed_reloads_total", counters->failed_reloads, "Reloads that failed.");
}

static void write_screen(void *context, const sc_screen_report *screen) {
    sc_buffer *out = context;
    if (!screen->declared) return; /* Strangers choose the other names. */
    sc_buffer_printf(out, "scenecast_screen_clients{screen=");
    sc_metric_put_label(out, screen->name);
    sc_buffer_printf(out, "} %zu\n", screen->client_count);
}

static void write_clients(sc_buffer *out, sc_clients *clients, const sc_counters *counters) {
    sc_census census = sc_clients_census(clients);
    sc_metric_write(out, "clients", census.connected, "Clients that are connected.");
    sc_metric_write(out, "away_clients", census.away, "Clients that have dropped and may still resume.");
    sc_metric_write(out, "screens", census.screens, "Screens that the scene declares.");
    sc_metric_write(out, "missing_screens", census.missing_screens, "Declared screens with no viewer.");
    sc_metric_describe(out, "screen_clients", "gauge", "Connected viewers of each declared screen.");
    sc_clients_each_screen(clients, write_screen, out);
    sc_metric_write(out, "streams", census.streams, "Stages that are being encoded, overlays included.");
    sc_metric_write(out, "joins_total", counters->joins, "Clients that have joined.");
    sc_metric_write(out, "resumes_total", counters->resumes, "Clients that have come back.");
    sc_metric_write(out, "leaves_total", counters->leaves, "Clients that have left.");
    sc_metric_write(out, "touch_batches_total", counters->touch_batches, "Batches of touches received.");
    sc_metric_write(out, "key_frames_built_total", counters->streams.key_frames_built, "Key frames encoded.");
}

typedef struct {
    sc_buffer *out;
    size_t count;
} relay_writer;

static void write_relay(void *context, const sc_relay_report *relay) {
    relay_writer *writer = context;
    writer->count++;
    sc_buffer_printf(writer->out, "scenecast_relay_clients{relay=\"%" PRIx64 "\",url=", relay->id);
    sc_metric_put_label(writer->out, relay->url);
    sc_buffer_printf(writer->out, "} %zu\n", relay->connections);
}

static void write_relays(sc_buffer *out, const sc_hub *hub) {
    relay_writer writer = {out, 0};
    sc_metric_describe(out, "relay_clients", "gauge", "Clients that each relay holds.");
    sc_hub_each_relay(hub, write_relay, &writer);
    sc_metric_write(out, "relays", writer.count, "Relays that the server hears.");
    sc_metrics_write_broker(out, sc_hub_is_connected(hub), sc_hub_counters(hub));
}

static void write_services(sc_buffer *out, const sc_api *api) {
    sc_kv_counts table = sc_kv_count(api->desc.services.kv);
    sc_osc_sender_counts osc = sc_osc_sender_count(api->desc.services.osc_sender);
    sc_metric_write(out, "commands_total", api->commands_applied, "JSON commands applied.");
    sc_metric_write(out, "event_subscribers", sc_event_stream_subscribers(api->events),
                    "Open streams of server-sent events.");
    sc_metric_write(out, "store_keys", table.keys, "Keys in the store.");
    sc_metric_write(out, "store_bytes", table.bytes, "Size of the store's values as JSON.");
    sc_metric_write(out, "store_writes_total", table.writes, "Changes saved to disk.");
    sc_metric_write(out, "store_failures_total", table.failures, "Changes that the disk did not take.");
    sc_metric_write(out, "osc_received_total", sc_osc_port_count(api->desc.services.osc_port).messages,
                    "OSC messages received.");
    sc_metric_write(out, "osc_sent_total", osc.sent, "OSC messages sent.");
    sc_metric_write(out, "osc_send_failures_total", osc.failed, "OSC messages that could not be sent.");
    sc_metric_write(out, "tuio_packets_total", sc_tuio_ports_count(api->desc.services.tuio).frames,
                    "TUIO packets with cursors received.");
}

static void write_api_causes(sc_buffer *out, const sc_api *api) {
    sc_call_refusals calls = sc_pending_calls_refusals(api->pending);
    sc_osc_counts osc = sc_osc_port_count(api->desc.services.osc_port);
    sc_tuio_counts tuio = sc_tuio_ports_count(api->desc.services.tuio);
    const struct {
        const char *cause;
        uint64_t count;
    } rows[] = {
        {"token", api->refusals.token},
        {"json", calls.bad_json},
        {"command", api->refusals.command},
        {"store_check", api->refusals.store_check},
        {"busy", calls.busy + api->refusals.subscribers},
        {"osc_malformed", osc.malformed},
        {"osc_unknown", osc.unknown},
        {"osc_flood", osc.flooded},
        {"tuio_malformed", tuio.malformed},
        {"tuio_flood", tuio.flooded},
    };
    for (size_t i = 0; i < SC_COUNT(rows); i++) sc_metric_write_refusal(out, rows[i].cause, rows[i].count);
}

void sc_route_metrics(const sc_api_call *call) {
    const sc_api *api = call->api;
    const sc_counters *counters = sc_clients_counters(api->desc.clients);
    const sc_net_counts *net = sc_net_count(api->desc.net);
    sc_buffer *out = sc_buffer_create(8192);
    sc_metrics_write_process(out, api->started_us);
    write_ticks(out, counters);
    write_scene(out, api, counters);
    write_clients(out, api->desc.clients, counters);
    sc_metrics_write_traffic(out, net, &counters->fanout);
    if (api->desc.hub) write_relays(out, api->desc.hub);
    write_services(out, api);
    sc_metrics_write_refusals(out, net, &counters->fanout);
    write_api_causes(out, api);
    sc_answer(call, &(sc_response){200, SC_METRICS_MEDIA_TYPE, .body = out});
    sc_buffer_release(out);
}
