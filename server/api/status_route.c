/* This route reports the state of the server, which the console asks for every second. */
#include "server/api/routes.h"

#include <inttypes.h>
#include <stdio.h>

#include "server/clients/report.h"
#include "shared/clock.h"
#include "shared/version.h"

enum { MAX_QR_SIDE = 177 };

static void write_qr(sc_buffer *out, const char *text) {
    sc_resource *code = sc_qr_create(text, NULL);
    if (!code) {
        sc_json_text(out, "qr", NULL);
        return;
    }
    sc_json_open(out, "qr", '[');
    for (uint32_t y = 0; y < code->qr.side; y++) {
        char row[MAX_QR_SIDE + 1] = "";
        for (uint32_t x = 0; x < code->qr.side; x++) row[x] = sc_qr_is_dark(&code->qr, x, y) ? '1' : '0';
        sc_json_text(out, NULL, row);
    }
    sc_json_close(out, ']');
    sc_resource_release(code);
}

static void write_relay(void *context, const sc_relay_report *relay) {
    sc_buffer *out = context;
    char id[17];
    snprintf(id, sizeof id, "%" PRIx64, relay->id);
    int64_t now_us = sc_clock_monotonic_us();
    sc_json_open(out, NULL, '{');
    sc_json_text(out, "id", id);
    sc_json_text(out, "url", relay->url);
    sc_json_number(out, "clients", (double)relay->connections);
    sc_json_number(out, "uptime", (double)(now_us - relay->started_us) / 1e6);
    sc_json_number(out, "silence", (double)(now_us - relay->heard_us) / 1e6);
    sc_json_number(out, "cpu", relay->cpu_share);
    sc_json_number(out, "bytes_sent", (double)relay->bytes_sent);
    sc_json_number(out, "skips", (double)relay->skips);
    sc_json_number(out, "gaps", (double)relay->gaps);
    sc_json_close(out, '}');
}

static void write_broker(sc_buffer *out, const sc_hub *hub) {
    if (!hub) {
        sc_json_text(out, "broker", NULL);
        return;
    }
    sc_json_open(out, "broker", '{');
    sc_json_bool(out, "connected", sc_hub_is_connected(hub));
    sc_json_open(out, "relays", '[');
    sc_hub_each_relay(hub, write_relay, out);
    sc_json_close(out, ']');
    sc_json_close(out, '}');
}

void sc_route_status(const sc_api_call *call) {
    const sc_api *api = call->api;
    const sc_counters *counters = sc_clients_counters(api->desc.clients);
    sc_buffer *out = sc_answer_begin_at(sc_api_engine(call->api)->tick);
    sc_json_number(out, "now", (double)sc_clock_unix_us() / 1e6);
    sc_json_text(out, "version", SC_VERSION);
    sc_json_number(out, "hz", sc_api_engine(api)->hz);
    sc_json_number(out, "uptime", (double)(sc_clock_monotonic_us() - api->started_us) / 1e6);
    sc_json_number(out, "nodes", sc_api_engine(api)->node_count);
    sc_json_number(out, "clients", (double)sc_clients_census(api->desc.clients).connected);
    sc_json_number(out, "overruns", (double)counters->overruns);
    sc_json_number(out, "script_errors", (double)counters->script_errors);
    sc_json_number(out, "reloads", (double)counters->reloads);
    sc_json_number(out, "failed_reloads", (double)counters->failed_reloads);
    sc_json_text(out, "reload_error", api->reload_error);
    sc_json_open(out, "join", '{');
    const char *join_url = sc_clients_join_url(api->desc.clients);
    sc_json_text(out, "url", join_url);
    write_qr(out, join_url);
    sc_json_close(out, '}');
    write_broker(out, api->desc.hub);
    sc_stats_history_write(&api->history, out);
    sc_answer_send(call, 200, out);
}
