#include "server/process/metrics.h"

#include <inttypes.h>

#include "shared/clock.h"
#include "shared/version.h"

void sc_metric_describe(sc_buffer *out, const char *name, const char *type, const char *help) {
    sc_buffer_printf(out, "# HELP scenecast_%s %s\n# TYPE scenecast_%s %s\n", name, help, name, type);
}

void sc_metric_write(sc_buffer *out, const char *name, uint64_t value, const char *help) {
    sc_metric_describe(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    sc_buffer_printf(out, "scenecast_%s %" PRIu64 "\n", name, value);
}

void sc_metric_put_label(sc_buffer *out, const char *text) {
    sc_buffer_printf(out, "\"");
    for (const char *at = text; *at; at++)
        sc_buffer_printf(out, strchr("\"\\\n", *at) ? "\\%c" : "%c", *at == '\n' ? 'n' : *at);
    sc_buffer_printf(out, "\"");
}

void sc_metric_write_refusal(sc_buffer *out, const char *cause, uint64_t count) {
    sc_buffer_printf(out, "scenecast_refusals_total{cause=\"%s\"} %" PRIu64 "\n", cause, count);
}

void sc_metrics_write_process(sc_buffer *out, int64_t started_us) {
    sc_metric_describe(out, "build_info", "gauge", "The program's version.");
    sc_buffer_printf(out, "scenecast_build_info{version=\"" SC_VERSION "\"} 1\n");
    sc_metric_write(out, "uptime_seconds", (uint64_t)(sc_clock_monotonic_us() - started_us) / 1000000,
                    "Time since the program started.");
    sc_metric_describe(out, "cpu_seconds_total", "counter", "Processor time that the program has used.");
    sc_buffer_printf(out, "scenecast_cpu_seconds_total %.6f\n",
                     (double)sc_clock_read_us(CLOCK_PROCESS_CPUTIME_ID) / 1e6);
}

void sc_metrics_write_traffic(sc_buffer *out, const sc_net_counts *net, const sc_fanout_counters *fanout) {
    sc_metric_write(out, "key_frames_sent_total", fanout->key_frames_sent, "Key frames sent.");
    sc_metric_write(out, "skips_total", fanout->skips, "Times that a slow client was made to skip to now.");
    sc_metric_write(out, "desyncs_total", fanout->desyncs, "State hashes that clients found wrong.");
    sc_metric_write(out, "sockets", net->sockets, "Open TCP connections, HTTP included.");
    sc_metric_write(out, "sent_bytes_total", net->bytes_sent, "WebSocket payload sent.");
    sc_metric_write(out, "received_bytes_total", net->bytes_received, "WebSocket payload received.");
    sc_metric_write(out, "sent_messages_total", net->messages_sent, "WebSocket messages sent.");
    sc_metric_write(out, "received_messages_total", net->messages_received, "WebSocket messages received.");
    sc_metric_write(out, "deferred_writes_total", net->deferred_writes,
                    "Times that a client's write had to wait until after the next tick.");
    sc_metric_write(out, "http_requests_total", net->requests, "HTTP requests.");
    sc_metric_write(out, "http_sent_bytes_total", net->http_bytes_sent, "HTTP responses, assets included.");
}

void sc_metrics_write_broker(sc_buffer *out, bool connected, const sc_broker_counters *broker) {
    sc_metric_write(out, "broker_connected", connected, "1 while the broker is within reach.");
    sc_metric_write(out, "broker_sent_bytes_total", broker->bytes_sent, "Messages published to the broker.");
    sc_metric_write(out, "broker_received_bytes_total", broker->bytes_received, "Messages received from the broker.");
    sc_metric_write(out, "broker_malformed_total", broker->malformed,
                    "Messages from the broker that were dropped as malformed.");
    sc_metric_write(out, "broker_resends_total", broker->resends, "Times that lost batches were sent again.");
}

#define LABEL(ID, label) #label,

void sc_metrics_write_refusals(sc_buffer *out, const sc_net_counts *net, const sc_fanout_counters *fanout) {
    static const char *const net_causes[] = {SC_NET_REFUSALS(LABEL)};
    sc_metric_describe(out, "refusals_total", "counter", "Connections, messages and requests that were turned down.");
    for (size_t i = 0; i < SC_NET_REFUSAL_COUNT; i++) sc_metric_write_refusal(out, net_causes[i], net->refusals[i]);
    for (size_t i = 0; i < SC_CAUSE_COUNT; i++) sc_metric_write_refusal(out, sc_cause_names[i], fanout->refusals[i]);
}
