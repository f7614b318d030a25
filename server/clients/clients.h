/* The audience: connections, the clients behind them, and the streams that they are sent. It lasts for the whole run;
 * what belongs to one run of the scene is in seating.h. It reads no clock and knows sockets only as an sc_port. */
#pragma once

#include "server/clients/counters.h"
#include "server/clients/inbox.h"
#include "server/engine/touch.h"
#include "server/net/port.h"

typedef struct sc_clients sc_clients;
typedef struct sc_screen_table sc_screen_table;
typedef uint64_t sc_client_id; /* from 1, never reused in a run; 0: none */

enum { SC_DEFAULT_MAX_CLIENTS = 10000 };

typedef struct {
    int hz;
    size_t max_clients;   /* 0: the default */
    const char *join_key; /* NULL: anybody may join */
    uint8_t secret[32];   /* the run's id and the resume tokens are derived from it */
    void *context;
    /* Whether this is the control token, which admits a preview. NULL: none is admitted. */
    bool (*is_control_token)(void *context, const char *token);
} sc_clients_desc;

/* Copies what the description points to. Until it is attached to a port it can have only local clients. */
sc_clients *sc_clients_create(const sc_clients_desc *desc);
/* Destroy its seatings first. */
void sc_clients_destroy(sc_clients *audience);
void sc_clients_attach(sc_clients *audience, sc_port port);
/* Where the gateway's events go. It may send and flush from inside this call. */
void sc_clients_receive(sc_clients *audience, const sc_connection_event *event);
/* Tells every client that the server is ending, and closes its connection. */
void sc_clients_dismiss(sc_clients *audience);

sc_inbox *sc_clients_inbox(sc_clients *audience);
sc_counters *sc_clients_counters(sc_clients *audience);
/* The address for phones, with the join key; "" until it is set. */
const char *sc_clients_join_url(const sc_clients *audience);
void sc_clients_set_join_url(sc_clients *audience, const char *url);

/* ---- A tick is: sc_engine_begin_tick, take_in, sc_engine_step, send_out, sc_engine_end_tick. */

/* Makes this the show that the clients see, and fires its `join` for each of them. The one before may then be
 * destroyed. Call it between ticks, and once before anything is received. */
void sc_clients_seat(sc_clients *audience, sc_screen_table *screen_table);
/* Drains the inbox, and lets go of the clients whose time is up. `due_us` is the time that the tick belongs to. */
void sc_clients_take_in(sc_clients *audience, int64_t due_us);
/* Encodes each watched stage that changed, sends, and flushes the port. It runs none of the scene's code. */
void sc_clients_send_out(sc_clients *audience);

/* ---- For the operator. These may be called at any time, and take effect with the next tick. */

/* The client is told the reason and not to come back, and leaves. False if there is no such client. */
bool sc_clients_kick(sc_clients *audience, sc_client_id id, const char *reason);
/* Flashes the text on one client (`id`), on those of one screen (`screen`), or with neither on every client that has a
 * screen name. A NULL text is the screen's name, or the client's id. Returns how many were told. */
size_t sc_clients_identify(sc_clients *audience, sc_client_id id, const char *screen, const char *text, double seconds);

/* ---- Local clients have no socket and are sent nothing: a TUIO tracker is one. These run the scene's callbacks, so
 * call them from a handler of the inbox. A reload, a kick or the removal of its stage ends a local client. */

typedef struct {
    const char *device, *peer; /* "tuio", and its address or source name */
    sc_node_id stage;          /* the root; none: the main stage */
    sc_rect rect;              /* what its surface covers; with no width, the whole stage */
    int rotate;                /* how far the picture is turned on its surface, clockwise: 0, 90, 180 or 270 */
} sc_local_desc;

typedef struct {
    int64_t finger;
    double x, y; /* fractions of the surface, from its top left */
} sc_local_finger;

/* Fires `join`. 0 if the server is full or the stage is gone. */
sc_client_id sc_clients_add_local(sc_clients *audience, const sc_local_desc *desc);
/* False if the client is gone. `count` may be 0, to say that it is still there. */
bool sc_clients_touch_local(sc_clients *audience, sc_client_id id, sc_phase phase, const sc_local_finger *fingers,
                            size_t count);
/* Cancels its touches and fires `leave`. Accepts one that is gone. */
void sc_clients_remove_local(sc_clients *audience, sc_client_id id);
