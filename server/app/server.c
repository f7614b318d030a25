#include "server/app/server.h"

#include <inttypes.h>
#include <string.h>

#include "server/app/pace.h"
#include "server/app/relay_fetches.h"
#include "server/clients/ban_file.h"
#include "server/content/service.h"
#include "server/input/queue.h"
#include "shared/log.h"
#include "shared/text.h"

enum { MAX_SHOWN_ERROR_BYTES = 300, KEPT_CONTENTS = 4, CONTENT_KEEP_S = 60, DROP_LOG_PERIOD_US = 10000000 };

/* A replaced show's content is kept for a while, because viewers may still ask for its images. */
typedef struct {
    sc_content *content;
    uint64_t until_tick;
} old_content;

struct sc_server {
    sc_server_desc desc;
    sc_input_queue *inputs;
    sc_router router;
    sc_relay_fetches *relay_fetches;
    sc_streams *streams;
    sc_clients *clients;
    sc_ban_file *ban_file; /* This is NULL without a state folder. */
    sc_counters counters;
    sc_scene_services services;
    sc_content_service *content_service;
    sc_api *api;
    SC_ARRAY(uint64_t) reload_requests; /* These SC_INPUT_RELOADs were applied in this tick. */
    sc_show *show;
    bool error_shown;                        /* The viewers are showing an error of the present scene. */
    old_content old_contents[KEPT_CONTENTS]; /* The newest comes first. */
    sc_pace pace;
    int64_t slowest_us; /* This is the longest tick of the second under way. */
    int64_t next_drop_log_us;
    uint64_t logged_drops;
};

/* ---- Callbacks that join one module to another. */

static bool is_control_token(void *context, const char *token) {
    const sc_server *server = context;
    return sc_api_is_control_token(server->api, token, strlen(token));
}

/* Returns a copy of the text that fits a notice. One that is too long ends after a whole word, with an ellipsis. */
static char *fit_notice(const char *text, size_t size) {
    if (size <= MAX_SHOWN_ERROR_BYTES) return sc_copy(text, size);
    size_t room = MAX_SHOWN_ERROR_BYTES - strlen(" ...");
    const char *space = memrchr(text + room / 2, ' ', room - room / 2 + 1);
    return sc_format("%.*s ...", (int)(space ? (size_t)(space - text) : room), text);
}

/* Only a scene's first error is shown, without its traceback, since the later ones mostly follow from it. */
static void show_error(sc_server *server, const char *error) {
    if (!server->desc.shows_errors || server->error_shown) return;
    server->error_shown = true;
    const char *traceback = strstr(error, "\nstack traceback:");
    char *notice = fit_notice(error, traceback ? (size_t)(traceback - error) : strlen(error));
    /* A viewer drops a connection that sends text that is not UTF-8, and an error may quote any bytes. */
    sc_text_replace_invalid(notice, strlen(notice));
    sc_clients_set_notice(server->clients, *notice ? notice : "an error without words");
    free(notice);
}

static void hide_error(sc_server *server) {
    server->error_shown = false;
    sc_clients_set_notice(server->clients, NULL);
}

static void note_error(void *context, const char *traceback, bool repeated) {
    sc_server *server = context;
    server->counters.script_errors++;
    show_error(server, traceback);
    sc_api_record_script_error(server->api, traceback, repeated);
}

static void note_file(void *context, const char *path) {
    const sc_server_desc *desc = &((sc_server *)context)->desc;
    if (desc->on_file) desc->on_file(desc->context, path);
}

static void show_library_change(void *context, const char *name) {
    const sc_server *server = context;
    char *path = sc_format(SC_LIBRARY_PREFIX "%s", name);
    if (sc_library_find(server->services.library, name)) sc_content_replace(server->show->content, path);
    free(path);
    sc_scene_io_deliver_library_change(server->show->io, name);
}

static void pass_to_fanout(void *context, const sc_connection_event *event) { sc_fanout_receive(context, event); }

/* ---- Shows. */

static sc_show *load_show(sc_server *server, const sc_scene *scene, sc_error *err) {
    const sc_server_desc *desc = &server->desc;
    if (desc->scene.path) note_file(server, desc->scene.path);
    return sc_show_create(&(sc_show_desc){.scene = scene,
                                          .clients = server->clients,
                                          .api = server->api,
                                          .content_service = server->content_service,
                                          .uploads_folder = sc_library_files_folder(server->services.library),
                                          .hz = desc->hz,
                                          .first_tick = server->show ? server->show->engine->tick : desc->first_tick,
                                          .previous = server->show,
                                          .context = server,
                                          .on_error = note_error,
                                          .on_file = note_file},
                          err);
}

static sc_show *load_first_show(sc_server *server, sc_error *err) {
    static const sc_scene empty;
    sc_show *show = load_show(server, &server->desc.scene, err);
    if (show || !server->desc.shows_errors) return show;
    sc_log_error("the scene failed to load, so the stage is empty until it is saved again: %s", err->message);
    hide_error(server);
    show_error(server, err->message);
    return load_show(server, &empty, err);
}

static void keep_content(sc_server *server, sc_content *content) {
    old_content *kept = server->old_contents;
    sc_content_destroy(kept[KEPT_CONTENTS - 1].content);
    memmove(kept + 1, kept, (KEPT_CONTENTS - 1) * sizeof *kept);
    kept[0] = (old_content){content, server->show->engine->tick + (uint64_t)CONTENT_KEEP_S * server->desc.hz};
}

static void forget_contents(sc_server *server, uint64_t tick) {
    for (size_t i = 0; i < KEPT_CONTENTS; i++) {
        old_content *old = &server->old_contents[i];
        if (!old->content || tick < old->until_tick) continue;
        sc_content_destroy(old->content);
        old->content = NULL;
    }
}

static void swap_in(sc_server *server, sc_show *show) {
    sc_show *old = server->show;
    if (old) sc_clients_release_inputs(server->clients);
    server->show = show;
    sc_api_swap(server->api, show->io);
    sc_clients_set_show(server->clients, show->screen_table);
    if (old) keep_content(server, sc_show_dismantle(old));
}

bool sc_server_reload(sc_server *server, sc_error *err) {
    const sc_server_desc *desc = &server->desc;
    sc_error fault;
    if (desc->on_reload) desc->on_reload(desc->context, SC_RELOAD_STARTS);
    hide_error(server);
    sc_show *show = load_show(server, &desc->scene, &fault);
    if (!show) {
        hide_error(server);
        show_error(server, fault.message);
        server->counters.failed_reloads++;
        sc_log_error("the reload failed, so the show goes on as it was: %s", fault.message);
        sc_api_record_failed_reload(server->api, fault.message);
        return sc_fail(err, "%s", fault.message);
    }
    /* This is logged first, so that an error in the new scene's `join` callbacks is the last thing in the log. */
    if (desc->scene.path) sc_log_info("reloaded %s", desc->scene.path);
    swap_in(server, show);
    if (desc->on_reload) desc->on_reload(desc->context, SC_RELOAD_SWAPPED);
    server->counters.reloads++;
    return true;
}

/* ---- The server. */

static void open_clients(sc_server *server) {
    const sc_server_desc *desc = &server->desc;
    size_t capacity = desc->net ? sc_net_client_capacity(desc->net) : 0;
    server->router.fanout = sc_fanout_create(&(sc_fanout_desc){.hz = desc->hz,
                                                               .first_tick = desc->first_tick,
                                                               .port = desc->net ? sc_net_port(desc->net) : desc->port,
                                                               .inputs = server->inputs,
                                                               .counters = &server->counters.fanout,
                                                               .max_clients = capacity});
    if (desc->broker_id) {
        server->router.hub = sc_hub_create(
            &(sc_hub_desc){desc->broker_id, desc->hz, desc->broker, server->inputs, &server->counters.fanout});
        server->relay_fetches = sc_relay_fetches_create(server->router.hub);
    }
    server->streams = sc_streams_create(desc->hz, &server->router, &server->counters.streams);
    sc_clients_desc clients = {.hz = desc->hz,
                               .max_clients = capacity && !desc->broker_id ? SC_MIN(desc->max_clients, capacity)
                                                                           : desc->max_clients,
                               .read_clock_us = desc->read_clock_us,
                               .join_key = desc->join_key,
                               .inputs = server->inputs,
                               .router = &server->router,
                               .streams = server->streams,
                               .counters = &server->counters,
                               .context = server,
                               .is_control_token = is_control_token};
    memcpy(clients.secret, desc->secret, sizeof clients.secret);
    server->clients = sc_clients_create(&clients);
    if (desc->join_url) sc_clients_set_join_url(server->clients, desc->join_url);
    if (desc->net) sc_net_on_connection(desc->net, pass_to_fanout, server->router.fanout);
}

static bool open_services(sc_server *server, sc_error *err) {
    const sc_server_desc *desc = &server->desc;
    sc_scene_services *services = &server->services;
    services->tuio = sc_tuio_ports_create(desc->net, server->inputs, server->clients);
    if (!(services->kv = sc_kv_create(desc->state_folder, server->inputs, err))) return false;
    /* The store has locked the state folder by now. */
    if (desc->state_folder && !(server->ban_file = sc_ban_file_open(desc->state_folder, server->clients, err)))
        return false;
    services->library =
        sc_library_create(&(sc_library_desc){desc->state_folder, server->inputs, server, show_library_change}, err);
    if (!services->library) return false;
    services->fetcher = sc_fetcher_create(desc->net, server->inputs, services->library);
    if (!desc->net) return true;
    if (desc->osc.where &&
        !(services->osc_port = sc_osc_port_open(desc->net, server->inputs, &desc->osc, desc->hz, err)))
        return false;
    services->osc_sender = sc_osc_sender_create(desc->net, services->osc_port);
    return true;
}

static void close_services(const sc_scene_services *services) {
    sc_osc_port_close(services->osc_port);
    sc_tuio_ports_destroy(services->tuio);
    sc_fetcher_destroy(services->fetcher);
    sc_library_destroy(services->library);
    sc_kv_destroy(services->kv);
    sc_osc_sender_destroy(services->osc_sender);
}

static bool open_api(sc_server *server, sc_error *err) {
    const sc_server_desc *desc = &server->desc;
    server->api = sc_api_create(&(sc_api_desc){.net = desc->net,
                                               .inputs = server->inputs,
                                               .clients = server->clients,
                                               .hub = server->router.hub,
                                               .services = server->services,
                                               .state_folder = desc->state_folder,
                                               .token_file = desc->token_file,
                                               .editor_token_file = desc->editor_token_file,
                                               .ban_damage = sc_ban_file_damage(server->ban_file),
                                               .downloads = server->content_service->downloads},
                                err);
    return server->api != NULL;
}

static void apply_saved(sc_server *server, const sc_input *input, int64_t now_us) {
    sc_kv_outcome outcome = sc_kv_apply_saved(server->services.kv, input, now_us);
    sc_api_finish_save(server->api, input->saved.id, outcome, input->saved.failure);
}

/* Drops the inputs that wait, except for saves: a request whose value has reached the disk must be told so. */
static void finish_saves(sc_server *server) {
    if (!server->api) return;
    sc_kv_wait(server->services.kv);
    sc_input_queue_begin_batch(server->inputs);
    for (sc_input input; sc_input_queue_next(server->inputs, &input);)
        if (input.type == SC_INPUT_SAVED) apply_saved(server, &input, 0);
}

sc_server *sc_server_create(const sc_server_desc *desc, sc_error *err) {
    sc_server *server = SC_NEW(sc_server);
    server->desc = *desc;
    server->pace.hz = desc->hz;
    server->inputs = sc_input_queue_create();
    server->content_service = sc_content_service_create(desc->state_folder, server->inputs);
    open_clients(server);
    sc_show *show = open_services(server, err) && open_api(server, err) ? load_first_show(server, err) : NULL;
    if (!show) {
        sc_server_destroy(server);
        return NULL;
    }
    swap_in(server, show);
    return server;
}

void sc_server_destroy(sc_server *server) {
    if (!server) return;
    if (server->desc.net) sc_net_on_connection(server->desc.net, NULL, NULL);
    sc_fanout_close_all(server->router.fanout, "the server is shutting down");
    sc_api_stop(server->api);
    finish_saves(server);
    sc_content_destroy(sc_show_dismantle(server->show));
    forget_contents(server, UINT64_MAX);
    sc_content_service_destroy(server->content_service);
    close_services(&server->services);
    sc_api_destroy(server->api);
    free(server->reload_requests.items);
    sc_ban_file_close(server->ban_file);
    sc_clients_destroy(server->clients);
    sc_streams_destroy(server->streams);
    sc_relay_fetches_destroy(server->relay_fetches);
    sc_hub_destroy(server->router.hub);
    sc_fanout_destroy(server->router.fanout);
    sc_input_queue_destroy(server->inputs);
    free(server);
}

sc_fanout *sc_server_fanout(const sc_server *server) { return server->router.fanout; }
sc_hub *sc_server_hub(const sc_server *server) { return server->router.hub; }
sc_clients *sc_server_clients(const sc_server *server) { return server->clients; }
sc_show *sc_server_show(const sc_server *server) { return server->show; }
int64_t sc_server_due_us(const sc_server *server) { return sc_pace_due_us(&server->pace); }

/* ---- The tick. */

static void log_drops(sc_server *server, int64_t now_us) {
    uint64_t ticks = server->counters.dropped_ticks - server->logged_drops;
    if (!ticks || now_us < server->next_drop_log_us) return;
    sc_log_warning("the server fell behind, and dropped %.2f s (%" PRIu64 " ticks)", (double)ticks / server->desc.hz,
                   ticks);
    server->logged_drops += ticks;
    server->next_drop_log_us = now_us + DROP_LOG_PERIOD_US;
}

static void record_tick(sc_server *server, int64_t start_us, uint64_t dropped_ticks) {
    int64_t end_us = server->desc.read_clock_us ? server->desc.read_clock_us() : start_us;
    int64_t duration_us = end_us - start_us;
    sc_counters *counters = &server->counters;
    sc_counters_add_tick(counters, duration_us);
    counters->overruns += end_us > sc_server_due_us(server);
    counters->dropped_ticks += dropped_ticks;
    server->slowest_us = SC_MAX(server->slowest_us, duration_us);
    if (counters->ticks % (uint64_t)server->desc.hz == 0) {
        counters->slowest_recent_tick_us = server->slowest_us;
        server->slowest_us = 0;
    }
    log_drops(server, end_us);
    sc_api_end_tick(server->api, duration_us, sc_script_memory_bytes(server->show->script));
}

/* Everything that reaches a tick from outside is applied here. */
static void apply_input(sc_server *server, const sc_input *input, int64_t now_us) {
    switch (input->type) {
    case SC_INPUT_HTTP_REQUEST: sc_api_apply_request(server->api, input); break;
    case SC_INPUT_OSC_PACKET: sc_scene_io_deliver_osc(server->show->io, input->packet.bytes); break;
    case SC_INPUT_TUIO_PACKET: sc_tuio_ports_apply(server->services.tuio, input); break;
    case SC_INPUT_LOADED: sc_script_finish_load(server->show->script, input->loaded.id, input->loaded.failure); break;
    case SC_INPUT_SAVED: apply_saved(server, input, now_us); break;
    case SC_INPUT_LIBRARY: sc_library_apply(server->services.library, input); break;
    case SC_INPUT_FETCHED: sc_fetcher_apply(server->services.fetcher, input); break;
    case SC_INPUT_RELOAD: SC_PUSH(server->reload_requests, input->reload.request); break;
    default: sc_clients_apply(server->clients, input); break;
    }
}

static void apply_inputs(sc_server *server, int64_t now_us) {
    sc_input input;
    sc_input_queue_begin_batch(server->inputs);
    while (sc_input_queue_next(server->inputs, &input)) apply_input(server, &input, now_us);
}

/* Whatever the workers have finished since the last tick joins the input queue here. */
static void collect_finished_work(sc_server *server, int64_t now_us) {
    sc_fetcher_poll(server->services.fetcher);
    sc_library_poll(server->services.library);
    sc_api_poll(server->api, now_us);
    sc_content_service_poll(server->content_service, !server->desc.net);
    sc_kv_poll(server->services.kv, now_us);
    if (server->ban_file) sc_ban_file_poll(server->ban_file, now_us);
    if (server->relay_fetches) sc_relay_fetches_tick(server->relay_fetches, sc_api_web(server->api), now_us);
    if (server->services.osc_sender) sc_osc_sender_poll(server->services.osc_sender);
}

/* A show can be replaced only between ticks. One reload serves all the requests of a tick. */
static void reload_if_requested(sc_server *server) {
    if (!server->reload_requests.count) return;
    sc_error err;
    bool reloaded = sc_server_reload(server, &err);
    for (size_t i = 0; i < server->reload_requests.count; i++)
        sc_api_finish_reload(server->api, server->reload_requests.items[i], reloaded ? NULL : err.message);
    server->reload_requests.count = 0;
}

void sc_server_receive_packet(sc_server *server, sc_bytes packet, int64_t now_us) {
    sc_hub_receive(server->router.hub, packet, now_us);
    if (server->desc.net) sc_relay_fetches_serve(server->relay_fetches, sc_api_web(server->api), now_us);
}

void sc_server_request_reload(sc_server *server) {
    sc_input_queue_push(server->inputs, SC_QUOTA_UNLIMITED, &(sc_input){SC_INPUT_RELOAD, .reload = {0}});
}

void sc_server_tick(sc_server *server, int64_t now_us) {
    sc_show *show = server->show;
    sc_scheduled_tick scheduled = sc_pace_take(&server->pace, now_us);

    sc_engine_begin_tick(show->engine);
    collect_finished_work(server, now_us);
    sc_fanout_begin_tick(server->router.fanout, show->engine->tick, scheduled.due_us);
    if (server->router.hub) sc_hub_begin_tick(server->router.hub, show->engine->tick, scheduled.due_us);
    sc_clients_begin_tick(server->clients, scheduled.due_us);
    apply_inputs(server, now_us);
    sc_clients_expire(server->clients);
    sc_osc_port_tick(server->services.osc_port);
    sc_tuio_ports_tick(server->services.tuio, now_us);
    sc_content_step(show->content, show->engine);
    sc_engine_step(show->engine);
    sc_script_end_tick(show->script);
    sc_clients_update_views(server->clients);
    sc_streams_send(server->streams);
    sc_engine_end_tick(show->engine);

    forget_contents(server, show->engine->tick);
    record_tick(server, now_us, scheduled.dropped_ticks);
    reload_if_requested(server);
}
