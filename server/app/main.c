#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/app/join_url.h"
#include "server/app/server.h"
#include "server/app/settings.h"
#include "server/app/starter.h"
#include "server/app/watcher.h"
#include "server/process/notify.h"
#include "server/process/output.h"
#include "server/process/signals.h"
#include "shared/clock.h"
#include "shared/log.h"
#include "shared/uri.h"

typedef struct {
    sc_settings settings;
    char *scene_path, *join_url;
    sc_net *net;
    sc_signals *signals;
    sc_watcher *watcher;
    sc_nats *nats;
    sc_watch *watch, *broker_watch;
    sc_server *server;
    sc_output *output;
} process;

/* ---- From the settings to a server. */

static bool find_scene(process *p, sc_error *err) {
    const sc_words *operands = &p->settings.arguments.operands;
    if (!operands->count) return true;
    const char *given = operands->items[0];
    struct stat status;
    if (stat(given, &status) != 0) return sc_fail(err, "cannot open the scene %s: %s", given, strerror(errno));
    const char *slash = given[strlen(given) - 1] == '/' ? "" : "/";
    p->scene_path = S_ISDIR(status.st_mode) ? sc_format("%s%smain.lua", given, slash) : sc_copy_text(given);
    return true;
}

static char *make_join_url(const process *p) {
    const sc_settings *settings = &p->settings;
    sc_buffer *url = sc_buffer_create(0);
    if (p->net)
        sc_buffer_printf(url, "%s", sc_net_join_url(p->net));
    else if (settings->listen.public_url)
        sc_buffer_printf(url, "%s", settings->listen.public_url);
    else
        sc_buffer_printf(url, "http://127.0.0.1:%d", (int)settings->listen.port);
    if (url->data[url->size - 1] != '/') sc_buffer_printf(url, "/");
    if (settings->join_key) {
        char *key = sc_uri_escape(settings->join_key);
        sc_buffer_printf(url, "?key=%s", key);
        free(key);
    }
    char *text = sc_copy(url->data, url->size);
    sc_buffer_release(url);
    return text;
}

static void watch_file(void *context, const char *path) { sc_watcher_add(context, path); }

/* After a reload that fails, the files of both the old show and the new one stay watched. */
static void follow_reload(void *context, sc_reload_step step) {
    (step == SC_RELOAD_STARTS ? sc_watcher_mark : sc_watcher_sweep)(context);
}

static bool create_server(process *p, sc_error *err) {
    const sc_settings *settings = &p->settings;
    p->join_url = make_join_url(p);
    sc_server_desc desc = {.scene = {.path = p->scene_path,
                                     .args = settings->arguments.rest,
                                     .arg_count = settings->arguments.rest_count,
                                     .seed = settings->seed},
                           .hz = (int)settings->hz,
                           .max_clients = (size_t)settings->listen.max_clients,
                           .join_key = settings->join_key,
                           .join_url = p->join_url,
                           .state_folder = settings->state,
                           .token_file = settings->token_file,
                           .editor_token_file = settings->editor_token_file,
                           .osc = settings->osc,
                           .shows_errors = settings->dev,
                           .net = p->net,
                           .read_clock_us = p->net ? sc_clock_monotonic_us : NULL,
                           .context = p->watcher,
                           .on_file = p->watcher ? watch_file : NULL,
                           .on_reload = p->watcher ? follow_reload : NULL};
    uint32_t seed;
    uint64_t id;
    if (getentropy(desc.secret, sizeof desc.secret) != 0 || getentropy(&seed, sizeof seed) != 0 ||
        getentropy(&id, sizeof id) != 0)
        return sc_fail(err, "the system gives no random numbers: %s", strerror(errno));
    if (settings->seed < 0) desc.scene.seed = seed;
    if (p->nats) {
        desc.broker = sc_nats_port(p->nats);
        desc.broker_id = sc_broker_id(id);
    }
    p->server = sc_server_create(&desc, err);
    return p->server != NULL;
}

/* ---- --ticks. */

static bool run_ticks(process *p, sc_error *err) {
    p->signals = sc_signals_start(NULL);
    if (!create_server(p, err)) return false;
    for (int64_t tick = 0; tick < p->settings.ticks && !sc_signals_quit(p->signals); tick++) {
        if (sc_signals_take_reload(p->signals)) sc_server_request_reload(p->server);
        sc_server_tick(p->server, sc_server_due_us(p->server));
    }
    unsigned long long errors = sc_clients_counters(sc_server_clients(p->server))->script_errors;
    return !errors || sc_fail(err, "the scene raised %llu error%s", errors, errors == 1 ? "" : "s");
}

/* ---- Serving. */

static bool open_net(process *p, sc_error *err) {
    sc_net_desc desc = sc_listen_settings_net(&p->settings.listen);
    /* Most of a crowd is then on relays, so the server needs no descriptor for each client. */
    if (p->settings.listen.nats.url) desc.max_clients = SC_MIN(desc.max_clients, (size_t)SC_DEFAULT_MAX_CLIENTS);
    p->net = sc_net_create(&desc, err);
    return p->net != NULL;
}

static void pass_packet(void *server, sc_bytes packet) {
    sc_server_receive_packet(server, packet, sc_clock_monotonic_us());
}

static void read_broker(void *context) {
    process *p = context;
    sc_nats_receive(p->nats, pass_packet, p->server);
}

static bool open_broker(process *p, sc_error *err) {
    if (!p->settings.listen.nats.url) return true;
    p->nats = sc_nats_create(&p->settings.listen.nats, SC_TO_SERVER,
                             "the server serves its own clients, and keeps trying", err);
    if (!p->nats) return false;
    p->broker_watch = sc_net_watch(p->net, sc_nats_descriptor(p->nats), read_broker, p);
    return p->broker_watch || sc_fail(err, "the event loop does not take the broker's descriptor");
}

static void read_changes(void *context) { sc_watcher_read(context, sc_clock_monotonic_us()); }

static bool open_watcher(process *p, sc_error *err) {
    if (!p->settings.watch && !p->settings.dev) return true;
    if (!(p->watcher = sc_watcher_create(err))) return false;
    p->watch = sc_net_watch(p->net, sc_watcher_descriptor(p->watcher), read_changes, p->watcher);
    return p->watch || sc_fail(err, "--watch cannot start: the event loop does not take its descriptor");
}

/* "serving URL" must be the first line and must be true, so what the scene prints as it loads is held back. */
static bool create_server_and_announce(process *p, sc_error *err) {
    int real = dup(STDOUT_FILENO), held = memfd_create("stdout", MFD_CLOEXEC);
    bool holding = real >= 0 && held >= 0 && dup2(held, STDOUT_FILENO) >= 0;
    bool created = create_server(p, err);
    fflush(stdout);
    if (holding) dup2(real, STDOUT_FILENO);
    if (created) printf("serving %s\n", sc_net_url(p->net));
    char bytes[BUFSIZ];
    for (ssize_t size, at = 0; holding && (size = pread(held, bytes, sizeof bytes, at)) > 0; at += size)
        fwrite(bytes, 1, (size_t)size, stdout);
    fflush(stdout);
    if (real >= 0) close(real);
    if (held >= 0) close(held);
    return created;
}

/* The join URL is the one that the listener gives, followed by any key. */
static void follow_address(process *p) {
    const char *base = sc_net_join_url(p->net);
    if (strncmp(sc_clients_join_url(sc_server_clients(p->server)), base, strlen(base)) == 0) return;
    char *url = make_join_url(p);
    sc_join_url_change(p->server, url);
    free(url);
}

static bool collect_garbage(void *server, int64_t until_us) {
    return sc_script_collect(sc_server_show(server)->script, until_us);
}

static void tick_until_quit(process *p) {
    sc_net_on_idle(p->net, collect_garbage, p->server);
    sc_notifier notifier;
    sc_notifier_init(&notifier);
    sc_server_tick(p->server, sc_clock_monotonic_us());
    sc_notifier_send(&notifier, "READY=1");
    while (!sc_signals_quit(p->signals)) {
        bool changed = p->watcher && sc_watcher_take_change(p->watcher, sc_clock_monotonic_us());
        bool hung_up = sc_signals_take_reload(p->signals);
        if (hung_up) sc_net_renew_certificate(p->net);
        if (hung_up || changed) sc_server_request_reload(p->server);
        if (!sc_net_serve(p->net, sc_server_due_us(p->server))) continue;
        follow_address(p);
        int64_t now_us = sc_clock_monotonic_us();
        sc_server_tick(p->server, now_us);
        sc_notifier_tick(&notifier, now_us);
    }
    sc_notifier_send(&notifier, "STOPPING=1");
    sc_notifier_finish(&notifier);
}

static bool serve(process *p, sc_error *err) {
    if (!open_net(p, err) || !open_watcher(p, err) || !open_broker(p, err)) return false;
    p->signals = sc_signals_start(p->net);
    if (!create_server_and_announce(p, err)) return false;
    p->output = sc_output_start();
    tick_until_quit(p);
    return true;
}

static bool run(process *p, sc_error *err) {
    if (p->settings.init) return sc_starter_write(p->settings.starter, p->settings.init, err);
    return find_scene(p, err) && (p->settings.ticks >= 0 ? run_ticks : serve)(p, err);
}

static void finish(process *p) {
    if (p->signals) sc_signals_stop(p->signals);
    sc_server_destroy(p->server);
    sc_watch_cancel(p->watch);
    sc_watch_cancel(p->broker_watch);
    sc_nats_destroy(p->nats);
    sc_watcher_destroy(p->watcher);
    sc_net_destroy(p->net);
    sc_output_stop(p->output);
    free(p->join_url);
    free(p->scene_path);
}

int main(int argc, char **argv) {
    process p = {0};
    int status = sc_settings_parse(&p.settings, argc, argv);
    if (status != SC_KEEP_GOING) return status;
    sc_signals_block();
    sc_error err;
    bool ok = run(&p, &err);
    if (!ok) sc_log_error("%s", err.message);
    finish(&p);
    return ok ? SC_EXIT_OK : SC_EXIT_FAILURE;
}
