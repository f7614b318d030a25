/* A session is a client's side of the protocol, from its first hello for as long as it lives, across any number of
 * connections. It has no socket and no clock: time and bytes are passed in, and bytes and orders come out. Times are
 * the client's own monotonic microseconds.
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
#include "protocol/timing.h"

typedef struct sc_session sc_session;

typedef enum { SC_ASSET_COMING, SC_ASSET_HELD, SC_ASSET_FAILED } sc_asset_state;

/* Any hook may be NULL. No hook may call back into the session. */
typedef struct {
    void *context;
    /* `asset` starts loading an asset and returns its state. sc_session_advance asks until the asset is held. Without
     * this hook, every asset counts as held. */
    sc_asset_state (*asset)(void *context, sc_asset_id id);
    /* `asset_unused` is called once no stream or preload names the asset. */
    void (*asset_unused)(void *context, sc_asset_id id);
    /* `touched` is called when the mirrors show the tick that applied this batch of touches, and so all earlier
     * batches. */
    void (*touched)(void *context, uint32_t sequence);
    /* sc_session_advance asks `media` about every video and sound that is in use. Without it, none is listed. */
    sc_media_status_hook *media;
    /* `scaled_asset` takes the place of `asset` for an image that is needed only at the size that it is drawn. */
    sc_asset_state (*scaled_asset)(void *context, sc_asset_id id);
} sc_session_hooks;

/* The session copies everything in its descriptor. Any text may be NULL. */
typedef struct {
    const char *screen, *key, *device;
    const char *secret, *lang; /* The secret stands for this device on this server. */
    const sc_url_params *params;
    uint32_t width, height; /* This is the picture's size in pixels, or 0 if there is no picture. */
    uint64_t seed;          /* This seeds the jitter between retries. */
    /* An immediate session applies frames as they arrive, with no queue. It suits clients that draw nothing. */
    bool immediate;
    uint32_t max_nodes;     /* This limits each mirror's nodes; 0 allows as many as a scene may have. */
    sc_feature_set lacking; /* The session tells the server that the client has every feature but these. */
    sc_session_hooks hooks;
} sc_session_desc;

typedef enum {
    SC_SESSION_OFFLINE,    /* The session is waiting to try again. */
    SC_SESSION_CONNECTING, /* The session has been told to dial, and has had no welcome yet. */
    SC_SESSION_ONLINE,
    SC_SESSION_ENDED, /* The server said not to come back, or sc_session_disconnect was called. */
} sc_session_phase;

typedef struct {
    sc_session_phase phase;
    char reason[256];         /* This says why the last connection ended or failed, and is empty if none has. */
    bool refused;             /* The reason came from the server, in a bye. */
    int64_t offline_since_us; /* While not online, this is when the server was last heard, or else the first poll. */
    uint64_t client_id;       /* This id is from the last welcome. */
    int hz;
    bool resumed;
    int64_t rtt_us, delay_us; /* These are the last round trip, and how far the picture is behind the server. */
    uint32_t asset_errors;    /* This counts the assets that are in use and have failed. */
    uint32_t listening;       /* The scene listens for this set of sc_listen_bit. */
    uint64_t capture_requests, capture_id; /* The server has asked for this many captures, the last with this id. */
    uint64_t offline_lists;                /* This counts the `offline` messages. */
    bool asked;                            /* A question is open. */
    char title[256], reconnecting[256];    /* The scene chose this wording with sc.page, or else it is empty. */
    /* These are totals. `drops` counts connections lost after a welcome, and `failures` those lost before one. */
    uint64_t welcomes, drops, failures, bytes, frames, key_frames, hash_checks, desyncs;
} sc_session_info;

sc_session *sc_session_create(const sc_session_desc *desc);
void sc_session_destroy(sc_session *session);
const sc_session_info *sc_session_about(const sc_session *session);

/* ---- The connection. */

typedef enum {
    SC_SESSION_CARRY_ON,
    SC_SESSION_DIAL,    /* The caller must open a connection, and report it as opened or closed. */
    SC_SESSION_HANG_UP, /* The caller must close the connection, and report nothing more about it. */
} sc_session_order;

sc_session_order sc_session_poll(sc_session *session, int64_t now_us);
/* Returns the bytes to send, which are valid until the next call on the session. The caller may overwrite them and the
 * SC_BUFFER_HEADROOM bytes before them. */
sc_bytes sc_session_take_output(sc_session *session);
/* Returns the latest time for the next poll, or SC_NEVER. */
int64_t sc_session_deadline(const sc_session *session);

/* Restarts the connect timeout. Call it after a dial that blocked, as a name lookup does. */
void sc_session_dialled(sc_session *session, int64_t now_us);
void sc_session_opened(sc_session *session, int64_t now_us);
/* Takes one whole WebSocket message. An empty one means that part of a long message has arrived, which resets the
 * silence timeout. */
void sc_session_receive(sc_session *session, sc_bytes bytes, int64_t now_us);
void sc_session_closed(sc_session *session, const char *reason, int64_t now_us);

/* Closes the connection, and does not reconnect. */
void sc_session_disconnect(sc_session *session, int64_t now_us);
/* Dials at once, closing any open connection. `fresh` forgets the resume token, so the server sees a new client. */
void sc_session_connect(sc_session *session, bool fresh, int64_t now_us);
/* Sets the screen and the parameters of later hellos. NULL leaves either as it was. */
void sc_session_introduce(sc_session *session, const char *screen, const sc_url_params *params);
/* These two set the key and the secret of later hellos. */
void sc_session_set_key(sc_session *session, const char *key);
void sc_session_set_secret(sc_session *session, const char *secret);
/* A patient session ignores silence. A bot uses this to imitate a client that has stopped reading. */
void sc_session_set_patient(sc_session *session, bool patient, int64_t now_us);

/* ---- The picture. */

/* Plays up to now. Only this function changes the mirrors (and sc_session_receive, if the session is immediate), so
 * they and the result are valid until its next call. */
const sc_showing *sc_session_advance(sc_session *session, int64_t now_us);

/* Returns the mirrors of the view that is shown, and of one that waits to be. They are valid as the picture is. */
const struct sc_mirrors *sc_session_mirrors(const sc_session *session);

/* Sends one batch of fingers, with what the last advance showed. Returns the batch's sequence number, or 0 if nothing
 * was sent because the session is offline or none of the fingers went down on this connection. */
uint32_t sc_session_touch(sc_session *session, sc_touch_phase phase, const sc_finger *fingers, size_t count);

/* Sends a keyboard, text, wheel or gamepad message, if the scene listens for it and a gamepad has changed. A wheel
 * needs only its position and delta. Returns whether the message was sent. */
bool sc_session_send_input(sc_session *session, sc_message message);
/* Sends a `shown` or `captured` message. Returns false, so that the caller can try later, if the session is offline or
 * its output has not been taken yet. */
bool sc_session_send(sc_session *session, const sc_message *message);
/* Returns the last `offline` message as it was encoded. The bytes are valid until the session next receives. */
sc_bytes sc_session_offline_list(const sc_session *session);
/* Returns the open question, or NULL. It is valid until the session next receives or answers. */
const sc_msg_ask *sc_session_question(const sc_session *session);
/* Answers the open question, or dismisses it with NULL. While the session is offline, the answer waits for it to
 * resume. Returns false if no question is open. */
bool sc_session_answer(sc_session *session, const char *text);

/* The display's status is reported to the server. */
typedef struct {
    uint32_t width, height; /* This is the size of the upright picture. */
    double fps;
    bool hidden;
    double density; /* The picture has this many pixels to a CSS pixel, or 0 if that is not known. */
} sc_display_status;
void sc_session_set_display(sc_session *session, sc_display_status display);
