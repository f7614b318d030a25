#include "server/clients/touch_mapping.h"

#include <math.h>

#include "server/clients/state.h"
#include "server/engine/node.h"
#include "shared/limits.h"

/* A client may aim at an old view for this long beyond the view's own delay. */
enum { VIEW_MEMORY_S = 1, MAX_PAST_RECTS = 256 };

/* A drag is followed this far outside its picture, measured in pictures. */
static const double DRAG_REACH = 1;

/* A batch of fingers is mapped through this. */
typedef struct {
    sc_node_id overlay, stage;
    sc_point picture;
    sc_rect rect;
} touch_mapping;

/* ---- From the picture to the stages. */

static sc_contact map_finger(const sc_engine *engine, const touch_mapping *mapping, sc_finger finger) {
    double x = sc_clamp(finger.x, -DRAG_REACH, 1 + DRAG_REACH), y = sc_clamp(finger.y, -DRAG_REACH, 1 + DRAG_REACH);
    sc_point picture = mapping->picture;
    sc_rect rect = mapping->rect;
    sc_contact contact = {.finger = finger.id, .view = {x * picture.x, y * picture.y}, .off_stage = true};
    const sc_node *overlay = sc_engine_node(engine, mapping->overlay);
    if (overlay)
        contact.at[SC_TOUCH_OVERLAY] =
            (sc_point){x * sc_node_get(overlay, SC_WIDTH), (1 - y) * sc_node_get(overlay, SC_HEIGHT)};
    if (rect.width > 0 && rect.height > 0) {
        sc_rect box = sc_rect_fit(rect.width, rect.height, picture.x, picture.y);
        double across = (contact.view.x - box.x) / box.width, down = (contact.view.y - box.y) / box.height;
        contact.at[SC_TOUCH_STAGE] = (sc_point){rect.x + across * rect.width, rect.y + (1 - down) * rect.height};
        contact.off_stage = !(fabs(across - 0.5) <= 0.5 + 1e-9 && fabs(down - 0.5) <= 0.5 + 1e-9);
    }
    return contact;
}

static void dispatch(sc_clients *clients, const sc_client *client, const touch_mapping *mapping,
                     const sc_msg_touch *touch) {
    sc_engine *engine = sc_clients_engine(clients);
    sc_contact contacts[SC_MAX_FINGERS];
    sc_touch_batch batch = {.client = client->id,
                            .density = client->density,
                            .phase = (sc_phase)touch->phase,
                            .shown_tick = SC_MIN(touch->tick, engine->tick),
                            .layers = {[SC_TOUCH_OVERLAY] = mapping->overlay, [SC_TOUCH_STAGE] = mapping->stage},
                            .contacts = contacts};
    for (size_t i = 0; i < touch->count; i++) {
        sc_finger finger = touch->fingers[i];
        if (batch.phase == SC_BEGAN && !sc_rect_contains((sc_rect){0, 0, 1, 1}, (sc_point){finger.x, finger.y}))
            sc_clients_count_refusals(clients, SC_CAUSE_MISAIMED_TOUCH, 1);
        else
            contacts[batch.count++] = map_finger(engine, mapping, finger);
    }
    clients->desc.counters->touch_batches++;
    if (batch.count) sc_clients_count_refusals(clients, SC_CAUSE_STRAY_TOUCH, sc_touches_dispatch(engine, &batch));
}

/* ---- Which rectangles a client may claim to have been showing. */

static uint64_t view_memory_ticks(const sc_clients *clients, const sc_client_connection *connection) {
    return (uint64_t)((VIEW_MEMORY_S + connection->view.delay_s) * clients->desc.hz);
}

void sc_touch_mapping_remember_rect(const sc_clients *clients, sc_client_connection *connection) {
    uint64_t tick = sc_clients_tick(clients);
    sc_past_rect *past = connection->past_rects.items;
    size_t stale = connection->past_rects.count == MAX_PAST_RECTS;
    while (stale < connection->past_rects.count && past[stale].until_tick < tick) stale++;
    connection->past_rects.count -= stale;
    if (stale) memmove(past, past + stale, connection->past_rects.count * sizeof *past);
    SC_PUSH(connection->past_rects,
            (sc_past_rect){connection->view.rect, tick + view_memory_ticks(clients, connection)});
}

/* The comparison has some slack, for a client that keeps its numbers as floats. */
static bool covers(sc_rect given, sc_rect claimed) {
    double slack = 1e-6 * (fabs(given.x) + fabs(given.y) + given.width + given.height);
    return claimed.x >= given.x - slack && claimed.y >= given.y - slack &&
           claimed.x + claimed.width <= given.x + given.width + slack &&
           claimed.y + claimed.height <= given.y + given.height + slack;
}

static bool was_given(const sc_clients *clients, const sc_client_connection *connection, sc_rect claimed) {
    const sc_past_rect *past = connection->past_rects.items;
    sc_view view = connection->view;
    for (size_t i = connection->past_rects.count;; i--) {
        if (covers(sc_screen_table_rect(clients->screen_table, view), claimed)) return true;
        if (!i || past[i - 1].until_tick < sc_clients_tick(clients)) return false;
        view.rect = past[i - 1].rect;
    }
}

/* Returns whether the client may not have shown its overlay yet. Later, denying the overlay is no way past it. */
static bool overlay_is_on_its_way(const sc_clients *clients, const sc_client_connection *connection) {
    const sc_stream_viewer *overlay = &connection->layers[SC_OVERLAY_LAYER];
    return !overlay->stream || sc_clients_tick(clients) <= overlay->since_tick + view_memory_ticks(clients, connection);
}

static touch_mapping present_mapping(const sc_screen_table *screen_table, const sc_client *client) {
    sc_view view = sc_screen_table_view(screen_table, client);
    return (touch_mapping){client->assignment.overlay, view.stage, sc_screen_table_picture(screen_table, client),
                           sc_screen_table_rect(screen_table, view)};
}

/* Adjusts the mapping to what the touch says that its client was showing. Returns whether a touch may begin there. */
static bool accept_claim(const sc_clients *clients, const sc_client_connection *connection, const sc_msg_touch *touch,
                         touch_mapping *mapping) {
    /* A JSON client may leave out what it was showing, and then means whatever it has now. */
    if (connection->json && !touch->stream && !touch->overlay) return true;

    if (touch->stream) {
        if (touch->stream != sc_stream_viewer_id(&connection->layers[SC_STAGE_LAYER]) ||
            !sc_node_id_equal(mapping->stage, connection->view.stage))
            return false;
        sc_view view = {.stage = mapping->stage, .rect = touch->rect};
        sc_rect claimed = connection->json && !(touch->rect.width > 0)
                              ? mapping->rect
                              : sc_screen_table_rect(clients->screen_table, view);
        if (SC_MIN(claimed.width, claimed.height) < SC_MIN_VIEW_SIDE) return false; /* Its scale could overflow. */
        if (!covers(mapping->rect, claimed) && !was_given(clients, connection, claimed)) return false;
        mapping->rect = claimed;
        if (!connection->client->width || !connection->client->height)
            mapping->picture = (sc_point){claimed.width, claimed.height};
    }
    if (touch->phase != SC_TOUCH_BEGAN) return true;
    if (!touch->stream) mapping->stage = SC_NO_NODE;
    if (!touch->overlay && overlay_is_on_its_way(clients, connection)) mapping->overlay = SC_NO_NODE;
    return !touch->overlay || touch->overlay == sc_stream_viewer_id(&connection->layers[SC_OVERLAY_LAYER]);
}

void sc_touch_mapping_dispatch(sc_clients *clients, const sc_client_connection *connection, sc_msg_touch touch) {
    /* A JSON client may leave out when it was touched, and then means now. */
    if (connection->json && !touch.tick) touch.tick = sc_clients_tick(clients);
    touch_mapping mapping = present_mapping(clients->screen_table, connection->client);
    if (accept_claim(clients, connection, &touch, &mapping) || touch.phase != SC_TOUCH_BEGAN)
        dispatch(clients, connection->client, &mapping, &touch);
    else
        sc_clients_count_refusals(clients, SC_CAUSE_MISAIMED_TOUCH, touch.count);
}

void sc_touch_mapping_dispatch_local(sc_clients *clients, const sc_client *client, const sc_msg_touch *touch) {
    touch_mapping mapping = present_mapping(clients->screen_table, client);
    dispatch(clients, client, &mapping, touch);
}

void sc_touch_mapping_dispatch_wheel(sc_clients *clients, const sc_client_connection *connection,
                                     const sc_msg_wheel *turn) {
    const sc_client *client = connection->client;
    sc_engine *engine = sc_clients_engine(clients);
    if (!client->assignment.joined || !sc_touches_want_wheel(engine)) return;
    /* The pointer must be where a touch could begin. */
    sc_msg_touch claim = {
        .phase = SC_TOUCH_BEGAN, .stream = turn->stream, .overlay = turn->overlay, .rect = turn->rect};
    touch_mapping mapping = present_mapping(clients->screen_table, client);
    if (!sc_rect_contains((sc_rect){0, 0, 1, 1}, turn->at) || !accept_claim(clients, connection, &claim, &mapping)) {
        sc_clients_count_refusals(clients, SC_CAUSE_MISAIMED_TOUCH, 1);
        return;
    }
    sc_contact pointer = map_finger(engine, &mapping, (sc_finger){0, turn->at.x, turn->at.y});
    sc_contact top_left = map_finger(engine, &mapping, (sc_finger){0, 0, 0});
    sc_contact bottom_right = map_finger(engine, &mapping, (sc_finger){0, 1, 1});
    sc_wheel wheel = {
        .client = client->id,
        .shown_tick = turn->tick ? SC_MIN(turn->tick, engine->tick) : engine->tick,
        .layers = {
            [SC_TOUCH_OVERLAY] = mapping.overlay, [SC_TOUCH_STAGE] = pointer.off_stage ? SC_NO_NODE : mapping.stage}};
    for (int layer = 0; layer < SC_TOUCH_LAYER_COUNT; layer++) {
        wheel.at[layer] = pointer.at[layer];
        wheel.delta[layer] = (sc_point){turn->delta.x * (bottom_right.at[layer].x - top_left.at[layer].x),
                                        turn->delta.y * (top_left.at[layer].y - bottom_right.at[layer].y)};
    }
    sc_touches_dispatch_wheel(engine, &wheel);
}
