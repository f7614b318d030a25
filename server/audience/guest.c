#include "server/audience/guest.h"

#include <assert.h>

#include "server/audience/state.h"
#include "server/engine/node.h"

static size_t text_size(const char *text) { return (text ? strlen(text) : 0) + 1; }

static const char *append(char **cursor, const char *text) {
    char *start = *cursor;
    *cursor = stpcpy(start, text ? text : "") + 1;
    return start;
}

sc_papers *sc_papers_create(const sc_msg_hello *hello, const char *peer) {
    const char *screen = hello->previews ? hello->preview : hello->screen;
    size_t size = sizeof(sc_papers) + text_size(peer) + text_size(screen) + text_size(hello->key) +
                  text_size(hello->token) + text_size(hello->device) + text_size(hello->version);
    for (size_t i = 0; i < hello->param_count; i++)
        size += sizeof(sc_client_param) + text_size(hello->params[i].name) + text_size(hello->params[i].value);

    sc_papers *papers = sc_alloc(1, size);
    char *cursor = (char *)(papers->params + hello->param_count);
    papers->peer = append(&cursor, peer);
    papers->screen = append(&cursor, screen);
    papers->key = append(&cursor, hello->key);
    papers->token = append(&cursor, hello->token);
    papers->device = append(&cursor, hello->device);
    papers->version = append(&cursor, hello->version);
    papers->width = hello->width;
    papers->height = hello->height;
    papers->preview = hello->previews;
    papers->param_count = hello->param_count;
    for (size_t i = 0; i < hello->param_count; i++) {
        papers->params[i].name = append(&cursor, hello->params[i].name);
        papers->params[i].value = append(&cursor, hello->params[i].value);
    }
    return papers;
}

sc_guest *sc_guest_create(sc_audience *audience, sc_papers *papers) {
    sc_guest *guest = SC_NEW(sc_guest);
    *guest = (sc_guest){.id = ++audience->last_client_id,
                        .papers = papers,
                        .width = papers->width,
                        .height = papers->height,
                        .references = 1,
                        .joined_us = audience->due_us,
                        .heard_us = audience->due_us};
    HASH_ADD(hh, audience->guests, id, sizeof guest->id, guest);
    if (papers->preview)
        audience->preview_count++;
    else
        audience->counters.joins++;
    return guest;
}

sc_guest *sc_guest_retain(sc_guest *guest) {
    guest->references++;
    return guest;
}

void sc_guest_release(sc_guest *guest) {
    if (!guest || --guest->references) return;
    free(guest->seat.screen);
    free(guest->papers);
    free(guest);
}

sc_guest *sc_guest_find(const sc_audience *audience, sc_client_id id) {
    sc_guest *guest;
    HASH_FIND(hh, audience->guests, &id, sizeof id, guest);
    return guest;
}

const char *sc_guest_screen(const sc_guest *guest) {
    if (guest->seat.assigned) return guest->seat.screen;
    return *guest->papers->screen ? guest->papers->screen : NULL;
}

bool sc_guest_ready(const sc_audience *audience, const sc_guest *guest) {
    return guest->local ? !guest->left : guest->line && sc_preloads_held(audience, guest->line);
}

void sc_guest_unsettle(sc_audience *audience, sc_guest *guest) {
    if (guest->unsettled || guest->left) return;
    guest->unsettled = true;
    DL_APPEND2(audience->unsettled, guest, unsettled_prev, unsettled_next);
}

/* ---- What the scene hears. */

static void fire(sc_audience *audience, sc_client_event event, sc_guest *guest) {
    sc_seating *seating = audience->seating;
    if (guest->seat.joined && seating->on_event) seating->on_event(seating->context, event, guest);
}

void sc_guest_join(sc_audience *audience, sc_guest *guest) {
    guest->seat.joined = !guest->papers->preview;
    sc_guest_unsettle(audience, guest);
    fire(audience, SC_EVENT_JOIN, guest);
}

void sc_guest_go_away(sc_audience *audience, sc_guest *guest) {
    guest->away = true;
    guest->away_tick = audience->tick;
    DL_APPEND2(audience->away, guest, away_prev, away_next);
    sc_guest_unsettle(audience, guest);
    sc_touches_cancel_client(audience->seating->engine, guest->id);
    fire(audience, SC_EVENT_AWAY, guest);
}

void sc_guest_come_back(sc_audience *audience, sc_guest *guest) {
    guest->away = false;
    DL_DELETE2(audience->away, guest, away_prev, away_next);
    audience->counters.resumes++;
    sc_guest_unsettle(audience, guest);
    fire(audience, SC_EVENT_BACK, guest);
}

void sc_guest_resize(sc_audience *audience, sc_guest *guest, uint32_t width, uint32_t height) {
    if (!width || !height || (width == guest->width && height == guest->height)) return;
    guest->width = width;
    guest->height = height;
    sc_seating_fit_overlay(audience->seating, guest);
    fire(audience, SC_EVENT_RESIZE, guest);
}

static void strike_off(sc_audience *audience, sc_guest *guest) {
    if (guest->away) DL_DELETE2(audience->away, guest, away_prev, away_next);
    if (guest->unsettled) DL_DELETE2(audience->unsettled, guest, unsettled_prev, unsettled_next);
    HASH_DEL(audience->guests, guest);
    guest->left = true;
    if (guest->papers->preview)
        audience->preview_count--;
    else
        audience->counters.leaves++;
    sc_guest_release(guest);
}

void sc_guest_leave(sc_audience *audience, sc_guest *guest) {
    assert(!guest->line);
    sc_engine *engine = audience->seating->engine;
    guest->leaving = true;
    sc_touches_cancel_client(engine, guest->id);
    fire(audience, SC_EVENT_LEAVE, guest);
    sc_node_remove(engine, guest->seat.overlay);
    strike_off(audience, guest);
}

bool sc_guests_make_room(sc_audience *audience) {
    if (HASH_COUNT(audience->guests) - audience->preview_count < audience->desc.max_clients) return true;
    if (!audience->away) return false;
    sc_guest_leave(audience, audience->away);
    return true;
}

void sc_guests_expire(sc_audience *audience) {
    for (int left = SC_CLIENT_EVENTS_PER_S / audience->hz; left && audience->away; left--) {
        if ((double)(audience->tick - audience->away->away_tick) < audience->seating->grace_s * audience->hz) return;
        sc_guest_leave(audience, audience->away);
    }
}

void sc_guests_rejoin(sc_audience *audience) {
    sc_guest *guest, *next;
    HASH_ITER(hh, audience->guests, guest, next) {
        if (guest->local) {
            strike_off(audience, guest);
            continue;
        }
        free(guest->seat.screen);
        guest->seat = (sc_seat){0};
    }
    HASH_ITER(hh, audience->guests, guest, next) {
        if (guest->leaving || !sc_admission_recheck(audience, guest)) continue;
        sc_guest_join(audience, guest);
        if (guest->away) fire(audience, SC_EVENT_AWAY, guest);
    }
}

/* ---- What waits for its turn in the inbox, so that a callback never runs inside another. */

static void post_about(sc_audience *audience, const sc_guest *guest, sc_letter_handler *handler) {
    *(sc_client_id *)sc_inbox_post(audience->inbox, SC_LANE_PRESENCE, handler, audience, sizeof guest->id) = guest->id;
}

static void cancel_touches(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    const sc_audience *audience = context;
    if (apply) sc_touches_cancel_client(audience->seating->engine, *(sc_client_id *)payload);
}

void sc_guest_cancel_later(sc_audience *audience, const sc_guest *guest) {
    post_about(audience, guest, cancel_touches);
}

static void see_off(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_guest *guest = apply ? sc_guest_find(context, *(sc_client_id *)payload) : NULL;
    if (guest) sc_guest_leave(context, guest);
}

void sc_guest_expel(sc_audience *audience, sc_guest *guest, sc_bye_code code, const char *reason) {
    if (guest->leaving) return;
    guest->leaving = true;
    sc_line *line = guest->line;
    if (line) {
        sc_line_close(audience, line, code, reason);
        sc_line_detach(audience, line);
        sc_guest_unsettle(audience, guest); /* for a preview that was following it */
    }
    post_about(audience, guest, see_off);
}
