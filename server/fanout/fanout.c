#include "server/fanout/state.h"

sc_fanout *sc_fanout_create(const sc_fanout_desc *desc) {
    sc_fanout *fanout = SC_NEW(sc_fanout);
    *fanout = (sc_fanout){.hz = desc->hz,
                          .port = desc->port,
                          .inputs = desc->inputs,
                          .counters = desc->counters,
                          .reader = sc_reader_create(),
                          .is_relay = desc->is_relay,
                          .max_clients = desc->max_clients,
                          .tick = desc->first_tick,
                          .sent_tick = desc->first_tick,
                          .connections = {.wheel = sc_alloc((size_t)desc->hz, sizeof(sc_connection *)),
                                          .releases = sc_alloc((size_t)desc->hz, sizeof(sc_connection *)),
                                          .log_period_tick = desc->first_tick}};
    return fanout;
}

void sc_fanout_destroy(sc_fanout *fanout) {
    if (!fanout) return;
    sc_connection_table *connections = &fanout->connections;
    while (fanout->streams.by_id) sc_fanout_close_stream(fanout, fanout->streams.by_id);
    while (connections->by_id) sc_connection_destroy(fanout, connections->by_id);
    for (size_t i = 0; i < SC_MAX_SHARED_MESSAGES; i++)
        for (int format = 0; format < SC_FORMAT_COUNT; format++)
            sc_buffer_release(fanout->delivery.shared[i].encoded[format]);
    for (size_t i = 0; i < connections->scratch.count; i++) sc_buffer_release(connections->scratch.items[i]);
    free(connections->scratch.items);
    free(connections->wheel);
    free(connections->releases);
    free(fanout->streams.emptied.items);
    sc_reader_destroy(fanout->reader);
    free(fanout);
}

size_t sc_fanout_connection_count(const sc_fanout *fanout) { return HASH_COUNT(fanout->connections.by_id); }

void sc_fanout_set_clock(sc_fanout *fanout, int64_t offset_us, bool current) {
    fanout->clock_offset_us = offset_us;
    fanout->clock_is_stale = !current;
}

static void tell_port(const sc_fanout *fanout, const sc_connection *connection) {
    if (fanout->port.admit) fanout->port.admit(fanout->port.context, connection->socket, connection->is_screen);
}

static void admit(sc_fanout *fanout, sc_connection *connection, const sc_message *welcome) {
    connection->admitted = true;
    tell_port(fanout, connection);
    connection->inflow.heard_tick = fanout->tick;
    connection->complete_tick = fanout->sent_tick;
    connection->pending_shared = fanout->delivery.shared_for_joiners;
    sc_connection_send_message(fanout, connection, welcome);
    sc_connection_add_pending(fanout, connection,
                              SC_PENDING_CLOCK | SC_PENDING_KEY_FRAME |
                                  (connection->pending_shared ? SC_PENDING_SHARED : 0));
}

static void set_view(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    const sc_msg_view *view = &message->view;
    const uint32_t ids[SC_LAYER_COUNT] = {[SC_OVERLAY_LAYER] = view->overlay, [SC_STAGE_LAYER] = view->stream};
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        sc_fanout_stream *stream = sc_fanout_find_stream(fanout, ids[layer]);
        if (!stream && ids[layer] && fanout->is_relay) stream = sc_fanout_open_stream(fanout, ids[layer]);
        sc_subscription_set(fanout, &connection->subscriptions[layer], stream);
    }
    /* A stage's subscribers get their heartbeats in the same tick, so that its hash is worked out once a second. */
    if (view->stream || view->overlay)
        sc_connection_schedule(fanout, connection, view->stream ? view->stream : view->overlay);
    connection->pacing.rate = view->rate < (uint32_t)fanout->hz ? view->rate : 0;
    connection->is_screen = view->screen && *view->screen && !(view->notice && *view->notice);
    tell_port(fanout, connection);
    sc_message_write(sc_buffer_reuse(&connection->pending_view), message);
    connection->view_tick = view->tick;
    sc_connection_add_pending(fanout, connection, SC_PENDING_VIEW);
}

void sc_fanout_deliver(sc_fanout *fanout, sc_connection_id id, const sc_message *message) {
    sc_connection *connection = sc_connection_find(fanout, id);
    if (!connection || !connection->greeted) return;
    if (message->type == SC_MSG_BYE) {
        sc_connection_close(fanout, connection, message->bye.code, message->bye.reason);
    } else if (!connection->admitted) {
        if (message->type == SC_MSG_WELCOME) admit(fanout, connection, message);
    } else if (message->type == SC_MSG_VIEW) {
        set_view(fanout, connection, message);
    } else if (message->type == SC_MSG_TOUCHED) {
        connection->touch_seq = message->touched.seq;
        connection->touch_tick = message->touched.tick;
        sc_connection_add_pending(fanout, connection, SC_PENDING_TOUCHED);
    } else {
        sc_connection_send_message(fanout, connection, message);
    }
}

bool sc_fanout_status(const sc_fanout *fanout, sc_connection_id id, sc_connection_status *status) {
    const sc_connection *connection = sc_connection_find(fanout, id);
    if (!connection) return false;
    *status = (sc_connection_status){.heard_us = connection->inflow.heard_us,
                                     .up_to_date = !(connection->pending & (SC_PENDING_KEY_FRAME | SC_PENDING_SHARED))};
    return true;
}
