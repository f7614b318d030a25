/* The state of a run's clients, which is private to this folder. Each file calls only those listed after it.
 *
 *     clients        creation, changing the show, and the operator's calls
 *     report         who is there and who is missing
 *     local          clients that have no connection
 *     inputs         applying inputs, and the queue of connections that wait to be admitted
 *     views          what each client is to see
 *     admission      keys and resume tokens, which give a connection its client
 *     ban_file       keeping the bans in the state folder
 *     bans           the uids that are refused
 *     lifetime       the events of a client's life, as the scene hears of them
 *     questions      client:ask, and the checks on an answer
 *     controller     keys, typed text and gamepads
 *     touch_mapping  touches, from a client's picture to the stages behind it
 *     connection     the server's record of one connection
 *     captures       asking a screen for its picture
 *     screen_table   a show's screens and assignments
 *     offline_list   the files that a screen plays without the server
 *     screen_index   clients by screen name, and the last that each screen had
 *     client         one client's record
 *     places         reserved and ordinary places, and who gives way
 *     hello_info     what a hello says about its sender
 */
#pragma once

#include "server/clients/bans.h"
#include "server/clients/client.h"
#include "server/clients/connection.h"
#include "server/clients/questions.h"
#include "server/clients/screen_index.h"
#include "server/clients/screen_table.h"

/* Each second, at most this many clients join, as many go away and as many leave, so that a crowd cannot delay the
 * tick. */
enum { SC_CLIENT_EVENTS_PER_S = 10000 };

struct sc_clients {
    sc_clients_desc desc;
    char run[SC_ASSET_HEX_SIZE];
    char *join_url;
    sc_screen_table *screen_table;
    int64_t due_us;       /* The current tick belongs to this time. */
    int64_t first_due_us; /* The first tick belonged to this time. Both times are 0 before it. */
    bool ticking;

    sc_client_table table;
    sc_client_connections connections;
    sc_last_seen *last_seen;
    sc_ban *bans;
    uint64_t ban_revision;
    uint64_t last_question_id, last_capture_id;
    uint32_t listening; /* The viewers have been told to send this set of sc_listen_bit. */
    bool page_shared;   /* The viewers have been sent a page in this run. */
    char *notice;       /* Every viewer shows this text, unless it is NULL. */
};

static inline size_t sc_clients_events_per_tick(const sc_clients *clients) {
    return (size_t)((SC_CLIENT_EVENTS_PER_S + clients->desc.hz - 1) / clients->desc.hz);
}
static inline sc_engine *sc_clients_engine(const sc_clients *clients) { return clients->screen_table->engine; }
static inline uint64_t sc_clients_tick(const sc_clients *clients) { return sc_clients_engine(clients)->tick; }
static inline void sc_clients_count_refusals(sc_clients *clients, sc_cause cause, size_t count) {
    clients->desc.counters->fanout.refusals[cause] += count;
}
