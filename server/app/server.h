/* The server ties its modules together with one tick. It is handed the time and a port, so the simulation and the
 * benchmarks run the code that ships. */
#pragma once

#include "server/app/show.h"

typedef struct sc_server sc_server;

typedef enum { SC_RELOAD_STARTS, SC_RELOAD_SWAPPED } sc_reload_step;

/* Everything that the description points to must outlive the server. */
typedef struct {
    sc_scene scene;
    int hz;
    uint64_t first_tick;
    size_t max_clients; /* 0 means the default. */
    const char *join_key, *join_url;
    uint8_t secret[32];
    const char *state_folder, *token_file, *editor_token_file;
    sc_osc_options osc;
    bool shows_errors; /* Viewers are shown the script's errors, and a scene that fails to load starts empty. */
    sc_net *net;       /* If this is NULL, no socket is opened, and clients can come only through `port`. */
    sc_port port;
    sc_broker_port broker;
    uint64_t broker_id; /* This comes from sc_broker_id. 0 means that the server has no broker, and so no relays. */
    int64_t (*read_clock_us)(void); /* This times each tick. If it is NULL, ticks take no time. */
    void *context;
    void (*on_file)(void *context, const char *path); /* This hears of each file that a show tries to read. */
    void (*on_reload)(void *context, sc_reload_step step);
} sc_server_desc;

/* Loads the scene. If that fails, the error names the file and the line. */
sc_server *sc_server_create(const sc_server_desc *desc, sc_error *err);
/* Says goodbye to the clients. Accepts NULL. */
void sc_server_destroy(sc_server *server);

/* Returns when the next tick is due. The first tick is due at once, and sets the schedule. */
int64_t sc_server_due_us(const sc_server *server);
/* Runs the next tick. Call it once that is due, however late: it catches up a little, and gives up the rest. */
void sc_server_tick(sc_server *server, int64_t now_us);
/* Takes a packet from the broker, between ticks. */
void sc_server_receive_packet(sc_server *server, sc_bytes packet, int64_t now_us);
/* Posts an SC_INPUT_RELOAD, which makes the server reload after its next tick. */
void sc_server_request_reload(sc_server *server);
/* Runs the scene afresh and swaps it in, or logs why not and changes nothing. Call it between ticks. `err` may be
 * NULL. */
bool sc_server_reload(sc_server *server, sc_error *err);

sc_fanout *sc_server_fanout(const sc_server *server);
/* Returns NULL if the server has no broker. */
sc_hub *sc_server_hub(const sc_server *server);
sc_clients *sc_server_clients(const sc_server *server);
/* The show is good until the next reload. */
sc_show *sc_server_show(const sc_server *server);
