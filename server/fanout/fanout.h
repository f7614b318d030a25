/* Fanout holds the WebSocket connections of one process, and sends each of them the frames of the streams that it
 * subscribes to. It alone deals with acknowledgements, pings, heartbeats, and hidden and slow clients. It knows no
 * engine, reads no clock and reaches sockets only through an sc_port. Whatever the scene must hear of goes into the
 * input queue.
 *
 * Its owner makes these calls in each tick:
 *
 *     sc_fanout_begin_tick
 *     sc_fanout_deliver                                  for each message to one connection
 *     sc_fanout_begin_frames
 *     sc_fanout_send_delta, _set_hash                    for each stream that has one
 *     sc_fanout_end_frames
 *     sc_fanout_send_key_frames                          until it asks for no more
 *
 * Fanout counts its timeouts in ticks, so that a server that stalls does not blame its clients. Every function that
 * takes a connection's id accepts one that has closed, and then does nothing. */
#pragma once

#include "server/fanout/counters.h"
#include "server/input/queue.h"
#include "server/net/port.h"

typedef struct sc_fanout sc_fanout;
typedef struct sc_fanout_stream sc_fanout_stream;

/* A client shows a stage, and its own overlay above that. Each is a stream. */
enum { SC_OVERLAY_LAYER, SC_STAGE_LAYER, SC_LAYER_COUNT };

typedef enum { SC_FORMAT_BINARY, SC_FORMAT_JSON, SC_FORMAT_COUNT } sc_wire_format;

/* A stream's key frame is reused for this fraction of a second, so a crowd that joins needs few of them. */
enum { SC_KEY_FRAMES_PER_S = 4 };
static inline uint64_t sc_key_frame_lifetime_ticks(int hz) {
    return (hz + SC_KEY_FRAMES_PER_S - 1) / SC_KEY_FRAMES_PER_S;
}

/* The queue and the counters must outlive the fanout. */
typedef struct {
    int hz;
    uint64_t first_tick;
    sc_port port; /* A fanout whose port is all zeros has no connections. */
    sc_input_queue *inputs;
    sc_fanout_counters *counters;
    /* A relay's fanout opens and closes streams as views name them. It refuses previews, and passes on only those
     * statuses that the server may act on. */
    bool is_relay;
    size_t max_clients; /* Beyond this many connections, a hello must name a screen. 0 means no limit. */
} sc_fanout_desc;

sc_fanout *sc_fanout_create(const sc_fanout_desc *desc);
/* Accepts NULL. */
void sc_fanout_destroy(sc_fanout *fanout);

/* Takes an event of the port, between ticks. It may write to the port from inside this call. */
void sc_fanout_receive(sc_fanout *fanout, const sc_connection_event *event);
/* Says goodbye to every connection, with a code that has its client try again soon. */
void sc_fanout_close_all(sc_fanout *fanout, const char *reason);
/* Counts the open connections, including those that have not said hello. */
size_t sc_fanout_connection_count(const sc_fanout *fanout);
/* Returns whether the log may have another line about a client. A flood of trouble gets only a few lines a minute. */
bool sc_fanout_may_log(sc_fanout *fanout);

/* ---- Single connections. */

/* Gives a connection any message but a frame. Fanout acts on four kinds:
 *
 *     welcome  admits the connection. From then on it is sent the clock, the shared messages and heartbeats.
 *     view     subscribes it to the view's streams, and sets its rate. It is told the view before their frames.
 *     touched  waits until after this tick's frames, and is then written at once.
 *     bye      closes it.
 *
 * Only bye and welcome are taken before the connection is admitted. */
void sc_fanout_deliver(sc_fanout *fanout, sc_connection_id id, const sc_message *message);
/* Counts and logs that a connection is refused, and returns the bye to deliver to it. */
sc_message sc_fanout_note_refusal(sc_fanout *fanout, sc_cause cause, const char *peer, const char *reason);

typedef struct {
    int64_t heard_us;
    bool up_to_date; /* The connection has been sent its view, the shared messages and every frame so far. */
} sc_connection_status;

/* Returns false if the connection has gone. */
bool sc_fanout_status(const sc_fanout *fanout, sc_connection_id id, sc_connection_status *status);

/* ---- Shared messages. */

enum { SC_MAX_SHARED_MESSAGES = 8 }; /* This many kinds of message can be shared. */

/* Has every admitted connection sent the message, in place of any earlier one of its type that has not gone yet. With
 * `for_joiners`, connections that are admitted later get it too. The preload list is such a message. */
void sc_fanout_share(sc_fanout *fanout, const sc_message *message, bool for_joiners);

/* ---- Streams. */

sc_fanout_stream *sc_fanout_open_stream(sc_fanout *fanout, uint32_t id);
/* Returns NULL if no open stream has the id. */
sc_fanout_stream *sc_fanout_find_stream(const sc_fanout *fanout, uint32_t id);
bool sc_fanout_has_subscribers(const sc_fanout_stream *stream);
/* Ends the stream's subscriptions. Its subscribers keep their last picture until they are given new views. */
void sc_fanout_close_stream(sc_fanout *fanout, sc_fanout_stream *stream);

/* ---- The tick. Fanout takes its own reference to each frame. */

/* `due_us` is the time that the tick belongs to, on the clock that clients are told. */
void sc_fanout_begin_tick(sc_fanout *fanout, uint64_t tick, int64_t due_us);
/* Sends what must come before this tick's frames: the clock, views and shared messages. */
void sc_fanout_begin_frames(sc_fanout *fanout);
/* Prefetches the stream at depth 0, and its first subscriber at each depth after. See sc_encoder_fetch. */
void sc_fanout_fetch_stream(const sc_fanout_stream *stream, unsigned depth);
/* Sends a binary delta, and returns whether its JSON form is wanted too. */
bool sc_fanout_send_delta(sc_fanout *fanout, sc_fanout_stream *stream, sc_buffer *frame);
/* Returns whether the budget for JSON has room for another delta, and so whether it is worth writing one. */
bool sc_fanout_can_send_json(const sc_fanout *fanout);
/* If the text is not `complete`, the stream's JSON subscribers skip, as if they were too slow. */
void sc_fanout_send_json_delta(sc_fanout *fanout, sc_fanout_stream *stream, sc_buffer *text, bool complete);
/* Gives the state hash of the stream after its deltas so far. Heartbeats carry it until the next delta. A connection
 * gets its heartbeat when tick % hz equals id % hz, for the id of its stage's stream, or else of its overlay's. */
void sc_fanout_set_hash(sc_fanout_stream *stream, sc_stream_hash hash);
/* Sends answers to touches and heartbeats, closes connections that have timed out, and flushes the port. */
void sc_fanout_end_frames(sc_fanout *fanout);

typedef struct {
    uint32_t stream;
    sc_wire_format format;
} sc_key_frame_request;

/* Sends key frames to the connections that wait for one. It returns true, with a request, when it lacks a key frame:
 * supply that now or in a later tick, and call again. It asks for each at most once in a tick. Key frames come last so
 * that connected clients do not wait while a joiner's is built. */
bool sc_fanout_send_key_frames(sc_fanout *fanout, sc_key_frame_request *request);
/* Supplies a key frame of this tick. If it is not `complete`, the connections that need it are refused. */
void sc_fanout_supply_key_frame(sc_fanout *fanout, sc_key_frame_request request, sc_buffer *frame, bool complete);

/* ---- For a relay, between ticks. */

/* Call this when ticks have been missed. Every connection is sent new key frames, and none is blamed for the pause. */
void sc_fanout_skip_to(sc_fanout *fanout, uint64_t tick);
/* Pongs add this offset to the time of their pings. They are not sent while `current` is false, so that clients notice
 * when the server has fallen silent. */
void sc_fanout_set_clock(sc_fanout *fanout, int64_t offset_us, bool current);
