/* The audience: connections, the clients behind them, and the streams that they are sent. It lasts for the whole run;
 * what belongs to one run of the scene is in seating.h. It reads no clock and knows sockets only as an sc_port. */
#pragma once

#include "server/audience/counters.h"
#include "server/audience/inbox.h"
#include "server/engine/touch.h"
#include "server/gateway/port.h"

typedef struct sc_audience sc_audience;
typedef struct sc_seating sc_seating;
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
} sc_audience_desc;

/* Copies what the description points to. Until it is attached to a port it can have only local clients. */
sc_audience *sc_audience_create(const sc_audience_desc *desc);
/* Destroy its seatings first. */
void sc_audience_destroy(sc_audience *audience);
void sc_audience_attach(sc_audience *audience, sc_port port);
/* Where the gateway's events go. It may send and flush from inside this call. */
void sc_audience_receive(sc_audience *audience, const sc_connection_event *event);
/* Tells every client that the server is ending, and closes its connection. */
void sc_audience_dismiss(sc_audience *audience);

sc_inbox *sc_audience_inbox(sc_audience *audience);
sc_counters *sc_audience_counters(sc_audience *audience);
/* The address for phones, with the join key; "" until it is set. */
const char *sc_audience_join_url(const sc_audience *audience);
void sc_audience_set_join_url(sc_audience *audience, const char *url);

/* ---- A tick is: sc_engine_begin_tick, take_in, sc_engine_step, send_out, sc_engine_end_tick. */

/* Makes this the show that the clients see, and fires its `join` for each of them. The one before may then be
 * destroyed. Call it between ticks, and once before anything is received. */
void sc_audience_seat(sc_audience *audience, sc_seating *seating);
/* Drains the inbox, and lets go of the clients whose time is up. `due_us` is the time that the tick belongs to. */
void sc_audience_take_in(sc_audience *audience, int64_t due_us);
/* Encodes each watched stage that changed, sends, and flushes the port. It runs none of the scene's code. */
void sc_audience_send_out(sc_audience *audience);

/* ---- For the operator. These may be called at any time, and take effect with the next tick. */

/* The client is told the reason and not to come back, and leaves. False if there is no such client. */
bool sc_audience_kick(sc_audience *audience, sc_client_id id, const char *reason);
/* Flashes the text on one client (`id`), on those of one screen (`screen`), or with neither on every client that has a
 * screen name. A NULL text is the screen's name, or the client's id. Returns how many were told. */
size_t sc_audience_identify(sc_audience *audience, sc_client_id id, const char *screen, const char *text,
                            double seconds);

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
sc_client_id sc_audience_add_local(sc_audience *audience, const sc_local_desc *desc);
/* False if the client is gone. `count` may be 0, to say that it is still there. */
bool sc_audience_touch_local(sc_audience *audience, sc_client_id id, sc_phase phase, const sc_local_finger *fingers,
                             size_t count);
/* Cancels its touches and fires `leave`. Accepts one that is gone. */
void sc_audience_remove_local(sc_audience *audience, sc_client_id id);
