/* The conversation between a client and the server. docs/protocol.md describes the bytes. */
#pragma once

#include "protocol/asset.h"
#include "shared/buffer.h"
#include "shared/error.h"
#include "shared/geometry.h"

#define SC_SUBPROTOCOL "scenecast.v1"
#define SC_SUBPROTOCOL_JSON "scenecast.v1.json"

/* id, name, number on the wire */
#define SC_CLIENT_MESSAGES(X)                                                                                          \
    X(HELLO, hello, 1) X(TOUCH, touch, 2) X(PING, ping, 3) X(ACK, ack, 4) X(STATUS, status, 5) X(RESYNC, resync, 6)
#define SC_SERVER_MESSAGES(X)                                                                                          \
    X(WELCOME, welcome, 32)                                                                                            \
    X(VIEW, view, 33)                                                                                                  \
    X(KEY, key, 34)                                                                                                    \
    X(DELTA, delta, 35)                                                                                                \
    X(HEARTBEAT, heartbeat, 36)                                                                                        \
    X(PONG, pong, 37)                                                                                                  \
    X(CLOCK, clock, 38)                                                                                                \
    X(TOUCHED, touched, 39)                                                                                            \
    X(PRELOAD, preload, 40)                                                                                            \
    X(IDENTIFY, identify, 41)                                                                                          \
    X(BYE, bye, 42)

#define SC_MESSAGE_ENUM(ID, name, number) SC_MSG_##ID = (number),
typedef enum {
    SC_MSG_UNKNOWN, /* well formed, of a later version or of the other direction: skip it */
    SC_CLIENT_MESSAGES(SC_MESSAGE_ENUM) SC_SERVER_MESSAGES(SC_MESSAGE_ENUM) SC_MSG_END
} sc_message_type;

/* NULL for a number that names no message. */
const char *sc_message_name(uint64_t type);

enum {
    SC_MAX_PARAMS = 64,
    SC_MAX_FIELD_BYTES = 4096, /* of any text in a hello; a screen's name has SC_MAX_NAME_BYTES */
    SC_MAX_PICTURE_SIDE = 65535,
    SC_MAX_NESTING = 16,
};

/* In all of these, text is UTF-8 with a NUL after it. Text that is absent reads as "", and NULL is written as absent.
 * Stream 0 means none, and so does a rectangle of no width. */

typedef struct {
    const char *name, *value;
} sc_param;

typedef struct {
    const char *screen, *token, *key, *device, *version;
    const char *preview, *control; /* the console's: a screen's name, and the control token */
    bool previews;                 /* `preview` was given; "" then means the view of a client with no screen */
    uint32_t width, height;        /* 0: not given */
    const sc_param *params;
    size_t param_count;
} sc_msg_hello;

/* In the order of the engine's sc_phase. */
typedef enum { SC_TOUCH_BEGAN, SC_TOUCH_MOVED, SC_TOUCH_ENDED, SC_TOUCH_CANCELLED } sc_touch_phase;

typedef struct {
    int64_t id;
    double x, y; /* fractions of the picture from its top left; a drag may leave 0 to 1 */
} sc_finger;

typedef struct {
    uint64_t seq;
    sc_touch_phase phase;
    uint64_t tick; /* with the next three, what the client was showing */
    uint32_t stream, overlay;
    sc_rect rect;
    const sc_finger *fingers;
    size_t count; /* at most SC_MAX_FINGERS */
} sc_msg_touch;

typedef struct {
    uint32_t width, height; /* 0: not given */
    bool has_ready_tick;
    uint64_t ready_tick; /* it holds every asset named up to this tick */
    double fps, rtt;     /* rtt in seconds; 0: not known */
    uint32_t asset_errors, desyncs;
    bool hidden;
} sc_msg_status;

typedef struct {
    uint64_t id;
    const char *token, *run;
    uint32_t hz;
    bool resumed;
} sc_msg_welcome;

typedef struct {
    uint64_t tick; /* it holds from this one on */
    uint32_t stream, overlay;
    sc_rect rect;    /* none: the whole stage */
    uint32_t rotate; /* 0, 90, 180 or 270 */
    bool has_delay;
    double delay; /* seconds */
    bool transparent;
    const char *screen, *notice;
} sc_msg_view;

/* A key frame or a delta. The encoder writes these, and sc_mirror_apply takes `bytes`. */
typedef struct {
    uint32_t stream;
    uint64_t tick;
    sc_bytes bytes; /* the whole message, inside what was read */
} sc_msg_frame;

typedef struct {
    uint32_t stream, hash;
} sc_stream_hash;

typedef struct {
    uint64_t tick; /* every frame up to this tick has been sent */
    const sc_stream_hash *hashes;
    size_t count;
} sc_msg_heartbeat;

/* Also the WebSocket close codes. The hundreds say what a client does next, so codes can be added. */
typedef enum {
    SC_BYE_SHUTDOWN = 4000,
    SC_BYE_SILENT = 4001, /* no hello, or nothing heard for too long */
    SC_BYE_SLOW = 4002,   /* it does not read */
    SC_BYE_FULL = 4100,
    SC_BYE_WRONG_KEY = 4101, /* the join key, a screen's key or the control token */
    SC_BYE_MALFORMED = 4102,
    SC_BYE_FLOOD = 4103,
    SC_BYE_KICKED = 4200,
    SC_BYE_REPLACED = 4201, /* another socket resumed this client */
} sc_bye_code;

typedef enum { SC_RETRY_SOON, SC_RETRY_SLOWLY, SC_RETRY_NEVER } sc_retry;
static inline sc_retry sc_bye_retry(uint32_t code) {
    return code / 100 == 42 ? SC_RETRY_NEVER : code / 100 == 41 ? SC_RETRY_SLOWLY : SC_RETRY_SOON;
}

typedef struct {
    sc_message_type type;
    union {
        sc_msg_hello hello;
        sc_msg_touch touch;
        struct {
            double client_time; /* in any unit: the server only hands it back */
        } ping;
        struct {
            uint64_t tick;
        } ack;
        sc_msg_status status;
        struct {
            uint32_t stream;
        } resync;

        sc_msg_welcome welcome;
        sc_msg_view view;
        sc_msg_frame frame; /* SC_MSG_KEY and SC_MSG_DELTA */
        sc_msg_heartbeat heartbeat;
        struct {
            double client_time;
            int64_t server_us;
        } pong;
        struct {
            uint64_t tick;
            int64_t server_us;
        } clock;
        struct {
            uint64_t seq, tick;
        } touched;
        struct {
            const sc_asset_id *assets;
            size_t count;
        } preload;
        struct {
            const char *text;
            double seconds;
        } identify;
        struct {
            uint32_t code; /* sc_bye_code */
            const char *reason;
        } bye;
    };
} sc_message;

/* ---- Writing. Both append. */

/* Allocates only to grow `out`. */
void sc_message_write(sc_buffer *out, const sc_message *message);
/* Not for frames: the encoder has their JSON form. */
void sc_message_write_json(sc_buffer *out, const sc_message *message);

/* ---- Reading. */

/* Why a message was refused, for counting. */
typedef enum {
    SC_ACCEPTED,
    SC_REFUSED_SYNTAX, /* not MessagePack or JSON, cut short, or claiming more than it holds */
    SC_REFUSED_DEPTH,
    SC_REFUSED_SHAPE,  /* a missing field, or one of the wrong type */
    SC_REFUSED_NUMBER, /* not finite, or out of range */
    SC_REFUSED_TEXT,   /* not UTF-8 */
    SC_REFUSED_SIZE,   /* too many bytes, fingers or parameters */
    SC_REFUSAL_COUNT,
} sc_refusal;
extern const char *const sc_refusal_names[SC_REFUSAL_COUNT]; /* single words, fit for a metric's label */

/* Holds the text and lists of the message that it read last. One serves any number of connections. */
typedef struct sc_reader sc_reader;
sc_reader *sc_reader_create(void);
void sc_reader_destroy(sc_reader *reader);

/* Each takes the first message off `rest`, a WebSocket message: call it while rest->size is not 0, and give up the rest
 * after a refusal. What `message` points to is good until the reader's next use. */
sc_refusal sc_read_from_client(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);
sc_refusal sc_read_from_server(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);
/* These take all of `rest`. A JSON frame reads as its stream and tick, and its text. */
sc_refusal sc_read_json_from_client(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);
sc_refusal sc_read_json_from_server(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);

/* Takes the first message off `rest` without decoding it or allocating. */
sc_refusal sc_message_split(sc_bytes *rest, sc_bytes *first, sc_error *err);
/* SC_MSG_KEY or SC_MSG_DELTA if `bytes` starts like one, else SC_MSG_UNKNOWN. Reads only its head. */
sc_message_type sc_frame_peek(sc_bytes bytes, sc_msg_frame *frame);
