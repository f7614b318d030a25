/* A client as the server knows it, from `join` to `leave`, through any number of connections. */
#pragma once

#include "protocol/messages.h"
#include "server/audience/report.h"
#include "server/audience/seating.h"

/* What a hello says about its sender, in one allocation. Absent text is "". */
typedef struct {
    const char *peer, *screen, *key, *token, *device, *version;
    uint32_t width, height;
    bool preview;
    size_t param_count;
    sc_client_param params[];
} sc_papers;

sc_papers *sc_papers_create(const sc_msg_hello *hello, const char *peer);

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
} sc_seat;

struct sc_guest {
    sc_client_id id;
    sc_papers *papers;
    struct sc_line *line; /* NULL while it is away, and for a local one */
    uint32_t width, height;
    sc_seat seat;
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
    sc_guest *away_prev, *away_next, *unsettled_prev, *unsettled_next;
};

/* A guest stays readable after it has left for as long as somebody holds it, as a script may. */
sc_guest *sc_guest_retain(sc_guest *guest);
void sc_guest_release(sc_guest *guest);

/* NULL if it has no screen name. */
const char *sc_guest_screen(const sc_guest *guest);
/* Whether it holds every asset that its stages use or that the scene preloads. */
bool sc_guest_ready(const sc_audience *audience, const sc_guest *guest);

/* ---- The rest is for this room. */

/* Takes the papers. The scene does not know it before sc_guest_join. */
sc_guest *sc_guest_create(sc_audience *audience, sc_papers *papers);
sc_guest *sc_guest_find(const sc_audience *audience, sc_client_id id);
/* Has its view worked out again at the end of this tick. */
void sc_guest_unsettle(sc_audience *audience, sc_guest *guest);
/* Says goodbye now, and has it leave on the next tick. */
void sc_guest_expel(sc_audience *audience, sc_guest *guest, sc_bye_code code, const char *reason);
/* Has its touches cancelled in their turn, after those that are waiting in the inbox. */
void sc_guest_cancel_later(sc_audience *audience, const sc_guest *guest);

/* ---- These run the scene's callbacks. No callback can make a guest leave before they return. */

/* Whether one more fits. A client that is away gives up its place, the one that went first. */
bool sc_guests_make_room(sc_audience *audience);
void sc_guest_join(sc_audience *audience, sc_guest *guest);
void sc_guest_go_away(sc_audience *audience, sc_guest *guest);
void sc_guest_come_back(sc_audience *audience, sc_guest *guest);
/* A size of 0 changes nothing. */
void sc_guest_resize(sc_audience *audience, sc_guest *guest, uint32_t width, uint32_t height);
/* It must have no line. */
void sc_guest_leave(sc_audience *audience, sc_guest *guest);
/* Those whose grace has run out leave, a crowd of them over several ticks. */
void sc_guests_expire(sc_audience *audience);
/* Every one joins the show that has just been seated. */
void sc_guests_rejoin(sc_audience *audience);
