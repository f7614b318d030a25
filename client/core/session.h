/* A client's side of the conversation, from its first hello for as long as it lives, across any number of connections.
 * It has no socket and no clock: time and bytes are passed in, and bytes and orders come out. Times are the client's
 * own monotonic microseconds.
 *
 * Whoever drives it does this after every event, and at sc_session_deadline:
 *
 *     switch (sc_session_poll(session, now)) { dial, hang up, or neither }
 *     send sc_session_take_output(session) as one WebSocket message, unless it is empty
 *
 * and calls sc_session_advance for each picture. */
#pragma once

#include "client/core/showing.h"
#include "client/core/url.h"
#include "protocol/messages.h"

typedef struct sc_session sc_session;

typedef enum { SC_ASSET_COMING, SC_ASSET_HELD, SC_ASSET_FAILED } sc_asset_state;

/* Any hook may be NULL. None may call back into the session. */
typedef struct {
    void *context;
    /* Starts to fetch it, if that is needed. Asked from sc_session_advance, until it is held. NULL: all are held. */
    sc_asset_state (*asset)(void *context, sc_asset_id id);
    /* No stream or preload names it any more. */
    void (*asset_unused)(void *context, sc_asset_id id);
    /* The tick that applied this batch, and so all earlier ones of this connection, is in the mirrors. */
    void (*touched)(void *context, uint32_t sequence);
} sc_session_hooks;

/* Everything is copied. Texts may be NULL. */
typedef struct {
    const char *screen, *key, *device;
    const sc_url_params *params;
    uint32_t width, height; /* of the picture; 0: none */
    uint64_t seed;          /* of the jitter between retries */
    /* Applies frames to the mirrors as they arrive, with no playout and no queue: for clients that draw nothing. */
    bool immediate;
    uint32_t max_nodes; /* of each mirror; 0: as many as a scene may have */
    sc_session_hooks hooks;
} sc_session_desc;

typedef enum {
    SC_SESSION_OFFLINE,    /* waiting to try again */
    SC_SESSION_CONNECTING, /* from the order to dial until the welcome */
    SC_SESSION_ONLINE,
    SC_SESSION_ENDED, /* the server said not to come back, or sc_session_disconnect was called */
} sc_session_phase;

typedef struct {
    sc_session_phase phase;
    char reason[256];         /* why the last connection ended or failed; empty if none has */
    bool refused;             /* the reason is the server's own, from a bye */
    int64_t offline_since_us; /* when the server was last heard, or the first poll; only while not online */
    uint64_t client_id;       /* from the last welcome */
    int hz;
    bool resumed;
    int64_t rtt_us, delay_us; /* the last round trip; how far the picture is behind the server */
    uint32_t asset_errors;    /* assets that are needed now and have failed */
    /* Totals. `drops` are connections lost after a welcome, `failures` those lost before one. */
    uint64_t welcomes, drops, failures, bytes, frames, key_frames, hash_checks, desyncs;
} sc_session_info;

sc_session *sc_session_create(const sc_session_desc *desc);
void sc_session_destroy(sc_session *session);
const sc_session_info *sc_session_about(const sc_session *session);

/* ---- The connection. */

typedef enum {
    SC_SESSION_CARRY_ON,
    SC_SESSION_DIAL,    /* open a connection; report it as opened or as closed */
    SC_SESSION_HANG_UP, /* drop the connection, and report nothing more of it */
} sc_session_order;

sc_session_order sc_session_poll(sc_session *session, int64_t now_us);
/* Good until the next call on the session. There are SC_BUFFER_HEADROOM bytes before it; both may be overwritten. */
sc_bytes sc_session_take_output(sc_session *session);
/* When to poll again at the latest, or SC_NEVER. */
int64_t sc_session_deadline(const sc_session *session);

/* For a dial that blocks, as a name lookup does: the server's time to answer starts now. */
void sc_session_dialled(sc_session *session, int64_t now_us);
void sc_session_opened(sc_session *session, int64_t now_us);
/* One whole WebSocket message. An empty one says that part of a long one has arrived, which is a sign of life. */
void sc_session_receive(sc_session *session, sc_bytes bytes, int64_t now_us);
void sc_session_closed(sc_session *session, const char *reason, int64_t now_us);

/* Hangs up and stays away. */
void sc_session_disconnect(sc_session *session, int64_t now_us);
/* Dials at once, after hanging up if need be. `fresh` forgets the resume token, which makes it a new client. */
void sc_session_connect(sc_session *session, bool fresh, int64_t now_us);
/* For later hellos. NULL leaves either as it was. */
void sc_session_introduce(sc_session *session, const char *screen, const sc_url_params *params);
/* While set, silence does not end the connection: for a bot that plays a client that has stopped reading. */
void sc_session_set_patient(sc_session *session, bool patient, int64_t now_us);

/* ---- The picture. */

/* Plays up to now. Only this changes the mirrors (and sc_session_receive, if the session is immediate), so they and the
 * result are good until its next call. */
const sc_showing *sc_session_advance(sc_session *session, int64_t now_us);

/* Sends one batch, aimed at what the last advance showed. Returns its sequence number, or 0 if nothing was sent: it is
 * not online, or none of the fingers went down on this connection. */
uint32_t sc_session_touch(sc_session *session, sc_touch_phase phase, const sc_finger *fingers, size_t count);

/* What the server is told of the display. */
typedef struct {
    uint32_t width, height; /* of the picture, upright */
    double fps;
    bool hidden;
} sc_display_status;
void sc_session_set_display(sc_session *session, sc_display_status display);
