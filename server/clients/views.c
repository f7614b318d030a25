#include <stdio.h>

#include "server/clients/aim.h"
#include "server/clients/roll.h"
#include "server/clients/state.h"
#include "shared/limits.h"

enum { NOTICE_SIZE = SC_MAX_NAME_BYTES + 64 };

static bool undeclared(const sc_clients *audience, const sc_client *client) {
    const char *name = sc_client_screen(client);
    return name && !client->assignment.directed && !sc_screen_table_screen(audience->screen_table, name);
}

void sc_views_tell(sc_clients *audience, sc_line *line) {
    const sc_view *view = &line->view;
    const char *screen = sc_client_screen(line->client);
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

static sc_stream *stream_at(sc_clients *audience, sc_node_id root) {
    const sc_node *node = sc_engine_node(audience->screen_table->engine, root);
    return node ? sc_stream_of(audience, node->stage) : NULL;
}

/* `subject` is the client whose view it gets: its own, unless it is a preview. */
static void settle_line(sc_clients *audience, sc_line *line, const sc_client *subject) {
    sc_view view = sc_screen_table_view(audience->screen_table, subject);
    if (line->client->hello_info->preview) view.rotate = 0; /* the operator sees it as its viewers do: upright */
    sc_stream *stage = stream_at(audience, view.stage), *overlay = stream_at(audience, subject->assignment.overlay);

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

static void settle(sc_clients *audience, sc_client *client) {
    sc_node_id stage = sc_screen_table_view(audience->screen_table, client).stage;
    if (!sc_node_id_equal(stage, client->assignment.settled_stage) && client->assignment.settled)
        sc_client_cancel_later(audience, client);
    client->assignment.settled_stage = stage;
    client->assignment.settled = true;
    sc_screen_table_fit_overlay(audience->screen_table, client);
    if (client->line && !client->hello_info->preview) settle_line(audience, client->line, client);
}

/* Unsettles the clients of the screens that have been declared since the last tick. */
static void follow_screens(sc_clients *audience) {
    sc_screen_table *screen_table = audience->screen_table;
    uint64_t settled = screen_table->settled_revision;
    screen_table->settled_revision = screen_table->revision;
    for (sc_client *client = audience->guests; client; client = client->hh.next) {
        const sc_screen *screen = sc_screen_table_screen(screen_table, sc_client_screen(client));
        if (client->leaving || !screen || screen->revision <= settled) continue;
        if (screen->key_revision <= settled || sc_admission_recheck(audience, client))
            sc_client_unsettle(audience, client);
    }
}

/* A preview shows what its screen's client is shown, which the scene may have chosen. */
static void settle_previews(sc_clients *audience) {
    sc_roll roll = sc_roll_call(audience);
    for (sc_client *client = audience->guests; client; client = client->hh.next) {
        if (!client->hello_info->preview || !client->line) continue;
        const sc_company *company = sc_roll_find(&roll, sc_client_screen(client));
        settle_line(audience, client->line, company ? company->first : client);
    }
    sc_roll_finish(&roll);
}

void sc_views_settle(sc_clients *audience) {
    if (audience->screen_table->revision != audience->screen_table->settled_revision) follow_screens(audience);
    bool previews = audience->unsettled && audience->preview_count;
    sc_client *client;
    while ((client = audience->unsettled)) {
        DL_DELETE2(audience->unsettled, client, unsettled_prev, unsettled_next);
        client->unsettled = false;
        settle(audience, client);
    }
    if (previews) settle_previews(audience);
}
