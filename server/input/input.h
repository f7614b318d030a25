/* Whatever reaches a tick from outside is one sc_input. An input holds no function and no live request, so it can be
 * written as MessagePack: the input queue stores it so, and a relay sends it so.
 *
 * To add a variant, add a row to SC_INPUTS, a member to the union, a row to the table of fields in input.c, and a case
 * to apply_input in server/app/server.c. A new message from clients needs none of these: it is an SC_INPUT_MESSAGE. */
#pragma once

#include "protocol/messages.h"

/* The columns are the id and the number on the wire. A number is never reused. */
#define SC_INPUTS(X)                                                                                                   \
    X(HELLO, 1)          /* A connection has said hello, and waits to be admitted. */                                  \
    X(MESSAGE, 2)        /* A connection has sent a message that fanout does not deal with alone. */                   \
    X(WELCOMED, 3)       /* A connection has sent its first acknowledgement, so it holds its resume token. */          \
    X(TOUCHES_LOST, 4)   /* The queue had no room for a touch, so the connection's fingers must be cancelled. */       \
    X(FELL_BEHIND, 5)    /* A connection is too slow for its frames, and is sent none until it has drained. */         \
    X(CAUGHT_UP, 6)      /* A connection that fell behind has drained. */                                              \
    X(DISCONNECT, 7)     /* A connection that said hello has closed. */                                                \
    X(CANCEL_TOUCHES, 8) /* A client has been given another stage. */                                                  \
    X(LEAVE, 9)          /* A client has been expelled. */                                                             \
    X(HTTP_REQUEST, 10)                                                                                                \
    X(OSC_PACKET, 11)                                                                                                  \
    X(TUIO_PACKET, 12)                                                                                                 \
    X(SAVED, 13)                                                                                                       \
    X(RELOAD, 14)                                                                                                      \
    X(LOADED, 15)                                                                                                      \
    X(LIBRARY, 16) /* The media library has ended an upload or a removal. */                                           \
    X(FETCHED, 17)

#define SC_INPUT_ENUM(ID, number) SC_INPUT_##ID = (number),
typedef enum { SC_INPUT_NONE, SC_INPUTS(SC_INPUT_ENUM) SC_INPUT_END } sc_input_type;

/* An input borrows its text and bytes. Any text may be NULL, and every number is at most 2^53. */
typedef struct {
    sc_input_type type;
    union {
        /* This member serves the variants from HELLO to DISCONNECT. */
        struct {
            uint64_t id;
            sc_message message; /* HELLO and MESSAGE have this field. */
            int64_t time_us; /* For HELLO this is when the socket opened, and for DISCONNECT when it was last heard. */
            bool json;       /* Only HELLO has this field and the next. */
            const char *peer;
        } connection;
        /* This member serves CANCEL_TOUCHES and LEAVE. */
        struct {
            uint64_t id;
        } client;
        struct {
            uint64_t id; /* The API holds the live request under this id, to answer it. */
            uint32_t route;
            const char *name; /* This is what the route's braces stand for. */
            sc_bytes body;
        } request;
        /* This member serves OSC_PACKET and TUIO_PACKET. */
        struct {
            uint64_t listener; /* The id of the UDP port that received the packet. */
            const char *host;  /* The host and port are the sender's. */
            uint32_t port;
            sc_bytes bytes;
        } packet;
        /* This member serves SAVED and LIBRARY. */
        struct {
            uint64_t id;         /* Whoever began the save chose this id. */
            const char *failure; /* This is NULL if the value is on the disk. */
        } saved;
        struct {
            uint64_t id; /* The fetcher holds the response under this id. */
        } fetched;
        struct {
            uint64_t request; /* The id of the HTTP request that waits for the outcome, or 0. */
        } reload;
        struct {
            uint64_t id;         /* sc_content_load returned this id. */
            const char *failure; /* This is NULL if the file was read. */
        } loaded;
    };
} sc_input;

/* Appends the input as one MessagePack array. */
void sc_input_write(sc_buffer *out, const sc_input *input);
/* Takes the first input off `rest`. The input points into those bytes and into the reader, until the reader's next use.
 * Returns false if the bytes are malformed. */
bool sc_input_read(sc_reader *reader, sc_bytes *rest, sc_input *input);

/* Returns whether the input comes from a connection, and so uses the member `connection`. */
static inline bool sc_input_is_from_connection(const sc_input *input) {
    return input->type >= SC_INPUT_HELLO && input->type <= SC_INPUT_DISCONNECT;
}
