/* A client as the server knows it, from `join` to `leave`, through any number of connections. */
#pragma once

#include "protocol/messages.h"
#include "server/clients/report.h"
#include "server/clients/screen_table.h"

/* What a hello says about its sender, in one allocation. Absent text is "". */
typedef struct {
    const char *peer, *screen, *key, *token, *device, *version;
    uint32_t width, height;
    bool preview;
    size_t param_count;
    sc_client_param params[];
} sc_hello_info;

sc_hello_info *sc_hello_info_create(const sc_msg_hello *hello, const char *peer);

/* What the current show has made of a client. A reload wipes it. */
typedef struct {
    bool joined;   /* the scene has heard of it */
    bool assigned; /* the scene chose its screen: */
    char *screen;
    bool directed; /* the scene chose what it watches: */
    sc_node_id stage;
    sc_rect rect;
    int rotate;
    sc_node_id overlay;
    bool settled; /* a tick has ended since it joined, and it was watching: */
    sc_node_id settled_stage;
} sc_assignment;

struct sc_client {
    sc_client_id id;
    sc_hello_info *hello_info;
    struct sc_line *line; /* NULL while it is away, and for a local one */
    uint32_t width, height;
    sc_assignment assignment;
    bool local, away, leaving, left;
    bool unsettled; /* its view may have changed in this tick */
    uint32_t references;

    uint64_t oldest_token, newest_token; /* the serial numbers of those that resume it */
    uint64_t last_line;                  /* the serial number of its newest connection */
    uint64_t away_tick;
    int64_t joined_us, heard_us;
    double rtt_s, fps;
    uint32_t asset_errors, desyncs, skips;

    UT_hash_handle hh;
    sc_client *away_prev, *away_next, *unsettled_prev, *unsettled_next;
};

/* A guest stays readable after it has left for as long as somebody holds it, as a script may. */
sc_client *sc_client_retain(sc_client *client);
void sc_client_release(sc_client *client);

/* NULL if it has no screen name. */
const char *sc_client_screen(const sc_client *client);
/* Whether it holds every asset that its stages use or that the scene preloads. */
bool sc_client_ready(const sc_clients *audience, const sc_client *client);

/* ---- The rest is for this room. */

/* Takes the papers. The scene does not know it before sc_client_join. */
sc_client *sc_client_create(sc_clients *audience, sc_hello_info *hello_info);
sc_client *sc_client_find(const sc_clients *audience, sc_client_id id);
/* Has its view worked out again at the end of this tick. */
void sc_client_unsettle(sc_clients *audience, sc_client *client);
/* Says goodbye now, and has it leave on the next tick. */
void sc_client_expel(sc_clients *audience, sc_client *client, sc_bye_code code, const char *reason);
/* Has its touches cancelled in their turn, after those that are waiting in the inbox. */
void sc_client_cancel_later(sc_clients *audience, const sc_client *client);

/* ---- These run the scene's callbacks. No callback can make a guest leave before they return. */

/* Whether one more fits. A client that is away gives up its place, the one that went first. */
bool sc_clients_make_room(sc_clients *audience);
void sc_client_join(sc_clients *audience, sc_client *client);
void sc_client_go_away(sc_clients *audience, sc_client *client);
void sc_client_come_back(sc_clients *audience, sc_client *client);
/* A size of 0 changes nothing. */
void sc_client_resize(sc_clients *audience, sc_client *client, uint32_t width, uint32_t height);
/* It must have no line. */
void sc_client_leave(sc_clients *audience, sc_client *client);
/* Those whose grace has run out leave, a crowd of them over several ticks. */
void sc_clients_expire(sc_clients *audience);
/* Every one joins the show that has just been seated. */
void sc_clients_rejoin(sc_clients *audience);
