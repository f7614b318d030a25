/* Working out what each client is to see, at the end of a tick in which that may have changed. */
#include <stdio.h>

#include "server/clients/admission.h"
#include "server/clients/controller.h"
#include "server/clients/features.h"
#include "server/clients/state.h"
#include "server/clients/touch_mapping.h"
#include "shared/limits.h"

enum {
    NOTICE_SIZE = SC_MAX_NAME_BYTES + 64,
    VIEWS_PER_TICK = 10000, /* A larger crowd gets its new views over several ticks. */
};

static bool is_undeclared(const sc_clients *clients, const sc_client *client) {
    const char *name = sc_client_screen(client);
    return name && !client->assignment.directed && !sc_screen_table_screen(clients->screen_table, name);
}

static void send_view(sc_clients *clients, const sc_client_connection *connection) {
    const sc_view *view = &connection->view;
    const char *screen = sc_client_screen(connection->client);
    char notice[NOTICE_SIZE];
    if (connection->undeclared) snprintf(notice, sizeof notice, "The scene has no screen named \"%s\".", screen);
    sc_msg_view message = {.tick = sc_clients_tick(clients),
                           .stream = sc_stream_viewer_id(&connection->layers[SC_STAGE_LAYER]),
                           .overlay = sc_stream_viewer_id(&connection->layers[SC_OVERLAY_LAYER]),
                           .rect = view->rect,
                           .rotate = (uint32_t)view->rotate,
                           .has_delay = view->has_delay,
                           .delay = view->delay_s,
                           .transparent = view->transparent,
                           .has_volume = view->has_volume,
                           .volume = view->volume,
                           .audio_delay = view->audio_delay_s,
                           .rate = connection->rate < (uint32_t)clients->desc.hz ? connection->rate : 0,
                           .screen = screen,
                           .notice = connection->undeclared ? notice : clients->notice};
    sc_client_send(clients, connection->client, &(sc_message){SC_MSG_VIEW, .view = message});
}

static bool same_view(const sc_view *a, const sc_view *b) {
    return sc_rect_equal(a->rect, b->rect) && a->rotate == b->rotate && a->has_delay == b->has_delay &&
           a->delay_s == b->delay_s && a->transparent == b->transparent && a->has_volume == b->has_volume &&
           a->volume == b->volume && a->audio_delay_s == b->audio_delay_s;
}

static sc_stage *stage_of(const sc_clients *clients, sc_node_id root) {
    const sc_node *node = sc_engine_node(sc_clients_engine(clients), root);
    return node ? node->stage : NULL;
}

/* `subject` is the client whose view the connection gets: its own, unless it is a preview. */
static void update_connection(sc_clients *clients, sc_client_connection *connection, const sc_client *subject) {
    sc_streams *streams = clients->desc.streams;
    sc_stream_viewer *layers = connection->layers;
    sc_view view = sc_screen_table_view(clients->screen_table, subject);
    if (connection->client->hello_info->preview) view.rotate = 0; /* The operator sees it upright, as its viewers do. */
    sc_stage *stage = stage_of(clients, view.stage), *overlay = stage_of(clients, subject->assignment.overlay);

    bool new_stage = sc_streams_watch(streams, &layers[SC_STAGE_LAYER], stage);
    bool new_overlay = sc_streams_watch(streams, &layers[SC_OVERLAY_LAYER], overlay == stage ? NULL : overlay);
    sc_streams_align_hashes(streams, &layers[SC_OVERLAY_LAYER], &layers[SC_STAGE_LAYER]);
    if (new_stage)
        connection->past_rects.count = 0;
    else if (!sc_rect_equal(view.rect, connection->view.rect))
        sc_touch_mapping_remember_rect(clients, connection);

    bool undeclared = is_undeclared(clients, subject);
    uint32_t rate = sc_screen_table_rate(clients->screen_table, connection->client);
    bool changed = rate != connection->rate || connection->view_changed || new_stage || new_overlay ||
                   !same_view(&view, &connection->view) || undeclared != connection->undeclared;
    connection->view = view;
    connection->rate = rate;
    connection->undeclared = undeclared;
    connection->view_changed = false;
    if (changed) send_view(clients, connection);
}

/* A viewer of a declared screen is sent its offline list even if that is empty, since it may keep one from before. */
static void update_offline_list(sc_clients *clients, sc_client *client) {
    sc_client_connection *connection = client->connection;
    const sc_screen *screen = sc_screen_table_screen(clients->screen_table, sc_client_screen(client));
    if ((!screen && !connection->offline) || !sc_client_has_feature(client, SC_FEATURE_OFFLINE)) return;
    sc_offline_item items[SC_MAX_OFFLINE_ITEMS];
    sc_message message = {SC_MSG_OFFLINE, .offline = {.items = items}};
    if (screen) {
        sc_point display = sc_screen_table_picture(clients->screen_table, client);
        message.offline =
            (sc_msg_offline){items, sc_offline_list_describe(&screen->offline, display, items), screen->offline.quiet,
                             (uint32_t)screen->view.rotate, screen->view.has_volume ? screen->view.volume : 1};
    }
    sc_buffer *bytes = sc_buffer_create(0), *sent = connection->offline;
    sc_message_write(bytes, &message);
    connection->offline = bytes;
    if (!sent || sent->size != bytes->size || memcmp(sent->data, bytes->data, bytes->size) != 0)
        sc_client_send(clients, client, &message);
    sc_buffer_release(sent);
}

static void update_client(sc_clients *clients, sc_client *client) {
    sc_assignment *assignment = &client->assignment;
    sc_node_id stage = sc_screen_table_view(clients->screen_table, client).stage;
    if (assignment->updated && !sc_node_id_equal(stage, assignment->last_stage))
        sc_client_defer(clients, client, SC_INPUT_CANCEL_TOUCHES);
    assignment->last_stage = stage;
    assignment->updated = true;
    sc_screen_table_fit_overlay(clients->screen_table, client);
    if (client->connection && !client->hello_info->preview) update_connection(clients, client->connection, client);
    if (client->connection && !client->hello_info->preview) update_offline_list(clients, client);
}

/* Marks the clients of the screens that have been declared since the last tick. */
static void follow_screens(sc_clients *clients) {
    sc_screen_table *screen_table = clients->screen_table;
    uint64_t followed = screen_table->followed_revision;
    screen_table->followed_revision = screen_table->revision;
    for (sc_client *client = clients->table.named; client; client = client->named_next) {
        const sc_screen *screen = sc_screen_table_screen(screen_table, sc_client_screen(client));
        if (client->leaving || !screen || screen->revision <= followed) continue;
        if (screen->key_revision <= followed || sc_admission_recheck(clients, client))
            sc_client_mark_dirty(clients, client);
    }
}

static void follow_rate(sc_clients *clients) {
    clients->screen_table->followed_rate = clients->screen_table->rate;
    for (sc_client *client = clients->table.by_id; client; client = client->hh.next)
        sc_client_mark_dirty(clients, client);
}

/* A preview shows what its screen's client is shown, which the scene may have chosen. */
static void update_previews(sc_clients *clients) {
    sc_screen_index index = sc_screen_index_build(clients);
    for (sc_client *client = clients->table.named; client; client = client->named_next) {
        if (!client->hello_info->preview || !client->connection) continue;
        const sc_screen_clients *group = sc_screen_index_find(&index, sc_client_screen(client));
        update_connection(clients, client->connection, group ? group->first : client);
    }
    sc_screen_index_finish(&index);
}

static void share_page(sc_clients *clients) {
    sc_buffer *encoded = clients->screen_table->unshared_page;
    if (!encoded) return;
    sc_bytes bytes = sc_buffer_bytes(encoded);
    sc_message page;
    if (sc_read_from_server(clients->connections.reader, &bytes, &page, NULL) == SC_ACCEPTED)
        sc_router_share(clients->desc.router, &page, true);
    clients->page_shared = true;
    clients->screen_table->unshared_page = NULL;
    sc_buffer_release(encoded);
}

void sc_clients_set_notice(sc_clients *clients, const char *notice) {
    if (!notice && !clients->notice) return;
    free(clients->notice);
    clients->notice = sc_copy_text(notice);
    for (sc_client *client = clients->table.by_id; client; client = client->hh.next) {
        if (client->connection) client->connection->view_changed = true;
        sc_client_mark_dirty(clients, client);
    }
}

void sc_clients_update_views(sc_clients *clients) {
    sc_controller_share_listening(clients);
    share_page(clients);
    sc_screen_table_follow_files(clients->screen_table);
    if (clients->screen_table->revision != clients->screen_table->followed_revision) follow_screens(clients);
    if (clients->screen_table->rate != clients->screen_table->followed_rate) follow_rate(clients);
    bool previews_are_dirty = clients->table.dirty && clients->table.preview_count;
    sc_client *client;
    for (int left = VIEWS_PER_TICK; left && (client = sc_client_take_dirty(clients)); left--)
        if (!client->must_rejoin) update_client(clients, client);
    /* Screens do not wait behind a crowd. */
    for (client = clients->table.dirty ? clients->table.named : NULL; client; client = client->named_next)
        if (client->dirty_prev && !client->must_rejoin) update_client(clients, client);
    if (previews_are_dirty) update_previews(clients);
    sc_clients_check_features(clients);
}
