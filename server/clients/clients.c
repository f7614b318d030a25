#include "server/clients/clients.h"

#include <inttypes.h>
#include <stdio.h>

#include "server/clients/state.h"
#include "shared/log.h"

enum { COMPLAINTS = 20, COMPLAINT_PERIOD_S = 60 };
/* Writes that go ahead of their turn. A whole crowd that drags must not take the tick from those who only watch. */
enum { HURRIES_PER_S = 30000 };

sc_clients *sc_clients_create(const sc_clients_desc *desc) {
    sc_clients *audience = SC_NEW(sc_clients);
    audience->desc = *desc;
    audience->desc.join_key = sc_copy_text(desc->join_key);
    if (!desc->max_clients) audience->desc.max_clients = SC_DEFAULT_MAX_CLIENTS;
    audience->hz = desc->hz;
    sc_asset_id_to_hex(sc_asset_id_of(desc->secret, sizeof desc->secret), audience->run);
    audience->join_url = sc_copy_text("");
    audience->inbox = sc_inbox_create();
    audience->reader = sc_reader_create();
    audience->rounds = sc_alloc((size_t)desc->hz, sizeof(sc_line *));
    audience->complaints_left = COMPLAINTS;
    return audience;
}

void sc_clients_destroy(sc_clients *audience) {
    if (!audience) return;
    sc_inbox_destroy(audience->inbox);
    while (audience->streams) sc_stream_destroy(audience, audience->streams);
    while (audience->lines) sc_line_destroy(audience, audience->lines);
    sc_client *client = audience->guests;
    HASH_CLEAR(hh, audience->guests);
    for (sc_client *next; client; client = next) {
        next = client->hh.next;
        sc_client_release(client);
    }
    sc_sightings_forget(audience);
    for (int form = 0; form < SC_FORM_COUNT; form++) sc_buffer_release(audience->preloads[form]);
    for (size_t i = 0; i < audience->notes.count; i++) sc_buffer_release(audience->notes.items[i]);
    free(audience->notes.items);
    free(audience->rounds);
    sc_reader_destroy(audience->reader);
    free(audience->join_url);
    free((char *)audience->desc.join_key);
    free(audience);
}

void sc_clients_attach(sc_clients *audience, sc_port port) { audience->port = port; }

static void flush(sc_clients *audience) {
    if (audience->port.flush) audience->port.flush(audience->port.context);
}

void sc_clients_dismiss(sc_clients *audience) {
    for (sc_line *line = audience->lines; line; line = line->hh.next)
        sc_line_close(audience, line, SC_BYE_SHUTDOWN, "the server is shutting down");
    flush(audience);
}

sc_inbox *sc_clients_inbox(sc_clients *audience) { return audience->inbox; }
sc_counters *sc_clients_counters(sc_clients *audience) { return &audience->counters; }
const char *sc_clients_join_url(const sc_clients *audience) { return audience->join_url; }

void sc_clients_set_join_url(sc_clients *audience, const char *url) {
    free(audience->join_url);
    audience->join_url = sc_copy_text(url);
}

bool sc_clients_may_complain(sc_clients *audience) {
    if (audience->tick - audience->complaint_tick >= sc_ticks_in(audience, COMPLAINT_PERIOD_S)) {
        audience->complaint_tick = audience->tick;
        audience->complaints_left = COMPLAINTS;
    }
    if (audience->complaints_left < 0) return false;
    if (audience->complaints_left--) return true;
    sc_log_warning("further trouble with clients is not logged for up to a minute; /metrics counts it");
    return false;
}

/* ---- The tick. */

void sc_clients_seat(sc_clients *audience, sc_screen_table *screen_table) {
    while (audience->streams) sc_stream_end(audience, audience->streams);
    if (!audience->screen_table)
        audience->tick = audience->sent_tick = audience->complaint_tick = screen_table->engine->tick;
    if (audience->preload_count) audience->preload_count = SIZE_MAX; /* whatever the new list is, it differs */
    audience->screen_table = screen_table;
    sc_clients_rejoin(audience);
}

/* Clients work out each tick's time from one that they were told, so they hear again only when that no longer holds. */
static void keep_clock(sc_clients *audience) {
    int64_t expected_us =
        audience->clock_us + (int64_t)(audience->tick - audience->clock_tick) * 1000000 / audience->hz;
    if (llabs(audience->due_us - expected_us) <= 2) return;
    audience->clock_tick = audience->tick;
    audience->clock_us = audience->due_us;
    sc_delivery_owe_all(audience, SC_OWED_CLOCK);
}

void sc_clients_take_in(sc_clients *audience, int64_t due_us) {
    audience->tick = audience->screen_table->engine->tick;
    audience->due_us = due_us;
    audience->notes_used = 0;
    audience->admissions_left = (size_t)(SC_CLIENT_EVENTS_PER_S / audience->hz);
    audience->hurries_left = (size_t)(HURRIES_PER_S / audience->hz);
    keep_clock(audience);
    sc_inbox_drain(audience->inbox);
    sc_clients_expire(audience);
}

void sc_clients_send_out(sc_clients *audience) {
    sc_views_settle(audience);
    sc_delivery_announce(audience);
    sc_streams_send_deltas(audience);
    sc_lines_make_round(audience);
    sc_delivery_conclude(audience);
    flush(audience);
    /* Only now, so that those who are there do not wait while a joiner's key frame is built. */
    if (!audience->pending) return;
    sc_delivery_key_frames(audience);
    flush(audience);
}

/* ---- For the operator. */

bool sc_clients_kick(sc_clients *audience, sc_client_id id, const char *reason) {
    sc_client *client = sc_client_find(audience, id);
    if (!client || !client->assignment.joined) return false;
    audience->counters.kicks += !client->leaving;
    sc_client_expel(audience, client, SC_BYE_KICKED, reason && *reason ? reason : "removed from the show");
    return true;
}

size_t sc_clients_identify(sc_clients *audience, sc_client_id id, const char *screen, const char *text,
                           double seconds) {
    size_t told = 0;
    for (sc_client *client = audience->guests; client; client = client->hh.next) {
        const char *name = sc_client_screen(client);
        bool meant = id ? client->id == id : name && (!screen || !strcmp(name, screen));
        if (!meant || !client->line || client->line->behind) continue;
        char number[32];
        snprintf(number, sizeof number, "client %" PRIu64, client->id);
        const char *shown = text ? text : name ? name : number;
        sc_line_tell(audience, client->line, &(sc_message){SC_MSG_IDENTIFY, .identify = {shown, seconds}});
        told += client->assignment.joined;
    }
    return told;
}
