/* Prometheus's text format, and the metrics that a server and a relay both have. */
#pragma once

#include "server/broker/channel.h"
#include "server/net/net.h"

#define SC_METRICS_MEDIA_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Every name gets the prefix "scenecast_". */
void sc_metric_describe(sc_buffer *out, const char *name, const char *type, const char *help);
/* Writes a metric without labels. It is a counter if its name ends in _total, and otherwise a gauge. */
void sc_metric_write(sc_buffer *out, const char *name, uint64_t value, const char *help);
/* Writes a label's value, escaped and in quotes. */
void sc_metric_put_label(sc_buffer *out, const char *text);
/* Writes one line of the metric refusals_total, which sc_metrics_write_refusals begins. */
void sc_metric_write_refusal(sc_buffer *out, const char *cause, uint64_t count);

void sc_metrics_write_process(sc_buffer *out, int64_t started_us);
void sc_metrics_write_traffic(sc_buffer *out, const sc_net_counts *net, const sc_fanout_counters *fanout);
void sc_metrics_write_broker(sc_buffer *out, bool connected, const sc_broker_counters *broker);
void sc_metrics_write_refusals(sc_buffer *out, const sc_net_counts *net, const sc_fanout_counters *fanout);
