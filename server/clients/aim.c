#include "server/clients/aim.h"

#include <math.h>

#include "server/clients/state.h"
#include "server/engine/node.h"
#include "shared/limits.h"

enum { VIEW_MEMORY_S = 1 /* beyond the view's own delay */, MAX_PAST_RECTS = 256 };

/* How far outside its picture a drag is followed, in pictures. */
static const double DRAG_REACH = 1;

/* ---- From the picture to the stages. */

static sc_contact map_finger(const sc_engine *engine, const sc_aim *at, sc_finger finger) {
    double x = sc_clamp(finger.x, -DRAG_REACH, 1 + DRAG_REACH), y = sc_clamp(finger.y, -DRAG_REACH, 1 + DRAG_REACH);
    sc_contact contact = {.finger = finger.id, .view = {x * at->picture.x, y * at->picture.y}, .off_stage = true};
    const sc_node *overlay = sc_engine_node(engine, at->layers[SC_OVERLAY]);
    if (overlay)
        contact.at[SC_OVERLAY] =
            (sc_point){x * sc_node_get(overlay, SC_WIDTH), (1 - y) * sc_node_get(overlay, SC_HEIGHT)};
    if (at->rect.width > 0 && at->rect.height > 0) {
        sc_rect box = sc_rect_fit(at->rect.width, at->rect.height, at->picture.x, at->picture.y);
        double across = (contact.view.x - box.x) / box.width, down = (contact.view.y - box.y) / box.height;
        contact.at[SC_SURFACE] =
            (sc_point){at->rect.x + across * at->rect.width, at->rect.y + (1 - down) * at->rect.height};
        contact.off_stage = !(fabs(across - 0.5) <= 0.5 + 1e-9 && fabs(down - 0.5) <= 0.5 + 1e-9);
    }
    return contact;
}

void sc_aim_dispatch(sc_clients *audience, const sc_client *client, const sc_aim *at, const sc_msg_touch *touch) {
    sc_engine *engine = audience->screen_table->engine;
    sc_contact contacts[SC_MAX_FINGERS];
    sc_touch_batch batch = {.client = client->id,
                            .phase = (sc_phase)touch->phase,
                            .shown_tick = SC_MIN(touch->tick, audience->tick),
                            .layers = {at->layers[0], at->layers[1]},
                            .contacts = contacts};
    for (size_t i = 0; i < touch->count; i++) {
        sc_finger finger = touch->fingers[i];
        if (batch.phase == SC_BEGAN && !sc_rect_contains((sc_rect){0, 0, 1, 1}, (sc_point){finger.x, finger.y}))
            audience->counters.refusals[SC_CAUSE_MISAIMED_TOUCH]++;
        else
            contacts[batch.count++] = map_finger(engine, at, finger);
    }
    audience->counters.touch_batches++;
    if (batch.count) audience->counters.refusals[SC_CAUSE_STRAY_TOUCH] += sc_touches_dispatch(engine, &batch);
}

/* ---- Which rectangles a client may claim to have been showing. */

/* In ticks. */
static uint64_t view_memory(const sc_clients *audience, const sc_line *line) {
    return (uint64_t)((VIEW_MEMORY_S + line->view.delay_s) * audience->hz);
}

void sc_aim_remember_view(const sc_clients *audience, sc_line *line) {
    size_t stale = line->past_rects.count == MAX_PAST_RECTS;
    while (stale < line->past_rects.count && line->past_rects.items[stale].until_tick < audience->tick) stale++;
    if (stale) {
        line->past_rects.count -= stale;
        memmove(line->past_rects.items, line->past_rects.items + stale, line->past_rects.count * sizeof(sc_past_rect));
    }
    SC_PUSH(line->past_rects, (sc_past_rect){line->view.rect, audience->tick + view_memory(audience, line)});
}

/* With slack for a client that keeps its numbers as floats. */
static bool covers(sc_rect given, sc_rect claimed) {
    double slack = 1e-6 * (fabs(given.x) + fabs(given.y) + given.width + given.height);
    return claimed.x >= given.x - slack && claimed.y >= given.y - slack &&
           claimed.x + claimed.width <= given.x + given.width + slack &&
           claimed.y + claimed.height <= given.y + given.height + slack;
}

static bool was_given(const sc_clients *audience, const sc_line *line, sc_rect claimed) {
    sc_view view = line->view;
    for (size_t i = line->past_rects.count;; i--) {
        if (covers(sc_screen_table_rect(audience->screen_table, view), claimed)) return true;
        if (!i || line->past_rects.items[i - 1].until_tick < audience->tick) return false;
        view.rect = line->past_rects.items[i - 1].rect;
    }
}

/* Whether the line may not have shown its overlay yet. Later, saying that it has none is no way past one. */
static bool overlay_on_its_way(const sc_clients *audience, const sc_line *line) {
    const sc_feed *feed = &line->feeds[SC_OVERLAY];
    return !feed->stream || audience->tick <= feed->tuned_tick + view_memory(audience, line);
}

sc_aim sc_aim_of(const sc_screen_table *screen_table, const sc_client *client) {
    sc_view view = sc_screen_table_view(screen_table, client);
    return (sc_aim){{client->assignment.overlay, view.stage},
                    sc_screen_table_picture(screen_table, client),
                    sc_screen_table_rect(screen_table, view)};
}

bool sc_aim_take(const sc_clients *audience, const sc_line *line, const sc_msg_touch *touch, sc_aim *at) {
    const sc_screen_table *screen_table = audience->screen_table;
    const sc_client *client = line->client;
    *at = sc_aim_of(screen_table, client);
    sc_node_id stage = at->layers[SC_SURFACE];

    /* A JSON client may leave out what it was showing, and then means whatever it has now. */
    bool json = line->form == SC_FORM_JSON;
    if (json && !touch->stream && !touch->overlay) return true;

    if (touch->stream) {
        if (touch->stream != sc_feed_stream_id(&line->feeds[SC_SURFACE]) || !sc_node_id_equal(stage, line->view.stage))
            return false;
        sc_rect claimed = json && !(touch->rect.width > 0)
                              ? at->rect
                              : sc_screen_table_rect(screen_table, (sc_view){.stage = stage, .rect = touch->rect});
        if (SC_MIN(claimed.width, claimed.height) < SC_MIN_VIEW_SIDE) return false; /* its scale could overflow */
        if (!covers(at->rect, claimed) && !was_given(audience, line, claimed)) return false;
        at->rect = claimed;
        if (!client->width || !client->height) at->picture = (sc_point){claimed.width, claimed.height};
    }
    if (touch->phase != SC_TOUCH_BEGAN) return true;
    if (!touch->stream) at->layers[SC_SURFACE] = SC_NO_NODE;
    if (!touch->overlay && overlay_on_its_way(audience, line)) at->layers[SC_OVERLAY] = SC_NO_NODE;
    return !touch->overlay || touch->overlay == sc_feed_stream_id(&line->feeds[SC_OVERLAY]);
}
