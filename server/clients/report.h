/* Who is there and who is missing, for /api/v1/clients, /metrics and the console. A report borrows its strings for the
 * length of the visit. All of them are valid UTF-8, and most come from strangers. */
#pragma once

#include "server/clients/clients.h"

typedef struct {
    sc_client_id id;
    const char *screen; /* NULL means that the client has no screen name. */
    const char *stage;  /* This is the name of the stage that it watches, which may be "". NULL means no stage. */
    const char *peer, *device, *version, *uid, *lang;
    const sc_param *params;
    size_t param_count;
    sc_feature_set features, missing_features; /* A screen's stage uses the missing ones. */
    double width, height;
    bool away, ready, hidden, json, local;
    bool behind;                 /* The client is too slow for its stream, and waits to skip to the present. */
    int64_t joined_us, heard_us; /* These times are monotonic. */
    double rtt_ms, fps;          /* These are 0 until the client reports them. */
    uint64_t asset_errors, desyncs, skips;
} sc_client_report;

typedef struct {
    const char *name;
    bool declared;     /* False means that a client asks for the screen, but the scene has none of that name. */
    const char *stage; /* This is NULL if the screen is not declared, or its stage is gone. */
    sc_rect rect;
    int rotate;
    bool keyed, transparent;
    size_t client_count; /* This counts connected clients, so 0 means that the screen is missing. */
    sc_client_id client; /* This is the connected client that was heard from last, or 0. */
    bool seen;           /* The screen has had a client in this run, and the fields below describe the last one. */
    int64_t heard_us;
    double rtt_ms, fps;
    uint64_t asset_errors;
} sc_screen_report;

typedef struct {
    size_t connections;     /* This counts open sockets, including previews and those that have not said hello. */
    size_t connected, away; /* These count clients. */
    size_t streams;         /* This counts the stages that are being encoded, including overlays. */
    size_t screens, missing_screens;
} sc_census;

/* A query picks part of a crowd. */
typedef struct {
    sc_client_id after; /* Only clients with greater ids are picked. */
    size_t limit;
    bool only_screens; /* Only clients that have a screen name are picked. */
    /* Each word must be "#ID", "away", "hidden" or "behind", or else occur in the client's screen, device, address, uid
     * or parameters, in either ASCII case. This may be NULL. */
    const char *search;
} sc_client_query;

/* Visits the clients that the query picks, in order of id and without previews. Returns the id of the last one if the
 * limit left some out, and otherwise 0. */
sc_client_id sc_clients_each_client(sc_clients *clients, const sc_client_query *query,
                                    void (*visit)(void *context, const sc_client_report *report), void *context);
/* Visits the declared screens in order of declaration, and then the names that connected clients ask for in vain. */
void sc_clients_each_screen(sc_clients *clients, void (*visit)(void *context, const sc_screen_report *report),
                            void *context);
sc_census sc_clients_census(sc_clients *clients);
