#include "server/clients/lifetime.h"

#include <assert.h>
#include <utlist.h>

#include "server/clients/controller.h"
#include "server/clients/state.h"
#include "server/engine/node.h"

enum { MAX_UNHEARD_KICKS = 10000, KICK_MEMORY_S = 600 };

static void fire(sc_clients *clients, sc_client_event event, sc_client *client) {
    sc_screen_table *screen_table = clients->screen_table;
    if (client->assignment.joined && screen_table->on_event)
        screen_table->on_event(screen_table->context, event, client);
}

void sc_client_join(sc_clients *clients, sc_client *client) {
    client->assignment.joined = !client->hello_info->preview;
    sc_client_mark_dirty(clients, client);
    fire(clients, SC_EVENT_JOIN, client);
    if (client->away) fire(clients, SC_EVENT_AWAY, client);
}

void sc_client_go_away(sc_clients *clients, sc_client *client) {
    assert(!client->away && !client->connection);
    client->away = true;
    client->away_tick = sc_clients_tick(clients);
    DL_APPEND2(clients->table.away, client, away_prev, away_next);
    sc_places_note_presence(&clients->table.places, client);
    sc_client_mark_dirty(clients, client);
    sc_controller_release(clients, client);
    fire(clients, SC_EVENT_AWAY, client);
}

/* Returns whether the size has changed. */
static bool set_picture(sc_clients *clients, sc_client *client, uint32_t width, uint32_t height, double density) {
    if (density > 0) client->density = density;
    if (!width || !height || (width == client->width && height == client->height)) return false;
    client->width = width;
    client->height = height;
    sc_screen_table_fit_overlay(clients->screen_table, client);
    /* An offline list names the renditions that suit the picture's size. */
    if (client->connection && client->connection->offline) sc_client_mark_dirty(clients, client);
    return true;
}

void sc_client_come_back(sc_clients *clients, sc_client *client) {
    assert(client->away);
    client->away = false;
    DL_DELETE2(clients->table.away, client, away_prev, away_next);
    sc_places_note_presence(&clients->table.places, client);
    clients->desc.counters->resumes++;
    sc_client_mark_dirty(clients, client);
    client->hidden = false;
    /* The phone may have been turned meanwhile, and `back` must not lay anything out for its old shape. */
    const sc_hello_info *hello_info = client->hello_info;
    bool resized = set_picture(clients, client, hello_info->width, hello_info->height, hello_info->density);
    sc_question_resume(clients, client);
    fire(clients, SC_EVENT_BACK, client);
    if (resized) fire(clients, SC_EVENT_RESIZE, client);
}

void sc_client_resize(sc_clients *clients, sc_client *client, uint32_t width, uint32_t height, double density) {
    if (set_picture(clients, client, width, height, density)) fire(clients, SC_EVENT_RESIZE, client);
}

void sc_client_leave(sc_clients *clients, sc_client *client) {
    sc_engine *engine = sc_clients_engine(clients);
    client->leaving = true;
    sc_controller_release(clients, client);
    sc_question_dismiss(clients, client);
    fire(clients, SC_EVENT_LEAVE, client);
    sc_node_remove(engine, client->assignment.overlay);
    sc_client_remove(clients, client);
}

void sc_client_expel(sc_clients *clients, sc_client *client, sc_bye_code code, const char *reason) {
    if (client->leaving) return;
    client->leaving = true;
    if (client->connection) sc_client_connection_close(clients, client->connection, code, reason);
    sc_client_mark_dirty(clients, client); /* A preview may have been following the client. */
    sc_client_defer(clients, client, SC_INPUT_LEAVE);
}

static void remember_kick(sc_clients *clients, sc_client_id id, const char *reason) {
    sc_client_table *table = &clients->table;
    sc_unheard_kick *kick = sc_alloc(1, sizeof *kick + strlen(reason) + 1);
    kick->id = id;
    kick->until_tick =
        sc_clients_tick(clients) + (uint64_t)((clients->screen_table->grace_s + KICK_MEMORY_S) * clients->desc.hz);
    memcpy(kick->reason, reason, strlen(reason) + 1);
    HASH_ADD(hh, table->unheard_kicks, id, sizeof id, kick);
    if (HASH_COUNT(table->unheard_kicks) <= MAX_UNHEARD_KICKS) return;
    sc_unheard_kick *oldest = table->unheard_kicks;
    HASH_DEL(table->unheard_kicks, oldest);
    free(oldest);
}

void sc_client_kick(sc_clients *clients, sc_client *client, const char *reason) {
    if (client->leaving) return;
    if (!reason || !*reason) reason = SC_DEFAULT_KICK_REASON;
    clients->desc.counters->kicks++;
    if (!client->local && (!client->connection || client->connection->closed))
        remember_kick(clients, client->id, reason);
    sc_client_expel(clients, client, SC_BYE_KICKED, reason);
}

static bool has_ordinary_place(const sc_clients *clients) {
    return clients->table.places.ordinary_count < clients->desc.max_clients;
}

bool sc_clients_make_room(sc_clients *clients, const char *address) {
    if (has_ordinary_place(clients)) return true;
    sc_client *victim = sc_places_choose_victim(&clients->table.places, address);
    if (victim) sc_client_leave(clients, victim);
    return victim != NULL;
}

bool sc_clients_free_reserve(sc_clients *clients, const char *name) {
    const sc_screen *screen = sc_screen_table_screen(clients->screen_table, name);
    if (!screen) return false;
    sc_client *absent;
    if (sc_places_has_reserve(&clients->table.places, name, screen->key ? SC_KEYED_SCREEN_PLACES : 1, &absent))
        return true;
    if (absent && has_ordinary_place(clients))
        sc_places_take(&clients->table.places, absent, NULL);
    else if (absent)
        sc_client_leave(clients, absent);
    return absent != NULL;
}

void sc_clients_expire(sc_clients *clients) {
    int hz = clients->desc.hz;
    sc_client *client;
    for (size_t left = sc_clients_events_per_tick(clients); left && (client = clients->table.away); left--) {
        if ((double)(sc_clients_tick(clients) - client->away_tick) < clients->screen_table->grace_s * hz) return;
        sc_client_leave(clients, client);
    }
}
