/* A line's touches on their way through the inbox: merging moves, and sharing out the room. */
#include "server/clients/aim.h"
#include "server/clients/state.h"

enum {
    MOVE_ROOM = 10, /* a move's letter has room for at least this many fingers, for later moves to join it */
    /* Of one line in one tick, not counting moves that join an earlier one. The first few fit however full the inbox
     * is, so a flood of other clients' touches cannot cancel an ordinary one. */
    SURE_FINGERS = 16,
    MAX_FINGERS = 4096,
};

typedef struct {
    sc_connection_id line;
    sc_msg_touch touch; /* its `fingers` are below */
    size_t room;
    sc_finger fingers[];
} touch_letter;

static void post(sc_clients *audience, sc_line *line, const sc_msg_touch *touch);

static void apply_touch(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_clients *audience = context;
    touch_letter *letter = payload;
    sc_line *line = sc_line_of_letter(audience, payload, apply);
    if (!line) return;
    sc_msg_touch *touch = &letter->touch;
    touch->fingers = letter->fingers;
    if (line->hello_info) post(audience, line, touch); /* it waits with its hello */
    if (!line->client) return;

    sc_delivery_touched(audience, line, touch->seq);
    if (line->client->hello_info->preview) return;
    /* A JSON client may leave out when it was touched, and then means now. */
    if (line->form == SC_FORM_JSON && !touch->tick) touch->tick = audience->tick;
    sc_aim at;
    if (sc_aim_take(audience, line, touch, &at) || touch->phase != SC_TOUCH_BEGAN)
        sc_aim_dispatch(audience, line->client, &at, touch);
    else
        audience->counters.refusals[SC_CAUSE_MISAIMED_TOUCH] += touch->count;
}

static void cancel_fingers(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_clients *audience = context;
    const sc_line *line = sc_line_of_letter(audience, payload, apply);
    if (line && line->hello_info)
        sc_line_post(audience, line, cancel_fingers); /* it waits with the touches before it */
    if (line && line->client) sc_touches_cancel_client(audience->screen_table->engine, line->client->id);
}

/* NULL if there is no room. */
static touch_letter *new_letter(sc_clients *audience, sc_line *line, size_t count, size_t room) {
    if (line->tally_tick != audience->tick) line->tally = 0;
    line->tally_tick = audience->tick;
    line->tally += SC_MAX(count, 1);
    if (line->tally > MAX_FINGERS) return NULL;
    return sc_inbox_post(audience->inbox, line->tally <= SURE_FINGERS ? SC_LANE_PRESENCE : SC_LANE_TOUCHES, apply_touch,
                         audience, sizeof(touch_letter) + room * sizeof(sc_finger));
}

static void post(sc_clients *audience, sc_line *line, const sc_msg_touch *touch) {
    bool move = touch->phase == SC_TOUCH_MOVED;
    size_t room = move ? SC_MAX(touch->count, MOVE_ROOM) : touch->count;
    touch_letter *letter = new_letter(audience, line, touch->count, room);
    line->move_ticket = letter && move ? sc_inbox_ticket(audience->inbox) : 0;
    if (letter) {
        *letter = (touch_letter){line->id, *touch, room};
        if (touch->count) memcpy(letter->fingers, touch->fingers, touch->count * sizeof(sc_finger));
        line->overflowed = false;
        return;
    }
    /* The batch that is lost may have ended a touch, which would then never end. */
    audience->counters.refusals[SC_CAUSE_INBOX_FULL]++;
    if (move || line->overflowed) return;
    line->overflowed = true;
    sc_line_post(audience, line, cancel_fingers);
}

static size_t place_of(const touch_letter *letter, int64_t finger) {
    size_t i = 0;
    while (i < letter->touch.count && letter->fingers[i].id != finger) i++;
    return i;
}

static bool merge_move(touch_letter *letter, const sc_msg_touch *move) {
    const sc_msg_touch *held = &letter->touch;
    if (held->stream != move->stream || held->overlay != move->overlay || !sc_same_rect(held->rect, move->rect))
        return false;
    size_t count = held->count;
    for (size_t i = 0; i < move->count; i++) count += place_of(letter, move->fingers[i].id) == held->count;
    if (count > letter->room) return false;
    for (size_t i = 0; i < move->count; i++) {
        size_t place = place_of(letter, move->fingers[i].id);
        letter->fingers[place] = move->fingers[i];
        if (place == held->count) letter->touch.count++;
    }
    letter->touch.seq = move->seq;
    letter->touch.tick = move->tick;
    return true;
}

void sc_fingers_receive(sc_clients *audience, sc_line *line, const sc_msg_touch *touch) {
    touch_letter *held = touch->phase == SC_TOUCH_MOVED ? sc_inbox_reopen(audience->inbox, line->move_ticket) : NULL;
    if (!held || !merge_move(held, touch)) post(audience, line, touch);
}
