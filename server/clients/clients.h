/* The clients of a run: who they are, when they join and leave, what they watch and where their touches land. What
 * belongs to one show is in screen_table.h. This folder knows connections only by their ids. */
#pragma once

#include "server/clients/counters.h"
#include "server/engine/touch.h"
#include "shared/limits.h"

typedef struct sc_clients sc_clients;
typedef struct sc_screen_table sc_screen_table;
typedef uint64_t sc_client_id; /* Ids start at 1 and are never reused in a run. 0 means no client. */

typedef struct {
    int hz;
    size_t max_clients;   /* 0 means the default. */
    const char *join_key; /* NULL means that anybody may join. It is copied. */
    uint8_t secret[32];   /* The run's id and the resume tokens are derived from this. */
    /* The next four must outlive the clients. */
    sc_input_queue *inputs;
    const sc_router *router;
    sc_streams *streams;
    sc_counters *counters;
    int64_t (*read_clock_us)(void); /* This times the `join` callbacks. If it is NULL, they take no time. */
    void *context;
    /* Returns whether this is the control token, which admits a preview. If it is NULL, no preview is admitted. */
    bool (*is_control_token)(void *context, const char *token);
} sc_clients_desc;

sc_clients *sc_clients_create(const sc_clients_desc *desc);
/* Destroy the screen tables first, and the streams afterwards. Accepts NULL. */
void sc_clients_destroy(sc_clients *clients);

sc_counters *sc_clients_counters(sc_clients *clients);
/* Returns the address for phones, with the join key. It is "" until it is set. */
const char *sc_clients_join_url(const sc_clients *clients);
void sc_clients_set_join_url(sc_clients *clients, const char *url);

/* Cancels every touch and releases every key and gamepad, before a reload's swap. */
void sc_clients_release_inputs(sc_clients *clients);
/* Makes this the show that the clients see, and fires its `join` for each of them, or for a crowd over the next ticks.
 * The show before may then be destroyed. Call this between ticks, and once before the first. */
void sc_clients_set_show(sc_clients *clients, sc_screen_table *screen_table);

/* ---- A tick makes these calls in this order. All but the last run the scene's callbacks. */

/* Admits connections that have been waiting. `due_us` is the time that the tick belongs to. */
void sc_clients_begin_tick(sc_clients *clients, int64_t due_us);
/* Applies an input that comes from a connection or concerns a client. */
void sc_clients_apply(sc_clients *clients, const sc_input *input);
/* Makes clients leave whose grace time has run out. A crowd of them leaves over several ticks. */
void sc_clients_expire(sc_clients *clients);
/* After the engine has stepped, works out what each client is to see, and tells fanout what has changed. */
void sc_clients_update_views(sc_clients *clients);

/* ---- For the operator. These may be called at any time. */

/* Tells the client the reason and not to come back. It leaves in the next tick. Returns false if there is no such
 * client. */
bool sc_clients_kick(sc_clients *clients, sc_client_id id, const char *reason);
/* Has every viewer show the text over its picture, until this is called again. NULL takes the text away. */
void sc_clients_set_notice(sc_clients *clients, const char *notice);
/* Flashes the text on one client (`id`), on those of one screen (`screen`), or with neither on every client that has a
 * screen name. A NULL text stands for the screen's name, or the client's id. Returns how many clients were told. */
size_t sc_clients_identify(sc_clients *clients, sc_client_id id, const char *screen, const char *text, double seconds);

/* ---- A local client has no connection and is sent nothing: a TUIO tracker is one. These functions run the scene's
 * callbacks, so call them while an input is applied. A reload, a kick or the removal of its stage ends a local
 * client. */

typedef struct {
    const char *device, *peer; /* A tracker has "tuio", and its address or source name. */
    sc_node_id stage;          /* This is the stage's root. None means the main stage. */
    sc_rect rect;              /* Its surface covers this rectangle. With no width, it covers the whole stage. */
    int rotate;                /* The picture is turned this far clockwise on its surface: 0, 90, 180 or 270. */
} sc_local_desc;

typedef struct {
    int64_t finger;
    double x, y; /* These are fractions of the surface, from its top left. */
} sc_local_finger;

/* Fires `join`. Returns 0 if the server is full or the stage is gone. */
sc_client_id sc_clients_add_local(sc_clients *clients, const sc_local_desc *desc);
/* Returns false if the client is gone. `count` may be 0, to say that the client is still there. */
bool sc_clients_touch_local(sc_clients *clients, sc_client_id id, sc_phase phase, const sc_local_finger *fingers,
                            size_t count);
/* Cancels the client's touches and fires `leave`. Accepts a client that is gone. */
void sc_clients_remove_local(sc_clients *clients, sc_client_id id);
