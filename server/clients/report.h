/* Who is there and who is missing, for /api/v1/clients, /metrics and the console. A report borrows its strings for the
 * length of the visit. All of them are valid UTF-8, and most come from strangers. */
#pragma once

#include "server/clients/clients.h"

typedef struct {
    const char *name, *value;
} sc_client_param;

typedef struct {
    sc_client_id id;
    const char *screen; /* NULL: it has no screen name */
    const char *stage;  /* the name of the stage that it watches ("" if that has none); NULL: it watches none */
    const char *peer, *device, *version;
    const sc_client_param *params;
    size_t param_count;
    double width, height;
    bool away, ready, hidden, json, local;
    bool behind;                 /* too slow for its stream, and waiting to skip to now */
    int64_t joined_us, heard_us; /* monotonic */
    double rtt_ms, fps;          /* as it reports them; 0 until it does */
    uint64_t asset_errors, desyncs, skips;
} sc_client_report;

typedef struct {
    const char *name;
    bool declared;     /* false: a client asks for it, but the scene has no such screen */
    const char *stage; /* NULL if it is not declared, or its stage is gone */
    sc_rect rect;
    int rotate;
    bool keyed, transparent;
    size_t client_count; /* connected ones; 0: the screen is missing */
    sc_client_id client; /* the connected one heard from last, or 0 */
    bool seen;           /* whether it has had a client in this run. If so, the rest is from the last one: */
    int64_t heard_us;
    double rtt_ms, fps;
    uint64_t asset_errors;
} sc_screen_report;

typedef struct {
    size_t connections;     /* open sockets, previews and those that have not said hello included */
    size_t connected, away; /* clients */
    size_t streams;         /* stages that are being encoded, overlays included */
    size_t screens, missing_screens;
} sc_census;

/* In order of id, without previews. */
void sc_clients_each_client(sc_clients *audience, void (*visit)(void *context, const sc_client_report *report),
                            void *context);
/* The declared ones in order of declaration, then the names that connected clients ask for in vain. */
void sc_clients_each_screen(sc_clients *audience, void (*visit)(void *context, const sc_screen_report *report),
                            void *context);
sc_census sc_clients_census(sc_clients *audience);
