#include "client/core/client.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "client/core/assets.h"
#include "client/core/mirrors.h"
#include "client/core/socket.h"
#include "shared/clock.h"
#include "shared/log.h"

struct sc_net_client {
    const sc_url *url;
    sc_net_client_hooks hooks;
    sc_assets *assets;
    sc_point picture; /* This is the picture's size in pixels, or 0 if it has that of what is watched. */
    bool resized;
    sc_showing showing; /* This is the session's, with what the assets add to it. */
    atomic_bool woken, stopping;
    pthread_t thread;

    /* The lock guards the session and `alarm_us`. Only the caller's thread touches the mirrors. */
    pthread_mutex_t lock;
    sc_session *session;
    int64_t alarm_us;

    /* Only the network thread uses the remaining fields. */
    struct lws_context *network;
    sc_alarm alarm;
    sc_client_socket socket;
    sc_buffer *outgoing;
    sc_session_info logged;
};

static void wake(void *context) {
    sc_net_client *client = context;
    if (!atomic_exchange(&client->woken, true) && client->hooks.wake) client->hooks.wake(client->hooks.context);
}

/* ---- The network thread. */

static void on_opened(void *context) {
    sc_net_client *client = context;
    char *address = sc_client_socket_address(&client->socket);
    sc_assets_set_address(client->assets, address);
    free(address);
    pthread_mutex_lock(&client->lock);
    sc_session_opened(client->session, sc_clock_monotonic_us());
    pthread_mutex_unlock(&client->lock);
}

static void on_received(void *context, sc_bytes message) {
    sc_net_client *client = context;
    /* The clock is read before locking, so that a wait does not skew a pong. */
    int64_t now_us = sc_clock_monotonic_us();
    pthread_mutex_lock(&client->lock);
    sc_session_receive(client->session, message, now_us);
    pthread_mutex_unlock(&client->lock);
    if (message.size) wake(client);
}

static void on_closed(void *context, const char *reason) {
    sc_net_client *client = context;
    pthread_mutex_lock(&client->lock);
    sc_session_closed(client->session, reason, sc_clock_monotonic_us());
    pthread_mutex_unlock(&client->lock);
    lws_cancel_service(client->network);
}

/* Logs changes of the connection's state. Repeated failures with one reason are logged once. */
static void report(sc_net_client *client, const sc_session_info *info) {
    sc_session_info *logged = &client->logged;
    const char *server = client->url->authority;
    if (info->welcomes != logged->welcomes)
        sc_log_info("connected to %s as client %llu%s", server, (unsigned long long)info->client_id,
                    info->resumed ? ", resumed" : "");
    const char *next = info->phase == SC_SESSION_ENDED ? "not trying again" : "trying again";
    if (info->drops != logged->drops)
        sc_log_warning("lost %s: %s; %s", server, info->reason, next);
    else if (info->failures != logged->failures && strcmp(info->reason, logged->reason) != 0)
        sc_log_warning("cannot join %s: %s; %s", server, info->reason, next);
    if (info->desyncs != logged->desyncs) sc_log_warning("the picture differs from the server's; asking for it afresh");
    bool changed = info->phase != logged->phase || info->failures != logged->failures;
    *logged = *info;
    if (changed) wake(client);
}

static void dial(sc_net_client *client) {
    sc_client_socket_open(&client->socket, client->network, client->url, NULL);
    pthread_mutex_lock(&client->lock);
    sc_session_dialled(client->session, sc_clock_monotonic_us());
    pthread_mutex_unlock(&client->lock);
}

/* Carries out the session's orders. The lock is never held during a call to libwebsockets, which may block or call
 * back. */
static void drive_session(sc_net_client *client) {
    for (;;) {
        pthread_mutex_lock(&client->lock);
        int64_t now_us = sc_clock_monotonic_us();
        sc_session_order order = sc_session_poll(client->session, now_us);
        sc_bytes output = sc_session_take_output(client->session);
        sc_buffer_append(sc_buffer_reuse(&client->outgoing), output.data, output.size);
        int64_t alarm_us = client->alarm_us = sc_session_deadline(client->session);
        sc_session_info info = *sc_session_about(client->session);
        pthread_mutex_unlock(&client->lock);

        sc_client_socket_send(&client->socket, sc_buffer_bytes(client->outgoing));
        report(client, &info);
        if (order == SC_SESSION_DIAL) dial(client);
        if (order == SC_SESSION_HANG_UP) sc_client_socket_close(&client->socket);
        if (order != SC_SESSION_CARRY_ON) continue;
        if (alarm_us != SC_NEVER) sc_alarm_set(&client->alarm, client->network, alarm_us - now_us);
        return;
    }
}

static void *run_network(void *context) {
    sc_net_client *client = context;
    while (!client->stopping) {
        drive_session(client);
        lws_service(client->network, 0);
    }
    return NULL;
}

/* ---- The caller's thread. */

static sc_asset_state want_asset(void *context, sc_asset_id id) {
    return sc_assets_want(((sc_net_client *)context)->assets, id, true);
}

static sc_asset_state want_scaled_asset(void *context, sc_asset_id id) {
    return sc_assets_want(((sc_net_client *)context)->assets, id, false);
}

static void drop_asset(void *context, sc_asset_id id) { sc_assets_drop(((sc_net_client *)context)->assets, id); }

static sc_media_status media_status(void *context, const sc_media_file *file) {
    const sc_net_client_hooks *hooks = &((sc_net_client *)context)->hooks;
    return hooks->media(hooks->context, file);
}

static bool start(sc_net_client *client, const sc_net_client_desc *desc, sc_error *err) {
    if (!sc_network_create(&client->network, sc_client_socket_protocols(), desc->url, NULL, err)) return false;
    sc_net_client_hooks hooks = {client, wake, desc->hooks.measure, desc->hooks.decode, desc->hooks.release, NULL};
    client->assets = sc_assets_create(desc->url, desc->cache_folder, hooks, err);
    if (!client->assets) return false;
    return pthread_create(&client->thread, NULL, run_network, client) == 0 || sc_fail(err, "cannot start a thread");
}

sc_net_client *sc_net_client_create(const sc_net_client_desc *desc, sc_error *err) {
    static const sc_client_socket_hooks socket_hooks = {on_opened, on_received, on_closed};
    sc_net_client *client = SC_NEW(sc_net_client);
    client->url = desc->url;
    client->picture = (sc_point){desc->width, desc->height};
    client->hooks = desc->hooks;
    client->socket = (sc_client_socket){.hooks = &socket_hooks, .context = client};
    pthread_mutex_init(&client->lock, NULL);
    client->session = sc_session_create(&(sc_session_desc){
        .screen = desc->screen,
        .key = desc->key,
        .device = desc->device,
        .secret = desc->secret,
        .lacking = desc->lacking,
        .lang = desc->lang,
        .params = &desc->url->params,
        .width = desc->width,
        .height = desc->height,
        .seed = (uint64_t)sc_clock_unix_us() ^ (uint64_t)getpid() << 40,
        .hooks = {.context = client,
                  .asset = want_asset,
                  .scaled_asset = want_scaled_asset,
                  .asset_unused = drop_asset,
                  .media = desc->hooks.media ? media_status : NULL},
    });
    sc_session_connect(client->session, true, sc_clock_monotonic_us());
    if (start(client, desc, err)) return client;
    client->stopping = true;
    sc_net_client_destroy(client);
    return NULL;
}

void sc_net_client_destroy(sc_net_client *client) {
    if (!client) return;
    if (!atomic_exchange(&client->stopping, true)) {
        lws_cancel_service(client->network);
        pthread_join(client->thread, NULL);
    }
    sc_assets_destroy(client->assets);
    sc_client_socket_close(&client->socket);
    sc_alarm_cancel(&client->alarm);
    if (client->network) lws_context_destroy(client->network);
    sc_session_destroy(client->session);
    sc_buffer_release(client->outgoing);
    pthread_mutex_destroy(&client->lock);
    free(client);
}

/* Ends a call on the session, and wakes the network thread if the call gave it something to do. */
static void unlock_and_wake_network(sc_net_client *client, bool output) {
    bool sooner = sc_session_deadline(client->session) < client->alarm_us;
    pthread_mutex_unlock(&client->lock);
    if (output || sooner) lws_cancel_service(client->network);
}

/* Appends the stage and the overlay of a view, and returns how many of the two it has. */
static size_t list_stages(const sc_mirror_set *set, sc_point picture, sc_surveyed_stage *stages) {
    size_t count = 0;
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        if (!set->layers[i] || !set->layers[i]->mirror) continue;
        sc_node_table *table = sc_mirror_table(set->layers[i]->mirror);
        sc_rect watched = set->view.rect;
        if (i == SC_VIEW_OVERLAY || !(watched.width > 0)) watched = sc_node_table_box(table, SC_ROOT);
        if (picture.x == 0) picture = (sc_point){watched.width, watched.height};
        stages[count++] =
            (sc_surveyed_stage){table, watched, fmin(picture.x / watched.width, picture.y / watched.height)};
    }
    return count;
}

const sc_showing *sc_net_client_advance(sc_net_client *client, int64_t now_us) {
    client->woken = false;
    pthread_mutex_lock(&client->lock);
    sc_showing *showing = &client->showing;
    *showing = *sc_session_advance(client->session, now_us);
    /* A view that waits to be shown is surveyed too, so that its first picture is sharp. */
    const sc_mirrors *mirrors = sc_session_mirrors(client->session);
    sc_surveyed_stage stages[2 * SC_VIEW_STREAMS];
    size_t count = list_stages(&mirrors->shown, client->picture, stages);
    if (mirrors->pending) count += list_stages(&mirrors->newest, client->picture, stages + count);
    bool moved = showing->changed || mirrors->pending || client->resized;
    unlock_and_wake_network(client, false);

    sc_assets_update_result images = sc_assets_update(client->assets, stages, count, moved, now_us);
    client->resized = false;
    showing->changed |= images.changed;
    showing->next_change_us = SC_MIN(showing->next_change_us, images.next_us);
    return showing;
}

void sc_net_client_set_image_budget(sc_net_client *client, uint64_t bytes) {
    sc_assets_set_budget(client->assets, bytes);
}

sc_session_info sc_net_client_about(sc_net_client *client) {
    pthread_mutex_lock(&client->lock);
    sc_session_info info = *sc_session_about(client->session);
    pthread_mutex_unlock(&client->lock);
    return info;
}

void *sc_net_client_asset(const sc_net_client *client, sc_asset_id id) { return sc_assets_find(client->assets, id); }

void sc_net_client_touch(sc_net_client *client, sc_touch_phase phase, const sc_finger *fingers, size_t count) {
    pthread_mutex_lock(&client->lock);
    unlock_and_wake_network(client, sc_session_touch(client->session, phase, fingers, count) != 0);
}

void sc_net_client_send_input(sc_net_client *client, const sc_message *message) {
    pthread_mutex_lock(&client->lock);
    unlock_and_wake_network(client, sc_session_send_input(client->session, *message));
}

void sc_net_client_set_display(sc_net_client *client, sc_display_status display) {
    client->resized |= client->picture.x != display.width || client->picture.y != display.height;
    client->picture = (sc_point){display.width, display.height};
    pthread_mutex_lock(&client->lock);
    sc_session_set_display(client->session, display);
    unlock_and_wake_network(client, false);
}

bool sc_net_client_send(sc_net_client *client, const sc_message *message) {
    pthread_mutex_lock(&client->lock);
    bool sent = sc_session_send(client->session, message);
    unlock_and_wake_network(client, sent);
    return sent;
}

sc_buffer *sc_net_client_offline_list(sc_net_client *client) {
    pthread_mutex_lock(&client->lock);
    sc_bytes list = sc_session_offline_list(client->session);
    sc_buffer *copy = sc_buffer_from(list.data, list.size);
    pthread_mutex_unlock(&client->lock);
    return copy;
}
