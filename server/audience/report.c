#include "server/audience/report.h"

#include "server/audience/roll.h"
#include "server/audience/state.h"
#include "shared/table.h"

void sc_sightings_note(sc_audience *audience, const sc_guest *guest) {
    const sc_screen *screen = sc_seating_screen(audience->seating, sc_guest_screen(guest));
    if (!screen || !guest->line || guest->papers->preview) return;
    sc_sighting *sighting;
    HASH_FIND_STR(audience->sightings, screen->name, sighting);
    if (!sighting) {
        size_t size = strlen(screen->name);
        sighting = sc_alloc(1, sizeof *sighting + size + 1);
        memcpy(sighting->name, screen->name, size);
        HASH_ADD_KEYPTR(hh, audience->sightings, sighting->name, size, sighting);
    }
    sighting->heard_us = guest->heard_us;
    sighting->rtt_s = guest->rtt_s;
    sighting->fps = guest->fps;
    sighting->asset_errors = guest->asset_errors;
}

void sc_sightings_forget(sc_audience *audience) { SC_TABLE_FREE(audience->sightings); }

static const char *stage_name(const sc_seating *seating, sc_node_id stage) {
    const sc_node *root = sc_engine_node(seating->engine, stage);
    if (!root) return NULL;
    const char *name = sc_store_name(&root->stage->store, SC_ROOT);
    return name ? name : "";
}

void sc_audience_each_client(sc_audience *audience, void (*visit)(void *context, const sc_client_report *report),
                             void *context) {
    const sc_seating *seating = audience->seating;
    for (const sc_guest *guest = NULL; (guest = sc_seating_next(seating, guest));) {
        const sc_line *line = guest->line;
        sc_point picture = sc_seating_picture(seating, guest);
        visit(context, &(sc_client_report){.id = guest->id,
                                           .screen = sc_guest_screen(guest),
                                           .stage = stage_name(seating, sc_seating_view(seating, guest).stage),
                                           .peer = guest->papers->peer,
                                           .device = guest->papers->device,
                                           .version = guest->papers->version,
                                           .params = guest->papers->params,
                                           .param_count = guest->papers->param_count,
                                           .width = picture.x,
                                           .height = picture.y,
                                           .away = !line && !guest->local,
                                           .ready = sc_guest_ready(audience, guest),
                                           .hidden = line && line->hidden,
                                           .json = line && line->form == SC_FORM_JSON,
                                           .local = guest->local,
                                           .behind = line && line->behind,
                                           .joined_us = guest->joined_us,
                                           .heard_us = guest->heard_us,
                                           .rtt_ms = guest->rtt_s * 1000,
                                           .fps = guest->fps,
                                           .asset_errors = guest->asset_errors,
                                           .desyncs = guest->desyncs,
                                           .skips = guest->skips});
    }
}

/* ---- Screens. */

static void describe_clients(const sc_audience *audience, const sc_company *clients, sc_screen_report *report) {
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

void sc_audience_each_screen(sc_audience *audience, void (*visit)(void *context, const sc_screen_report *report),
                             void *context) {
    const sc_seating *seating = audience->seating;
    sc_roll roll = sc_roll_call(audience);
    for (const sc_screen *screen = seating->screens; screen; screen = screen->hh.next) {
        sc_screen_report report = {.name = screen->name,
                                   .declared = true,
                                   .stage = stage_name(seating, screen->view.stage),
                                   .rect = sc_seating_rect(seating, screen->view),
                                   .rotate = screen->view.rotate,
                                   .keyed = screen->key != NULL,
                                   .transparent = screen->view.transparent};
        describe_clients(audience, sc_roll_find(&roll, screen->name), &report);
        visit(context, &report);
    }
    for (const sc_company *clients = roll.table; clients; clients = clients->hh.next) {
        if (sc_seating_screen(seating, clients->name)) continue;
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

sc_census sc_audience_census(sc_audience *audience) {
    sc_census census = {.connections = HASH_COUNT(audience->lines), .streams = audience->stream_count};
    for (const sc_guest *guest = NULL; (guest = sc_seating_next(audience->seating, guest));)
        ++*(guest->line || guest->local ? &census.connected : &census.away);
    sc_audience_each_screen(audience, count_screen, &census);
    return census;
}
