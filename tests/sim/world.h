/* The real server on a fake clock and a fake network. Nothing in it is left to chance but by the seed. */
#pragma once

#include "server/app/server.h"
#include "tests/sim/broker.h"

typedef struct {
    sc_buffer *buffer;
    int64_t sent_us;
} sim_packet;

typedef struct {
    SC_ARRAY(sim_packet) packets;
    size_t first, bytes;
} sim_pipe;

/* A link is one connection. It lasts as long as its world. */
typedef struct {
    sc_connection_id id;
    bool json;
    sim_relay *relay; /* NULL means that the link goes straight to the server. */
    int64_t latency_us;
    int64_t deaf_until_us, mute_until_us; /* Until these times, nothing reaches the client or the server. */
    bool splits;                          /* Messages are joined and parted at random. */

    sim_pipe down, up;
    size_t flushed;       /* This many of down.packets have been written. */
    size_t early_flushes; /* The link was written to ahead of its turn this many times. */
    bool server_knows, server_closed, client_closed;
    uint16_t close_code;
} sim_link;

typedef struct {
    sc_server_desc desc;
    sc_server *server; /* This is NULL while the server is down. */
    sc_random random;
    int64_t now_us;
    SC_ARRAY(sim_link *) links;
    sc_buffer *message;
    sim_broker broker;
    sim_relay *dialled_relay; /* New links go to this relay, or to the server if it is NULL. */
} sim_world;

/* Starts the server. `desc` needs only a scene, and for relays a `broker_id`. */
void sim_world_init(sim_world *world, sc_server_desc desc, int64_t now_us);
void sim_world_finish(sim_world *world);
/* Stops the server as a power cut would: no client is told. */
void sim_world_crash(sim_world *world);
/* Starts a new run, with another secret. */
void sim_world_start(sim_world *world);
/* Starts a relay that is down. It serves after a few steps. */
void sim_world_start_relay(sim_world *world, sim_relay *relay);
/* Kills a relay. Its clients see their connections close, and the server is not told. */
void sim_world_kill_relay(sim_world *world, sim_relay *relay);
/* Moves the clock to the next tick, delivers what clients have sent, and runs the tick. */
void sim_world_step(sim_world *world);
/* Runs Lua in the scene's state, and fails the test if it raises an error. */
void sim_world_lua(sim_world *world, const char *source);
sc_counters *sim_world_counters(const sim_world *world);

/* ---- The client's end. */

sim_link *sim_dial(sim_world *world, bool json);
void sim_send(sim_world *world, sim_link *link, sc_bytes message);
/* Gives the next WebSocket message that has arrived, good until the next call. */
bool sim_receive(sim_world *world, sim_link *link, sc_bytes *message);
/* Returns whether the server's close has arrived. */
bool sim_closed(const sim_world *world, const sim_link *link);
void sim_hang_up(sim_link *link);
