#include "server/fanout/forward.h"

#include "server/fanout/state.h"
#include "shared/limits.h"

enum {
    MERGED_FINGERS = 10, /* Later moves may add fingers to a move until it has this many. */
    /* The next two count the fingers and other messages of one connection in one tick, less moves that are merged. The
     * first few fit however full the queue is, so a flood from other clients cannot cancel an ordinary touch. */
    GUARANTEED_INPUTS = 16,
    MAX_INPUTS = 4096,
};

static sc_input input_of(const sc_connection *connection, const sc_message *message) {
    return (sc_input){SC_INPUT_MESSAGE, .connection = {connection->id, *message}};
}

/* Returns 0 if there is no room. */
static sc_input_ticket push(sc_fanout *fanout, sc_connection *connection, const sc_message *message, size_t weight) {
    sc_inflow *inflow = &connection->inflow;
    if (inflow->counted_tick != fanout->tick) inflow->counted = 0;
    inflow->counted_tick = fanout->tick;
    inflow->counted += (uint32_t)weight;
    sc_quota quota = inflow->counted <= GUARANTEED_INPUTS ? SC_QUOTA_UNLIMITED : SC_QUOTA_CLIENTS;
    sc_input input = input_of(connection, message);
    sc_input_ticket ticket = inflow->counted <= MAX_INPUTS ? sc_input_queue_push(fanout->inputs, quota, &input) : 0;
    if (!ticket) fanout->counters->refusals[SC_CAUSE_QUEUE_FULL]++;
    return ticket;
}

/* ---- Touches. */

static bool merge_move(sc_fanout *fanout, sc_input_ticket ticket, const sc_msg_touch *move) {
    sc_input input;
    if (!sc_input_queue_peek(fanout->inputs, ticket, &input)) return false;
    sc_msg_touch *held = &input.connection.message.touch;
    if (held->stream != move->stream || held->overlay != move->overlay || !sc_rect_equal(held->rect, move->rect))
        return false;
    sc_finger fingers[SC_MAX_FINGERS];
    size_t most = SC_MAX(held->count, MERGED_FINGERS);
    for (size_t i = 0; i < held->count; i++) fingers[i] = held->fingers[i];
    for (size_t i = 0; i < move->count; i++) {
        size_t place = 0;
        while (place < held->count && fingers[place].id != move->fingers[i].id) place++;
        if (place == most) return false;
        fingers[place] = move->fingers[i];
        if (place == held->count) held->count++;
    }
    held->fingers = fingers;
    held->seq = move->seq;
    held->tick = move->tick;
    return sc_input_queue_replace(fanout->inputs, ticket, &input);
}

static void forward_touch(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    sc_inflow *inflow = &connection->inflow;
    bool move = message->touch.phase == SC_TOUCH_MOVED;
    if (move && merge_move(fanout, inflow->move_ticket, &message->touch)) return;
    sc_input_ticket ticket = push(fanout, connection, message, SC_MAX(message->touch.count, 1));
    inflow->move_ticket = move ? ticket : 0;
    if (ticket) {
        inflow->touches_lost = false;
    } else if (!move && !inflow->touches_lost) {
        /* The batch that is lost may have ended a touch, which would then never end. */
        inflow->touches_lost = true;
        sc_connection_report(fanout, connection, SC_INPUT_TOUCHES_LOST);
    }
}

/* ---- Statuses. A status is never dropped, and the newest takes the place of one that still waits. */

static void forward_status(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    sc_input_ticket *ticket = &connection->inflow.status_ticket;
    sc_input input = input_of(connection, message), held;
    sc_msg_status *status = &input.connection.message.status;
    if ((!status->width || !status->height) && sc_input_queue_peek(fanout->inputs, *ticket, &held)) {
        status->width = held.connection.message.status.width;
        status->height = held.connection.message.status.height;
    }
    if (!sc_input_queue_replace(fanout->inputs, *ticket, &input))
        *ticket = sc_input_queue_push(fanout->inputs, SC_QUOTA_UNLIMITED, &input);
}

void sc_forward_message(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    if (message->type == SC_MSG_TOUCH) {
        forward_touch(fanout, connection, message);
        return;
    }
    connection->inflow.move_ticket = 0; /* A later move must not overtake this message. */
    if (message->type == SC_MSG_STATUS)
        forward_status(fanout, connection, message);
    else
        push(fanout, connection, message, 1);
}
