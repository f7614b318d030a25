/* One scripted client: a session, its socket, the impaired link between them, and a timer. */
#pragma once

#include <uv.h>

#include "client/bot/lane.h"
#include "client/bot/tally.h"
#include "client/core/session.h"
#include "client/core/socket.h"

typedef struct sc_bot sc_bot;

/* What all the bots of a run share. */
typedef struct {
    uv_loop_t loop;
    struct lws_context *network;
    const sc_url *url;
    const char *key;
    int64_t churn_us;           /* the mean time between a bot's own dropouts; 0: none */
    SC_ARRAY(char *) addresses; /* the host's, in figures */
    size_t address;             /* the one to try */
    bool reached;               /* a socket has opened */
    sc_error unreached;         /* why the last one did not */
    bool closing;               /* time is up: touches under way are seen through, and nothing new starts */
    bool stopped;               /* the run is over: what still arrives is not looked at */
    uint64_t online;
    sc_tally *tally;
    void (*resume)(void *script, sc_bot *bot); /* runs the bot's script until it waits again */
    void *script;
    /* While a thousand sockets are readable, libuv keeps to them and runs no timer. So a bot that receives something
     * after `overdue_us` first calls this. */
    void (*overdue)(void *fleet, int64_t now_us);
    void *fleet;
    int64_t overdue_us;
} sc_venue;

typedef struct {
    uint32_t sequence;
    int64_t sent_us;
} sc_timed_touch;

struct sc_bot {
    sc_venue *venue;
    sc_session *session;
    const sc_session_info *info;
    uint32_t index;         /* from 1 */
    sc_session_phase phase; /* as last looked at */
    bool pumping;
    bool present;  /* it is online and has the picture */
    bool joined;   /* it has been present */
    bool given_up; /* it was refused or kicked, or could not join */
    bool impaired; /* at any time */
    bool opened;   /* the socket of its last dial has */
    bool shut_out; /* the last socket that it heard of closed without having opened */

    /* The script is resumed at `wake_us`, and before that after any news if it is `curious`. */
    bool curious;
    int64_t wake_us;
    void *actor; /* the script's own state for this bot */
    int64_t timer_us;
    int64_t churn_us, return_us; /* when to drop out, and to come back */

    sc_client_socket socket;
    size_t address; /* of the venue's, the one that it dialled */
    sc_impairment impairment;
    sc_lane up, down;
    sc_buffer *held;      /* frames that wait to be decoded together */
    char *closed_because; /* the socket has closed, and `down` has yet to drain */

    uv_timer_t timer;
    sc_random random;
    uint64_t drops, failures; /* as last looked at */
    int64_t absent_since_us;  /* since when it has wanted to be present; SC_NEVER if it is, or does not */
    int64_t online_since_us, online_us;
    uint64_t checks_at_closing;
    SC_ARRAY(sc_timed_touch) touches; /* sent and not yet answered */
    uint32_t answered;                /* the last batch that was */
    uint32_t width, height;           /* of its picture; 0: none */
};

/* Runs its script up to the first wait, then dials. */
void sc_bot_start(sc_bot *bot, sc_venue *venue, uint32_t index, uint64_t seed, void *actor);
/* At the end of the run, counts an error if the server has left it outside, without a scene or without an answer to a
 * touch that it sent before `answers_due_us`. */
void sc_bot_judge(sc_bot *bot, int64_t answers_due_us);
/* Hangs up for good. The loop must then run until the timer has closed, before sc_bot_finish. */
void sc_bot_stop(sc_bot *bot);
void sc_bot_finish(sc_bot *bot);
void sc_bot_add_totals(const sc_bot *bot, sc_totals *totals, int64_t now_us);
/* While the run is closing: whether its touches are answered and its mirrors have been checked once more. */
bool sc_bot_settled(const sc_bot *bot);

/* ---- For its script. */

/* It is not present, but is joining or will come back by itself. */
bool sc_bot_on_its_way(const sc_bot *bot);
const sc_showing *sc_bot_look(sc_bot *bot);
/* `position` is in fractions of the picture. Returns the batch's number, or 0 if nothing was sent. An untimed one waits
 * to share a write with the next. */
uint32_t sc_bot_touch(sc_bot *bot, sc_touch_phase phase, int64_t finger, sc_point position, bool timed);
void sc_bot_connect(sc_bot *bot, bool fresh);
void sc_bot_disconnect(sc_bot *bot);
void sc_bot_impair(sc_bot *bot, sc_impairment impairment);
