#include <stdio.h>

#include "server/audience/aim.h"
#include "server/audience/roll.h"
#include "server/audience/state.h"
#include "shared/limits.h"

enum { NOTICE_SIZE = SC_MAX_NAME_BYTES + 64 };

static bool undeclared(const sc_audience *audience, const sc_guest *guest) {
    const char *name = sc_guest_screen(guest);
    return name && !guest->seat.directed && !sc_seating_screen(audience->seating, name);
}

void sc_views_tell(sc_audience *audience, sc_line *line) {
    const sc_view *view = &line->view;
    const char *screen = sc_guest_screen(line->guest);
    char notice[NOTICE_SIZE];
    if (line->undeclared) snprintf(notice, sizeof notice, "The scene has no screen named \"%s\".", screen);
    sc_msg_view message = {.tick = audience->tick,
                           .stream = sc_feed_stream_id(&line->feeds[SC_SURFACE]),
                           .overlay = sc_feed_stream_id(&line->feeds[SC_OVERLAY]),
                           .rect = view->rect,
                           .rotate = (uint32_t)view->rotate,
                           .has_delay = view->has_delay,
                           .delay = view->delay_s,
                           .transparent = view->transparent,
                           .screen = screen,
                           .notice = line->undeclared ? notice : NULL};
    sc_line_tell(audience, line, &(sc_message){SC_MSG_VIEW, .view = message});
}

static bool same_view(const sc_view *a, const sc_view *b) {
    return sc_same_rect(a->rect, b->rect) && a->rotate == b->rotate && a->has_delay == b->has_delay &&
           a->delay_s == b->delay_s && a->transparent == b->transparent;
}

static sc_stream *stream_at(sc_audience *audience, sc_node_id root) {
    const sc_node *node = sc_engine_node(audience->seating->engine, root);
    return node ? sc_stream_of(audience, node->stage) : NULL;
}

/* `subject` is the client whose view it gets: its own, unless it is a preview. */
static void settle_line(sc_audience *audience, sc_line *line, const sc_guest *subject) {
    sc_view view = sc_seating_view(audience->seating, subject);
    if (line->guest->papers->preview) view.rotate = 0; /* the operator sees it as its viewers do: upright */
    sc_stream *stage = stream_at(audience, view.stage), *overlay = stream_at(audience, subject->seat.overlay);

    if (stage != line->feeds[SC_SURFACE].stream)
        line->past_rects.count = 0;
    else if (!sc_same_rect(view.rect, line->view.rect))
        sc_aim_remember_view(audience, line);
    sc_delivery_tune(audience, line, SC_SURFACE, stage);
    sc_delivery_tune(audience, line, SC_OVERLAY, overlay == stage ? NULL : overlay);

    bool lost = undeclared(audience, subject);
    if (!same_view(&view, &line->view) || lost != line->undeclared) sc_delivery_owe(audience, line, SC_OWED_VIEW);
    line->view = view;
    line->undeclared = lost;
}

static void settle(sc_audience *audience, sc_guest *guest) {
    sc_node_id stage = sc_seating_view(audience->seating, guest).stage;
    if (!sc_node_id_equal(stage, guest->seat.settled_stage) && guest->seat.settled)
        sc_guest_cancel_later(audience, guest);
    guest->seat.settled_stage = stage;
    guest->seat.settled = true;
    sc_seating_fit_overlay(audience->seating, guest);
    if (guest->line && !guest->papers->preview) settle_line(audience, guest->line, guest);
}

/* Unsettles the clients of the screens that have been declared since the last tick. */
static void follow_screens(sc_audience *audience) {
    sc_seating *seating = audience->seating;
    uint64_t settled = seating->settled_revision;
    seating->settled_revision = seating->revision;
    for (sc_guest *guest = audience->guests; guest; guest = guest->hh.next) {
        const sc_screen *screen = sc_seating_screen(seating, sc_guest_screen(guest));
        if (guest->leaving || !screen || screen->revision <= settled) continue;
        if (screen->key_revision <= settled || sc_admission_recheck(audience, guest))
            sc_guest_unsettle(audience, guest);
    }
}

/* A preview shows what its screen's client is shown, which the scene may have chosen. */
static void settle_previews(sc_audience *audience) {
    sc_roll roll = sc_roll_call(audience);
    for (sc_guest *guest = audience->guests; guest; guest = guest->hh.next) {
        if (!guest->papers->preview || !guest->line) continue;
        const sc_company *company = sc_roll_find(&roll, sc_guest_screen(guest));
        settle_line(audience, guest->line, company ? company->first : guest);
    }
    sc_roll_finish(&roll);
}

void sc_views_settle(sc_audience *audience) {
    if (audience->seating->revision != audience->seating->settled_revision) follow_screens(audience);
    bool previews = audience->unsettled && audience->preview_count;
    sc_guest *guest;
    while ((guest = audience->unsettled)) {
        DL_DELETE2(audience->unsettled, guest, unsettled_prev, unsettled_next);
        guest->unsettled = false;
        settle(audience, guest);
    }
    if (previews) settle_previews(audience);
}
