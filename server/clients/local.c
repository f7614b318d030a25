/* Local clients, such as TUIO trackers, have no connection. */
#include "server/clients/lifetime.h"
#include "server/clients/state.h"
#include "server/clients/touch_mapping.h"
#include "server/engine/node.h"
#include "shared/limits.h"

sc_client_id sc_clients_add_local(sc_clients *clients, const sc_local_desc *desc) {
    sc_engine *engine = clients->screen_table->engine;
    sc_node_id stage = desc->stage.index ? desc->stage : engine->main->root;
    if (!sc_engine_node(engine, stage)) return 0;
    if (!sc_clients_make_room(clients, desc->peer)) {
        sc_clients_count_refusals(clients, SC_CAUSE_FULL, 1);
        return 0;
    }
    sc_client *client =
        sc_client_create(clients, sc_hello_info_create(&(sc_msg_hello){.device = desc->device}, desc->peer));
    client->local = true;
    sc_places_take(&clients->table.places, client, NULL);
    clients->table.present_count++;
    sc_screen_table_watch(clients->screen_table, client, stage, desc->rect, desc->rotate);
    sc_client_join(clients, client);
    return client->id;
}

/* A viewer undoes its own rotation, but a tracker knows nothing of rotation. */
static sc_finger upright(sc_local_finger finger, int rotate) {
    switch (rotate) {
    case 90: return (sc_finger){finger.finger, finger.y, 1 - finger.x};
    case 180: return (sc_finger){finger.finger, 1 - finger.x, 1 - finger.y};
    case 270: return (sc_finger){finger.finger, 1 - finger.y, finger.x};
    default: return (sc_finger){finger.finger, finger.x, finger.y};
    }
}

bool sc_clients_touch_local(sc_clients *clients, sc_client_id id, sc_phase phase, const sc_local_finger *fingers,
                            size_t count) {
    const sc_screen_table *screen_table = clients->screen_table;
    sc_client *client = sc_client_find(clients, id);
    if (!client || !client->local || client->leaving) return false;
    if (client->assignment.stage.index && !sc_engine_node(screen_table->engine, client->assignment.stage)) {
        sc_client_leave(clients, client);
        return false;
    }
    client->health.heard_us = clients->due_us;
    for (size_t done = 0; done < count;) {
        int rotate = sc_screen_table_view(screen_table, client).rotate;
        sc_finger turned[SC_MAX_FINGERS];
        sc_msg_touch touch = {.phase = (sc_touch_phase)phase, .tick = sc_clients_tick(clients), .fingers = turned};
        while (done < count && touch.count < SC_MAX_FINGERS) turned[touch.count++] = upright(fingers[done++], rotate);
        sc_touch_mapping_dispatch_local(clients, client, &touch);
    }
    return true;
}

void sc_clients_remove_local(sc_clients *clients, sc_client_id id) {
    sc_client *client = sc_client_find(clients, id);
    if (client && client->local) sc_client_leave(clients, client);
}
