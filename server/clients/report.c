#include "server/clients/report.h"

#include <assert.h>
#include <ctype.h>
#include <strings.h>

#include "server/clients/features.h"
#include "server/clients/state.h"

static const char *stage_name(const sc_screen_table *screen_table, sc_node_id stage) {
    const sc_node *root = sc_engine_node(screen_table->engine, stage);
    if (!root) return NULL;
    const char *name = sc_node_table_name(&root->stage->table, SC_ROOT);
    return name ? name : "";
}

static void visit_client(const sc_clients *clients, const sc_client *client,
                         void (*visit)(void *context, const sc_client_report *report), void *context) {
    const sc_screen_table *screen_table = clients->screen_table;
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
                              .features = client->hello_info->features,
                              .missing_features = sc_client_missing_features(clients, client),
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

/* ---- Picking clients. */

enum { MAX_SEARCH_WORDS = 8 };

static bool matches_word(const sc_client *client, const char *word) {
    if (word[0] == '#' && isdigit((unsigned char)word[1])) return strtoull(word + 1, NULL, 10) == client->id;
    const sc_client_connection *connection = client->connection;
    const char *state = !connection          ? (client->local ? "" : "away")
                        : connection->behind ? "behind"
                        : connection->hidden ? "hidden"
                                             : "";
    const sc_hello_info *hello = client->hello_info;
    const char *const texts[] = {state, sc_client_screen(client), hello->device, hello->peer, client->uid};
    for (size_t i = 0; i < SC_COUNT(texts); i++)
        if (texts[i] && *texts[i] && strcasestr(texts[i], word)) return true;
    const char *equals = strchr(word, '=');
    for (const sc_param *param = hello->params; param < hello->params + hello->param_count; param++) {
        bool named = equals && strlen(param->name) == (size_t)(equals - word) &&
                     !strncasecmp(param->name, word, strlen(param->name));
        if (strcasestr(param->value, named ? equals + 1 : word)) return true;
    }
    return false;
}

static int compare_ids(const void *first, const void *second) {
    const sc_client *a = *(const sc_client *const *)first, *b = *(const sc_client *const *)second;
    return (a->id > b->id) - (a->id < b->id);
}

/* Returns the clients that have a screen name, in order of id and with NULL after them. */
static const sc_client **list_screen_clients(const sc_clients *clients) {
    SC_ARRAY(const sc_client *) list = {0};
    for (const sc_client *client = clients->table.named; client; client = client->named_next) SC_PUSH(list, client);
    if (list.count) qsort(list.items, list.count, sizeof(sc_client *), compare_ids);
    SC_PUSH(list, NULL);
    return list.items;
}

sc_client_id sc_clients_each_client(sc_clients *clients, const sc_client_query *query,
                                    void (*visit)(void *context, const sc_client_report *report), void *context) {
    assert(query->limit > 0);
    char *search = sc_copy_text(query->search ? query->search : ""), *words[MAX_SEARCH_WORDS], *rest = search;
    size_t word_count = 0, left = query->limit;
    while (word_count < MAX_SEARCH_WORDS && (words[word_count] = strtok_r(rest, " ", &rest))) word_count++;
    const sc_client **named = query->only_screens ? list_screen_clients(clients) : NULL, **next_named = named;
    const sc_client *start = sc_client_find(clients, query->after);
    sc_client_id last = 0, cut_at = 0;
    for (const sc_client *client = named   ? *next_named++
                                   : start ? start
                                           : clients->table.by_id;
         client && !cut_at; client = named ? *next_named++ : client->hh.next) {
        bool picked = client->assignment.joined && client->id > query->after;
        for (size_t i = 0; picked && i < word_count; i++) picked = matches_word(client, words[i]);
        if (!picked) continue;
        if (left--)
            visit_client(clients, client, visit, context);
        else
            cut_at = last;
        last = client->id;
    }
    free(named);
    free(search);
    return cut_at;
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
