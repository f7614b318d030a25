#include "server/clients/report.h"

#include "server/clients/state.h"

static const char *stage_name(const sc_screen_table *screen_table, sc_node_id stage) {
    const sc_node *root = sc_engine_node(screen_table->engine, stage);
    if (!root) return NULL;
    const char *name = sc_node_table_name(&root->stage->table, SC_ROOT);
    return name ? name : "";
}

void sc_clients_each_client(sc_clients *clients, void (*visit)(void *context, const sc_client_report *report),
                            void *context) {
    const sc_screen_table *screen_table = clients->screen_table;
    for (const sc_client *client = NULL; (client = sc_screen_table_next(screen_table, client));) {
        const sc_client_connection *connection = client->connection;
        sc_point picture = sc_screen_table_picture(screen_table, client);
        visit(context,
              &(sc_client_report){.id = client->id,
                                  .screen = sc_client_screen(client),
                                  .stage = stage_name(screen_table, sc_screen_table_view(screen_table, client).stage),
                                  .peer = client->hello_info->peer,
                                  .device = client->hello_info->device,
                                  .version = client->hello_info->version,
                                  .uid = client->uid,
                                  .lang = client->hello_info->lang,
                                  .params = client->hello_info->params,
                                  .param_count = client->hello_info->param_count,
                                  .width = picture.x,
                                  .height = picture.y,
                                  .away = !connection && !client->local,
                                  .ready = sc_client_ready(clients, client),
                                  .hidden = connection && connection->hidden,
                                  .json = connection && connection->json,
                                  .local = client->local,
                                  .behind = connection && connection->behind,
                                  .joined_us = client->joined_us,
                                  .heard_us = sc_client_heard_us(clients, client),
                                  .rtt_ms = client->health.rtt_s * 1000,
                                  .fps = client->health.fps,
                                  .asset_errors = client->health.asset_errors,
                                  .desyncs = client->health.desyncs,
                                  .skips = client->health.skips});
    }
}

/* ---- Screens. */

static void describe_clients(const sc_clients *clients, const sc_screen_clients *group, sc_screen_report *report) {
    const sc_client_health *health = group ? &group->latest->health : sc_last_seen_find(clients, report->name);
    if (!health) return;
    report->seen = true;
    report->client_count = group ? group->count : 0;
    report->client = group ? group->latest->id : 0;
    report->heard_us = group ? sc_client_heard_us(clients, group->latest) : health->heard_us;
    report->rtt_ms = health->rtt_s * 1000;
    report->fps = health->fps;
    report->asset_errors = health->asset_errors;
}

void sc_clients_each_screen(sc_clients *clients, void (*visit)(void *context, const sc_screen_report *report),
                            void *context) {
    const sc_screen_table *screen_table = clients->screen_table;
    sc_screen_index index = sc_screen_index_build(clients);
    for (const sc_screen *screen = screen_table->screens; screen; screen = screen->hh.next) {
        sc_screen_report report = {.name = screen->name,
                                   .declared = true,
                                   .stage = stage_name(screen_table, screen->view.stage),
                                   .rect = sc_screen_table_rect(screen_table, screen->view),
                                   .rotate = screen->view.rotate,
                                   .keyed = screen->key != NULL,
                                   .transparent = screen->view.transparent};
        describe_clients(clients, sc_screen_index_find(&index, screen->name), &report);
        visit(context, &report);
    }
    for (const sc_screen_clients *group = index.by_name; group; group = group->hh.next) {
        if (sc_screen_table_screen(screen_table, group->name)) continue;
        sc_screen_report report = {.name = group->name};
        describe_clients(clients, group, &report);
        visit(context, &report);
    }
    sc_screen_index_finish(&index);
}

static void count_screen(void *context, const sc_screen_report *report) {
    sc_census *census = context;
    census->screens += report->declared;
    census->missing_screens += !report->client_count;
}

sc_census sc_clients_census(sc_clients *clients) {
    const sc_client_table *table = &clients->table;
    sc_census census = {.connections = sc_fanout_connection_count(clients->desc.router->fanout),
                        .connected = table->present_count,
                        .away = HASH_COUNT(table->by_id) - table->preview_count - table->present_count,
                        .streams = sc_streams_count(clients->desc.streams)};
    sc_clients_each_screen(clients, count_screen, &census);
    return census;
}
