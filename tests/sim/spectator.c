#include "tests/sim/spectator.h"

#include <math.h>
#include <string.h>

#include "server/clients/screen_table.h"

static void read_link(sim_world *world, sim_spectator *spectator, int64_t now_us) {
    for (sc_bytes message; sim_receive(world, spectator->link, &message);) {
        sc_session_receive(spectator->session, message, now_us);
        if (sc_random_below(&world->random, 16)) continue;
        sc_session_receive(spectator->session, (sc_bytes){0}, now_us); /* Part of the next message has come. */
        spectator->showing = sc_session_advance(spectator->session, now_us);
    }
    if (sim_closed(world, spectator->link)) sim_spectator_cut(world, spectator, 0);
}

void sim_spectator_step(sim_world *world, sim_spectator *spectator) {
    sc_session *session = spectator->session;
    int64_t now_us = sim_spectator_now(world, spectator);
    if (spectator->link) read_link(world, spectator, now_us);
    spectator->showing = sc_session_advance(session, now_us);
    for (sc_session_order order; (order = sc_session_poll(session, now_us)) != SC_SESSION_CARRY_ON;) {
        if (spectator->link) sim_hang_up(spectator->link);
        spectator->link = NULL;
        if (order != SC_SESSION_DIAL) continue;
        spectator->link = sim_dial(world, false);
        spectator->link->latency_us = spectator->latency_us;
        spectator->link->splits = true;
        if (spectator->link->server_knows) sc_session_opened(session, now_us);
    }
    sc_bytes output = sc_session_take_output(session);
    if (output.size && spectator->link) sim_send(world, spectator->link, output);
}

void sim_spectator_cut(sim_world *world, sim_spectator *spectator, int64_t unnoticed_us) {
    if (!spectator->link) return;
    spectator->link->mute_until_us = world->now_us + unnoticed_us;
    sim_hang_up(spectator->link);
    spectator->link = NULL;
    sc_session_closed(spectator->session, "cut", sim_spectator_now(world, spectator));
}

/* ---- Comparing, without the state hash, so that a fault in that cannot hide another. */

static bool same_name(const char *a, const char *b) { return !strcmp(a ? a : "", b ? b : ""); }

static bool same_node(sc_node_table *truth, sc_node_table *copy, uint32_t slot, sc_error *err) {
    const sc_slot *a = &truth->slots[slot], *b = &copy->slots[slot];
    if (a->kind != b->kind || a->flags != b->flags || a->frame != b->frame || (slot && a->parent != b->parent) ||
        !same_name(sc_node_table_name(truth, slot), sc_node_table_name(copy, slot)) ||
        !sc_node_table_content(truth, slot) != !sc_node_table_content(copy, slot))
        return sc_fail(err, "slot %u differs", slot);
    for (int channel = 0; channel < SC_CHANNEL_COUNT; channel++) {
        double wanted = sc_node_table_get(truth, slot, channel), got = sc_node_table_get(copy, slot, channel);
        if (fabs(wanted - got) > 1 / sc_channels[channel].units)
            return sc_fail(err, "slot %u has %s %.6f, not %.6f", slot, sc_channels[channel].name, got, wanted);
    }
    return true;
}

static bool same_stage(const sc_engine *engine, sc_node_id root, sc_mirror *mirror, sc_error *err) {
    const sc_node *node = sc_engine_node(engine, root);
    if (!node || !mirror) return (!node && !mirror) || sc_fail(err, "it is %s", node ? "missing" : "one too many");
    sc_node_table *truth = &node->stage->table, *copy = sc_mirror_table(mirror);
    if (truth->count != copy->count) return sc_fail(err, "%u nodes, not %u", copy->count, truth->count);
    uint32_t other = SC_ROOT;
    SC_EACH_UNDER(slot, truth, SC_ROOT) {
        if (slot != other) return sc_fail(err, "slot %u comes in the place of %u", other, slot);
        if (!same_node(truth, copy, slot, err)) return false;
        other = sc_node_table_walk(copy, SC_ROOT, other, true);
    }
    return true;
}

bool sim_spectator_agrees(const sim_world *world, const sim_spectator *spectator, sc_error *err) {
    const sc_show *show = sc_server_show(world->server);
    const sc_session_info *info = sc_session_about(spectator->session);
    const sc_client *client = sc_screen_table_find(show->screen_table, info->client_id);
    if (info->phase != SC_SESSION_ONLINE || !client || client->away) return sc_fail(err, "offline: %s", info->reason);
    if (!sc_client_ready(sc_server_clients(world->server), client)) return sc_fail(err, "it is not ready");

    const sc_showing *showing = spectator->showing;
    sc_view view = sc_screen_table_view(show->screen_table, client);
    if (!same_stage(show->engine, view.stage, showing->stage.mirror, err)) return sc_fail_within(err, "its stage");
    if (!same_stage(show->engine, client->assignment.overlay, showing->overlay.mirror, err))
        return sc_fail_within(err, "its overlay");
    sc_rect rect = sc_screen_table_rect(show->screen_table, view);
    return (rect.x == showing->rect.x && rect.width == showing->rect.width && view.rotate == showing->rotate) ||
           sc_fail(err, "its view differs");
}
