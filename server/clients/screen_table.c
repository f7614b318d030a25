#include "server/clients/screen_table.h"

#include "server/clients/state.h"
#include "server/content/file_table.h"
#include "server/engine/node.h"

/* This limit keeps a sliver of a window from making an overlay wider than the wire can say. */
static const double MAX_OVERLAY_ASPECT = 64;

/* When a stage is removed, its stream ends at once, and its viewers get new views at the end of the tick. */
static void notice_removal(void *context, sc_node_id id) {
    sc_screen_table *screen_table = context;
    sc_clients *clients = screen_table->clients;
    const sc_node *node = sc_engine_node(screen_table->engine, id);
    if (node->slot != SC_ROOT) return;
    for (sc_stream_viewer *viewer; (viewer = sc_streams_first_viewer(node->stage));) {
        sc_client_connection *connection = viewer->owner;
        sc_streams_watch(clients->desc.streams, viewer, NULL);
        connection->view_changed = true;
        sc_client_mark_dirty(clients, connection->client);
    }
    sc_streams_forget_stage(clients->desc.streams, node->stage);
}

sc_screen_table *sc_screen_table_create(sc_clients *clients, sc_engine *engine, struct sc_content *content) {
    sc_screen_table *screen_table = SC_NEW(sc_screen_table);
    *screen_table =
        (sc_screen_table){.clients = clients, .engine = engine, .content = content, .grace_s = SC_DEFAULT_GRACE_S};
    sc_engine_observe(engine, (sc_node_observer){.context = screen_table, .removing = notice_removal});
    return screen_table;
}

void sc_screen_table_destroy(sc_screen_table *screen_table) {
    if (!screen_table) return;
    if (screen_table->clients->screen_table == screen_table) screen_table->clients->screen_table = NULL;
    sc_screen *screen = screen_table->screens;
    HASH_CLEAR(hh, screen_table->screens);
    for (sc_screen *next; screen; screen = next) {
        next = screen->hh.next;
        free(screen->name);
        sc_offline_list_clear(&screen->offline);
        free(screen->key);
        free(screen);
    }
    sc_buffer_release(screen_table->unshared_page);
    free(screen_table);
}

/* The new text may be the old one itself. */
static void replace_text(char **field, const char *text) {
    char *copy = sc_copy_text(text);
    free(*field);
    *field = copy;
}

sc_screen *sc_screen_table_declare(sc_screen_table *screen_table, const char *name, sc_view view, const char *key,
                                   sc_error *err) {
    sc_screen *screen = sc_screen_table_screen(screen_table, name);
    if (!screen) {
        if (HASH_COUNT(screen_table->screens) >= SC_MAX_SCREENS) {
            sc_error_set(err, "a scene declares at most %d screens", SC_MAX_SCREENS);
            return NULL;
        }
        screen = SC_NEW(sc_screen);
        screen->name = sc_copy_text(name);
        HASH_ADD_KEYPTR(hh, screen_table->screens, screen->name, strlen(name), screen);
    }
    screen->view = view;
    screen->revision = ++screen_table->revision;
    if (key && screen->key ? strcmp(key, screen->key) != 0 : key != screen->key) {
        replace_text(&screen->key, key);
        screen->key_revision = screen->revision;
    }
    return screen;
}

void sc_screen_table_follow_files(sc_screen_table *screen_table) {
    uint64_t generation = screen_table->content ? sc_content_files(screen_table->content)->generation : 0;
    if (generation == screen_table->followed_files) return;
    screen_table->followed_files = generation;
    for (sc_screen *screen = screen_table->screens; screen; screen = screen->hh.next)
        if (sc_offline_list_refresh(&screen->offline, screen_table->content))
            screen->revision = ++screen_table->revision;
}

void sc_screen_table_set_page(sc_screen_table *screen_table, const sc_msg_page *page) {
    sc_message_write(sc_buffer_reuse(&screen_table->unshared_page), &(sc_message){SC_MSG_PAGE, .page = *page});
}

sc_screen *sc_screen_table_screen(const sc_screen_table *screen_table, const char *name) {
    sc_screen *screen = NULL;
    if (name) HASH_FIND_STR(screen_table->screens, name, screen);
    return screen;
}

sc_rect sc_screen_table_rect(const sc_screen_table *screen_table, sc_view view) {
    const sc_node *root = sc_engine_node(screen_table->engine, view.stage);
    if (view.rect.width > 0 || !root) return view.rect;
    return (sc_rect){0, 0, sc_node_get(root, SC_WIDTH), sc_node_get(root, SC_HEIGHT)};
}

sc_client *sc_screen_table_next(const sc_screen_table *screen_table, const sc_client *after) {
    if (screen_table->clients->screen_table != screen_table) return NULL;
    sc_client *client = after ? after->hh.next : screen_table->clients->table.by_id;
    while (client && !client->assignment.joined) client = client->hh.next;
    return client;
}

sc_client *sc_screen_table_find(const sc_screen_table *screen_table, sc_client_id id) {
    return screen_table->clients->screen_table == screen_table ? sc_client_find(screen_table->clients, id) : NULL;
}

sc_view sc_screen_table_view(const sc_screen_table *screen_table, const sc_client *client) {
    const char *name = sc_client_screen(client);
    const sc_screen *screen = sc_screen_table_screen(screen_table, name);
    sc_view view = screen ? screen->view : (sc_view){.stage = name ? SC_NO_NODE : screen_table->engine->main->root};
    if (client->assignment.directed) {
        view.stage = client->assignment.stage;
        view.rect = client->assignment.rect;
        if (client->assignment.rotate >= 0) view.rotate = client->assignment.rotate;
    }
    if (!sc_engine_node(screen_table->engine, view.stage)) {
        view.stage = SC_NO_NODE;
        view.rect = (sc_rect){0};
    }
    return view;
}

sc_point sc_screen_table_picture(const sc_screen_table *screen_table, const sc_client *client) {
    if (client->width && client->height) return (sc_point){client->width, client->height};
    sc_rect rect = sc_screen_table_rect(screen_table, sc_screen_table_view(screen_table, client));
    if (rect.width > 0 && rect.height > 0) return (sc_point){rect.width, rect.height};
    return (sc_point){SC_OVERLAY_SHORT_SIDE * 16.0 / 9, SC_OVERLAY_SHORT_SIDE};
}

void sc_screen_table_fit_overlay(sc_screen_table *screen_table, const sc_client *client) {
    const sc_node *root = sc_engine_node(screen_table->engine, client->assignment.overlay);
    if (!root) return;
    sc_point picture = sc_screen_table_picture(screen_table, client);
    double longest = SC_OVERLAY_SHORT_SIDE * MAX_OVERLAY_ASPECT;
    double width = sc_clamp(SC_OVERLAY_SHORT_SIDE * picture.x / picture.y, SC_OVERLAY_SHORT_SIDE, longest);
    double height = sc_clamp(SC_OVERLAY_SHORT_SIDE * picture.y / picture.x, SC_OVERLAY_SHORT_SIDE, longest);
    if (width == sc_node_get(root, SC_WIDTH) && height == sc_node_get(root, SC_HEIGHT)) return;
    sc_node_set(root, SC_WIDTH, width);
    sc_node_set(root, SC_HEIGHT, height);
    sc_node_snap(root);
}

sc_node_id sc_screen_table_overlay(sc_screen_table *screen_table, sc_client *client, sc_error *err) {
    if (sc_engine_node(screen_table->engine, client->assignment.overlay)) return client->assignment.overlay;
    sc_stage *stage = sc_stage_create(screen_table->engine, 0, 0, err);
    if (!stage) return SC_NO_NODE;
    sc_node_table_set_flag(&stage->table, SC_ROOT, SC_FILLED, false);
    client->assignment.overlay = stage->root;
    sc_screen_table_fit_overlay(screen_table, client);
    sc_client_mark_dirty(screen_table->clients, client);
    return stage->root;
}

void sc_screen_table_watch(sc_screen_table *screen_table, sc_client *client, sc_node_id stage, sc_rect rect,
                           int rotate) {
    client->assignment.directed = true;
    client->assignment.stage = stage;
    client->assignment.rect = rect;
    client->assignment.rotate = rotate;
    sc_screen_table_fit_overlay(screen_table, client);
    sc_client_mark_dirty(screen_table->clients, client);
}

void sc_screen_table_assign(sc_screen_table *screen_table, sc_client *client, const char *screen) {
    sc_last_seen_note(screen_table->clients, client);
    client->assignment.directed = false;
    client->assignment.assigned = true;
    replace_text(&client->assignment.screen, screen);
    sc_client_index_name(screen_table->clients, client);
    if (client->connection) client->connection->view_changed = true;
    sc_screen_table_fit_overlay(screen_table, client);
    sc_client_mark_dirty(screen_table->clients, client);
}

uint32_t sc_screen_table_rate(const sc_screen_table *screen_table, const sc_client *client) {
    uint32_t hz = (uint32_t)screen_table->engine->hz, rate = client->assignment.rate;
    if (!rate && !sc_client_screen(client) && !client->hello_info->preview) rate = screen_table->rate;
    return rate && rate < hz ? rate : hz;
}

void sc_screen_table_set_rate(sc_screen_table *screen_table, sc_client *client, uint32_t rate) {
    client->assignment.rate = rate;
    sc_client_mark_dirty(screen_table->clients, client);
}
