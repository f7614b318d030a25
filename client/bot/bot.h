/* A bot is one scripted client: a session, its socket, the delay queues between them, and a timer. */
#pragma once

#include <uv.h>

#include "client/bot/delay_queue.h"
#include "client/bot/results.h"
#include "client/core/session.h"
#include "client/core/socket.h"

typedef struct sc_bot sc_bot;

/* A target is one of the URLs that bots dial. */
typedef struct {
    const sc_url *url;
    SC_ARRAY(char *) addresses; /* These are the host's numeric addresses. */
    size_t address;             /* This is the index of the address to try. */
    bool reached;               /* Some bot's socket has opened there. */
} sc_bot_target;

/* All the bots of a fleet share one context. */
typedef struct {
    uv_loop_t loop;
    struct lws_context *network;
    const sc_url *url; /* This is the first target's URL, whose query gives the bots their parameters. */
    SC_ARRAY(sc_bot_target) targets;
    bool allow_drops; /* A lost connection is no error, if its bot comes back. */
    const char *key;
    int64_t churn_us;   /* This is the mean time between a bot's own dropouts, or 0 for none. */
    bool reached;       /* Some bot's socket has opened. */
    sc_error unreached; /* This says why the last socket did not open. */
    bool closing;       /* Time is up, so gestures under way are finished and nothing new starts. */
    bool stopped;       /* The run is over, so what still arrives is ignored. */
    uint64_t online;
    sc_bot_results *results;
    void (*resume)(void *script, sc_bot *bot); /* `resume` runs the bot's script until it waits again. */
    void *script;
    /* While a thousand sockets are readable, libuv runs no timer. So a bot that receives something after `overdue_us`
     * first calls `overdue`. */
    void (*overdue)(void *fleet, int64_t now_us);
    void *fleet;
    int64_t overdue_us;
} sc_bot_context;

typedef struct {
    uint32_t sequence;
    int64_t sent_us;
} sc_timed_touch;

struct sc_bot {
    sc_bot_context *shared;
    sc_session *session;
    const sc_session_info *info;
    uint32_t index;         /* Bots are numbered from 1. */
    sc_session_phase phase; /* This is the session's phase when it was last checked. */
    bool pumping;
    bool present;     /* The bot is online and has the picture. */
    bool joined;      /* The bot has been present at some time. */
    bool given_up;    /* The bot was refused or kicked, or could not join. */
    bool impaired;    /* The bot's connection has been impaired at some time. */
    bool opened;      /* The socket of the last dial has opened. */
    bool dial_failed; /* The last socket closed without having opened. */

    /* The script is resumed at `wake_us`, and after any earlier message if `wake_on_message` is set. */
    bool wake_on_message;
    int64_t wake_us;
    void *task; /* This is the script's state for this bot. */
    int64_t timer_us;
    int64_t churn_us, return_us; /* These are when to drop out, and when to come back. */

    sc_client_socket socket;
    size_t target, address;  /* These are the indexes of the target and the address that the bot dialled. */
    uint64_t faults_at_dial; /* The session had this many drops and failures then. */
    sc_impairment impairment;
    sc_delay_queue up, down;
    sc_buffer *deferred;  /* These frames wait to be decoded together. */
    char *closed_because; /* This is set when the socket has closed and `down` has yet to drain. */

    uv_timer_t timer;
    sc_random random;
    uint64_t drops, failures; /* These are the session's counts when they were last checked. */
    int64_t absent_since_us;  /* This is when the bot began to join, or SC_NEVER if it is not joining. */
    int64_t online_since_us, online_us;
    uint64_t checks_at_closing;
    SC_ARRAY(sc_timed_touch) touches; /* These touches are sent and not yet answered. */
    uint32_t answered;                /* This is the last batch that was answered. */
    uint32_t width, height;           /* This is the picture's size, or 0 if there is none. */
};

/* Runs the bot's script up to its first wait, and then dials. */
void sc_bot_start(sc_bot *bot, sc_bot_context *shared, uint32_t index, uint64_t seed, void *task);
/* At the end of the run, counts an error if the bot could not reconnect, has no scene, or has no answer to a touch that
 * it sent before `answers_due_us`. */
void sc_bot_check_outcome(sc_bot *bot, int64_t answers_due_us);
/* Closes the connection for good. The loop must then run until the timer has closed, before sc_bot_finish. */
void sc_bot_stop(sc_bot *bot);
void sc_bot_finish(sc_bot *bot);
void sc_bot_add_totals(const sc_bot *bot, sc_bot_totals *totals, int64_t now_us);
/* While the run is closing, returns whether the bot's touches are answered and its mirrors were checked again. */
bool sc_bot_settled(const sc_bot *bot);

/* ---- Functions for the bot's script. */

/* Returns whether the bot is absent, but is joining or will come back by itself. */
bool sc_bot_is_joining(const sc_bot *bot);
/* Before its first picture a bot cannot know what the scene holds or wants, so most of its methods wait for that. */
static inline bool sc_bot_awaits_first_picture(const sc_bot *bot) { return !bot->joined && sc_bot_is_joining(bot); }
const sc_showing *sc_bot_showing(sc_bot *bot);
/* Sends a touch at `position`, in fractions of the picture. Returns the batch's number, or 0 if nothing was sent. An
 * untimed touch waits to share a write with the next. */
uint32_t sc_bot_touch(sc_bot *bot, sc_touch_phase phase, int64_t finger, sc_point position, bool timed);
void sc_bot_connect(sc_bot *bot, bool fresh);
void sc_bot_disconnect(sc_bot *bot);
void sc_bot_impair(sc_bot *bot, sc_impairment impairment);
