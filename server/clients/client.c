#include "server/clients/client.h"

#include <assert.h>

#include "server/clients/state.h"
#include "server/engine/node.h"

static size_t text_size(const char *text) { return (text ? strlen(text) : 0) + 1; }

static const char *append(char **cursor, const char *text) {
    char *start = *cursor;
    *cursor = stpcpy(start, text ? text : "") + 1;
    return start;
}

sc_hello_info *sc_hello_info_create(const sc_msg_hello *hello, const char *peer) {
    const char *screen = hello->previews ? hello->preview : hello->screen;
    size_t size = sizeof(sc_hello_info) + text_size(peer) + text_size(screen) + text_size(hello->key) +
                  text_size(hello->token) + text_size(hello->device) + text_size(hello->version);
    for (size_t i = 0; i < hello->param_count; i++)
        size += sizeof(sc_client_param) + text_size(hello->params[i].name) + text_size(hello->params[i].value);

    sc_hello_info *hello_info = sc_alloc(1, size);
    char *cursor = (char *)(hello_info->params + hello->param_count);
    hello_info->peer = append(&cursor, peer);
    hello_info->screen = append(&cursor, screen);
    hello_info->key = append(&cursor, hello->key);
    hello_info->token = append(&cursor, hello->token);
    hello_info->device = append(&cursor, hello->device);
    hello_info->version = append(&cursor, hello->version);
    hello_info->width = hello->width;
    hello_info->height = hello->height;
    hello_info->preview = hello->previews;
    hello_info->param_count = hello->param_count;
    for (size_t i = 0; i < hello->param_count; i++) {
        hello_info->params[i].name = append(&cursor, hello->params[i].name);
        hello_info->params[i].value = append(&cursor, hello->params[i].value);
    }
    return hello_info;
}

sc_client *sc_client_create(sc_clients *audience, sc_hello_info *hello_info) {
    sc_client *client = SC_NEW(sc_client);
    *client = (sc_client){.id = ++audience->last_client_id,
                          .hello_info = hello_info,
                          .width = hello_info->width,
                          .height = hello_info->height,
                          .references = 1,
                          .joined_us = audience->due_us,
                          .heard_us = audience->due_us};
    HASH_ADD(hh, audience->guests, id, sizeof client->id, client);
    if (hello_info->preview)
        audience->preview_count++;
    else
        audience->counters.joins++;
    return client;
}

sc_client *sc_client_retain(sc_client *client) {
    client->references++;
    return client;
}

void sc_client_release(sc_client *client) {
    if (!client || --client->references) return;
    free(client->assignment.screen);
    free(client->hello_info);
    free(client);
}

sc_client *sc_client_find(const sc_clients *audience, sc_client_id id) {
    sc_client *client;
    HASH_FIND(hh, audience->guests, &id, sizeof id, client);
    return client;
}

const char *sc_client_screen(const sc_client *client) {
    if (client->assignment.assigned) return client->assignment.screen;
    return *client->hello_info->screen ? client->hello_info->screen : NULL;
}

bool sc_client_ready(const sc_clients *audience, const sc_client *client) {
    return client->local ? !client->left : client->line && sc_preloads_held(audience, client->line);
}

void sc_client_unsettle(sc_clients *audience, sc_client *client) {
    if (client->unsettled || client->left) return;
    client->unsettled = true;
    DL_APPEND2(audience->unsettled, client, unsettled_prev, unsettled_next);
}

/* ---- What the scene hears. */

static void fire(sc_clients *audience, sc_client_event event, sc_client *client) {
    sc_screen_table *screen_table = audience->screen_table;
    if (client->assignment.joined && screen_table->on_event)
        screen_table->on_event(screen_table->context, event, client);
}

void sc_client_join(sc_clients *audience, sc_client *client) {
    client->assignment.joined = !client->hello_info->preview;
    sc_client_unsettle(audience, client);
    fire(audience, SC_EVENT_JOIN, client);
}

void sc_client_go_away(sc_clients *audience, sc_client *client) {
    client->away = true;
    client->away_tick = audience->tick;
    DL_APPEND2(audience->away, client, away_prev, away_next);
    sc_client_unsettle(audience, client);
    sc_touches_cancel_client(audience->screen_table->engine, client->id);
    fire(audience, SC_EVENT_AWAY, client);
}

void sc_client_come_back(sc_clients *audience, sc_client *client) {
    client->away = false;
    DL_DELETE2(audience->away, client, away_prev, away_next);
    audience->counters.resumes++;
    sc_client_unsettle(audience, client);
    fire(audience, SC_EVENT_BACK, client);
}

void sc_client_resize(sc_clients *audience, sc_client *client, uint32_t width, uint32_t height) {
    if (!width || !height || (width == client->width && height == client->height)) return;
    client->width = width;
    client->height = height;
    sc_screen_table_fit_overlay(audience->screen_table, client);
    fire(audience, SC_EVENT_RESIZE, client);
}

static void strike_off(sc_clients *audience, sc_client *client) {
    if (client->away) DL_DELETE2(audience->away, client, away_prev, away_next);
    if (client->unsettled) DL_DELETE2(audience->unsettled, client, unsettled_prev, unsettled_next);
    HASH_DEL(audience->guests, client);
    client->left = true;
    if (client->hello_info->preview)
        audience->preview_count--;
    else
        audience->counters.leaves++;
    sc_client_release(client);
}

void sc_client_leave(sc_clients *audience, sc_client *client) {
    assert(!client->line);
    sc_engine *engine = audience->screen_table->engine;
    client->leaving = true;
    sc_touches_cancel_client(engine, client->id);
    fire(audience, SC_EVENT_LEAVE, client);
    sc_node_remove(engine, client->assignment.overlay);
    strike_off(audience, client);
}

bool sc_clients_make_room(sc_clients *audience) {
    if (HASH_COUNT(audience->guests) - audience->preview_count < audience->desc.max_clients) return true;
    if (!audience->away) return false;
    sc_client_leave(audience, audience->away);
    return true;
}

void sc_clients_expire(sc_clients *audience) {
    for (int left = SC_CLIENT_EVENTS_PER_S / audience->hz; left && audience->away; left--) {
        if ((double)(audience->tick - audience->away->away_tick) < audience->screen_table->grace_s * audience->hz)
            return;
        sc_client_leave(audience, audience->away);
    }
}

void sc_clients_rejoin(sc_clients *audience) {
    sc_client *client, *next;
    HASH_ITER(hh, audience->guests, client, next) {
        if (client->local) {
            strike_off(audience, client);
            continue;
        }
        free(client->assignment.screen);
        client->assignment = (sc_assignment){0};
    }
    HASH_ITER(hh, audience->guests, client, next) {
        if (client->leaving || !sc_admission_recheck(audience, client)) continue;
        sc_client_join(audience, client);
        if (client->away) fire(audience, SC_EVENT_AWAY, client);
    }
}

/* ---- What waits for its turn in the inbox, so that a callback never runs inside another. */

static void post_about(sc_clients *audience, const sc_client *client, sc_letter_handler *handler) {
    *(sc_client_id *)sc_inbox_post(audience->inbox, SC_LANE_PRESENCE, handler, audience, sizeof client->id) =
        client->id;
}

static void cancel_touches(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    const sc_clients *audience = context;
    if (apply) sc_touches_cancel_client(audience->screen_table->engine, *(sc_client_id *)payload);
}

void sc_client_cancel_later(sc_clients *audience, const sc_client *client) {
    post_about(audience, client, cancel_touches);
}

static void see_off(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_client *client = apply ? sc_client_find(context, *(sc_client_id *)payload) : NULL;
    if (client) sc_client_leave(context, client);
}

void sc_client_expel(sc_clients *audience, sc_client *client, sc_bye_code code, const char *reason) {
    if (client->leaving) return;
    client->leaving = true;
    sc_line *line = client->line;
    if (line) {
        sc_line_close(audience, line, code, reason);
        sc_line_detach(audience, line);
        sc_client_unsettle(audience, client); /* for a preview that was following it */
    }
    post_about(audience, client, see_off);
}
