/* A client as the server knows it, from `join` to `leave`, through any number of connections. */
#pragma once

#include <uthash.h>

#include "server/clients/clients.h"
#include "server/clients/hello_info.h"
#include "server/clients/places.h"

typedef struct sc_client sc_client;

/* An assignment is what the current show has made of a client. A reload clears it. */
typedef struct {
    bool joined;   /* The scene has heard of the client. */
    bool assigned; /* The scene chose the client's screen, which is `screen`. */
    bool directed; /* The scene chose what the client watches, which is `stage`, `rect` and `rotate`. */
    bool updated;  /* The client's view has been worked out since it joined, and its stage was then `last_stage`. */
    int rotate;
    uint32_t rate; /* The scene has the client written to this many times a second, or has not said if 0. */
    char *screen;
    sc_node_id stage, overlay, last_stage;
    sc_rect rect;
} sc_assignment;

/* How a client is doing, mostly by its own account. */
typedef struct {
    int64_t heard_us; /* For a connected client, use sc_client_heard_us. */
    double rtt_s, fps;
    uint32_t asset_errors, desyncs, skips;
} sc_client_health;

struct sc_client {
    sc_client_id id;
    sc_hello_info *hello_info;
    struct sc_client_connection *connection; /* This is NULL for a client that is away or local. */
    uint32_t width, height;
    char uid[SC_UID_SIZE];
    double density;                /* Its picture has this many pixels to a CSS pixel. */
    bool hidden;                   /* It last said that nobody can see it. */
    struct sc_held_controls *held; /* This is NULL until it presses a key or uses a gamepad. */
    struct sc_question *question;  /* This is NULL unless a question is open. */
    bool was_asked;                /* Its viewer may be showing a question that has since been closed. */
    uint32_t asks_after_leaving;
    sc_assignment assignment;
    sc_place place;
    bool local, away, leaving, left;
    bool must_rejoin; /* The show has changed, and the client waits for its turn to join the new one. */
    uint32_t references;

    uint64_t oldest_token, newest_token; /* The tokens with these serial numbers, and those between, resume it. */
    int64_t last_opened_us;              /* Its newest connection was opened at this time. */
    uint64_t away_tick;
    int64_t joined_us;
    sc_client_health health;

    UT_hash_handle hh;
    sc_client *away_prev, *away_next, *dirty_prev, *dirty_next, *named_prev, *named_next;
};

/* A client stays readable after it has left for as long as somebody holds it, as a script may. */
sc_client *sc_client_retain(sc_client *client);
void sc_client_release(sc_client *client);

static inline bool sc_client_has_feature(const sc_client *client, sc_feature_set feature) {
    return client->hello_info->features & feature;
}
/* Returns NULL if the client has no screen name. */
const char *sc_client_screen(const sc_client *client);
/* Returns whether the client holds every asset that its stages use or that the scene preloads. */
bool sc_client_ready(const sc_clients *clients, const sc_client *client);
/* Queues a message for the client. Returns false if it has no connection. */
bool sc_client_send(sc_clients *clients, const sc_client *client, const sc_message *message);
int64_t sc_client_heard_us(const sc_clients *clients, const sc_client *client);

/* ---- The rest is for this folder. */

/* A client that was kicked while it was away is told so when it tries to resume. */
typedef struct {
    sc_client_id id;
    uint64_t until_tick;
    UT_hash_handle hh;
    char reason[];
} sc_unheard_kick;

typedef struct {
    sc_client *by_id;
    sc_places places;
    sc_unheard_kick *unheard_kicks; /* The oldest is first. */
    sc_client *away;                /* These clients are away, longest first. */
    sc_client *dirty;               /* The views of these clients may have changed in this tick. */
    sc_client *named; /* These are the clients that have a screen name, and the previews: few, even in a crowd. */
    sc_client *next_to_rejoin; /* No client before this one, in order of id, must still rejoin. */
    sc_client_id last_id;
    size_t preview_count;
    size_t present_count; /* This counts the connected and the local clients, without previews. */
} sc_client_table;

/* Takes over the hello info. The scene does not know the client before sc_client_join. */
sc_client *sc_client_create(sc_clients *clients, sc_hello_info *hello_info);
/* Takes the client out of the table, and tells the scene nothing. */
void sc_client_remove(sc_clients *clients, sc_client *client);
sc_client *sc_client_find(const sc_clients *clients, sc_client_id id);
/* Has the client's view worked out again at the end of this tick. */
void sc_client_mark_dirty(sc_clients *clients, sc_client *client);
/* Takes the first client off the dirty list, or returns NULL. */
sc_client *sc_client_take_dirty(sc_clients *clients);
/* Call this when the client's screen name may have changed. */
void sc_client_index_name(sc_clients *clients, sc_client *client);
/* Queues an input that has only the client's id, so that its callbacks do not run inside another callback. */
void sc_client_defer(sc_clients *clients, const sc_client *client, sc_input_type type);
