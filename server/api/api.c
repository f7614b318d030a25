#include "server/api/routes.h"

#include <assert.h>
#include <inttypes.h>

#include "server/clients/report.h"
#include "server/content/downloads.h"
#include "shared/clock.h"

static uint64_t current_tick(void *api) { return sc_api_engine(api)->tick; }

static void serve_asset(void *api, sc_request *request, sc_asset_id id, int level) {
    sc_downloads_serve(((const sc_api *)api)->desc.downloads, request, id, level);
}

sc_api *sc_api_create(const sc_api_desc *desc, sc_error *err) {
    sc_api *api = SC_NEW(sc_api);
    api->desc = *desc;
    api->started_us = sc_clock_monotonic_us();
    api->pending = sc_pending_calls_create(desc->inputs);
    api->events = sc_event_stream_create();
    if (!desc->net) return api;
    if (!sc_token_find(&api->token, desc->token_file, desc->state_folder, err) ||
        !sc_token_find_editor(&api->editor_token, desc->editor_token_file, &api->token, err)) {
        sc_api_destroy(api);
        return NULL;
    }
    const char *store_damage = sc_kv_damage(desc->services.kv), *token_damage = api->token.damage.message;
    if (store_damage) sc_stats_history_add_error(&api->history, "state", store_damage, false);
    if (desc->ban_damage) sc_stats_history_add_error(&api->history, "state", desc->ban_damage, false);
    if (*token_damage) sc_stats_history_add_error(&api->history, "state", token_damage, false);
    api->web = sc_web_create(&(sc_web_desc){api, current_tick, serve_asset});
    sc_net_on_request(desc->net, sc_routes_dispatch, api);
    return api;
}

void sc_api_stop(sc_api *api) {
    if (!api) return;
    if (api->desc.net) sc_net_on_request(api->desc.net, NULL, NULL);
    api->io = NULL;
}

void sc_api_destroy(sc_api *api) {
    if (!api) return;
    assert(!api->io);
    assert(!api->saves);
    sc_capture_routes_finish(api);
    sc_media_routes_finish(api);
    sc_pending_calls_destroy(api->pending);
    free(api->reload_error);
    sc_event_stream_destroy(api->events);
    sc_stats_history_finish(&api->history);
    sc_web_destroy(api->web);
    free(api);
}

bool sc_api_is_control_token(const sc_api *api, const char *token, size_t size) {
    return sc_token_matches(&api->token, token, size);
}

sc_scene_io *sc_api_create_scene_io(sc_api *api, sc_engine *engine) {
    return sc_scene_io_create(&api->desc.services, api->events, engine);
}

void sc_api_swap(sc_api *api, sc_scene_io *io) {
    if (api->io) {
        sc_scene_io_retire(api->io);
        sc_buffer *payload = sc_buffer_create(32);
        sc_buffer_printf(payload, "{\"tick\":%" PRIu64 "}", sc_scene_io_engine(io)->tick);
        sc_event_stream_publish(api->events, "reloaded", sc_buffer_bytes(payload));
        sc_buffer_release(payload);
    }
    free(api->reload_error);
    api->reload_error = NULL;
    api->io = io;
    sc_scene_io_commit(io);
}

void sc_api_poll(sc_api *api, int64_t now_us) {
    sc_pending_calls_poll(api->pending);
    sc_media_routes_poll(api);
    sc_capture_routes_poll(api);
    sc_event_stream_tick(api->events, now_us);
}

void sc_api_end_tick(sc_api *api, int64_t duration_us, size_t script_bytes) {
    api->script_bytes = script_bytes;
    if (!api->desc.net || !sc_stats_history_add_tick(&api->history, duration_us, sc_api_engine(api)->hz)) return;
    const sc_net_counts *counts = sc_net_count(api->desc.net);
    sc_stats_history_end_second(&api->history, counts->bytes_sent, counts->bytes_received,
                                sc_clients_census(api->desc.clients).connected);
}

void sc_api_record_script_error(sc_api *api, const char *traceback, bool repeated) {
    sc_stats_history_add_error(&api->history, "script", traceback, repeated);
}

void sc_api_record_failed_reload(sc_api *api, const char *message) {
    free(api->reload_error);
    api->reload_error = sc_copy_text(message);
    sc_stats_history_add_error(&api->history, "reload", message, true);
}

sc_web *sc_api_web(const sc_api *api) { return api->web; }
