#include "server/fanout/forward.h"

#include "shared/limits.h"
#include "shared/memory.h"

enum {
    MERGED_FINGERS = 10, /* Later moves may add fingers to a move until it has this many. */
    /* The next two count the fingers and other messages of one connection in one tick, less moves that are merged. The
     * first few fit however full the queue is, so a flood from other clients cannot cancel an ordinary touch. */
    GUARANTEED_INPUTS = 16,
    MAX_INPUTS = 4096,
};

/* Returns 0 if there is no room. */
static sc_input_ticket push(const sc_forwarder *forwarder, sc_forwarding *state, const sc_input *input, size_t weight) {
    if (state->counted_tick != forwarder->tick) state->counted = 0;
    state->counted_tick = forwarder->tick;
    state->counted = (uint32_t)SC_MIN(state->counted + weight, (size_t)MAX_INPUTS + 1);
    sc_quota quota = state->counted <= GUARANTEED_INPUTS ? SC_QUOTA_UNLIMITED : SC_QUOTA_CLIENTS;
    sc_input_ticket ticket = state->counted <= MAX_INPUTS ? sc_input_queue_push(forwarder->inputs, quota, input) : 0;
    if (!ticket) forwarder->counters->refusals[SC_CAUSE_QUEUE_FULL]++;
    return ticket;
}

/* An input that is lost may have ended a touch or released a key, so the server must then let go of all of them. */
static void note_outcome(const sc_forwarder *forwarder, sc_forwarding *state, const sc_input *input, bool queued) {
    sc_input lost = {SC_INPUT_TOUCHES_LOST, .connection.id = input->connection.id};
    if (!queued && !state->touches_lost) sc_input_queue_push(forwarder->inputs, SC_QUOTA_UNLIMITED, &lost);
    state->touches_lost = !queued;
}

/* ---- Touches. */

static bool merge_move(sc_input_queue *inputs, sc_input_ticket ticket, const sc_msg_touch *move) {
    sc_input input;
    if (!sc_input_queue_peek(inputs, ticket, &input)) return false;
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
    return sc_input_queue_replace(inputs, ticket, &input);
}

static void forward_touch(const sc_forwarder *forwarder, sc_forwarding *state, const sc_input *input) {
    const sc_msg_touch *touch = &input->connection.message.touch;
    bool move = touch->phase == SC_TOUCH_MOVED;
    if (move && merge_move(forwarder->inputs, state->move_ticket, touch)) return;
    sc_input_ticket ticket = push(forwarder, state, input, SC_MAX(touch->count, 1));
    state->move_ticket = move ? ticket : 0;
    if (ticket || !move) note_outcome(forwarder, state, input, ticket != 0);
}

/* ---- Statuses. A status is never dropped, and the newest takes the place of one that still waits. */

static void forward_status(sc_input_queue *inputs, sc_input_ticket *ticket, sc_input input) {
    sc_input held;
    sc_msg_status *status = &input.connection.message.status;
    if ((!status->width || !status->height) && sc_input_queue_peek(inputs, *ticket, &held)) {
        status->width = held.connection.message.status.width;
        status->height = held.connection.message.status.height;
    }
    if (!sc_input_queue_replace(inputs, *ticket, &input))
        *ticket = sc_input_queue_push(inputs, SC_QUOTA_UNLIMITED, &input);
}

void sc_forward_message(const sc_forwarder *forwarder, sc_forwarding *state, const sc_input *input) {
    sc_message_type type = input->connection.message.type;
    if (type == SC_MSG_TOUCH) {
        forward_touch(forwarder, state, input);
        return;
    }
    state->move_ticket = 0; /* A later move must not overtake this message. */
    if (type == SC_MSG_STATUS)
        forward_status(forwarder->inputs, &state->status_ticket, *input);
    else if (type == SC_MSG_KEYBOARD || type == SC_MSG_GAMEPAD)
        note_outcome(forwarder, state, input, push(forwarder, state, input, 1) != 0);
    else
        push(forwarder, state, input, 1);
}
