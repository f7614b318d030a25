/* These are the messages between a client and the server. docs/protocol.md describes their bytes. */
#pragma once

#include "protocol/asset.h"
#include "protocol/features.h"
#include "protocol/input_messages.h"
#include "protocol/media_file.h"
#include "protocol/screen_messages.h"
#include "shared/buffer.h"
#include "shared/error.h"
#include "shared/geometry.h"

#define SC_SUBPROTOCOL "scenecast.v1"
#define SC_SUBPROTOCOL_JSON "scenecast.v1.json"

/* Each row has an id, a name and the message's number on the wire. */
#define SC_CLIENT_MESSAGES(X)                                                                                          \
    X(HELLO, hello, 1)                                                                                                 \
    X(TOUCH, touch, 2)                                                                                                 \
    X(PING, ping, 3)                                                                                                   \
    X(ACK, ack, 4)                                                                                                     \
    X(STATUS, status, 5)                                                                                               \
    X(RESYNC, resync, 6)                                                                                               \
    X(KEYBOARD, keyboard, 7)                                                                                           \
    X(TEXT, text, 8)                                                                                                   \
    X(WHEEL, wheel, 9) X(GAMEPAD, gamepad, 10) X(ANSWER, answer, 11) X(SHOWN, shown, 12) X(CAPTURED, captured, 13)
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
    X(BYE, bye, 42)                                                                                                    \
    X(LISTEN, listen, 43)                                                                                              \
    X(ASK, ask, 44)                                                                                                    \
    X(PAGE, page, 45)                                                                                                  \
    X(CAPTURE, capture, 46)                                                                                            \
    X(OFFLINE, offline, 47)

#define SC_MESSAGE_ENUM(ID, name, number) SC_MSG_##ID = (number),
typedef enum {
    SC_MSG_UNKNOWN, /* Skip such a message: it is well formed, but of a later version or for the other direction. */
    SC_CLIENT_MESSAGES(SC_MESSAGE_ENUM) SC_SERVER_MESSAGES(SC_MESSAGE_ENUM) SC_MSG_END
} sc_message_type;

/* Returns NULL for a number that names no message. */
const char *sc_message_name(uint64_t type);

enum {
    SC_MAX_PARAMS = 64,
    SC_MAX_FIELD_BYTES = 4096, /* Any text in a hello may be this long, except for a screen's name. */
    SC_MAX_PICTURE_SIDE = 65535,
    SC_MAX_NESTING = 16,
};

/* In every message, text is UTF-8 with a NUL after it. Absent text reads as "", and NULL is written as absent.
 * Stream 0 means none, and so does a rectangle of no width. */

typedef struct {
    const char *name, *value;
} sc_param;

typedef struct {
    const char *screen, *token, *key, *device, *version;
    const char *preview, *control; /* The console sends a screen's name and the control token in these. */
    bool previews;                 /* If this is set, an empty `preview` means the view of a client with no screen. */
    uint32_t width, height;        /* The size is 0 if it was not given. */
    const sc_param *params;
    size_t param_count;
    sc_feature_set features;
    const char *secret; /* The device keeps this for the server, which derives its uid from it. */
    const char *lang;
    double density; /* The picture has this many pixels to a CSS pixel, or 0 if that was not given. */
} sc_msg_hello;

/* The phases are in the order of the engine's sc_phase. */
typedef enum { SC_TOUCH_BEGAN, SC_TOUCH_MOVED, SC_TOUCH_ENDED, SC_TOUCH_CANCELLED } sc_touch_phase;

typedef struct {
    int64_t id;
    double x, y; /* These are fractions of the picture from its top left. A drag may leave the range 0 to 1. */
} sc_finger;

typedef struct {
    uint64_t seq;
    sc_touch_phase phase;
    uint64_t tick; /* This and the next three fields say what the client was showing. */
    uint32_t stream, overlay;
    sc_rect rect;
    const sc_finger *fingers;
    size_t count; /* There are at most SC_MAX_FINGERS. */
} sc_msg_touch;

typedef struct {
    uint32_t width, height; /* The size is 0 if it was not given. */
    bool has_ready_tick;
    uint64_t ready_tick; /* The client holds every asset named up to this tick. */
    double fps, rtt;     /* The round trip is in seconds. Either is 0 if it is not known. */
    uint32_t asset_errors, desyncs;
    bool hidden;
    double density; /* This is 0 if it was not given. */
} sc_msg_status;

typedef struct {
    uint64_t id;
    const char *token, *run;
    uint32_t hz;
    bool resumed;
} sc_msg_welcome;

typedef struct {
    uint64_t tick; /* The view applies from this tick on. */
    uint32_t stream, overlay;
    sc_rect rect;    /* No rectangle means the whole stage. */
    uint32_t rotate; /* This is 0, 90, 180 or 270. */
    bool has_delay;
    double delay; /* The delay is in seconds. */
    bool transparent;
    bool has_volume;
    double volume, audio_delay; /* The volume is from 0 to 1, and is 1 if it is not given. The delay is in seconds. */
    const char *screen, *notice;
    uint32_t rate; /* The client is written to this many times a second. 0 means in every tick. */
} sc_msg_view;

/* A page says how a viewer presents the show. Empty text leaves the viewer's own choice. */
typedef struct {
    const char *title, *color, *lang;
    const char *icon;         /* This is an asset id in hex. */
    const sc_param *messages; /* These replace the wording of the viewer's notices, by name. */
    size_t message_count;
} sc_msg_page;

/* A frame is a key frame or a delta. The encoder writes frames, and sc_mirror_apply takes `bytes`. */
typedef struct {
    uint32_t stream;
    uint64_t tick;
    sc_bytes bytes; /* This is the whole message, borrowed from the bytes that were read. */
} sc_msg_frame;

typedef struct {
    uint32_t stream;
    uint64_t hash; /* The low half is the first state hash, and the high half the second. */
} sc_stream_hash;

typedef struct {
    uint64_t tick; /* Every frame up to this tick has been sent. */
    const sc_stream_hash *hashes;
    size_t count;
} sc_msg_heartbeat;

/* These are also the WebSocket close codes. The hundreds say what a client does next, so codes can be added. */
typedef enum {
    SC_BYE_SHUTDOWN = 4000,
    SC_BYE_SILENT = 4001, /* The client sent no hello, or nothing for too long. */
    SC_BYE_SLOW = 4002,   /* The client does not read what it is sent. */
    SC_BYE_FULL = 4100,
    SC_BYE_WRONG_KEY = 4101, /* The join key, a screen's key or the control token is wrong. */
    SC_BYE_MALFORMED = 4102,
    SC_BYE_FLOOD = 4103,
    SC_BYE_KICKED = 4200,
    SC_BYE_REPLACED = 4201, /* Another socket resumed this client. */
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
            double client_time; /* Any unit will do, since the server only echoes the time. */
        } ping;
        struct {
            uint64_t tick;
        } ack;
        sc_msg_status status;
        struct {
            uint32_t stream;
        } resync;
        sc_msg_keyboard keyboard;
        const char *text;
        sc_msg_wheel wheel;
        sc_msg_gamepad gamepad;
        sc_msg_answer answer;
        sc_msg_shown shown;
        sc_msg_captured captured;

        sc_msg_welcome welcome;
        sc_msg_view view;
        sc_msg_frame frame; /* SC_MSG_KEY and SC_MSG_DELTA both use this. */
        sc_msg_heartbeat heartbeat;
        sc_msg_offline offline;
        struct {
            uint64_t id;
        } capture;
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
            const sc_media_file *media; /* These follow the images, where a viewer of release 1.0 does not look. */
            size_t media_count;
        } preload;
        struct {
            const char *text;
            double seconds;
        } identify;
        struct {
            uint32_t code; /* This is an sc_bye_code. */
            const char *reason;
        } bye;
        uint32_t listen; /* This is a set of sc_listen_bit. */
        sc_msg_ask ask;
        sc_msg_page page;
    };
} sc_message;

/* ---- Writing. Both functions append to `out`. */

/* Allocates only to grow `out`. */
void sc_message_write(sc_buffer *out, const sc_message *message);
/* This does not take frames, whose JSON form the encoder writes. */
void sc_message_write_json(sc_buffer *out, const sc_message *message);

/* ---- Reading. */

/* A refusal says why a message was refused, so that refusals can be counted. */
typedef enum {
    SC_ACCEPTED,
    SC_REFUSED_SYNTAX, /* The message is not MessagePack or JSON, or is shorter than it declares. */
    SC_REFUSED_DEPTH,
    SC_REFUSED_SHAPE,  /* A field is missing or of the wrong type. */
    SC_REFUSED_NUMBER, /* A number is not finite, or is out of range. */
    SC_REFUSED_TEXT,   /* Some text is not UTF-8. */
    SC_REFUSED_SIZE,   /* There are too many bytes, fingers or parameters. */
    SC_REFUSAL_COUNT,
} sc_refusal;
/* The names are single words, so that they can label a metric. */
extern const char *const sc_refusal_names[SC_REFUSAL_COUNT];

/* A reader holds the text and lists of the message that it read last. One reader serves any number of connections. */
typedef struct sc_reader sc_reader;
sc_reader *sc_reader_create(void);
void sc_reader_destroy(sc_reader *reader);

/* These two take the first message off `rest`, which is a WebSocket message. Call them while rest->size is not 0,
 * and discard the rest after a refusal. What `message` points to is valid until the reader's next use. */
sc_refusal sc_read_from_client(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);
sc_refusal sc_read_from_server(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);
/* These take all of `rest`. A JSON frame reads as its stream and tick, and its text. */
sc_refusal sc_read_json_from_client(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);
sc_refusal sc_read_json_from_server(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err);

/* Takes the first message off `rest` without decoding it or allocating. */
sc_refusal sc_message_split(sc_bytes *rest, sc_bytes *first, sc_error *err);
/* Reads only the head of a frame. It returns SC_MSG_KEY or SC_MSG_DELTA, or SC_MSG_UNKNOWN if `bytes` is neither. */
sc_message_type sc_frame_peek(sc_bytes bytes, sc_msg_frame *frame);
