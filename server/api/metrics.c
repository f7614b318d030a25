/* This file writes /metrics in Prometheus's text format. */
#include "server/api/routes.h"

#include <inttypes.h>
#include <string.h>

#include "server/clients/report.h"
#include "server/engine/actions.h"
#include "shared/clock.h"
#include "shared/version.h"

static void describe(sc_buffer *out, const char *name, const char *type, const char *help) {
    sc_buffer_printf(out, "# HELP scenecast_%s %s\n# TYPE scenecast_%s %s\n", name, help, name, type);
}

/* Writes a metric without labels. It is a counter if its name ends in _total, and otherwise a gauge. */
static void write_plain(sc_buffer *out, const char *name, uint64_t value, const char *help) {
    describe(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    sc_buffer_printf(out, "scenecast_%s %" PRIu64 "\n", name, value);
}

static void write_ticks(sc_buffer *out, const sc_counters *counters) {
    describe(out, "tick_seconds", "histogram", "How long ticks take, sending included.");
    uint64_t below = 0;
    for (size_t i = 0; i < SC_TICK_BUCKET_COUNT; i++) {
        below += counters->tick_buckets[i];
        sc_buffer_printf(out, "scenecast_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
                         (double)sc_tick_bucket_us[i] / 1e6, below);
    }
    sc_buffer_printf(out, "scenecast_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", counters->ticks);
    sc_buffer_printf(out, "scenecast_tick_seconds_sum %.6f\n", (double)counters->tick_us / 1e6);
    sc_buffer_printf(out, "scenecast_tick_seconds_count %" PRIu64 "\n", counters->ticks);
    write_plain(out, "tick_overruns_total", counters->overruns, "Ticks that ended after the next was due.");
    write_plain(out, "dropped_ticks_total", counters->dropped_ticks, "Ticks given up because the server was behind.");
}

static void write_scene(sc_buffer *out, const sc_api *api, const sc_counters *counters) {
    const sc_engine *engine = sc_api_engine(api);
    write_plain(out, "nodes", engine->node_count, "Nodes, stages included.");
    write_plain(out, "running_actions", sc_actions_count(engine), "Actions that are running or paused.");
    write_plain(out, "script_memory_bytes", api->script_bytes, "Memory that the scene's Lua holds.");
    write_plain(out, "script_errors_total", counters->script_errors, "Errors raised by the scene's callbacks.");
    write_plain(out, "reloads_total", counters->reloads, "Reloads that took effect.");
    write_plain(out, "failed_reloads_total", counters->failed_reloads, "Reloads that failed.");
}

static void write_screen(void *context, const sc_screen_report *screen) {
    sc_buffer *out = context;
    if (!screen->declared) return; /* Strangers choose the other names. */
    sc_buffer_printf(out, "scenecast_screen_clients{screen=\"");
    for (const char *at = screen->name; *at; at++)
        sc_buffer_printf(out, strchr("\"\\\n", *at) ? "\\%c" : "%c", *at == '\n' ? 'n' : *at);
    sc_buffer_printf(out, "\"} %zu\n", screen->client_count);
}

static void write_clients(sc_buffer *out, sc_clients *clients, const sc_counters *counters) {
    sc_census census = sc_clients_census(clients);
    write_plain(out, "clients", census.connected, "Clients that are connected.");
    write_plain(out, "away_clients", census.away, "Clients that have dropped and may still resume.");
    write_plain(out, "screens", census.screens, "Screens that the scene declares.");
    write_plain(out, "missing_screens", census.missing_screens, "Declared screens with no viewer.");
    describe(out, "screen_clients", "gauge", "Connected viewers of each declared screen.");
    sc_clients_each_screen(clients, write_screen, out);
    write_plain(out, "streams", census.streams, "Stages that are being encoded, overlays included.");
    write_plain(out, "joins_total", counters->joins, "Clients that have joined.");
    write_plain(out, "resumes_total", counters->resumes, "Clients that have come back.");
    write_plain(out, "leaves_total", counters->leaves, "Clients that have left.");
    write_plain(out, "touch_batches_total", counters->touch_batches, "Batches of touches received.");
    write_plain(out, "key_frames_built_total", counters->streams.key_frames_built, "Key frames encoded.");
    write_plain(out, "key_frames_sent_total", counters->fanout.key_frames_sent, "Key frames sent.");
    write_plain(out, "skips_total", counters->fanout.skips, "Times that a slow client was made to skip to now.");
    write_plain(out, "desyncs_total", counters->fanout.desyncs, "State hashes that clients found wrong.");
}

static void write_traffic(sc_buffer *out, const sc_net_counts *net) {
    write_plain(out, "sockets", net->sockets, "Open TCP connections, HTTP included.");
    write_plain(out, "sent_bytes_total", net->bytes_sent, "WebSocket payload sent.");
    write_plain(out, "received_bytes_total", net->bytes_received, "WebSocket payload received.");
    write_plain(out, "sent_messages_total", net->messages_sent, "WebSocket messages sent.");
    write_plain(out, "received_messages_total", net->messages_received, "WebSocket messages received.");
    write_plain(out, "deferred_writes_total", net->deferred_writes,
                "Times that a client's write had to wait until after the next tick.");
    write_plain(out, "http_requests_total", net->requests, "HTTP requests.");
    write_plain(out, "http_sent_bytes_total", net->http_bytes_sent, "HTTP responses, assets included.");
}

static void write_services(sc_buffer *out, const sc_api *api) {
    sc_kv_counts table = sc_kv_count(api->desc.services.kv);
    sc_osc_sender_counts osc = sc_osc_sender_count(api->desc.services.osc_sender);
    write_plain(out, "commands_total", api->commands_applied, "JSON commands applied.");
    write_plain(out, "event_subscribers", sc_event_stream_subscribers(api->events),
                "Open streams of server-sent events.");
    write_plain(out, "store_keys", table.keys, "Keys in the store.");
    write_plain(out, "store_bytes", table.bytes, "Size of the store's values as JSON.");
    write_plain(out, "store_writes_total", table.writes, "Changes saved to disk.");
    write_plain(out, "store_failures_total", table.failures, "Changes that the disk did not take.");
    write_plain(out, "osc_received_total", sc_osc_port_count(api->desc.services.osc_port).messages,
                "OSC messages received.");
    write_plain(out, "osc_sent_total", osc.sent, "OSC messages sent.");
    write_plain(out, "osc_send_failures_total", osc.failed, "OSC messages that could not be sent.");
    write_plain(out, "tuio_packets_total", sc_tuio_ports_count(api->desc.services.tuio).frames,
                "TUIO packets with cursors received.");
}

static void write_causes(sc_buffer *out, const char *const *causes, const uint64_t *counts, size_t count) {
    for (size_t i = 0; i < count; i++)
        sc_buffer_printf(out, "scenecast_refusals_total{cause=\"%s\"} %" PRIu64 "\n", causes[i], counts[i]);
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
    for (size_t i = 0; i < SC_COUNT(rows); i++) write_causes(out, &rows[i].cause, &rows[i].count, 1);
}

#define LABEL(ID, label) #label,

void sc_route_metrics(const sc_api_call *call) {
    static const char *const net_causes[] = {SC_NET_REFUSALS(LABEL)};
    const sc_api *api = call->api;
    const sc_counters *counters = sc_clients_counters(api->desc.clients);
    const sc_net_counts *net = sc_net_count(api->desc.net);
    sc_buffer *out = sc_buffer_create(8192);
    describe(out, "build_info", "gauge", "The server's version.");
    sc_buffer_printf(out, "scenecast_build_info{version=\"" SC_VERSION "\"} 1\n");
    write_plain(out, "uptime_seconds", (uint64_t)(sc_clock_monotonic_us() - api->started_us) / 1000000,
                "Time since the server started.");
    describe(out, "cpu_seconds_total", "counter", "Processor time that the server has used.");
    sc_buffer_printf(out, "scenecast_cpu_seconds_total %.6f\n",
                     (double)sc_clock_read_us(CLOCK_PROCESS_CPUTIME_ID) / 1e6);
    write_ticks(out, counters);
    write_scene(out, api, counters);
    write_clients(out, api->desc.clients, counters);
    write_traffic(out, net);
    write_services(out, api);
    describe(out, "refusals_total", "counter", "Connections, messages and requests that were turned down.");
    write_causes(out, net_causes, net->refusals, SC_NET_REFUSAL_COUNT);
    write_causes(out, sc_cause_names, counters->fanout.refusals, SC_CAUSE_COUNT);
    write_api_causes(out, api);
    sc_answer(call, &(sc_response){200, "text/plain; version=0.0.4; charset=utf-8", .body = out});
    sc_buffer_release(out);
}
