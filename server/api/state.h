/* What the control room's files share. */
#pragma once

#include <uthash.h>

#include "server/api/commands.h"
#include "server/api/scene_io.h"
#include "server/api/stats_history.h"
#include "server/api/token.h"
#include "server/net/worker.h"
#include "server/osc/sender.h"
#include "server/web/web.h"
#include "shared/rate_limited_log.h"

/* id, the label in metrics */
#define SC_CONTROL_REFUSALS(X)                                                                                         \
    X(TOKEN, token)                                                                                                    \
    X(JSON, json)                                                                                                      \
    X(COMMAND, command)                                                                                                \
    X(STORE_CHECK, store_check)                                                                                        \
    X(BUSY, busy)                                                                                                      \
    X(OSC_MALFORMED, osc_malformed)                                                                                    \
    X(OSC_UNKNOWN, osc_unknown)                                                                                        \
    X(OSC_FLOOD, osc_flood)                                                                                            \
    X(TUIO_MALFORMED, tuio_malformed)                                                                                  \
    X(TUIO_FLOOD, tuio_flood)

#define SC_CONTROL_REFUSAL_ENUM(ID, label) SC_CONTROL_REFUSED_##ID,
typedef enum { SC_CONTROL_REFUSALS(SC_CONTROL_REFUSAL_ENUM) SC_CONTROL_REFUSAL_COUNT } sc_control_refusal;

enum { SC_OSC_STREAMS = 1024, SC_MAX_UNKNOWN_ADDRESSES = 256 };

typedef struct sc_surface sc_surface;

struct sc_control {
    sc_control_desc desc; /* without its strings */
    char *join_url;
    sc_token token;
    sc_kv *kv;
    sc_sender *sender; /* NULL under --ticks */
    sc_scene_io *io;   /* of the show that is served */
    bool has_swapped;

    size_t waiting_bytes, waiting_requests; /* that have been read and not yet answered */
    sc_worker *parser;                      /* NULL until a large body comes */
    size_t parser_jobs, calls_with_parser;  /* the first counts values that it is to free too */
    SC_ARRAY(sc_request *) subscribers;
    int64_t next_keep_alive_us;
    sc_web *web;

    sc_udp_port *osc_port;
    uint32_t osc_bytes_this_tick[SC_OSC_STREAMS]; /* by a hash of the first address */
    bool osc_arrived;
    SC_ARRAY(sc_surface *) surfaces;
    uint64_t last_surface_id;

    sc_stats_history history;
    int64_t started_us;
    size_t script_bytes;
    uint64_t commands, osc_messages, tuio_frames;
    uint64_t refusals[SC_CONTROL_REFUSAL_COUNT];
    int64_t quiet_until_us[SC_CONTROL_REFUSAL_COUNT];
};

typedef struct {
    char *key;
    sc_kv_value value;
    UT_hash_handle hh;
} sc_held_write;

/* An emit if it has a name, and otherwise a datagram. */
typedef struct {
    char *name;
    sc_endpoint *to;
    sc_buffer *bytes;
} sc_held_message;

struct sc_scene_io {
    sc_control *control;
    sc_engine *engine;
    sc_scene_io_hooks hooks;
    bool live;

    sc_held_write *writes;
    SC_ARRAY(sc_held_message) messages;
    size_t held_bytes;
    SC_ARRAY(sc_surface_desc) surfaces;
    SC_ARRAY(char *) unknown_addresses; /* those that have been logged */
};

/* Counts it, and logs one of each kind a minute. */
#define sc_control_refuse(control, kind, ...)                                                                          \
    ((control)->refusals[kind]++, sc_log_warning_rate_limited(&(control)->quiet_until_us[kind], __VA_ARGS__))

/* ---- calls.c */

void sc_calls_tick(sc_control *control);
/* After every kept call has been dropped. */
void sc_calls_finish(sc_control *control);

/* ---- events.c */

/* To the subscribers. `payload` is JSON on one line. */
void sc_events_publish(sc_control *control, const char *name, sc_bytes payload);
sc_event_sink sc_events_sink(sc_control *control);
void sc_events_tick(sc_control *control, int64_t now_us);
void sc_events_finish(sc_control *control);

/* ---- osc_port.c */

bool sc_osc_port_open(sc_control *control, const char *where, sc_error *err);
void sc_osc_port_tick(sc_control *control);

/* ---- surfaces.c */

/* Makes the ports those that the served show asks for, keeping the sockets that it shares with the one before. */
void sc_surfaces_arrange(sc_control *control);
/* One more, that the served show has just asked for. */
void sc_surfaces_add(sc_control *control, const sc_surface_desc *desc);
void sc_surfaces_tick(sc_control *control, int64_t now_us);
void sc_surfaces_finish(sc_control *control);
