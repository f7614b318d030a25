/* Clients with no socket, such as TUIO trackers. */
#include "server/audience/aim.h"
#include "server/audience/state.h"
#include "server/engine/node.h"
#include "shared/limits.h"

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
        int rotate = sc_seating_view(seating, guest).rotate;
        sc_aim at = sc_aim_of(seating, guest);
        sc_finger turned[SC_MAX_FINGERS];
        sc_msg_touch touch = {.phase = (sc_touch_phase)phase, .tick = audience->tick, .fingers = turned};
        while (done < count && touch.count < SC_MAX_FINGERS) turned[touch.count++] = upright(fingers[done++], rotate);
        sc_aim_dispatch(audience, guest, &at, &touch);
    }
    return true;
}

void sc_audience_remove_local(sc_audience *audience, sc_client_id id) {
    sc_guest *guest = sc_guest_find(audience, id);
    if (guest && guest->local) sc_guest_leave(audience, guest);
}
