#include "tests/sim/world.h"

#include "tests/unit/unit.h"

enum { SYSTEM_BUFFER_BYTES = 16 * 1024 }; /* A socket takes this much, and so hides it from the backlog. */

static void push(sim_pipe *pipe, sc_buffer *buffer, int64_t now_us) {
    SC_PUSH(pipe->packets, (sim_packet){buffer, now_us});
    pipe->bytes += buffer->size;
}

static sc_buffer *pop(sim_pipe *pipe) {
    sc_buffer *buffer = pipe->packets.items[pipe->first++].buffer;
    pipe->bytes -= buffer->size;
    return buffer;
}

static bool empty(const sim_pipe *pipe) { return pipe->first == pipe->packets.count; }

static bool arrived(const sim_world *world, const sim_link *link, const sim_pipe *pipe) {
    return !empty(pipe) && pipe->packets.items[pipe->first].sent_us + link->latency_us <= world->now_us;
}

static void discard(sim_pipe *pipe) {
    while (!empty(pipe)) sc_buffer_release(pop(pipe));
}

/* ---- The server's end. */

static sim_link *link_of(void *context, sc_connection_id id) { return ((sim_world *)context)->links.items[id - 1]; }

static size_t port_backlog(void *context, sc_connection_id id) {
    size_t bytes = link_of(context, id)->down.bytes;
    return bytes - SC_MIN(bytes, (size_t)SYSTEM_BUFFER_BYTES);
}

static void port_send(void *context, sc_connection_id id, sc_buffer *buffer) {
    sim_link *link = link_of(context, id);
    if (link->server_closed || link->client_closed) return;
    push(&link->down, sc_buffer_retain(buffer), ((sim_world *)context)->now_us);
}

static void port_flush(void *context) {
    sim_world *world = context;
    for (size_t i = 0; i < world->links.count; i++)
        world->links.items[i]->flushed = world->links.items[i]->down.packets.count;
}

static void port_flush_now(void *context, sc_connection_id id) {
    sim_link *link = link_of(context, id);
    link->flushed = link->down.packets.count;
    link->early_flushes++;
}

static void port_close(void *context, sc_connection_id id, uint16_t code, const char *reason) {
    sim_link *link = link_of(context, id);
    assert_true(reason && *reason);
    link->server_closed = true;
    link->close_code = code;
    link->flushed = link->down.packets.count;
}

static void tell(sim_world *world, sim_link *link, sc_connection_event_type type, sc_bytes message) {
    sc_connection_event event = {type, link->id, world->now_us, link->json, "192.0.2.1", message};
    if (link->relay) {
        event.time_us += link->relay->clock_offset_us;
        sc_uplink_receive_event(link->relay->uplink, &event);
    } else {
        sc_fanout_receive(sc_server_fanout(world->server), &event);
    }
}

static void deliver(sim_world *world, sim_link *link) {
    if (link->relay && world->now_us < link->relay->stopped_until_us) return;
    bool mute = world->now_us < link->mute_until_us;
    while (!link->server_closed && !mute && arrived(world, link, &link->up)) {
        sc_buffer *buffer = pop(&link->up);
        tell(world, link, SC_CONNECTION_MESSAGE, sc_buffer_bytes(buffer));
        sc_buffer_release(buffer);
    }
    if (!link->server_closed && !(link->client_closed && !mute && empty(&link->up))) return;
    link->server_knows = false;
    tell(world, link, SC_CONNECTION_CLOSED, (sc_bytes){0});
}

/* ---- The world. */

void sim_world_start(sim_world *world) {
    for (size_t i = 0; i < sizeof world->desc.secret; i++)
        world->desc.secret[i] = (uint8_t)sc_random_next(&world->random);
    if (world->desc.broker_id) world->desc.broker_id = sc_broker_id(sc_random_next(&world->random));
    sc_error err;
    world->server = sc_server_create(&world->desc, &err);
    if (!world->server) fail_msg("%s", err.message);
}

void sim_world_init(sim_world *world, sc_server_desc desc, int64_t now_us) {
    *world = (sim_world){.desc = desc, .random = {(uint64_t)desc.scene.seed}, .now_us = now_us};
    if (!desc.hz) world->desc.hz = 60;
    world->desc.port = (sc_port){world, port_send, port_flush, port_flush_now, port_backlog, port_close, NULL};
    world->broker.random.state = ~(uint64_t)desc.scene.seed;
    if (desc.broker_id) world->desc.broker = sim_broker_port(&world->broker);
    sim_world_start(world);
}

static void cut_links(sim_world *world, const sim_relay *relay) {
    for (size_t i = 0; i < world->links.count; i++) {
        sim_link *link = world->links.items[i];
        if (link->relay != relay) continue;
        link->server_knows = false;
        link->server_closed = true;
        if (relay)
            discard(&link->down);
        else
            link->deaf_until_us = INT64_MAX;
    }
}

void sim_world_crash(sim_world *world) {
    cut_links(world, NULL);
    bool down = world->broker.down;
    world->broker.down = true;
    sc_server_destroy(world->server);
    world->broker.down = down;
    world->server = NULL;
}

void sim_world_start_relay(sim_world *world, sim_relay *relay) {
    sim_relay_start(&world->broker, relay, world->desc.port);
}

void sim_world_kill_relay(sim_world *world, sim_relay *relay) {
    cut_links(world, relay);
    sim_relay_kill(&world->broker, relay);
}

void sim_world_finish(sim_world *world) {
    sc_server_destroy(world->server);
    sim_broker_finish(&world->broker);
    for (size_t i = 0; i < world->links.count; i++) {
        sim_link *link = world->links.items[i];
        discard(&link->down);
        discard(&link->up);
        free(link->down.packets.items);
        free(link->up.packets.items);
        free(link);
    }
    free(world->links.items);
    sc_buffer_release(world->message);
}

static void pass_to_server(void *context, sc_bytes packet) {
    sim_world *world = context;
    if (world->server) sc_server_receive_packet(world->server, packet, world->now_us);
}

static void run_relays(sim_world *world) {
    for (size_t i = 0; i < SIM_MAX_RELAYS; i++) sim_relay_run(&world->broker.relays[i], world->now_us);
    sim_mailbox_empty(&world->broker.to_server, pass_to_server, world);
}

void sim_world_step(sim_world *world) {
    world->now_us = world->server ? SC_MAX(world->now_us, sc_server_due_us(world->server))
                                  : world->now_us + 1000000 / world->desc.hz;
    for (size_t i = 0; i < world->links.count; i++)
        if (world->links.items[i]->server_knows) deliver(world, world->links.items[i]);
    run_relays(world);
    if (world->server) sc_server_tick(world->server, world->now_us);
    run_relays(world);
}

void sim_world_lua(sim_world *world, const char *source) {
    sc_error err;
    if (!sc_script_run_text(sc_server_show(world->server)->script, "check", source, &err))
        fail_msg("%s\nin: %s", err.message, source);
}

sc_counters *sim_world_counters(const sim_world *world) {
    return sc_clients_counters(sc_server_clients(world->server));
}

/* ---- The client's end. */

sim_link *sim_dial(sim_world *world, bool json) {
    sim_link *link = SC_NEW(sim_link);
    SC_PUSH(world->links, link);
    sim_relay *relay = world->dialled_relay;
    bool up = relay ? relay->uplink != NULL : world->server != NULL;
    *link =
        (sim_link){.id = world->links.count, .json = json, .relay = relay, .server_knows = up, .server_closed = !up};
    if (up) tell(world, link, SC_CONNECTION_OPENED, (sc_bytes){0});
    return link;
}

void sim_send(sim_world *world, sim_link *link, sc_bytes message) {
    if (link->server_knows) push(&link->up, sc_buffer_from(message.data, message.size), world->now_us);
}

static bool readable(const sim_world *world, const sim_link *link) {
    return world->now_us >= link->deaf_until_us && link->down.first < link->flushed &&
           arrived(world, link, &link->down);
}

bool sim_receive(sim_world *world, sim_link *link, sc_bytes *message) {
    if (!readable(world, link)) return false;
    sc_buffer *joined = sc_buffer_reuse(&world->message);
    do {
        sc_buffer *buffer = pop(&link->down);
        sc_buffer_append(joined, buffer->data, buffer->size);
        sc_buffer_release(buffer);
    } while (link->splits && readable(world, link) && sc_random_below(&world->random, 2));
    *message = sc_buffer_bytes(joined);
    return true;
}

bool sim_closed(const sim_world *world, const sim_link *link) {
    return link->server_closed && empty(&link->down) && world->now_us >= link->deaf_until_us;
}

void sim_hang_up(sim_link *link) {
    link->client_closed = true;
    discard(&link->down);
}
