#include <math.h>

#include "server/audience/state.h"
#include "server/engine/node.h"
#include "shared/limits.h"

enum {
    MOVE_ROOM = 10,    /* a move's letter has room for at least this many fingers, for later moves to join it */
    VIEW_MEMORY_S = 1, /* beyond the view's own delay */
    MAX_PAST_RECTS = 256,
    /* Of one line in one tick, not counting moves that join an earlier one. The first few fit however full the inbox
     * is, so a flood of other clients' touches cannot cancel an ordinary one. */
    SURE_FINGERS = 16,
    MAX_FINGERS = 4096,
};

/* How far outside its picture a drag is followed, in pictures. */
static const double DRAG_REACH = 1;

typedef struct {
    sc_connection_id line;
    sc_msg_touch touch; /* its `fingers` are below */
    size_t room;
    sc_finger fingers[];
} touch_letter;

/* What a batch is mapped through. */
typedef struct {
    sc_node_id layers[SC_LAYER_COUNT];
    sc_point picture;
    sc_rect rect;
} aim;

/* ---- From the picture to the stages. */

static sc_contact map_finger(const sc_engine *engine, const aim *at, sc_finger finger) {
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

static void dispatch(sc_audience *audience, const sc_guest *guest, const aim *at, const sc_msg_touch *touch) {
    sc_engine *engine = audience->seating->engine;
    sc_contact contacts[SC_MAX_FINGERS];
    sc_touch_batch batch = {.client = guest->id,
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
static uint64_t view_memory(const sc_audience *audience, const sc_line *line) {
    return (uint64_t)((VIEW_MEMORY_S + line->view.delay_s) * audience->hz);
}

void sc_fingers_remember_view(const sc_audience *audience, sc_line *line) {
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

static bool was_given(const sc_audience *audience, const sc_line *line, sc_rect claimed) {
    sc_view view = line->view;
    for (size_t i = line->past_rects.count;; i--) {
        if (covers(sc_seating_rect(audience->seating, view), claimed)) return true;
        if (!i || line->past_rects.items[i - 1].until_tick < audience->tick) return false;
        view.rect = line->past_rects.items[i - 1].rect;
    }
}

/* Whether the line may not have shown its overlay yet. Later, saying that it has none is no way past one. */
static bool overlay_on_its_way(const sc_audience *audience, const sc_line *line) {
    const sc_feed *feed = &line->feeds[SC_OVERLAY];
    return !feed->stream || audience->tick <= feed->tuned_tick + view_memory(audience, line);
}

/* Fills in where the touch lands, and says whether a touch may begin there. */
static bool take_aim(const sc_audience *audience, const sc_line *line, sc_msg_touch *touch, aim *at) {
    const sc_seating *seating = audience->seating;
    const sc_guest *guest = line->guest;
    sc_view view = sc_seating_view(seating, guest);
    *at = (aim){{guest->seat.overlay, view.stage}, sc_seating_picture(seating, guest), sc_seating_rect(seating, view)};

    /* A JSON client may leave out what it was showing, and then means whatever it has now. */
    bool json = line->form == SC_FORM_JSON;
    if (json && !touch->tick) touch->tick = audience->tick;
    if (json && !touch->stream && !touch->overlay) return true;

    if (touch->stream) {
        if (touch->stream != sc_feed_stream_id(&line->feeds[SC_SURFACE]) ||
            !sc_node_id_equal(view.stage, line->view.stage))
            return false;
        sc_rect claimed = json && !(touch->rect.width > 0)
                              ? at->rect
                              : sc_seating_rect(seating, (sc_view){.stage = view.stage, .rect = touch->rect});
        if (SC_MIN(claimed.width, claimed.height) < SC_MIN_VIEW_SIDE) return false; /* its scale could overflow */
        if (!covers(at->rect, claimed) && !was_given(audience, line, claimed)) return false;
        at->rect = claimed;
        if (!guest->width || !guest->height) at->picture = (sc_point){claimed.width, claimed.height};
    }
    if (touch->phase != SC_TOUCH_BEGAN) return true;
    if (!touch->stream) at->layers[SC_SURFACE] = SC_NO_NODE;
    if (!touch->overlay && overlay_on_its_way(audience, line)) at->layers[SC_OVERLAY] = SC_NO_NODE;
    return !touch->overlay || touch->overlay == sc_feed_stream_id(&line->feeds[SC_OVERLAY]);
}

/* ---- Through the inbox. */

static void post(sc_audience *audience, sc_line *line, const sc_msg_touch *touch);

static void apply_touch(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_audience *audience = context;
    touch_letter *letter = payload;
    sc_line *line = apply ? sc_line_find(audience, letter->line) : NULL;
    if (!line) return;
    sc_msg_touch *touch = &letter->touch;
    touch->fingers = letter->fingers;
    if (line->papers) post(audience, line, touch); /* it waits with its hello */
    if (!line->guest) return;

    sc_delivery_touched(audience, line, touch->seq);
    if (line->guest->papers->preview) return;
    aim at;
    if (take_aim(audience, line, touch, &at) || touch->phase != SC_TOUCH_BEGAN)
        dispatch(audience, line->guest, &at, touch);
    else
        audience->counters.refusals[SC_CAUSE_MISAIMED_TOUCH] += touch->count;
}

static void cancel_fingers(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_audience *audience = context;
    const sc_line *line = apply ? sc_line_find(audience, *(sc_connection_id *)payload) : NULL;
    if (line && line->papers) sc_line_post(audience, line, cancel_fingers); /* it waits with the touches before it */
    if (line && line->guest) sc_touches_cancel_client(audience->seating->engine, line->guest->id);
}

/* NULL if there is no room. */
static touch_letter *new_letter(sc_audience *audience, sc_line *line, size_t count, size_t room) {
    if (line->tally_tick != audience->tick) line->tally = 0;
    line->tally_tick = audience->tick;
    line->tally += SC_MAX(count, 1);
    if (line->tally > MAX_FINGERS) return NULL;
    return sc_inbox_post(audience->inbox, line->tally <= SURE_FINGERS ? SC_LANE_PRESENCE : SC_LANE_TOUCHES, apply_touch,
                         audience, sizeof(touch_letter) + room * sizeof(sc_finger));
}

static void post(sc_audience *audience, sc_line *line, const sc_msg_touch *touch) {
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
    if (held->stream != move->stream || held->overlay != move->overlay || !covers(held->rect, move->rect) ||
        !covers(move->rect, held->rect))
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

void sc_fingers_receive(sc_audience *audience, sc_line *line, const sc_msg_touch *touch) {
    touch_letter *held = touch->phase == SC_TOUCH_MOVED ? sc_inbox_reopen(audience->inbox, line->move_ticket) : NULL;
    if (!held || !merge_move(held, touch)) post(audience, line, touch);
}

/* ---- Local clients. */

sc_client_id sc_audience_add_local(sc_audience *audience, const sc_local_desc *desc) {
    sc_engine *engine = audience->seating->engine;
    sc_node_id stage = desc->stage.index ? desc->stage : engine->main->root;
    if (!sc_engine_node(engine, stage)) return 0;
    if (!sc_guests_make_room(audience)) {
        audience->counters.refusals[SC_CAUSE_FULL]++;
        return 0;
    }
    sc_guest *guest = sc_guest_create(audience, sc_papers_create(&(sc_msg_hello){.device = desc->device}, desc->peer));
    guest->local = true;
    sc_seating_watch(audience->seating, guest, stage, desc->rect, desc->rotate);
    sc_guest_join(audience, guest);
    return guest->id;
}

/* A viewer undoes its own rotation, but a tracker knows nothing of it. */
static sc_finger upright(sc_local_finger finger, int rotate) {
    switch (rotate) {
    case 90: return (sc_finger){finger.finger, finger.y, 1 - finger.x};
    case 180: return (sc_finger){finger.finger, 1 - finger.x, 1 - finger.y};
    case 270: return (sc_finger){finger.finger, 1 - finger.y, finger.x};
    default: return (sc_finger){finger.finger, finger.x, finger.y};
    }
}

bool sc_audience_touch_local(sc_audience *audience, sc_client_id id, sc_phase phase, const sc_local_finger *fingers,
                             size_t count) {
    const sc_seating *seating = audience->seating;
    sc_guest *guest = sc_guest_find(audience, id);
    if (!guest || !guest->local || guest->leaving) return false;
    if (guest->seat.stage.index && !sc_engine_node(seating->engine, guest->seat.stage)) {
        sc_guest_leave(audience, guest);
        return false;
    }
    guest->heard_us = audience->due_us;
    for (size_t done = 0; done < count;) {
        sc_view view = sc_seating_view(seating, guest);
        aim at = {
            {guest->seat.overlay, view.stage}, sc_seating_picture(seating, guest), sc_seating_rect(seating, view)};
        sc_finger turned[SC_MAX_FINGERS];
        sc_msg_touch touch = {.phase = (sc_touch_phase)phase, .tick = audience->tick, .fingers = turned};
        while (done < count && touch.count < SC_MAX_FINGERS)
            turned[touch.count++] = upright(fingers[done++], view.rotate);
        dispatch(audience, guest, &at, &touch);
    }
    return true;
}

void sc_audience_remove_local(sc_audience *audience, sc_client_id id) {
    sc_guest *guest = sc_guest_find(audience, id);
    if (guest && guest->local) sc_guest_leave(audience, guest);
}
