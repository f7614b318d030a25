#include "server/api/routes.h"

#include "server/clients/report.h"
#include "shared/clock.h"

static uint64_t current_tick(void *context) { return ((const sc_control *)context)->io->engine->tick; }

static void serve_asset(void *context, sc_request *request, sc_asset_id id) {
    const sc_control_desc *desc = &((const sc_control *)context)->desc;
    const sc_asset *asset = desc->find_asset(desc->context, id);
    sc_web_respond_asset(request, asset ? asset->bytes : NULL, asset ? asset->media_type : NULL);
}

static bool open_doors(sc_control *control, const sc_control_desc *desc, sc_error *err) {
    if (!sc_token_find(&control->token, desc->token_file, desc->state_folder, err)) return false;
    if (desc->osc && !sc_osc_port_open(control, desc->osc, err)) return false;
    control->sender = sc_sender_create();
    control->web = sc_web_create(&(sc_web_desc){control, current_tick, serve_asset});
    sc_net_on_request(desc->net, sc_routes_dispatch, control);
    return true;
}

sc_control *sc_control_create(const sc_control_desc *desc, sc_error *err) {
    sc_control *control = SC_NEW(sc_control);
    control->desc = *desc;
    control->desc.state_folder = control->desc.token_file = control->desc.osc = control->desc.join_url = NULL;
    control->join_url = sc_copy_text(desc->join_url ? desc->join_url : "");
    control->started_us = sc_clock_monotonic_us();
    control->kv = sc_kv_create(desc->state_folder, err);
    if (control->kv && (!desc->net || open_doors(control, desc, err))) return control;
    sc_control_destroy(control);
    return NULL;
}

void sc_control_destroy(sc_control *control) {
    if (!control) return;
    if (control->desc.net) sc_net_on_request(control->desc.net, NULL, NULL);
    sc_udp_close(control->osc_port);
    sc_surfaces_finish(control);
    sc_kv_destroy(control->kv);
    sc_calls_finish(control);
    sc_events_finish(control);
    sc_sender_destroy(control->sender);
    sc_stats_history_finish(&control->history);
    sc_web_destroy(control->web);
    free(control->join_url);
    free(control);
}

bool sc_control_token_matches(const sc_control *control, const char *token, size_t size) {
    return sc_token_matches(&control->token, token, size);
}

void sc_control_begin_tick(sc_control *control, int64_t now_us) {
    sc_calls_tick(control);
    sc_kv_poll(control->kv, now_us);
    if (!control->desc.net) return;
    sc_osc_port_tick(control);
    sc_surfaces_tick(control, now_us);
    sc_sender_poll(control->sender);
    sc_events_tick(control, now_us);
}

void sc_control_end_tick(sc_control *control, int64_t duration_us, size_t script_bytes) {
    control->script_bytes = script_bytes;
    if (!control->desc.net || !sc_stats_history_add_tick(&control->history, duration_us, control->io->engine->hz))
        return;
    const sc_net_counts *counts = sc_net_count(control->desc.net);
    sc_stats_history_end_second(&control->history, counts->bytes_sent, counts->bytes_received,
                                sc_clients_census(control->desc.clients).connected);
}

void sc_control_note_error(sc_control *control, const char *traceback, bool repeated) {
    sc_stats_history_add_error(&control->history, "script", traceback, repeated);
}

void sc_control_note_failed_reload(sc_control *control, const char *message) {
    sc_stats_history_add_error(&control->history, "reload", message, true);
}
