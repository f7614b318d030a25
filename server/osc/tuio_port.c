/* The ports of sc.tuio, and the trackers that send to them. Each tracker is a client. */
#include "server/api/state.h"

#include <stdio.h>
#include <string.h>

#include "server/osc/tuio.h"
#include "shared/log.h"

enum { MAX_TRACKERS = 16, LEAVE_US = 60 * 1000000, REBIND_US = 1000000 };

typedef struct {
    char name[sizeof(((sc_tuio_frame *)0)->source) + sizeof(sc_endpoint)];
    sc_client_id client;
    sc_tuio_cursors cursors;
    bool heard; /* since the last tick */
    int64_t heard_us;
} tracker;

struct sc_surface {
    sc_control *control;
    uint64_t id; /* letters hold this, since a reload may close the port while they wait */
    sc_surface_desc desc;
    sc_udp_port *port;
    int64_t next_bind_us; /* 0 until a bind has failed */
    SC_ARRAY(tracker) trackers;
};

typedef struct {
    uint64_t surface;
    sc_endpoint from;
    uint8_t packet[];
} letter;

/* ---- Trackers. The scene's callbacks run in here, and may add a surface but not take one away. */

static sc_clients *audience_of(const sc_surface *surface) { return surface->control->desc.clients; }

static void drop_tracker(sc_surface *surface, size_t index) {
    sc_client_id client = surface->trackers.items[index].client;
    surface->trackers.items[index] = surface->trackers.items[--surface->trackers.count];
    sc_clients_remove_local(audience_of(surface), client);
}

static bool make_room(sc_surface *surface) {
    if (surface->trackers.count < MAX_TRACKERS) return true;
    const tracker *all = surface->trackers.items, *idlest = NULL;
    for (const tracker *t = all; t < all + MAX_TRACKERS; t++)
        if (!t->cursors.count && !t->heard && (!idlest || t->heard_us < idlest->heard_us)) idlest = t;
    if (idlest) drop_tracker(surface, (size_t)(idlest - all));
    return idlest != NULL;
}

/* One that gives no name is known by its port too, unless it sends bare messages: a command-line tool does, each from
 * a new port. */
static void name_tracker(tracker *t, const sc_tuio_frame *frame, const sc_endpoint *from, sc_bytes packet) {
    if (frame->source[0])
        snprintf(t->name, sizeof t->name, "%s (%s)", from->host, frame->source);
    else if (sc_osc_is_bundle(packet))
        snprintf(t->name, sizeof t->name, "%s (port %d)", from->host, from->port);
    else
        snprintf(t->name, sizeof t->name, "%s", from->host);
}

static tracker *find_tracker(sc_surface *surface, const sc_tuio_frame *frame, const sc_endpoint *from,
                             sc_bytes packet) {
    tracker wanted = {0};
    name_tracker(&wanted, frame, from, packet);
    for (size_t i = 0; i < surface->trackers.count; i++)
        if (strcmp(surface->trackers.items[i].name, wanted.name) == 0) return &surface->trackers.items[i];
    if (!make_room(surface)) return NULL;
    SC_PUSH(surface->trackers, wanted);
    return &surface->trackers.items[surface->trackers.count - 1];
}

/* One that was kicked joins afresh. */
static bool seat_tracker(sc_surface *surface, tracker *t) {
    if (t->client && sc_clients_touch_local(audience_of(surface), t->client, SC_MOVED, NULL, 0)) return true;
    sc_local_desc place = surface->desc.place;
    place.device = "tuio";
    place.peer = t->name;
    t->cursors = (sc_tuio_cursors){0};
    t->client = sc_clients_add_local(audience_of(surface), &place);
    return t->client != 0;
}

static void take_frame(sc_surface *surface, tracker *t, const sc_tuio_frame *frame) {
    static const sc_phase order[] = {SC_ENDED, SC_MOVED, SC_BEGAN};
    sc_tuio_changes changes;
    t->heard = true;
    if (!seat_tracker(surface, t)) return;
    sc_tuio_apply(&t->cursors, frame, &changes);
    for (const sc_phase *phase = order; phase < order + SC_COUNT(order); phase++)
        if (changes.counts[*phase])
            sc_clients_touch_local(audience_of(surface), t->client, *phase, changes.fingers[*phase],
                                   changes.counts[*phase]);
}

static void open_letter(void *context, void *payload, size_t size, bool apply) {
    sc_control *control = context;
    const letter *l = payload;
    sc_surface *surface = NULL;
    for (size_t i = 0; i < control->surfaces.count; i++)
        if (control->surfaces.items[i]->id == l->surface) surface = control->surfaces.items[i];
    if (!apply || !surface) return;
    sc_bytes packet = {l->packet, size - sizeof *l};
    sc_tuio_frame frame;
    sc_error err;
    if (!sc_tuio_read(packet, &frame, &err)) {
        sc_control_refuse(control, SC_CONTROL_REFUSED_TUIO_MALFORMED, "dropped a malformed TUIO packet from %s: %s",
                          l->from.host, err.message);
        return;
    }
    if (!frame.has_cursors) return;
    control->tuio_frames++;
    tracker *t = find_tracker(surface, &frame, &l->from, packet);
    if (t)
        take_frame(surface, t, &frame);
    else
        sc_control_refuse(control, SC_CONTROL_REFUSED_TUIO_FLOOD, "dropping TUIO from %s: its port has %d trackers",
                          l->from.host, MAX_TRACKERS);
}

/* A finger that is held still sends no `set`, but its tracker goes on sending `alive`. */
static void check_trackers(sc_surface *surface, int64_t now_us) {
    for (size_t i = surface->trackers.count; i-- > 0;) {
        tracker *t = &surface->trackers.items[i];
        if (t->heard) t->heard_us = now_us;
        t->heard = false;
        if ((double)(now_us - t->heard_us) / 1e6 <= surface->desc.stuck_after) continue;
        if (t->cursors.count)
            sc_clients_touch_local(audience_of(surface), t->client, SC_CANCELLED, t->cursors.fingers, t->cursors.count);
        t->cursors.count = 0;
        t->cursors.sequence = 0;
        if (now_us - t->heard_us > LEAVE_US) drop_tracker(surface, i);
    }
}

/* ---- Ports. */

static bool receive(void *context, sc_bytes packet, const sc_endpoint *from) {
    const sc_surface *surface = context;
    sc_control *control = surface->control;
    letter *l = sc_inbox_post(control->desc.inbox, SC_LANE_TUIO, open_letter, control, sizeof *l + packet.size);
    if (!l) {
        sc_control_refuse(control, SC_CONTROL_REFUSED_TUIO_FLOOD, "dropping TUIO from %s: too much in one tick",
                          from->host);
        return false;
    }
    l->surface = surface->id;
    l->from = *from;
    memcpy(l->packet, packet.data, packet.size);
    return true;
}

static void bind_port(sc_surface *surface, int64_t now_us) {
    sc_error err;
    surface->port = sc_udp_listen(surface->control->desc.net, &surface->desc.listen, "TUIO", receive, surface, &err);
    if (surface->port) return;
    if (!surface->next_bind_us) sc_log_error("%s; trying again every second", err.message);
    surface->next_bind_us = now_us + REBIND_US;
}

static void destroy_surface(sc_surface *surface) {
    sc_udp_close(surface->port);
    free(surface->trackers.items);
    free(surface);
}

static sc_surface *create_surface(sc_control *control, const sc_surface_desc *desc) {
    sc_surface *surface = SC_NEW(sc_surface);
    *surface = (sc_surface){control, ++control->last_surface_id, .desc = *desc};
    return surface;
}

void sc_surfaces_add(sc_control *control, const sc_surface_desc *desc) {
    if (!control->desc.net) return;
    sc_surface *surface = create_surface(control, desc);
    SC_PUSH(control->surfaces, surface);
    bind_port(surface, 0);
}

/* The first of the surfaces from `start` on that listens there, or their count. */
static size_t find_port(const sc_control *control, size_t start, const sc_endpoint *listen) {
    for (; start < control->surfaces.count; start++) {
        const sc_endpoint *its = &control->surfaces.items[start]->desc.listen;
        if (its->port == listen->port && strcmp(its->host, listen->host) == 0) break;
    }
    return start;
}

void sc_surfaces_arrange(sc_control *control) {
    if (!control->desc.net) return;
    size_t wanted = control->io->surfaces.count;
    for (size_t i = 0; i < wanted; i++) {
        const sc_surface_desc *desc = &control->io->surfaces.items[i];
        size_t found = find_port(control, i, &desc->listen);
        if (found == control->surfaces.count) SC_PUSH(control->surfaces, create_surface(control, desc));
        sc_surface *surface = control->surfaces.items[found];
        control->surfaces.items[found] = control->surfaces.items[i];
        control->surfaces.items[i] = surface;
        surface->desc = *desc;
        surface->trackers.count = 0; /* a reload ends local clients */
    }
    while (control->surfaces.count > wanted) destroy_surface(control->surfaces.items[--control->surfaces.count]);
    for (size_t i = 0; i < wanted; i++)
        if (!control->surfaces.items[i]->port) bind_port(control->surfaces.items[i], 0);
}

void sc_surfaces_tick(sc_control *control, int64_t now_us) {
    for (size_t i = 0; i < control->surfaces.count; i++) {
        sc_surface *surface = control->surfaces.items[i];
        if (!surface->port && now_us >= surface->next_bind_us) bind_port(surface, now_us);
        sc_udp_tick(surface->port);
        check_trackers(surface, now_us);
    }
}

void sc_surfaces_finish(sc_control *control) {
    for (size_t i = 0; i < control->surfaces.count; i++) destroy_surface(control->surfaces.items[i]);
    free(control->surfaces.items);
}
