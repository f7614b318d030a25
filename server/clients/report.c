#include "server/clients/report.h"

#include "server/clients/roll.h"
#include "server/clients/state.h"
#include "shared/table.h"

void sc_sightings_note(sc_clients *audience, const sc_client *client) {
    const sc_screen *screen = sc_screen_table_screen(audience->screen_table, sc_client_screen(client));
    if (!screen || !client->line || client->hello_info->preview) return;
    sc_sighting *sighting;
    HASH_FIND_STR(audience->sightings, screen->name, sighting);
    if (!sighting) {
        size_t size = strlen(screen->name);
        sighting = sc_alloc(1, sizeof *sighting + size + 1);
        memcpy(sighting->name, screen->name, size);
        HASH_ADD_KEYPTR(hh, audience->sightings, sighting->name, size, sighting);
    }
    sighting->heard_us = client->heard_us;
    sighting->rtt_s = client->rtt_s;
    sighting->fps = client->fps;
    sighting->asset_errors = client->asset_errors;
}

void sc_sightings_forget(sc_clients *audience) { SC_TABLE_FREE(audience->sightings); }

static const char *stage_name(const sc_screen_table *screen_table, sc_node_id stage) {
    const sc_node *root = sc_engine_node(screen_table->engine, stage);
    if (!root) return NULL;
    const char *name = sc_node_table_name(&root->stage->table, SC_ROOT);
    return name ? name : "";
}

void sc_clients_each_client(sc_clients *audience, void (*visit)(void *context, const sc_client_report *report),
                            void *context) {
    const sc_screen_table *screen_table = audience->screen_table;
    for (const sc_client *client = NULL; (client = sc_screen_table_next(screen_table, client));) {
        const sc_line *line = client->line;
        sc_point picture = sc_screen_table_picture(screen_table, client);
        visit(context,
              &(sc_client_report){.id = client->id,
                                  .screen = sc_client_screen(client),
                                  .stage = stage_name(screen_table, sc_screen_table_view(screen_table, client).stage),
                                  .peer = client->hello_info->peer,
                                  .device = client->hello_info->device,
                                  .version = client->hello_info->version,
                                  .params = client->hello_info->params,
                                  .param_count = client->hello_info->param_count,
                                  .width = picture.x,
                                  .height = picture.y,
                                  .away = !line && !client->local,
                                  .ready = sc_client_ready(audience, client),
                                  .hidden = line && line->hidden,
                                  .json = line && line->form == SC_FORM_JSON,
                                  .local = client->local,
                                  .behind = line && line->behind,
                                  .joined_us = client->joined_us,
                                  .heard_us = client->heard_us,
                                  .rtt_ms = client->rtt_s * 1000,
                                  .fps = client->fps,
                                  .asset_errors = client->asset_errors,
                                  .desyncs = client->desyncs,
                                  .skips = client->skips});
    }
}

/* ---- Screens. */

static void describe_clients(const sc_clients *audience, const sc_company *clients, sc_screen_report *report) {
    const sc_sighting *last;
    HASH_FIND_STR(audience->sightings, report->name, last);
    report->seen = clients || last;
    if (clients) {
        report->client_count = clients->count;
        report->client = clients->latest->id;
        report->heard_us = clients->latest->heard_us;
        report->rtt_ms = clients->latest->rtt_s * 1000;
        report->fps = clients->latest->fps;
        report->asset_errors = clients->latest->asset_errors;
    } else if (last) {
        report->heard_us = last->heard_us;
        report->rtt_ms = last->rtt_s * 1000;
        report->fps = last->fps;
        report->asset_errors = last->asset_errors;
    }
}

void sc_clients_each_screen(sc_clients *audience, void (*visit)(void *context, const sc_screen_report *report),
                            void *context) {
    const sc_screen_table *screen_table = audience->screen_table;
    sc_roll roll = sc_roll_call(audience);
    for (const sc_screen *screen = screen_table->screens; screen; screen = screen->hh.next) {
        sc_screen_report report = {.name = screen->name,
                                   .declared = true,
                                   .stage = stage_name(screen_table, screen->view.stage),
                                   .rect = sc_screen_table_rect(screen_table, screen->view),
                                   .rotate = screen->view.rotate,
                                   .keyed = screen->key != NULL,
                                   .transparent = screen->view.transparent};
        describe_clients(audience, sc_roll_find(&roll, screen->name), &report);
        visit(context, &report);
    }
    for (const sc_company *clients = roll.table; clients; clients = clients->hh.next) {
        if (sc_screen_table_screen(screen_table, clients->name)) continue;
        sc_screen_report report = {.name = clients->name};
        describe_clients(audience, clients, &report);
        visit(context, &report);
    }
    sc_roll_finish(&roll);
}

static void count_screen(void *context, const sc_screen_report *report) {
    sc_census *census = context;
    census->screens += report->declared;
    census->missing_screens += !report->client_count;
}

sc_census sc_clients_census(sc_clients *audience) {
    sc_census census = {.connections = HASH_COUNT(audience->lines), .streams = audience->stream_count};
    for (const sc_client *client = NULL; (client = sc_screen_table_next(audience->screen_table, client));)
        ++*(client->line || client->local ? &census.connected : &census.away);
    sc_clients_each_screen(audience, count_screen, &census);
    return census;
}
